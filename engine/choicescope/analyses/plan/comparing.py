"""The power of a comparison of two arms' costs, from studies drawn out of the fitted pool.

Subjects are fitted one by one, so a study of any size is a random sample of fitted subjects.
"""

import math
from itertools import product

import numpy as np
import pandas as pd

from choicescope.analyses.plan.power import share
from choicescope.analyses.plan.settings import PlanSettings
from choicescope.analyses.welfare_covariates.groups import MEASURES
from choicescope.arrays import Floats
from choicescope.jobs import Job

AT_ONCE = 200_000  # subjects, in the studies that are tested together


def power_frame(
    pool: pd.DataFrame, settings: PlanSettings, replications: int, job: Job
) -> pd.DataFrame:
    arms = dict(iter(pool.groupby(["choices", "treated"])))

    def row(cell: tuple[str, int, int]) -> tuple[object, ...]:
        test, choices, subjects = cell
        control, random = arms[choices, False][test].to_numpy(), job.random("studies", *cell)
        size = share(studies(control, control, subjects, replications, random, job)[1] <= level)
        if not settings.treated:
            return *cell, math.nan, math.nan, *size
        treated = arms[choices, True][test].to_numpy()
        above, p_values = studies(treated, control, subjects, replications, random, job)
        power, error = share(p_values <= level)
        return *cell, power, math.hypot(error, _pool_error(treated, control, above, level)), *size

    level = settings.level
    cells = list(product(MEASURES, pool["choices"].unique().tolist(), settings.subjects))
    columns = ["test", "choices", "subjects", "power", "power_se", "size", "size_se"]
    return pd.DataFrame(job.map(row, cells, "Comparing arms"), columns=columns)


def studies(
    treated: Floats,
    control: Floats,
    subjects: int,
    replications: int,
    random: np.random.Generator,
    job: Job,
) -> tuple[Floats, Floats]:
    """What `rank_sum` gives for each of many studies: the chance that a treated subject has the
    higher cost, and the p-value, which is NaN if all are tied."""
    from scipy import stats

    block, found = max(1, AT_ONCE // subjects), []
    for first in range(0, replications, block):
        job.check()
        shape = min(block, replications - first), subjects
        test = stats.mannwhitneyu(
            *(random.choice(arm, shape) for arm in (treated, control)), axis=1
        )
        found.append([test.statistic / subjects**2, test.pvalue])
    above, p_values = np.hstack(found)
    return above, p_values


def _pool_error(treated: Floats, control: Floats, above: Floats, level: float) -> float:
    """The error of power that comes from the pool being a sample itself, by the delta method.

    The pool fixes the chance that a treated subject has the higher cost. A person stands in both
    arms, so their two contributions to that chance are added before its variance is taken.
    """
    from scipy.stats import norm

    def below(values: Floats, among: Floats) -> Floats:
        ends = (np.sort(among).searchsorted(values, side) for side in ("left", "right"))
        return np.asarray(sum(ends) / (2 * len(among)))

    error = np.std(below(treated, control) - below(control, treated)) / math.sqrt(len(control))
    if not (spread := above.std()):
        return 0.0
    # Power a standard error either way, since a slope would miss the bend near 0 and 1.
    shifts = (abs(above.mean() - 0.5) + np.array([-error, error])) / spread
    critical = norm.isf(level / 2)
    return float(np.ptp(norm.cdf(shifts - critical) + norm.cdf(-shifts - critical)) / 2)
