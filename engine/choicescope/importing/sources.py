"""The files that a recipe works on: which plays which part, each read only once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from choicescope.errors import DataError
from choicescope.importing import grids
from choicescope.importing.cells import Cells
from choicescope.importing.formats import ALIKE, Pasted, Reading, Source, name_of, read_grid
from choicescope.importing.guesses import are_alike
from choicescope.importing.problems import Place, Problems
from choicescope.importing.steps import FILE, ORDER, Join
from choicescope.importing.tables import SourceTable, origin, table_of
from choicescope.importing.values import Label
from choicescope.jobs import Job
from choicescope.wording import listed
from choicescope_resources import resource

DESIGNS = {
    "holt-laury": "Holt and Laury (2002): a price list of ten rows",
    "eckel-grossman": "Eckel and Grossman (2002): one of five gambles",
    "danish-battery": "The Danish battery: 60 pairs of lotteries",
    "risk-menus": "The ORUM paper's 20 risk menus",
    "altruism-menus": "The ORUM paper's 20 altruism menus",
}


@dataclass(frozen=True, eq=False)
class Opened:
    """A table as its file has it, and how the file was read."""

    table: SourceTable
    format: str
    parts: tuple[str, ...]  # its sheets, z-Tree tables, oTree apps or R objects
    part: str
    header: int | None  # the header's row, 0 for none, or None in a format that names columns


def open_table(
    source: Source,
    reading: Reading | None = None,
    job: Job | None = None,
    most_rows: int | None = None,
) -> Opened:
    """Read any table, tidy or not. `most_rows` stops early, for a preview."""
    name, reading = name_of(source), reading or Reading()
    if reading.part == ALIKE:
        return _alike(partial(open_table, source, job=job, most_rows=most_rows), reading)
    grid = read_grid(source, name, reading, job or Job(), most_rows)
    table = table_of(grid, source, name, reading)
    return Opened(table, grid.format, grid.parts, grid.part, grid.header_row)


def _alike(read: Callable[[Reading], Opened], reading: Reading) -> Opened:
    """A workbook with a sheet for each session. Their names go into the column `FILE`."""
    first = read(replace(reading, part=""))
    tables = {first.part: first.table}
    for part in first.parts:
        with suppress(grids.NoRows):
            if part != first.part:
                table = read(replace(reading, part=part)).table
                if are_alike(first.table, table):
                    tables[part] = table
    named = [
        replace(x, name=part).adding({ORDER: Cells.counting(len(x))}) for part, x in tables.items()
    ]
    note = f"Sheets appended: {listed(list(tables), 20)}."
    if others := [part for part in first.parts if part not in tables]:
        note += f" Empty, or with other columns: {listed(others, 20)}."
    table = replace(_appended(named, list(tables)), name=first.table.name).adding({}, note)
    return replace(first, table=table, part=ALIKE)


class Shelf:
    """Keeps what has been read, so that changing a recipe reads no file again."""

    def __init__(self) -> None:
        self._tables: dict[tuple[object, Reading], Opened] = {}

    def open(self, source: Source, reading: Reading, job: Job) -> Opened:
        if isinstance(source, pd.DataFrame):
            return open_table(source, reading, job)
        version: object = source
        if not isinstance(source, Pasted):
            with suppress(OSError):  # reading it says what is wrong
                version = (source, (found := Path(source).stat()).st_mtime_ns, found.st_size)
        key = (version, reading)
        opened = self._tables.get(key) or (
            _alike(partial(self.open, source, job=job), reading)  # `find` needs each sheet
            if reading.part == ALIKE
            else open_table(source, reading, job)
        )
        # Replaced whole, with the latest last, as another thread may be in `find`.
        self._tables = {k: x for k, x in self._tables.items() if k != key} | {key: opened}
        return opened

    def find(self, place: Place) -> SourceTable | None:
        """The table that holds a cell."""
        for opened in reversed([x for x in self._tables.values() if x.part != ALIKE]):
            table = opened.table
            within = place.column in table and place.index < len(table)
            if within and table[place.column].place(place.index) == place:
                return table
        return None


def design_path(design: str) -> Path:
    if design not in DESIGNS:
        raise DataError(f"There is no design {design!r}. The designs are {listed(list(DESIGNS))}.")
    return resource("designs", f"{design}.csv")


def typed_source(name: str, rows: Sequence[Sequence[str]]) -> Pasted:
    lines = ("\t".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
    return Pasted("\n".join(lines), name)


@dataclass(frozen=True, eq=False)
class Sources:
    choices: Sequence[Source]  # appended, in this order
    others: dict[str, Source] = field(default_factory=dict)  # by the `name` of their join
    job: Job = field(default_factory=Job)
    shelf: Shelf = field(default_factory=Shelf)

    @property
    def paths(self) -> tuple[Path, ...]:
        every = [*self.choices, *self.others.values()]
        return tuple(
            dict.fromkeys(Path(x) for x in every if not isinstance(x, pd.DataFrame | Pasted))
        )

    def joined(self, join: Join) -> SourceTable:
        if join.design:
            return self.read([design_path(join.design)], Reading())
        if join.rows:
            return self.read([typed_source(join.name, join.rows)], join.reading)
        if not join.file:
            return self.read(self.choices, join.reading)
        if join.name not in self.others:
            raise DataError(f"The recipe also needs {join.file}. Give that file too.")
        return self.read([self.others[join.name]], join.reading)

    def read(self, files: Sequence[Source], reading: Reading) -> SourceTable:
        problems, tables = Problems(), []
        for file in files:
            with problems.gather():
                table = self.shelf.open(file, reading, self.job).table
                order = table[ORDER] if reading.part == ALIKE else Cells.counting(len(table))
                tables.append(table.adding({ORDER: order}))
        problems.raise_any()
        if len(tables) == 1:
            return tables[0]
        return _appended(tables, _short_names(files), sheets=reading.part == ALIKE)

    def unread(self, reading: Reading, joins: Sequence[Join]) -> list[str]:
        """Notes on the sheets that were passed over, since they may hold more subjects."""
        notes = []
        for file in self.choices:
            if isinstance(file, pd.DataFrame) or reading.part == ALIKE:
                continue
            opened = self.shelf.open(file, reading, self.job)
            used = {
                opened.part.lower(),
                *(join.reading.part.lower() for join in joins if not join.file),
            }
            others = [part for part in opened.parts if part.lower() not in used]
            if others and opened.format == "Workbook":
                notes.append(f"Sheets of {name_of(file)} not read: {listed(others, 20)}.")
        return notes


def _appended(tables: list[SourceTable], names: list[str], sheets: bool = False) -> SourceTable:
    """With `sheets`, each table is several appended already."""
    keys = list(dict.fromkeys(key for table in tables for key in table.columns))
    grids.check_size("The files together", sum(map(len, tables)), len(keys))
    notes = [f"{table.name}: {note}" for table in tables for note in table.notes]
    for table in tables:
        if absent := [key for key in keys if key not in table]:
            notes.append(f"{table.name} lacks {listed(absent)}, so they are empty in its rows.")
    columns = {
        key: Cells.stacked([x[key] if key in x else Cells.repeated("", len(x)) for x in tables])
        for key in keys
    }
    file = Cells.of(np.repeat(np.arange(len(tables)), list(map(len, tables))), names)
    if sheets:
        both = SourceTable("", {"file": file, "sheet": columns[FILE]}, file.codes)
        file = Label(("file", "sheet"), "/").cells(both, {})
    rows = np.concatenate([table.row_number for table in tables])
    name = f"{tables[0].name} and {len(tables) - 1:,} more"
    return SourceTable(name, columns, rows, tuple(notes)).adding({FILE: file})


def _short_names(files: Sequence[Source]) -> list[str]:
    """As little of each path as tells the files apart."""
    paths = [Path(origin(file)) for file in files]
    for names in (
        [path.stem for path in paths],
        [path.name for path in paths],
        [f"{path.resolve().parent.name}/{path.stem}" for path in paths],
    ):
        if len(set(names)) == len(names):
            return names
    named = [x for x in files if not isinstance(x, pd.DataFrame | Pasted)]
    if len({Path(file).resolve() for file in named}) < len(named):
        raise DataError("The same file is given twice, which would count its choices twice.")
    return [f"{path.stem} {at + 1}" for at, path in enumerate(paths)]


def assign(
    files: Sequence[Source], main: str, joins: Sequence[Join], known: Sequence[Path | Pasted] = ()
) -> Sources:
    """Tell which file is which, by how like the names in the recipe their names are.

    A table to join that is not given is looked for by name: beside the choices, then in `known`.
    """

    def likeness(file: Source, name: str) -> float:
        own, theirs = (Path(each).stem.lower() for each in (name_of(file), name))
        return SequenceMatcher(None, own, theirs).ratio() + (name_of(file) == name)

    joins = [join for join in joins if join.file]
    fits = [
        (likeness(file, join.file), -at, join.name)
        for at, file in enumerate(files)
        for join in joins
        if likeness(file, join.file) > max(0.6, likeness(file, main))
    ]
    others: dict[str, Source] = {}
    taken: dict[int, str] = {}
    for _, at, name in sorted(fits, reverse=True):
        if name not in others and -at not in taken:
            others[name], taken[-at] = files[-at], name
    choices = [file for at, file in enumerate(files) if at not in taken]
    if not choices:
        raise DataError(f"Give the file of choices{f', such as {main}' if main else ''}.")
    for join in joins:
        beside = [Path(x).parent / Path(join.file).name for x in Sources(choices).paths]
        places: list[Path | Pasted] = [*Sources(files).paths, *beside, *known]
        given = [x for x in places if x.name == join.file]
        if join.name not in others and (
            found := [x for x in given if isinstance(x, Pasted) or x.is_file()]
        ):
            others[join.name] = found[0]
    return replace(Sources(choices), others=others)
