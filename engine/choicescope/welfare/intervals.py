"""Percentile bootstrap intervals for each subject's costs."""

from collections.abc import Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.bootstrap import bootstrap
from choicescope.estimation.likelihood import block_size
from choicescope.estimation.subjects import GroupFit
from choicescope.jobs import Job
from choicescope.preferences.model import NOISELESS, Model
from choicescope.welfare.costs import find_stakes

TASK_CELLS = 500_000  # pairs times draws in one task: enough to share a grid and the last steps

# How often nominal 95% intervals held the true AWC and RWC at alpha 0.95, by model and kind of
# resampling. tests/benchmarks/welfare_coverage.py measures these.
COVERAGE = {
    ("eut", "model"): (0.913, 0.905),
    ("eut", "pairs"): (0.899, 0.879),
    ("rdu", "model"): (0.824, 0.768),
    ("rdu", "pairs"): (0.837, 0.766),
}


def cost_intervals(
    model: Model,
    fits: Sequence[GroupFit],
    ids: Sequence[str],
    alphas: Sequence[float],
    draws: int,
    how: str,
    job: Job,
) -> Floats:
    """[awc or rwc, low or high, alpha, subject]: 95% intervals, on each subject's own pairs."""

    def work(task: tuple[GroupFit, Ints]) -> Floats:
        fit, members = task
        batches = []
        for points in bootstrap(model, fit, members, ids, draws, how, job):
            flat, block = points.reshape(len(points), -1), block_size(fit.battery)
            costs = np.empty((2, len(alphas), flat.shape[1]))
            for at in range(0, flat.shape[1], block):
                job.check()
                part = slice(at, at + block)
                stakes = find_stakes(model, fit.battery, flat[:, part], fit.group.repeats)
                found = stakes.costs(alphas)
                costs[:, :, part] = found.awc, found.rwc
            batches.append(costs.reshape(2, len(alphas), len(members), -1))
        ends = np.quantile(np.sort(np.concatenate(batches, axis=3)), [0.025, 0.975], axis=3)
        ends[0][..., fit.point[-1, members] == NOISELESS] = 0.0
        return np.swapaxes(ends, 0, 1)

    tasks = []
    for fit in fits:
        size = min(max(1, TASK_CELLS // (len(fit.battery) * draws)), 32)
        members = np.arange(len(fit.group.subjects))
        tasks += [(fit, members[at : at + size]) for at in range(0, len(members), size)]
    intervals = np.full((2, 2, len(alphas), len(ids)), np.nan)
    for (fit, members), ends in zip(tasks, job.map(work, tasks, "Bootstrap"), strict=True):
        intervals[..., fit.group.subjects[members]] = ends
    return intervals
