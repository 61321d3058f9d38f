"""The two ways in which a column is held: by its distinct texts, or by its numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Spelled:
    """Each distinct text is kept, and read as a number, only once: experiments repeat a lot."""

    codes: Ints  # for each row, its place in `texts`
    texts: Sequence[str]  # those in use, without the spaces around them

    @classmethod
    def of(cls, codes: Ints, texts: Iterable[str]) -> "Spelled":
        """From texts that may repeat."""
        merged, distinct = pd.factorize(np.array(list(map(str.strip, texts)), dtype=object))
        return cls(merged.astype(narrow(len(distinct))).take(codes), tuple(distinct.tolist()))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def spelled(self) -> "Spelled":
        return self

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def take(self, rows: Ints) -> "Spelled":
        codes, texts = self.codes.take(rows), self.texts
        used = np.zeros(len(texts), dtype=bool)
        used[codes[:4096]] = True
        if len(unseen := np.flatnonzero(~used).tolist()) > 8:
            used[codes] = True
        else:  # such as the header's name
            used[unseen] = [code in codes for code in unseen]
        if not used.all():
            codes = (np.cumsum(used) - 1).astype(codes.dtype).take(codes)
            texts = tuple(compress(texts, used.tolist()))
        return Spelled(codes, texts)


@dataclass(frozen=True, eq=False)
class Parsed:
    """Decimals that seldom repeat. Their text is fetched from the file only if it is asked for."""

    numbers: Floats  # NaN where missing, and infinite where a cell is no plain number
    mark: str  # the decimal mark, which the column proves
    text: Callable[[int], str]
    spell: Callable[[], Spelled]

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def spelled(self) -> Spelled:
        return self.spell()

    def take(self, rows: Ints) -> "Parsed":
        text, spell = self.text, self.spell
        return Parsed(
            self.numbers.take(rows),
            self.mark,
            lambda row: text(int(rows[row])),
            lambda: spell().take(rows),
        )


def narrow(count: int) -> type[np.signedinteger[Any]]:
    return np.int8 if count < 2**7 else np.int16 if count < 2**15 else np.int32
