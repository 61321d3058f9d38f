"""Each subject's maximum-likelihood estimates, with standard errors and a status."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.arrays import Floats
from choicescope.data.pairs import Group
from choicescope.estimation.curvature import Curvature, examine
from choicescope.estimation.identification import identifies
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.noiseless import noise_vanishes, noisiest_plausible, perfect_range
from choicescope.estimation.search import highest, search
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import NOISELESS, Model

STATUS_LABELS = {
    "ok": "ok",
    "at_bound": "at a bound",
    "perfect": "perfect",
    "uninformative": "uninformative",
}
COIN_LEVEL = 0.05
ONLY_TIES = "mu is 0: the only inconsistencies are at pairs that the fit makes ties"


@dataclass(frozen=True, eq=False)
class GroupFit:
    group: Group
    battery: Battery
    point: Floats  # [parameter, subject]; for a perfect subject, one of the many that fit
    source: Floats  # what bootstraps draw from: `point`, but with some noise where it has none
    columns: dict[str, Floats | list[str]]  # what is reported, a value a subject


def fit_group(model: Model, group: Group, battery: Battery, job: Job) -> GroupFit:
    from scipy.special import chdtrc

    likelihood = Likelihood(model, battery, group.counts, job)
    maxima = search(likelihood)
    best = highest(maxima)
    curvature = examine(likelihood, best.point)
    identified = identifies(model, battery)
    perfect = best.value > likelihood.perfect_above
    noiseless = perfect.copy()
    # Noise can only be vanishing where the likelihood says little about it.
    mu = np.exp(model.log_mu(battery, best.point))
    if identified and len(vague := np.flatnonzero(~perfect & ~(curvature.errors[-1] < 10 * mu))):
        noiseless[vague] = noise_vanishes(likelihood, best, vague)

    point, loglik = best.point.copy(), np.where(perfect, likelihood.ceiling, best.value)
    ends = np.full((2, len(perfect)), np.nan)
    if perfect.any():
        ends[:, perfect], point[:, perfect] = perfect_range(
            likelihood, maxima, np.flatnonzero(perfect)
        )
    source = point.copy()
    if noiseless.any():
        source[:, noiseless] = noisiest_plausible(
            likelihood, point[:, noiseless], loglik[noiseless], np.flatnonzero(noiseless)
        )
    point[-1, noiseless] = NOISELESS

    at_limit = curvature.at_high[0] & (likelihood.high[0] < model.parameters[0].high)
    gain = loglik + math.log(2) * group.repeats.sum()
    coin_p = chdtrc(len(point), np.maximum(2 * gain, 0))
    bounds = [_bounds(model, curvature, i, at_limit[i]) for i in range(len(perfect))]
    verdicts = [
        ("perfect", ["every choice is predicted, so mu is 0"])
        if perfect[i]
        else ("at_bound", [*bounds[i], ONLY_TIES])
        if noiseless[i]
        else _verdict(bounds[i], _doubts(curvature, i, identified, coin_p[i]), at_limit[i])
        for i in range(len(perfect))
    ]
    names = [item.name for item in model.parameters]
    estimates = [np.where(perfect, np.nan, row) for row in model.preferences(point)]
    errors = np.where(noiseless | (not identified), np.nan, curvature.errors)
    errors[-1, at_limit] = np.nan
    columns: dict[str, Floats | list[str]] = {"status": [status for status, _ in verdicts]}
    for name, estimate, error in zip(
        [*names, "mu"], [*estimates, np.exp(model.log_mu(battery, point))], errors, strict=True
    ):
        columns |= {name: estimate, f"{name}_se": error}
    columns |= {"loglik": loglik + 0.0, "coin_p_value": coin_p}
    columns |= {f"{names[0]}_low": ends[0], f"{names[0]}_high": ends[1]}
    return GroupFit(
        group, battery, point, source, columns | {"note": ["; ".join(why) for _, why in verdicts]}
    )


def _bounds(model: Model, curvature: Curvature, i: int, at_limit: bool) -> list[str]:
    ends = zip(model.parameters, curvature.at_low[:, i], curvature.at_high[:, i], strict=False)
    bounds = [
        f"{item.name} is at its {side} bound, {end:g}"
        for item, low, high in ends
        for side, end, reached in (("lower", item.low, low), ("upper", item.high, high))
        if reached
    ]
    if at_limit:
        name, limit = model.parameters[0].name, model.utility.zero_limit
        bounds[0] = f"{name} tends to {limit:g} from below, and mu to infinity"
    elif curvature.at_low[-1, i]:
        bounds.append("mu tends to infinity")
    return bounds


def _doubts(curvature: Curvature, i: int, identified: bool, coin_p: float) -> list[str]:
    doubts = ["no better than coin flips"] if coin_p > COIN_LEVEL else []
    if not identified:
        doubts.append("the pairs answered cannot identify the model")
    elif curvature.flat[i] or curvature.at_low[-1, i]:
        doubts.append("the likelihood is flat")
    elif not curvature.stationary[i]:
        doubts.append("the likelihood rises along a ridge without a peak")
    return doubts


def _verdict(bounds: list[str], doubts: list[str], at_limit: bool) -> tuple[str, list[str]]:
    """Doubts outrank a bound, except where the estimate is only a limit and not a point."""
    status = "uninformative" if doubts and not at_limit else "at_bound" if bounds else "ok"
    return status, bounds + doubts


def collect(fits: list[GroupFit], count: int) -> pd.DataFrame:
    """A row for each of `count` subjects; those in no group are left empty."""
    columns = {
        name: np.concatenate([fit.columns[name] for fit in fits]) for name in fits[0].columns
    }
    places = np.concatenate([fit.group.subjects for fit in fits])
    return pd.DataFrame(columns, index=places).reindex(range(count))
