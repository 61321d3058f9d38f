"""Noisy portfolio choices, each from a budget drawn at random."""

import numpy as np
import pandas as pd

from choicescope.data.budgets import BudgetChoices


def random_budgets(
    random: np.random.Generator, subjects: int, budgets: int, goods: int = 2, noise: float = 0.5
) -> BudgetChoices:
    """Equally likely states, with intercepts from 10 to 100, and CRRA subjects.

    Normal errors are added to the log of each share spent. Their standard deviation differs
    between subjects, and is `noise` on average.
    """
    subject = np.repeat(np.arange(subjects), budgets)
    intercepts = random.uniform(10, 100, (len(subject), goods)).round(1)
    aversion = random.lognormal(0.2, 0.6, subjects)[subject, None]
    errors = random.exponential(noise, subjects)[subject, None] * random.normal(
        size=intercepts.shape
    )
    weights = intercepts ** (1 / aversion - 1) * np.exp(errors)
    return BudgetChoices(
        name="Random budgets, simulated",
        subjects=tuple(str(number + 1) for number in range(subjects)),
        subject=subject,
        row_number=np.arange(len(subject)) + 2,  # as in a file, beneath its header
        covariates=pd.DataFrame({"simulated": "yes"}, index=pd.RangeIndex(subjects)),
        prices=1 / intercepts,
        income=np.ones(len(subject)),
        bundles=intercepts * weights / weights.sum(axis=1, keepdims=True),
        probabilities=np.full(intercepts.shape, 1 / goods),
        tokens=np.zeros(len(subject), dtype=np.int64),
        labels=pd.DataFrame(index=pd.RangeIndex(len(subject))),
    )
