"""95% intervals for each subject's costs, from refits of redrawn choices.

The default is a profile-likelihood interval, corrected for bias. A fit understates noise, the
more so the more parameters it has. The refits measure by how much, and they give the directions
in which the likelihood-ratio region is traced. The interval is the range of the cost over that
region, moved toward more noise by the bias.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.bootstrap import bootstrap
from choicescope.estimation.likelihood import Likelihood, block_size
from choicescope.estimation.region import region_edge
from choicescope.estimation.subjects import GroupFit
from choicescope.jobs import Job
from choicescope.preferences.model import NOISELESS, Model
from choicescope.welfare.costs import CostRule, Costs, find_stakes

INTERVAL_LABELS = {"profile": "Profile likelihood, bias-corrected", "percentile": "Percentile"}
TASK_CELLS = 500_000  # pairs times draws in one task: enough to share a grid and the last steps
RADIUS = 1.959964
RAYS_IN_A_PLANE = 128  # enough for two parameters; more than two use every draw

# How often the intervals held the true AWC and RWC at alpha 0.95, by model, kind of interval and
# kind of resampling. tests/benchmarks/welfare_coverage.py measures these.
COVERAGE = {
    ("eut", "profile", "model"): (0.951, 0.955),
    ("eut", "profile", "pairs"): (0.953, 0.955),
    ("eut", "percentile", "model"): (0.895, 0.890),
    ("eut", "percentile", "pairs"): (0.890, 0.874),
    ("rdu", "profile", "model"): (0.938, 0.948),
    ("rdu", "profile", "pairs"): (0.936, 0.948),
    ("rdu", "percentile", "model"): (0.828, 0.769),
    ("rdu", "percentile", "pairs"): (0.847, 0.769),
}


@dataclass(frozen=True)
class IntervalPlan:
    rule: CostRule
    draws: int
    resampling: str
    kind: str


@dataclass(frozen=True, eq=False)
class Refits:
    """The bootstrap of some members of a group."""

    model: Model
    fit: GroupFit
    members: Ints
    rule: CostRule
    job: Job

    def costs(self, points: Floats, counts: Floats | None = None) -> Costs:
        """For points [parameter, member, draw], with arrays shaped [..., member, draw].

        Actual costs are those of `counts`, or else of each member's own choices.
        """
        fit, flat, found = self.fit, points.reshape(len(points), -1), []
        if self.rule.actual and counts is None:
            counts = fit.group.only(self.members).counts.repeat(points.shape[2], axis=2)
        for at in range(0, flat.shape[1], block := block_size(fit.battery)):
            self.job.check()
            made = (
                counts[:, :, at : at + block] if self.rule.actual and counts is not None else None
            )
            stakes = find_stakes(
                self.model, fit.battery, flat[:, at : at + block], fit.group.repeats, made
            )
            found.append(vars(stakes.costs(self.rule)).values())
        joined = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
        return Costs(*(values.reshape(*values.shape[:-1], *points.shape[1:]) for values in joined))

    def draw(self, ids: Sequence[str], draws: int, how: str) -> tuple[Floats, Floats, Floats]:
        """Each refit's point, its DDoR, and its costs [awc or rwc, alpha, member, draw]."""
        batches = []
        for points, counts in bootstrap(
            self.model, self.fit, self.members, ids, draws, how, self.job
        ):
            costs = self.costs(points, counts)
            batches.append((points, costs.ddor, np.array([costs.awc, costs.rwc])))
        points, ddor, drawn = (
            np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)
        )
        return points, ddor, drawn

    def bias(self, ddor: Floats) -> Floats:
        """By how much the median refit overstates the log precision, judged by its DDoR."""
        nudged = self.fit.source[:, self.members, None].repeat(2, axis=2)
        nudged[-1, :, 1] += 0.2
        here, sharper = self.costs(nudged).ddor.T
        gain = 0.2 * (np.median(ddor, axis=1) - here) / np.maximum(sharper - here, 1e-9)
        return np.asarray(np.clip(gain, 0, 1))

    def profile(self, points: Floats, bias: Floats) -> Floats:
        """[low or high, awc or rwc, alpha, member]."""
        if len(self.model.free) <= 2:
            points = points[:, :, :RAYS_IN_A_PLANE]
        top, counts = self.fit.source[:, self.members], self.fit.group.only(self.members).counts
        likelihood = Likelihood(self.model, self.fit.battery, counts, self.job)
        edge = region_edge(likelihood, top, points, RADIUS)
        edge[-1] -= bias[:, None]
        costs = self.costs(np.concatenate([edge, top[:, :, None]], axis=2))
        both = np.array([costs.awc, costs.rwc])
        return np.array([both.min(axis=3), both.max(axis=3)])


def cost_intervals(
    model: Model, fits: Sequence[GroupFit], ids: Sequence[str], plan: IntervalPlan, job: Job
) -> Floats:
    """[awc or rwc, low or high or standard error, alpha, subject], on each subject's own pairs."""

    def work(refits: Refits) -> Floats:
        fit, members = refits.fit, refits.members
        points, ddor, drawn = refits.draw(ids, plan.draws, plan.resampling)
        ends = np.quantile(np.sort(drawn), [0.025, 0.975], axis=3)
        ends[0][..., fit.quiet[members]] = 0.0
        if plan.kind == "profile":
            # Where mu is 0 the likelihood has no peak, and so no region around one.
            peaked = fit.point[-1, members] < NOISELESS
            correct = model.fixed_mu is None and not plan.rule.actual
            bias = refits.bias(ddor) if correct else np.zeros(len(members))
            ends = np.where(peaked, refits.profile(points, bias), ends)
        errors = drawn.std(axis=3, ddof=1) if plan.draws > 1 else np.full_like(ends[0], np.nan)
        return np.stack([*ends, errors], axis=1)

    tasks = split_refits(model, fits, plan, job)
    intervals = np.full((2, 3, np.size(plan.rule.alphas), len(ids)), np.nan)
    for task, found in zip(tasks, job.map(work, tasks, "Bootstrap"), strict=True):
        intervals[..., task.fit.group.subjects[task.members]] = found
    return intervals


def split_refits(
    model: Model, fits: Sequence[GroupFit], plan: IntervalPlan, job: Job
) -> list[Refits]:
    tasks = []
    for fit in fits:
        size = min(max(1, TASK_CELLS // (len(fit.battery) * plan.draws)), 32)
        members = np.arange(len(fit.group.subjects))
        parts = np.split(members, range(size, len(members), size))
        tasks += [Refits(model, fit, part, plan.rule, job) for part in parts]
    return tasks
