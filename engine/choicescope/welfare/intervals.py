"""Percentile bootstrap intervals for each subject's costs."""

from collections.abc import Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.bootstrap import bootstrap
from choicescope.estimation.likelihood import block_size
from choicescope.estimation.subjects import GroupFit
from choicescope.jobs import Job
from choicescope.preferences.model import Model
from choicescope.welfare.costs import CostRule, find_stakes

TASK_CELLS = 500_000  # pairs times draws in one task: enough to share a grid and the last steps

# How often nominal 95% intervals held the true AWC and RWC at alpha 0.95, by model and kind of
# resampling. tests/benchmarks/welfare_coverage.py measures these.
COVERAGE = {
    ("eut", "model"): (0.913, 0.905),
    ("eut", "pairs"): (0.899, 0.879),
    ("rdu", "model"): (0.824, 0.768),
    ("rdu", "pairs"): (0.837, 0.766),
}


def draw_costs(
    model: Model,
    fit: GroupFit,
    members: Ints,
    ids: Sequence[str],
    rule: CostRule,
    draws: int,
    how: str,
    job: Job,
) -> Floats:
    """[awc or rwc, alpha, member, draw]: each refit's costs, on the subject's own pairs."""
    batches, block = [], block_size(fit.battery)
    for points, samples in bootstrap(model, fit, members, ids, draws, how, job):
        flat = points.reshape(len(points), -1)
        counts = np.concatenate(samples, axis=2) if rule.actual else None
        costs = np.empty((2, np.size(rule.alphas), flat.shape[1]))
        for at in range(0, flat.shape[1], block):
            job.check()
            part = slice(at, at + block)
            made = None if counts is None else counts[:, :, part]
            found = find_stakes(model, fit.battery, flat[:, part], fit.group.repeats, made).costs(
                rule
            )
            costs[:, :, part] = found.awc, found.rwc
        batches.append(costs.reshape(2, -1, *points.shape[1:]))
    return np.concatenate(batches, axis=3)


def cost_intervals(
    model: Model,
    fits: Sequence[GroupFit],
    ids: Sequence[str],
    rule: CostRule,
    draws: int,
    how: str,
    job: Job,
) -> Floats:
    """[awc or rwc, low or high, alpha, subject]: 95% intervals."""

    def work(task: tuple[GroupFit, Ints]) -> Floats:
        fit, members = task
        costs = np.sort(draw_costs(model, fit, members, ids, rule, draws, how, job))
        ends = np.quantile(costs, [0.025, 0.975], axis=3)
        ends[0][..., fit.quiet[members]] = 0.0
        return np.swapaxes(ends, 0, 1)

    tasks = []
    for fit in fits:
        size = min(max(1, TASK_CELLS // (len(fit.battery) * draws)), 32)
        members = np.arange(len(fit.group.subjects))
        tasks += [(fit, members[at : at + size]) for at in range(0, len(members), size)]
    intervals = np.full((2, 2, np.size(rule.alphas), len(ids)), np.nan)
    for (fit, members), ends in zip(tasks, job.map(work, tasks, "Bootstrap"), strict=True):
        intervals[..., fit.group.subjects[members]] = ends
    return intervals
