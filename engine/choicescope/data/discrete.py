"""Choices of one alternative from a finite menu."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.menus import MenuChoices


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DiscreteChoices(MenuChoices):
    """A row a choice, though the tidy layout has a row for each alternative offered.

    A row's alternatives are in the order of their ranks or thresholds, or else of their names.
    Places past the end of its menu hold -1 in `offered`, and 0 in the other arrays.
    """

    kind: ClassVar[str] = "discrete"

    alternatives: tuple[str, ...]  # the names
    offered: Ints  # [row, place]: places in `alternatives`
    chosen: Ints  # the place that was picked, or -1 where the choice is missing
    ranks: Floats | None = None  # [row, place]
    thresholds: Floats | None = None  # [row, place]: the lowest type to pick it; NaN if left empty
    prizes: Floats | None = None  # [row, place, slot], where the alternatives are lotteries
    probabilities: Floats | None = None  # the same shape; each lottery sums to 1

    @property
    def answered(self) -> Bools:
        return self.chosen >= 0

    @property
    def sizes(self) -> Ints:
        """How many alternatives each row offers."""
        sizes: Ints = (self.offered >= 0).sum(axis=1)
        return sizes

    @property
    def terms(self) -> Floats:
        cuts = None if self.thresholds is None else self.thresholds[:, 1:]
        parts = (self.offered, cuts, self.prizes, self.probabilities)
        return np.hstack([x.reshape(len(x), -1) for x in parts if x is not None], dtype=float)

    def to_frame(self) -> pd.DataFrame:
        rows, places = offered = np.nonzero(self.offered >= 0)
        picked = pd.Series(self.chosen[rows] == places, dtype="Int64").where(self.answered[rows])
        names = np.array(self.alternatives, dtype=object)[self.offered[offered]]
        own = pd.DataFrame({"alternative": names, "chosen": picked})
        for column, values in (("rank", self.ranks), ("threshold", self.thresholds)):
            if values is not None:
                own[column] = values[offered]
        if self.prizes is not None and self.probabilities is not None:
            lotteries = {
                f"{part}{slot + 1}": values[rows, places, slot]
                for slot in range(self.prizes.shape[2])
                for part, values in (("a", self.prizes), ("p", self.probabilities))
            }
            own = own.join(pd.DataFrame(lotteries))
        return self._tidy(own, rows)
