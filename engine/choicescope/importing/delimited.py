"""From delimited text to a grid of cells."""

import csv
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from choicescope.errors import DataError
from choicescope.importing import grids
from choicescope.importing.cells import Cells
from choicescope.importing.grids import Grid, check_size, find_header, names_in
from choicescope.importing.splitting import BLOCK, Splitter, records
from choicescope.jobs import Job

# Where two fit equally, the first is taken: commas and spaces also stand inside cells.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # the first that fits; nearly any bytes fit the last


def decode(content: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # A table is nothing like prose, so the library's scores for prose are set aside.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=np.inf, enable_fallback=False)
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    text = str(match)
    if match is None or "\0" in text:
        raise DataError(
            f"{name} is not text, nor an Excel, ODS, Stata, SPSS or R file. "
            "Save the table as CSV (UTF-8), and open that."
        )
    return text


def plain_lines(text: str) -> str:
    """With one kind of line ending."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_grid(text: str, name: str, separator: str, job: Job, most_rows: int | None) -> Grid:
    if not text or text.isspace():
        raise DataError(f"{name} is empty.")
    separator = separator or _find_separator(text)
    widest = max(map(len, _sample(text, separator)), default=1)
    check_size(name, 0, widest)
    # One row past the limits is enough to refuse the file.
    limit = min(grids.MOST_ROWS, grids.MOST_CELLS // widest) + grids.MOST_TITLE_ROWS + 1
    likely = text.count("\n", 0, BLOCK) * max(1, len(text) / BLOCK)
    if not most_rows and likely > grids.MOST_ROWS and '"' not in text:
        check_size(name, text.count("\n") - grids.MOST_TITLE_ROWS, 1)
    try:
        found = Splitter(text, separator, widest, most_rows or limit).split(job)
    except pd.errors.ParserError:
        job.check()
        widest = _widest(text, name, separator, job)
        found = Splitter(text, separator, widest, most_rows or limit).split(job)
    if len(found.width) == limit:
        check_size(name, limit, widest)
    if found.broken and not most_rows:  # a cell holds a line break, or two stray quotes have met
        _widest(text, name, separator, job)
    return Grid(
        [Cells(column) for column in found.columns],
        np.arange(1, len(found.width) + 1),
        width=found.width,
        points_expected=separator == ",",
        format=f"Text, with {SEPARATORS.get(separator, separator)} between cells",
    )


def _sample(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a wrong separator may well make no sense of the quotes
        rows.extend(islice(records(text, separator, strict=False), 2 * grids.MOST_TITLE_ROWS))
    return rows


def _find_separator(text: str) -> str:
    """The one that gives a header with `subject`, or else the most rows of one length."""

    def score(separator: str) -> tuple[bool, float]:
        rows = [row for row in _sample(text, separator) if any(map(str.strip, row))]
        header = find_header(rows)
        names = [] if header is None else names_in(rows[header])
        alike = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        return "subject" in names and len(names) > 2, alike / max(1, len(rows))

    scores = {each: score(each) for each in SEPARATORS if each in text[:BLOCK] and each != " "}
    if max(scores.values(), default=(False, 0)) < (False, 0.5):
        scores[" "] = score(" ")
    return max(scores, key=scores.__getitem__)


def _widest(text: str, name: str, separator: str, job: Job) -> int:
    """The cells in the longest row. Unlike pandas, the csv module objects to stray quotes."""
    number = widest = 0
    try:
        for number, row in enumerate(records(text, separator, strict=True), start=1):
            job.check()
            if len(row) > widest:
                widest = len(row)
                check_size(name, number, widest)
    except csv.Error as error:
        raise DataError(
            f"Row {number + 1} of {name} cannot be split into cells ({error}). "
            'Look there for a stray quotation mark ("), or for a file that was cut off.'
        ) from None
    check_size(name, number - grids.MOST_TITLE_ROWS, widest)
    return widest
