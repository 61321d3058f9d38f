"""Figures as data. pyqtgraph draws them on screen and matplotlib for print."""

from dataclasses import dataclass
from typing import Literal

from choicescope.arrays import Floats
from choicescope.results.display import Displayed

# A mark's `colour` is a place in this list: Okabe and Ito's colours, safe for colour-blind
# readers. INK is the text's own colour, light or dark, and MUTED is a grey.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
INK = -1
MUTED = -2


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """Marks with a `label` stand in the panel's legend."""

    label: str = ""
    colour: int = 0


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """`names` holds each point's value of the control `selects`: a click selects it.

    `tips` show on hover, and `texts` are written on the points, as on a graph's nodes.
    """

    x: Floats
    y: Floats
    selects: str | None = None
    names: tuple[str, ...] = ()
    tips: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    size: float = 6  # the diameter in pixels, at 96 to the inch
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """NaN breaks the line. With `steps`, each y holds until the next x."""

    x: Floats
    y: Floats
    dashed: bool = False
    steps: bool = False
    width: float = 2


@dataclass(frozen=True, eq=False)
class Band(Mark):
    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A histogram, with one more edge than heights."""

    edges: Floats
    heights: Floats


@dataclass(frozen=True, eq=False)
class Segments(Mark):
    """Many straight lines: intervals, budget lines, or with `arrows` a graph's edges."""

    x0: Floats
    y0: Floats
    x1: Floats
    y1: Floats
    arrows: bool = False  # a head at (x1, y1)
    tips: tuple[str, ...] = ()
    width: float = 1
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A dashed line across the whole panel, where that axis equals `at`."""

    axis: Literal["x", "y"]
    at: float


@dataclass(frozen=True, eq=False)
class Surface(Mark):
    """`values[row, column]` at evenly spaced y[row] and x[column]; NaN is left blank.

    Its `label` names the colour bar.
    """

    x: Floats
    y: Floats
    values: Floats


@dataclass(frozen=True)
class Axis:
    label: str = ""  # with its unit
    limits: tuple[float, float] | None = None  # else the marks decide
    ticks: tuple[tuple[float, str], ...] = ()  # else round numbers
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    square: bool = False  # a unit is as long on both axes


@dataclass(frozen=True, eq=False)
class Figure(Displayed):
    """Panels in rows of `columns`, written as `<name>.png` and `<name>.pdf`."""

    name: str
    title: str
    panels: tuple[Panel, ...]
    caption: str = ""
    doubts: tuple[str, ...] = ()
    columns: int = 2

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.title}>"
