"""Whether what a file holds is fit to use. A zip's checksums catch damage, but not editing."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from choicescope.data.dataset import DataSet

# A letter for each axis of a data set's arrays: rows, goods, and places in a menu.
_AXES = {"prices": "rg", "bundles": "rg", "offered": "rp", "ranks": "rp", "thresholds": "rp"}
_NOT_BY_ROW = ("name", "subjects", "covariates", "notes", "alternatives")
_WHOLE = ("subject", "row_number", "tokens", "offered", "chosen")
_MAY_BE_MISSING = ("right", "bundles", "choice", "thresholds")
_annotations: Any = cache(get_type_hints)


def check_parts(kind: type, parts: Mapping[str, Any]) -> None:
    for name, value in parts.items():
        if not _fits(value, _annotations(kind)[name]):
            raise ValueError(f"{name} is of the wrong type")


def _fits(value: Any, annotation: Any) -> bool:
    """Loosely, as analyses give a whole number for a float, or a list for an array."""
    origin = get_origin(annotation) or annotation
    if origin is UnionType:
        return any(_fits(value, option) for option in get_args(annotation))
    if origin is tuple and isinstance(value, tuple):
        kinds = get_args(annotation)
        return all(map(_fits, value, kinds[:1] * len(value) if ... in kinds else kinds))
    if origin in (tuple, np.ndarray):
        return isinstance(value, tuple | np.ndarray)
    if origin in (bool, int, float):
        return isinstance(value, int | float)
    return origin is Any or not isinstance(origin, type) or isinstance(value, origin)


def check_data_set(data: DataSet) -> None:
    """Compiled code trusts the arrays' shapes, and would read past their ends."""
    outcomes = {"budgets": "rg", "discrete": "rps"}.get(data.kind, "r2s")
    axes = _AXES | {"prizes": outcomes, "probabilities": outcomes}
    sizes = {"2": 2}
    for name in (item.name for item in fields(data)):
        value, own = getattr(data, name), axes.get(name, "r")
        if name in _NOT_BY_ROW or value is None or (name == "varying" and value.empty):
            continue
        shape = (len(value),) if isinstance(value, pd.DataFrame) else value.shape
        if 0 in shape or len(shape) != len(own):
            raise ValueError(f"{name} has the wrong shape")
        if shape != tuple(map(sizes.setdefault, own, shape)):
            raise ValueError(f"{name} differs in size from the rest of the data")
        if isinstance(value, np.ndarray) and not (
            value.dtype.kind in ("iu" if name in _WHOLE else "iuf")
            and (name in _MAY_BE_MISSING or np.isfinite(value).all())
        ):
            raise ValueError(f"{name} holds the wrong kind of value")
    ends = {"subject": (0, len(data.subjects)), "right": (0, 1.5), "chosen": (-1, sizes.get("p"))}
    ends["offered"] = (-1, len(getattr(data, "alternatives", ())))
    for name, (low, high) in ends.items():
        values = getattr(data, name, None)
        if values is not None and ((values < low) | (values >= high)).any():
            raise ValueError(f"{name} is out of range")
    if len(data.covariates) != len(data.subjects):
        raise ValueError("the covariates are not those of the subjects")
