"""Subjects whose likelihood keeps rising as mu goes to 0."""

import math

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.likelihood import Frame, Likelihood
from choicescope.estimation.maximiser import Maxima

TRIES = 24  # values tried at once on each side, in each round
ROUNDS = 5


def perfect_range(likelihood: Likelihood, maxima: Maxima, choosers: Ints) -> tuple[Floats, Floats]:
    """The lowest and highest leading parameter that predict every choice, and a point between.

    Each round tries values between the furthest one known to be perfect and the next beyond it,
    with the other parameters free.
    """
    perfect = maxima.value[choosers] > likelihood.perfect_above[choosers, None]
    row = likelihood.model.leading
    firsts = np.where(perfect, maxima.point[row, choosers], np.nan)
    extremes = np.concatenate([np.nanargmin(firsts, axis=1), np.nanargmax(firsts, axis=1)])
    both = np.tile(choosers, 2)
    inside = maxima.point[:, both, extremes]
    known = inside[:, : len(choosers)].copy()
    frame = Frame(likelihood, known, choosers)
    outside = np.concatenate([frame.low[row], frame.high[row]])
    for _ in range(ROUNDS):
        tries = np.linspace(inside[row], outside, TRIES + 1)[1:].T
        points, passed = _try(likelihood, inside, tries, both)
        furthest = np.where(passed, np.arange(TRIES), -1).max(axis=1)
        sides = np.arange(len(both))
        inside = np.where(furthest >= 0, points[:, sides, furthest], inside)
        outside = tries[sides, np.minimum(furthest + 1, TRIES - 1)]
    middle, passed = _try(likelihood, known, inside[row].reshape(2, -1, 1).mean(axis=0), choosers)
    ends = likelihood.model.estimates(likelihood.battery, inside)[row].reshape(2, -1)
    return ends, np.where(passed[:, 0], middle[:, :, 0], known)


def _try(
    likelihood: Likelihood, near: Floats, firsts: Floats, choosers: Ints
) -> tuple[Floats, Bools]:
    owners = np.repeat(choosers, firsts.shape[1])
    frame = Frame(likelihood, np.repeat(near, firsts.shape[1], axis=1), owners)
    starts = frame.start
    starts[likelihood.model.leading] = firsts.ravel()
    starts[-1] = np.minimum(starts[-1], 6.0)  # with little noise there is no slope to follow
    found = likelihood.climb(frame.leave(starts), owners, 1e-7, hold=likelihood.model.leading)
    passed = found.value > likelihood.perfect_above[owners]
    return found.point.reshape(-1, *firsts.shape), passed.reshape(firsts.shape)


def noise_vanishes(likelihood: Likelihood, best: Maxima, choosers: Ints) -> Bools:
    """Who fits as well with a twentieth of the noise.

    Their only inconsistencies are trembles, or are at pairs that the fit makes exact ties, such
    as one indifference or one pair answered both ways.
    """
    sharper = best.point[:, choosers]
    not_coin = Frame(likelihood, sharper, choosers).start[-1] > 0
    # Beyond this, the arithmetic cannot place a tie finely enough for the climb to tell.
    exact = np.median(np.abs(likelihood.model.index(likelihood.battery, sharper)[-1]), axis=0) > 1e9
    sharper[-1] += 3
    found = likelihood.climb(sharper, choosers, 1e-9, hold=-1)
    return np.asarray(not_coin & (exact | (found.value > best.value[choosers] - 1e-6)))


def noisiest_plausible(
    likelihood: Likelihood, point: Floats, top: Floats, choosers: Ints
) -> Floats:
    """The point with as much noise as leaves these choices a twentieth of their `top` likelihood.

    Consistent choices do not prove that there is no noise, so their bootstrap draws from here.
    """
    frame = Frame(likelihood, point, choosers)
    trial = frame.start
    low, high = np.full(len(choosers), -3.0), trial[-1].copy()
    for _ in range(16):
        trial[-1] = (low + high) / 2
        plausible = frame.value(trial) > top - math.log(20)
        low, high = np.where(plausible, low, trial[-1]), np.where(plausible, trial[-1], high)
    return frame.leave(trial)
