"""Figures for print, drawn by matplotlib."""

import io
import os
import textwrap
import threading
import warnings
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.layout_engine import ConstrainedLayoutEngine

from choicescope.errors import OutputError
from choicescope.reporting.files import replacing
from choicescope.reporting.marks import draw_mark, place_segments
from choicescope.results.figures import Figure, Panel, Points, Segments, Surface

WIDTH = 7.0  # inches: a journal's text block
DOTS_PER_INCH = 200

# Each format's stamp of the time is left out, so that a rerun gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a user's $ is a dollar
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
    "legend.columnspacing": 1.2,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "choicescope",
}
# matplotlib's style is global, and the window saves from worker threads.
_ONE_AT_A_TIME = threading.Lock()


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, PDF or SVG, as the path's suffix says."""
    path = Path(path)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in _METADATA:
        raise OutputError(f"A figure's file name must end in .png, .pdf or .svg, not {path.name}.")
    content = render(figure, suffix)[suffix]
    with replacing(path) as file:
        file.write(content)


def render(figure: Figure, *formats: str) -> dict[str, bytes]:
    """The figure in each format, whatever the user's own matplotlib settings are."""
    rendered = {}
    with _ONE_AT_A_TIME, mpl.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font")
        drawing = _draw(figure)
        for suffix in formats:
            buffer = io.BytesIO()
            drawing.savefig(
                buffer,
                format=suffix,
                dpi=DOTS_PER_INCH,
                metadata=_METADATA[suffix],
                bbox_inches="tight",
                pad_inches=0.05,
            )
            rendered[suffix] = buffer.getvalue()
    return rendered


def _draw(figure: Figure) -> mpl.figure.Figure:
    columns = max(1, min(figure.columns, len(figure.panels)))
    rows = max(1, -(-len(figure.panels) // columns))
    width = WIDTH / columns
    square = any(panel.square for panel in figure.panels)
    height = min(width + 0.4, 5.5) if square else min(0.6 * width + 0.9, 3.8)
    layout = ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06)
    drawing = mpl.figure.Figure(figsize=(WIDTH, rows * height), dpi=DOTS_PER_INCH, layout=layout)
    for place, panel in enumerate(figure.panels, start=1):
        _draw_panel(drawing.add_subplot(rows, columns, place), panel, width, height)
    # Laid out once here, not again for each format.
    layout.execute(drawing)
    drawing.set_layout_engine("none")
    return drawing


def _draw_panel(axes: Axes, panel: Panel, width: float, height: float) -> None:
    drawn = [(mark, draw_mark(axes, mark, order)) for order, mark in enumerate(panel.marks)]
    axes.autoscale_view()
    axes.set_title(_wrapped(panel.title, width - 0.8))
    for axis, own, set_limits, spine, length in (
        (panel.x, axes.xaxis, axes.set_xlim, "bottom", width - 0.4),
        (panel.y, axes.yaxis, axes.set_ylim, "left", height - 0.4),
    ):
        own.set_label_text(_wrapped(axis.label, length))
        if axis.ticks:
            own.set_ticks([at for at, _ in axis.ticks], [text for _, text in axis.ticks])
        if axis.limits and axis.limits[0] != axis.limits[1]:
            set_limits(axis.limits)
        own.set_visible(not axis.hidden)
        axes.spines[spine].set_visible(not axis.hidden)
    if panel.square:
        axes.set_aspect("equal")
    nodes = [mark.size for mark in panel.marks if isinstance(mark, Points) and mark.texts]
    for mark, lines in drawn:
        if isinstance(mark, Segments) and isinstance(lines, LineCollection):
            place_segments(axes, mark, lines, max(nodes, default=0))

    keys = {mark.label: key for mark, key in drawn if mark.label and not isinstance(mark, Surface)}
    if keys:
        # Beneath the panel, where it can hide no data.
        labels = [_wrapped(label, width - 0.8) for label in keys]
        widest = 0.45 + 0.058 * max(map(len, labels))
        drop = 6 if panel.x.hidden else 24 + 11 * len(axes.get_xlabel().splitlines())
        axes.legend(
            list(keys.values()),
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=drop / _STYLE["legend.fontsize"],
            borderpad=0,
            ncols=max(1, int((width - 0.5) / widest)),
        )


def _wrapped(text: str, inches: float) -> str:
    return textwrap.fill(text, max(12, int(inches * 15)))
