"""Whether what a file holds is fit to use. A zip's checksums catch damage, but not editing.

Only what could never be right is refused: a false alarm would cost someone their work.
"""

from dataclasses import fields

import numpy as np
import pandas as pd

from choicescope.data.dataset import DataSet
from choicescope.results import Result

# A letter for each axis of a data set's arrays: rows, goods, places in a menu, and slots.
_AXES = {"prices": "rg", "bundles": "rg", "offered": "rp", "ranks": "rp", "thresholds": "rp"}
_OUTCOMES = {"lotteries": "r2s", "budgets": "rg", "discrete": "rps"}
_ARRAYS = (
    *_AXES,
    *("subject", "row_number", "prizes", "probabilities", "right", "income", "tokens"),
    *("chosen", "low", "high", "choice"),
)


def check_result(result: Result) -> None:
    texts = [result.title, *(finding.text for finding in result.findings)]
    texts += [part.name for part in result.tables] + [part.name for part in result.figures]
    texts += [panel.title for figure in result.figures for panel in figure.panels]
    _require(all(isinstance(text, str) for text in texts), "text")
    _require(all(isinstance(table.frame, pd.DataFrame) for table in result.tables), "a table")


def check_data_set(data: DataSet) -> None:
    """Compiled code trusts the arrays' shapes, and would read past their ends."""
    parts = {item.name: getattr(data, item.name) for item in fields(data)}
    texts = (data.name, *data.subjects, *data.notes, *parts.get("alternatives", ()))
    _require(all(isinstance(text, str) for text in texts), "text")
    axes = _AXES | dict.fromkeys(("prizes", "probabilities"), _OUTCOMES.get(data.kind, ""))
    sizes = {"2": 2}
    for name in _ARRAYS:
        if (array := parts.get(name)) is not None:
            own = axes.get(name, "r")
            _require(array.dtype.kind in "biuf" and array.ndim == len(own), name)
            _require(array.shape == tuple(map(sizes.setdefault, own, array.shape)), name)
    for name, rows in (
        ("covariates", [len(data.subjects)]),
        ("labels", [0, sizes["r"]]),
        ("varying", [0, sizes["r"]]),
    ):
        frame = parts.get(name, pd.DataFrame())
        _require(isinstance(frame, pd.DataFrame) and (len(frame) in rows or frame.empty), name)
    for name, low, end in (
        ("subject", 0, len(data.subjects)),
        ("offered", -1, len(parts.get("alternatives", ()))),
        ("chosen", -1, sizes.get("p", 0)),
    ):
        places = parts.get(name, np.zeros(0, dtype=int))
        _require(places.dtype.kind in "iu" and ((low <= places) & (places < end)).all(), name)


def _require(holds: object, name: str) -> None:
    if not holds:
        raise ValueError(f"{name} does not fit the rest")
