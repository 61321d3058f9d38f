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
from choicescope.preferences.model import SURE, Model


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
    gaps: Floats  # [preferences, pair]: the log-odds at a precision of 1
    rows: Ints  # [region, cell]: each cell's row of `gaps`

    def scores(self, counts: Floats, job: Job) -> Floats:
        """[chooser, region, cell]: log-likelihoods, in the type of `counts`."""
        rows, precisions = self.rows.ravel(), np.exp(self.cells[-1]).reshape(-1, 1)
        choices = counts.reshape(-1, counts.shape[2]).T
        scores = np.empty((len(choices), len(rows)), dtype=counts.dtype)
        block = block_size(self.battery) * 4
        for at in range(0, len(rows), block):
            job.check()
            part = slice(at, at + block)
            z = np.clip(self.gaps[rows[part]] * precisions[part], -SURE, SURE).astype(np.float32)
            likelier = -np.log1p(np.exp(-np.minimum(np.abs(z), 30)))
            logs = np.hstack([likelier - np.maximum(z, 0), likelier + np.minimum(z, 0)])
            # Sums of these multiples of 1/1024 are exact, so no library's order of adding,
            # and no other chooser in the product, can change which cell is best.
            logs = np.rint(logs * 1024).astype(counts.dtype, copy=False) / 1024
            np.matmul(choices, logs.T, out=scores[:, part])
        return scores.reshape(len(choices), *self.rows.shape)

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
        kept = (regions[:, None], cells)
        return replace(self, cells=self.cells[:, *kept], rows=self.rows[kept])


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

    gaps = model.log_odds(battery, np.vstack([mesh, np.zeros(mesh.shape[1])]))[-1].T.copy()
    sure = np.outer(mesh[0] >= model.utility.zero_limit, battery.safer != 0)
    sizes = np.sort(np.where(sure, 0, np.abs(gaps)), axis=1)
    gaps[sure] *= np.inf

    # Precision runs from where the clearest pair is near a coin flip to where most are certain.
    zeros = np.minimum((sizes == 0).sum(axis=1), len(battery) - 1)
    small = sizes[np.arange(len(sizes)), zeros + (len(battery) - zeros) // 8]
    most, least = (np.log(np.where(gap > 0, gap, 1.0)) for gap in (sizes[:, -1], small))
    sharpest = np.minimum(np.log(8) - least, 20 - most)
    levels = np.linspace(np.log(0.5) - most, sharpest, plan.precisions, axis=1)
    rows = (
        np.arange(len(gaps)).repeat(plan.precisions).reshape(-1, plan.side**size * plan.precisions)
    )
    cells = np.concatenate([mesh[:, rows], levels.reshape(1, *rows.shape)])
    return Grid(model, battery, cells, gaps, rows)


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
