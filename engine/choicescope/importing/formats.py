"""Opening a file of any format. Its first bytes say which, so a wrong extension does no harm."""

import bz2
import gzip
import io
import lzma
import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from choicescope.errors import ChoicescopeError, DataError
from choicescope.importing import grids, platforms
from choicescope.importing.cells import spell
from choicescope.importing.delimited import decode, plain_lines, text_grid
from choicescope.importing.grids import Grid, check_size, frame_grid, pick_part, rows_grid
from choicescope.importing.merged import fill_merged
from choicescope.jobs import Job

ALIKE = "*"  # every sheet with the first one's columns. No sheet can have this name

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, b"\xfd7zXZ": lzma}


@dataclass(frozen=True)
class Pasted:
    """A table copied from a spreadsheet, or the bytes of a file that a project keeps."""

    text: str | bytes = field(repr=False)
    name: str = "Pasted table"

    def __post_init__(self) -> None:
        if isinstance(self.text, str):  # a clipboard can hold half of a character
            object.__setattr__(self, "text", self.text.encode(errors="replace").decode())


Source = str | os.PathLike[str] | pd.DataFrame | Pasted


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is left unsaid is told from the file."""

    part: str = ""  # the sheet, z-Tree table, oTree app or R object; or in a recipe `ALIKE`
    header: int | None = None  # the row that names the columns, or 0 if none does
    separator: str = ""
    decimal: str = ""  # the mark in numbers such as 1,500

    def __post_init__(self) -> None:
        if len(self.separator) > 1 or self.separator in ('"', "\n") or not self.separator.isascii():
            raise DataError(f"{self.separator!r} cannot be the separator. Give one such as ';'.")
        if self.decimal not in ("", ".", ","):
            raise DataError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")


def name_of(source: Source) -> str:
    if isinstance(source, pd.DataFrame):
        return "The data frame"
    return source.name if isinstance(source, Pasted) else Path(source).name


def read_grid(
    source: Source, name: str, reading: Reading, job: Job, most_rows: int | None = None
) -> Grid:
    """The rows of data, under their header. `most_rows` stops early, for a preview."""
    if isinstance(source, pd.DataFrame):
        grid = frame_grid(source, name)
    elif not isinstance(source, Pasted):
        grid = _file(_content(Path(source)), name, reading, job, most_rows)
    elif isinstance(source.text, bytes):
        grid = _file(source.text, name, reading, job, most_rows)
    else:
        grid = _text(plain_lines(source.text), name, reading, job, most_rows)
    survey = platforms.qualtrics(grid, name) if reading.header in (None, 1) else None
    grid = survey or grids.with_header(grid, name, reading.header)
    check_size(name, len(grid.row_number), len(grid.columns))
    return platforms.otree(grid, name, reading.part)


def _file(content: bytes, name: str, reading: Reading, job: Job, most_rows: int | None) -> Grid:
    content = _unpacked(content, name, job)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        with _damaged(name, "an Excel or ODS workbook", job):
            return _workbook(content, name, reading.part, job, most_rows)
    if re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01|\$FL[23]@", content):
        maker = "SPSS" if content.startswith(b"$") else "Stata"
        with _damaged(name, f"a file from {maker}", job):
            return _labelled(content, name, maker, job, most_rows)
    if re.match(rb"(RDX[23]\n)?X\n\0", content):
        with _damaged(name, "a file from R", job):
            return _r(content, name, reading.part, job)
    text = decode(content, name)
    del content
    text = plain_lines(text)  # here, so that a large file's first text is let go
    return _text(text, name, reading, job, most_rows)


def _text(text: str, name: str, reading: Reading, job: Job, most_rows: int | None) -> Grid:
    if platforms.is_ztree(text):
        return platforms.ztree(text, name, reading.part, job)
    return text_grid(text, name, reading.separator, job, most_rows)


def _content(path: Path) -> bytes:
    if path.name.startswith(("~$", ".~lock.")):
        raise DataError(f"{path.name} is only a spreadsheet's lock file. Open the workbook itself.")
    try:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Choose a file in it.")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            too_large = size > grids.MOST_BYTES
            content = b"" if too_large else file.read(-1 if size else grids.MOST_BYTES + 1)
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise DataError(
            f"{path} cannot be read: {error.strerror}. If Excel or another program has it open, "
            "close it."
        ) from None
    if too_large or len(content) > grids.MOST_BYTES:
        raise _too_large(f"{path.name} is", grids.MOST_BYTES)
    return content


def _too_large(start: str, most: int) -> DataError:
    return DataError(f"{start} larger than {most // 10**6:,} MB, which is the limit.")


@contextmanager
def _damaged(name: str, kind: str, job: Job) -> Iterator[None]:
    """Each library fails in its own ways on a broken file."""
    try:
        yield
    except ChoicescopeError:
        raise
    except Exception as error:
        job.check()
        raise DataError(
            f"{name} starts like {kind}, but cannot be read ({str(error)[:100]}). It may be cut "
            "off, damaged, too large or locked by a password. Copy it again, or save it as CSV."
        ) from None


def _unpacked(content: bytes, name: str, job: Job) -> bytes:
    """R compresses its files."""
    for start, library in _PACKED.items():
        if re.match(start, content):
            with (
                _damaged(name, "a compressed file", job),
                library.open(io.BytesIO(content)) as file,
            ):
                content = file.read(grids.MOST_BYTES + 1)
            if len(content) > grids.MOST_BYTES:
                raise _too_large(f"{name}, unpacked, is", grids.MOST_BYTES)
            break
    return content


def _workbook(content: bytes, name: str, part: str, job: Job, most_rows: int | None) -> Grid:
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

    merges = True
    if content.startswith(b"PK"):
        _check_archive(content, name, job)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            merges = "content.xml" not in archive.namelist()  # the library lists none in ODS
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    parts = tuple(x.name for x in book.sheets_metadata if x.typ == SheetTypeEnum.WorkSheet)
    load = lru_cache(1)(partial(book.get_sheet_by_name, load_merged_cells=merges))
    if not part:
        part = next((each for each in parts if load(each).height), "")
    part = pick_part(name, parts, part)
    sheet = load(part)
    check_size(name, sheet.height - grids.MOST_TITLE_ROWS, sheet.width)
    rows = []
    lines: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())
    for row in islice(lines, most_rows):
        job.check()
        # An error such as #DIV/0! is shown as it is, not taken for an empty cell.
        rows.append([x.value if type(x) is CellError else _untrue(x) for x in row])
    if merges and rows and sheet.end:
        fill_merged(rows, sheet.merged_cell_ranges, sheet.end[1] + 1 - len(rows[0]))
    return replace(
        rows_grid(rows), format="Workbook", parts=parts, part=part, points_expected=False
    )


def _untrue(value: object) -> object:
    """Python holds True equal to 1, and would merge the two."""
    return str(value).upper() if type(value) is bool else value


def _check_archive(content: bytes, name: str, job: Job) -> None:
    """The library lays a sheet out in full, so one far-off cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > grids.MOST_UNPACKED:
            raise _too_large(f"{name}, unpacked, is", grids.MOST_UNPACKED)
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            _check_room(archive.getinfo(member).file_size, name)
            rows = columns = 0
            with archive.open(member) as file:
                block = file.read(1 << 20)
                stated = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', block)
                if stated and np.prod(_extent(stated)) <= grids.MOST_CELLS:
                    continue
                while block:  # the stated size counts cells that are only formatted
                    job.check()
                    found = _extent(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', block))
                    rows, columns = max(rows, found[0]), max(columns, found[1])
                    check_size(name, rows, columns)
                    block = file.read(1 << 20)


def _check_room(sheet_bytes: int, name: str) -> None:
    """The library ends the whole process if it is refused memory, so ask for that first.

    A cell takes 24 bytes or more as Excel writes it, and up to 112 while it is read.
    """
    try:
        np.empty(5 * sheet_bytes, np.uint8)
    except MemoryError:
        raise DataError(
            f"There is not enough memory for {name}, which has a sheet of "
            f"{sheet_bytes // 10**6:,} MB unpacked. Save that sheet as CSV."
        ) from None


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    last = max({letters for letters, _ in cells}, key=lambda x: (len(x), x), default=b"")
    columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
    return int(cells[-1][1]) if cells else 0, columns


class _Watched(io.BytesIO):
    """Ends early once the job is cancelled. Being Python, it also lets other threads run."""

    job: Job

    def read(self, size: int | None = -1) -> bytes:
        try:
            self.job.check()
        except ChoicescopeError:
            return b""
        return super().read(size)


def _labelled(content: bytes, name: str, maker: str, job: Job, most_rows: int | None) -> Grid:
    import pyreadstat

    def read(**options: Any) -> Any:
        file = _Watched(content)
        file.job = job
        if maker == "SPSS":
            return pyreadstat.read_sav(file, **options)
        return pyreadstat.read_dta(file, user_missing=True, **options)

    about = read(metadataonly=True)[1]
    check_size(name, about.number_rows or 0, about.number_columns)
    frame, about = read(row_limit=most_rows or grids.MOST_ROWS + 1)
    job.check()
    for column, stored in about.readstat_variable_types.items():
        # Single precision is spelled by its own shortest digits: 93.6, not 93.59999847.
        number: Any = np.float32 if stored == "float" else float
        if column in about.missing_user_values:
            frame[column] = pd.Series([_code(x, number) for x in frame[column]], dtype=object)
        elif frame[column].dtype == float:
            frame[column] = frame[column].astype(number)
    grid = frame_grid(frame, name)
    columns = [
        replace(
            cells,
            about=about.column_names_to_labels.get(column) or "",
            labels={
                spell(_code(code, float) if maker == "Stata" else code): str(label)
                for code, label in about.variable_value_labels.get(column, {}).items()
            },
        )
        for column, cells in zip(frame.columns, grid.columns, strict=True)
    ]
    return replace(grid, columns=columns, format=maker)


def _code(value: object, number: Any) -> object:
    """Stata's extended missing value .a comes as 'a'."""
    if isinstance(value, str):
        return f".{value}"
    return float(str(number(value))) if isinstance(value, float) else value


def _r(content: bytes, name: str, part: str, job: Job) -> Grid:
    import rdata

    single = not content.startswith(b"RDX")
    # About classes, such as tibbles, that it reads as frames. catch_warnings is not thread-safe.
    warnings.filterwarnings("ignore", "Missing constructor", module="rdata")
    parsed = rdata.parser.parse_data(content, extension=".rds" if single else ".rda")
    job.check()
    found = rdata.conversion.convert(parsed, default_encoding="utf-8")
    objects = found if isinstance(found, dict) else {"": found}
    frames = {str(key): x for key, x in objects.items() if isinstance(x, pd.DataFrame)}
    if not frames:
        raise DataError(f"{name} holds no data frame. In R, save as.data.frame() of the table.")
    part = pick_part(name, list(frames), part)
    return replace(frame_grid(frames[part], name), format="R", parts=tuple(frames), part=part)
