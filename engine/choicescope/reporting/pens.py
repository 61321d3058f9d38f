"""How each series is told from the others: by colour or, in greyscale, by shade and pattern."""

from dataclasses import dataclass
from itertools import chain, count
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
LINE_GREYS = ("#1a1a1a", "#555555")  # a lighter line of dots would hardly show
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

    def stroke(self, width: float) -> dict[str, Any]:
        """matplotlib scales dashes by the line's width, at which a thin line's would blur."""
        dashes = tuple(part * max(1, 1 / width) for part in self.dashes)
        return {"linewidth": width, "linestyle": (0, dashes) if dashes else "-"}


def pens(figure: Figure, greyscale: bool) -> dict[Mark, Pen]:
    """A series has the same pen in every panel."""
    marks = [mark for panel in figure.panels for mark in panel.marks]
    if not greyscale:
        return {mark: Pen(_colour(mark), DASHED[0] if _dashed(mark) else ()) for mark in marks}

    colours = list(dict.fromkeys(mark.colour for mark in marks if mark.colour >= 0))
    # Where ink is drawn too, such as a trend through points, the first series must be lighter.
    first = int(any(mark.colour == INK for mark in marks))
    patterns = _patterns(figure)

    def pen(mark: Mark) -> Pen:
        place = patterns.get((_sort(mark), mark.colour), 0)
        lines = DASHED if _dashed(mark) else UNBROKEN
        if isinstance(mark, Rule) and not mark.label and mark.colour >= 0:
            # Such as a curve's median, which only the curve's own pattern can tie to it.
            place = patterns.get(("lines", mark.colour), 0)
            lines = UNBROKEN if place else DASHED
        greys = LINE_GREYS if "lines" in _sort(mark) else GREYS
        return Pen(
            PLAIN.get(mark.colour) or greys[(first + colours.index(mark.colour)) % len(greys)],
            lines[place % len(lines)],
            MARKERS[place % len(MARKERS)],
            HATCHES[place % len(HATCHES)],
            "gray",
        )

    return {mark: pen(mark) for mark in marks}


def _patterns(figure: Figure) -> dict[tuple[str, int], int]:
    """For each sort and colour, the plainest pattern that nothing beside it has.

    Guides, and lines that no legend names, such as intervals, need none of their own.
    """

    def needs_one(mark: Mark) -> bool:
        coloured = mark.colour >= 0 and "lines" not in _sort(mark)
        return not isinstance(mark, Surface) and (bool(mark.label) or coloured)

    panels = [
        dict.fromkeys((_sort(mark), mark.colour) for mark in panel.marks if needs_one(mark))
        for panel in figure.panels
    ]
    found: dict[tuple[str, int], int] = {}
    for series in dict.fromkeys(chain(*panels)):
        beside = chain(*(panel for panel in panels if series in panel))
        taken = {found.get(other) for other in beside if other[0] == series[0]}
        found[series] = next(place for place in count() if place not in taken)
    return found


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
