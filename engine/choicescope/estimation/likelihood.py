"""The likelihood of many sets of choices on one battery, and the climb up it."""

import math

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.maximiser import Maxima, maximise
from choicescope.estimation.multinomial import choice_rule
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

# Pairs times fits in a block. More would leave the cache; with fewer, threads wait for each other.
BLOCK_CELLS = 100_000
# The precision's range, relative to the span of utility: from coin flips to beyond any need.
LOG_PRECISION = (-14.0, 200.0)
ZERO_MARGIN = 1e-7  # how near gamma comes to 1 when 1 itself is ruled out


def block_size(battery: Battery) -> int:
    return max(32, BLOCK_CELLS // len(battery))


class Likelihood:
    """`counts` holds choices as the battery's rule reads them, a chooser on the last axis."""

    def __init__(self, model: Model, battery: Battery, counts: Floats, job: Job) -> None:
        self.model, self.battery, self.counts, self.job = model, battery, counts, job
        self.rule = choice_rule(battery)
        self.risks_zero, self.ceiling = self.rule.risks_zero(counts), self.rule.ceiling(counts)
        # One choice against the model, or one indifference, costs at least ln 2. So a value
        # above `perfect_above` means that every choice is predicted, and that mu can go to 0.
        forced = model.fixed_mu is not None or (model.tremble and model.parameters[-1].low > 0)
        self.perfect_above: Floats = self.ceiling + (np.inf if forced else -0.6)

    def at(
        self, point: Floats, choosers: Ints, anchor: Ints | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Values, gradients and Fisher information."""
        self.job.check()
        odds, slopes = self.model.log_odds(self.battery, point, anchor)
        return self.rule.score(odds, slopes, self.counts, choosers)

    def value(self, point: Floats, choosers: Ints, anchor: Ints | None = None) -> Floats:
        self.job.check()
        odds = self.model.odds(self.battery, point, anchor)
        return self.rule.score(odds, np.empty((0, *odds.shape)), self.counts, choosers)[0]

    def climb(
        self,
        start: Floats,
        choosers: Ints,
        tolerance: float = 1e-12,
        *,
        hold: int | None = None,
        leap: bool = False,
        rivals: int = 1,
    ) -> Maxima:
        """As `maximise`, from each start. Parameter `hold` stays where it starts."""
        frame = Frame(self, start, choosers)
        if hold is not None:
            frame.low[hold] = frame.high[hold] = frame.start[hold]
        found = maximise(
            frame.at,
            frame.start,
            frame.low,
            frame.high,
            tolerance=tolerance,
            enough=self.perfect_above[choosers],
            block=block_size(self.battery),
            leap=leap,
            rivals=rivals,
        )
        return Maxima(frame.leave(found.point), found.value, found.converged)


class Frame:
    """The coordinates in which some fits climb, and their bounds.

    Precision is taken relative to the span of utility, which makes it nearly independent of risk
    aversion. Someone who ever took the greater risk of a zero prize cannot have u(0) at minus
    infinity, except by trembling. Their gamma stays below 1 and their span starts from zero,
    which turns the limit "gamma to 1, mu to infinity" into an ordinary bound.
    """

    def __init__(self, likelihood: Likelihood, point: Floats, choosers: Ints) -> None:
        model, battery = likelihood.model, likelihood.battery
        self.likelihood, self.choosers = likelihood, choosers
        precision = LOG_PRECISION if model.fixed_mu is None else [-math.log(model.fixed_mu)] * 2
        ends = np.vstack([model.bounds(), precision])
        self.low, self.high = (np.repeat(end[:, None], len(choosers), axis=1) for end in ends.T)
        limit = model.utility.zero_limit
        from_zero = likelihood.risks_zero[choosers] & model.noise.zero_decides
        if model.trembles:
            from_zero &= point[0] < limit
        self.high[0, from_zero] = max(min(ends[0, 1], limit - ZERO_MARGIN), ends[0, 0])
        anchor = (~from_zero & (not battery.has_losses)).astype(int)
        self.anchor: Ints | None = anchor if model.fixed_mu is None else None
        self.start = self.enter(point)

    def enter(self, point: Floats, fits: Ints | slice = slice(None)) -> Floats:
        """The coordinates of an ordinary point, which is first moved inside the bounds."""
        moved = np.array(point, order="C")
        moved[:-1] = np.clip(point[:-1], self.low[:-1, fits], self.high[:-1, fits])
        moved[-1] += self._log_span(moved, fits)
        return moved

    def at(self, moved: Floats, fits: Ints | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        likelihood, choosers = self.likelihood, self.choosers[fits]
        if self.anchor is not None:
            return likelihood.at(moved, choosers, self.anchor[fits])
        # With mu fixed in the data's money, the precision moves with the first parameter.
        value, gradient, information = likelihood.at(self.leave(moved), choosers)
        slope = likelihood.model.log_unit(likelihood.battery, moved[0])[1]
        for array in (gradient, information, information.swapaxes(0, 1)):
            array[0] += slope * array[-1]
        return value, gradient, information

    def value(self, moved: Floats, fits: Ints | slice = slice(None)) -> Floats:
        if self.anchor is None:
            return self.likelihood.value(self.leave(moved), self.choosers[fits])
        return self.likelihood.value(moved, self.choosers[fits], self.anchor[fits])

    def leave(self, moved: Floats, fits: Ints | slice = slice(None)) -> Floats:
        """The ordinary point with these coordinates."""
        point = moved.copy()
        point[-1] -= self._log_span(moved, fits)
        return point

    def _log_span(self, point: Floats, fits: Ints | slice) -> Floats | float:
        model, battery = self.likelihood.model, self.likelihood.battery
        if self.anchor is None:
            return -model.log_unit(battery, point[0])[0]
        return model.noise.log_span(model.utility, battery, model.tastes(point), self.anchor[fits])
