"""What an analysis returns: plain data that the window, the command and the report all show.

All text here is plain text, never markup, and may hold a user's words.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicescope.results.display import Displayed
from choicescope.results.figures import Figure
from choicescope.results.methods import Methods
from choicescope.wording import number

# The value of each control, by its key: {"subject": "12", "alpha": 0.95}.
Selection = Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """A sentence with its figures. A doubt is something that the reader should beware of."""

    text: str
    doubt: bool = False


@dataclass(frozen=True)
class Column:
    """A column of estimates may name the columns of their standard errors and p-values. For
    print, those are then set as journals set them: beneath the estimate, and as stars.

    `words` says how the bare names in its cells are shown and printed: {"tau": "τ"}. The frame
    and the files of data keep the names.
    """

    label: str
    unit: str = ""
    digits: int = 3  # significant digits on screen; files keep them all
    error: str = ""
    p_value: str = ""
    words: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def show(self, value: Any) -> str:
        """A cell as people read it."""
        if pd.isna(value):
            return ""
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, float | np.floating):
            return number(float(value), self.digits)
        return self.words.get(str(value), str(value))


@dataclass(frozen=True, eq=False)
class Table(Displayed):
    """A frame with bare column names, written as `<name>.csv`.

    `selects` names a column whose values are those of the control with that key, so that a
    click on a row selects it.
    """

    name: str
    title: str
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    selects: str | None = None

    def column(self, name: str) -> Column:
        return self.columns.get(name, Column(name, digits=6))


@dataclass(frozen=True)
class Picker:
    """Picks one of many by name, such as a subject. The first is picked at the start."""

    label: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Slider:
    """Moves through rising values. Those in `flagged` are marked on a strip beneath it."""

    label: str
    values: tuple[float, ...]
    start: float
    flagged: tuple[float, ...] = ()
    flag_label: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(Displayed):
    """Findings in words, then figures, then tables."""

    findings: tuple[Finding, ...] = ()
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()

    def table(self, name: str) -> pd.DataFrame:
        frames = {table.name: table.frame for table in self.tables}
        if name not in frames:
            raise KeyError(f"There is no table {name!r}. The tables are: {', '.join(frames)}.")
        return frames[name]


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Page):
    """An analysis's page, with what it was run on and what its views need to go further."""

    title: str
    data_name: str = ""
    settings: Any  # the analysis's `Settings`
    seed: int
    sample: tuple[str, ...] = ()  # the size of the data, then whatever was left out of them
    methods: Methods = field(default_factory=Methods)
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    controls: Mapping[str, Picker | Slider] = field(default_factory=dict)

    def __repr__(self) -> str:
        tables = ", ".join(table.name for table in self.tables)
        return "\n".join([self.title, *(item.text for item in self.findings), f"Tables: {tables}"])
