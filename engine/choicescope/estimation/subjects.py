"""Each subject's maximum-likelihood estimates, with standard errors and a status."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats
from choicescope.data.pairs import Group
from choicescope.estimation.curvature import Curvature, examine
from choicescope.estimation.identification import identifies
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.noiseless import noise_vanishes, noisiest_plausible, perfect_range
from choicescope.estimation.search import highest, search
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import NOISELESS, Model

STATUSES = ("ok", "at_bound", "perfect", "uninformative")
COIN_LEVEL = 0.05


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
    if identified:
        noiseless |= noise_vanishes(likelihood, best)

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

    gain = loglik + math.log(2) * group.repeats.sum()
    coin_p = chdtrc(len(point), np.maximum(2 * gain, 0))
    verdicts = [
        _verdict(likelihood, curvature, i, perfect, noiseless, identified, coin_p[i])
        for i in range(len(perfect))
    ]
    names = [item.name for item in model.parameters]
    estimates = [np.where(perfect, np.nan, row) for row in model.preferences(point)]
    errors = np.where(noiseless | (not identified), np.nan, curvature.errors)
    columns: dict[str, Floats | list[str]] = {"status": [status for status, _ in verdicts]}
    for name, estimate, error in zip(
        [*names, "mu"], [*estimates, np.exp(model.log_mu(battery, point))], errors, strict=True
    ):
        columns |= {name: estimate, f"{name}_se": error}
    columns |= {"loglik": loglik + 0.0, "coin_p_value": coin_p}
    columns |= {f"{names[0]}_low": ends[0], f"{names[0]}_high": ends[1]}
    return GroupFit(
        group, battery, point, source, columns | {"note": [note for _, note in verdicts]}
    )


def _verdict(
    likelihood: Likelihood,
    curvature: Curvature,
    i: int,
    perfect: Bools,
    noiseless: Bools,
    identified: bool,
    coin_p: float,
) -> tuple[str, str]:
    """A status, and a note that gives every reason why it is not `ok`."""
    if perfect[i]:
        return "perfect", "every choice is predicted, so mu is 0"
    if noiseless[i]:
        return "at_bound", "mu is 0: the only inconsistencies are at pairs that the fit makes ties"
    parameters, limit = likelihood.model.parameters, likelihood.model.utility.zero_limit
    bounds = [
        f"{item.name} is at its {side} bound, {end:g}"
        for item, low, high in zip(parameters, curvature.at_low, curvature.at_high, strict=False)
        for side, end, reached in (("lower", item.low, low[i]), ("upper", item.high, high[i]))
        if reached
    ]
    at_limit = curvature.at_high[0, i] and likelihood.high[0, i] < parameters[0].high
    if at_limit:
        bounds[0] = f"{parameters[0].name} tends to {limit:g} from below, and mu to infinity"
    elif curvature.at_low[-1, i]:
        bounds.append("mu tends to infinity")

    doubts = ["no better than coin flips"] if coin_p > COIN_LEVEL else []
    if not identified:
        doubts.append("the pairs answered cannot identify the model")
    elif curvature.flat[i] or curvature.at_low[-1, i]:
        doubts.append("the likelihood is flat")
    elif not curvature.stationary[i]:
        doubts.append("the likelihood rises along a ridge without a peak")
    status = "uninformative" if doubts and not at_limit else "at_bound" if bounds else "ok"
    return status, "; ".join(bounds + doubts)


def collect(fits: list[GroupFit], count: int) -> pd.DataFrame:
    """A row for each of `count` subjects; those in no group are left empty."""
    columns = {
        name: np.concatenate([fit.columns[name] for fit in fits]) for name in fits[0].columns
    }
    places = np.concatenate([fit.group.subjects for fit in fits])
    return pd.DataFrame(columns, index=places).reindex(range(count))
