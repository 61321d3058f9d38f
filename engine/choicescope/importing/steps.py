"""The steps that shape a table until it has a row for each choice."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from choicescope.arrays import Ints
from choicescope.data.conditions import Condition
from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.importing.formats import Reading
from choicescope.importing.grids import check_size
from choicescope.importing.tables import SourceTable, natural_order, unused_name
from choicescope.wording import counted, listed

if TYPE_CHECKING:
    from choicescope.importing.sources import Sources

# Every table that a recipe reads gains these columns.
ORDER = "row order"  # 1, 2, 3, ... within each file
FILE = "file name"  # only where several files are appended


@dataclass(frozen=True)
class Keep(Condition):
    """Keeps the rows that pass a test."""

    def apply(self, table: SourceTable, sources: "Sources") -> SourceTable:
        cells = table[self.column]
        if self.needs_numbers:
            table.check_numbers(self.column, optional=True)
        kept = np.flatnonzero(self.holds(cells.texts, cells.values, cells.absent)[cells.codes])
        if not len(kept):
            found = listed(sorted(filter(None, cells.texts), key=natural_order), 8) or "nothing"
            raise DataError(f"There is no row where {self}. That column holds {found}.")
        if len(kept) == len(table):
            return table
        note = f"Imported only rows where {self}: {len(kept):,} of {len(table):,}."
        return table.take(kept).adding({}, note)


@dataclass(frozen=True)
class Gather:
    """Stacks columns, so that each becomes a row. `into` then tells which column a row was.

    `columns` gives each new column a pattern for the old ones: # is a number, * any text, and
    `first..last` every column between two. An empty `last` runs to the end.
    """

    columns: dict[str, str]
    into: str = "number"

    def apply(self, table: SourceTable, sources: "Sources") -> SourceTable:
        if not self.columns:
            raise DataError("Say which columns to stack, such as choice# for choice1, choice2.")
        found = {name: matching(table, pattern) for name, pattern in self.columns.items()}
        for name, own in found.items():
            if not own:
                raise DataError(
                    f"No column of {table.name} fits {self.columns[name]!r}. Its columns are "
                    f"{listed(table.names, 20)}."
                )
        labels = list(dict.fromkeys(label for own in found.values() for label in own))
        stacked = {key for own in found.values() for key in own.values()}
        rest = {key: cells for key, cells in table.columns.items() if key not in stacked}
        if taken := [name for name in (self.into, *found) if name.lower() in rest]:
            raise DataError(f"There is already a column {taken[0]}. Give the new one another name.")
        size = len(table)
        check_size(f"{table.name}, once stacked,", size * len(labels), len(rest) + len(found))
        rows, label = np.divmod(np.arange(size * len(labels)), len(labels))
        blank, order = Cells.repeated("", size), label * size + rows
        new, notes = {self.into: Cells.of(label, labels)}, []
        for name, own in found.items():
            parts = [table[own[label]] if label in own else blank for label in labels]
            new[name] = replace(Cells.stacked(parts).take(order), about="")
            if absent := [label for label in labels if label not in own]:
                notes.append(f"{self.columns[name]} has no column for {listed(absent)}.")
        long = replace(table, columns=rest).take(rows)
        return replace(long, columns={}).adding(new, *notes).adding(_named(long))


def _named(table: SourceTable) -> dict[str, Cells]:
    return dict(zip(table.names, table.columns.values(), strict=True))


def matching(table: SourceTable, pattern: str) -> dict[str, str]:
    """The keys of the columns that fit, by what stands for the pattern's # or *."""
    keys = [key for key in table.columns if key not in (ORDER, FILE)]
    if ".." in pattern and not re.search("[#*]", pattern):
        first, _, last = (part.strip().lower() for part in pattern.partition(".."))
        if first not in keys or (last and last not in keys):
            return {}
        stop = keys.index(last) + 1 if last else len(keys)
        return {table[key].name: key for key in keys[keys.index(first) : stop]}
    parts = re.split(r"([#*])", pattern.strip())
    if not 3 <= len(parts) <= 9 or parts.count("*") > 1 or "##" in pattern:
        raise DataError(f"The pattern {pattern!r} needs a # for a number, or one * for any text.")
    wild = {"#": r"(\d+)", "*": "(.+)"}
    form = re.compile("".join(wild.get(part) or re.escape(part) for part in parts), re.I)
    found: dict[str, str] = {}
    for key in keys:
        if fit := form.fullmatch(table[key].name):
            pairs = zip(parts[1::2], fit.groups(), strict=True)
            label = "-".join((x.lstrip("0") or "0") if sign == "#" else x for sign, x in pairs)
            if found.setdefault(label, key) != key:
                raise DataError(f"Columns {found[label]} and {key} both stand for {label}.")
    return dict(sorted(found.items(), key=lambda item: natural_order(item[0])))


@dataclass(frozen=True)
class Join:
    """Adds the columns of another table: a `file`, a shipped `design` or typed `rows`.

    With none of the three, it is another sheet of the choices' own file. `on` pairs columns here
    with columns there. With `many`, a row is repeated for each row that it matches there, which
    is all of them if `on` is empty. A column with no name of its own, or a taken one,
    becomes 'name: column'.
    """

    name: str
    on: dict[str, str] = field(default_factory=dict)
    many: bool = False
    file: str = ""
    design: str = ""
    rows: tuple[tuple[str, ...], ...] = ()
    reading: Reading = field(default_factory=Reading)

    def apply(self, table: SourceTable, sources: "Sources") -> SourceTable:
        other = sources.joined(self)
        on = dict(self.on)
        if FILE in table and FILE in other:
            on[FILE] = FILE
        own, theirs = _keys(table, other, on)
        times = np.bincount(theirs[theirs >= 0], minlength=max(own.max(), theirs.max()) + 2)
        matches = times[own]  # an empty key is -1, where the count is 0
        if not self.many and (matches > 1).any():
            if not self.on:
                raise DataError(f"Say which columns match the rows of {other.name} to the choices.")
            other.refuse(
                next(iter(on.values())),
                theirs == own[np.argmax(matches > 1)],
                "Column {column} holds {cell} in {where}, so a choice would match several rows. "
                "Delete the repeats, or match on a second column too.",
            )
        notes = self._unmatched(table, other, own, theirs)

        repeats = np.maximum(matches, 1)
        width = len(table.columns) + len(other.columns)
        check_size(f"{table.name}, once joined,", int(repeats.sum()), width)
        rows = np.repeat(np.arange(len(table)), repeats)
        within = np.arange(len(rows)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
        order = np.argsort(theirs, kind="stable")
        first = np.searchsorted(theirs[order], own)
        # The place after the other table's last row is a row of empty cells.
        at = np.where(matches[rows] > 0, first[rows] + within, len(other))
        there, blank = np.append(order, len(other))[at], Cells.repeated("", 1)
        joined = np.where(matches[rows] > 0, there, -1 - rows)  # a row with no match is its own
        new: dict[str, Cells] = {}
        same = {left.lower() for left, right in on.items() if left.lower() == right.lower()}
        for key, cells in other.columns.items():
            if key not in same:
                clash = key in table or re.fullmatch(r"column \d+", key)
                name = f"{self.name}: {cells.name}" if clash else cells.name
                padded = replace(Cells.stacked([cells, blank]), labels=cells.labels)
                new[unused_name(name, table.columns)] = replace(
                    padded.take(there), joined_row=joined
                )
        return (table.take(rows) if self.many else table).adding(new, *notes)

    def _unmatched(
        self, table: SourceTable, other: SourceTable, own: Ints, theirs: Ints
    ) -> list[str]:
        notes = list(other.notes)
        if not self.on:
            return notes
        for side, columns, lone, text in (
            (table, self.on, ~np.isin(own, theirs) | (own < 0), "the choices with no match in"),
            (other, self.on.values(), ~np.isin(theirs, own), "no choice, and not used, in"),
        ):
            if not lone.any():
                continue
            keys = np.flatnonzero(lone)[
                np.unique((own if side is table else theirs)[lone], True)[1]
            ]
            shown = ["/".join(side[c].text(row) or "(empty)" for c in columns) for row in keys]
            unmatched = f"{'/'.join(columns)} {listed(sorted(shown, key=natural_order), 10)}"
            if lone.all():
                raise DataError(
                    f"No row of {other.name} matches {unmatched}. Check the columns to match on."
                )
            if list(self.on.items()) == [(ORDER, ORDER)]:
                raise DataError(
                    f"{table.name} has {counted(len(table), 'row')} and {other.name} has "
                    f"{len(other):,}, so they cannot be matched by their order."
                )
            start = "Rows of" if side is table else "Rows that match"
            notes.append(f"{start} {text} {other.name}: {int(lone.sum()):,} ({unmatched}).")
        return notes


def _keys(table: SourceTable, other: SourceTable, on: dict[str, str]) -> tuple[Ints, Ints]:
    """A number for each row's key, alike in both tables, or -1 where the key is empty."""
    key = np.zeros(len(table) + len(other), dtype=np.int64)
    empty = np.zeros(len(key), dtype=bool)
    for left, right in on.items():
        both = Cells.stacked([table[left], other[right]])
        key = pd.factorize(key * len(both.texts) + both.codes)[0]
        empty |= both.empty
    key[empty] = -1
    return key[: len(table)], key[len(table) :]


Step = Keep | Gather | Join
