"""Choices as the steps see them: positions along ordered menus, in one canonical order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.orum.domains import BudgetDomain, Domain

# Past this many units, the rounding of a recorded amount no longer matters to its type.
COARSE_UNITS = 20

Menus = TypeVar("Menus", bound=Domain, covariant=True)


class Inapplicable(Exception):
    """A step cannot apply to these data. The message says why, and the other steps still run."""


@dataclass(frozen=True, eq=False)
class Sample(Generic[Menus]):
    """Rows are sorted by menu, then by position."""

    domain: Menus
    names: tuple[str, ...]  # of the menus
    tokens: Ints  # the steps in each menu, or 0 where any position could be chosen
    unit: Floats  # without tokens, the step to which a menu's positions were recorded, or 0

    menu: Ints
    subject: Ints
    position: Floats
    chosen: Floats  # [row, ...]: the choice as recorded, for the axioms
    halved: Bools | None = None  # the rows that are half of a choice, as with indifference
    ends: Floats | None = None  # [menu, 2]: the positions of the outer tokens, if not 0 and 1

    def __len__(self) -> int:
        return len(self.menu)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.menu, minlength=len(self.names))

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.halved is None else 1 - self.halved / 2

    @cached_property
    def totals(self) -> Floats:
        """The choices from each menu, where `sizes` counts rows."""
        return np.asarray(np.bincount(self.menu, self.weights, len(self.names)))

    @cached_property
    def origin(self) -> float:
        """A type among the data's, from which fits measure. Budgets' types are all near 0."""
        if isinstance(self.domain, BudgetDomain):
            return 0.0
        types = self.domain.types(self.menu, self.position)
        return float(np.median(types[np.isfinite(types)]))

    @cached_property
    def starts(self) -> Ints:
        """Each menu's first row."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def subjects(self) -> int:
        return len(np.unique(self.subject))

    @property
    def panel(self) -> bool:
        """A lone subject's choices are taken as independent draws of that subject's type."""
        return 1 < self.subjects < len(self)

    @property
    def clusters(self) -> int:
        return self.subjects if self.panel else len(self)

    @cached_property
    def cluster(self) -> Ints:
        """For each row, the independent unit that it belongs to."""
        if self.panel:
            return np.unique(self.subject, return_inverse=True)[1]
        return np.arange(len(self))

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Each menu's first recorded position, and the step between positions, or 0."""
        first, last = (np.zeros(len(self.tokens)), 1) if self.ends is None else self.ends.T
        step = (last - first) / np.maximum(self.tokens, 1)
        return first, np.where(self.tokens > 0, step, self.unit)

    def steps(self, menu: Ints, position: Floats) -> Floats:
        """The nearest number of tokens or units."""
        first, step = (part[menu] for part in self.grid)
        steps = np.floor((position - first) / np.where(step > 0, step, 1) + 0.5)
        most = np.where(self.tokens > 0, self.tokens, np.inf)
        return np.asarray(np.clip(steps, 0, most[menu]))

    def cell(self, menu: Ints, position: Floats) -> tuple[Floats, Floats]:
        """The range of wanted positions that are recorded like each given one."""
        tokens, steps = self.tokens[menu], self.steps(menu, position)
        first, step = (part[menu] for part in self.grid)
        coarse = (tokens > 0) | ((step > 0) & (steps <= COARSE_UNITS))
        low, high = (
            np.where(coarse, np.clip(first + (steps + half) * step, 0, 1), position)
            for half in (-0.5, 0.5)
        )
        if self.ends is not None:
            low, high = low * (steps > 0), np.where(steps < tokens, high, 1)
        if not self.unit.any() or not (far_end := self.domain.far_end(self.unit)):
            return low, high
        # Types grow without bound at the far end, so a unit matters there too.
        end, far_step, last = (part[menu] for part in far_end)
        steps = np.floor((end - position) / np.where(far_step > 0, far_step, 1) + 0.5).clip(0)
        near = ~coarse & (far_step > 0) & (steps <= COARSE_UNITS) & (position <= last)
        lower = np.maximum(end - (steps + 0.5) * far_step, (COARSE_UNITS + 0.5) * step)
        upper = np.where(steps > 0, end - (steps - 0.5) * far_step, last)
        return np.where(near, lower, low), np.where(near, upper, high)

    def type_range(self, menu: Ints, position: Floats, alpha: float = 0) -> tuple[Floats, Floats]:
        """The lowest and highest types whose choice is recorded like each position."""
        return self.domain.ranges(menu, *self.cell(menu, position), alpha)

    @cached_property
    def distinct(self) -> tuple[Ints, Ints]:
        """The first row of each run of choices that are recorded alike, and each row's run."""
        low, _ = self.cell(self.menu, self.position)
        new = np.r_[True, (np.diff(self.menu) != 0) | (np.diff(low) != 0)]
        return np.flatnonzero(new), np.cumsum(new) - 1

    def at_face_value(self) -> Self:
        """As the paper reads choices: each one exact."""
        none = np.zeros_like(self.tokens)
        return replace(self, tokens=none, unit=np.zeros_like(self.unit), ends=None)

    def keep(self, rows: Bools) -> Self:
        """Those rows, and the menus that they come from."""
        menus, menu = np.unique(self.menu[rows], return_inverse=True)
        return replace(
            self,
            domain=self.domain.take(menus),
            names=tuple(self.names[at] for at in menus),
            tokens=self.tokens[menus],
            unit=self.unit[menus],
            menu=menu,
            subject=self.subject[rows],
            position=self.position[rows],
            chosen=self.chosen[rows],
            halved=None if self.halved is None else self.halved[rows],
            ends=None if self.ends is None else self.ends[menus],
        )

    def quantile_rows(self, above: Ints, below: Ints | int) -> Ints:
        """[quantile, menu]: the row of order statistic ⌈pN⌉, for p = above / below."""
        halves, below_it = np.rint(2 * self.totals).astype(np.int64), np.reshape(below, (-1, 1))
        ranks = np.cumsum(halves) - halves - (-np.outer(above, halves) // below_it)
        return np.asarray(np.searchsorted(self._halves_so_far, ranks))

    @cached_property
    def _halves_so_far(self) -> Ints:
        return np.cumsum(2 * self.weights).astype(np.int64)

    def all_quantiles(self) -> tuple[Ints, Ints]:
        """Every p at which some menu's quantile is about to change, as rising fractions."""
        sizes = np.unique(self.sizes)
        above = np.concatenate([np.arange(1, size + 1) for size in sizes])
        below = np.repeat(sizes, sizes)
        # Division is correctly rounded, so equal fractions give the very same float.
        _, first = np.unique(above / below, return_index=True)
        return above[first], below[first]
