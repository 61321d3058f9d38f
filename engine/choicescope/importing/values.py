"""How each column of the tidy table follows from the user's columns.

A value is a column's name, a number, or one of the classes here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from choicescope.arrays import Floats
from choicescope.data.conditions import among
from choicescope.errors import DataError
from choicescope.importing.cells import Cells, spell
from choicescope.importing.tables import SourceTable, natural_order
from choicescope.wording import listed

Term = str | float
Made = Mapping[str, Cells]  # the tidy columns so far


@dataclass(frozen=True)
class Product:
    """For percentages, scaled integers, exchange rates and stake multipliers."""

    times: tuple[Term, ...]
    over: tuple[Term, ...] = ()

    def cells(self, table: SourceTable, made: Made) -> Cells:
        def product(terms: tuple[Term, ...]) -> Floats:
            result = np.ones(len(table))
            for term in terms:
                result *= table.numbers(term, optional=True) if isinstance(term, str) else term
            return result

        for term in self.over:
            if isinstance(term, str):
                zero = table.numbers(term, optional=True) == 0
                table.refuse(term, zero, "Column {column} is 0 in {where}, and cannot divide.")
            elif term == 0:
                raise DataError("A value cannot be divided by 0.")
        with np.errstate(all="ignore"):  # the layout refuses what is not finite
            cells = Cells.of_numbers(product(self.times) / product(self.over))
        first = next((term for term in (*self.times, *self.over) if isinstance(term, str)), None)
        return replace(cells, place=table[first].place) if first else cells


@dataclass(frozen=True)
class Rest:
    """One minus the sum of some tidy columns: the probability that the others imply."""

    of: tuple[str, ...]

    def cells(self, table: SourceTable, made: Made) -> Cells:
        tidy = replace(table, columns={name.lower(): cells for name, cells in made.items()})
        rest = np.ones(len(table))
        for name in self.of:
            rest -= np.nan_to_num(tidy.numbers(name, optional=True))
        with np.errstate(over="ignore"):  # the layout refuses what is no probability
            cells = Cells.of_numbers(np.where(np.abs(rest) < 1e-7, 0, np.round(rest, 14)))
        return replace(cells, place=tidy[self.of[0]].place) if self.of else cells


@dataclass(frozen=True)
class Label:
    """Several columns as one text, such as household and member."""

    parts: tuple[str, ...]
    between: str = "-"

    def cells(self, table: SourceTable, made: Made) -> Cells:
        if not self.parts:
            raise DataError("A label needs at least one column.")
        parts = [table[part].worded() for part in self.parts]
        key = np.zeros(len(table), dtype=np.int64)
        for part in parts:
            key = pd.factorize(key * len(part.texts) + part.codes)[0]
        rows = [[part.text(row) for part in parts] for row in np.unique(key, True)[1]]
        texts = [self.between.join(row) if all(row) else "" for row in rows]
        if len(set(filter(None, texts))) < sum(map(bool, texts)):
            raise DataError(
                f"Joined by {self.between!r}, different values of {listed(self.parts)} give the "
                "same text. Put another sign between them."
            )
        return replace(Cells.of(key, texts), place=parts[-1].place)


@dataclass(frozen=True)
class Codes:
    """What each code means. A code that means '' is a missing choice."""

    column: str
    codes: dict[str, str]

    def cells(self, table: SourceTable, made: Made) -> Cells:
        cells = table[self.column]
        meanings: list[str | None] = ["" if absent else None for absent in cells.absent]
        for code, meaning in self.codes.items():
            for at in np.flatnonzero(among(cells.texts, cells.values, [code])):
                meanings[at] = meaning
        meanings = [self.codes.get(x, y) for x, y in zip(cells.texts, meanings, strict=True)]
        if None in meanings:
            unknown = np.array([meaning is None for meaning in meanings])
            codes = listed(sorted(np.array(cells.texts)[unknown].tolist(), key=natural_order), 8)
            advice = f"Column {{column}} holds {codes}, in {{where}}. Say what each code means."
            table.refuse(self.column, unknown[cells.codes], advice)
        return cells.recoded(map(str, meanings))


@dataclass(frozen=True)
class Switch:
    """A price list's choices from its switch point. `row` is each row's place in the list.

    `column` either counts the rows before the switch, or names the first row after it.
    Its values in `never` mean that the subject never switched.
    """

    column: str
    row: str
    first: Literal["L", "R"]
    means: Literal["rows before", "first row after"]
    never: tuple[str, ...] = ()

    def cells(self, table: SourceTable, made: Made) -> Cells:
        cells, row = table[self.column], table.numbers(self.row)
        never = among(cells.texts, cells.values, self.never)
        plain = cells.recoded("" if x else y for x, y in zip(never, cells.texts, strict=True))
        point = table.adding({self.column: plain}).numbers(self.column, optional=True)
        # The last row before the switch. Rows may be numbered from 0, as Python numbers them.
        before = point - (self.means == "first row after" or row.min() == 0)
        if "subject" in made:
            own = pd.Series(row).groupby([made["subject"].codes, cells.codes]).transform("min")
            table.refuse(
                self.column,
                (own.to_numpy() > before + 1) & (before >= row.min() - 1),
                "Column {column} holds {cell} in {where}, which comes before its list's first row "
                f"in column {self.row}. Number the rows of each list from 1.",
            )
        table.refuse(
            self.column,
            (before < row.min() - 1) | (before > row.max()) | (before % 1 > 0),
            "Column {column} holds {cell} in {where}, which is no switch point in a list of rows "
            f"{row.min():g} to {row.max():g}. If it means that they never switched, say so.",
        )
        side = np.where(never[cells.codes], 0, np.where(np.isnan(point), 2, row > before))
        texts = [self.first, "R" if self.first == "L" else "L", ""]
        return replace(Cells.of(side, texts), place=cells.place).take(np.arange(len(table)))


@dataclass(frozen=True)
class Match:
    """1 where two columns agree, else 0: whether a row's option is the one that was picked."""

    column: str
    equals: str

    def cells(self, table: SourceTable, made: Made) -> Cells:
        picked, offered = table[self.column], table[self.equals]
        same = np.zeros(len(table), dtype=np.intp)
        known = picked.absent.copy()
        for code, text in enumerate(offered.texts):
            fits = among(picked.texts, picked.values, [text])
            known |= fits
            same[(offered.codes == code) & fits[picked.codes]] = 1
        advice = "Column {column} holds {cell} in {where}, which is none of the options. Check it."
        table.refuse(self.column, ~known[picked.codes], advice)
        cells = Cells.of(np.where(picked.missing, 2, same), ["0", "1", ""])
        return replace(cells, place=picked.place).take(np.arange(len(table)))


Value = str | float | Product | Rest | Label | Codes | Switch | Match


def cells_of(value: Value, table: SourceTable, made: Made) -> Cells:
    if isinstance(value, str):
        return table[value]
    if isinstance(value, int | float):
        return Cells.repeated(spell(value), len(table))
    return value.cells(table, made)


def columns_in(value: Value) -> list[str]:
    """The user's columns that a value takes over, and which are therefore no covariates."""
    if isinstance(value, Codes | Switch | Match):
        return [value.column, *([value.row] if isinstance(value, Switch) else [])]
    if isinstance(value, Product):
        return [term for term in (*value.times, *value.over) if isinstance(term, str)]
    return [value] if isinstance(value, str) else []
