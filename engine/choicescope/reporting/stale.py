"""The mark on a result that is out of date. Each part carries it, as each can travel alone."""

from dataclasses import replace

import pandas as pd

from choicescope.results import Finding, Result
from choicescope.results.figures import Figure

MARK = "Out of date"


def mark_out_of_date(result: Result, changes: str) -> Result:
    """`changes` names what has changed: 'data', 'settings' or 'data and settings'."""
    why = Finding(f"{MARK}: the {changes} have changed since this result was made.", doubt=True)
    return replace(
        result,
        title=f"{MARK}: {result.title}",
        findings=(why, *result.findings),
        figures=tuple(map(mark_figure, result.figures)),
        tables=tuple(replace(table, frame=mark_frame(table.frame)) for table in result.tables),
    )


def mark_figure(figure: Figure) -> Figure:
    """In the panels' titles, since a figure's own title is not drawn in its file."""
    panels = (replace(p, title=f"{MARK}: {p.title}" if p.title else MARK) for p in figure.panels)
    return replace(figure, panels=tuple(panels))


def mark_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A last column, as CSV has no other place for a remark."""
    name = "out_of_date"
    while name in frame:
        name += "_"
    return frame.assign(**{name: True})
