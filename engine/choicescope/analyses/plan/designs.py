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
from choicescope.importing.formats import Pasted, Reading, Source
from choicescope.importing.tables import SourceTable, read_table
from choicescope.importing.tidy import LAYOUTS, data_from, is_chance
from choicescope.wording import counted, listed

NOBODY = "(planned)"  # the subject of a table that names none
AMOUNT = r"([lr]?a|price|max)\d+|income"
CURRENCY = r"[$€£¥₹]|kr\.?|CHF|DKK|ECU|EUR|GBP|NOK|SEK|USD"
CHANCE_LIKE = r"(?i)(p|pr|prob|probability|chance)[ _]?\d*"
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
        table = read_table(source, reading=Reading(separator=" " * _spaced(source)))
    except DataError as error:
        text = str(error).replace("Add one, or use the import wizard.", needs)
        cut = "The file may have been cut off, or a separator lost."
        raise DataError(
            text.replace(cut, "Give a row all its cells, with 0 in those unused.")
        ) from None
    layout = max((x for x in LAYOUTS if x.kind in kinds), key=lambda x: x.matches(table))
    if not layout.matches(table):
        raise DataError(f"{table.name} has the columns {listed(table.names, 20)}. {needs}")
    own, _, answers = COLUMNS[layout.kind]
    notes, names, real = list(table.notes), table.names, "subject" in table
    if real:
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
    if layout.kind == "budgets":
        _check_budgets(table, [] if real else unused)
    blank = dict.fromkeys(answers, Cells.repeated("", len(table)))
    table = _without_percent(_without_currency(replace(table, columns=used)))
    try:
        with naming_nobody():
            design = data_from(table.adding(blank), layout)
    except DataError as error:  # which may list columns that were added here
        text = re.sub(r"Its columns are .*", lambda _: f"It has {listed(names, 20)}.", str(error))
        raise DataError(text) from None
    return replace(design, notes=tuple(notes)), unused


def _check_budgets(table: SourceTable, unused: list[str]) -> None:
    """Without probabilities budgets are for altruism, so a slip would plan another study."""
    if "price3" in table or "max3" in table:
        raise DataError(f"{table.name} has more than two goods, and a plan takes two.")
    advice = "Risk budgets need the first state's probability in prob1. For altruism, delete it."
    if "prob1" not in table:
        if like := [name for name in unused if re.fullmatch(CHANCE_LIKE, name)]:
            raise DataError(f"{table.name} has a column {like[0]}, and no prob1. {advice}")
    elif table["prob1"].missing.all() and table["subject"].text(0) == NOBODY:
        raise DataError(f"{table.name} has an empty column prob1. {advice}")


def _spaced(source: Source) -> bool:
    """Whether only spaces part a typed header. Decimal commas would pass for separators."""
    text = source.text if isinstance(source, Pasted) else None
    name = "|".join(own for own, _, _ in COLUMNS.values())
    return isinstance(text, str) and bool(re.search(rf"(?im)^ *({name})( +({name}))+ *\r?$", text))


def _without_currency(table: SourceTable) -> SourceTable:
    """Amounts are often copied from the subjects' instructions, as $3.85 or 450 kr."""
    amounts = {key: x for key, x in table.columns.items() if re.fullmatch(AMOUNT, key)}
    units = {key: {*re.findall(CURRENCY, "\n".join(x.texts))} for key, x in amounts.items()}
    if len(found := {unit for own in units.values() for unit in own}) > 1:
        raise DataError(f"{table.name} has amounts in {listed(sorted(found))}. Use one currency.")
    bare = {
        key: x.recoded(re.sub(CURRENCY, "", text).strip() for text in x.texts)
        for key, x in amounts.items()
        if units[key]
    }
    marks = {mark for x in (*table.columns.values(), *bare.values()) for mark in x.marks}
    if len(marks) == 1:  # as in any table, other cells show whether $1,500 has decimals
        for key, x in bare.items():
            bare[key] = replace(
                x, settled=dict.fromkeys(x.twofold, *marks) | {**amounts[key].settled}
            )
    return replace(table, columns={**table.columns, **bare})


def _without_percent(table: SourceTable) -> SourceTable:
    """Probabilities are in percent if every lottery's sum to 100, or every prob1 is above 1."""
    chances = {key: x for key, x in table.columns.items() if is_chance(key)}
    if any(x.wordy.any() or x.unsettled.any() for x in chances.values()):
        return table
    numbers = pd.DataFrame({key: x.numbers for key, x in chances.items()})
    sums = numbers.T.groupby(lambda key: str(key)[0]).sum()
    lone = list(chances) == ["prob1"] and numbers["prob1"].between(1, 100, "neither").all()
    if not (lone or np.allclose(sums, 100)):
        return table
    shares = {
        key: replace(Cells.of_numbers(x.numbers / 100), name=x.name, place=x.place)
        for key, x in chances.items()
    }
    return replace(table, columns={**table.columns, **shares})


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
