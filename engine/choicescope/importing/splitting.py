"""Splitting delimited text into columns, with pandas, and with no Python string for each cell.

The first rows, which hold any title and header, are read as text. They show how each column of the
rest is best asked for. A column that then belies them is read again, as text.
"""

import csv
import io
import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicescope.arrays import Ints
from choicescope.importing.cells import MISSING, Cells
from choicescope.importing.columns import Parsed, Spelled
from choicescope.jobs import Job

BLOCK = 1 << 18  # characters
CHUNK = 1 << 19  # cells
HEAD = 200  # rows

# Any text; text short enough to compare as a 64-bit integer; and decimals.
_TEXT, _SHORT, _NUMBER = "object", "S8", "float64"
# pandas pads a short row with empty cells, so each line is given a last cell that shows its end.
_END = "\x1a\x01"
_NO_NUMBER = [_END, "NaN", *MISSING, *map(str.upper, MISSING)]
_IS_PLAIN = {
    mark: re.compile(rf"-?\d+([{mark}]\d*)?([eE][-+]?\d+)?", re.ASCII).fullmatch for mark in ".,"
}


@dataclass(frozen=True, eq=False)
class Split:
    columns: list[Spelled | Parsed]
    width: Ints  # the cells in each row
    broken: bool  # some cell holds a line break


class Splitter:
    """Reads at most `rows` rows of at most `widest` cells, or raises pandas' ParserError."""

    def __init__(self, text: str, separator: str, widest: int, rows: int) -> None:
        self._text, self._separator, self._rows = text, separator, rows
        first = self._read(0, [_TEXT] * (widest + 1), min(rows, HEAD), Job())
        self._head: list[list[str]] = [np.concatenate(column).tolist() for column in first]
        self._start = 0  # of the rest
        self._breaks = sum("".join(column).count("\n") for column in self._head)
        for _ in range(len(self._head[0]) + self._breaks):
            self._start = text.find("\n", self._start) + 1 or len(text)
        self._block: tuple[int, list[str]] = (-1, [])

    def split(self, job: Job) -> Split:
        plans = [_plan(column[HEAD // 2 :], self._separator) for column in self._head]
        mark = "." if "." in plans else ","  # pandas takes one for the whole file
        kinds = [_NUMBER if x == mark else _TEXT if x in ".," else x for x in plans]
        try:
            found = self._split(kinds, mark, job)
            if not (found.broken and _NUMBER in kinds):  # or a row's line could not be found
                return found
        except _NotNumbers:
            pass
        return self._split([_TEXT if kind == _NUMBER else kind for kind in kinds], mark, job)

    def _split(self, kinds: list[str], mark: str, job: Job) -> Split:
        size = len(self._head[0])
        rest = self._read(self._start, kinds, self._rows - size, job, mark)
        # pandas cuts a longer text to fit, so one that fills its last byte may have been cut.
        short = [at for at, kind in enumerate(kinds) if kind == _SHORT]
        if cut := [at for at in short if any(x.view("u1")[7::8].any() for x in rest[at])]:
            del rest
            return self._split([_TEXT if at in cut else x for at, x in enumerate(kinds)], mark, job)
        width = np.zeros(size + sum(map(len, rest[0])), dtype=np.intp)
        columns: list[Spelled | Parsed] = []
        broken = self._breaks > 0
        for at, head in enumerate(self._head):
            job.check()
            chunks = rest.pop(0)
            if kinds[at] == _NUMBER:
                numbers = np.concatenate([[_plain(text, mark) for text in head], *chunks])
                text, spell = partial(self._cell, at), partial(self._spelled, at)
                columns.append(Parsed(numbers, mark, text, spell))
                continue
            codes, texts = _distinct(np.concatenate(chunks))
            known = len(texts)
            texts += head
            if _END in "".join(texts):
                if _END in texts:
                    width[size:][codes == texts.index(_END)] = at
                broken = broken or any("\n" in text for text in texts)
                ending = self._separator + _END
                texts = [text.replace(ending, "").removesuffix(_END) for text in texts]
            if at < len(kinds) - 1:
                each = Spelled.of(np.arange(len(texts)), texts)
                codes = np.concatenate([each.codes[known:], each.codes.take(codes)])
                columns.append(Spelled(codes, each.texts))
        for at, head in enumerate(self._head):
            width[: len(head)][[text == _END for text in head]] = at
        for row in () if broken else np.flatnonzero(width == 0).tolist():  # it ended among numbers
            width[row] = max(1, len(self._line(row)))
        return Split(columns, width, broken)

    def _read(
        self, start: int, kinds: Sequence[str], rows: int, job: Job, mark: str = "."
    ) -> list[list[NDArray[Any]]]:
        """Each column from that character on, in chunks."""
        if not rows or start == len(self._text):
            return [[np.zeros(0, dtype=kind)] for kind in kinds]
        # A first line in full stops pandas from taking the cells of a long row for an index.
        first = self._separator.join([_END] * (len(kinds) - 1)) + "\n"
        feed = _Feed(
            chain([first], _blocks(self._text, self._separator, start)), self._separator, job
        )
        numbers = [at for at, kind in enumerate(kinds) if kind == _NUMBER]
        parts: list[list[NDArray[Any]]] = [[] for _ in kinds]
        try:
            with pd.read_csv(
                cast(Any, feed),
                sep=self._separator,
                decimal=mark if numbers else ".",
                names=range(len(kinds)),
                dtype=dict(enumerate(map(np.dtype, kinds))),
                keep_default_na=False,
                na_values=cast(Any, dict.fromkeys(numbers, _NO_NUMBER)),
                na_filter=bool(numbers),
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=max(CHUNK // len(kinds), HEAD),
                nrows=rows + 1,
            ) as frames:
                for frame in frames:
                    for part, kind, (_, column) in zip(parts, kinds, frame.items(), strict=True):
                        part.append(column.to_numpy(dtype=kind))
        except ValueError as error:
            job.check()
            if numbers and not isinstance(error, pd.errors.ParserError):
                raise _NotNumbers from None
            raise
        for chunk in (chunk for at in numbers for chunk in parts[at]):
            # pandas reads a chunk of nothing but TRUE and FALSE as 1 and 0.
            truths = np.count_nonzero((chunk == 0) | (chunk == 1))
            if truths and truths + np.count_nonzero(np.isnan(chunk)) == len(chunk):
                raise _NotNumbers
        return [[part[0][1:], *part[1:]] for part in parts]

    def _spelled(self, column: int) -> Spelled:
        return self._as_text[column].spelled

    @cached_property
    def _as_text(self) -> list[Spelled | Parsed]:
        return self._split([_TEXT] * len(self._head), ".", Job()).columns

    def _cell(self, column: int, row: int) -> str:
        if row < HEAD:
            return self._head[column][row].removesuffix(_END).strip()
        cells = self._line(row)
        return cells[column].strip() if column < len(cells) else ""

    def _line(self, row: int) -> list[str]:
        """A row's cells, where every row is one line."""
        spans, firsts = self._index
        wanted, (at, lines) = bisect_right(firsts, row) - 1, self._block
        if at != wanted:
            lines = self._text[slice(*spans[wanted])].split("\n")
            self._block = wanted, lines
        return next(records(lines[row - firsts[wanted]], self._separator, strict=False), [])

    @cached_property
    def _index(self) -> tuple[list[tuple[int, int]], list[int]]:
        spans = list(_spans(self._text, 0))
        return spans, [0, *accumulate(self._text.count("\n", *span) for span in spans[:-1])]


class _NotNumbers(Exception):
    """A column that began with plain numbers holds something else further down."""


def _plan(texts: Sequence[str], separator: str) -> str:
    """How to ask for a column that starts so: as a kind of text, or by its decimal mark."""
    distinct = {text.strip() for text in texts} - {_END}
    if len(distinct) > HEAD / 5:
        for mark in Cells.of(np.zeros(0, dtype=np.intp), distinct).marks - {separator}:
            if not any(math.isinf(_plain(text, mark)) for text in distinct):
                return mark
    return _SHORT if all(len(text.encode()) < 8 for text in texts) else _TEXT


def _plain(text: str, mark: str) -> float:
    if _IS_PLAIN[mark](text := text.strip()):
        return float(text.replace(",", "."))
    return math.nan if text.lower() in MISSING or text == _END else math.inf


def _distinct(rest: NDArray[Any]) -> tuple[Ints, list[str]]:
    if rest.dtype == _SHORT:
        codes, found = pd.factorize(rest.view(np.uint64), size_hint=1024)
        texts = [text.decode() for text in found.view(_SHORT).tolist()]
    else:
        codes, found = pd.factorize(rest)
        texts = found.tolist()
    return codes, texts


class _Feed(io.BufferedIOBase):
    """Hands the text to pandas a block at a time, so that reading can be cancelled."""

    def __init__(self, blocks: Iterator[str], separator: str, job: Job) -> None:
        self._blocks, self._job = blocks, job
        self._ending = f"{separator}{_END}\n".encode()

    def read(self, size: int | None = -1) -> bytes:
        self._job.check()
        return next(self._blocks, "").encode().replace(b"\n", self._ending)


def _spans(text: str, start: int) -> Iterator[tuple[int, int]]:
    while start < len(text):
        stop = text.find("\n", start + BLOCK) + 1 or len(text)
        yield start, stop
        start = stop


def _blocks(text: str, separator: str, start: int = 0) -> Iterator[str]:
    """Whole lines. Where spaces separate cells, a run of them counts as one."""
    for span in _spans(text, start):
        block = text[slice(*span)]
        if separator == " ":
            block = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", block))
        yield block if block.endswith("\n") else block + "\n"


def records(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    # The csv module allows spaces before an opening quote, but not after a closing one.
    trailing = re.compile(rf'" +(?=[{re.escape(separator)}\n])')
    blocks = (trailing.sub('"', block) for block in _blocks(text, separator))
    lines = (line for block in blocks for line in io.StringIO(block))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
