"""The logit rule for menus of many alternatives."""

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.estimation.logit import Logit
from choicescope.preferences.battery import Battery


class Multinomial(Logit):
    """Each of the battery's pairs is one alternative against its menu's reference.

    Counts are [1, alternative, chooser], and `repeats` has an entry a menu.
    """

    def __init__(self, battery: Battery) -> None:
        super().__init__(battery)
        assert battery.pairs.menus is not None
        self.starts = battery.pairs.menus
        self.sizes = np.diff(self.starts, append=len(battery))

    def score(
        self, odds: Floats, slopes: Floats, counts: Floats, choosers: Ints
    ) -> tuple[Floats, Floats, Floats]:
        below = _below_best(odds, self.starts)
        return _score(below, np.exp(below), slopes, counts[0], choosers, self.starts)

    def log_chances(self, odds: Floats) -> Floats:
        below = odds - np.maximum.reduceat(odds, self.starts, axis=1).repeat(self.sizes, axis=1)
        totals = np.add.reduceat(np.exp(np.maximum(below, -30)), self.starts, axis=1)
        return np.asarray(below - np.log(totals).repeat(self.sizes, axis=1))

    def chances(self, odds: Floats) -> Floats:
        """[alternative, fit]."""
        weights = np.exp(_below_best(odds, self.starts))
        weights /= np.add.reduceat(weights, self.starts).repeat(self.sizes, axis=0)
        return weights

    def best_chances(self, odds: Floats) -> Floats:
        return np.maximum.reduceat(self.chances(odds), self.starts)

    def risks_zero(self, counts: Floats) -> Bools:
        safest = np.maximum.reduceat(self.battery.safer, self.starts).repeat(self.sizes)
        return np.asarray(counts[0, self.battery.safer < safest].any(axis=0))

    def ceiling(self, counts: Floats) -> Floats:
        return np.zeros(counts.shape[2])

    def at_random(self, repeats: Ints) -> float:
        return -float(repeats @ np.log(self.sizes))

    def redraw(
        self, chances: Floats, repeats: Ints, draws: int, random: np.random.Generator
    ) -> Floats:
        # Each menu's chances sum to 1, so menu m takes up the running total from m to m + 1.
        menu = np.arange(len(repeats)).repeat(repeats)[:, None]
        taken = np.searchsorted(
            np.cumsum(chances), menu + random.random((len(menu), draws)), "right"
        )
        taken = np.clip(taken, self.starts[menu], (self.starts + self.sizes - 1)[menu])
        counts = np.zeros((1, len(chances), draws), dtype=np.float32)
        np.add.at(counts[0], (taken, np.arange(draws)), 1)
        return counts


def choice_rule(battery: Battery) -> Logit:
    return Logit(battery) if battery.pairs.menus is None else Multinomial(battery)


@kernel
def _below_best(odds: Floats, starts: Ints) -> Floats:
    below, best = np.empty_like(odds), np.empty(odds.shape[1])
    for menu in range(len(starts)):
        end = starts[menu + 1] if menu + 1 < len(starts) else len(odds)
        best[:] = -1e300
        for row in range(starts[menu], end):
            for fit in range(len(best)):
                best[fit] = max(best[fit], min(odds[row, fit], 1e300))
        for row in range(starts[menu], end):
            for fit in range(len(best)):
                below[row, fit] = min(odds[row, fit], 1e300) - best[fit]
    return below


@kernel
def _score(
    below: Floats, weights: Floats, slopes: Floats, counts: Floats, choosers: Ints, starts: Ints
) -> tuple[Floats, Floats, Floats]:
    """`weights` is exp(`below`). Slopes are centred on their mean in the menu, for precision."""
    size, rows, fits = slopes.shape
    value, gradient = np.zeros(fits), np.zeros((size, fits))
    information = np.zeros((size, size, fits))
    total, made, chosen = np.empty(fits), np.empty(fits), np.empty(fits)
    mean, centred, share = np.empty((size, fits)), np.empty((size, fits)), np.empty(fits)
    columns = choosers.astype(np.uint64)
    for menu in range(len(starts)):
        end = starts[menu + 1] if menu + 1 < len(starts) else rows
        total[:], made[:], mean[:] = 0.0, 0.0, 0.0
        for row in range(starts[menu], end):
            for fit in range(fits):
                made[fit] += counts[row, columns[fit]]
            for fit in range(fits):
                total[fit] += weights[row, fit]
            for i in range(size):
                for fit in range(fits):
                    mean[i, fit] += weights[row, fit] * slopes[i, row, fit]
        for fit in range(fits):
            value[fit] -= made[fit] * np.log(total[fit])
            share[fit] = made[fit] / total[fit]
            for i in range(size):
                mean[i, fit] /= total[fit]
        for row in range(starts[menu], end):
            for fit in range(fits):
                chosen[fit] = counts[row, columns[fit]]
            for fit in range(fits):
                value[fit] += chosen[fit] * below[row, fit]
            for i in range(size):
                for fit in range(fits):
                    centred[i, fit] = slopes[i, row, fit] - mean[i, fit]
                    gradient[i, fit] += chosen[fit] * centred[i, fit]
                for j in range(i + 1):
                    for fit in range(fits):
                        information[i, j, fit] += (
                            share[fit] * weights[row, fit] * centred[i, fit] * centred[j, fit]
                        )
    for i in range(size):
        for j in range(i):
            for fit in range(fits):
                information[j, i, fit] = information[i, j, fit]
    return value, gradient, information
