"""The logit rule for pairs: how log-odds become a likelihood, and how choices are drawn."""

import math

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.preferences.battery import Battery


class Logit:
    """Counts are [2, pair, chooser] in float32: choices of the first and the second lottery."""

    def __init__(self, battery: Battery) -> None:
        self.battery = battery

    def score(
        self, odds: Floats, slopes: Floats, counts: Floats, choosers: Ints
    ) -> tuple[Floats, Floats, Floats]:
        """Log-likelihoods, their gradients and Fisher information."""
        tails = np.abs(odds)
        np.exp(np.negative(tails, out=tails), out=tails)
        return _score(odds, slopes, tails, counts, choosers)

    def log_chances(self, odds: Floats) -> Floats:
        """From [fit, pair]: a row a fit, with an entry for each count of one chooser."""
        odds = np.ascontiguousarray(odds)
        logs = np.minimum(np.abs(odds), 30)
        np.exp(np.negative(logs, out=logs), out=logs)
        logs += 1
        return _both_sides(odds, np.log(logs, out=logs))

    def chances(self, odds: Floats) -> Floats:
        """[pair, fit]: of the second lottery."""
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * odds))

    def best_chances(self, odds: Floats) -> Floats:
        """[pair, fit]: of the better lottery."""
        return self.chances(np.abs(odds))

    def risks_zero(self, counts: Floats) -> Bools:
        """Who ever chose the lottery that is more likely to pay zero."""
        first, second = counts[0, self.battery.safer > 0], counts[1, self.battery.safer < 0]
        return np.asarray(first.any(axis=0) | second.any(axis=0))

    def ceiling(self, counts: Floats) -> Floats:
        """The log-likelihood of each chooser if all their choices were predicted."""
        return np.asarray(-math.log(2) * counts[:, self.battery.tied].sum(axis=(0, 1), dtype=float))

    def at_random(self, repeats: Ints) -> float:
        """The log-likelihood of choosing blindly."""
        return -math.log(2) * float(repeats.sum())

    def redraw(
        self, chances: Floats, repeats: Ints, draws: int, random: np.random.Generator
    ) -> Floats:
        counts = np.empty((2, len(chances), draws), dtype=np.float32)
        if repeats.max() == 1:
            counts[1] = random.random(counts.shape[1:], dtype=np.float32) < chances[:, None]
        else:
            counts[1] = random.binomial(repeats[:, None], chances[:, None], counts.shape[1:])
        np.subtract(repeats[:, None], counts[1], out=counts[0], dtype=np.float32)
        return counts


@kernel
def _both_sides(odds: Floats, logs: Floats) -> Floats:
    """With z the log-odds, `logs` is ln(1 + exp(-|z|))."""
    fits, pairs = odds.shape
    both = np.empty((fits, 2, pairs), odds.dtype)
    for fit in range(fits):
        for pair in range(pairs):
            z = odds[fit, pair]
            both[fit, 0, pair] = -logs[fit, pair] - max(z, 0)
            both[fit, 1, pair] = -logs[fit, pair] + min(z, 0)
    return both.reshape(fits, -1)


@kernel
def _score(
    odds: Floats, slopes: Floats, tails: Floats, counts: Floats, choosers: Ints
) -> tuple[Floats, Floats, Floats]:
    """With z the log-odds, `tails` is exp(-|z|). Each pair is answered a whole number of times.

    A logarithm a pair would take a quarter of the time on most computers. So the likelier side's
    chances are multiplied up instead, in one product for each binary digit of that number.
    """
    size, pairs, fits = slopes.shape
    value, gradient = np.zeros(fits), np.zeros((size, fits))
    information = np.zeros((size, size, fits))
    first, second, likelier = np.empty(fits), np.empty(fits), np.empty(fits)
    residual, variance = np.empty(fits), np.empty(fits)
    products, digits, times = np.empty((32, fits)), 0, np.empty(fits, np.int32)
    columns = choosers.astype(np.uint64)  # unsigned, so that no check for negatives is compiled
    for pair in range(pairs):
        z, tail, used = odds[pair], tails[pair], 0
        all_first, all_second = counts[0, pair], counts[1, pair]
        for fit in range(fits):
            first[fit], second[fit] = all_first[columns[fit]], all_second[columns[fit]]
        for fit in range(fits):
            total = first[fit] + second[fit]
            times[fit], likelier[fit] = total + 0.5, 1 / (1 + tail[fit])
            used |= times[fit]
        for fit in range(fits):
            total = first[fit] + second[fit]
            against = first[fit] if z[fit] > 0 else second[fit]
            excess = total * tail[fit] * likelier[fit] - against
            value[fit] -= against * abs(z[fit])
            residual[fit] = excess if z[fit] > 0 else -excess
            variance[fit] = total * tail[fit] * likelier[fit] * likelier[fit]
        while used >> digits:
            products[digits], digits = 1.0, digits + 1
        for digit in range(digits):
            for fit in range(fits):
                products[digit, fit] *= likelier[fit] if times[fit] >> digit & 1 else 1.0
        if pair % 1000 == 999 or pair == pairs - 1:  # factors of a half would soon underflow
            for digit in range(digits):
                value += 2**digit * np.log(products[digit])
            digits = 0
        for i in range(size):
            slope, out = slopes[i, pair], gradient[i]
            for fit in range(fits):
                out[fit] += residual[fit] * slope[fit]
            for j in range(i + 1):
                other, out = slopes[j, pair], information[i, j]
                for fit in range(fits):
                    out[fit] += variance[fit] * slope[fit] * other[fit]
    for i in range(size):
        for j in range(i):
            for fit in range(fits):
                information[j, i, fit] = information[i, j, fit]
    return value, gradient, information
