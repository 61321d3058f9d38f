"""How each series is told from the others: by colour or, in greyscale, by shade and pattern."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from choicescope.results.figures import (
    INK,
    MUTED,
    PALETTE,
    Band,
    Bars,
    Figure,
    Line,
    Mark,
    Points,
    Rule,
    Surface,
)

PLAIN = {INK: "#1a1a1a", MUTED: "#8a8a8a"}
GREYS = ("#1a1a1a", "#9e9e9e", "#5c5c5c", "#b5b5b5", "#3d3d3d", "#7a7a7a")
MARKERS = "os^DvP<X"
HATCHES = ("", "////", "\\\\\\\\", "....", "||||", "xxxx", "----", "++++")
# Lengths on and off. A series that is dashed in colour has no dots, as captions call it dashed.
UNBROKEN = ((), (1, 1.2), (5, 1.2, 1, 1.2), (5, 1, 1, 1, 1, 1), (1, 3), (1, 1, 1, 4), (14, 1, 1, 1))
DASHED = ((3.7, 1.6), (8, 2), (2, 2.5), (8, 2, 3, 2), (5, 5), (14, 3), (3, 1, 3, 5))


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"
    hatch: str = ""
    shades: str = "viridis"  # of a surface

    @property
    def linestyle(self) -> Any:
        return (0, self.dashes) if self.dashes else "-"


def pens(figure: Figure, greyscale: bool) -> dict[Mark, Pen]:
    """A series has the same pen in every panel."""
    marks = [mark for panel in figure.panels for mark in panel.marks]
    if not greyscale:
        return {mark: Pen(_colour(mark), DASHED[0] if _dashed(mark) else ()) for mark in marks}

    # Guides in ink or grey that the legend does not name need no pattern of their own.
    series = [m for m in marks if not isinstance(m, Surface) and (m.colour >= 0 or m.label)]
    colours = list(dict.fromkeys(mark.colour for mark in series if mark.colour >= 0))
    # Where ink is drawn too, such as a trend through points, the first series must be lighter.
    greys = GREYS[1:] + GREYS[:1] if any(mark.colour == INK for mark in marks) else GREYS
    shades = {colour: greys[place % len(greys)] for place, colour in enumerate(colours)} | PLAIN
    places: dict[Hashable, dict[int, int]] = {}
    for mark in series:
        alike = places.setdefault(_sort(mark), {})
        alike.setdefault(mark.colour, len(alike))

    def pen(mark: Mark) -> Pen:
        place = places.get(_sort(mark), {}).get(mark.colour, 0)
        lines = DASHED if _dashed(mark) else UNBROKEN
        return Pen(
            shades.get(mark.colour, GREYS[0]),
            lines[place % len(lines)],
            MARKERS[place % len(MARKERS)],
            HATCHES[place % len(HATCHES)],
            "gray",
        )

    return {mark: pen(mark) for mark in marks}


def _sort(mark: Mark) -> str:
    """Marks of one sort look alike but for their colour."""
    if isinstance(mark, Points):
        return "hollow points" if mark.hollow else "points"
    if isinstance(mark, Band | Bars):
        return "areas"
    return "dashed lines" if _dashed(mark) else "lines"


def _dashed(mark: Mark) -> bool:
    return isinstance(mark, Rule) or (isinstance(mark, Line) and mark.dashed)


def _colour(mark: Mark) -> str:
    return PLAIN.get(mark.colour, PALETTE[mark.colour % len(PALETTE)])
