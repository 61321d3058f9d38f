"""Tables as an Excel workbook: a sheet of data each, and a last sheet that explains them."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from choicescope.errors import OutputError
from choicescope.reporting.files import distinct
from choicescope.results import Table

NOTES = "Notes"
MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's own limits


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def render(tables: Sequence[Table]) -> bytes:
    """A sheet has only bare names and data, so that any program reads it as it reads the CSV."""
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})  # which leaves no data in a temp folder
    bold = book.add_format({"bold": True})
    wanted = (re.sub(r"[\W_]", "_", table.name) or "table" for table in tables)
    names = distinct(wanted, "_", longest=31, taken=(NOTES, "History"))  # Excel reserves that one
    for table, name in zip(tables, names, strict=True):
        _fill(book, book.add_worksheet(name), table)
    notes, row = book.add_worksheet(NOTES), 0
    notes.set_column(0, 0, 26)
    notes.set_column(1, 1, 100, book.add_format({"text_wrap": True, "valign": "top"}))
    top = book.add_format({"valign": "top"})
    for table, name in zip(tables, names, strict=True):
        lines = [
            (name, table.title),
            *((column, table.column(column).heading) for column in table.frame.columns),
            *_bare_names(table),
            *(("Note", note) for note in table.notes),
        ]
        for at, (key, text) in enumerate(lines):
            _write_text(notes, row + at, 0, str(key), top if at else bold)
            _write_text(notes, row + at, 1, str(text), None if at else bold)
        row += len(lines) + 1
    book.close()
    return file.getvalue()


def _bare_names(table: Table) -> Iterator[tuple[str, str]]:
    """A key to the names in the cells, since the notes use the printed words."""
    for name, values in table.frame.items():
        if words := table.column(str(name)).words:
            named = (cell for cell in values.unique() if cell in words and cell.isidentifier())
            yield from ((f"{name} = {cell}", words[cell]) for cell in named if words[cell] != cell)


def _fill(book: Any, sheet: Any, table: Table) -> None:
    rows, columns = table.frame.shape
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise OutputError(
            f"The table {table.name} has {rows:,} rows and {columns:,} columns. An Excel sheet "
            f"holds {MOST_ROWS:,} and {MOST_COLUMNS:,}. Save it as CSV."
        )
    sheet.freeze_panes(1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # ids are text on purpose
    for place, (name, values) in enumerate(table.frame.items()):
        numeric = values.dtype.kind in "iuf"
        head = book.add_format({"bold": True, "bottom": 1, "align": "right" if numeric else "left"})
        _write_text(sheet, 0, place, str(name), head)
        sample = [] if numeric else values.head(200).dropna().tolist()
        widest = max(map(len, map(str, [name, *sample])))
        sheet.set_column(place, place, min(max(widest + 2, 12), 60))
        cells = values.tolist()
        for row in np.flatnonzero(pd.notna(values)).tolist():
            _write(sheet, row + 1, place, cells[row])


def _write(sheet: Any, row: int, column: int, value: object) -> None:
    """Excel has no infinity, and no whole number past 2^53. Those are text, as in the CSV."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) <= 2**53
    ):
        sheet.write_number(row, column, _Exact(value))
    else:
        _write_text(sheet, row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if len(text) > LONGEST_TEXT:
        raise OutputError(
            f"Row {row + 1:,} of {sheet.name} has a text of {len(text):,} characters. An Excel "
            f"cell holds {LONGEST_TEXT:,}. Save the table as CSV."
        )
    sheet.write_string(row, column, text, style)
