"""A model's parameters: their names, their ranges and the scale on which they are searched."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from choicescope.arrays import Floats


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str  # ends in its symbol
    low: float  # the default range; equal ends fix the parameter
    high: float
    allowed: tuple[float, float]  # the widest range that a user may ask for
    scale: Literal["linear", "log", "asinh"] = "linear"
    regions: int = 4  # its range is cut into this many parts, and each part gets its own starts
    grid: tuple[float, float] | None = None  # where starts lie, if not all over the range
    neutral: float | None = None  # the value at which the model becomes a simpler one
    per_money: bool = False  # it has a unit; its range is then for money in the largest prize

    @property
    def symbol(self) -> str:
        return self.label.split()[-1]

    @property
    def free(self) -> bool:
        return self.low < self.high

    def to_search(self, values: ArrayLike) -> Floats:
        values = np.asarray(values, dtype=float)
        if self.scale == "linear":
            return values
        return np.asarray(np.log(values) if self.scale == "log" else np.arcsinh(values))

    def from_search(self, row: Floats) -> Floats:
        if self.scale == "linear":
            return row
        return np.exp(row) if self.scale == "log" else np.sinh(row)

    def slope(self, row: Floats) -> Floats:
        """The derivative of `from_search`, where the scale is not linear."""
        return np.exp(row) if self.scale == "log" else np.cosh(row)


def printed_names(parameters: Iterable[Parameter]) -> dict[str, str]:
    """How a sentence names each, and mu: by a Greek symbol alone, or else by its label."""
    return {"mu": "μ"} | {
        item.name: item.label[0].lower() + item.label[1:] if item.symbol.isascii() else item.symbol
        for item in parameters
    }
