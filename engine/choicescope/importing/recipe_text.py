"""Recipes as JSON that a person can read. It names only the classes that a recipe declares."""

import json
import math
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from choicescope.errors import DataError
from choicescope.wording import listed

VERSION = 1
MOST_BYTES = 5_000_000

_STAMP = "choicescope_recipe"
Loaded = TypeVar("Loaded")
_hints: Any = cache(get_type_hints)


def dumps(recipe: Any) -> str:
    """A line for each step and each column."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = []
    for key, value in {_STAMP: VERSION, **_plain(recipe, type(recipe))}.items():
        text = line(value)
        if key == "columns":
            text = ",\n".join(f"    {line(name)}: {line(each)}" for name, each in value.items())
            text = f"{{\n{text}\n  }}"
        elif key == "steps":
            text = "[\n" + ",\n".join(f"    {line(each)}" for each in value) + "\n  ]"
        lines.append((key == "columns", f"  {line(key)}: {text}"))
    return "{\n" + ",\n".join(text for _, text in sorted(lines, key=lambda x: x[0])) + "\n}\n"


def loads(kind: type[Loaded], text: str, name: str) -> Loaded:
    if len(text) > MOST_BYTES:
        raise DataError(f"{name} is larger than {MOST_BYTES // 10**6} MB, the limit for a recipe.")
    try:
        plain = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is not a recipe, or has a slip in it: {error}.") from None
    if not isinstance(plain, dict) or _STAMP not in plain:
        raise DataError(f"{name} is not a Choicescope recipe. The import wizard saves them.")
    if plain.pop(_STAMP) != VERSION:
        raise DataError(f"{name} is from a newer Choicescope. Update this one.")
    loaded: Loaded = _typed(plain, kind, name)
    return loaded


def _classes(annotation: Any) -> dict[str, Any]:
    """Where there is a choice of classes, the JSON says which: {"keep": {...}}."""
    options = get_args(annotation) if isinstance(annotation, UnionType) else ()
    return {x.__name__.lower(): x for x in options if isinstance(x, type) and is_dataclass(x)}


def _plain(value: Any, annotation: Any) -> Any:
    if is_dataclass(value):
        hints = _hints(type(value))
        plain = {
            item.name: _plain(getattr(value, item.name), hints[item.name])
            for item in fields(value)
            if getattr(value, item.name)
            != (item.default if item.default_factory is MISSING else item.default_factory())
        }
        return {type(value).__name__.lower(): plain} if len(_classes(annotation)) > 1 else plain
    if isinstance(value, dict):
        return {key: _plain(each, get_args(annotation)[1]) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(each, get_args(annotation)[0]) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _typed(value: Any, annotation: Any, where: str) -> Any:
    origin, inner, classes = get_origin(annotation), get_args(annotation), _classes(annotation)
    if isinstance(value, dict) and len(classes) > 1:
        if len(value) != 1 or (tag := next(iter(value))) not in classes:
            raise DataError(f"{where} must be one of {', '.join(classes)}.")
        return _typed(value[tag], classes[tag], f"{where}, {tag}")
    if isinstance(value, dict) and classes:
        return _typed(value, inner[0], where)
    if isinstance(value, dict) and is_dataclass(annotation):
        return _instance(value, annotation, where)
    if isinstance(value, dict) and origin is dict:
        return {key: _typed(each, inner[1], f"{where}, {key}") for key, each in value.items()}
    if isinstance(value, list) and origin is tuple:
        return tuple(_typed(x, inner[0], f"{where} {at + 1}") for at, x in enumerate(value))
    if origin is Literal and value in inner:
        return value
    allowed = inner if origin is UnionType else (annotation,)
    if type(value) in (int, float) and abs(value) < 1e300 and not math.isnan(value):
        if type(value) in allowed or float in allowed:
            return value
        if str in allowed:  # a code or a cell typed without its quotation marks
            return str(value)
    elif type(value) in (str, bool, NoneType) and type(value) in allowed:
        return value
    hint = f" Write one of: {', '.join(inner)}." if origin is Literal else ""
    raise DataError(f"{where} cannot be {json.dumps(value)[:40]}.{hint}")


def _instance(value: dict[str, Any], kind: Any, where: str) -> Any:
    hints = _hints(kind)
    if unknown := [key for key in value if key not in hints]:
        raise DataError(f"{where} has no {listed(unknown)}. It takes {listed(list(hints), 20)}.")
    needed = [x.name for x in fields(kind) if x.default is MISSING is x.default_factory]
    if absent := [name for name in needed if name not in value]:
        raise DataError(f"{where} needs {listed(absent)}.")
    return kind(**{key: _typed(each, hints[key], f"{where}, {key}") for key, each in value.items()})
