"""A column of cells as text, and the numbers that the text spells."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicescope.arrays import Bools, Floats, Ints
from choicescope.importing.columns import Parsed, Spelled, narrow
from choicescope.importing.problems import Place

# How spreadsheets, R, pandas and Stata write a missing number or choice, in lower case.
MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "nan", "null", ".", *(f".{letter}" for letter in ascii_lowercase)}
)

_SPACES = " \u00a0\u202f'\u2019"  # these only ever group thousands
_GROUPING = {".": "," + _SPACES, ",": "." + _SPACES}
_SPELLING = {
    mark: rf"[-+\u2212]?(?=[{mark}]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+)"
    rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+| *%)?"
    for mark, grouping in _GROUPING.items()
}
_IS_NUMBER = {mark: re.compile(form, re.ASCII).fullmatch for mark, form in _SPELLING.items()}
_IS_PLAIN = re.compile(r"-?\d+\.?\d*", re.ASCII).fullmatch
_FRACTION = re.compile(r"(\d{1,9}) ?/ ?([1-9]\d{0,8})", re.ASCII).fullmatch
# These two search all of a column's texts at once, a line each.
_TWOFOLD = re.compile(r"^[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}(?:[eE][-+]?\d+| *%)?$", re.ASCII | re.M)
_PROVES = {
    mark: re.compile(rf"^(?!{_SPELLING[other]}$){_SPELLING[mark]}$", re.ASCII | re.M)
    for mark, other in (".,", ",.")
}
_TO_PYTHON = {
    mark: str.maketrans({"\u2212": "-", mark: ".", "%": "e-2", **dict.fromkeys(grouping)})
    for mark, grouping in _GROUPING.items()
}


def _nowhere(row: int) -> Place | None:
    return None


class _Counting(Sequence[str]):
    """'1', '2', '3', ..., spelled only if asked for."""

    def __init__(self, size: int) -> None:
        self._numbers = range(1, size + 1)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, at: Any) -> Any:
        return str(self._numbers[at])

    def __iter__(self) -> Iterator[str]:
        return map(str, self._numbers)


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells are text, so that 007 stays 007, however the `body` holds them."""

    body: Spelled | Parsed
    settled: Mapping[str, str] = field(default_factory=dict)  # the mark of a text such as 1,500
    labels: Mapping[str, str] = field(default_factory=dict)  # Stata's or SPSS's, by text
    name: str = ""  # as the file writes it
    about: str = ""  # the variable's label
    place: Callable[[int], Place | None] = _nowhere  # where a row's cell came from
    joined_row: Ints | None = None  # in a column from a joined table, each cell's row there

    @classmethod
    def of(cls, codes: Ints, texts: Iterable[str], typed: Iterable[str] = ()) -> "Cells":
        """From texts that may repeat. Those `typed` were numbers, and so are never in doubt."""
        settled = dict.fromkeys(_TWOFOLD.findall("\n".join(typed)), ".")
        return cls(Spelled.of(codes, texts), settled)

    @classmethod
    def of_series(cls, series: "pd.Series[Any]") -> "Cells":
        try:
            codes, values = pd.factorize(series, use_na_sentinel=False)
        except TypeError:  # lists and the like, which cannot be hashed
            codes, values = pd.factorize(series.astype(str), use_na_sentinel=False)
        texts = ["" if pd.isna(value) is True else spell(value) for value in values.array]
        typed = [text for text, at in zip(texts, values, strict=True) if not isinstance(at, str)]
        return cls.of(codes, texts, typed)

    @classmethod
    def of_numbers(cls, numbers: Floats) -> "Cells":
        """To 13 digits, so that 1 - 0.7 is the 0.3 that a person would have typed."""
        codes, values = pd.factorize(numbers, use_na_sentinel=False)
        texts = ["" if math.isnan(value) else f"{value:.13g}" for value in values.tolist()]
        return cls.of(codes, texts, texts)

    @classmethod
    def repeated(cls, text: str, rows: int) -> "Cells":
        return cls.of(np.zeros(rows, dtype=np.int8), [text], [text])

    @classmethod
    def counting(cls, rows: int) -> "Cells":
        return cls(Spelled(np.arange(rows, dtype=narrow(rows)), _Counting(rows)))

    @classmethod
    def stacked(cls, parts: Sequence["Cells"]) -> "Cells":
        """One under another."""
        starts = np.cumsum([0, *(len(part.texts) for part in parts)], dtype=np.int32)
        codes = np.concatenate([part.codes + at for part, at in zip(parts, starts, strict=False)])
        whole = cls.of(codes, (text for part in parts for text in part.texts))
        marks: dict[str, set[str]] = {}
        for part in parts:
            for text in part.twofold:
                marks.setdefault(text, set()).update(part._known.get(text, ".,"))
        firsts = np.cumsum([0, *(len(part.codes) for part in parts)])
        places = [part.place for part in parts]

        def place(row: int) -> Place | None:
            at = int(np.searchsorted(firsts, row, side="right")) - 1
            return places[at](row - int(firsts[at]))

        return replace(
            whole,
            settled={text: min(found) for text, found in marks.items() if len(found) == 1},
            labels=parts[0].labels if all(x.labels == parts[0].labels for x in parts) else {},
            name=next((part.name for part in parts if part.name), ""),
            about=parts[0].about,
            place=place,
        )

    @property
    def codes(self) -> Ints:
        """For each row, its place in `texts`."""
        return self.body.spelled.codes

    @property
    def texts(self) -> Sequence[str]:
        return self.body.spelled.texts

    def take(self, rows: Ints) -> "Cells":
        source = self.place
        joined = None if self.joined_row is None else self.joined_row[rows]
        body = self.body.take(rows)
        return replace(self, body=body, place=lambda row: source(int(rows[row])), joined_row=joined)

    def recoded(self, texts: Iterable[str]) -> "Cells":
        """With each of its texts replaced."""
        return replace(
            Cells.of(self.codes, texts),
            name=self.name,
            place=self.place,
            joined_row=self.joined_row,
        )

    def divided(self) -> "Cells":
        """With 1/3 as a number. Only for probabilities: elsewhere it may be a date or a label."""
        if isinstance(self.body, Parsed) or not any(map(_FRACTION, self.texts)):
            return self
        parts = [(text, _FRACTION(text)) for text in self.texts]
        texts = [spell(int(x[1]) / int(x[2])) if x else text for text, x in parts]
        new = Cells.of(self.codes, texts, (x for x, y in zip(texts, parts, strict=True) if y[1]))
        return replace(self, body=new.body, settled={**new.settled, **self.settled})

    def worded(self) -> "Cells":
        """Labels in place of codes, if every code has a label of its own."""
        if not self.labels:
            return self
        words = [text if text.lower() in MISSING else self.labels.get(text) for text in self.texts]
        whole = None not in words and len(set(words)) == len(words)
        return self.recoded(map(str, words)) if whole else self

    def text(self, row: int) -> str:
        return self.body.text(row)

    def rows(self) -> NDArray[np.object_]:
        return np.array(list(self.texts), dtype=object)[self.codes]

    @property
    def variety(self) -> int:
        """It has at least this many different texts."""
        body = self.body
        return len(pd.unique(body.numbers) if isinstance(body, Parsed) else body.texts)

    @property
    def blank(self) -> bool:
        if isinstance(self.body, Parsed) and not self.missing.all():
            return False
        return not any(self.texts)

    @property
    def empty(self) -> Bools:
        if isinstance(self.body, Parsed):
            empty = self.missing
            empty[empty] = [not self.text(row) for row in np.flatnonzero(empty).tolist()]
            return empty
        if "" not in self.texts:
            return np.zeros(len(self.codes), dtype=bool)
        return np.asarray(self.codes == self.texts.index(""))

    @cached_property
    def absent(self) -> Bools:
        """For each text, whether it says that the value is missing."""
        return np.fromiter(map(MISSING.__contains__, map(str.lower, self.texts)), dtype=bool)

    @property
    def missing(self) -> Bools:
        if isinstance(self.body, Parsed):
            return np.isnan(self.body.numbers)
        return self._flagged(self.absent)

    @property
    def numbers(self) -> Floats:
        """Each row's number, or NaN. Read-only, as it may be the column's own."""
        body = self.body
        numbers = body.numbers if isinstance(body, Parsed) else self.values.take(body.codes)
        numbers.flags.writeable = False
        return numbers

    def number(self, row: int) -> float:
        body = self.body
        return float(
            body.numbers[row] if isinstance(body, Parsed) else self.values[body.codes[row]]
        )

    @property
    def wordy(self) -> Bools:
        """For each row, whether it is neither a number nor missing."""
        if isinstance(self.body, Parsed):
            return np.isinf(self.body.numbers)
        return self._flagged(np.isnan(self.values) & ~self.absent)

    def _flagged(self, texts: Bools) -> Bools:
        return texts.take(self.codes) if texts.any() else np.zeros(len(self.body), dtype=bool)

    @property
    def _known(self) -> Mapping[str, str]:
        if isinstance(self.body, Parsed):
            return dict.fromkeys(self.twofold, self.body.mark)
        return self.settled

    @cached_property
    def twofold(self) -> list[str]:
        """The texts, such as 1,500, that are a number under either decimal mark."""
        return _TWOFOLD.findall("\n".join(self.texts))

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves, as 0,5 and 1.25 do but 1.250 does not."""
        if isinstance(self.body, Parsed):
            return {self.body.mark}
        lines = "\n".join(self.texts)
        return {mark for mark in ".," if mark in lines and _PROVES[mark].search(lines)}

    @cached_property
    def values(self) -> Floats:
        """Each text's number, or NaN."""
        marks = self._known
        values = np.array([_read(text, marks.get(text, ".,")) for text in self.texts], dtype=float)
        return np.where(np.isfinite(values), values, np.nan)

    @property
    def unsettled(self) -> Bools:
        """For each row, whether it could be two numbers."""
        if isinstance(self.body, Parsed) or not (open_ := set(self.twofold) - self.settled.keys()):
            return np.zeros(len(self.body), dtype=bool)
        return self._flagged(np.array([text in open_ for text in self.texts]))


def spell(value: object) -> str:
    """Python's shortest spelling of a float reads back exactly. The id 7.0 is 7."""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _read(text: str, marks: str) -> float:
    if marks != "," and _IS_PLAIN(text):
        return float(text)
    for mark in marks:
        if _IS_NUMBER[mark](text):
            return float(text.translate(_TO_PYTHON[mark]))
    return math.nan
