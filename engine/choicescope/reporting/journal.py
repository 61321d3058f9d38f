"""A table as a journal prints it: the cells that LaTeX, Word, the clipboard and reports set."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from choicescope.results import Page, Table
from choicescope.wording import number

LEVELS = (0.1, 0.05, 0.01)  # a star for each that the p-value is below
STARS_NOTE = ", ".join(f"{'*' * count} p < {p:g}" for count, p in enumerate(LEVELS, 1)) + "."
ERRORS_NOTE = "Standard errors in parentheses."

# What neither XML nor TeX can hold, and what no font draws. Tabs and line feeds are allowed.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Shown = TypeVar("Shown", bound=Page | Table)


class Cell(NamedTuple):
    text: str
    stars: str = ""  # raised, after the text
    error: str = ""  # beneath the text, and already in its parentheses


@dataclass(frozen=True)
class Printed:
    """Plain text throughout, which each format must still escape."""

    name: str
    title: str
    headings: tuple[str, ...]
    numeric: tuple[bool, ...]
    estimates: tuple[bool, ...]  # the columns whose cells may have stars or an error
    rows: tuple[tuple[Cell, ...], ...]
    notes: tuple[str, ...]


def set_table(table: Table) -> Printed:
    """Round the cells, and fold each estimate's error and p-value into its own."""
    frame = table.frame
    declared = [table.column(name) for name in frame.columns]
    folded = {name for column in declared for name in (column.error, column.p_value) if name}
    names = [name for name in frame.columns if name not in folded]
    estimates = [_is_estimate(table, name) for name in names]
    columns = [
        list(_estimates(table, name) if estimate else _cells(table, name))
        for name, estimate in zip(names, estimates, strict=True)
    ]
    errors = any(cell.error for cells in columns for cell in cells)
    tested = any(_beside(frame, column.p_value).notna().any() for column in declared)
    key = " ".join([ERRORS_NOTE] * errors + [STARS_NOTE] * tested)
    return Printed(
        table.name,
        printable(table.title),
        tuple(printable(str(table.column(name).heading)) for name in names),
        tuple(frame[name].dtype.kind in "iuf" for name in names),
        tuple(estimates),
        tuple(zip(*columns, strict=True)),
        tuple(printable(note) for note in (*table.notes, key) if note),
    )


def starred(source: Shown, stars: bool) -> Shown:
    """Without `stars`, p-values are not folded into their estimates, and keep their own columns."""
    if stars:
        return source
    if isinstance(source, Table):
        columns = {name: replace(column, p_value="") for name, column in source.columns.items()}
        return replace(source, columns=columns)
    return replace(source, tables=tuple(starred(table, stars) for table in source.tables))


def printable(text: str) -> str:
    r"""The text, with each control character spelt out as Python spells it: \x07."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _is_estimate(table: Table, name: str) -> bool:
    column = table.column(name)
    linked = column.error in table.frame or column.p_value in table.frame
    return linked and table.frame[name].dtype.kind in "iuf"


def _cells(table: Table, name: str) -> Iterator[Cell]:
    values, column = table.frame[name], table.column(name)
    numeric = values.dtype.kind in "iuf"
    # Numbers with no declared digits are the user's own, and read as they were typed.
    typed = values.dtype == np.float64 and name not in table.columns
    for value in values.array:
        if typed and math.isfinite(value):
            text = f"{value:z.{15 if value.is_integer() else 10}g}"
        else:
            text = column.show(value)
        yield Cell(_signed(text) if numeric else printable(text))


def _estimates(table: Table, name: str) -> Iterator[Cell]:
    column = table.column(name)
    parts = (_beside(table.frame, part) for part in (name, column.error, column.p_value))
    for estimate, error, p_value in zip(*parts, strict=True):
        if math.isnan(estimate):
            yield Cell("")
            continue
        text, beneath = _rounded(estimate, error, column.digits)
        stars = "*" * sum(p_value < level for level in LEVELS)
        yield Cell(_signed(text), stars, beneath and f"({beneath})")


def _beside(frame: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """A column as plain floats, all missing if the frame lacks it."""
    if not name or name not in frame:
        return pd.Series(np.full(len(frame), np.nan))
    return pd.Series(frame[name].to_numpy(dtype=float, na_value=np.nan))


def _rounded(estimate: float, error: float, digits: int) -> tuple[str, str]:
    """Both to the same decimals: `digits` of them below 10, so that most of a column lines up,
    fewer above, and more where the error would otherwise lose its second digit."""
    if math.isnan(error) and estimate.is_integer() and abs(estimate) < 1e15:  # a count
        return f"{estimate:z,.0f}", ""
    known = 0 < error < math.inf
    size = max(abs(estimate), error if known else 0)
    if not 0 < size < math.inf:
        return number(estimate, digits), number(error, digits)
    finest = 1 - _exponent(error if known else size)
    needed = finest + 1 + _exponent(size)  # significant digits, to reach the error's second
    if needed > digits + 5:  # an error so small would bury the estimate in digits
        return number(estimate, digits), number(error, 2)
    if not 1e-4 <= size < 1e9:
        return number(estimate, max(digits, needed)), number(error, digits)
    decimals = max(digits - max(_exponent(size), 0), finest, 0 if known else 1)
    beneath = f"{error:,.{decimals}f}" if math.isfinite(error) else number(error)
    if estimate:  # which an error in the thousands must not round to 0 or 1
        decimals = max(decimals, min(digits, 1 - _exponent(abs(estimate))))
    return f"{estimate:z,.{decimals}f}", beneath


def _exponent(size: float) -> int:
    return math.floor(math.log10(size))


def _signed(text: str) -> str:
    return f"−{text[1:]}" if text.startswith("-") else text
