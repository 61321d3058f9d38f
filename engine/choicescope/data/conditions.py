"""A test of one column's values, as row filters and exclusions both use."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.errors import DataError
from choicescope.wording import listed

_ORDERS = {
    "is below": operator.lt,
    "is at most": operator.le,
    "is at least": operator.ge,
    "is above": operator.gt,
}
TESTS = ("is", "is not", *_ORDERS, "is empty", "is not empty")


@dataclass(frozen=True)
class Condition:
    """`is` and `is not` take any number of values, and `is empty` none."""

    column: str
    test: str = "is"
    values: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        given = [self.values] if isinstance(self.values, str | int | float) else self.values
        object.__setattr__(self, "values", tuple(str(value).strip() for value in given))
        if self.test not in TESTS:
            raise DataError(f"The test {self.test!r} is not one of: {', '.join(TESTS)}.")
        if self.test in _ORDERS and (len(self.values) != 1 or math.isnan(_number(self.values[0]))):
            raise DataError(f"'{self.column} {self.test}' needs one number, such as 2 or 0.5.")
        if self.test in ("is", "is not") and not self.values:
            raise DataError(f"'{self.column} {self.test}' needs a value.")

    def __str__(self) -> str:
        values = listed(self.values, 8).replace(" and ", " or ")
        return f"{self.column} {self.test} {'' if 'empty' in self.test else values}".strip()

    @property
    def needs_numbers(self) -> bool:
        return self.test in _ORDERS

    def holds(self, texts: Sequence[str], numbers: Floats, missing: Bools) -> Bools:
        """For each distinct value, given as text and as a number or NaN."""
        if self.test in _ORDERS:
            return np.asarray(_ORDERS[self.test](numbers, _number(self.values[0])))
        found = missing if "empty" in self.test else among(texts, numbers, self.values)
        return ~found if "not" in self.test else found


def among(texts: Sequence[str], numbers: Floats, values: Sequence[str]) -> Bools:
    """Which texts are one of the values, in any letter case. 2.0 is 2, but 007 is not 7."""
    words = {value.casefold() for value in values}
    amounts = {_number(value) for value in values if not is_code(value)}
    return np.array(
        [
            text.casefold() in words or (number in amounts and not is_code(text))
            for text, number in zip(texts, numbers.tolist(), strict=True)
        ],
        dtype=bool,
    )


def is_code(text: str) -> bool:
    """007 is a code, and so is a string of digits too long for a float."""
    return text.isdecimal() and (len(text) > 15 or (len(text) > 1 and text[0] == "0"))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
