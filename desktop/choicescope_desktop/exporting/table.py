"""A table, to the clipboard."""

from collections.abc import Sequence

import pandas as pd

from choicescope.reporting.tables import inert_text


def spreadsheet_text(frame: pd.DataFrame, headings: Sequence[str], point: str = ".") -> str:
    """Cells between tabs, with numbers at full precision and no text that would run."""

    def inert(cell: object) -> object:
        return inert_text(cell) if isinstance(cell, str) else cell

    cells = {
        place: values if values.dtype.kind in "iuf" else values.map(inert, na_action="ignore")
        for place, (_, values) in enumerate(frame.items())
    }
    return pd.DataFrame(cells).to_csv(
        sep="\t",
        decimal=point,
        header=[inert_text(heading) for heading in headings],
        index=False,
        lineterminator="\n",
        chunksize=200,  # a chunk holds the interpreter, and so the window, until it is written
    )
