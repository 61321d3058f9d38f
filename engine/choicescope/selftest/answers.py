"""The stored answers: a few numbers for each column of each table, and how they are compared."""

import json

import numpy as np
import pandas as pd

from choicescope.project import Project
from choicescope.results import Result
from choicescope.selftest.cases import Case, cases
from choicescope.selftest.errors import SelfTestError
from choicescope.wording import listed
from choicescope_resources import resource

PATH = resource("self-test", "answers.json")
# Systems' maths libraries differ in their last digits, which a flat likelihood magnifies.
TOLERANCE = 1e-3  # of a column's mean size
NEGLIGIBLE = 1e-9

Answer = dict[str, list[float]]


def summarise(result: Result) -> Answer:
    return {
        f"{table.name}.{name}": _summary(column)
        for table in result.tables
        for name, column in table.frame.items()
    }


def _summary(column: "pd.Series[float]") -> list[float]:
    """The count of filled cells. For numbers, also their mean size, and a mean weighted by row,
    which notices signs and order.
    """
    column = column.infer_objects()
    if not pd.api.types.is_numeric_dtype(column):
        return [int(column.notna().sum())]
    values = column.to_numpy(float, na_value=np.nan)
    rows = np.flatnonzero(np.isfinite(values))
    if not len(rows):
        return [0]
    means = np.abs(values[rows]).mean(), np.average(values[rows], weights=rows + 1)
    return [len(rows), *(float(f"{mean:.7g}") for mean in means)]


def differences(stored: Answer, found: Answer) -> list[str]:
    return [
        f"{name} gives {found.get(name, 'nothing')}, not {stored.get(name, 'nothing')}"
        for name in stored | found
        if not _agree(stored.get(name, []), found.get(name, []))
    ]


def _agree(stored: list[float], found: list[float]) -> bool:
    if len(stored) != len(found) or stored[0] != found[0]:
        return False
    return all(
        abs(one - other) <= TOLERANCE * stored[1] + NEGLIGIBLE
        for one, other in zip(stored[1:], found[1:], strict=True)
    )


def load() -> dict[str, Answer]:
    answers: dict[str, Answer] = json.loads(PATH.read_text("utf-8"))
    return answers


def check(case: Case, project: Project) -> None:
    found = summarise(case.run(project))
    if (stored := load().get(case.name)) is None:
        raise SelfTestError("It has no stored answer.")
    if wrong := differences(stored, found):
        raise SelfTestError(f"It differs from the stored answer: {listed(wrong)}.")


def remake() -> None:
    """A line a column, so that a diff shows what moved."""
    blocks = []
    for case in cases():
        answer = summarise(case.run(Project()))
        lines = ",\n".join(f"  {json.dumps(name)}: {answer[name]}" for name in answer)
        blocks.append(f"{json.dumps(case.name)}: {{\n{lines}\n}}")
    PATH.write_text("{\n" + ",\n".join(blocks) + "\n}\n", "utf-8", newline="\n")
