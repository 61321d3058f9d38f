"""Declaring settings. The window's form and the command's flags are both built from these."""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from choicescope.errors import SettingsError

Value = TypeVar("Value")

MOST_VALUES = 200
MOST_CHARACTERS = 2_000_000  # of a table


def setting(
    default: Value,
    label: str,
    help: str = "",
    *,
    within: tuple[float, float] | None = None,
    exclusive: bool = False,
    options: Mapping[str, str] | None = None,
    when: tuple[str, tuple[Any, ...]] | None = None,
    rare: bool = False,
    table: Callable[[Any], str] | None = None,
    kinds: tuple[str, ...] = (),
) -> Value:
    """A field of a `Settings` class. See `Setting` for the arguments."""
    declared = {
        "label": label,
        "help": help,
        "within": within,
        "exclusive": exclusive,
        "options": options,
        "when": when,
        "rare": rare,
        "table": table,
        "kinds": kinds,
    }
    return field(default=default, metadata=declared)


@dataclass(frozen=True)
class Setting:
    """One declared setting.

    Its annotation is `bool`, `int`, `float`, `str`, `tuple[float, ...]` or `tuple[int, ...]` (a
    list) or `tuple[float, float]` (a range, lowest first).
    """

    name: str
    annotation: Any
    default: Any
    label: str
    help: str
    within: tuple[float, float] | None
    exclusive: bool  # the ends of `within` are not allowed
    options: Mapping[str, str] | None  # each allowed value, and how the window words it
    when: tuple[str, tuple[Any, ...]] | None  # applies only while that setting has such a value
    rare: bool  # folded away in the form
    # Makes the setting a table: text of many lines. A path or a data frame given in its place is
    # turned into text by this function, so that settings never depend on a file.
    table: Callable[[Any], str] | None = None
    kinds: tuple[str, ...] = ()  # the kinds of data that it applies to; empty is all

    @property
    def is_sequence(self) -> bool:
        return get_origin(self.annotation) is tuple

    @property
    def is_range(self) -> bool:
        return get_args(self.annotation) == (float, float)

    def applies(self, values: Mapping[str, Any], kind: str | None = None) -> bool:
        suited = not self.kinds or kind is None or kind in self.kinds
        return suited and (self.when is None or values[self.when[0]] in self.when[1])

    def text(self, value: Any) -> str:
        """The value as `clean` reads it back."""
        if self.is_sequence:
            return ", ".join(f"{item:.15g}" for item in value)
        if self.annotation is bool:
            return "yes" if value else "no"
        return f"{value:.15g}" if self.annotation is float else str(value)

    def clean(self, value: Any) -> Any:
        """The value in its declared type, from Python or as typed, or a `SettingsError`."""
        if self.is_sequence:
            return self._sequence(value)
        if self.table:
            text = value if isinstance(value, str) else self.table(value)
            if len(text) > MOST_CHARACTERS:
                raise self._error(f"must be at most {MOST_CHARACTERS:,} characters long")
            return text if text.strip() else ""  # a tab at either end is an empty cell
        if self.annotation is bool:
            answers = {"yes": True, "true": True, "no": False, "false": False}
            if str(value).lower() not in answers:
                raise self._error(f"must be yes or no, not {value!r}")
            return answers[str(value).lower()]
        if self.annotation is not str:
            return self._number(value)
        if self.options is None:
            return str(value).strip()
        if str(value).lower() not in self.options:
            raise self._error(f"must be one of {', '.join(self.options)}, not {value!r}")
        return str(value).lower()

    def _sequence(self, value: Any) -> tuple[float, ...]:
        if isinstance(value, str):
            value = re.findall(r"[^\s,;]+", value)
        items = tuple(map(self._number, value if isinstance(value, Iterable) else [value]))
        if self.is_range and (len(items) != 2 or items[0] >= items[1]):
            raise self._error("must be two numbers, the lower first")
        if not 1 <= len(items) <= MOST_VALUES:
            raise self._error(f"must be from 1 to {MOST_VALUES} numbers")
        return items

    def _number(self, value: Any) -> float:
        try:
            amount = float(value) if isinstance(value, str | numbers.Real) else math.nan
        except (ValueError, OverflowError):
            amount = math.nan
        if not math.isfinite(amount):
            raise self._error(f"must be a number, with a point for decimals, not {value!r}")
        whole = int in (self.annotation, *get_args(self.annotation))
        if whole and not amount.is_integer():
            raise self._error(f"must be a whole number, not {value}")
        low, high = self.within or (-math.inf, math.inf)
        if self.exclusive and not low < amount < high:
            raise self._error(f"must be above {low:,.15g} and below {high:,.15g}, not {value}")
        if not low <= amount <= high:
            raise self._error(f"must be from {low:,.15g} to {high:,.15g}, not {value}")
        return int(amount) if whole else amount

    def _error(self, problem: str) -> SettingsError:
        return SettingsError(f"{self.label} ({self.name}) {problem}.")


@dataclass(frozen=True)
class Settings:
    """The base of an analysis's settings: frozen, and checked when made."""

    def __post_init__(self) -> None:
        for declared in self.declared():
            object.__setattr__(self, declared.name, declared.clean(getattr(self, declared.name)))

    @classmethod
    def declared(cls) -> list[Setting]:
        return list(_declared(cls))


def _declare(kind: Any) -> list[Setting]:
    annotations = get_type_hints(kind)
    return [
        Setting(item.name, annotations[item.name], item.default, **cast(Any, item.metadata))
        for item in fields(kind)
    ]


_declared: Callable[[Any], list[Setting]] = cache(_declare)
