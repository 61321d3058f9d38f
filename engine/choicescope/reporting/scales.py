"""Where a panel's axes start and end, and where their ticks fall, on screen and in print."""

import math

import numpy as np

from choicescope.arrays import Floats
from choicescope.results import figures

Span = tuple[float, float]
Ticks = list[tuple[float, str]]


def cell_edges(centres: Floats) -> Span:
    half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2 if len(centres) > 1 else 0.5
    return float(centres[0] - half), float(centres[-1] + half)


def _reach(mark: figures.Mark) -> tuple[list[object], list[object]]:
    match mark:
        case figures.Points() | figures.Line():
            return [mark.x], [mark.y]
        case figures.Band():
            return [mark.x], [mark.low, mark.high]
        case figures.Bars():
            return [mark.edges], [mark.heights, 0]
        case figures.Segments():
            return [mark.x0, mark.x1], [mark.y0, mark.y1]
        case figures.Rule():
            return ([mark.at], []) if mark.axis == "x" else ([], [mark.at])
        case figures.Surface():
            return [cell_edges(mark.x)], [cell_edges(mark.y)]
    raise TypeError(f"{type(mark).__name__} is not a mark that can be drawn.")


def spans(panel: figures.Panel) -> tuple[Span, Span]:
    reaches = [_reach(mark) for mark in panel.marks]
    filled = any(isinstance(mark, figures.Surface) for mark in panel.marks)
    x, y = (
        axis.limits
        if axis.limits and axis.limits[0] != axis.limits[1]
        else span([part for reach in reaches for part in reach[side]], 0.04 * (not filled))
        for side, axis in enumerate((panel.x, panel.y))
    )
    if not panel.y.limits and any(isinstance(mark, figures.Bars) for mark in panel.marks):
        lowest = span([part for reach in reaches for part in reach[1]], 0)[0]
        y = (0 if lowest == 0 else y[0], y[1])  # bars stand on the axis
    return x, y


def span(parts: list[object], padding: float) -> Span:
    values = np.concatenate([[], *(np.asarray(part, dtype=float).ravel() for part in parts)])
    values = values[np.isfinite(values)]
    if not values.size:
        return 0, 1
    low, high = float(values.min()), float(values.max())
    room = (abs(low) / 10 or 1) if math.isclose(low, high) else padding * (high - low)
    return low - room, high + room


def round_ticks(limits: Span, most: int) -> Ticks:
    """Round numbers written in full, never with a prefix such as k or a shared factor."""
    low, high = sorted(limits)
    least = (high - low) / max(most, 2) or 1
    power = 10.0 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    style = f",.{decimals}f" if decimals < 6 and max(abs(low), abs(high)) < 1e10 else ".8g"
    places = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(place * step, format(place * step, style).replace("-", "−")) for place in places]


def widened(limits: Span, share: float) -> Span:
    """By that share at each end. A reversed axis stays reversed."""
    start, end = limits
    return start - share * (end - start), end + share * (end - start)


def has_names(axis: figures.Axis) -> bool:
    """Whether its ticks name groups or terms, none of which a reader could infer from the rest."""
    counted = all(float(at).is_integer() for at, _ in axis.ticks)
    return counted and any(text != f"{at:g}" for at, text in axis.ticks)
