"""The edge of a likelihood-ratio confidence region, traced along many rays at once."""

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.likelihood import Frame, Likelihood, block_size
from choicescope.preferences.noise import SURE

ROUNDS = 5
SLACK = 1.01


def region_edge(
    likelihood: Likelihood, top: Floats, toward: Floats, spokes: int, radius: float
) -> Floats:
    """Points [parameter, chooser, ray] whose likelihood-ratio statistic is `radius` squared.

    A ray runs from a chooser's estimate, `top`, through one of their points in `toward`, or in
    one of `spokes` further directions. Where it meets a bound it slides along it, and may end
    inside the region.
    """
    frame = Frame(likelihood, top, np.arange(top.shape[1]))
    summit = frame.value(frame.start)
    if frame.anchor is not None:  # from endless noise, the way to the edge is too long and flat
        clearest = np.abs(likelihood.model.index(likelihood.battery, top)[-1])
        clearest = np.where(clearest < SURE, clearest, 0).max(axis=0)
        frame.start[-1] += np.clip(np.log(0.05 / (clearest + 1e-100)), 0, 14)
    compass = _compass(frame, spokes)
    toward = frame.enter(toward.reshape(len(top), -1), frame.choosers.repeat(toward.shape[2]))
    toward = np.concatenate([toward.reshape(*top.shape, -1), compass], axis=2)

    def trace(through: Floats, own: Ints) -> Floats:
        centre, low, high = frame.start[:, own], frame.low[:, own], frame.high[:, own]
        direction = through - centre
        direction[-1] = np.clip(direction[-1], -3, 3)  # a point with no noise is infinitely far
        # The root of the statistic is nearly linear along a ray, so secants close in quickly.
        # `inner` and `outer` hold the reach and the root on either side of the edge.
        reach, inner = np.ones(len(own)), np.zeros((2, len(own)))
        outer = np.full_like(inner, np.nan)
        for _ in range(ROUNDS):
            trial = np.ascontiguousarray(np.clip(centre + reach * direction, low, high))
            root = np.sqrt(np.maximum(2 * (summit[own] - frame.value(trial, own)), 1e-12))
            inside = root <= radius * SLACK
            inner = np.where(inside, [reach, root], inner)
            outer = np.where(inside, outer, [reach, root])
            share = np.clip((radius - inner[1]) / (outer[1] - inner[1]), 0.1, 0.9)
            share[outer[1] > 4 * radius] = 0.4  # far out, the root grows much faster than that
            between = inner[0] + share * (outer[0] - inner[0])
            reach = np.where(np.isnan(outer[0]), reach * np.minimum(radius / root, 4), between)
        return frame.leave(np.clip(centre + inner[0] * direction, low, high), own)

    flat, owners = toward.reshape(len(toward), -1), frame.choosers.repeat(toward.shape[2])
    block = block_size(likelihood.battery)
    parts = [slice(at, at + block) for at in range(0, len(owners), block)]
    return np.hstack([trace(flat[:, part], owners[part]) for part in parts]).reshape(toward.shape)


def _compass(frame: Frame, spokes: int) -> Floats:
    """[parameter, chooser, spoke]: points all round each estimate, spread as its errors are."""
    free = frame.likelihood.model.free
    information = frame.at(frame.start)[2][np.ix_(free, free)].T
    strengths, axes = np.linalg.eigh(information + 0.1 * np.eye(len(free)))
    root = (axes / np.sqrt(np.maximum(strengths, 0.1))[:, None]) @ axes.mT
    directions = np.random.default_rng(0).standard_normal((len(free), spokes))
    directions *= 2 / np.maximum(np.linalg.norm(directions, axis=0), 1e-9)
    points = frame.start[:, :, None].repeat(spokes, axis=2)
    points[free] += np.einsum("cij,js->ics", root, directions)
    return points
