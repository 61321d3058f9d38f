"""The logit likelihood of many sets of choices on one battery, and the climb up it."""

import math

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.estimation.maximiser import Maxima, maximise
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

BLOCK_CELLS = 30_000  # pairs times fits in a block: what a processor's cache holds
# The precision's range, relative to the span of utility: from coin flips to beyond any need.
LOG_PRECISION = (-14.0, 200.0)
ZERO_MARGIN = 1e-7  # how near gamma comes to 1 when 1 itself is ruled out


def block_size(battery: Battery) -> int:
    return max(32, BLOCK_CELLS // len(battery))


class Likelihood:
    """`counts` is [2, pair, chooser] in float32: choices of the first and the second lottery.

    Someone who ever took the greater risk of a zero prize cannot have u(0) at minus infinity.
    Their gamma stays below 1, and their precision is measured against the span from zero, which
    turns the limit "gamma to 1, mu to infinity" into an ordinary bound.
    """

    def __init__(self, model: Model, battery: Battery, counts: Floats, job: Job) -> None:
        self.model, self.battery, self.counts, self.job = model, battery, counts, job
        self.risks_zero: Bools = risks_zero(battery, counts)
        self.anchor: Ints = (battery.has_zero & ~self.risks_zero).astype(int)
        ends = model.to_search([(item.low, item.high) for item in model.parameters])
        ends = np.vstack([ends, LOG_PRECISION])
        self.low, self.high = (np.repeat(end[:, None], len(self.anchor), axis=1) for end in ends.T)
        self.high[0, self.risks_zero] = min(ends[0, 1], model.utility.zero_limit - ZERO_MARGIN)
        # One choice against the model, or one indifference, costs at least ln 2. So a value
        # above this means that every choice is predicted, and that mu can go to 0.
        self.ceiling: Floats = -math.log(2) * counts[:, battery.tied].sum(axis=(0, 1), dtype=float)
        self.perfect_above: Floats = self.ceiling - 0.6

    def at(self, anchored: Floats, choosers: Ints) -> tuple[Floats, Floats, Floats]:
        """Values, gradients and Fisher information at points with anchored precision."""
        self.job.check()
        odds = self.model.log_odds(self.battery, anchored, self.anchor[choosers])
        tails = np.abs(odds[-1])
        np.exp(np.negative(tails, out=tails), out=tails)
        return _score(odds, tails, np.log1p(tails), self.counts, choosers)

    def anchored(self, point: Floats, choosers: Ints, sign: int = 1) -> Floats:
        """The point with its precision relative to the span of utility; `sign` -1 undoes that."""
        moved = np.array(point, order="C")
        moved[:-1] = np.clip(point[:-1], self.low[:-1, choosers], self.high[:-1, choosers])
        moved[-1] += sign * self.model.log_span(self.battery, moved, self.anchor[choosers])
        return moved

    def climb(
        self, start: Floats, choosers: Ints, tolerance: float = 1e-12, hold: int | None = None
    ) -> Maxima:
        """The local maximum above each start. Parameter `hold` stays where it starts."""
        start = self.anchored(start, choosers)
        low, high = self.low[:, choosers], self.high[:, choosers]
        if hold is not None:
            low[hold] = high[hold] = start[hold]
        found = maximise(
            lambda point, fits: self.at(point, choosers[fits]),
            start,
            low,
            high,
            tolerance=tolerance,
            enough=self.perfect_above[choosers],
            block=block_size(self.battery),
        )
        return Maxima(self.anchored(found.point, choosers, -1), found.value, found.converged)


def risks_zero(battery: Battery, counts: Floats) -> Bools:
    """Who ever chose the lottery that is more likely to pay zero."""
    first, second = counts[0, battery.safer > 0], counts[1, battery.safer < 0]
    return np.asarray(first.any(axis=0) | second.any(axis=0))


@kernel
def _score(
    odds: Floats, tails: Floats, logs: Floats, counts: Floats, choosers: Ints
) -> tuple[Floats, Floats, Floats]:
    """With z the log-odds, `tails` is exp(-|z|) and `logs` is ln(1 + tails)."""
    size, pairs, fits = odds.shape
    value, gradient = np.zeros(fits), np.zeros((size, fits))
    information = np.zeros((size, size, fits))
    first, second = np.empty(fits), np.empty(fits)
    residual, variance = np.empty(fits), np.empty(fits)
    columns = choosers.astype(np.uint64)  # unsigned, so that no check for negatives is compiled
    for pair in range(pairs):
        z, tail, log = odds[-1, pair], tails[pair], logs[pair]
        all_first, all_second = counts[0, pair], counts[1, pair]
        for fit in range(fits):
            first[fit], second[fit] = all_first[columns[fit]], all_second[columns[fit]]
        for fit in range(fits):
            total = first[fit] + second[fit]
            likelier = 1 / (1 + tail[fit])
            against = first[fit] if z[fit] > 0 else second[fit]
            excess = total * tail[fit] * likelier - against
            value[fit] -= total * log[fit] + against * abs(z[fit])
            residual[fit] = excess if z[fit] > 0 else -excess
            variance[fit] = total * tail[fit] * likelier * likelier
        for i in range(size):
            slope, out = odds[i, pair], gradient[i]
            for fit in range(fits):
                out[fit] += residual[fit] * slope[fit]
            for j in range(i + 1):
                other, out = odds[j, pair], information[i, j]
                for fit in range(fits):
                    out[fit] += variance[fit] * slope[fit] * other[fit]
    for i in range(size):
        for j in range(i):
            for fit in range(fits):
                information[j, i, fit] = information[i, j, fit]
    return value, gradient, information
