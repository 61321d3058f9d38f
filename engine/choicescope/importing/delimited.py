"""From delimited text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any, cast

import numpy as np
import pandas as pd

from choicescope.errors import DataError
from choicescope.importing import grids
from choicescope.importing.cells import Cells
from choicescope.importing.grids import Grid, check_size, find_header, names_in
from choicescope.jobs import Job

# Where two fit equally, the first is taken: commas and spaces also stand inside cells.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # the first that fits; nearly any bytes fit the last
# pandas pads a short row with empty cells, so each line is given a last cell that shows its end.
_END = "\x1a\x01"
_BLOCK = 1 << 18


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


def text_grid(text: str, name: str, separator: str, job: Job, most_rows: int | None) -> Grid:
    if not text or text.isspace():
        raise DataError(f"{name} is empty.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator = separator or _find_separator(text)
    widest = max(map(len, _sample(text, separator)), default=1)
    check_size(name, 0, widest)
    # One row past the limits is enough to refuse the file.
    limit = min(grids.MOST_ROWS, grids.MOST_CELLS // widest) + grids.MOST_TITLE_ROWS + 1
    if not most_rows and '"' not in text:
        check_size(name, text.count("\n") - grids.MOST_TITLE_ROWS, 1)
    try:
        frame = _parse(text, separator, widest, job, most_rows or limit)
    except pd.errors.ParserError:
        job.check()
        widest = _widest(text, name, separator, job)
        frame = _parse(text, separator, widest, job, most_rows or limit)
    if len(frame) == limit:
        check_size(name, limit, widest)

    width = np.zeros(len(frame), dtype=np.int16)
    columns, broken = [], False
    for place in range(widest + 1):
        job.check()
        column = frame[place]
        if column.dtype == object:
            codes, distinct = pd.factorize(column.to_numpy())
            texts = distinct.tolist()
        else:
            codes, texts = np.asarray(column.cat.codes), column.cat.categories.tolist()
        if _END in texts:
            width[codes == texts.index(_END)] = place
            texts[texts.index(_END)] = ""
        if _END in "".join(texts):
            broken, texts = True, [each.replace(separator + _END, "") for each in texts]
        columns.append(Cells.of(codes, texts))
    if broken and not most_rows:  # a cell holds a line break, or two stray quotes have met
        _widest(text, name, separator, job)
    return Grid(
        columns[:-1],
        np.arange(1, len(width) + 1),
        width=width.astype(np.intp),
        points_expected=separator == ",",
        format=f"Text, with {SEPARATORS.get(separator, separator)} between cells",
    )


class _Feed(io.TextIOBase):
    """Hands the text to pandas a block at a time, so that reading can be cancelled."""

    def __init__(self, blocks: Iterator[str], separator: str, job: Job) -> None:
        self._blocks, self._job = blocks, job
        self._ending = f"{separator}{_END}\n"

    def read(self, size: int | None = -1) -> str:
        self._job.check()
        return next(self._blocks, "").replace("\n", self._ending)


def _blocks(text: str, separator: str) -> Iterator[str]:
    """Whole lines. Where spaces separate cells, a run of them counts as one."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        block, start = text[start:stop].removesuffix("\n") + "\n", stop
        if separator == " ":
            block = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", block))
        yield block


def _parse(text: str, separator: str, widest: int, job: Job, rows: int) -> pd.DataFrame:
    # A first line of words stops pandas taking any column for numbers, and 007 for 7.
    blocks = chain([separator.join([_END] * widest) + "\n"], _blocks(text, separator))
    # Categories are the quicker, unless nearly every cell differs.
    columns = zip_longest(*_sample(text, separator))
    varied = {at for at, cells in enumerate(columns) if len(set(cells)) > 0.9 * len(cells)}
    return pd.read_csv(
        cast(Any, _Feed(blocks, separator, job)),
        sep=separator,
        names=range(widest + 1),
        dtype={at: object if at in varied else "category" for at in range(widest + 1)},
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        nrows=rows + 1,
    ).iloc[1:]


def _records(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    # The csv module allows spaces before an opening quote, but not after a closing one.
    trailing = re.compile(rf'" +(?=[{re.escape(separator)}\n])')
    blocks = (trailing.sub('"', block) for block in _blocks(text, separator))
    lines = (line for block in blocks for line in io.StringIO(block))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _sample(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a wrong separator may well make no sense of the quotes
        rows.extend(islice(_records(text, separator, strict=False), 2 * grids.MOST_TITLE_ROWS))
    return rows


def _find_separator(text: str) -> str:
    """The one that gives a header with `subject`, or else the most rows of one length."""

    def score(separator: str) -> tuple[bool, float]:
        rows = [row for row in _sample(text, separator) if any(map(str.strip, row))]
        header = find_header(rows)
        names = [] if header is None else names_in(rows[header])
        alike = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        return "subject" in names and len(names) > 2, alike / max(1, len(rows))

    scores = {each: score(each) for each in SEPARATORS if each in text[:_BLOCK] and each != " "}
    if max(scores.values(), default=(False, 0)) < (False, 0.5):
        scores[" "] = score(" ")
    return max(scores, key=scores.__getitem__)


def _widest(text: str, name: str, separator: str, job: Job) -> int:
    """The cells in the longest row. Unlike pandas, the csv module objects to stray quotes."""
    number = widest = 0
    try:
        for number, row in enumerate(_records(text, separator, strict=True), start=1):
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
