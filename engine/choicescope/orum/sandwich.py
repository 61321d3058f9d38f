"""Errors clustered by subject, and which parameters the data do not fix."""

from collections.abc import Callable

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.orum.domains import Domain
from choicescope.orum.sample import Sample

FLAT = 1e-4  # less curvature than this, in parameters scaled to about 1, is none
IDLE = 1e-4  # a bound that holds back a smaller gradient than this is not what fixes a parameter

Gradient = Callable[[Floats], Floats]  # [parameter, point], from points of that shape


def curvature_at(gradient: Gradient, point: Floats, steps: Floats, free: Bools) -> Floats:
    """Minus the Hessian among the free parameters."""
    moves = np.diag(steps)[:, free]
    up, down = (gradient(point[:, None] + way * moves) for way in (1, -1))
    curvature = (down - up)[free] / (2 * steps[free])
    return np.asarray(curvature + curvature.T) / 2


def flat_directions(curvature: Floats) -> Floats:
    """[parameter, direction]: the ways in which the likelihood does not fall."""
    if not np.isfinite(curvature).all():
        return np.eye(len(curvature))
    sizes, directions = np.linalg.eigh(curvature)
    return np.asarray(directions[:, sizes < FLAT])


def influences(sample: Sample[Domain], curvature: Floats, scores: Floats) -> Floats:
    """[parameter, cluster], from scores[parameter, row]. Its products sum to the covariance."""
    if sample.clusters <= len(curvature):  # their scores sum to zero, so it would be singular
        return np.full((len(curvature), sample.clusters), np.nan)
    by_cluster = np.array([np.bincount(sample.cluster, score * sample.weights) for score in scores])
    sizes, directions = np.linalg.eigh(curvature)
    inverse = (directions / np.where(sizes < FLAT, np.inf, sizes)) @ directions.T
    factor = np.sqrt(sample.clusters / (sample.clusters - 1))
    return np.asarray(factor * inverse @ by_cluster)
