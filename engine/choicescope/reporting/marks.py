"""Each kind of mark, on matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch

from choicescope.reporting.pens import PLAIN, Pen
from choicescope.results.figures import (
    INK,
    Band,
    Bars,
    Line,
    Mark,
    Points,
    Rule,
    Segments,
    Surface,
)

# Marks are sized in the screen's pixels, and a panel in print is smaller than on screen.
POINTS_PER_PIXEL = 0.6
# Segments are joined into this many paths at most. Thousands of paths are slow to draw and to
# edit, and within one path, faint lines do not darken where they cross.
MOST_PATHS = 40


def draw_mark(axes: Axes, mark: Mark, pen: Pen, order: int) -> Artist:
    """Draw a mark over those of a lower `order`, and return what stands for it in a legend."""
    style: dict[str, Any] = {"color": pen.colour, "zorder": 1 + order / (order + 1)}
    match mark:
        case Points():
            return _points(axes, mark, pen, style)
        case Line():
            return axes.plot(
                mark.x,
                mark.y,
                linestyle=pen.linestyle,
                drawstyle="steps-post" if mark.steps else "default",
                linewidth=mark.width * POINTS_PER_PIXEL,
                **style,
            )[0]
        case Band():
            return axes.fill_between(mark.x, mark.low, mark.high, **_area(pen, 0.22, style))
        case Bars():
            return axes.stairs(mark.heights, mark.edges, fill=True, **_area(pen, 0.45, style))
        case Segments():
            return _segments(axes, mark, style | {"linestyle": pen.linestyle})
        case Rule():
            rule = axes.axvline if mark.axis == "x" else axes.axhline
            return rule(mark.at, linestyle=pen.linestyle, linewidth=0.8, **style)
        case Surface():
            mesh = axes.pcolormesh(
                mark.x,
                mark.y,
                mark.values,
                cmap=pen.shades,
                rasterized=True,
                zorder=style["zorder"],
            )
            axes.figure.colorbar(mesh, ax=axes, label=mark.label)
            return mesh
    raise TypeError(f"{type(mark).__name__} is not a mark that can be drawn.")


def _area(pen: Pen, opacity: float, style: dict[str, Any]) -> dict[str, Any]:
    # SVG would make a hatch as faint as the fill beneath it, so a hatched area has none.
    fill = "none" if pen.hatch else to_rgba(pen.colour, opacity)
    look = {"facecolor": fill, "linewidth": 0, "zorder": style["zorder"]}
    return look | {"hatch": pen.hatch or None, "hatchcolor": "#555555"}


def _points(axes: Axes, mark: Points, pen: Pen, style: dict[str, Any]) -> Artist:
    size = mark.size * POINTS_PER_PIXEL
    fill = ("white" if mark.texts else "none") if mark.hollow else style["color"]
    light = np.dot(to_rgba(fill)[:3], (0.3, 0.59, 0.11)) > 0.5
    for x, y, text in zip(mark.x, mark.y, mark.texts, strict=False):
        axes.annotate(
            text,
            (float(x), float(y)),
            ha="center",
            va="center_baseline",
            fontsize=7,
            color="black" if light else "white",
        )
    if mark.texts:
        axes.margins(0.1)
    outlined = pen.marker != "o" and not mark.hollow  # or a small grey shape would read as a dot
    return axes.plot(
        mark.x,
        mark.y,
        linestyle="none",
        marker=pen.marker,
        markersize=size,
        markerfacecolor=fill,
        markeredgecolor=PLAIN[INK] if outlined else pen.colour,
        markeredgewidth=0.8 if mark.hollow else 0.4 * outlined,
        **style,
    )[0]


def _segments(axes: Axes, mark: Segments, style: dict[str, Any]) -> Artist:
    """Only claims room for them. `place_segments` draws them, once the axes' limits are known."""
    axes.update_datalim(np.column_stack([np.r_[mark.x0, mark.x1], np.r_[mark.y0, mark.y1]]))
    lines = LineCollection([], linewidth=mark.width * POINTS_PER_PIXEL, alpha=mark.opacity, **style)
    return axes.add_collection(lines, autolim=False)


def place_segments(
    axes: Axes, mark: Segments, pen: Pen, lines: LineCollection, node_size: float
) -> None:
    """An infinite end runs to the panel's edge, and an arrow stops at the rim of a node."""
    ends = np.column_stack([mark.x0, mark.y0, mark.x1, mark.y1]).reshape(-1, 2, 2)
    lowest, highest = np.transpose([axes.get_xbound(), axes.get_ybound()])
    ends = np.where(np.isinf(ends), np.clip(ends, lowest, highest), ends)
    ends = ends[~np.isnan(ends).any(axis=(1, 2))]
    if not mark.arrows:
        broken = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        paths = min(MOST_PATHS, len(ends))
        lines.set_segments([broken[first::paths].reshape(-1, 2) for first in range(paths)])
        return
    for tail, head in ends:
        arrow = FancyArrowPatch(
            tail,
            head,
            arrowstyle="-|>",
            mutation_scale=9,
            shrinkA=0,
            shrinkB=node_size * POINTS_PER_PIXEL / 2,
            color=pen.colour,
            linestyle=pen.linestyle,
            linewidth=mark.width * POINTS_PER_PIXEL,
            alpha=mark.opacity,
            zorder=lines.zorder,
        )
        axes.add_artist(arrow)
