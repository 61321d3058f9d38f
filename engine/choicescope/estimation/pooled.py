"""One model for all choices: its global maximum, its status, and each cluster's part in it."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.cells import Cells, renumbered
from choicescope.estimation.curvature import FLAT
from choicescope.estimation.equations import Equation, Surface, natural_scales
from choicescope.estimation.hills import Hills, values_at
from choicescope.estimation.maximiser import Maxima, maximise
from choicescope.estimation.subjects import COIN_LEVEL
from choicescope.inference.clustered import Sandwich

# Climbs from random slopes: more where a coefficient rests on few choices, as the likelihood is
# rougher there, and fewer where each climb has many cells to score.
SCATTERED, ROUGH_CHOICES, SCATTERED_CELLS = (6, 64), 15_000, 300_000
MOST_REFITS, REFIT_SHARE = 6, 0.15
FAR = np.array(np.inf)
NEAR = 1e-6  # to a bound or a kink


@dataclass(frozen=True, eq=False)
class PooledFit:
    """`status` is ok, at_bound, unidentified or not_converged. Only the first has a sandwich."""

    equations: Sequence[Equation]
    coefficients: Floats  # of each equation in turn
    loglik: float
    chances: Floats  # [choice]: of the second lottery
    status: str
    reasons: tuple[str, ...]
    sandwich: Sandwich | None


def fit_pooled(
    hills: Hills, cells: Cells, equations: Sequence[Equation], cluster: Ints
) -> PooledFit:
    """Climb from the hills of the model without covariates, and from starts around them."""
    model, profiles = hills.model, len(cells.choices)
    typical = {name: float(values[0, 0]) for name, values in hills.overall.items()}
    if "tremble" in typical:
        typical["tremble"] = max(typical["tremble"], 0.01)
    scales = natural_scales(model)
    natural = [replace(item, scale=scales[item.name]) for item in equations]
    surface = Surface(model, cells, natural, typical)
    flat = {name: values.repeat(profiles, axis=1) for name, values in hills.overall.items()}
    starts = [surface.nearest(flat)]
    if searched := hills.of_each(cells.profile):
        starts.append(surface.nearest(searched))
    # Where profiles share no coefficient, the maximum is that of each, and it has been searched.
    if searched and len(starts[0]) == profiles * len(equations):
        every = np.hstack(starts)
        starts = [every[:, [surface.at(every)[0].argmax()]]]
    elif profiles > 1:
        count = int(np.clip(ROUGH_CHOICES * len(starts[0]) // len(cluster), *SCATTERED))
        count = min(count, SCATTERED_CELLS // cells.size)
        # The same draws for all data: they are a pattern of starts, and no seed should move them.
        moves = np.random.default_rng(0).standard_normal((count, len(starts[0]))).T
        for span in surface.spans:
            moves[span] *= np.resize([0.3, 0.8, 1.6], count) / math.sqrt(span.stop - span.start)
        starts.append(starts[0][:, np.arange(count) % starts[0].shape[1]] + moves)
    top = _highest(surface, np.hstack(starts))

    if any(item.scale != scales[item.name] for item in equations):
        # Equations in levels start from those in logs, which cannot stray below zero.
        found = surface.values(surface.linear(top.point))
        surface = Surface(model, cells, equations, typical)
        top = _highest(surface, np.hstack([surface.nearest(found), surface.nearest(flat)]))
    return _examine(surface, top, cluster)


def _highest(surface: Surface, starts: Floats) -> Maxima:
    # The likelihood's own rounding grows with the number of choices.
    tolerance = 1e-13 + 1e-16 * len(surface.cells.profile)

    def at(position: Floats, _: Ints) -> tuple[Floats, Floats, Floats]:
        return surface.at(position)  # all on one sample

    if starts.shape[1] > 1:
        rough = maximise(at, starts, -FAR, FAR, tolerance=1e-4, most_steps=60)
        starts = rough.point[:, [rough.value.argmax()]]
    return maximise(at, starts, -FAR, FAR, tolerance=tolerance)


def _examine(surface: Surface, top: Maxima, cluster: Ints) -> PooledFit:
    from scipy.special import chdtrc

    cells, position, linear = surface.cells, top.point[:, 0], surface.linear(top.point)
    with np.errstate(all="ignore"):
        point, by_equation = (part[..., 0, :] for part in surface.points(linear))
        inside = np.clip(point, *surface.ends.T[:, :, None])
        loglik, chances, slopes = cells.by_choice(surface.model, inside, by_equation)
    gain = loglik + math.log(2) * len(chances)
    tied = int(cells.battery.tied[cells.answers.pair].sum())

    status, reasons, sandwich = "ok", _bounds(surface, point), None
    if not math.isfinite(loglik):
        status, reasons = "not_converged", ["the likelihood cannot be computed at any start"]
    elif loglik > -math.log(2) * tied - 0.6 and surface.model.fixed_mu is None:
        status, reasons = "unidentified", ["every choice is predicted, by a whole range of values"]
    elif chdtrc(len(position), max(2 * gain, 0)) > COIN_LEVEL:
        status, reasons = "unidentified", ["it fits no better than coin flips"]
    elif reasons:
        status = "at_bound" if top.converged[0] else "not_converged"
        if (inside != point).any():  # the climb ends a hair beyond the bound
            position = surface.nearest(values_at(surface.model, cells.battery, inside[:, None]))[
                :, 0
            ]
    else:
        hessian = surface.hessian(position)
        scores, information = _by_cluster(surface, slopes, chances, cluster)
        status, reasons = _peak(surface, hessian, information.sum(axis=0), scores.sum(axis=0))
        if status == "ok":
            pulls = _pulls(surface, position, np.linalg.solve(hessian, scores.T).T, cluster)
            sandwich = Sandwich(hessian, scores, information, surface.to_coefficients, pulls)
    return PooledFit(
        surface.equations,
        surface.to_coefficients @ position,
        loglik,
        chances,
        status,
        tuple(reasons),
        sandwich,
    )


def _pulls(surface: Surface, position: Floats, guesses: Floats, cluster: Ints) -> dict[int, Floats]:
    """How far each of the most influential clusters moves the maximum, by a fit without it.

    The `guesses` from their scores hold only where the likelihood is nearly quadratic. With zero
    prizes, say, the few least risk-averse subjects hold gamma down, and it leaps when one goes.
    """
    axes, strengths, _ = np.linalg.svd(guesses, full_matrices=False)
    # The most that each has of the variance of any contrast.
    shares = (axes[:, strengths > 1e-6 * strengths[0]] ** 2).sum(axis=1)
    chosen = np.argsort(-shares.round(6), kind="stable")[:MOST_REFITS]
    if not len(chosen := chosen[shares[chosen] > REFIT_SHARE]):
        return {}
    rest = copy(surface)
    rest.cells = surface.cells.without(cluster == chosen[:, None])
    starts = (position - guesses[chosen]).T
    top = maximise(rest.at, starts, -FAR, FAR, tolerance=1e-3, most_steps=30, leap=True)
    return dict(zip(chosen.tolist(), position - top.point.T, strict=True))


def _bounds(surface: Surface, point: Floats) -> list[str]:
    model, cells, reasons = surface.model, surface.cells, []

    def note(text: str, profiles: Bools) -> None:
        if count := int(cells.choices[profiles].sum()):
            reasons.append(text if profiles.all() else f"{text}, for {count:,} of the choices")

    for item, row, (low, high) in zip(model.parameters, point, surface.ends, strict=False):
        if item.free:
            for side, end, gap in (
                ("lower", item.low, row - low),
                ("upper", item.high, high - row),
            ):
                shown = "" if item.per_money else f" of {end:.4g}"
                note(f"{item.name} is at its {side} bound{shown}", gap < NEAR)
    first, limit = model.parameters[0], model.utility.zero_limit
    if first.free and model.noise.zero_decides and first.high >= limit:
        close = (point[0] < limit) & (point[0] > limit - 1e-3)
        if close.any():
            text = f"{first.name} tends to {limit:g} from below, and mu to infinity"
            note(text, close & cells.risks_zero())
    if (kink := model.kink(cells.battery)) is not None:
        text = f"{first.name} is {kink:g}, where zero prizes give the likelihood a kink"
        note(text, np.abs(point[0] - kink) < 20 * NEAR)
    return reasons


def _peak(
    surface: Surface, hessian: Floats, information: Floats, gradient: Floats
) -> tuple[str, list[str]]:
    if not (np.isfinite(hessian).all() and np.isfinite(information).all()):
        return "not_converged", ["the likelihood has no curvature that can be computed"]
    for matrix in (information, hessian):
        strengths, directions = np.linalg.eigh(matrix)
        if (flat := np.abs(strengths) < max(FLAT, 1e-13 * strengths[-1])).any():
            pairs = zip(surface.equations, surface.spans, strict=True)
            names = [x.name for x, span in pairs if (directions[span, flat] ** 2).sum() > 0.01]
            return "unidentified", [f"the likelihood is flat in {' and '.join(names)}"]
    if strengths[0] < 0 or ((gradient @ directions) ** 2 / strengths).sum() > 1e-6:
        return "not_converged", ["the search ended where the likelihood has no peak"]
    return "ok", []


def _by_cluster(
    surface: Surface, slopes: Floats, chances: Floats, cluster: Ints
) -> tuple[Floats, Floats]:
    """Each cluster's score [cluster, coordinate] and Fisher information."""
    cells, size = surface.cells, len(slopes)
    # A unit is one profile within one cluster.
    keys, unit = renumbered(cluster * len(cells.choices) + cells.profile)
    owner, profile = np.divmod(keys, len(cells.choices))
    own_scores = np.array([np.bincount(unit, x) for x in slopes * (cells.answers.second - chances)])
    own = np.empty((len(keys), size, size))
    for i, weighted in enumerate(slopes * (chances * (1 - chances))):
        for j in range(i + 1):
            own[:, i, j] = own[:, j, i] = np.bincount(unit, weighted * slopes[j])

    sizes, count = np.bincount(owner), surface.loadings.shape[2]
    scores, information = np.empty((len(sizes), count)), np.empty((len(sizes), count, count))
    for units in set(sizes.tolist()):  # clusters with equally many units are one product
        members, rows = sizes == units, sizes[owner] == units
        loadings = surface.loadings[:, profile[rows]].swapaxes(0, 1)
        stacked = loadings.reshape(-1, units * size, count)
        scores[members] = (own_scores.T[rows].reshape(len(stacked), 1, -1) @ stacked)[:, 0]
        information[members] = stacked.mT @ (own[rows] @ loadings).reshape(stacked.shape)
    return scores, information
