"""Step 10: Kolmogorov-Smirnov and Cramér-von Mises tests of the fitted model.

Each choice is placed at the model's chance of a lower one in its menu, and a rounded choice is
spread over its range. If the model is right, these places are uniform. The p-values come from
resampling subjects and fitting every parameter again: each draw's departure from its own fit is
measured against the data's departure from theirs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints, kernel
from choicescope.jobs import Job
from choicescope.orum.fit import Fit
from choicescope.orum.likelihood import Cells
from choicescope.orum.resampling import Verdict, at_least, in_blocks, p_values, resampled
from choicescope.orum.sample import Inapplicable

GRID = np.linspace(0, 1, 129)
RUNGS = np.linspace(-7, 7, 36)  # standardised types at which a refit's change is evaluated
MOST_MENUS = 100  # with more, that change is averaged over so many


@dataclass(frozen=True, eq=False)
class Goodness:
    kolmogorov_smirnov: Verdict
    cramer_von_mises: Verdict
    observed: Floats  # the share of choices below each of the model's shares in GRID


def goodness_test(fit: Fit, draws: int, job: Job) -> Goodness:
    model, point = fit.model, fit.point[:, None]
    if model.too_few:
        raise Inapplicable(model.too_few)
    sample, counts, starts = model.sample, model.counts(), fit.starter()
    free = ((model.low < fit.point) & (fit.point < model.high)).sum()
    if sample.tokens.all() and sample.tokens.sum() <= free:
        raise Inapplicable("the model has as many parameters as the menus have free shares")
    corner, change = _change_of_fit(fit)
    ends = model.likelihood.cells.cumulative(point, fit.shape)[0]
    # Rounding keeps a range too narrow to divide by from being one.
    knots, places = np.unique(np.round(np.r_[*ends, 0, corner, 1], 9), return_inverse=True)
    first, last = places[:-3].reshape(2, -1)
    scale = np.array([np.sqrt(len(sample)), len(sample)])

    def statistics(weights: Floats, expected: Floats) -> tuple[Floats, Floats]:
        gaps = np.interp(knots, GRID, expected)
        largest, squared = _departure(knots, first, last, weights, gaps, places[-2])
        return scale * [largest, squared], gaps

    shares = counts / len(sample)
    observed, gaps = statistics(shares, GRID)
    # Resampling n clusters gives only (n - 1) / n of their variance. A panel's few subjects
    # also leave that variance uncertain, which adds (n - 1) / (n - 3), as in Student's t.
    more = np.sqrt(sample.clusters / max(sample.clusters - (3 if sample.panel else 1), 1))
    # Exact choices make steps beside the model's smooth curve, but not beside their own.
    half_step = np.array([0.5 / scale[0] * model.likelihood.cells.exact.any(), 0])

    def reached(random: np.random.Generator, count: int) -> Ints:
        drawn = np.array([model.counts(resampled(random, sample.clusters)) for _ in range(count)])
        refits = model.climb(starts(drawn), drawn, 1e-3, job).point
        moved = zip(drawn / drawn.sum(axis=1)[:, None] - shares, change(refits), strict=True)
        simulated = [statistics(more * weights, more * shift)[0] for weights, shift in moved]
        return at_least(np.array(simulated) + half_step, observed)

    stage = f"Testing the {fit.shape.name} model"
    p = p_values(sum(in_blocks(reached, draws, len(sample), job, stage), np.zeros(2, int)), draws)
    ks, cvm = (Verdict(float(observed[at]), float(p[at])) for at in range(2))
    return Goodness(ks, cvm, GRID + np.interp(GRID, knots, gaps))


def _change_of_fit(fit: Fit) -> tuple[float, Callable[[Floats], Floats]]:
    """The model's share at the lower corner, and how refits move its shares in GRID."""
    sample = fit.model.sample
    menus, sizes = np.arange(len(sample.sizes)), sample.sizes
    if len(menus) > MOST_MENUS:
        menus = sample.menu[(2 * np.arange(MOST_MENUS) + 1) * len(sample) // (2 * MOST_MENUS)]
        sizes = np.ones_like(menus)
    tau, sigma, alpha, _ = fit.values
    menu, types = np.meshgrid(menus, np.r_[-np.inf, tau + sigma * RUNGS], indexing="ij")
    ladder = Cells.of(sample, menu.ravel(), sample.domain.positions(menu, types, alpha).ravel())

    def shares(points: Floats) -> Floats:
        """[fit, menu, rung], from 0 to 1, with both ends of each rung's cell."""
        ends = (
            ladder.cumulative(points, fit.shape)
            .swapaxes(1, 2)
            .reshape(points.shape[1], len(menus), -1)
        )
        return np.concatenate([ends, np.ones((*ends.shape[:2], 1))], axis=2)

    fitted = shares(fit.point[:, None])[0]
    order = np.argsort(fitted, axis=1, kind="stable")
    rising = np.take_along_axis(fitted, order, axis=1)
    place = np.array([np.interp(GRID, own, np.arange(len(own))) for own in rising])
    below = np.minimum(place.astype(int), order.shape[1] - 2)
    row = np.arange(len(menus))[:, None]
    left, right, along = order[row, below], order[row, below + 1], place - below

    def change(points: Floats) -> Floats:
        moved = shares(points) - fitted
        at_grid = moved[:, row, left] * (1 - along) + moved[:, row, right] * along
        mean: Floats = np.average(at_grid, axis=1, weights=sizes)
        return mean

    return float(fitted[:, 1].min()), change


@kernel
def _departure(
    knots: Floats, first: Ints, last: Ints, weights: Floats, gaps: Floats, start: int
) -> tuple[float, float]:
    """The largest gap between the weights' CDF and a curve, and its square's integral from
    `start` on. `gaps` brings the curve's values at the knots, and is left holding the gaps."""
    jumps, bends = np.zeros(len(knots)), np.zeros(len(knots))
    for cell in range(len(weights)):
        if first[cell] >= last[cell]:
            jumps[last[cell]] += weights[cell]
        else:
            density = weights[cell] / (knots[last[cell]] - knots[first[cell]])
            bends[first[cell]] += density
            bends[last[cell]] -= density
    total = density = largest = squared = after = 0.0
    for knot in range(len(knots)):
        width = knots[knot] - knots[max(knot - 1, 0)]
        total += density * width
        before = total - gaps[knot]
        if knot > start:
            squared += width * (after**2 + after * before + before**2) / 3
        total += jumps[knot]
        density += bends[knot]
        after = gaps[knot] = total - gaps[knot]
        largest = max(largest, abs(before), abs(after))
    return largest, squared
