"""A source table, and the steps that every tidy layout takes to make a data set from it."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.importing.delimited import Grid, check_size, read_grid
from choicescope.wording import counted, listed

Source = str | os.PathLike[str] | pd.DataFrame

# Columns that name things. Their 1.2 is a label, and says nothing about the decimal mark.
_LABELS = ("subject", "problem", "list", "menu")
# 007 is a code, and so is a string of digits too long for a float.
_CODE = re.compile(r"0\d+|\d{16,}")


@dataclass(frozen=True, eq=False)
class SourceTable:
    """Named columns of cells. Names are looked up in any letter case."""

    name: str
    columns: Mapping[str, Cells]  # by name, in lower case
    row_number: Ints  # as a spreadsheet shows it; in a data frame, counted from 1
    notes: tuple[str, ...]
    points_expected: bool

    def __len__(self) -> int:
        return len(self.row_number)

    def __contains__(self, column: str) -> bool:
        return column.lower() in self.columns

    def __getitem__(self, column: str) -> Cells:
        self.require(column)
        return self.columns[column.lower()]

    def require(self, *columns: str) -> None:
        if absent := [column for column in columns if column not in self]:
            raise DataError(
                f"{self.name} has no column{'s' * (len(absent) > 1)} {listed(absent)}. "
                f"Its columns are {listed(list(self.columns), most=20)}."
            )

    def where(self, rows: Bools) -> str:
        """'3 rows (first: row 14, subject 7)', for a message about those rows."""
        first = int(np.argmax(rows))
        place = f"row {self.row_number[first]}"
        if "subject" in self and (subject := self.first_text("subject", rows)):
            place += f", subject {subject}"
        return f"{counted(int(rows.sum()), 'row')} (first: {place})"

    def first_text(self, column: str, rows: Bools) -> str:
        """What the first of those rows holds in a column, cut to suit a message."""
        cells = self[column]
        text: str = cells.texts[cells.codes[np.argmax(rows)]]
        return text if len(text) <= 40 else text[:40] + "..."

    def numbers(self, column: str, *, optional: bool = False) -> Floats:
        """A column's finite numbers. With `optional`, missing cells are NaN, not an error."""
        cells = self[column]
        values, unsettled = self._read_numbers(cells)
        if (wrong := np.isnan(values) & ~cells.missing).any():
            raise DataError(
                f"Column {column} holds {self.first_text(column, wrong)!r}, which is not a "
                f"number, in {self.where(wrong)}. Write plain numbers, with no units."
            )
        if unsettled.any():
            text = self.first_text(column, unsettled)
            raise DataError(
                f"Column {column} holds {text!r} in {self.where(unsettled)}, and the file does not "
                f"show whether that has decimals or thousands. Write {re.sub('[.,]', '', text)} "
                f"for thousands, or {re.sub(r'(?<=[.,]...)', '0', text)} for decimals."
            )
        if not optional and cells.missing.any():
            raise DataError(f"Column {column} has no number in {self.where(cells.missing)}.")
        return values

    def labels(self, *columns: str) -> pd.DataFrame:
        """Those of the columns that the table has, as text."""
        texts = {column: self[column].rows() for column in columns if column in self}
        return pd.DataFrame(texts, index=pd.RangeIndex(len(self)), dtype="str")

    def common_fields(self, used: Collection[str]) -> dict[str, Any]:
        """The fields of every `DataSet`, given the columns that the layout itself has read."""
        subjects, subject = self._subjects()
        taken = {"subject", *(column.lower() for column in used)}
        covariates, unused, notes = {}, [], list(self.notes)
        for column in self.columns:
            if column in taken:
                continue
            values, unsettled = self._covariate(self[column])
            by_subject = values.groupby(subject)
            if by_subject.nunique().max() != 1:
                unused.append(column)
                continue
            covariates[column] = _whole_if_possible(by_subject.first().reset_index(drop=True))
            if unsettled.any():
                notes.append(
                    f"Column {column} is kept as text: the file does not show whether "
                    f"{self.first_text(column, unsettled)} has decimals or thousands."
                )
        if unused:
            notes.append(
                "Columns not used, as they are empty or vary within a subject: "
                f"{listed(unused, most=20)}."
            )
        return {
            "name": self.name,
            "subjects": subjects,
            "subject": subject,
            "row_number": self.row_number,
            "covariates": pd.DataFrame(covariates, index=pd.RangeIndex(len(subjects))),
            "notes": tuple(notes),
        }

    def _subjects(self) -> tuple[tuple[str, ...], Ints]:
        cells = self["subject"]
        if cells.empty.any():
            raise DataError(
                f"Column subject is empty in {self.where(cells.empty)}. "
                "Give every row its subject's id."
            )
        order = sorted(range(len(cells.texts)), key=lambda at: natural_order(cells.texts[at]))
        return tuple(cells.texts[at] for at in order), np.argsort(order)[cells.codes]

    def _covariate(self, cells: Cells) -> tuple["pd.Series[Any]", Bools]:
        """Numbers if the column is numbers, else text; and the rows that could be two numbers."""
        values, unsettled = self._read_numbers(cells)
        if (np.isnan(values) & ~cells.missing).any() or any(map(_CODE.fullmatch, cells.texts)):
            unsettled[:] = False
        elif not unsettled.any():
            return pd.Series(values), unsettled
        return pd.Series(cells.rows(), dtype="str").mask(cells.empty), unsettled

    def _read_numbers(self, cells: Cells) -> tuple[Floats, Bools]:
        """Each row's number or NaN, and the rows, such as 1,500, that nothing settles."""
        point, comma = cells.readings["."], cells.readings[","]
        twofold = np.abs(point - comma) > 0
        values = np.where(np.isnan(point), comma, point)
        if twofold.any():
            marks = cells.marks or self._marks
            if len(marks) == 1:
                values[twofold] = cells.readings[min(marks)][twofold]
                twofold[:] = False
            elif not marks and self.points_expected:
                twofold &= np.array(["," in text for text in cells.texts])
        return values[cells.codes], twofold[cells.codes]

    @cached_property
    def _marks(self) -> set[str]:
        written = (cells for name, cells in self.columns.items() if name not in _LABELS)
        return {mark for cells in written for mark in cells.marks}


def read_table(source: Source, name: str | None = None) -> SourceTable:
    """Read a delimited text file or a data frame. `name` defaults to the file's."""
    if isinstance(source, pd.DataFrame):
        name = name or "The data frame"
        grid = _frame_grid(source, name)
    else:
        name = name or Path(source).name
        grid = read_grid(Path(source))

    names = [heading.lower() for heading in grid.header]
    if repeated := [key for key, times in Counter(names).items() if key and times > 1]:
        raise DataError(
            f"{name} has more than one column named {listed(repeated)} (letter case aside). "
            "Rename or delete the extra ones."
        )
    if not len(grid.row_number):
        raise DataError(f"{name} has no rows of data under its header.")

    notes = []
    if grid.title_rows:
        notes.append(f"Not read: {counted(grid.title_rows, 'row')} above the header.")
    pairs = list(zip(names, grid.columns, strict=True))
    if unnamed := [str(at + 1) for at, (key, c) in enumerate(pairs) if not key and any(c.texts)]:
        notes.append(f"Columns not used, as they have no name: number {listed(unnamed)}.")
    columns = {key: cells for key, cells in pairs if key}
    return SourceTable(name, columns, grid.row_number, tuple(notes), grid.points_expected)


def natural_order(text: str) -> tuple[list[Any], str]:
    """A sort key that puts 2 before 10, and s2 before s10."""
    parts: list[Any] = re.split(r"0*([0-9]+)", text.casefold())
    parts[1::2] = [(len(digits), digits) for digits in parts[1::2]]
    return parts, text


def _frame_grid(frame: pd.DataFrame, name: str) -> Grid:
    check_size(name, *frame.shape)
    if levels := [level for level in frame.index.names if level and level not in frame]:
        frame = frame.reset_index(levels)
    kept = np.flatnonzero((frame.notna() & frame.ne("")).any(axis=1))
    columns = [Cells.of_series(column) for _, column in frame.iloc[kept].items()]
    return Grid([str(heading).strip() for heading in frame.columns], columns, kept + 1)


def _whole_if_possible(values: "pd.Series[Any]") -> "pd.Series[Any]":
    whole = values.dtype == float and ((values % 1 == 0) & (values.abs() < 1e15)).all()
    return values.astype(np.int64) if whole else values
