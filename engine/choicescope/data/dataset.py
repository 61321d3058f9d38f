"""What every kind of data set has."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Ints
from choicescope.results.display import Displayed
from choicescope.wording import counted

# Notes that tell only of columns. Projects store notes as text, so their words identify them.
_OF_COLUMNS = re.compile(
    r"(^|: )Columns (not used, as they|that vary within a subject, and) "
    r"|, so they are empty in its rows\.$| together name the columns\.$"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DataSet(Displayed, ABC):
    """Rows of choices. Its arrays are read-only."""

    kind: ClassVar[str]  # as the catalogue names it

    name: str
    subjects: tuple[str, ...]  # ids as written, in natural order: 2 before 10
    subject: Ints  # for each row, its place in `subjects`
    row_number: Ints  # for each row, where the user finds it in the source
    covariates: pd.DataFrame  # a row a subject, in the order of `subjects`
    notes: tuple[str, ...] = ()  # whatever in the source was not used

    def __post_init__(self) -> None:
        for item in fields(self):
            if isinstance(value := getattr(self, item.name), np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return f"<{self.name}: {self.summary()}>"

    @property
    def doubts(self) -> tuple[str, ...]:
        """The notes that may bear on a result, such as those of rows that were left out."""
        return tuple(note for note in self.notes if not _OF_COLUMNS.search(note))

    @property
    def simulated(self) -> bool:
        """Simulators add this column, so that the label travels with the file."""
        return "simulated" in self.covariates and bool(self.covariates["simulated"].eq("yes").any())

    @property
    def currency(self) -> str:
        """From a column `currency` with one value throughout, or else ''."""
        units = [*{*self.covariates["currency"].tolist()}] if "currency" in self.covariates else []
        return units[0] if len(units) == 1 and isinstance(units[0], str) else ""

    def only(self, rows: Bools) -> Self:
        """Those rows, and the subjects who have any. Every array and frame has a row a row."""
        kept: dict[str, Any] = {}
        for item in fields(self):
            value = getattr(self, item.name)
            if isinstance(value, np.ndarray):
                kept[item.name] = value[rows]
            elif isinstance(value, pd.DataFrame) and item.name != "covariates" and len(value):
                kept[item.name] = value[rows].reset_index(drop=True)
        left, kept["subject"] = np.unique(self.subject[rows], return_inverse=True)
        kept["subjects"] = tuple(self.subjects[at] for at in left)
        return replace(self, **kept, covariates=self.covariates.iloc[left].reset_index(drop=True))

    @property
    def title_suffix(self) -> str:
        """What the title of every result and figure made from these data ends in."""
        return " (simulated data)" if self.simulated else ""

    def where(self, rows: Bools) -> str:
        """'3 rows (first: row 14, subject 7)', for a message about those rows."""
        first = int(np.argmax(rows))
        place = f"row {self.row_number[first]}, subject {self.subjects[self.subject[first]]}"
        return f"{counted(int(rows.sum()), 'row')} (first: {place})"

    @abstractmethod
    def summary(self) -> str:
        """Its size in a line."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Its rows in the tidy layout, which reads back as the same data."""
