"""The tables inside z-Tree's and oTree's exports."""

import re
from dataclasses import replace

import numpy as np

from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.importing.grids import Grid, check_size, pick_part, rows_grid
from choicescope.jobs import Job

ALL_APPS = "All apps"

_OTREE_FIELD = re.compile(r"(\w+)\.(\d+)\.((?:player|group|subsession)\..+)")


def is_ztree(text: str) -> bool:
    return bool(re.match(r"\s*\d{6}_\w+\t\d+\t\w+\t(Period|Subject)\b", text))


def ztree(text: str, name: str, part: str, job: Job) -> Grid:
    """Each line starts with session, treatment and table. Headers recur, and may change."""
    lines = [line.split("\t", 3) for line in text.split("\n")]
    tables = dict.fromkeys(line[2] for line in lines if len(line) == 4 and line[2])
    parts = tuple(sorted(tables, key=lambda table: table != "subjects"))
    part = pick_part(name, parts, part)
    places = {"ztree_session": 0, "ztree_treatment": 1}
    header: list[int] = []
    rows: list[list[str]] = []
    numbers = []
    for number, line in enumerate(lines, start=1):
        job.check()
        if len(line) < 4 or line[2] != part:
            continue
        cells = line[3].removesuffix("\t").split("\t")
        if cells[0][:1].isalpha():
            header = [places.setdefault(cell, len(places)) for cell in cells if cell]
            check_size(name, len(rows), len(places))
            continue
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise DataError(
                f"Row {number} of {name} has {len(cells)} values, but the header of z-Tree's "
                f"{part} table has {len(header)}. The file may have been cut off or edited."
            )
        row = [*line[:2], *[""] * (len(places) - 2)]
        for place, cell in zip(header, cells, strict=False):
            row[place] = cell
        rows.append(row)
        numbers.append(number)
    columns = rows_grid([row + [""] * (len(places) - len(row)) for row in rows]).columns
    return Grid(
        columns,
        np.array(numbers, dtype=np.intp),
        list(places)[: len(columns)],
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
