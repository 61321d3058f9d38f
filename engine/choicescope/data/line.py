"""Choices of a point from an interval of a line."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats
from choicescope.data.menus import MenuChoices


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LineChoices(MenuChoices):
    """A row a choice, such as of a policy between two limits."""

    kind: ClassVar[str] = "line"

    low: Floats
    high: Floats
    choice: Floats  # NaN where it is missing

    @property
    def answered(self) -> Bools:
        return ~np.isnan(self.choice)

    @property
    def terms(self) -> Floats:
        return np.column_stack([self.low, self.high])

    def to_frame(self) -> pd.DataFrame:
        own = pd.DataFrame({"low": self.low, "high": self.high, "choice": self.choice})
        return self._tidy(own, np.arange(len(own)))
