"""Tables as files. CSV is written here; each other format has a module of its own."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from choicescope.errors import OutputError
from choicescope.reporting.files import replacing
from choicescope.reporting.journal import starred
from choicescope.results import Page, Table

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


@dataclass(frozen=True)
class TableFormat:
    title: str
    module: str  # here in `reporting`, with `render(tables) -> bytes`; imported when first used
    several: bool  # whether one file holds many tables


# By suffix. The first three hold the data at full precision; the last two are set for print.
TABLE_FORMATS = {
    "csv": TableFormat("CSV", "tables", several=False),
    "xlsx": TableFormat("Excel", "excel", several=True),
    "dta": TableFormat("Stata", "stata", several=False),
    "tex": TableFormat("LaTeX", "latex", several=True),
    "docx": TableFormat("Word", "word", several=True),
}


def save_table(
    source: Page | Table | pd.DataFrame,
    path: str | os.PathLike[str],
    name: str | None = None,
    *,
    stars: bool = True,
) -> Path:
    """Write a table in the format that the path ends in: csv, xlsx, dta, tex or docx.

    Of a result, `name` says which table: `save_table(result, "costs.tex", "welfare")`. Without
    it, an Excel, LaTeX or Word file gets them all. A file of that name is replaced.
    Without `stars`, LaTeX and Word print p-values in their place.
    """
    path = Path(path)
    suffix = path.suffix[1:].lower()
    if suffix not in TABLE_FORMATS:
        raise OutputError(
            f"{path.name} does not end in a format for tables. "
            f"Use one of: {', '.join(f'.{known}' for known in TABLE_FORMATS)}."
            + " The path comes before the table's name."
            * ("." in str(name))
        )
    kind = TABLE_FORMATS[suffix]
    tables = [starred(table, stars) for table in _chosen(source, name, path)]
    if len(tables) > 1 and not kind.several:
        names = ", ".join(table.name for table in tables)
        raise OutputError(f"A {kind.title} file holds one table. Name one of: {names}.")
    try:
        content = import_module(f"choicescope.reporting.{kind.module}").render(tables)
    except UnicodeEncodeError as error:
        sign = ascii(error.object[error.start])
        raise OutputError(f"The table has the character {sign}, which no file can hold.") from None
    with replacing(path) as file:
        file.write(content)
    return path


def _chosen(source: Page | Table | pd.DataFrame, name: str | None, path: Path) -> Sequence[Table]:
    if isinstance(source, pd.DataFrame):
        return [Table(name or path.stem, name or path.stem, _flat(source))]
    if isinstance(source, Table):
        return [source]
    if not isinstance(source, Page):
        given = type(source).__name__
        raise OutputError(f"save_table takes a result, a table or a data frame, not {given}.")
    if not source.tables:
        raise OutputError("This result has no tables.")
    if found := [table for table in source.tables if name in (None, table.name)]:
        return found
    names = ", ".join(table.name for table in source.tables)
    raise OutputError(f"There is no table {name!r}. The tables are: {names}.")


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """With one line of names, and with its index as columns unless that only numbers the rows."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    names = pd.Index([" ".join(map(str, name)).strip() for name in parts])
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise OutputError(f"The frame has more than one column named {repeated}. Rename one.")
    return frame.set_axis(names, axis=1)


def inert_text(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would otherwise run it as a formula."""
    bare = text.strip()
    runs = bare.startswith(("=", "+", "-", "@")) and len(bare) > 1 and not _NUMBER.fullmatch(bare)
    return f"'{text}" if runs else text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        file.write(csv_bytes(frame))


def render(tables: Sequence[Table]) -> bytes:
    return csv_bytes(tables[0].frame)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Bare headers; numbers at full precision, or empty; true and false; UTF-8."""
    plain = pd.DataFrame({inert_text(str(name)): _plain(cells) for name, cells in frame.items()})
    return plain.to_csv(index=False, lineterminator="\n").encode()


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype == float:
        # Each distinct number is worded once, which pandas would do for every cell.
        places, bits = pd.factorize(column.to_numpy().view(np.int64))
        numbers = bits.view(float)
        words = np.where(np.isnan(numbers), "", numbers.astype(str)).astype(object)
        return pd.Series(words[places], column.index, object)
    if isinstance(column.dtype, pd.StringDtype):
        places, texts = column.factorize()  # a missing text has the place -1
        return pd.Series(np.array([*map(_cell, texts), ""], object)[places], column.index, object)
    if column.dtype.kind in "iuf":
        return column
    return column.astype(object).map(_cell, na_action="ignore")


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    # Python's writer does not quote a lone carriage return, which would then end the row.
    return re.sub("\r(?!\n)", "\n", inert_text(value)) if isinstance(value, str) else str(value)
