"""Rank tests between groups and between paired values. Each p-value is two-sided."""

import math
from collections.abc import Sequence

import numpy as np

from choicescope.arrays import Floats
from choicescope.inference import LEAST_P


def rank_sum(values: Floats, others: Floats) -> tuple[float, float]:
    """The chance that one of `values` exceeds one of `others`, and Mann and Whitney's p-value."""
    from scipy import stats

    found = stats.mannwhitneyu(values, others)
    return float(found.statistic) / (len(values) * len(others)), _shown(found.pvalue)


def kruskal_wallis(groups: Sequence[Floats]) -> float:
    from scipy import stats

    return _shown(stats.kruskal(*groups).pvalue) if np.ptp(np.concatenate(groups)) else 1.0


def signed_rank(differences: Floats) -> float:
    """Wilcoxon's p-value. As in his own test, differences of 0 are left out."""
    from scipy import stats

    differences = differences[differences != 0]
    return _shown(stats.wilcoxon(differences).pvalue) if len(differences) > 1 else 1.0


def holm(p_values: Sequence[float]) -> Floats:
    """Adjusted so that the chance of any false rejection among them is at most the level."""
    # statsmodels' own collects garbage, which the window allows only on its own thread.
    order = np.argsort(p_values)
    rising = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(rising, 1)[np.argsort(order)])


def _shown(p_value: float) -> float:
    """scipy gives NaN if all values are tied, which is no evidence of a difference."""
    return 1.0 if math.isnan(p_value) else max(float(p_value), LEAST_P)
