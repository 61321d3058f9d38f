"""A source table, and the steps that every tidy layout takes to make a data set from it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.conditions import is_code
from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.importing.columns import Parsed
from choicescope.importing.formats import Pasted, Reading, name_of, read_grid
from choicescope.importing.formats import Source as Source
from choicescope.importing.grids import MOST_TITLE_ROWS, Grid, NoRows
from choicescope.importing.problems import ImportProblems, Place, Problem
from choicescope.jobs import Job
from choicescope.wording import counted, listed

# Columns that name things. Their 1.2 is a label, and says nothing about the decimal mark.
_LABELS = ("subject", "problem", "list", "menu")
MOST_VARYING_VALUES = 100  # treatments and rounds have fewer; times and keys are not kept
_DIGITS = re.compile(r"0*([0-9]+)")


@dataclass(frozen=True, eq=False)
class SourceTable:
    """Named columns of cells. Names are looked up in any letter case."""

    name: str
    columns: Mapping[str, Cells]  # by name, in lower case
    row_number: Ints  # as a spreadsheet shows it; in a data frame, counted from 1
    notes: tuple[str, ...] = ()
    source_row: Ints | None = None  # once rows are repeated or dropped, which each was at first
    # The rows that `where` has named, by which a layout's error is traced to its cell.
    named: list[int] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self.row_number)

    def __contains__(self, column: str) -> bool:
        return column.lower() in self.columns

    def __getitem__(self, column: str) -> Cells:
        self.require(column)
        return self.columns[column.lower()]

    @property
    def names(self) -> list[str]:
        return [cells.name or key for key, cells in self.columns.items()]

    def to_frame(self) -> pd.DataFrame:
        """Every cell as text."""
        rows = (cells.rows() for cells in self.columns.values())
        return pd.DataFrame(dict(zip(self.names, rows, strict=True)), dtype="str")

    def take(self, rows: Ints) -> "SourceTable":
        columns = {key: cells.take(rows) for key, cells in self.columns.items()}
        source = rows if self.source_row is None else self.source_row[rows]
        return replace(self, columns=columns, row_number=self.row_number[rows], source_row=source)

    def adding(self, columns: Mapping[str, Cells], *notes: str) -> "SourceTable":
        named = {name.lower(): replace(cells, name=name) for name, cells in columns.items()}
        return replace(self, columns={**self.columns, **named}, notes=(*self.notes, *notes))

    def require(self, *columns: str) -> None:
        if absent := [column for column in columns if column not in self]:
            raise DataError(
                f"{self.name} has no column{'s' * (len(absent) > 1)} {listed(absent)}. "
                f"Its columns are {listed(list(self.columns), most=20)}."
            )

    def where(self, rows: Bools, column: str = "") -> str:
        """'3 rows (first: row 14, subject 7)', for a message about those rows.

        They are counted as their file has them, however often a join or stacking repeats them.
        """
        first = int(np.argmax(rows))
        self.named.append(first)
        cell = self[column].place(first) if column else None
        place = f"row {cell.row if cell else self.row_number[first]}"
        if "subject" in self and (subject := self.first_text("subject", rows)):
            place += f", subject {subject}"
        joined = self[column].joined_row if column else None
        source = self.source_row if joined is None else joined
        count = int(rows.sum()) if source is None else len(np.unique(source[rows]))
        return f"{counted(count, 'row')} (first: {place})"

    def refuse(self, column: str, rows: Bools, text: str) -> None:
        """Raise if there are such rows. `text` may hold {column}, {cell} and {where}."""
        if rows.any():
            words = {
                "{column}": column,
                "{cell}": repr(self.first_text(column, rows)),
                "{where}": self.where(rows, column),
            }
            text = re.sub("|".join(words), lambda found: words[found[0]], text)
            raise ImportProblems([Problem(text, self[column].place(int(np.argmax(rows))))])

    def first_text(self, column: str, rows: Bools) -> str:
        """What the first of those rows holds in a column, cut to suit a message."""
        text = self[column].text(int(np.argmax(rows)))
        return text if len(text) <= 40 else text[:40] + "..."

    def numbers(self, column: str, *, optional: bool = False) -> Floats:
        """A column's finite numbers. With `optional`, missing cells are NaN, not an error."""
        self.check_numbers(column, optional=optional)
        return self[column].numbers

    def check_numbers(self, column: str, *, optional: bool) -> None:
        cells = self[column]
        if (wrong := cells.wordy).any():
            self.refuse(
                column,
                wrong,
                "Column {column} holds {cell}, which is not a number, in {where}. "
                "Write plain numbers, with no units.",
            )
        if (unsettled := cells.unsettled).any():
            text = self.first_text(column, unsettled)
            self.refuse(
                column,
                unsettled,
                "Column {column} holds {cell} in {where}, and the file does not show whether that "
                f"has decimals or thousands. Write {re.sub('[.,]', '', text)} for thousands, or "
                f"{re.sub(r'(?<=[.,]...)', '0', text)} for decimals; or state the decimal mark "
                "when importing.",
            )
        if not optional:
            self.refuse(column, cells.missing, "Column {column} has no number in {where}.")

    def labels(self, *columns: str) -> pd.DataFrame:
        """Those of the columns that the table has, as text."""
        found = {column: self[column].worded() for column in columns if column in self}
        texts = {key: pd.array(x.texts, dtype="str").take(x.codes) for key, x in found.items()}
        return pd.DataFrame(texts, index=pd.RangeIndex(len(self)), copy=False)

    def common_fields(self, used: Collection[str], with_varying: bool = False) -> dict[str, Any]:
        """The fields of every `DataSet`, given the columns that the layout itself has read.

        `with_varying` adds the field for columns that vary within a subject.
        """
        subjects, subject = self.subjects()
        taken = {"subject", *(column.lower() for column in used)}
        covariates, varying, unused, notes = {}, {}, [], list(self.notes)
        for column, cells in self.columns.items():
            if column in taken:
                continue
            values = _covariate(cells.worded(), subject, len(subjects))
            if values is not None:
                covariates[column] = values
            elif with_varying and cells.variety <= MOST_VARYING_VALUES and not cells.empty.all():
                worded = cells.worded()
                varying[column] = _whole(_distinct(worded).take(worded.codes))
            else:
                unused.append(column)
                continue
            if cells.unsettled.any() and not cells.wordy.any():
                notes.append(
                    f"Column {column} is kept as text: the file does not show whether "
                    f"{cells.text(int(cells.unsettled.argmax()))} has decimals or thousands."
                )
        if varying:
            notes.append(
                "Columns that vary within a subject, and so serve only in exclusions and pooled "
                "estimation: "
                f"{listed(list(varying), most=20)}."
            )
        if unused:
            varies = f"have over {MOST_VARYING_VALUES} values that vary" if with_varying else "vary"
            notes.append(
                f"Columns not used, as they are empty or {varies} within a subject: "
                f"{listed(unused, most=20)}."
            )
        return {
            "name": self.name,
            "subjects": subjects,
            "subject": subject,
            "row_number": self.row_number,
            "covariates": pd.DataFrame(covariates, index=pd.RangeIndex(len(subjects))),
            "notes": tuple(notes),
            **({"varying": pd.DataFrame(varying)} if with_varying else {}),
        }

    def subjects(self) -> tuple[tuple[str, ...], Ints]:
        cells = self["subject"].worded()
        advice = "Column {column} is empty in {where}. Give every row its subject's id."
        self.refuse("subject", cells.empty, advice)
        texts, keys = cells.texts, list(map(natural_order, cells.texts))
        order = sorted(range(len(texts)), key=keys.__getitem__)
        return tuple(texts[at] for at in order), np.argsort(order).take(cells.codes)


def _covariate(cells: Cells, subject: Ints, subjects: int) -> "pd.Series[Any] | None":
    """Each subject's one value: numbers if the column is numbers, else text."""
    if cells.variety > 4 * subjects + 40:  # too many, even allowing for 30 and 30.0
        return None
    kinds, values = pd.factorize(_distinct(cells))
    kind = kinds[cells.codes]
    own = np.full(subjects, -1)
    np.maximum.at(own, subject, kind)
    if not len(values) or ((own[subject] != kind) & (kind >= 0)).any():
        return None
    return _whole(pd.Series(values).reindex(own))


def _distinct(cells: Cells) -> "pd.Series[Any]":
    if cells.wordy.any() or cells.unsettled.any() or any(map(is_code, cells.texts)):
        return pd.Series([text or None for text in cells.texts], dtype="str")
    return pd.Series(cells.values)


def _whole(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """As integers, if they all are."""
    found = values.reset_index(drop=True)
    whole = found.dtype == float and ((found % 1 == 0) & (found.abs() < 1e15)).all()
    return found.astype(np.int64) if whole else found


def read_table(
    source: Source, name: str | None = None, reading: Reading | None = None, job: Job | None = None
) -> SourceTable:
    """Read a file or a data frame whose columns have names. `name` defaults to the file's."""
    name, reading = name or name_of(source), reading or Reading()
    return named_table(read_grid(source, name, reading, job or Job()), source, name, reading)


def named_table(grid: Grid, source: Source, name: str, reading: Reading) -> SourceTable:
    """As `table_of`, for when nobody is there to say which column is which."""
    header = grid.header or []
    if grid.header_row is not None and sum(map(bool, header)) < 2:
        raise DataError(
            f"{name} has no header that names its columns in its first {MOST_TITLE_ROWS} rows. "
            "Add one, or use the import wizard."
        )
    times = Counter(heading.lower() for heading in header if heading)
    if repeated := [key for key in times if times[key] > 1]:
        raise DataError(
            f"{name} has more than one column named {listed(repeated)} (letter case aside). "
            "Rename or delete the extra ones, or use the import wizard."
        )
    table = table_of(grid, source, name, reading)
    pairs = list(zip(header, table.columns.items(), strict=True))
    if unnamed := [str(at + 1) for at, (x, (_, c)) in enumerate(pairs) if not (x or c.blank)]:
        table = table.adding(
            {}, f"Columns not used, as they have no name: number {listed(unnamed)}."
        )
    return replace(table, columns=dict(column for heading, column in pairs if heading))


def table_of(grid: Grid, source: Source, name: str, reading: Reading) -> SourceTable:
    """A blank name becomes 'column 3', and a repeated one 'age (2)'."""
    if not len(grid.row_number):
        raise NoRows(f"{name} has no rows of data under its header.")
    file, part, numbers = origin(source), grid.part * (len(grid.parts) > 1), grid.row_number

    def place(column: str, row: int) -> Place:
        return Place(file, part, int(numbers[row]), column, row)

    columns: dict[str, Cells] = {}
    for at, (heading, cells) in enumerate(zip(grid.header or [], grid.columns, strict=True)):
        heading = unused_name(" ".join(heading.split()) or f"column {at + 1}", columns)
        columns[heading.lower()] = replace(cells, name=heading, place=partial(place, heading))
    notes = [f"Not read: {counted(grid.title_rows, 'row')} above the header."] * bool(
        grid.title_rows
    )
    return SourceTable(
        name, _settled(columns, grid, reading.decimal), numbers, (*notes, *grid.notes)
    )


def origin(source: Source) -> str:
    """What a `Place` calls the file."""
    return name_of(source) if isinstance(source, pd.DataFrame | Pasted) else str(Path(source))


def unused_name(name: str, taken: Collection[str]) -> str:
    found, times = name, 1
    while found.lower() in taken:
        times += 1
        found = f"{name} ({times})"
    return found


def _settled(columns: dict[str, Cells], grid: Grid, stated: str) -> dict[str, Cells]:
    """1,500 follows the stated decimal mark, or else the one that its column or file proves."""
    for key, cells in columns.items():
        body = cells.body
        if isinstance(body, Parsed) and (stated not in ("", body.mark) or cells.wordy.any()):
            columns[key] = replace(cells, body=body.spelled)
    for key, cells in columns.items():
        if isinstance(cells.body, Parsed):
            continue
        if not (texts := [text for text in cells.twofold if text not in cells.settled]):
            continue
        written = (other for name, other in columns.items() if name not in _LABELS)
        marks = set(stated) or cells.marks or {mark for other in written for mark in other.marks}
        if not marks and grid.points_expected:
            marks, texts = {"."}, [text for text in texts if "." in text]
        if len(marks) == 1:
            columns[key] = replace(cells, settled={**cells.settled, **dict.fromkeys(texts, *marks)})
    return columns


def natural_order(text: str) -> str:
    """A sort key that puts 2 before 10, and s2 before s10."""
    parts = _DIGITS.split(text.casefold())
    parts[1::2] = ["\1" + digits.zfill(40) for digits in parts[1::2]]
    return "".join(parts) + "\0" + text
