"""Appendix C: types from a mixture of distributions, with the number of them chosen by BIC."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from choicescope.arrays import Floats
from choicescope.jobs import Job
from choicescope.orum.extensions import Extension, typed_terms
from choicescope.orum.fit import LOWEST, Fit
from choicescope.orum.likelihood import LOCATION, POWER, SCALE, TREMBLE, Likelihood
from choicescope.orum.sample import Inapplicable
from choicescope.orum.shapes import Shape

# A component that closes in on one exact choice has infinite likelihood, so sigma has a floor.
FLOOR = 0.05  # of the single distribution's sigma
FAR = 100.0  # in that sigma, the furthest that a component may lie


@dataclass(frozen=True, eq=False)
class Mixture:
    """Components are in the order of their locations."""

    weights: Floats
    taus: Floats
    sigmas: Floats
    shape: Shape
    loglik: float
    parameters: int
    bic: float
    estimates: dict[str, tuple[float, float]]  # only those that the data fix
    unknown: tuple[str, ...] = ()

    def cdf(self, types: Floats) -> Floats:
        return np.asarray(self.shape.cdf((types[:, None] - self.taus) / self.sigmas) @ self.weights)


@dataclass(frozen=True, eq=False)
class Mixtures:
    fits: tuple[Mixture, ...]  # with one component, two, and so on
    design_effect: float

    @property
    def best(self) -> Mixture:
        return min(self.fits, key=lambda fit: fit.bic)


def fit_mixtures(fit: Fit, most: int, job: Job) -> Mixtures:
    """A subject's choices are not independent, and plain BIC would add components to fit that. So
    the likelihood and the number of choices are both divided by the design effect."""
    model, effect = fit.model, _design_effect(fit)
    sample, unit = model.sample, float(fit.values[1])
    cell = np.argsort(model.likelihood.order)[sample.distinct[1]]
    terms = partial(_terms, model.likelihood, unit)

    def bic(loglik: float, parameters: int) -> float:
        return float(-2 * loglik / effect + parameters * np.log(sample.weights.sum() / effect))

    size = len(fit.estimates)
    one = np.ones(1), fit.values[:1], fit.values[1:2]
    fits = [Mixture(*one, fit.shape, fit.loglik, size, bic(fit.loglik, size), fit.estimates)]
    single = point = np.array([fit.point[LOCATION], 0, 0, *fit.point[POWER:]])
    for count in range(2, most + 1):
        low = np.r_[np.repeat([single[0] - FAR, np.log(FLOOR), -20], count), model.low[POWER:]]
        high = np.r_[np.repeat([single[0] + FAR, np.log(FAR), 20], count), model.high[POWER:]]
        low[2 * count] = high[2 * count] = 0  # weights are measured against the first
        mixture = Extension(sample, cell, terms, low, high)
        climb = partial(mixture.climb, tolerance=1e-4, steps=80, job=job)
        climbs = job.map(climb, _starts(single, point), f"Fitting {count} components")
        best = max(climbs, key=lambda own: own.value[0]).point[:, 0]
        top = job.map(
            partial(mixture.climb, tolerance=1e-11, steps=600, job=job), [best], "Fitting"
        )
        point, loglik = top[0].point[:, 0], float(top[0].value[0])
        size += 3
        fits.append(_described(fit, mixture, point, loglik, size, bic(loglik, size)))
    return Mixtures(tuple(fits), effect)


def _weights(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits) / np.exp(logits).sum())


def _terms(likelihood: Likelihood, unit: float, point: Floats) -> tuple[Floats, Floats]:
    """A point holds the locations, the scales and the weights' logs, then the last two."""
    location, scale, logits = point[:-2].reshape(3, -1)
    values, *slopes = typed_terms(likelihood, location, scale, point[-2], unit)
    weights, top = _weights(logits)[:, None], values.max(axis=0)
    claims = weights * np.exp(values - top)
    total = claims.sum(axis=0)
    claims /= total
    by_location, by_scale, by_power = (claims * slope for slope in slopes)
    scores = np.vstack([by_location, by_scale, claims - weights, by_power.sum(axis=0), 0 * top])
    values = top + np.log(total)
    if likelihood.trembling:
        values, typed, by_share = likelihood.with_trembles(values, point[-1])
        scores *= typed
        scores[-1] = by_share
    return values, scores


def _starts(single: Floats, last: Floats) -> list[Floats]:
    """Each of the last fit's components split in two ways, and fresh ones spread evenly."""
    parts = last[:-2].reshape(3, -1)
    count, starts = parts.shape[1] + 1, []
    for at in range(count - 1):
        for apart, scales in ((1.0, (-0.5, -0.5)), (0.0, (-0.8, 0.5))):
            start = np.column_stack([parts, parts[:, at]])
            start[0, [at, -1]] += apart * np.exp(parts[1, at]) * np.array([-1, 1])
            start[1, [at, -1]] += scales
            start[2, [at, -1]] -= np.log(2)
            start[2] -= start[2, 0]
            starts.append(np.r_[start.ravel(), last[-2:]])
    for shift in (-1, 0, 1):
        spread = single[0] + shift + np.linspace(-1.5, 1.5, count)
        starts.append(np.r_[spread, np.full(count, -1.0), np.zeros(count), single[-2:]])
    return starts


def _described(
    fit: Fit, mixture: Extension, point: Floats, loglik: float, size: int, bic: float
) -> Mixture:
    location, scale, logits = point[:-2].reshape(3, -1)
    count, unit, order = len(logits), fit.values[1], np.argsort(location)
    weights, taus = _weights(logits), mixture.sample.origin + unit * location
    sigmas, share = unit * np.exp(scale), point[-1] * (point[-1] > LOWEST[TREMBLE])
    values = np.r_[taus, sigmas, weights, -np.expm1(point[-2]), share]
    slopes = np.diag(np.r_[np.full(count, unit), sigmas, weights, -np.exp(point[-2]), 1])
    slopes[2 * count : -2, 2 * count : -2] -= np.outer(weights, weights)
    try:
        precision = mixture.precision(point, slopes)
        known, errors = precision.known.copy(), precision.errors
    except Inapplicable:
        known, errors = np.zeros(len(point), dtype=bool), values
    # A limit is no estimate, though it is one that nobody trembles.
    held = (point <= mixture.low) | (point >= mixture.high)
    held[2 * count : -2] = held[-1] = False
    places = {
        f"{name}_{rank + 1}": part * count + at
        for rank, at in enumerate(order)
        for part, name in enumerate(("tau", "sigma", "weight"))
    } | {name: at for name, at in (("alpha", -2), ("tremble", -1)) if name in fit.estimates}
    fixed = {name: at for name, at in places.items() if known[at] and not held[at]}
    estimates = {name: (float(values[at]), float(errors[at])) for name, at in fixed.items()}
    unknown = tuple(name for name in places if name not in fixed)
    parts = weights[order], taus[order], sigmas[order]
    return Mixture(*parts, fit.shape, loglik, size, bic, estimates, unknown)


def _design_effect(fit: Fit) -> float:
    """How many times clustering inflates the variance of the scores, on average over them."""
    sample, likelihood = fit.model.sample, fit.model.likelihood
    if not sample.panel:
        return 1.0
    with np.errstate(over="ignore"):
        scores = likelihood.terms(fit.point[:, None])[1][0, : SCALE + 1]
    by_row = scores[:, np.argsort(likelihood.order)[sample.distinct[1]]]
    weighted = by_row * sample.weights
    by_cluster = np.array([np.bincount(sample.cluster, score) for score in weighted])
    ratio = np.linalg.pinv(weighted @ by_row.T) @ by_cluster @ by_cluster.T
    return max(float(np.trace(ratio)) / len(ratio), 1.0)
