"""A file's cells as they lie, whatever its format, and the finding of its header."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Ints
from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.importing.columns import Parsed
from choicescope.importing.merged import two_rows
from choicescope.wording import counted, listed

MOST_BYTES = 200_000_000
MOST_UNPACKED = 1_000_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 60_000_000
MOST_TITLE_ROWS = 100


class NoRows(DataError):
    """A file or sheet with no data in it."""


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    row_number: Ints  # as a spreadsheet shows it
    header: list[str] | None = None  # None until it is found among the rows
    header_row: int | None = None  # where it was found, or 0 if there is none
    width: Ints | None = None  # the cells in each row, where rows can differ
    title_rows: int = 0
    points_expected: bool = True  # where no cell proves the decimal mark, 1.125 is near 1
    format: str = ""
    parts: tuple[str, ...] = ()  # the file's sheets or tables
    part: str = ""
    notes: tuple[str, ...] = ()

    def take(self, rows: Ints) -> "Grid":
        return replace(
            self,
            columns=[cells.take(rows) for cells in self.columns],
            row_number=self.row_number[rows],
            width=None if self.width is None else self.width[rows],
        )


def check_size(name: str, rows: int, columns: int) -> None:
    for size, most, noun in (
        (rows, MOST_ROWS, "row"),
        (columns, MOST_COLUMNS, "column"),
        (rows * columns, MOST_CELLS, "cell"),
    ):
        if size > most:
            raise DataError(f"{name} has more than {counted(most, noun)}, which is the limit.")


def pick_part(name: str, parts: Sequence[str], wanted: str) -> str:
    """The wanted sheet or table, in any letter case, or else the first."""
    if not parts:
        raise DataError(f"{name} holds no table.")
    found = [part for part in parts if wanted.lower() in ("", part.lower())]
    if not found:
        raise DataError(f"{name} has no sheet or table {wanted!r}. It has {listed(parts, 20)}.")
    return wanted if wanted in found else found[0]


def frame_grid(frame: pd.DataFrame, name: str) -> Grid:
    check_size(name, *frame.shape)
    if levels := [level for level in frame.index.names if level and level not in frame]:
        frame = frame.reset_index(levels)
    columns = [Cells.of_series(column) for _, column in frame.items()]
    header = [str(heading).strip() for heading in frame.columns]
    return Grid(columns, np.arange(1, len(frame) + 1), header)


def rows_grid(rows: Iterable[Sequence[Any]]) -> Grid:
    frame = pd.DataFrame(rows, dtype=object)
    return Grid([Cells.of_series(x) for _, x in frame.items()], np.arange(1, len(frame) + 1))


def names_in(row: Sequence[str]) -> list[str]:
    return [name for cell in row if (name := cell.strip().lower())[:1].isalpha()]


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """Which row has the most names, at best with `subject` among them, and is no row of data."""
    usual = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0] if rows else 0

    def score(row: Sequence[str]) -> tuple[bool, bool, bool, int]:
        names, filled = names_in(row), sum(bool(cell.strip()) for cell in row)
        if "subject" in names and len(names) > 2:
            return True, True, False, len(names)
        named = len(names) >= min(2, usual) and len(names) > filled / 2
        return named, False, abs(len(row) - usual) <= 1, len(names)

    best = max(range(len(rows)), key=lambda at: score(rows[at]), default=None)
    if best is None or not score(rows[best])[0]:
        return None
    header = rows[best]
    if score(header)[1]:
        return best
    # Words are more likely missing values under rows of numbers, and codes if they recur below.
    if _recurring(rows, best):  # a row of words can outscore a header with a blank in it
        nearly = (True, False, True, len(names_in(header)) - 1)
        above = [at for at in range(best) if score(rows[at]) == nearly and not _recurring(rows, at)]
        best = max(above, default=best)
    codes = _recurring(rows, best) > len(names_in(header)) / 2
    return None if codes or any(map(_is_data, rows[:best])) else best


def _recurring(rows: Sequence[Sequence[str]], at: int) -> int:
    """How many of a row's cells come again further down their columns."""
    below = {cell for row in rows[at:] if row != rows[at] for cell in enumerate(row)}
    return sum(cell in below for cell in enumerate(rows[at]) if cell[1])


def with_header(grid: Grid, name: str, header_row: int | None) -> Grid:
    """The rows of data alone, under the header that is in `header_row` or else is found."""
    filled = np.zeros(len(grid.row_number), dtype=bool)
    # Numbers come last: their text is then fetched only for rows with nothing else in them.
    for cells in sorted(grid.columns, key=lambda cells: isinstance(cells.body, Parsed)):
        if filled.all():
            break
        if isinstance(cells.body, Parsed):
            filled[~filled] = ~cells.take(np.flatnonzero(~filled)).empty
        else:
            filled |= ~cells.empty
    kept = np.flatnonzero(filled).astype(np.int32)  # each column keeps it, to trace its cells
    if grid.header is not None:
        return grid if filled.all() else grid.take(kept)
    if not len(kept):
        raise NoRows(f"{name} is empty.")

    def texts(row: int) -> list[str]:
        width = None if grid.width is None else grid.width[row]
        return [cells.text(row) for cells in grid.columns[:width]]

    top = [texts(row) for row in kept[:MOST_TITLE_ROWS]]
    at = None if header_row == 0 else find_header(top)
    if header_row:
        at = int(np.searchsorted(grid.row_number[kept], header_row))
        if at >= len(top):
            raise DataError(f"{name} has no header in row {header_row}.")
    if at is None:  # a title is then a line of words, above rows of several cells
        lone = [len(names_in(row)) == sum(map(bool, row)) == 1 < len(top[-1]) for row in top]
        titles = lone.index(False) if False in lone else 0
        grid = replace(grid.take(kept[titles:]), header=[], header_row=0, title_rows=titles)
        return _lined_up(grid, name)
    for row, cells_ in zip(kept, top[:at], strict=False):
        if not header_row and _is_data(cells_) and len(cells_) > len(top[at]) / 2:
            raise DataError(
                f"Row {grid.row_number[row]} of {name} looks like data, but no header is above "
                "it. Start the table with a row that names its columns."
            )
    number = int(grid.row_number[kept[at]])
    header, titles, rest = top[at], at, at + 1
    if not header_row:
        names = [cell.lower() for cell in header]
        lacking = len(set(filter(None, names))) < len(names)  # some are blank, or repeated
        if rest < len(top) and (both := two_rows(header, top[rest], top[rest + 1 :])):
            header, rest = both, rest + 1
        elif at and lacking and (both := two_rows(top[at - 1], header, top[rest:])):
            header, titles = both, at - 1
    if len(rows := grid.row_number[kept[titles:rest]]) > 1:
        grid = replace(grid, notes=(f"Rows {rows[0]} and {rows[1]} together name the columns.",))
    grid = replace(grid.take(kept[rest:]), header=header, header_row=number, title_rows=titles)
    return _lined_up(_without_repeated_header(grid), name)


def _without_repeated_header(grid: Grid) -> Grid:
    """Files that were pasted one under another bring their headers with them."""
    again = np.ones(len(grid.row_number), dtype=bool)
    named = [pair for pair in zip(grid.header or [], grid.columns, strict=False) if pair[0]]
    for heading, cells in named:
        if (isinstance(cells.body, Parsed) and not cells.wordy.any()) or heading not in cells.texts:
            return grid
        again &= cells.codes == cells.texts.index(heading)
    if len(named) < 2 or not again.any():
        return grid
    note = (
        f"Not read: the header again, in {counted(int(again.sum()), 'row')} "
        f"(first: row {grid.row_number[np.argmax(again)]})."
    )
    return replace(grid.take(np.flatnonzero(~again)), notes=(*grid.notes, note))


def _is_data(row: Sequence[str]) -> bool:
    return sum(cell.strip().lstrip("-")[:1].isdigit() for cell in row) > max(1, len(row) / 2)


def _lined_up(grid: Grid, name: str) -> Grid:
    """Rows may all run past the header's last name, but not some."""
    header, columns = list(grid.header or []), grid.columns
    written = len(header)
    while header and not header[-1]:
        header.pop()
    if grid.width is not None:
        usual = max(len(header), int(np.bincount(grid.width, minlength=1).argmax()))
        refuse_ragged(name, usual, grid.width, grid.row_number)
        columns = columns[:usual]
        if written and not all(cells.blank for cells in columns[written:]):
            raise DataError(
                f"Rows of {name} have {usual} cells, but its header has {written}. Name every "
                "column, and put quotation marks round any cell that holds the separator."
            )
    while len(columns) > len(header) and columns[-1].blank:
        columns = columns[:-1]
    header += [""] * (len(columns) - len(header))
    return replace(grid, columns=columns, header=header, width=None)


def refuse_ragged(name: str, usual: int, width: Ints, row_number: Ints) -> None:
    if (ragged := width != usual).any():
        first = int(np.argmax(ragged))
        advice = (
            "The file may have been cut off, or a separator lost."
            if width[first] < usual
            else "Put quotation marks round any cell that holds the separator."
        )
        raise DataError(
            f"Rows of {name} should have {usual} cells, but {counted(int(ragged.sum()), 'row')} "
            f"cannot be lined up with the others (first: row {row_number[first]}, which has "
            f"{width[first]}). {advice}"
        )
