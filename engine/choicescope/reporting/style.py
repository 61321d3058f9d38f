"""The choices of size and look for print. It imports nothing heavy, so that forms and flags can."""

import numbers
from dataclasses import dataclass

from choicescope.errors import SettingsError

FIGURE_FORMATS = ("png", "pdf", "svg")
PAPERS = {"a4": "A4", "letter": "US Letter"}
MOST_ROWS = {"html": 2_000, "pdf": 300}  # of a table, by the format of the report
ROWS_ALLOWED = {"html": 20_000, "pdf": 2_000}
INCHES = (1.5, 20.0)
DOTS_PER_INCH = (50, 1200)
MOST_PIXELS = 100_000_000  # four bytes each, held twice


@dataclass(frozen=True)
class FigureStyle:
    """Sizes are in inches. Type keeps its size, so a figure is made as large as it will print."""

    width: float = 7.0  # a journal's text block
    height: float | None = None  # or as suits its panels
    greyscale: bool = False
    dpi: int = 200  # of a PNG

    def __post_init__(self) -> None:
        _check("width", self.width, INCHES, "inches")
        if self.height is not None:
            _check("height", self.height, INCHES, "inches")
        _check("dpi", self.dpi, DOTS_PER_INCH, "dots an inch")


def _check(name: str, value: object, limits: tuple[float, float], unit: str) -> None:
    low, high = limits
    if not (isinstance(value, numbers.Real) and low <= float(value) <= high):
        raise SettingsError(
            f"A figure's {name} must be from {low:g} to {high:,g} {unit}, not {value!r}."
        )
