"""Linked selection: from a name in a plot or a table to a control's value, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Bools
from choicescope.results import Picker, Result, Slider


def resolve(control: Picker | Slider | None, name: object) -> str | float | None:
    """The control's value that goes by this name, if it has one."""
    if isinstance(control, Picker):
        return str(name) if str(name) in control.values else None
    if isinstance(control, Slider):
        places = np.flatnonzero(_same(control.values, float(str(name))))
        return control.values[places[0]] if len(places) else None
    return None


def still_offered(result: Result, picked: Mapping[str, Any]) -> dict[str, Any]:
    """What remains of a selection under another result."""
    values = {key: resolve(result.controls.get(key), name) for key, name in picked.items()}
    return {key: value for key, value in values.items() if value is not None}


def matching(names: "Sequence[str] | pd.Series[Any]", value: str | float | None) -> Bools:
    if value is None:
        return np.zeros(len(names), dtype=bool)
    if isinstance(value, str):
        return np.asarray(pd.Series(names).astype(str) == value)
    return _same(names, value)


def _same(values: Any, value: float) -> Bools:
    return np.isclose(np.asarray(values, dtype=float), value, rtol=1e-9, atol=0)
