"""Data sets and results as JSON, with their arrays in members of their own."""

import math
from collections.abc import Mapping
from dataclasses import fields
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from choicescope import results
from choicescope.data.budgets import BudgetChoices
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.line import LineChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope.project.archive import Reader, Writer
from choicescope.project.errors import ProjectError
from choicescope.results import figures, methods

# The only classes that a file can ask for, under names that never change. A new kind of data,
# mark or control needs a line here and nothing else. A new field needs a default, or a migration.
RECORDS: dict[str, type[Any]] = {
    "lotteries": LotteryChoices,
    "budgets": BudgetChoices,
    "line choices": LineChoices,
    "discrete choices": DiscreteChoices,
    "result": results.Result,
    "finding": results.Finding,
    "table": results.Table,
    "column": results.Column,
    "methods": methods.Methods,
    "reference": methods.Reference,
    "picker": results.Picker,
    "slider": results.Slider,
    "figure": figures.Figure,
    "panel": figures.Panel,
    "axis": figures.Axis,
    "points": figures.Points,
    "line": figures.Line,
    "band": figures.Band,
    "bars": figures.Bars,
    "segments": figures.Segments,
    "rule": figures.Rule,
    "surface": figures.Surface,
}
_NAMES = {kind: name for name, kind in RECORDS.items()}
_MASKED: dict[str, Any] = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
}


class Packer:
    def __init__(self, archive: Writer, folder: str) -> None:
        self._archive = archive
        self._members = (f"{folder}/{number}.npy" for number in count(1))

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"type": "number", "value": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if value is pd.NA:
            return {"type": "missing"}
        if isinstance(value, tuple | list):
            return [self.pack(item) for item in value]
        if isinstance(value, Mapping):
            return {"type": "map", "items": self.pack(list(value.items()))}
        if isinstance(value, pd.DataFrame):
            return self._frame(value)
        if isinstance(value, pd.Series | pd.Index):  # given to a mark in place of an array
            value = value.to_numpy()
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return {"type": "cells", "shape": value.shape, "cells": self.pack([*value.flat])}
            return {"type": "array", "member": self._archive.put_array(next(self._members), value)}
        if type(value) not in _NAMES:
            raise TypeError(f"A project cannot store a {type(value).__name__}.")
        parts = {item.name: self.pack(getattr(value, item.name)) for item in fields(value)}
        return {"type": _NAMES[type(value)], "fields": parts}

    def _frame(self, frame: pd.DataFrame) -> dict[str, Any]:
        index = frame.index
        plain = index.names == [None] and index.equals(pd.RangeIndex(len(frame)))
        levels = [] if plain else [index.get_level_values(at) for at in range(index.nlevels)]
        return {
            "type": "frame",
            "rows": len(frame),
            "columns": [self._column(column) for _, column in frame.items()],
            "index": [self._column(level) for level in levels],
        }

    def _column(self, column: Any) -> dict[str, Any]:
        dtype = column.dtype
        parts: dict[str, Any]
        if isinstance(dtype, pd.StringDtype):
            places: dict[str, int] = {}
            codes = [
                places.setdefault(text, len(places)) if isinstance(text, str) else -1
                for text in column.to_numpy(object)
            ]
            parts = {"texts": list(places), "codes": self.pack(np.array(codes, dtype=np.int32))}
        elif isinstance(dtype, pd.CategoricalDtype):
            parts = {
                "categories": self._column(dtype.categories),
                "ordered": bool(dtype.ordered),
                "codes": self.pack(column.array.codes),
            }
        elif isinstance(column.array, tuple(_MASKED.values())):
            values = column.to_numpy(dtype.numpy_dtype, na_value=0)
            parts = {"values": self.pack(values), "missing": self.pack(np.asarray(column.isna()))}
        else:
            parts = {"values": self.pack(column.to_numpy())}
        return {"name": self.pack(column.name), "dtype": str(dtype), **parts}


class Unpacker:
    def __init__(self, archive: Reader) -> None:
        self._archive = archive

    def unpack(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self.unpack, value))
        if not isinstance(value, dict):
            return value
        match value["type"]:
            case "number":
                return float(value["value"])
            case "missing":
                return pd.NA
            case "map":
                return dict(self.unpack(value["items"]))
            case "array":
                return self._archive.get_array(value["member"])
            case "cells":
                cells = np.fromiter(self.unpack(value["cells"]), dtype=object)
                return cells.reshape(value["shape"])
            case "frame":
                return self._frame(value)
        return self._record(value["type"], value["fields"])

    def _record(self, name: str, parts: dict[str, Any]) -> Any:
        if name not in RECORDS:
            raise Unknown(f"the kind of content {name!r}")
        if extra := parts.keys() - {item.name for item in fields(RECORDS[name])}:
            raise Unknown(f"the part {min(extra)!r} of {name!r}")
        return RECORDS[name](**{key: self.unpack(part) for key, part in parts.items()})

    def _frame(self, stored: dict[str, Any]) -> pd.DataFrame:
        columns = [self._column(column) for column in stored["columns"]]
        if any(len(column) != stored["rows"] for column in columns):
            raise ValueError("a table's columns differ in length")
        frame = pd.concat(columns, axis=1) if columns else pd.DataFrame(index=range(stored["rows"]))
        frame.columns = pd.Index([column.name for column in columns])
        levels = [pd.Index(self._column(level)) for level in stored["index"]]
        return frame.set_index([*levels]) if levels else frame

    def _column(self, stored: dict[str, Any]) -> "pd.Series[Any]":
        values: Any
        if "texts" in stored:
            texts = np.array([*stored["texts"], None], dtype=object)
            dtype = pd.StringDtype(na_value=np.nan if stored["dtype"] == "str" else pd.NA)
            values = pd.array(texts[self.unpack(stored["codes"])], dtype=dtype)
        elif "categories" in stored:
            categories = pd.Index(self._column(stored["categories"]))
            codes = self.unpack(stored["codes"])
            values = pd.Categorical.from_codes(codes, categories, stored["ordered"])
        else:
            values = self.unpack(stored["values"])
            if "missing" in stored:
                values = _MASKED[values.dtype.kind](values, self.unpack(stored["missing"]))
        return pd.Series(values, dtype=values.dtype, name=self.unpack(stored["name"]), copy=False)


class Unknown(ProjectError):
    """Something sound that this release has no place for. Saving without it would lose it."""
