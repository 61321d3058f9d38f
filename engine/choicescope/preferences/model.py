"""A model of noisy choice: a utility, a weighting function, a kind of noise and a link.

A *point* holds a model's parameters as the search sees them, a column a fit: each of
`parameters` on its own scale, and last the log of the precision 1/mu. In a point, money is
measured in the battery's unit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from choicescope.arrays import Floats, Ints
from choicescope.data.pairs import Pairs
from choicescope.preferences.battery import Battery
from choicescope.preferences.noise import TREMBLE, Fechner, Link, Noise, trembled
from choicescope.preferences.parameters import Parameter
from choicescope.preferences.utility import BELOW_ONE, LossAverse, Utility
from choicescope.preferences.valuation import Valuation
from choicescope.preferences.weighting import Weighting, weigh

NOISELESS = 690.0  # the log precision that stands for mu = 0
SHARPEST = 460.0  # that in its place, so that large indexes stay finite and keep their order


@dataclass(frozen=True, eq=False)
class Model:
    """`ranges` replaces the families' own, by name. Equal ends fix a parameter, or mu."""

    utility: Utility
    weighting: Weighting
    noise: Noise = field(default_factory=Fechner)
    link: Link | None = None
    tremble: bool = False
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """All but mu."""
        found = [*self.utility.parameters, *self.weighting.parameters, *[TREMBLE] * self.tremble]
        for place, item in enumerate(found):
            low, high = self.ranges.get(item.name, (item.low, item.high))
            if place == 0 and self.ceiling < np.inf:
                high = min(high, self.ceiling * BELOW_ONE)
            found[place] = replace(item, low=min(low, high), high=high)
        return tuple(found)

    @property
    def ceiling(self) -> float:
        """What the first parameter must stay below, for utility to start from u(0) = 0."""
        if self.utility.parameters[0].allowed[1] == 1:
            return 1.0
        return self.utility.zero_limit if self.losses or self.noise.needs_positive else np.inf

    @property
    def losses(self) -> bool:
        return isinstance(self.utility, LossAverse)

    @property
    def fixed_mu(self) -> float | None:
        return self.ranges["mu"][0] if "mu" in self.ranges else None

    @property
    def trembles(self) -> bool:
        return self.tremble and self.parameters[-1].high > 0

    @cached_property
    def free(self) -> Ints:
        """The rows of a point that are estimated."""
        return np.flatnonzero([*(item.free for item in self.parameters), self.fixed_mu is None])

    @property
    def leading(self) -> int:
        """The first parameter that is estimated, for which perfect subjects get a range."""
        return next((row for row, item in enumerate(self.parameters) if item.free), 0)

    def battery(self, pairs: Pairs, wealth: float = 0.0) -> Battery:
        """A value that is fixed in the data's money rules out measuring money in another unit."""
        fixed = any(item.per_money and not item.free and item.low for item in self.parameters)
        if self.utility.shift_free and not self.noise.needs_positive:
            wealth = max(0.0, -float(pairs.prizes.min()))  # more would only narrow the range
        return Battery(pairs, wealth, rescale=not fixed)

    def log_unit(self, battery: Battery, first: Floats) -> tuple[Floats, float]:
        """ln of mu in the data's money over mu in the battery's, and its slope by `first`."""
        constant, slope = np.log(battery.unit) * np.array(self.noise.degree(self.utility))
        return constant + slope * first, slope

    def kink(self, battery: Battery) -> float | None:
        """The first parameter's value at which the likelihood bends, and may well peak."""
        first, limit = self.parameters[0], self.utility.zero_limit
        bends = self.noise.kinked and battery.safer.any() and first.low < limit < first.high
        return limit if bends else None

    def bounds(self) -> Floats:
        """[parameter, low or high], as they stand in a point."""
        return np.array([item.to_search((item.low, item.high)) for item in self.parameters])

    def preferences(self, point: Floats) -> list[Floats]:
        """Each of `parameters`, with money in the battery's unit."""
        return [item.from_search(row) for item, row in zip(self.parameters, point, strict=False)]

    def tastes(self, point: Floats) -> list[Floats]:
        return self.preferences(point)[: len(self.utility.parameters)]

    def point(self, battery: Battery, **values: ArrayLike) -> Floats:
        """The point with these parameters and this mu, by name, in the data's money."""
        names = [*(item.name for item in self.parameters), "mu"]
        *rows, mu = np.broadcast_arrays(*(np.array(values[name], float, ndmin=1) for name in names))
        count = len(self.utility.parameters)
        rows[:count] = self.utility.rescaled(1 / battery.unit, *rows[:count])
        with np.errstate(divide="ignore"):
            precision = self.log_unit(battery, rows[0])[0] - np.log(mu)
        searched = [item.to_search(row) for item, row in zip(self.parameters, rows, strict=True)]
        return np.array([*searched, np.minimum(precision, NOISELESS)])

    def estimates(self, battery: Battery, point: Floats) -> Floats:
        """The inverse of `point`: each of `parameters`, then mu."""
        rows, tastes = self.preferences(point), self.tastes(point)
        rows[: len(tastes)] = self.utility.rescaled(battery.unit, *tastes)
        mu = np.exp(self.log_unit(battery, point[0])[0] - point[-1])
        return np.array([*rows, np.where(point[-1] < NOISELESS, mu, 0.0)])

    def _valuation(self, battery: Battery, point: Floats, derivatives: bool) -> Valuation:
        rows = self.preferences(point)
        return Valuation(battery, self.utility, self.weighting, rows, derivatives)

    def index(
        self, battery: Battery, point: Floats, anchor: Ints | None = None, derivatives: bool = True
    ) -> Floats:
        """[derivative, pair, fit]: by the utility's and the weighting's rows, then the index."""
        valuation = self._valuation(battery, point, derivatives)
        with np.errstate(over="ignore", invalid="ignore"):  # for derivatives at mu = 0
            index = self.noise.index(valuation, np.exp(np.minimum(point[-1], SHARPEST)), anchor)
            for item, row, slopes in zip(self.parameters, point, index[:-1], strict=False):
                if item.scale != "linear":
                    slopes *= item.slope(row)
        return index

    def linked(self, index: Floats, point: Floats) -> tuple[Floats, Floats | None, list[Floats]]:
        """Log-odds, their derivative by the index unless that is 1, and by any tremble."""
        odds, by_index = self.link(index) if self.link else (index, None)
        if not self.tremble:
            return odds, by_index, []
        odds, by_odds, by_tremble = trembled(odds, point[-2])
        return odds, by_odds if by_index is None else by_odds * by_index, [by_tremble]

    def log_odds(
        self, battery: Battery, point: Floats, anchor: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """For the second lottery [pair, fit], and their derivatives by each row of the point."""
        slopes = self.index(battery, point, anchor)  # the index is its own slope by log precision
        odds, by_index, by_tremble = self.linked(slopes[-1], point)
        if by_index is not None:
            with np.errstate(over="ignore", invalid="ignore"):
                slopes *= by_index
        return odds, np.stack([*slopes[:-1], *by_tremble, slopes[-1]]) if by_tremble else slopes

    def odds(self, battery: Battery, point: Floats, anchor: Ints | None = None) -> Floats:
        """The log-odds alone, for half the work."""
        return self.linked(self.index(battery, point, anchor, derivatives=False)[-1], point)[0]

    def probabilities(self, battery: Battery, point: Floats) -> Floats:
        """[pair, fit]: the chance of choosing the second lottery."""
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * self.odds(battery, point)))

    def certainty_equivalents(self, battery: Battery, point: Floats) -> Floats:
        """[lottery, fit], in the data's money."""
        money: Floats = self._valuation(battery, point, derivatives=False).equivalents()[0]
        money *= battery.unit
        money -= battery.wealth
        return money

    def weights(self, chances: Floats, point: Floats) -> Floats:
        """For rising chances that start at 0 and end at 1."""
        shapes = self.preferences(point)[len(self.utility.parameters) :]
        count = len(self.weighting.parameters)
        return weigh(self.weighting, chances, point.shape[1], *shapes[:count])[0]

    def silence(self, point: Floats, fits: ArrayLike) -> None:
        """Take all noise out of those fits."""
        point[-1, np.asarray(fits)] = NOISELESS
        if self.tremble:
            point[-2, np.asarray(fits)] = 0.0
