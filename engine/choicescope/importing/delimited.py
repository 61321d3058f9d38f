"""From a delimited text file to its header and its columns of cells."""

import csv
import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd

from choicescope.arrays import Ints
from choicescope.errors import DataError
from choicescope.importing.cells import Cells
from choicescope.wording import counted

MOST_BYTES = 200_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
MOST_TITLE_ROWS = 100

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # the first that fits; nearly any bytes fit the last
_NOT_TEXT = {".xls", ".xlsx", ".xlsm", ".ods", ".numbers", ".dta", ".sav", ".rds", ".rdata"}
_SAVE_AS_CSV = "Save the table as CSV (UTF-8), and open that."


@dataclass(frozen=True, eq=False)
class Grid:
    header: list[str]
    columns: list[Cells]
    row_number: Ints  # as a spreadsheet shows it
    title_rows: int = 0
    points_expected: bool = True  # where no cell proves the decimal mark, 1.125 is near 1


def check_size(name: str, rows: int, columns: int) -> None:
    for size, most, noun in ((rows, MOST_ROWS, "row"), (columns, MOST_COLUMNS, "column")):
        if size > most:
            raise DataError(f"{name} has more than {counted(most, noun)}, which is the limit.")


def read_grid(path: Path) -> Grid:
    text = _text(path)
    separator, header_row = _find_header(text)
    # The csv module allows spaces before an opening quote, but not after a closing one.
    text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)

    places: dict[str, int] = defaultdict(count().__next__)
    codes, widths, numbers = array("i"), [], []
    header: list[str] = []
    above: list[tuple[int, list[str]]] = []
    number = 0
    try:
        for number, row in enumerate(_records(text, separator, strict=True), start=1):
            if number > MOST_ROWS + header_row or len(row) > MOST_COLUMNS:
                check_size(path.name, number - header_row, len(row))
            if not any(map(str.strip, row)):
                continue
            if number > header_row:
                codes.fromlist(list(map(places.__getitem__, row)))
                widths.append(len(row))
                numbers.append(number)
            elif number == header_row:
                header = [cell.strip() for cell in row]
            else:
                above.append((number, row))
    except csv.Error as error:
        raise DataError(
            f"Row {number + 1} of {path.name} cannot be split into cells ({error}). "
            'Look there for a stray quotation mark ("), or for a file that was cut off.'
        ) from None

    written = len(header)
    while header and not header[-1]:
        header.pop()
    if len(header) < 2:
        raise DataError(
            f"{path.name} has no header that names its columns, with commas, semicolons or tabs "
            f"between the names, in its first {MOST_TITLE_ROWS} rows."
        )
    suspects = above if "subject" in map(str.lower, header) else [*above, (header_row, header)]
    for number, row in suspects:
        if sum(cell.strip()[:1].isdigit() for cell in row) > len(header) / 2:
            raise DataError(
                f"Row {number} of {path.name} looks like data, but no header is above it. "
                "Start the table with a row that names its columns."
            )

    row_number, width = np.array(numbers, dtype=np.intp), np.array(widths, dtype=np.intp)
    usual = _usual_width(path.name, len(header), width, row_number)
    texts = np.array(list(places), dtype=object)
    columns = []
    for column in np.asarray(codes).reshape(len(width), usual).T:
        own, used = pd.factorize(column)
        columns.append(Cells.of(own, texts[used]))
    if any(any(cells.texts) for cells in columns[written:]):
        raise DataError(
            f"Rows of {path.name} have {usual} cells, but its header has {written}. Name every "
            "column, and put quotation marks round any cell that holds the separator."
        )
    header += [""] * (usual - len(header))
    return Grid(header, columns, row_number, len(above), points_expected=separator == ",")


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Choose a CSV file in it.")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise DataError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise DataError(
            f"{path} cannot be read: {error.strerror}. If another program has it open, close it."
        ) from None
    if len(content) > MOST_BYTES:
        raise DataError(f"{path.name} is larger than {MOST_BYTES // 10**6} MB, which is the limit.")
    # A table is nothing like prose, so the library's scores for prose are set aside.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=np.inf, enable_fallback=False)
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    text = str(match)
    if match is None or "\0" in text or text.startswith("<stata_dta>"):
        kind = f"a {path.suffix} file, " if path.suffix.lower() in _NOT_TEXT else ""
        raise DataError(f"{path.name} is {kind}not text that can be read. {_SAVE_AS_CSV}")
    if not text.strip():
        raise DataError(f"{path.name} is empty.")
    return text


def _records(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(text: str) -> tuple[str, int]:
    """The separator and the row that give the most names, at best with `subject` among them."""
    best, found = (False, 0), (",", 1)
    for separator in ",;\t":
        with suppress(csv.Error):  # a wrong separator may well make no sense of the quotes
            rows = islice(_records(text[:1_000_000], separator, strict=False), MOST_TITLE_ROWS)
            for number, row in enumerate(rows, start=1):
                names = [name for cell in row if (name := cell.strip().lower())[:1].isalpha()]
                score = ("subject" in names and len(names) > 2, len(names))
                if score > best:
                    best, found = score, (separator, number)
    return found


def _usual_width(name: str, named: int, width: Ints, row_number: Ints) -> int:
    """The cells in every row. Rows may all run past the header's last name, but not some."""
    usual = max(named, int(np.bincount(width, minlength=1).argmax()))
    if (ragged := width != usual).any():
        first = int(np.argmax(ragged))
        advice = (
            "The file may have been cut off, or a separator lost."
            if width[first] < usual
            else "Put quotation marks round any cell that holds the separator."
        )
        raise DataError(
            f"Rows of {name} should have {usual} cells, but {counted(int(ragged.sum()), 'row')} "
            f"cannot be lined up with the header (first: row {row_number[first]}, which has "
            f"{width[first]}). {advice}"
        )
    return usual
