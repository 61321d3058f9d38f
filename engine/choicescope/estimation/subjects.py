"""Each subject's maximum-likelihood estimates, with standard errors and a status."""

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

STATUS_LABELS = {
    "ok": "ok",
    "at_bound": "at a bound",
    "perfect": "perfect",
    "uninformative": "uninformative",
}
COIN_LEVEL = 0.05
ONLY_TREMBLES = "mu is 0: all inconsistencies count as trembles, and nearby estimates fit as well"
ONLY_TIES = "mu is 0: the only inconsistencies are at pairs that the fit makes ties"


@dataclass(frozen=True, eq=False)
class GroupFit:
    group: Group
    battery: Battery
    point: Floats  # [parameter, subject]; for a perfect subject, one of the many that fit
    source: Floats  # what bootstraps draw from: `point`, but with some noise where it has none
    quiet: Bools  # [subject]: the fit has no noise of any kind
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
    precise = curvature.errors[-1] < 10 * model.estimates(battery, best.point)[-1]
    if identified and model.fixed_mu is None and len(vague := np.flatnonzero(~perfect & ~precise)):
        noiseless[vague] = noise_vanishes(likelihood, best, vague)

    point, loglik = best.point.copy(), np.where(perfect, likelihood.ceiling, best.value)
    ends = np.full((2, len(perfect)), np.nan)
    if perfect.any():
        ends[:, perfect], point[:, perfect] = perfect_range(
            likelihood, maxima, np.flatnonzero(perfect)
        )
    sharp = point[-1].copy()
    quiet = perfect | (noiseless & (point[-2] < 1e-6 if model.tremble else True))
    model.silence(point, quiet)
    point[-1, noiseless] = NOISELESS
    source = point.copy()
    if quiet.any():
        source[-1, quiet] = sharp[quiet]
        source[:, quiet] = noisiest_plausible(
            likelihood, source[:, quiet], loglik[quiet], np.flatnonzero(quiet)
        )

    gain = loglik - likelihood.rule.at_random(group.repeats)
    coin_p = chdtrc(max(len(model.free), 1), np.maximum(2 * gain, 0))
    verdicts = []
    for i in range(len(perfect)):
        doubts = ["no better than coin flips"] if coin_p[i] > COIN_LEVEL and not perfect[i] else []
        if not identified:
            doubts.append("the pairs answered cannot identify the model")
        elif not noiseless[i]:
            doubts += _flatness(curvature, i)
        if perfect[i]:
            status, reasons = "perfect", ["every choice is predicted, so mu is 0"]
        else:
            reasons = _bounds(model, curvature, i)
            reasons += [ONLY_TIES if quiet[i] else ONLY_TREMBLES] if noiseless[i] else []
            status = "at_bound" if reasons else "ok"
        # Doubts outrank a bound, except where the estimate is only a limit and not a point.
        if doubts and (perfect[i] or not curvature.at_limit[i]):
            status = "uninformative"
        verdicts.append((status, reasons + doubts))
    names = [item.name for item in model.parameters]
    estimates = model.estimates(battery, point)
    estimates[np.ix_(model.free[:-1], perfect)] = np.nan
    errors = np.where(noiseless | (not identified), np.nan, curvature.errors)
    columns: dict[str, Floats | list[str]] = {"status": [status for status, _ in verdicts]}
    for name, estimate, error in zip([*names, "mu"], estimates, errors, strict=True):
        columns |= {name: estimate, f"{name}_se": error}
    columns["mu_rescaled"] = np.where(noiseless, 0.0, np.exp(-point[-1]))
    columns |= {"loglik": loglik + 0.0, "coin_p_value": coin_p}
    columns |= {f"{names[model.leading]}_low": ends[0], f"{names[model.leading]}_high": ends[1]}
    return GroupFit(
        group,
        battery,
        point,
        source,
        quiet,
        columns | {"note": ["; ".join(why) for _, why in verdicts]},
    )


def _bounds(model: Model, curvature: Curvature, i: int) -> list[str]:
    ends = zip(model.parameters, curvature.at_low[:, i], curvature.at_high[:, i], strict=False)
    bounds = [
        f"{item.name} is at its {side} bound" + ("" if item.per_money else f", {end:.4g}")
        for item, low, high in ends
        for side, end, reached in (("lower", item.low, low), ("upper", item.high, high))
        if reached
    ]
    if curvature.at_limit[i]:
        name, limit = model.parameters[0].name, model.utility.zero_limit
        bounds[0] = f"{name} tends to {limit:g} from below, and mu to infinity"
    if curvature.at_kink[i]:
        bounds.append("gamma is 1, where zero prizes give the likelihood a kink")
    if curvature.at_low[-1, i] and not curvature.at_limit[i]:
        bounds.append("mu tends to infinity")
    return bounds


def _flatness(curvature: Curvature, i: int) -> list[str]:
    if curvature.flat[i] or curvature.at_low[-1, i]:
        return ["the likelihood is flat"]
    return [] if curvature.stationary[i] else ["the likelihood rises along a ridge without a peak"]


def collect(fits: list[GroupFit], count: int) -> pd.DataFrame:
    """A row for each of `count` subjects; those in no group are left empty."""
    columns = {
        name: np.concatenate([fit.columns[name] for fit in fits]) for name in fits[0].columns
    }
    places = np.concatenate([fit.group.subjects for fit in fits])
    return pd.DataFrame(columns, index=places).reindex(range(count))
