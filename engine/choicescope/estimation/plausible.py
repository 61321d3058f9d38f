"""The populations that the data leave plausible, by importance sampling around the peak."""

import math
from functools import partial

import numpy as np

from choicescope.arrays import Floats
from choicescope.estimation.cloud import Cloud
from choicescope.estimation.lattice import even_normals
from choicescope.estimation.population import Trait, log_prior, normal_of
from choicescope.estimation.shapes import coefficients
from choicescope.jobs import Job

DEGREES = 12  # of freedom: where an SD is small, its correlations can be almost anything
PROBE = 2.0  # standard errors from the peak, at which each side's width is measured
# The least variance that the points resolve, as a share of that at the peak: usually, and for a
# few subjects with one or two traits, where a far smaller one is plausible though choices feel it.
THINNEST, FEW_THINNEST, FEW = 0.3, 0.1, 20
VAGUE = 0.15  # a standard error that calls for many draws
STAGE = "Allowing for doubt about the population"


def plausible(
    traits: tuple[Trait, ...], clouds: list[Cloud], peak: Floats, covariance: Floats, job: Job
) -> tuple[Floats, Floats]:
    """Draws [draw, entry] from the description's posterior, and their weights.

    That posterior is lopsided: an SD near 0 may well be far smaller, but hardly larger. So the
    draws come from a t with its own width on each side of each axis (Geweke, 1989).
    """
    from scipy.special import chdtri, ndtr, ndtri

    subjects = sum(cloud.batch.copies.sum() for cloud in clouds)
    thinnest = FEW_THINNEST if subjects < FEW and len(traits) <= 2 else THINNEST

    def heights(descriptions: Floats) -> Floats:
        logliks = _logliks(clouds, *normal_of(descriptions), normal_of(peak)[1], thinnest, job)
        return logliks + log_prior(descriptions, traits)

    # The SDs come first, so that each has an axis to itself.
    size, shift = len(peak), len(traits)
    axes = np.roll(np.linalg.cholesky(np.roll(covariance, -shift, (0, 1))), shift, 0).T
    found = heights(peak + PROBE * np.vstack([np.zeros(size), -axes, axes]))
    drops = np.maximum(found[0] - found[1:], 1e-9).reshape(2, size)
    # With few subjects the posterior has longer tails than its peak suggests.
    widening = np.sqrt(1 + 50 / (subjects * size))
    below, above = widening * np.clip(PROBE / np.sqrt(2 * drops), 0.5, 2)
    split = below / (below + above)

    # The more subjects there are, the less this doubt matters to any one, so fewer draws do.
    # But doubt about an SD near 0 matters however many there are.
    fewest = 200 if covariance.diagonal().max() > VAGUE**2 else 32
    half = int(np.clip(50_000 / subjects, fewest, 2048))
    even = ndtr(even_normals(half, size + 1, job.random("populations"))).clip(1e-12, 1 - 1e-12)
    radii = np.sqrt(DEGREES / chdtri(DEGREES, np.tile(even[:, -1:], (2, 1))))
    even = np.vstack([even[:, :-1], 1 - even[:, :-1]])
    low = even < split
    steps = radii * ndtri(np.where(low, even / split, (1 - even) / (1 - split)) / 2)
    draws = peak + (steps * np.where(low, below, -above)) @ axes
    logs = heights(draws) + (DEGREES + size) / 2 * np.log(DEGREES + (steps**2).sum(axis=1))
    # The heaviest few count alike, so that no far-out draw outweighs the rest.
    cap = np.sort(logs)[-math.isqrt(half)]
    weights = np.exp(np.minimum(logs - cap, 0))
    return draws, weights / weights.sum()


def _logliks(
    clouds: list[Cloud], means: Floats, factors: Floats, usual: Floats, thinnest: float, job: Job
) -> Floats:
    """A population far thinner than the `usual` factor's would slip between the points.

    Only a variance that choices hardly feel can plausibly be so small, and the log-likelihood is
    then nearly linear in it. So it is extrapolated from two populations that are thick enough.
    """
    relative = np.linalg.solve(usual, factors)
    variances, directions = np.linalg.eigh(relative @ relative.mT)
    lacking = np.maximum(thinnest - variances, 0)
    thin = lacking.any(axis=1)
    variances = np.vstack([variances + lacking, (variances + 2 * lacking)[thin]])
    directions = np.vstack([directions, directions[thin]])
    factors = usual @ np.linalg.cholesky((directions * variances[:, None]) @ directions.mT)
    populations = coefficients(np.vstack([means, means[thin]]), factors)
    both = np.sum(job.map(partial(Cloud.logliks, populations=populations), clouds, STAGE), axis=0)
    found, thicker = np.split(both, [len(means)])
    found[thin] += found[thin] - thicker
    return found
