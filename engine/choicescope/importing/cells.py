"""A column of cells as text, and the numbers that the text spells."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicescope.arrays import Bools, Floats, Ints

# How spreadsheets, R, pandas and Stata write a missing number or choice, in lower case.
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "."})

_SPACES = " \u00a0\u202f'\u2019"  # these only ever group thousands
_GROUPING = {".": "," + _SPACES, ",": "." + _SPACES}
_SPELLING = {
    mark: re.compile(
        rf"[-+\u2212]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{grouping}]\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, grouping in _GROUPING.items()
}
_TO_PYTHON = {
    mark: str.maketrans({"\u2212": "-", mark: ".", **dict.fromkeys(grouping)})
    for mark, grouping in _GROUPING.items()
}


@dataclass(frozen=True, eq=False)
class Cells:
    """Each distinct text is kept, and read as a number, only once: experiments repeat a lot."""

    codes: Ints  # for each row, its place in `texts`
    texts: tuple[str, ...]  # without the spaces around them
    typed: frozenset[str] = frozenset()  # texts made from a data frame's numbers: never in doubt

    @classmethod
    def of(cls, codes: Ints, texts: Iterable[str], typed: Iterable[str] = ()) -> "Cells":
        """From texts that may repeat, or differ only in the spaces around them."""
        places: dict[str, int] = {}
        merged = [places.setdefault(text.strip(), len(places)) for text in texts]
        return cls(np.array(merged, dtype=np.intp)[codes], tuple(places), frozenset(typed))

    @classmethod
    def of_series(cls, series: "pd.Series[Any]") -> "Cells":
        try:
            codes, values = pd.factorize(series, use_na_sentinel=False)
        except TypeError:  # lists and the like, which cannot be hashed
            codes, values = pd.factorize(series.astype(str), use_na_sentinel=False)
        texts = ["" if pd.isna(value) is True else _spell(value) for value in values.array]
        typed = [text for text, at in zip(texts, values, strict=True) if not isinstance(at, str)]
        return cls.of(codes, texts, typed)

    def rows(self) -> NDArray[np.object_]:
        return np.array(self.texts, dtype=object)[self.codes]

    @property
    def empty(self) -> Bools:
        return np.array([not text for text in self.texts], dtype=bool)[self.codes]

    @cached_property
    def missing(self) -> Bools:
        return np.array([text.lower() in MISSING for text in self.texts], dtype=bool)[self.codes]

    @cached_property
    def readings(self) -> dict[str, Floats]:
        """Each text's value under each decimal mark, or NaN where it is then no number."""
        return {
            mark: np.array(
                [_read(text, "." if text in self.typed else mark) for text in self.texts]
            )
            for mark in ".,"
        }

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves, as 0,5 and 1.25 do but 1.250 does not."""
        point, comma = (np.isnan(self.readings[mark]) for mark in ".,")
        return {mark for mark, only in ((".", comma & ~point), (",", point & ~comma)) if only.any()}


def _spell(value: object) -> str:
    """Python's shortest spelling of a float reads back exactly. The id 7.0 is 7."""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _read(text: str, mark: str) -> float:
    if text.endswith("%"):
        return _read(text[:-1].rstrip() + "e-2", mark) if text.count("%") == 1 else math.nan
    if not _SPELLING[mark].fullmatch(text):
        return math.nan
    value = float(text.translate(_TO_PYTHON[mark]))
    return value if math.isfinite(value) else math.nan
