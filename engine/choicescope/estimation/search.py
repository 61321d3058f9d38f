"""The search for the global maximum: a grid finds the hills, and Newton steps climb them.

On a grid, the log-likelihood of every chooser at every cell is one matrix product. The grid is
cut into regions, and starts come from different regions, so that they lie on different hills.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.likelihood import Frame, Likelihood, block_size
from choicescope.estimation.maximiser import Maxima
from choicescope.estimation.multinomial import choice_rule
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.preferences.noise import SURE


@dataclass(frozen=True)
class Effort:
    thinning: float  # the share of each parameter's regions that is used
    side: int  # cells along each side of a region
    precisions: int  # levels of noise at each cell
    kept: tuple[int, int]  # the regions, and the cells in each, that a bootstrap draw looks at
    draw_starts: int


# By the number of free parameters besides mu.
EFFORTS = (
    Effort(1, 1, 20, (1, 20), 1),
    Effort(1, 10, 20, (8, 24), 1),
    Effort(1, 5, 12, (24, 32), 2),
    Effort(1, 3, 9, (48, 32), 3),
    Effort(0.75, 2, 9, (48, 32), 3),
    Effort(0.5, 2, 9, (48, 32), 3),
)
# With a tremble the likelihood can have one hill at much noise and another at almost none.
TREMBLE_BANDS = 3
SHAKEN_RANKS = np.repeat([0, 3, 10], [32, 8, 8])


def effort(model: Model) -> Effort:
    return EFFORTS[min(sum(item.free for item in model.parameters), len(EFFORTS) - 1)]


@dataclass(frozen=True, eq=False)
class Grid:
    model: Model
    battery: Battery
    cells: Floats  # [parameter, region, cell]
    gaps: Floats  # [preferences, pair]: the index, as a share of its largest size
    log_sizes: Floats  # [preferences]: the log of that size, at a precision of 1
    rows: Ints  # [region, cell]: each cell's row of `gaps`

    def scores(self, counts: Floats, job: Job) -> Floats:
        """[chooser, region, cell]: log-likelihoods, in the type of `counts`."""
        rows, cells = self.rows.ravel(), self.cells.reshape(len(self.cells), -1, 1)
        choices = counts.reshape(-1, counts.shape[2]).T
        scores = np.empty((len(choices), len(rows)), dtype=counts.dtype)
        rule, block = choice_rule(self.battery), block_size(self.battery) * 4
        for at in range(0, len(rows), block):
            job.check()
            part = slice(at, at + block)
            log_sizes = cells[-1, part] + self.log_sizes[rows[part], None]
            index = self.gaps[rows[part]]
            index *= np.exp(log_sizes.clip(-80, 80), dtype=np.float32)
            z = self.model.linked(index.clip(-SURE, SURE, out=index), cells[:, part])[0]
            logs = rule.log_chances(z.astype(np.float32, copy=False))
            # Sums of these multiples of 1/1024 are exact, so no library's order of adding,
            # and no other chooser in the product, can change which cell is best.
            logs *= 1024
            np.rint(logs, out=logs)
            logs /= 1024
            np.matmul(choices, logs.T.astype(counts.dtype, copy=False), out=scores[:, part])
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


def make_grid(model: Model, battery: Battery, job: Job) -> Grid:
    plan, mesh = effort(model), _mesh(model)
    flat = mesh.reshape(len(mesh), -1)
    gaps, (most, least) = (
        np.empty((flat.shape[1], len(battery)), np.float32),
        np.empty((2, flat.shape[1])),
    )
    for at in range(0, len(gaps), block := block_size(battery) * 4):
        job.check()
        part = slice(at, at + block)
        gaps[part], most[part], least[part] = _gaps(model, battery, flat[:, part])

    # Precision runs from where the clearest pair is near a coin flip to where most are certain.
    bands = TREMBLE_BANDS if model.trembles else 1
    sharpest = np.minimum(np.log(8) - least, 20 - most) + (bands - 1)
    count = bands * (plan.precisions * 2 // (bands + 1))
    levels = np.linspace(np.log(0.5) - most, sharpest, count, axis=1)
    if model.fixed_mu is not None:
        levels, bands = model.log_unit(battery, flat[0, :, None])[0] - np.log(model.fixed_mu), 1

    def by_region(values: Floats | Ints) -> Any:
        regions, inside = mesh.shape[1:]
        spread = np.broadcast_to(values, levels.shape).reshape(regions, inside, bands, -1)
        return spread.swapaxes(1, 2).reshape(regions * bands, -1)

    rows = by_region(np.arange(len(gaps))[:, None])
    return Grid(model, battery, np.array([*flat[:, rows], by_region(levels)]), gaps, most, rows)


def _gaps(model: Model, battery: Battery, preferences: Floats) -> tuple[Floats, Floats, Floats]:
    """Rows of `Grid.gaps`, with the logs of the largest size in each and of a small one."""
    point = np.vstack([preferences, np.zeros(preferences.shape[1])])
    gaps = model.index(battery, point, derivatives=False)[-1].T.copy()
    ruinous = (point[0] >= model.utility.zero_limit) & model.noise.zero_decides
    sure = np.outer(ruinous, battery.safer != 0)
    sizes = np.sort(np.where(sure, 0, np.abs(gaps)), axis=1)
    gaps[sure] *= np.inf
    zeros = np.minimum((sizes == 0).sum(axis=1), len(battery) - 1)
    small = sizes[np.arange(len(sizes)), zeros + (len(battery) - zeros) // 8]
    most, least = (np.where(size > 1e-200, size, 1.0) for size in (sizes[:, -1], small))
    return gaps / most[:, None], np.log(most), np.log(least)


def _mesh(model: Model) -> Floats:
    """[parameter, region, cell]: evenly spaced values of all but the precision."""
    plan, axes = effort(model), []
    parts: list[int] = []
    for item in model.parameters:
        part = (math.ceil(item.regions * plan.thinning), plan.side) if item.free else (1, 1)
        low, high = item.to_search(np.clip(item.grid or (item.low, item.high), item.low, item.high))
        axes.append(np.linspace(low, high, math.prod(part)))
        parts += part
    size = len(axes)
    mesh = np.reshape(np.meshgrid(*axes, indexing="ij"), (size, *parts))
    mesh = mesh.transpose(0, *range(1, 2 * size, 2), *range(2, 2 * size + 1, 2))
    return mesh.reshape(size, math.prod(parts[::2]), -1)


def search(likelihood: Likelihood, *, race: bool = True) -> Maxima:
    """Where each of a chooser's climbs ended, as in `climb_all`; the highest is the estimate.

    Each simpler model inside this one is searched first, and its estimate is a further start. So
    a model never fits worse than one nested in it.
    """
    model, battery, counts = likelihood.model, likelihood.battery, likelihood.counts
    neutral = {
        item.name: (item.neutral, item.neutral)
        for item in model.parameters
        if item.free and item.neutral is not None and item.low <= item.neutral <= item.high
    }
    if (kink := model.kink(battery)) is not None:
        neutral[model.parameters[0].name] = (kink, kink)
    tops: dict[frozenset[str], Floats] = {}
    for size in range(len(neutral), -1, -1):
        for held in map(frozenset, combinations(neutral, size)):
            simpler = replace(model, ranges={**model.ranges, **{key: neutral[key] for key in held}})
            grid = make_grid(simpler, battery, likelihood.job)
            starts = [tops[held | {name}][:, :, None] for name in neutral if name not in held]
            starts.append(grid.starts(grid.scores(counts, likelihood.job), len(grid.rows)))
            nested = Likelihood(simpler, battery, counts, likelihood.job)
            maxima = climb_all(nested, np.concatenate(starts, axis=2), 1e-12, race=race)
            if simpler.trembles:
                maxima = _shaken(nested, maxima)
            tops[held] = highest(maxima).point
    return maxima


def _shaken(likelihood: Likelihood, maxima: Maxima) -> Maxima:
    """With more climbs, from around the best hills.

    With a tremble and little other noise, the likelihood is a staircase of narrow steps.
    """
    size, random = len(maxima.point), np.random.default_rng(0)
    for spread in (0.3, 0.1):
        best = np.argsort(-maxima.value, axis=1, kind="stable")[
            :, SHAKEN_RANKS % maxima.value.shape[1]
        ]
        starts = np.take_along_axis(maxima.point, best[None], 2)
        frame = Frame(
            likelihood, starts.reshape(size, -1), np.arange(len(best)).repeat(best.shape[1])
        )
        moved = frame.start.reshape(starts.shape)
        moved[:-2] += spread * random.standard_normal((size - 2, 1, best.shape[1]))
        moved[-2], moved[-1] = np.maximum(moved[-2], 0.02), random.uniform(3, 8, best.shape[1])
        moved = np.clip(moved.reshape(size, -1), frame.low, frame.high)
        found = climb_all(likelihood, frame.leave(moved).reshape(starts.shape), 1e-12)
        joined = zip(vars(maxima).values(), vars(found).values(), strict=True)
        maxima = Maxima(*(np.concatenate(pair, axis=-1) for pair in joined))
    return maxima


def climb_all(
    likelihood: Likelihood,
    starts: Floats,
    tolerance: float,
    *,
    race: bool = False,
    leap: bool = False,
) -> Maxima:
    """Climb from starts [parameter, chooser, start]. The maxima keep that shape.

    In a `race`, only each chooser's highest climb need reach its top. But on a tremble's
    staircase, or along a ridge, a slow climb may yet win, so there all do.
    """
    size, choosers, count = starts.shape
    owners = np.repeat(np.arange(choosers), count)
    model = likelihood.model
    rivals = count if race and not (model.trembles or model.utility.ridged) else 1
    found = likelihood.climb(starts.reshape(size, -1), owners, tolerance, leap=leap, rivals=rivals)
    value, converged = found.value.reshape(-1, count), found.converged.reshape(-1, count)
    return Maxima(found.point.reshape(starts.shape), value, converged)


def highest(maxima: Maxima) -> Maxima:
    best: tuple[Ints, Ints] = (np.arange(len(maxima.value)), maxima.value.argmax(axis=1))
    return Maxima(maxima.point[:, *best], maxima.value[best], maxima.converged[best])
