"""What each domain supplies to the shared steps: its menus, and its map from choices to types.

A choice is known by its position along its menu, from 0 to 1, and higher types choose higher
positions. On a budget line the position is the share spent on good 2.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from choicescope.arrays import Bools, Floats, Ints

TIE = 1e-9  # amounts that differ by less than this share are equal
FAIR = 5e-4  # φ this near to 1 is 1 but for the rounding of prices
# A tie that needs more risk aversion than this was meant. Read as rounding, such ties would set
# the fit's scale by the number of decimals recorded.
TIED_BY_ROUNDING = 20


@dataclass(frozen=True, eq=False)
class Domain(ABC):
    """Menus, with a family of utilities ordered by type. Every field has a row a menu."""

    name: ClassVar[str]
    curved: ClassVar[bool] = False  # the family has a curvature alpha, common to all types
    noun: ClassVar[str] = "menus"

    @property
    @abstractmethod
    def informative(self) -> Bools:
        """The menus in which types choose differently."""

    @abstractmethod
    def types(self, menu: Ints, position: Floats, alpha: float = 0) -> Floats:
        """The type that chooses each position: the highest at 0, and ∞ where none does."""

    @abstractmethod
    def positions(self, menu: Ints, types: Floats, alpha: float = 0) -> Floats:
        """What each type chooses."""

    def ranges(self, menu: Ints, low: Floats, high: Floats, alpha: float) -> tuple[Floats, Floats]:
        """The lowest and highest types that want a position in a range: both ∞ if none does."""
        return (
            np.where(low > 0, self.types(menu, low, alpha), -np.inf),
            np.where(high < 1, self.types(menu, high, alpha), np.inf),
        )

    def tilts(self, menu: Ints, position: Floats) -> Floats:
        """How curvature acts: a type at alpha is the type at 0 times exp(-alpha * tilt)."""
        return np.zeros_like(position)

    def far_end(self, unit: Floats) -> tuple[Floats, Floats, Floats] | None:
        """Where positions are recorded to `unit`: the position that ever higher types approach,
        the step to which distances from it are recorded, and the last that rounding explains."""
        return None

    def take(self, menus: Ints | Bools) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[menus] for f in fields(self)})


@dataclass(frozen=True, eq=False)
class BudgetDomain(Domain):
    noun: ClassVar[str] = "budgets"

    prices: Floats  # [menu, good], for an income of 1

    @property
    @abstractmethod
    def slope(self) -> Floats:
        """How dear good 2 is: the paper's φ or π."""

    @property
    def informative(self) -> Bools:
        return np.ones(len(self.prices), dtype=bool)

    @property
    def wealth(self) -> Floats:
        """The largest payout that can be had of both goods at once."""
        wealth: Floats = 1 / self.prices.sum(axis=1)
        return wealth

    def ratios(self, menu: Ints, position: Floats) -> Floats:
        """The paper's r: x2 / x1."""
        with np.errstate(divide="ignore"):
            return np.asarray(
                position / (1 - position) * self.prices[menu, 0] / self.prices[menu, 1]
            )

    def bundles(self, menu: Ints, position: Floats) -> Floats:
        return np.stack([1 - position, position], axis=-1) / self.prices[menu]

    def _at_ratios(self, menu: Ints, ratios: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray(1 / (1 + self.prices[menu, 0] / self.prices[menu, 1] / ratios))


@dataclass(frozen=True, eq=False)
class Risk(BudgetDomain):
    """Two states, of which the first pays more in expectation. A type is a CRRA coefficient."""

    name: ClassVar[str] = "risk"

    probabilities: Floats  # [menu, state]

    @property
    def costs(self) -> Floats:
        """The log of each state's price over its probability."""
        return np.log(self.prices / self.probabilities)

    @property
    def slope(self) -> Floats:
        return np.exp(self.costs[:, 1] - self.costs[:, 0])

    @property
    def informative(self) -> Bools:
        return self.slope > 1 + FAIR

    @property
    def equal(self) -> Floats:
        """The position of equal payouts."""
        equal: Floats = self.prices[:, 1] / self.prices.sum(axis=1)
        return equal

    def far_end(self, unit: Floats) -> tuple[Floats, Floats, Floats]:
        """Where one payout was worked out from the other, rounding can overshoot a tie."""
        step = unit * (1 - self.equal)
        start = self.equal - step / 2
        by_rounding = self.types(np.arange(len(unit)), start.clip(0)) <= TIED_BY_ROUNDING
        return self.equal, step, np.where(by_rounding, np.minimum(self.equal + unit / 2, 1), start)

    def types(self, menu: Ints, position: Floats, alpha: float = 0) -> Floats:
        ratios = self.ratios(menu, position)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(ratios < 1 - TIE, np.log(self.slope)[menu] / -np.log(ratios), np.inf)

    def positions(self, menu: Ints, types: Floats, alpha: float = 0) -> Floats:
        with np.errstate(divide="ignore"):
            ratios = np.exp(-np.log(self.slope)[menu] / np.where(types > 0, types, 0.0))
        return self._at_ratios(menu, ratios)


@dataclass(frozen=True, eq=False)
class Altruism(BudgetDomain):
    """Good 1 is oneself. A type is the weight on the other in a CES utility."""

    name: ClassVar[str] = "altruism"
    curved: ClassVar[bool] = True

    @property
    def slope(self) -> Floats:
        return self.prices[:, 1] / self.prices[:, 0]

    def far_end(self, unit: Floats) -> tuple[Floats, Floats, Floats]:
        return np.ones_like(unit), unit / self.slope, np.ones_like(unit)

    def types(self, menu: Ints, position: Floats, alpha: float = 0) -> Floats:
        with np.errstate(over="ignore"):
            return self.slope[menu] * self.ratios(menu, position) ** (1 - alpha)

    def positions(self, menu: Ints, types: Floats, alpha: float = 0) -> Floats:
        with np.errstate(over="ignore"):
            ratios = (np.where(types > 0, types, 0.0) / self.slope[menu]) ** (1 / (1 - alpha))
        return self._at_ratios(menu, ratios)

    def tilts(self, menu: Ints, position: Floats) -> Floats:
        inside = (position > 0) & (position < 1)
        tilts: Floats = np.log(np.where(inside, self.ratios(menu, position), 1.0))
        return tilts


@dataclass(frozen=True, eq=False)
class Interval(Domain):
    """Intervals of a line. A type is the point that it likes best, its peak."""

    name: ClassVar[str] = "line"

    low: Floats
    high: Floats

    @property
    def informative(self) -> Bools:
        return self.low < self.high

    def types(self, menu: Ints, position: Floats, alpha: float = 0) -> Floats:
        return (1 - position) * self.low[menu] + position * self.high[menu]

    def positions(self, menu: Ints, types: Floats, alpha: float = 0) -> Floats:
        return np.clip((types - self.low[menu]) / (self.high - self.low)[menu], 0, 1)


@dataclass(frozen=True, eq=False)
class Discrete(Domain):
    """Finite menus. The alternative in place k of n is at the position k / (n - 1)."""

    name: ClassVar[str] = "discrete"

    offered: Ints  # [menu, place]: a number for each alternative, then -1
    labels: NDArray[np.str_]  # [menu, place]
    # [menu, place + 1]: types between two neighbouring cuts pick the place between them. They
    # rise from -∞ to ∞, and are NaN where only the order is known.
    cuts: Floats

    @property
    def informative(self) -> Bools:
        """Even a choice against dominance tells of trembles."""
        return np.ones(len(self.cuts), dtype=bool)

    @property
    def sizes(self) -> Ints:
        sizes: Ints = (self.offered >= 0).sum(axis=1)
        return sizes

    @property
    def has_thresholds(self) -> bool:
        return not np.isnan(self.cuts).any()

    def places(self, menu: Ints, position: Floats) -> Ints:
        return np.asarray(np.rint(position * (self.sizes - 1)[menu]), dtype=np.intp)

    def ranges(self, menu: Ints, low: Floats, high: Floats, alpha: float) -> tuple[Floats, Floats]:
        place = self.places(menu, (low + high) / 2)
        lowest, highest = self.cuts[menu, place], self.cuts[menu, place + 1]
        picked = lowest < highest
        return np.where(picked, lowest, np.inf), np.where(picked, highest, np.inf)

    def types(self, menu: Ints, position: Floats, alpha: float = 0) -> Floats:
        """Many types pick an alternative. This is the middle one, or the range's finite end."""
        low, high = self.ranges(menu, position, position, alpha)
        low, high = np.where(np.isinf(low), high, low), np.where(np.isinf(high), low, high)
        return np.where(np.isinf(low), np.inf, low / 2 + np.where(np.isinf(low), 0, high) / 2)

    def positions(self, menu: Ints, types: Floats, alpha: float = 0) -> Floats:
        passed: Ints = (self.cuts[menu, 1:] < types[..., None]).sum(axis=-1)
        return np.asarray(passed / (self.sizes - 1)[menu])


@dataclass(frozen=True, eq=False)
class Gambles(Discrete):
    """Menus whose cuts come from the prizes of lotteries. A type is a CRRA coefficient."""

    name: ClassVar[str] = "lotteries"


def levels_of(types: Floats) -> Ints:
    """Rising numbers for finite types, which those that differ only by arithmetic share."""
    distinct, place = np.unique(types, return_inverse=True)
    if not len(distinct):
        return place
    scale = np.maximum(np.abs(distinct[1:]), np.median(np.abs(distinct)))
    return np.asarray(np.r_[0, np.cumsum(np.diff(distinct) > TIE * scale)][place])
