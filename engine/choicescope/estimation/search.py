"""The search for the global maximum: a grid finds the hills, and Newton steps climb them.

On a grid, the log-likelihood of every chooser at every cell is one matrix product. The grid is
cut into regions, and starts come from different regions, so that they lie on different hills.
"""

from dataclasses import dataclass, replace

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.likelihood import Likelihood, block_size
from choicescope.estimation.maximiser import Maxima
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.families import Unweighted
from choicescope.preferences.model import Model


@dataclass(frozen=True)
class Effort:
    side: int  # cells along each side of a region
    precisions: int  # levels of noise at each cell
    starts: int
    kept: tuple[int, int]  # the regions, and the cells in each, that a bootstrap draw looks at
    draw_starts: int


def effort(model: Model) -> Effort:
    if len(model.parameters) == 1:
        return Effort(side=10, precisions=20, starts=8, kept=(8, 24), draw_starts=1)
    return Effort(side=3, precisions=9, starts=128, kept=(48, 32), draw_starts=3)


@dataclass(frozen=True, eq=False)
class Grid:
    model: Model
    battery: Battery
    cells: Floats  # [parameter, region, cell]

    def scores(self, counts: Floats, job: Job) -> Floats:
        """[chooser, region, cell]: log-likelihoods, in the type of `counts`."""
        cells = self.cells.reshape(len(self.cells), -1)
        choices = counts.reshape(-1, counts.shape[2]).T
        scores = np.empty((len(choices), cells.shape[1]), dtype=counts.dtype)
        block = block_size(self.battery) * 4
        for at in range(0, cells.shape[1], block):
            job.check()
            z = self.model.log_odds(self.battery, cells[:, at : at + block])[-1]
            likelier = -np.log1p(np.exp(-np.abs(z)))
            logs = np.vstack([likelier - np.maximum(z, 0), likelier + np.minimum(z, 0)])
            # Sums of these multiples of 1/1024 are exact, so no library's order of adding,
            # and no other chooser in the product, can change which cell is best.
            logs = np.rint(logs * 1024).astype(counts.dtype) / 1024
            np.matmul(choices, logs, out=scores[:, at : at + block])
        return scores.reshape(len(choices), *self.cells.shape[1:])

    def starts(self, scores: Floats, count: int) -> Floats:
        """[parameter, chooser, start]: the best cell of each of the `count` best regions."""
        if count == 1:
            best = scores.reshape(len(scores), -1).argmax(axis=1)[:, None]
            return self.cells.reshape(len(self.cells), -1)[:, best]
        cell = scores.argmax(axis=2)
        peaks = np.take_along_axis(scores, cell[:, :, None], 2)[:, :, 0]
        regions = np.argsort(-peaks, axis=1, kind="stable")[:, :count]
        return self.cells[:, regions, np.take_along_axis(cell, regions, 1)]

    def around(self, scores: Floats) -> "Grid":
        """The part of the grid that is best by one chooser's [region, cell] scores."""
        region_count, cell_count = effort(self.model).kept
        regions = np.argsort(-scores.max(axis=1), kind="stable")[:region_count]
        cells = np.argsort(-scores[regions], axis=1, kind="stable")[:, :cell_count]
        return Grid(self.model, self.battery, self.cells[:, regions[:, None], cells])


def make_grid(model: Model, battery: Battery) -> Grid:
    plan = effort(model)
    ends = model.to_search([(item.low, item.high) for item in model.parameters])
    axes = [
        np.linspace(low, high, item.regions * plan.side)
        for item, (low, high) in zip(model.parameters, ends, strict=True)
    ]
    size = len(axes)
    parts = [count for item in model.parameters for count in (item.regions, plan.side)]
    mesh = np.reshape(np.meshgrid(*axes, indexing="ij"), (size, *parts))
    mesh = mesh.transpose(0, *range(1, 2 * size, 2), *range(2, 2 * size + 1, 2)).reshape(size, -1)

    # Precision runs from where the clearest pair is near a coin flip to where most are certain.
    gaps = np.abs(model.log_odds(battery, np.vstack([mesh, np.zeros(mesh.shape[1])]))[-1])
    gaps[np.ix_(battery.safer != 0, mesh[0] >= model.utility.zero_limit)] = 0
    gaps = np.sort(gaps, axis=0)
    zeros = np.minimum((gaps == 0).sum(axis=0), len(gaps) - 1)
    small = gaps[zeros + (len(gaps) - zeros) // 8, np.arange(len(zeros))]
    most, least = (np.log(np.where(gap > 0, gap, 1.0)) for gap in (gaps[-1], small))
    levels = np.linspace(
        np.log(0.5) - most, np.minimum(np.log(8) - least, 20 - most), plan.precisions
    )
    cells = np.vstack([np.repeat(mesh, plan.precisions, axis=1), levels.T.ravel()])
    return Grid(model, battery, cells.reshape(size + 1, -1, plan.side**size * plan.precisions))


def search(likelihood: Likelihood) -> Maxima:
    """The top of every hill found for each chooser; the highest is the estimate."""
    model, battery = likelihood.model, likelihood.battery
    grid = make_grid(model, battery)
    starts = grid.starts(grid.scores(likelihood.counts, likelihood.job), effort(model).starts)
    neutral = [item.neutral for item in model.weighting.parameters if item.neutral is not None]
    if neutral and len(neutral) == len(model.weighting.parameters):
        # A start at the expected-utility estimate: the larger model then never fits worse.
        plain = replace(model, weighting=Unweighted())
        found = highest(search(Likelihood(plain, battery, likelihood.counts, likelihood.job)))
        rows = np.broadcast_arrays(*plain.preferences(found.point), *neutral)
        nested = np.vstack([model.to_search(rows), found.point[-1]])
        starts = np.concatenate([nested[:, :, None], starts], axis=2)
    return climb_all(likelihood, starts, tolerance=1e-12)


def climb_all(likelihood: Likelihood, starts: Floats, tolerance: float) -> Maxima:
    """Climb from starts [parameter, chooser, start]. The maxima keep that shape."""
    size, choosers, count = starts.shape
    owners = np.repeat(np.arange(choosers), count)
    found = likelihood.climb(starts.reshape(size, -1), owners, tolerance)
    value, converged = found.value.reshape(-1, count), found.converged.reshape(-1, count)
    return Maxima(found.point.reshape(starts.shape), value, converged)


def highest(maxima: Maxima) -> Maxima:
    best: tuple[Ints, Ints] = (np.arange(len(maxima.value)), maxima.value.argmax(axis=1))
    return Maxima(maxima.point[:, *best], maxima.value[best], maxima.converged[best])
