"""Standard errors from the observed information, and the checks that come with it."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.estimation.likelihood import LOG_PRECISION, Frame, Likelihood

FLAT = 1e-4  # a curvature at which a long step has a standard error of 100 steps


@dataclass(frozen=True, eq=False)
class Curvature:
    at_low: Bools  # [parameter, chooser]; for the precision, this means mu at infinity
    at_high: Bools
    at_limit: Bools  # [chooser]: gamma tends to 1 from below
    at_kink: Bools
    flat: Bools  # [chooser]: some free direction has no curvature
    stationary: Bools  # a Newton step would gain nothing
    errors: Floats  # [parameter, chooser], mu last; NaN at a bound or where flat


def examine(likelihood: Likelihood, point: Floats) -> Curvature:
    """Parameters at a bound count as fixed. The Hessian is the slope of the exact gradient."""
    model, size = likelihood.model, len(point)
    everyone = np.arange(point.shape[1])
    frame = Frame(likelihood, point, everyone)
    centre, estimated = frame.start, frame.low < frame.high
    at_low = estimated & (centre <= frame.low + 1e-9)
    at_high = estimated & (centre >= frame.high - 1e-9)
    at_low[-1] = estimated[-1] & (centre[-1] < LOG_PRECISION[0] + 3)
    at_limit = at_high[0] & (frame.high[0] < model.bounds()[0, 1])
    at_kink = point[0] == model.kink(likelihood.battery)
    _, gradient, information = frame.at(centre)

    # [parameter, up or down, parameter moved, chooser]
    steps = 1e-4 / np.sqrt(np.clip(np.einsum("iif->if", information), 1.0, 1e16))
    moves = np.eye(size)[:, None, :, None] * np.array([1, -1])[:, None, None] * steps
    low, high = frame.low[:, None, None], frame.high[:, None, None]
    moved = np.clip(centre[:, None, None] + moves, low, high)
    widths = np.where(estimated, np.einsum("iif->if", moved[:, 0] - moved[:, 1]), np.inf)
    points, owners = moved.reshape(size, -1), np.tile(everyone, 2 * size)

    def slopes(values: Floats) -> Floats:
        """[chooser, parameter moved, value]"""
        ends = values.reshape(moved.shape)
        return np.asarray((ends[:, 0] - ends[:, 1]) / widths).T

    hessian = -slopes(frame.at(points, owners)[1])
    by_search = slopes(model.estimates(likelihood.battery, frame.leave(points, owners)))

    free = (estimated & ~(at_low | at_high)).T
    free[at_kink, 0] = False
    both_free = free[:, :, None] & free[:, None, :]
    hessian = np.where(both_free, (hessian + hessian.mT) / 2, np.eye(size))
    strengths, directions = np.linalg.eigh(hessian)
    flat = strengths[:, 0] < FLAT
    covariance = (directions / np.maximum(strengths, 1e-6)[:, None]) @ directions.mT * both_free
    stationary = np.einsum("if,fij,jf->f", gradient, covariance, gradient) < 1e-6

    # The delta method gives errors on the reported scale. Scaling keeps a huge mu from overflow.
    sizes = np.abs(by_search).max(axis=1, keepdims=True) + 1e-300
    variances = np.einsum("fik,fij,fjk->kf", by_search / sizes, covariance, by_search / sizes)
    errors = np.sqrt(np.abs(variances)) * sizes[:, 0].T
    errors[~free.T | flat | at_low[-1]] = np.nan
    errors[-1, at_limit] = np.nan
    return Curvature(at_low, at_high, at_limit, at_kink, flat, stationary, errors)
