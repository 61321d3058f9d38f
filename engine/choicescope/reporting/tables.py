"""Tables as CSV, for programs and spreadsheets alike."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from choicescope.reporting.files import replacing

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def inert_text(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would otherwise run it as a formula."""
    bare = text.strip()
    runs = bare.startswith(("=", "+", "-", "@")) and len(bare) > 1 and not _NUMBER.fullmatch(bare)
    return f"'{text}" if runs else text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Bare headers; numbers at full precision, or empty; true and false; UTF-8."""
    plain = pd.DataFrame({inert_text(str(name)): _plain(cells) for name, cells in frame.items()})
    with replacing(path) as file:
        plain.to_csv(file, index=False, encoding="utf-8", lineterminator="\n")


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.dtype.kind in "iuf":
        return column
    return column.astype(object).map(_cell, na_action="ignore")


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return inert_text(value) if isinstance(value, str) else str(value)
