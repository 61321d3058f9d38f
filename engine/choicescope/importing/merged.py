"""Merged cells: an id that spans rows, or 'Option A' over 'prize' and 'chance'."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from choicescope.importing.cells import MISSING

Row = Sequence[str]


def two_rows(upper: Row, lower: Row, below: Sequence[Row]) -> list[str] | None:
    """The names that two rows give together, or None if they are not one header.

    A lower name stands alone, unless it is a number or a repeat and so needs its group's.
    """
    pairs = [(x, "" if x == y else y) for x, y in zip_longest(upper, lower, fillvalue="")]
    times = Counter(own.lower() for _, own in pairs)
    names, group, place, spanned = [], "", 0, []
    for at, (above, own) in enumerate(pairs):
        group, place = (above, 1) if above else (group, place + 1)
        word = own[:1].isalpha() and own.lower() not in MISSING
        if own and not word and own != str(place):
            return None
        if own and group and not above:
            spanned.append(at)
        alone = not own or (word and times[own.lower()] == 1)
        names.append(own or above if alone else f"{group} {own}".strip())
    # A row of data could pass so far. It would resemble the rows under it, and have an id.
    under = [(pairs[at][1], row[at]) for at in spanned for row in below if at < len(row)]
    worded = any(own[0].isalpha() and cell[:1].isdigit() for own, cell in under)
    first = next((own for above, own in pairs if above or own), "")
    headed = bool(under) and not first
    words = {(at, own) for at, (_, own) in enumerate(pairs) if own[:1].isalpha()}
    recurs = any(not words.isdisjoint(enumerate(row)) for row in below if row != lower)
    groups = sum(bool(above) for above, _ in pairs)
    return names if groups > 1 and (worded or headed) and not recurs else None


def fill_merged(
    rows: list[list[Any]], merged: Sequence[tuple[tuple[int, int], tuple[int, int]]], skipped: int
) -> None:
    """A cell holds for each row that it spans, unless that row has nothing of its own.

    `skipped` counts the sheet's empty first columns, which the rows lack.
    """
    for (top, left), (bottom, _) in merged:
        if top < len(rows) and 0 <= (at := left - skipped) < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if row[at] == "" and any(cell != "" for cell in row):
                    row[at] = rows[top][at]
