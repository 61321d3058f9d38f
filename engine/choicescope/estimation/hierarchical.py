"""The population's distribution of parameters, by marginal likelihood.

Each round scatters points, climbs as far as those points can be trusted, and learns where each
subject's posterior lies. The fit stands once twice as many fresh points leave it in place.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.data.pairs import Group
from choicescope.errors import DataError, SettingsError
from choicescope.estimation.cloud import Batch, Cloud, effective, scatter
from choicescope.estimation.maximiser import maximise
from choicescope.estimation.plausible import plausible
from choicescope.estimation.population import (
    Trait,
    first_guess,
    log_prior,
    normal_of,
    traits_of,
)
from choicescope.estimation.shapes import NORMAL, STUDENT, Shape, coefficients
from choicescope.jobs import Job
from choicescope.preferences.model import Model
from choicescope.wording import counted

FEWEST_SUBJECTS = 5
TOLERANCE = 0.2  # standard errors by which an estimate may move when the points are doubled
MOST_ROUNDS = 40
POINTS_A_TRAIT = 16  # for each chooser, at first
MOST_POINTS = 8_000_000
MOST_WEIGHTS = 80_000_000  # past this, fewer choosers share each cloud
LARGEST_BATCH = 128
SLACK = 8.0  # by how much fresh points may lower a log-likelihood without raising doubts
EVIDENCE = 3.0  # the gain in log-likelihood, or odds of 20 to 1, at which a t replaces the normal
STAGE = "Fitting the population"


@dataclass(frozen=True, eq=False)
class Population:
    traits: tuple[Trait, ...]
    shape: Shape
    description: Floats  # the estimate; see `estimation.population`
    covariance: Floats  # of that estimate
    loglik: float
    draws: Floats  # [draw, entry]: descriptions that the data leave plausible
    draw_weights: Floats
    batches: list[Batch]
    chooser: Ints  # [subject]: -1 for one who is in no group
    moved: float  # the most that any entry moved at the last doubling, in standard errors


def fit_population(
    model: Model, groups: Sequence[Group], wealth: float, job: Job, shape: Shape | None = None
) -> Population:
    """Raises a `DataError` unless the fit converges.

    With no `shape` the population is normal, unless Student's t fits clearly better. A normal
    would then draw its few far-out members in too much, and all the others too little.
    """
    traits = traits_of(model)
    if not traits:
        raise SettingsError("Every parameter is fixed, so there is no population to estimate.")
    subjects = sum(len(group.subjects) for group in groups)
    if subjects < FEWEST_SUBJECTS:
        raise DataError(
            f"A population needs at least {FEWEST_SUBJECTS} subjects with choices, and these data "
            f"have {subjects}. The welfare analysis fits each subject alone."
        )
    description = first_guess(traits)
    batches, chooser = _batches(model, groups, wealth, description)
    normal, clouds = _refine(model, shape or NORMAL, description, batches, chooser, job)
    if shape:
        return normal
    # The normal's points can tell whether the t is worth a fit of its own. They understate its gain
    # if a subject's posterior then lies beyond them, so half of the evidence is enough.
    trial = [replace(cloud, shape=STUDENT) for cloud in clouds]
    [top] = job.map(partial(_climb, traits, trial, 1.0, job), [normal.description], STAGE)
    del trial, clouds
    if top.loglik < normal.loglik + EVIDENCE / 2:
        return normal
    student, _ = _refine(model, STUDENT, top.description, normal.batches, chooser, job)
    return student if student.loglik > normal.loglik + EVIDENCE else normal


def _refine(
    model: Model, shape: Shape, description: Floats, batches: list[Batch], chooser: Ints, job: Job
) -> tuple[Population, list[Cloud]]:
    traits = traits_of(model)
    choosers, doublings, placed, rounds = int(chooser.max()) + 1, 0, False, 0
    trust, last, last_batches = 1.0, None, batches
    while rounds < MOST_ROUNDS:
        rounds += 1
        each = POINTS_A_TRAIT * len(traits)
        most = int(np.clip(MOST_WEIGHTS / (choosers * each << doublings), 1, LARGEST_BATCH))
        batches = [part for batch in batches for part in batch.split(most)]
        least = max(128, 2048 // len(batches))
        counts = {batch: max(each * len(batch.copies), least) << doublings for batch in batches}
        if sum(counts.values()) > MOST_POINTS:
            break
        clouds: list[Cloud] = []  # the last round's go before the next are made
        spread = partial(_scatter, model, shape, _widened(description, last), counts, job, rounds)
        clouds = job.map(spread, batches, STAGE)
        # As a task, so that BLAS keeps to one thread.
        [top] = job.map(partial(_climb, traits, clouds, trust, job), [description], STAGE)
        # A climb can exploit the gaps between too few points. Fresh ones then do not bear it out.
        if last and not last.peak and top.start_height < last.height - SLACK:
            trust, doublings = max(trust / 2, 1 / 8), doublings + 1
            if top.start_height < last.start_height:
                description, batches, last = last.start, last_batches, None
                continue
        elif last:
            trust = min(1.5 * trust, 1.0)
        before, last, last_batches = description, top, batches
        description = top.description
        learnt = job.map(partial(_learn, description), clouds, STAGE)
        batches = [batch for batch, _ in learnt]
        moved = float(np.max(np.abs(description - before) / np.sqrt(np.diag(top.covariance))))
        was_placed, placed = placed, top.peak and min(support for _, support in learnt) > 5
        if was_placed and placed and moved < TOLERANCE:
            draws = plausible(traits, clouds, description, top.covariance, job)
            fitted = (description, top.covariance, top.loglik)
            return Population(traits, shape, *fitted, *draws, batches, chooser, moved), clouds
        doublings += placed or rounds % 6 == 0
    raise DataError(
        f"The population's estimates still moved after {counted(rounds, 'round')} of refining, so "
        "none is shown. These choices may say too little about this model: try one with fewer "
        "parameters, or fix some."
        + " Or make the population normal (population)."
        * (shape is STUDENT)
    )


def _batches(
    model: Model, groups: Sequence[Group], wealth: float, description: Floats
) -> tuple[list[Batch], Ints]:
    mean, factor = normal_of(description)
    chooser = np.full(max(group.subjects.max() for group in groups) + 1, -1)
    batches, start = [], 0
    for group in groups:
        counts, which, copies = np.unique(
            group.counts, axis=2, return_inverse=True, return_counts=True
        )
        chooser[group.subjects], size = start + which.ravel(), len(copies)
        guesses = np.tile(mean, (size, 1)), np.tile(factor @ factor.T, (size, 1, 1)), np.ones(size)
        battery, numbers = model.battery(group.pairs, wealth), start + np.arange(size)
        batches.append(Batch(battery, group.repeats, counts, numbers, copies, *guesses))
        start += size
    return batches, chooser


def _widened(description: Floats, last: "_Top | None") -> Floats:
    """Wider and rounder, by the doubt about it: points cannot judge a population beyond them."""
    if not last:
        return description
    cuts = len(normal_of(description)[0]) * np.array([1, 2])
    means, logs, slants = np.split(description, cuts)
    mean_errors, log_errors, slant_errors = np.split(np.sqrt(np.diag(last.covariance)), cuts)
    growth = np.hypot(np.exp(np.minimum(log_errors, 0.4)), mean_errors / np.exp(logs))
    slants = slants - np.clip(slants, -2 * slant_errors, 2 * slant_errors)
    return np.concatenate([means, logs + np.log(np.minimum(growth, 2.5)), slants])


def _scatter(
    model: Model,
    shape: Shape,
    description: Floats,
    counts: dict[Batch, int],
    job: Job,
    key: int,
    batch: Batch,
) -> Cloud:
    return scatter(model, batch, shape, description, counts[batch], job, key)


def _learn(description: Floats, cloud: Cloud) -> tuple[Batch, float]:
    posterior = cloud.posterior(coefficients(*normal_of(description[None])), np.ones(1))
    return cloud.learn(posterior), float(effective(posterior).min())


@dataclass(frozen=True, eq=False)
class _Top:
    description: Floats
    covariance: Floats
    loglik: float
    height: float  # with the prior
    start: Floats
    start_height: float
    peak: bool  # a maximum, and not the edge of where the points can be trusted


def _climb(
    traits: tuple[Trait, ...], clouds: list[Cloud], trust: float, job: Job, start: Floats
) -> _Top:
    def parts(descriptions: Floats) -> Floats:
        prior = log_prior(descriptions, traits)[..., None]
        return np.concatenate([coefficients(*normal_of(descriptions)), prior], axis=-1)

    def examine(description: Floats) -> tuple[float, float, Floats, Floats, Floats]:
        job.check()
        at, slopes, bends = derivatives(parts, description)
        each = zip(*(cloud.slopes(at[:-1]) for cloud in clouds), strict=True)
        loglik, gradient, hessian = (np.sum(values, axis=0) for values in each)
        gradient = np.append(gradient, 1.0)
        hessian = slopes[:, :-1] @ hessian @ slopes[:, :-1].T + bends @ gradient
        return float(loglik), at[-1], slopes @ gradient, *np.linalg.eigh(-hessian)

    def objective(trial: Floats, _: Ints) -> tuple[Floats, Floats, Floats]:
        loglik, prior, gradient, strengths, directions = examine(trial[:, 0])
        heights.append(loglik + prior)
        information = (directions * np.abs(strengths)) @ directions.T
        return np.array([loglik + prior]), gradient[:, None].copy(), information[:, :, None].copy()

    size = len(traits)
    heights: list[float] = []
    reach = np.full(len(start), 0.6)
    reach[:size] = 1.5 * np.exp(start[size : 2 * size])
    reach[2 * size :] /= 2
    low, high = (start - trust * reach)[:, None], (start + trust * reach)[:, None]
    found = maximise(objective, start[:, None], low, high, tolerance=1e-3, most_steps=30, leap=True)
    loglik, _, _, strengths, directions = examine(found.point[:, 0])
    description, inside = found.point[:, 0], ((low < found.point) & (found.point < high))[:, 0]
    # A mean that is held back drags its spread down, and a small spread would hold it back more.
    held = size + np.flatnonzero(~inside[:size])
    description[held] = np.maximum(description[held], start[held])
    covariance = (directions / np.maximum(np.abs(strengths), 1e-9)) @ directions.T
    peak = bool(found.converged[0] and inside.all() and strengths[0] > 0)
    return _Top(description, covariance, loglik, max(heights), start, heights[0], peak)


def derivatives(function: Callable[[Floats], Floats], at: Floats) -> tuple[Floats, Floats, Floats]:
    """The values of a cheap function of descriptions, and [entry, value] and [entry, entry, value]
    arrays of its derivatives, by central differences."""
    step, size = 1e-4, len(at)
    moves, (first, second) = step * np.eye(size), np.triu_indices(size, 1)
    moves = np.vstack([np.zeros(size), moves, moves[first] + moves[second]])
    up, down = function(np.array([at + moves, at - moves]))
    curved = (up + down - 2 * up[0])[1:] / step**2
    bends = np.eye(size)[:, :, None] * curved[:size]
    bends[first, second] = bends[second, first] = (
        curved[size:] - curved[first] - curved[second]
    ) / 2
    return up[0], (up - down)[1 : size + 1] / (2 * step), bends
