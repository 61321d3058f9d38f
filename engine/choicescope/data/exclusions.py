"""Named rules that leave out subjects or rows, and are counted in every result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from choicescope.arrays import Bools
from choicescope.data.checks import run_checks, subject_table
from choicescope.data.conditions import TESTS, Condition
from choicescope.data.dataset import DataSet
from choicescope.errors import DataError
from choicescope.wording import counted, listed

DUPLICATE = "duplicate row"

_ANSWERS = {"yes": "yes", "true": "yes", "1": "yes", "no": "no", "false": "no", "0": "no"}

Data = TypeVar("Data", bound=DataSet)


@dataclass(frozen=True)
class Exclusion(Condition):
    """Leaves out the rows that pass its test. `column` is one of those that `facts` gives."""

    name: str = ""

    @classmethod
    def from_text(cls, text: str) -> "Exclusion":
        """As in 'Speeders: seconds is below 60' or 'subject is 7; 12'."""
        tests = "|".join(sorted(TESTS, key=len, reverse=True))
        if not (found := re.fullmatch(rf"(?:(.*?): )?(.+?) ({tests})(?: (.*))?", text.strip())):
            raise DataError(
                f"The rule {text!r} needs a column, a test and a value, as in 'age is above 30'. "
                f"The tests are: {', '.join(TESTS)}."
            )
        values = tuple(filter(str.strip, (found[4] or "").split(";")))
        return cls(found[2].strip(), found[3], values, found[1] or "")

    @property
    def title(self) -> str:
        return f"{self.name} ({self})" if self.name else str(self)


@dataclass(frozen=True, eq=False)
class Fact:
    values: "pd.Series[Any]"  # one for each subject, or else for each row
    of_subjects: bool


def facts(data: DataSet) -> dict[str, Fact]:
    """What a rule can test: the id, the data checks, the menus' labels and the other columns."""
    checks = run_checks(data)
    found = {str(key): Fact(x, True) for key, x in subject_table(data, checks).items()}
    found[DUPLICATE] = Fact(pd.Series(checks.duplicate), False)
    labels, varying = (getattr(data, name, {}) for name in ("labels", "varying"))
    for frame, of_subjects in ((labels, False), (data.covariates, True), (varying, False)):
        for key, values in frame.items():
            found[f"{key} (covariate)" if key in found else str(key)] = Fact(values, of_subjects)
    return found


def excluded_rows(data: DataSet, rule: Exclusion, known: dict[str, Fact]) -> Bools:
    if (fact := known.get(rule.column.lower())) is None:
        raise DataError(
            f"The exclusion '{rule.title}' tests {rule.column}, which {data.name} does not have. "
            f"It has {listed(list(known), 20)}."
        )
    codes, distinct = pd.factorize(fact.values, use_na_sentinel=False)
    if fact.values.dtype == bool:
        answers = [_ANSWERS.get(value.lower(), "") for value in rule.values]
        if not rule.needs_numbers:
            if not all(answers):
                raise DataError(f"'{rule}' cannot hold: {rule.column} is either yes or no.")
            rule = replace(rule, values=tuple(answers))
        texts, numbers = ["yes" if x else "no" for x in distinct], distinct.to_numpy(dtype=float)
    else:
        texts = ["" if pd.isna(x) else str(x) for x in distinct]
        numbers = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(dtype=float)
        wanted = pd.to_numeric(pd.Series(rule.values), errors="coerce")
        if pd.api.types.is_numeric_dtype(fact.values) and wanted.isna().any():
            raise DataError(
                f"'{rule}' cannot hold: {rule.column} is a number. Write decimals with a point, "
                "and put a semicolon between several values."
            )
    missing = np.array([not text for text in texts])
    if rule.needs_numbers and (wordy := np.isnan(numbers) & ~missing).any():
        example = texts[np.argmax(wordy)]
        raise DataError(f"'{rule}' needs numbers, but {rule.column} holds {example!r}.")
    if _names_subjects(rule):
        named = np.isin(texts, [x for value in rule.values for x in _subjects_called(data, value)])
        return np.asarray((named == (rule.test == "is"))[data.subject])
    holds = rule.holds(texts, numbers, missing)[codes]
    return holds[data.subject] if fact.of_subjects else holds


def _names_subjects(rule: Exclusion) -> bool:
    return rule.column.lower() == "subject" and rule.test in ("is", "is not")


def _subjects_called(data: DataSet, name: str) -> list[str]:
    """Ids are text: 1.1 is not 1.10. Letter case counts only where it tells two apart."""
    found = [each for each in data.subjects if each.casefold() == name.casefold()]
    return [name] if name in found else found


def _unknown(data: DataSet, rule: Exclusion) -> str:
    """No error, since a rule may have been written for other files too."""
    names = [x for x in rule.values if _names_subjects(rule) and not _subjects_called(data, x)]
    return f" No subject has the id {listed(list(map(repr, names)), 8)}." if names else ""


def exclude(data: Data, rules: Sequence[Exclusion]) -> Data:
    """The data without what the rules leave out, and with a note that counts it.

    Every rule looks at the whole data, so their order does not matter.
    """
    if not rules:
        return data
    known = facts(data)
    out = [excluded_rows(data, rule, known) for rule in rules]
    every = np.any(out, axis=0)
    if every.all():
        raise DataError(f"The exclusions leave nothing of {data.name}. Remove or change one.")
    notes = [
        f"Excluded by the rule {rule.title}: {extent(data, rows)}.{_unknown(data, rule)}"
        for rule, rows in zip(rules, out, strict=True)
    ]
    if len(rules) > 1:
        notes.append(f"Excluded in all: {extent(data, every)}.")
    return replace(data.only(~every), notes=(*notes, *data.notes))


def extent(data: DataSet, rows: Bools) -> str:
    """'2 of 96 subjects, 160 of 7,680 rows'."""
    if not rows.any():
        return "nothing"
    gone = len(data.subjects) - len(np.unique(data.subject[~rows]))
    whole = f"{gone:,} of {counted(len(data.subjects), 'subject')}, " if gone else ""
    return f"{whole}{int(rows.sum()):,} of {counted(len(rows), 'row')}"
