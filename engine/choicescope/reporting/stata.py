"""A table as a Stata file, of Stata 14 or later, with its headings as variable labels."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.stata import StataParser

from choicescope.errors import OutputError
from choicescope.reporting.files import distinct
from choicescope.reporting.journal import printable
from choicescope.results import Table

LONGEST_NAME, LONGEST_LABEL, MOST_VARIABLES = 32, 80, 32_767
LARGEST = 8.988e307  # the doubles above are Stata's codes for missing values

# Stata's reserved names, and those that pandas would change, which include Mata's.
_RESERVED = re.compile(r"_(all|b|coef|cons|n|N|pi|pred|r_\w+|rc|se|skip)|alias|str(\d+|L)")
_REFUSED = StataParser().RESERVED_WORDS  # type: ignore[attr-defined]


def render(tables: Sequence[Table]) -> bytes:
    (table,) = tables
    variables = list(_variables(table))
    if not 0 < len(variables) <= MOST_VARIABLES:
        raise OutputError(
            f"The table {table.name} has {len(variables):,} columns. "
            f"A Stata file holds from 1 to {MOST_VARIABLES:,}."
        )
    names = distinct((_legal(name) for name, _, _ in variables), "_", longest=LONGEST_NAME)
    named = list(zip(names, variables, strict=True))
    file = io.BytesIO()
    pd.DataFrame({name: values for name, (_, _, values) in named}).to_stata(
        file,
        write_index=False,
        version=118,
        data_label=_label(table.title),
        variable_labels={name: _label(heading) for name, (_, heading, _) in named},
    )
    return file.getvalue()


def _variables(table: Table) -> Iterator[tuple[str, str, "pd.Series[Any]"]]:
    """Each one's name, label and values."""
    for name, column in table.frame.reset_index(drop=True).items():
        heading, values = str(table.column(name).heading), column.infer_objects()  # type: ignore[arg-type]
        kind, present = values.dtype.kind, values.dropna()
        if kind == "O" and pd.api.types.infer_dtype(present) == "boolean":
            kind = "b"
        if kind == "b" and len(present) == len(values):
            yield str(name), heading, values.astype(np.int8)
        elif kind in "iu" and len(present) == len(values) and values.between(-2e9, 2e9).all():
            yield str(name), heading, values.astype(np.int32)
        elif kind in "bf" or (kind in "iu" and present.between(-(2**53), 2**53).all()):
            numbers = pd.Series(values.to_numpy(dtype=float, na_value=np.nan))
            endless = numbers.abs() > LARGEST
            yield str(name), heading, numbers.mask(endless)
            if endless.any():  # Stata has no infinity, and missing alone would hide it
                signs = np.sign(numbers.where(endless, 0)).astype(np.int8)
                yield f"{name}_inf", f"1 if +infinity, -1 if -infinity: {heading}", signs
        else:
            texts = ["" if pd.isna(value) else str(value) for value in values.astype(object)]
            # A zero byte would end the text there.
            yield str(name), heading, pd.Series([x.replace("\0", r"\x00") for x in texts])


def _legal(name: str) -> str:
    """Letters of any script, the digits 0 to 9 and underscores, and no digit first."""
    signs = unicodedata.normalize("NFKC", name)
    name = "".join(sign if sign.isalpha() or sign in "0123456789" else "_" for sign in signs)
    taken = _RESERVED.fullmatch(name) or name in _REFUSED
    return f"v{name}" if not name.strip("_") or name[0].isdigit() else name + "_" * bool(taken)


def _label(text: str) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"
