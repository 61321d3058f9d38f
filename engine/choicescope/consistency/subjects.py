"""GARP and the CCEI for every subject of a data set."""

import numpy as np
import pandas as pd

from choicescope.arrays import Floats, Ints
from choicescope.consistency.relations import judge, per_spending, relations
from choicescope.data.budgets import BudgetChoices, significant
from choicescope.errors import DataError
from choicescope.jobs import Job

MOST_CHOICES = 10_000  # a subject: their relation takes a byte for each pair
BLOCK = 2_000_000  # pairs of choices judged at a time


def block_cases(choices: int, goods: int) -> int:
    return max(1, BLOCK // (choices * max(choices, 8 * goods)))


def choice_counts(choices: BudgetChoices) -> Ints:
    """Each subject's answered choices, if the data can be analysed."""
    if not isinstance(choices, BudgetChoices):
        raise DataError("Consistency needs choices from budgets. Read them with read_data.")
    counts = np.bincount(choices.subject[choices.answered], minlength=len(choices.subjects))
    if not counts.any():
        raise DataError(f"Every choice in {choices.name} is missing. Check columns x1 and x2.")
    if counts.max() > MOST_CHOICES:
        raise DataError(
            f"Subject {choices.subjects[counts.argmax()]} has {counts.max():,} choices. The limit "
            f"is {MOST_CHOICES:,} a subject. Check that column subject tells people apart."
        )
    return counts


def odds(choices: BudgetChoices) -> Ints:
    """For each row, a number shared by the rows with the same probabilities."""
    if choices.probabilities is None or (choices.probabilities == choices.probabilities[0]).all():
        return np.zeros(len(choices.subject), dtype=np.int64)
    return np.unique(significant(choices.probabilities), axis=0, return_inverse=True)[1]


def check_garp(choices: BudgetChoices, job: Job | None = None) -> pd.DataFrame:
    """A row a subject, with `garp_violations` and `ccei`. Both are empty without any choice.

    Only choices that had the same probabilities are compared.
    """
    answered = choice_counts(choices) > 0
    rows, chances = np.flatnonzero(choices.answered), odds(choices)
    keys = (choices.subject * (chances.max() + 1) + chances)[rows]
    order = np.argsort(keys, kind="stable")
    rows, counts = rows[order], np.unique(keys, return_counts=True)[1]
    starts = np.cumsum(counts) - counts
    blocks: list[Ints] = []
    for count in np.unique(counts):
        alike, step = np.flatnonzero(counts == count), block_cases(count, choices.goods)
        blocks += [alike[at : at + step] for at in range(0, len(alike), step)]

    def work(block: Ints) -> tuple[Ints, Floats]:
        own = rows[starts[block, None] + np.arange(counts[block[0]])]
        bundles = choices.bundles.take(own, axis=0)
        prices = per_spending(choices.prices.take(own, axis=0), bundles)
        verdicts = judge(prices, bundles, relations(prices, bundles, 1.0))
        return verdicts.garp, verdicts.ccei

    violated, ccei = np.hstack((job or Job()).map(work, blocks, "Checking GARP"))
    owners = choices.subject[rows[starts[np.concatenate(blocks)]]]
    found = np.where(answered, [[0.0], [1.0]], np.nan)
    np.add.at(found[0], owners, violated)
    np.minimum.at(found[1], owners, ccei)
    violations = pd.array(found[0], dtype="Int64")
    return pd.DataFrame(
        {"subject": choices.subjects, "garp_violations": violations, "ccei": found[1]}
    )
