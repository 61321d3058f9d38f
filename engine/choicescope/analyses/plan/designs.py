"""A design as it is typed, pasted or taken from a file: a tidy table that needs no choices."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from choicescope.data.dataset import DataSet
from choicescope.errors import DataError, SettingsError
from choicescope.importing.cells import Cells
from choicescope.importing.formats import Pasted, Source
from choicescope.importing.tables import read_table
from choicescope.importing.tidy import LAYOUTS, data_from
from choicescope.wording import counted, listed

NOBODY = "(planned)"  # the subject of a table that names none
# For each kind of data: a design's columns, those that it needs, and those of the choice.
COLUMNS = {
    "lotteries": (r"[lr][ap]\d+|problem|list", "La1, Lp1, La2, Lp2, Ra1, Rp1, …", ("choice",)),
    "budgets": (r"(price|max|prob)\d+|income|tokens|menu", "price1, price2, prob1", ("x1", "x2")),
    "line": (r"low|high|menu", "low, high", ("choice",)),
    "discrete": (
        r"menu|trial|alternative|rank|threshold|[ap]\d+",
        "menu, alternative, threshold",
        ("chosen",),
    ),
}


def read_design(source: Source, kinds: tuple[str, ...] = tuple(COLUMNS)) -> DataSet:
    """One subject's tasks, unanswered. Of several subjects, the first who has the most rows.

    Its notes tell whose tasks they are, and what was not read.
    """
    return _read(source, kinds)[0]


def _read(source: Source, kinds: tuple[str, ...]) -> tuple[DataSet, list[str]]:
    """Also the names of the columns that were not used."""
    needs = "; or ".join(COLUMNS[kind][1] for kind in kinds)
    needs = f"Its first row must name the columns, such as {needs}."
    try:
        table = read_table(source)
    except DataError as error:
        raise DataError(re.sub("Add one, or use the import wizard.", needs, str(error))) from None
    layout = max((x for x in LAYOUTS if x.kind in kinds), key=lambda x: x.matches(table))
    if not layout.matches(table):
        raise DataError(f"{table.name} has the columns {listed(table.names, 20)}. {needs}")
    own, _, answers = COLUMNS[layout.kind]
    notes = list(table.notes)
    if "subject" in table:
        subjects, subject = table.subjects()
        most = int(np.bincount(subject).argmax())
        table = table.take(np.flatnonzero(subject == most))
        among = f", of {counted(len(subjects), 'subject')}" * (len(subjects) > 1)
        notes.append(f"The design is the one that subject {subjects[most]} saw{among}.")
    else:
        table = table.adding({"subject": Cells.repeated(NOBODY, len(table))})
    used = {key: x for key, x in table.columns.items() if re.fullmatch(f"subject|{own}", key)}
    if unused := [x.name for key, x in table.columns.items() if key not in (*used, *answers)]:
        notes.append(f"Columns not used: {listed(unused, 20)}.")
    if layout.kind == "budgets" and any(re.fullmatch(r"(price|max)3", key) for key in used):
        raise DataError(f"{table.name} has more than two goods, and a plan takes two.")
    blank = dict.fromkeys(answers, Cells.repeated("", len(table)))
    with naming_nobody():
        design = data_from(replace(table, columns=used).adding(blank), layout)
    return replace(design, notes=tuple(notes)), unused


def design_text(source: Any, kinds: tuple[str, ...] = tuple(COLUMNS)) -> str:
    """The design of a file, a data frame or a data set, as CSV. It holds no choice or trait."""
    if isinstance(source, DataSet):
        source = source.to_frame()
    if not isinstance(source, os.PathLike | pd.DataFrame | Pasted):
        raise SettingsError(
            f"A design is text, a Path, a data frame or a data set, not {type(source).__name__}."
        )
    design, unused = _read(source, kinds)
    frame = design.to_frame().drop(columns=list(COLUMNS[design.kind][2]))
    if design.subjects == (NOBODY,):
        # A misspelt column stays, empty, so that the result still names it.
        frame = frame.drop(columns="subject").assign(**dict.fromkeys(unused, ""))
    return frame.to_csv(index=False, float_format="%.15g", lineterminator="\n")


def typed(text: str, name: str) -> Pasted:
    if "\n" not in text.strip() and re.search(r"\.[a-zA-Z]{3,5}$", text.strip()):
        raise SettingsError(
            f"{name} holds {text.strip()[-80:]!r}, which is a file's name and not a table. In the "
            "window use From a file, and in Python give a pathlib.Path."
        )
    return Pasted(text, name)


@contextmanager
def naming_nobody() -> Iterator[None]:
    """Messages about rows name their subject, and a typed design has none."""
    try:
        yield
    except DataError as error:
        raise DataError(str(error).replace(f", subject {NOBODY}", "")) from None
