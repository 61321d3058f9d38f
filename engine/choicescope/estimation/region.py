"""The edge of a likelihood-ratio confidence region, traced along many rays at once."""

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.likelihood import Frame, Likelihood, block_size

ROUNDS = 5
SLACK = 1.01


def region_edge(
    likelihood: Likelihood, top: Floats, toward: Floats, owners: Ints, radii: Floats
) -> Floats:
    """Points [parameter, ray] whose likelihood-ratio statistic is about `radii` squared.

    `top` is each chooser's estimate. A ray runs from its owner's estimate through a column of
    `toward`. Where it meets a bound it slides along it. No point lies outside the region.
    """
    frame = Frame(likelihood, top, np.arange(top.shape[1]))
    summit, edge, block = frame.at(frame.start)[0], np.empty_like(toward), block_size(likelihood.battery)
    for at in range(0, len(owners), block):
        part = slice(at, at + block)
        own, radius = owners[part], radii[part]
        centre, low, high = frame.start[:, own], frame.low[:, own], frame.high[:, own]
        direction = frame.enter(toward[:, part], own) - centre
        direction[-1] = np.clip(direction[-1], -3, 3)  # a draw with no noise is infinitely far
        # The root of the statistic is nearly linear along a ray, so secants close in quickly.
        reach, inner, outer = np.ones(len(own)), np.zeros((2, len(own))), np.full((2, len(own)), np.nan)
        for _ in range(ROUNDS):
            trial = np.ascontiguousarray(np.clip(centre + reach * direction, low, high))
            root = np.sqrt(np.maximum(2 * (summit[own] - frame.at(trial, own)[0]), 1e-12))
            inside = root <= radius * SLACK
            inner, outer = np.where(inside, [reach, root], inner), np.where(inside, outer, [reach, root])
            share = np.clip((radius - inner[1]) / (outer[1] - inner[1]), 0.1, 0.9)
            between = inner[0] + share * (outer[0] - inner[0])
            reach = np.where(np.isnan(outer[0]), reach * np.minimum(radius / root, 4), between)
        edge[:, part] = frame.leave(np.clip(centre + inner[0] * direction, low, high), own)
    return edge
