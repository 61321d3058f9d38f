"""The numbers behind a figure, so that it can be drawn again in another program."""

from typing import Any

import numpy as np
import pandas as pd

from choicescope.results import Column, Table
from choicescope.results.figures import (
    Band,
    Bars,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Segments,
    Surface,
)

COLUMNS = {
    "panel": Column("Panel"),
    "panel_title": Column("Panel's title"),
    "x_axis": Column("Horizontal axis"),
    "y_axis": Column("Vertical axis"),
    "series": Column("Series"),
    "label": Column("Series' label"),
    "mark": Column("Drawn as"),
    "name": Column("Subject, menu or node"),
    "x": Column("x", digits=6),
    "y": Column("y", digits=6),
    "x_end": Column("x at the end", digits=6),
    "y_end": Column("y at the end", digits=6),
    "value": Column("Value of the surface", digits=6),
    "x_tick": Column("Label at x"),
    "y_tick": Column("Label at y"),
}
NOTE = (
    "A segment runs from (x, y) to (x_end, y_end), a band from y up to y_end, and a bar from x to "
    "x_end. An empty row breaks a line."
)


def figure_table(figure: Figure) -> Table:
    """A row a point, with only the columns that its marks need."""
    parts = [
        _rows(panel, mark).assign(panel=place, series=series)
        for place, panel in enumerate(figure.panels, start=1)
        for series, mark in enumerate(panel.marks, start=1)
    ]
    filled = [part for part in parts if len(part)]
    frame = pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=["x", "y"])
    frame = frame[[name for name in COLUMNS if name in frame]]
    return Table(f"{figure.name}-data", figure.title, frame, COLUMNS, (NOTE,))


def _rows(panel: Panel, mark: Mark) -> pd.DataFrame:
    rows = pd.DataFrame(_numbers(mark))
    for name, axis in (("x", panel.x), ("y", panel.y)):
        if axis.ticks and name in rows:  # a place on such an axis stands for a group or a term
            rows[f"{name}_tick"] = rows[name].map(dict(axis.ticks))
    return rows.assign(
        panel_title=panel.title,
        x_axis=panel.x.label,
        y_axis=panel.y.label,
        label=mark.label,
        mark="steps" if isinstance(mark, Line) and mark.steps else type(mark).__name__.lower(),
    )


def _numbers(mark: Mark) -> dict[str, Any]:
    match mark:
        case Points():
            names = mark.names or mark.texts
            return {"x": mark.x, "y": mark.y} | ({"name": names} if names else {})
        case Line():
            return {"x": mark.x, "y": mark.y}
        case Band():
            return {"x": mark.x, "y": mark.low, "y_end": mark.high}
        case Bars():
            return {"x": mark.edges[:-1], "x_end": mark.edges[1:], "y": mark.heights}
        case Segments():
            return {"x": mark.x0, "y": mark.y0, "x_end": mark.x1, "y_end": mark.y1}
        case Rule():
            return {mark.axis: [mark.at]}
        case Surface():
            x, y = np.meshgrid(mark.x, mark.y)
            return {"x": x.ravel(), "y": y.ravel(), "value": mark.values.ravel()}
    raise TypeError(f"{type(mark).__name__} is not a mark whose data can be listed.")
