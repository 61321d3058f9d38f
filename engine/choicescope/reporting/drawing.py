"""A figure laid out and drawn once, by matplotlib, as SVG. Every format is made from that."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection, QuadMesh
from matplotlib.layout_engine import ConstrainedLayoutEngine

from choicescope.errors import OutputError
from choicescope.reporting.marks import POINTS_PER_PIXEL, draw_mark, nodes_collide
from choicescope.reporting.pens import Pen, pens
from choicescope.reporting.scales import has_names, spans, widened
from choicescope.reporting.style import FigureStyle
from choicescope.reporting.ticks import FittedTicks
from choicescope.reporting.wrapping import (
    LABEL,
    LEGEND,
    LINE,
    POINTS_PER_INCH,
    TITLE,
    inches,
    wrapped,
)
from choicescope.results.figures import Bars, Figure, Mark, Panel, Points, Surface

NARROWEST_PANEL = 2.2  # inches
LOWEST_PANEL = 1.6
TALLEST_PANEL = 40

_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a user's $ is a dollar
    # matplotlib ships the first, and measures by it. The others are for whoever opens the SVG.
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": LABEL,
    "axes.titlesize": TITLE,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or each drawing measures every tick again, to keep the title clear
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "hatch.linewidth": 0.35,
    "legend.fontsize": LEGEND,
    "legend.frameon": False,
    "legend.handlelength": 2.2,
    "legend.columnspacing": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "choicescope",
}
# matplotlib's style is global, and the window saves from worker threads.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float  # inches
    height: float


@contextmanager
def _in_style() -> Iterator[list[warnings.WarningMessage]]:
    """Whatever the user's own matplotlib settings are."""
    with (
        _ONE_AT_A_TIME,
        mpl.style.context(["default", _STYLE]),
        warnings.catch_warnings(record=True) as warned,
    ):
        # Letters that its font lacks are measured as boxes, and set later in a font that has them.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font")
        warnings.filterwarnings("always", "constrained_layout not applied")
        yield warned


def grid(figure: Figure, style: FigureStyle) -> tuple[int, int, float]:
    """The rows and columns of its panels at that size, and the height that suits a row."""
    asked = max(1, min(figure.columns, len(figure.panels)))
    # A divisor, so that the panels of one row stay together.
    options, width = [n for n in range(1, asked + 1) if asked % n == 0], style.width
    columns = max((n for n in options if width / n >= NARROWEST_PANEL), default=1)
    if tall := style.height:  # which may be too little for a stack of panels
        roomy = (n for n in options if tall * n / max(1, len(figure.panels)) >= LOWEST_PANEL)
        columns = max(columns, min(roomy, default=asked))
    each = width / columns
    square = any(panel.square for panel in figure.panels)
    rows = max(1, -(-len(figure.panels) // columns))
    height = min(each + 0.2, 5.2) if square else min(0.5 * each + 0.75, 3.3)
    with _in_style():
        height = max([height, *(_height_for_ticks(panel, each) for panel in figure.panels)])
    shared = _share_a_legend(figure)
    lines = max(
        (_legend_lines(panel, width if shared else each) for panel in figure.panels), default=0
    )
    return rows, columns, height + 0.16 * lines / (rows if shared else 1)


def _height_for_ticks(panel: Panel, width: float) -> float:
    """A row each, for terms or groups."""
    texts = [wrapped(text, 0.5 * width, LABEL) for _, text in panel.y.ticks]
    lines = max((len(text.splitlines()) for text in texts), default=0)
    needed = 0.9 + 1.1 * LINE * lines * (len(texts) + 1) * has_names(panel.y)
    return max(min(0.75 + 0.24 * len(texts), 8), min(needed, TALLEST_PANEL))


def _keyed(panel: Panel) -> dict[str, Mark]:
    return {
        mark.label: mark for mark in panel.marks if mark.label and not isinstance(mark, Surface)
    }


def _share_a_legend(figure: Figure) -> bool:
    def look(mark: Mark) -> tuple[object, ...]:
        flags = (getattr(mark, name, None) for name in ("dashed", "hollow"))
        return mark.label, type(mark), mark.colour, *flags

    return len({tuple(map(look, _keyed(panel).values())) for panel in figure.panels}) == 1


def _legend_lines(panel: Panel, room: float) -> int:
    """Roughly: a key is as wide as seven letters, and an inch holds seventeen."""
    labels = _keyed(panel)
    widest = (7 + max(map(len, labels), default=0)) / 17
    return math.ceil(len(labels) / max(1, int((room - 0.4) / widest)))


def draw(figure: Figure, style: FigureStyle) -> Drawing:
    """Exactly as large as asked. Only the usual size, which reports take, is never refused."""
    with _in_style() as warned:
        sheet, crowded = _lay_out(figure, style)
        svg = io.StringIO()
        sheet.set_dpi(min(style.dpi, 300))  # of a surface, which is a picture in every format
        # With no date, a rerun gives the same bytes.
        FigureCanvasSVG(sheet).print_svg(svg, metadata={"Date": None})  # type: ignore[no-untyped-call]
    width, height = map(float, sheet.get_size_inches())
    crowded |= any("not applied" in str(each.message) for each in warned)
    if crowded and (style.height or style.width < FigureStyle.width):
        raise OutputError(
            f"The labels of “{figure.title}” leave no room to draw in {width:.3g} by "
            f"{height:.3g} inches. Make it larger."
        )
    return Drawing(svg.getvalue(), width, height)


def _lay_out(figure: Figure, style: FigureStyle) -> tuple[mpl.figure.Figure, bool]:
    """And whether the name of any row or node has no room."""
    rows, columns, suited = grid(figure, style)
    width, height = style.width / columns, style.height / rows if style.height else suited
    sheet = mpl.figure.Figure(figsize=(style.width, rows * height), dpi=POINTS_PER_INCH)
    FigureCanvasSVG(sheet)
    layout = ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06)
    sheet.set_layout_engine(layout)
    chosen, cells = pens(figure, style.greyscale), sheet.add_gridspec(rows, columns)
    placed = {sheet.add_subplot(cells[place]): panel for place, panel in enumerate(figure.panels)}
    # Legends stand beneath, where they can hide no data.
    shared = _share_a_legend(figure)
    keys: dict[str, Artist] = {}
    named: list[FittedTicks] = []
    for axes, panel in placed.items():
        named += _frame(axes, panel, width, height)
        keys = _draw_marks(axes, panel, chosen, height)
        if keys and not shared:
            below = {"bbox_to_anchor": (0.5, 0), "borderaxespad": _legend_drop(axes)}
            axes.legend(loc="upper center", **below, **_legend(keys, width))
    if keys and shared:
        sheet.legend(loc="outside lower center", **_legend(keys, style.width))

    def arrange() -> None:
        if not style.height:
            sheet.set_figheight(rows * (height + 0.15 * max(map(_extra_lines, placed), default=0)))
        layout.execute(sheet)

    arrange()
    # The layout makes no room for the length of a title, so one that overruns is wrapped anew.
    # That moves the panels, which may call for another round.
    for _ in range(3):
        if not [axes for axes, panel in placed.items() if _fit_words(axes, panel, width)]:
            break
        arrange()
    sheet.set_layout_engine("none")
    for axes in placed:
        axes.apply_aspect()
    return sheet, any(not ticks.all_fit() for ticks in named) or any(
        nodes_collide(axes, mark)
        for axes, panel in placed.items()
        for mark in panel.marks
        if isinstance(mark, Points) and mark.texts
    )


def _frame(axes: Axes, panel: Panel, width: float, height: float) -> list[FittedTicks]:
    """Set its title and axes, over the same ranges as on screen. Returns any rows' names."""
    axes.set_title(wrapped(panel.title, width - 0.6, TITLE))
    # A point or a line on a limit, such as a choice at probability 1, stays whole.
    sizes = [mark.size for mark in panel.marks if isinstance(mark, Points)]
    rim = (max(sizes, default=0) * POINTS_PER_PIXEL / 2 + 1.5) / POINTS_PER_INCH
    filled = {type(mark) for mark in panel.marks} & {Surface, Bars}
    (x, y), named = spans(panel), []
    for axis, own, limits, set_limits, spine, length in (
        (panel.x, axes.xaxis, x, axes.set_xlim, "bottom", max(0.5, width - 0.6)),
        (panel.y, axes.yaxis, y, axes.set_ylim, "left", max(0.5, height - 0.6)),
    ):
        own.set_label_text(wrapped(axis.label, length, LABEL))
        set_limits(widened(limits, 0 if filled else rim / length))
        side_by_side = own is axes.xaxis and has_names(axis)
        room = max(0.5, 0.8 * length / len(axis.ticks)) if side_by_side else 0.5 * width
        ticks = FittedTicks(own, [(at, wrapped(text, room, LABEL)) for at, text in axis.ticks])
        named += [ticks] * (own is axes.yaxis and has_names(axis))
        own.set_visible(not axis.hidden)
        axes.spines[spine].set_visible(not axis.hidden)
    if panel.square:
        axes.set_aspect("equal")
    return named


def _draw_marks(
    axes: Axes, panel: Panel, chosen: dict[Mark, Pen], height: float
) -> dict[str, Artist]:
    """Returns what its legend is to show, by label."""
    nodes = [mark.size for mark in panel.marks if isinstance(mark, Points) and mark.texts]
    drawn = {}
    for order, mark in enumerate(panel.marks):
        drawn[mark] = artist = draw_mark(axes, mark, chosen[mark], order, max(nodes, default=0))
        if isinstance(mark, Surface) and isinstance(artist, QuadMesh):
            name = wrapped(mark.label, max(0.5, height - 0.8), LABEL)
            FittedTicks(axes.figure.colorbar(artist, ax=axes, label=name).ax.yaxis)
    return {label: _key(drawn[mark]) for label, mark in _keyed(panel).items()}


def _key(drawn: Artist) -> Artist:
    """Segments may be faint because they are many, and the legend has only one."""
    if not isinstance(drawn, LineCollection):
        return drawn
    key = LineCollection([])
    key.update_from(drawn)
    key.set_alpha(1)
    return key


def _legend(keys: dict[str, Artist], room: float) -> dict[str, Any]:
    labels = [wrapped(label, room - 0.8, LEGEND) for label in keys]
    widest = 0.45 + max(inches(label, LEGEND) for label in labels)
    columns = max(1, int((room - 0.4) / widest))
    # matplotlib fills a column at a time, and a reader goes along the rows.
    handles, order = list(keys.values()), sorted(range(len(keys)), key=lambda at: at % columns)
    return {
        "handles": [handles[at] for at in order],
        "labels": [labels[at] for at in order],
        "ncols": columns,
        "borderpad": 0,
    }


def _legend_drop(axes: Axes) -> float:
    """In the legend's type size, to clear the ticks and the axis's name."""
    if not axes.xaxis.get_visible():
        return 6 / LEGEND
    ticks = max((tick.get_text().count("\n") for tick in axes.get_xticklabels()), default=0)
    return (24 + 10 * ticks + 11 * len(axes.get_xlabel().splitlines())) / LEGEND


def _extra_lines(axes: Axes) -> int:
    return axes.get_title("left").count("\n") + axes.get_xlabel().count("\n")


def _fit_words(axes: Axes, panel: Panel, cell: float) -> bool:
    """Wrap the title and the axes' names to the room that they turn out to have."""

    def words() -> tuple[str, str, str]:
        return axes.get_title("left"), axes.get_xlabel(), axes.get_ylabel()

    before = words()
    left, bottom, right, top = (float(edge) / POINTS_PER_INCH for edge in axes.bbox.extents)
    margin = max(0, cell * (int((left + right) / 2 / cell) + 1) - right - 0.03)
    if inches(before[0], TITLE) > right - left + margin:
        axes.set_title(wrapped(panel.title, right - left + margin, TITLE))
    if inches(before[1], LABEL) > right - left + 2 * margin:
        axes.set_xlabel(wrapped(panel.x.label, right - left + 2 * margin, LABEL))
        if legend := axes.get_legend():
            legend.borderaxespad = _legend_drop(axes)
    if inches(before[2], LABEL) > (tall := max(0.5, top - bottom + 0.1)):
        axes.set_ylabel(wrapped(panel.y.label, tall, LABEL))
    return before != words()
