"""A model of noisy choice: a utility, a weighting function, and logit noise on their value.

A *point* holds a model's parameters as the search sees them, a column a fit: the utility's, the
weighting's (logged where declared so), and last the log of the precision 1/mu, with money in
the battery's unit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from choicescope.arrays import Floats, Ints
from choicescope.preferences.battery import Battery, Sums, add_terms
from choicescope.preferences.families import Crra, Parameter, Prelec, Unweighted, Utility, Weighting

SURE = 1e6  # log-odds that stand for infinity, and still give 0 when multiplied by 0
NOISELESS = 690.0  # the log precision that stands for mu = 0


@dataclass(frozen=True, eq=False)
class Model:
    utility: Utility
    weighting: Weighting
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # else the family's

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Those of preferences, which is all but mu."""
        declared = (*self.utility.parameters, *self.weighting.parameters)
        ends = [self.ranges.get(item.name, (item.low, item.high)) for item in declared]
        return tuple(
            replace(item, low=low, high=high)
            for item, (low, high) in zip(declared, ends, strict=True)
        )

    def to_search(self, values: ArrayLike) -> Floats:
        """Rows of preference parameters, as they stand in a point."""
        rows = zip(self.parameters, np.asarray(values, dtype=float), strict=True)
        return np.array([np.log(row) if item.logged else row for item, row in rows])

    def preferences(self, point: Floats) -> list[Floats]:
        rows = zip(self.parameters, point, strict=False)
        return [np.exp(row) if item.logged else row for item, row in rows]

    def point(self, battery: Battery, **values: ArrayLike) -> Floats:
        """The point with these parameters, by name; mu is on the paper's scale."""
        names = [item.name for item in self.parameters]
        *rows, mu = np.broadcast_arrays(*(np.atleast_1d(values[name]) for name in (*names, "mu")))
        point = np.vstack([self.to_search(rows), np.zeros(len(mu))])
        with np.errstate(divide="ignore"):
            point[-1] = np.minimum(self._log_unit(battery, point) - np.log(mu), NOISELESS)
        return point

    def log_mu(self, battery: Battery, point: Floats) -> Floats:
        """On the paper's scale, with money in the data's units."""
        return np.where(point[-1] < NOISELESS, self._log_unit(battery, point) - point[-1], -np.inf)

    def _log_unit(self, battery: Battery, point: Floats) -> Floats:
        prizes = np.array([[0.5], [1.0], [0.5 * battery.unit], [battery.unit]])
        u = self.utility.values(prizes, *self._split(point)[0])[0]
        return np.asarray(np.log(u[3] - u[2]) - np.log(u[1] - u[0]))

    def log_span(self, battery: Battery, point: Floats, anchor: Ints) -> Floats:
        """The log of the rise in utility from each fit's `anchor` prize to the largest."""
        u = self.utility.values(battery.prizes[[0, 1, -1], None], *self._split(point)[0])[0]
        return np.asarray(np.log(u[-1] - np.where(anchor, u[1], u[0])))

    def log_odds(self, battery: Battery, point: Floats, anchor: Ints | None = None) -> Floats:
        """[parameter, pair, fit]: derivatives of the log-odds of choosing the second lottery.

        The last, by the log precision, equals the log-odds itself. With `anchor`, precision is
        taken relative to `log_span`, which makes it nearly independent of risk aversion.
        """
        u, du, w, dw, ruinous = self._tables(battery, point)
        scale, dlog_scale = np.exp(point[-1]), np.zeros((len(du), point.shape[1]))
        if anchor is not None:
            span = u[-1] - np.where(anchor, u[1], u[0])
            scale /= span
            dlog_scale = (np.where(anchor, du[:, 1], du[:, 0]) - du[:, -1]) / span
        odds = _add(battery.differences, u, du, w, dw, scale, dlog_scale)
        if len(ruinous):
            decided = np.flatnonzero(battery.safer)[:, None]
            odds[-1, decided, ruinous] = SURE * battery.safer[decided]
        return odds

    def probabilities(self, battery: Battery, point: Floats) -> Floats:
        """[pair, fit]: the chance of choosing the second lottery."""
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * self.log_odds(battery, point)[-1]))

    def certainty_equivalents(self, battery: Battery, point: Floats) -> Floats:
        """[lottery, fit], in the data's units."""
        u, du, w, dw, ruinous = self._tables(battery, point)
        ones = np.ones(point.shape[1])
        values = _add(battery.lotteries, u, du[:0], w, dw[:0], ones, ones[None])[0]
        money = self.utility.money(values, *self._split(point)[0])
        money[np.ix_(battery.pays_zero, ruinous)] = 0.0
        money *= battery.unit
        money -= battery.wealth
        return money

    def weights(self, chances: Floats, point: Floats) -> tuple[Floats, Floats]:
        """Weights and their derivatives, for rising chances that start at 0 and end at 1."""
        count = len(self.weighting.parameters)
        w = np.zeros((len(chances), point.shape[1]))
        dw = np.zeros((count, *w.shape))
        w[1:-1], dw[:, 1:-1] = self.weighting.values(chances[1:-1, None], *self._split(point)[1])
        w[-1] = 1.0
        return w, dw

    def _split(self, point: Floats) -> tuple[list[Floats], list[Floats]]:
        rows, count = self.preferences(point), len(self.utility.parameters)
        return rows[:count], rows[count:]

    def _tables(
        self, battery: Battery, point: Floats
    ) -> tuple[Floats, Floats, Floats, Floats, Ints]:
        """Utilities and weights with their derivatives, and the fits whose u(0) is -infinity.

        In those fits the step up from zero is left out here; callers put its limit in its place.
        """
        u, du = self.utility.values(battery.prizes[:, None], *self._split(point)[0])
        w, dw = self.weights(battery.chances, point)
        for item, row, slopes in zip(self.parameters, point, (*du, *dw), strict=False):
            if item.logged:
                slopes *= np.exp(row)
        ruinous = np.flatnonzero(u[0] == -np.inf)
        if len(ruinous):
            u[0, ruinous], du[:, 0, ruinous] = u[1, ruinous], du[:, 1, ruinous]
        return u, du, w, dw, ruinous


def _add(sums: Sums, *arrays: Floats) -> Floats:
    return add_terms(sums.ends, sums.terms, *map(np.ascontiguousarray, arrays))


MODEL_LABELS = {"eut": "Expected utility (EUT)", "rdu": "Rank-dependent utility (RDU)"}


def named_model(name: str, **ranges: tuple[float, float]) -> Model:
    return Model(Crra(), {"eut": Unweighted, "rdu": Prelec}[name](), ranges)
