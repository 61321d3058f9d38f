"""Each kind of mark, on matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch

from choicescope.reporting.journal import printable
from choicescope.reporting.pens import PLAIN, Pen
from choicescope.reporting.scales import span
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


def draw_mark(axes: Axes, mark: Mark, pen: Pen, order: int, node_size: float) -> Artist:
    """Draw a mark over those of a lower `order`, and return what stands for it in a legend."""
    style: dict[str, Any] = {"color": pen.colour, "zorder": 1 + order / (order + 1)}
    match mark:
        case Points():
            return _points(axes, mark, pen, style)
        case Line():
            return axes.plot(
                mark.x,
                mark.y,
                drawstyle="steps-post" if mark.steps else "default",
                **style | pen.stroke(mark.width * POINTS_PER_PIXEL),
            )[0]
        case Band():
            return axes.fill_between(mark.x, mark.low, mark.high, **_area(pen, 0.22, style))
        case Bars():
            return axes.stairs(mark.heights, mark.edges, fill=True, **_area(pen, 0.45, style))
        case Segments():
            return _segments(
                axes, mark, style | pen.stroke(mark.width * POINTS_PER_PIXEL), node_size
            )
        case Rule():
            rule = axes.axvline if mark.axis == "x" else axes.axhline
            return rule(mark.at, **style | pen.stroke(0.8))
        case Surface():
            low, high = span([mark.values], 0)
            return axes.pcolormesh(
                mark.x,
                mark.y,
                np.clip(mark.values, low, high),  # or an infinite value would be left blank
                vmin=low,
                vmax=high,
                cmap=pen.shades,
                rasterized=True,
                zorder=style["zorder"],
            )
    raise TypeError(f"{type(mark).__name__} is not a mark that can be drawn.")


def nodes_collide(axes: Axes, mark: Points) -> bool:
    """Whether a node lies so far over another that their texts cannot be read."""
    places = axes.transData.transform(np.column_stack([mark.x, mark.y])) @ [1, 1j]
    gaps = np.abs(places[:, None] - places)[np.triu_indices(len(places), 1)]
    return bool((gaps < 0.7 * mark.size * POINTS_PER_PIXEL).any())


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
            printable(text),
            (float(x), float(y)),
            ha="center",
            va="center_baseline",
            fontsize=7,
            color="black" if light else "white",
        )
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


def _segments(axes: Axes, mark: Segments, style: dict[str, Any], node_size: float) -> Artist:
    """An infinite end runs to the panel's edge, and an arrow stops at the rim of a node."""
    style = style | {"alpha": mark.opacity}
    ends = np.column_stack([mark.x0, mark.y0, mark.x1, mark.y1]).reshape(-1, 2, 2)
    lowest, highest = np.transpose([axes.get_xbound(), axes.get_ybound()])
    ends = np.where(np.isinf(ends), np.clip(ends, lowest, highest), ends)
    ends = ends[~np.isnan(ends).any(axis=(1, 2))]
    if mark.arrows:
        rim = node_size * POINTS_PER_PIXEL / 2
        look: dict[str, Any] = dict(style, arrowstyle="-|>", shrinkA=0, shrinkB=rim)
        for tail, head in ends:
            axes.add_artist(FancyArrowPatch(tail, head, mutation_scale=9, **look))
        return LineCollection([], **style)
    broken = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    paths = [broken[first::MOST_PATHS].reshape(-1, 2) for first in range(MOST_PATHS)][: len(ends)]
    return axes.add_collection(LineCollection(paths, **style), autolim=False)
