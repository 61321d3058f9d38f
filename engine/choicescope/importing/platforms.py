"""The tables inside z-Tree's, oTree's and Qualtrics's exports."""

import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.importing.grids import Grid, check_size, pick_part, with_header
from choicescope.jobs import Job

ALL_APPS = "All apps"

_ZTREE_LINE = re.compile(r"^[^\t\n]*\t[^\t\n]*\t([^\t\n]+)\t", re.MULTILINE)
_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_QUALTRICS_NAMES = {("ResponseId", "Response ID"), ("StartDate", "Start Date")}
_OTREE_FIELD = re.compile(r"(\w+)\.(\d+)\.((?:player|group|subsession)\..+)")


def is_ztree(text: str) -> bool:
    return bool(re.match(r"\s*\d{6}_\w+\t\d+\t\w+\t(Period|Subject)\b", text))


def ztree(text: str, name: str, part: str, job: Job) -> Grid:
    """Each line starts with session, treatment and table. Headers recur, and may change."""
    tables = dict.fromkeys(found[1] for found in _ZTREE_LINE.finditer(text))
    parts = tuple(sorted(tables, key=lambda table: table != "subjects"))
    part = pick_part(name, parts, part)
    places = {"ztree_session": 0, "ztree_treatment": 1}
    header: list[int] = []
    lines, numbers = [], []
    for number, line in enumerate(text.split("\n"), start=1):
        job.check()
        if not (found := _ZTREE_LINE.match(line)) or found[1] != part:
            continue
        if (rest := line[found.end() :])[:1].isalpha():
            header = [places.setdefault(cell, len(places)) for cell in rest.split("\t") if cell]
        else:
            lines.append((line, header))
            numbers.append(number)
    check_size(name, len(lines), len(places))
    columns = [[""] * len(lines) for _ in places]
    for row, (line, header) in enumerate(lines):
        job.check()
        columns[0][row], columns[1][row], _, rest = line.split("\t", 3)
        cells = rest.removesuffix("\t").split("\t")
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise DataError(
                f"Row {numbers[row]} of {name} has {len(cells)} values, but the header of z-Tree's "
                f"{part} table has {len(header)}. The file may have been cut off or edited."
            )
        for place, cell in zip(header, cells, strict=False):
            columns[place][row] = sys.intern(cell)  # most cells repeat
    return Grid(
        [Cells.of_series(pd.Series(column, dtype=object)) for column in columns if lines],
        np.array(numbers, dtype=np.intp),
        list(places) if lines else [],
        format="z-Tree",
        parts=parts,
        part=part,
    )


def otree(grid: Grid, name: str, part: str) -> Grid:
    """An app of the wide export becomes what oTree's own export of that app would be."""
    header = grid.header or []
    if "participant.code" not in header:
        return grid
    fields = [_OTREE_FIELD.fullmatch(heading) for heading in header]
    apps = dict.fromkeys(field[1] for field in fields if field)
    if not apps or len(grid.parts) > 1:
        return replace(grid, format="oTree")
    parts = (ALL_APPS, *apps)
    grid = replace(grid, format="oTree, all apps", parts=parts, part=pick_part(name, parts, part))
    if grid.part == ALL_APPS:
        return grid

    own: dict[str, dict[int, Cells]] = {}
    for field, cells in zip(fields, grid.columns, strict=True):
        if field and field[1] == grid.part:
            own.setdefault(field[3], {})[int(field[2])] = cells
    rounds = sorted({number for found in own.values() for number in found})
    size = len(grid.row_number)
    check_size(f"{name}, with a row a round,", size * len(rounds), len(own) + fields.count(None))
    rows, blank = np.tile(np.arange(size), len(rounds)), Cells.repeated("", size)
    columns = {
        heading: cells.take(rows)
        for heading, field, cells in zip(header, fields, grid.columns, strict=True)
        if not field
    }
    for heading, found in own.items():
        columns[heading] = Cells.stacked([found.get(number, blank) for number in rounds])
    # Sessions in one export may differ in their apps and rounds.
    played = np.flatnonzero(~np.logical_and.reduce([columns[heading].empty for heading in own]))
    long = replace(
        grid, columns=list(columns.values()), header=list(columns), row_number=grid.row_number[rows]
    )
    return long.take(played)


def qualtrics(grid: Grid, name: str) -> Grid | None:
    """Under its names, an export has a row of questions and, as text, a row of import ids."""
    if grid.header is not None or len(grid.row_number) < 2:
        return None
    names, questions, *more = (
        [cells.text(row) for cells in grid.columns] for row in range(min(3, len(grid.row_number)))
    )
    ids = any(_IMPORT_ID.match(cell) for row in more for cell in row)
    if not ids and _QUALTRICS_NAMES.isdisjoint(zip(names, questions, strict=True)):
        return None
    kept = np.r_[0, 2 + ids : len(grid.row_number)]
    note = f"Not read: Qualtrics's further header {'rows, 2 and 3' if ids else 'row, 2'}."
    grid = with_header(replace(grid.take(kept), notes=(note,)), name, int(grid.row_number[0]))
    columns = [replace(x, about=y) for x, y in zip(grid.columns, questions, strict=False)]
    return replace(grid, columns=columns)
