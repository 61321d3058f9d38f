"""95% intervals for each subject's costs, from refits of redrawn choices.

The default is a profile-likelihood interval, corrected for bias. A fit understates noise, the
more so the more parameters it has. The refits measure by how much, and they give the directions
in which the likelihood-ratio region is traced. The interval is the range of the cost over that
region, moved toward more noise by the bias.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.bootstrap import bootstrap
from choicescope.estimation.likelihood import Likelihood, block_size
from choicescope.estimation.multinomial import choice_rule
from choicescope.estimation.region import region_edge
from choicescope.estimation.subjects import GroupFit
from choicescope.jobs import Job
from choicescope.preferences.model import NOISELESS, Model
from choicescope.welfare.costs import CostRule, find_stakes

INTERVAL_LABELS = {"profile": "Profile likelihood, bias-corrected", "percentile": "Percentile"}
TASK_CELLS = 500_000  # pairs times draws in one task: enough to share a grid and the last steps
ERROR_DRAWS = 200  # behind a standard error, which they give to about 5%
RADIUS = 1.959964
# The rays toward refits and the evenly spread ones: for two parameters, and for more.
RAYS_IN_A_PLANE, RAYS = (48, 80), (1000, 250)

# How often the intervals held the true AWC and RWC at alpha 0.95, by model, kind of interval and
# kind of resampling. tests/benchmarks/welfare_coverage.py measures these.
COVERAGE = {
    ("eut", "profile", "model"): (0.960, 0.964),
    ("eut", "profile", "pairs"): (0.958, 0.964),
    ("eut", "percentile", "model"): (0.908, 0.888),
    ("eut", "percentile", "pairs"): (0.889, 0.862),
    ("rdu", "profile", "model"): (0.935, 0.957),
    ("rdu", "profile", "pairs"): (0.935, 0.948),
    ("rdu", "percentile", "model"): (0.810, 0.755),
    ("rdu", "percentile", "pairs"): (0.828, 0.752),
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

    def costs(self, points: Floats, counts: Floats | None = None) -> Floats:
        """[awc or rwc, alpha, member, draw], for points [parameter, member, draw].

        Actual costs are those of `counts` [..., member, draw], or else of the members' own choices.
        """
        fit, flat, found = self.fit, points.reshape(len(points), -1), []
        if self.rule.actual:
            own = fit.group.only(self.members).counts[..., None] if counts is None else counts
            own = np.broadcast_to(own, (*own.shape[:3], points.shape[2]))
            own = own.reshape(*own.shape[:2], -1)
        for part in self._blocks(flat):
            made = own[:, :, part] if self.rule.actual else None
            stakes = find_stakes(self.model, fit.battery, flat[:, part], fit.group.repeats, made)
            costs = stakes.costs(self.rule)
            found.append([costs.awc, costs.rwc])
        return np.concatenate(found, axis=2).reshape(2, -1, *points.shape[1:])

    def draw(self, ids: Sequence[str], draws: int, how: str, costed: int) -> tuple[Floats, Floats]:
        """Each refit's point, and the costs of the first `costed` of them."""
        points, costs = [], []
        for batch, counts in bootstrap(
            self.model, self.fit, self.members, ids, draws, how, self.job
        ):
            if costed > 0:
                counts = counts.reshape(*counts.shape[:2], *batch.shape[1:])
                costs.append(self.costs(batch[..., :costed], counts[..., :costed]))
            points.append(batch)
            costed -= batch.shape[2]
        return np.concatenate(points, axis=2), np.concatenate(costs, axis=3)

    def bias(self, points: Floats) -> Floats:
        """By how much the median refit overstates the log precision.

        That is judged by how often each picks its best alternative, which preferences barely move.
        """
        nudged = self.fit.source[:, self.members, None].repeat(2, axis=2)
        nudged[-1, :, 1] += 0.2
        flat = np.concatenate([nudged, points], axis=2).reshape(len(points), -1)
        battery, repeats = self.fit.battery, self.fit.group.repeats
        rule, shares = choice_rule(battery), []
        for part in self._blocks(flat):
            best = rule.best_chances(self.model.odds(battery, flat[:, part]))
            shares.append(np.einsum("p,pf->f", repeats / repeats.sum(), best))
        found = np.concatenate(shares).reshape(len(self.members), -1).T
        here, sharper, drawn = found[0], found[1], found[2:]
        gain = 0.2 * (np.median(drawn, axis=0) - here) / np.maximum(sharper - here, 1e-9)
        return np.where(sharper - here > 1e-4, np.clip(gain, 0, 1), 0.0)  # none at endless noise

    def _blocks(self, flat: Floats) -> Iterator[slice]:
        for at in range(0, flat.shape[1], block := block_size(self.fit.battery)):
            self.job.check()
            yield slice(at, at + block)

    def profile(self, points: Floats, bias: Floats) -> Floats:
        """[low or high, awc or rwc, alpha, member]."""
        drawn, spokes = RAYS_IN_A_PLANE if len(self.model.free) <= 2 else RAYS
        top, counts = self.fit.source[:, self.members], self.fit.group.only(self.members).counts
        likelihood = Likelihood(self.model, self.fit.battery, counts, self.job)
        edge = region_edge(likelihood, top, points[:, :, :drawn], spokes, RADIUS)
        edge[-1] -= bias[:, None]
        costs = self.costs(np.concatenate([edge, top[:, :, None]], axis=2))
        return np.array([costs.min(axis=3), costs.max(axis=3)])


def cost_intervals(
    model: Model, fits: Sequence[GroupFit], ids: Sequence[str], plan: IntervalPlan, job: Job
) -> Floats:
    """[awc or rwc, low or high or standard error, alpha, subject], on each subject's own pairs."""

    def work(refits: Refits) -> Floats:
        fit, members = refits.fit, refits.members
        # Where mu is 0 the likelihood has no peak, and so no region around one.
        profiled = (fit.point[-1, members] < NOISELESS) & (plan.kind == "profile")
        costed = ERROR_DRAWS if profiled.all() else plan.draws
        points, drawn = refits.draw(ids, plan.draws, plan.resampling, costed)
        ends = np.quantile(drawn, [0.025, 0.975], axis=3)
        ends[0][..., fit.quiet[members]] = 0.0
        if plan.kind == "profile" and not profiled.all():
            estimate = refits.costs(fit.point[:, members, None])[..., 0]
            ends = np.array([np.minimum(ends[0], estimate), np.maximum(ends[1], estimate)])
        if profiled.any():
            peaked, points = replace(refits, members=members[profiled]), points[:, profiled]
            correct = model.fixed_mu is None and not plan.rule.actual
            bias = peaked.bias(points) if correct else np.zeros(profiled.sum())
            ends[..., profiled] = peaked.profile(points, bias)
        first = drawn[..., :ERROR_DRAWS]
        errors = first.std(axis=3, ddof=1) if plan.draws > 1 else np.full_like(ends[0], np.nan)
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
