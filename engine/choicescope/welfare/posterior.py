"""Each subject's posterior for parameters and costs, given the fitted population."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from choicescope.arrays import Floats, Ints, kernel
from choicescope.data.pairs import Group
from choicescope.errors import DataError
from choicescope.estimation.cloud import Batch, Cloud, blocks, effective, scatter
from choicescope.estimation.hierarchical import Population, fit_population
from choicescope.estimation.population import normal_of, points_at, traits_of
from choicescope.estimation.shapes import Shape, coefficients
from choicescope.jobs import Job
from choicescope.preferences.model import Model
from choicescope.welfare.costs import CostRule, find_stakes

TOLERANCE = 0.1  # posterior standard deviations by which a mean may move when points are doubled
LEAST_SUPPORT = 500  # effective points behind a posterior, so that its tails are known too
MOST_POINTS = 1 << 19
MOST_WEIGHTS = 1 << 22
# The middles of 20 equal shares, of which the ends bound a 95% interval, and then the median.
LEVELS = np.append(np.linspace(0.025, 0.975, 20), 0.5)


@dataclass(frozen=True, eq=False)
class Summary:
    """One quantity's posteriors: [subject], or [alpha, subject] for a cost."""

    mean: Floats
    sd: Floats
    quantiles: Floats  # `LEVELS` come first

    @property
    def low(self) -> Floats:
        return np.asarray(self.quantiles[0])

    @property
    def high(self) -> Floats:
        return np.asarray(self.quantiles[-2])

    @property
    def median(self) -> Floats:
        return np.asarray(self.quantiles[-1])


@dataclass(frozen=True, eq=False)
class Hierarchy:
    population: Population
    # By name: each free parameter; noise and mu unless fixed; ddor; epsilon, awc and rwc; and
    # traits, which is [trait, subject].
    posteriors: dict[str, Summary]
    moved: float  # the most that a mean moved at the last doubling, in standard deviations


def fit_hierarchy(
    model: Model,
    groups: Sequence[Group],
    rule: CostRule,
    job: Job,
    wealth: float = 0.0,
    subjects: int = 0,
    shape: Shape | None = None,
) -> Hierarchy:
    """The population and its subjects, of whom there are `subjects` if the last are in no group.

    Those in no group get NaN. Raises a `DataError` unless everything converges.
    """
    population = fit_population(model, groups, wealth, job, shape)
    work = partial(_settle, model, population, rule, job)
    done = job.map(work, population.batches, "Finding each subject's posterior")
    parts = [part for own in done for part in own]
    found = np.full((*parts[0].summaries.shape[:2], population.chooser.max() + 2), np.nan)
    for part in parts:
        found[:, :, part.choosers] = part.summaries
    absent = max(0, subjects - len(population.chooser))
    found = found[:, :, np.pad(population.chooser, (0, absent), constant_values=-1)]
    posteriors = {
        name: Summary(found[0, rows], found[1, rows], found[2:, rows])
        for name, rows in quantity_rows(model, rule).items()
    }
    return Hierarchy(population, posteriors, max(part.moved for part in parts))


def long_tailed(model: Model) -> list[str]:
    """Quantities whose posterior means say little, and so are reported by their medians."""
    return ["mu", "noise", *(item.name for item in model.parameters if item.per_money)]


def quantity_rows(model: Model, rule: CostRule) -> dict[str, int | slice]:
    """Where each name stands in `quantities`."""
    names = [*(item.name for item in traits_of(model)), *["mu"] * (model.fixed_mu is None), "ddor"]
    rows: dict[str, int | slice] = {name: row for row, name in enumerate(names)}
    alphas = np.size(rule.alphas)
    for place, name in enumerate(("epsilon", "awc", "rwc")):
        rows[name] = slice(len(names) + place * alphas, len(names) + (place + 1) * alphas)
    rows["traits"] = slice(len(names) + 3 * alphas, None)
    return rows


def quantities(model: Model, cloud: Cloud, rule: CostRule, job: Job) -> Floats:
    """[quantity, point]: all that is reported, in the data's money."""
    battery, found = cloud.batch.battery, []
    point = points_at(model, battery, cloud.traits)
    for part in blocks(battery, point.shape[1]):
        job.check()
        costs = find_stakes(model, battery, point[:, part], cloud.batch.repeats).costs(rule)
        found.append(np.vstack([costs.ddor, costs.epsilon, costs.awc, costs.rwc]))
    estimates = list(model.estimates(battery, point)[model.free])
    if model.fixed_mu is None:
        estimates.insert(-1, traits_of(model)[-1].value(cloud.traits[-1]))
    return np.vstack([*estimates, np.hstack(found), cloud.traits])


def weigh(cloud: Cloud, draws: Floats, draw_weights: Floats, job: Job) -> Floats:
    """[chooser, point]: posteriors that allow for doubt about the population.

    More points get more of the draws, so that doubling the points tests those too.
    """
    size = cloud.traits.shape[1]
    count = max(32, int(len(draws) * np.sqrt(size / MOST_POINTS)), min(size // 64, 256))
    places = (np.arange(count) + cloud.batch.random(job, "draws", size).random()) / count
    chosen = np.searchsorted(np.cumsum(draw_weights)[:-1], places)
    chosen, times = np.unique(chosen, return_counts=True)
    return cloud.posterior(coefficients(*normal_of(draws[chosen])), times / count)


@dataclass(frozen=True, eq=False)
class _Settled:
    choosers: Ints
    summaries: Floats  # [mean, sd and then each level, quantity, chooser]
    moved: float


def _settle(
    model: Model, population: Population, rule: CostRule, job: Job, whole: Batch
) -> list[_Settled]:
    """Double the points until each chooser's means stay put. Those that do leave the batch."""
    rows = quantity_rows(model, rule)
    skipped = np.array([rows[name] for name in long_tailed(model) if name in rows], dtype=int)
    settled: list[_Settled] = []
    each = 32 * len(population.traits)
    first = max(512, 2048 // len(population.batches), each * len(whole.copies))
    waiting: list[tuple[Batch, int, Floats | None]] = [(whole, first, None)]
    while waiting:
        batch, count, before = waiting.pop()
        if count > MOST_POINTS:
            raise DataError(
                f"A subject's posterior still moved at {count // 2:,} points, so no estimate is "
                "shown. Try a model with fewer parameters, or narrower ranges."
            )
        key = f"posterior {count}"
        shape, description = population.shape, population.description
        cloud = scatter(model, batch, shape, description, count, job, key, 2 * LEAST_SUPPORT)
        weights = weigh(cloud, population.draws, population.draw_weights, job)
        values = quantities(model, cloud, rule, job)
        now = _moments(values, weights)
        moved = np.full(len(weights), np.inf)
        if before is not None:
            sizes = np.maximum(now[1], before[1]) + 1e-6 * np.abs(now[0]) + 1e-300
            moved = np.delete(np.abs(now[0] - before[0]) / sizes, skipped, axis=0).max(axis=0)
        still = (moved < TOLERANCE) & (effective(weights) > LEAST_SUPPORT)
        if still.any():
            summaries = [now[:, :, still], _quantiles(values, weights[still])]
            worst = float(moved[still].max())
            settled.append(_Settled(batch.choosers[still], np.concatenate(summaries), worst))
        batch, rest, most = cloud.learn(weights), np.flatnonzero(~still), MOST_WEIGHTS // count // 2
        for at in range(0, len(rest), most):
            part = rest[at : at + most]
            waiting.append((batch.only(part), 2 * count, now[:, :, part]))
    return settled


def _moments(values: Floats, weights: Floats) -> Floats:
    """[mean or sd, quantity, chooser]"""
    centre = values[:, :1]  # so that a constant has its own value as mean, and no spread
    with np.errstate(over="ignore", invalid="ignore"):
        offsets = values - centre
        means, squares = offsets @ weights.T, (offsets * offsets) @ weights.T
        return np.array([centre + means, np.sqrt(np.maximum(squares - means * means, 0))])


def _quantiles(values: Floats, weights: Floats) -> Floats:
    """[level, quantity, chooser]"""
    rising, by_point = np.argsort(LEVELS), np.ascontiguousarray(weights.T, dtype=np.float32)
    found = np.empty((len(LEVELS), len(values), len(weights)))
    for row, own in enumerate(values):
        found[rising, row] = own[_passings(by_point, np.argsort(own), LEVELS[rising])]
    return found


@kernel
def _passings(weights: Floats, order: Ints, levels: Floats) -> Ints:
    """[level, chooser]: the point at which weights [point, chooser], added in order, reach it."""
    choosers, goals = weights.shape[1], np.append(levels, np.inf)
    found = np.full((len(levels), choosers), order[-1])
    passed, totals = np.zeros(choosers, dtype=np.int64), np.zeros(choosers)
    goal = np.full(choosers, goals[0])
    for point in order:
        row, reached = weights[point], 0
        for chooser in range(choosers):
            totals[chooser] += row[chooser]
            reached += totals[chooser] >= goal[chooser]
        for chooser in range(choosers if reached else 0):
            while totals[chooser] >= goal[chooser]:
                found[passed[chooser], chooser] = point
                passed[chooser] += 1
                goal[chooser] = goals[passed[chooser]]
    return found
