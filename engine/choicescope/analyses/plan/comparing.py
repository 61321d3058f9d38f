"""The power of a comparison of two arms, from studies drawn out of a large pool.

Subjects are fitted one by one, so a study of any size is a random sample of fitted subjects.
"""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from choicescope.analyses.plan.power import share
from choicescope.analyses.plan.settings import PlanSettings
from choicescope.arrays import Floats
from choicescope.jobs import Job

AT_ONCE = 200_000  # subjects, in the studies that are tested together
POOLED = "gamma"  # compared by means; costs are compared by ranks

# By test and number of choices: the same people's values, untreated and then perhaps treated.
Arms = Mapping[tuple[str, int], list[Floats]]


def power_frame(arms: Arms, settings: PlanSettings, replications: int, job: Job) -> pd.DataFrame:
    def row(cell: tuple[str, int, int]) -> tuple[object, ...]:
        (control, *treated), ranked = arms[cell[:2]], cell[0] != POOLED
        how = ranked, cell[2], replications, job.random("studies", *cell), job
        size = share(studies(control, control, *how)[1] <= settings.level)
        if not treated:
            return *cell, math.nan, math.nan, *size
        gaps, p_values = studies(treated[0], control, *how)
        power, error = share(p_values <= settings.level)
        of_pool = _pool_error(treated[0], control, ranked, gaps, settings.level)
        return *cell, power, math.hypot(error, of_pool), *size

    cells = [(*key, subjects) for key, subjects in product(arms, settings.subjects)]
    columns = ["test", "choices", "subjects", "power", "power_se", "size", "size_se"]
    return pd.DataFrame(job.map(row, cells, "Comparing arms"), columns=columns)


def studies(
    treated: Floats,
    control: Floats,
    ranked: bool,
    subjects: int,
    replications: int,
    random: np.random.Generator,
    job: Job,
) -> Floats:
    """[gap or p-value, study]. If `ranked`, this is `rank_sum` for many studies at once, and the
    gap is the chance that a treated subject has the higher value, less a half."""
    from scipy import stats

    block, found = max(1, AT_ONCE // subjects), []
    for first in range(0, replications, block):
        job.check()
        shape = min(block, replications - first), subjects
        one, other = (random.choice(arm, shape) for arm in (treated, control))
        if ranked:
            test = stats.mannwhitneyu(one, other, axis=1)
            found.append([test.statistic / subjects**2 - 0.5, test.pvalue])
        else:
            test = stats.ttest_ind(one, other, axis=1, equal_var=False)
            found.append([(one - other).mean(axis=1), test.pvalue])
    return np.hstack(found)


def _pool_error(
    treated: Floats, control: Floats, ranked: bool, gaps: Floats, level: float
) -> float:
    """The error of power that comes from the pool being a sample itself, and so fixing the gap.

    A person stands in both arms, so their two parts in the gap are taken together.
    """
    from scipy.stats import norm

    def below(values: Floats, among: Floats) -> Floats:
        among = np.sort(among)
        ends = among.searchsorted(values, "left") + among.searchsorted(values, "right")
        return np.asarray(ends / (2 * len(among)))

    parts = below(treated, control) - below(control, treated) if ranked else treated - control
    error = parts.std() / math.sqrt(len(parts))
    if not (spread := gaps.std()):
        return 0.0
    # Power a standard error either way, since a slope would miss the bend near 0 and 1.
    shifts = (abs(gaps.mean()) + np.array([-error, error])) / spread
    critical = norm.isf(level / 2)
    return float(np.ptp(norm.cdf(shifts - critical) + norm.cdf(-shifts - critical)) / 2)
