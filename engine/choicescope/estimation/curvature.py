"""Standard errors from the observed information, and the checks that come with it."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.estimation.likelihood import LOG_PRECISION, Likelihood


@dataclass(frozen=True, eq=False)
class Curvature:
    at_low: Bools  # [parameter, chooser]; for the precision, this means mu at infinity
    at_high: Bools
    flat: Bools  # [chooser]: some free direction has no curvature
    stationary: Bools  # a Newton step would gain nothing
    errors: Floats  # [parameter, chooser], mu last; NaN at a bound or where flat


def examine(likelihood: Likelihood, point: Floats) -> Curvature:
    """Parameters at a bound count as fixed. The Hessian is the slope of the exact gradient."""
    model, size = likelihood.model, len(point)
    everyone = np.arange(point.shape[1])
    anchored = likelihood.anchored(point, everyone)
    at_low, at_high = anchored <= likelihood.low + 1e-9, anchored >= likelihood.high - 1e-9
    at_low[-1] = anchored[-1] < LOG_PRECISION[0] + 3
    _, gradient, information = likelihood.at(anchored, everyone)

    # [parameter, up or down, parameter moved, chooser]
    steps = 1e-4 / np.sqrt(np.maximum(np.einsum("iif->if", information), 1.0))
    moves = np.eye(size)[:, None, :, None] * np.array([1, -1])[:, None, None] * steps
    low, high = likelihood.low[:, None, None], likelihood.high[:, None, None]
    moved = np.clip(anchored[:, None, None] + moves, low, high)
    widths = np.einsum("iif->if", moved[:, 0] - moved[:, 1])
    points, owners = moved.reshape(size, -1), np.tile(everyone, 2 * size)
    slopes = likelihood.at(points, owners)[1].reshape(moved.shape)
    hessian = ((slopes[:, 1] - slopes[:, 0]) / widths).T
    log_mus = model.log_mu(likelihood.battery, likelihood.anchored(points, owners, -1))
    by_log_mu = (np.subtract(*log_mus.reshape(2, size, -1)) / widths).T

    free = ~(at_low | at_high).T
    both_free = free[:, :, None] & free[:, None, :]
    hessian = np.where(both_free, (hessian + hessian.mT) / 2, np.eye(size))
    strengths, directions = np.linalg.eigh(hessian)
    flat = strengths[:, 0] < 1e-6
    covariance = (directions / np.maximum(strengths, 1e-6)[:, None]) @ directions.mT * both_free
    stationary = np.einsum("if,fij,jf->f", gradient, covariance, gradient) < 1e-6

    # The delta method takes logged parameters, and mu, to their own scale.
    errors = np.sqrt(np.einsum("fii->if", covariance))
    for i, (item, value) in enumerate(zip(model.parameters, model.preferences(point), strict=True)):
        errors[i] *= value if item.logged else 1.0
    errors[-1] = np.sqrt(np.abs(np.einsum("fi,fij,fj->f", by_log_mu, covariance, by_log_mu)))
    errors[-1] *= np.exp(model.log_mu(likelihood.battery, point))
    errors[~free.T | flat | at_low[-1]] = np.nan
    return Curvature(at_low, at_high, flat, stationary, errors)
