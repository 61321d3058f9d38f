"""Covariates in tau, in the log of sigma and in the log-odds of a tremble."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.inference import LEAST_P
from choicescope.jobs import Job
from choicescope.orum.domains import Domain
from choicescope.orum.extensions import Extension, Precision, typed_terms
from choicescope.orum.fit import LOWEST, Fit
from choicescope.orum.likelihood import LOCATION, POWER, TREMBLE
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable, Sample

EQUATIONS = ("tau", "log_sigma", "tremble")
CONSTANT = "constant"
LARGEST = 200.0  # of a standardised coefficient
MOST_LEVERAGE = 0.75
NO_TREMBLES = 1e-3  # a share this near 0 or 1 is on its way there

Terms = Mapping[str, Floats]  # each term's value in every row of the fit's sample


@dataclass(frozen=True, eq=False)
class Regression:
    """An entry a coefficient. One that the data do not fix is NaN throughout."""

    names: tuple[tuple[str, str], ...]  # the equation and the term
    estimate: Floats
    se: Floats
    influence: Floats  # [coefficient, cluster]
    loglik: float

    @property
    def clusters(self) -> int:
        return int(self.influence.shape[1])

    @property
    def margin(self) -> Floats:
        """Half of the 95% interval."""
        from scipy.special import stdtrit

        return np.asarray(stdtrit(self.clusters - 1, 0.975) * self.se)

    @property
    def p_values(self) -> Floats:
        from scipy.special import stdtr

        p = np.maximum(2 * stdtr(self.clusters - 1, -np.abs(self.estimate / self.se)), LEAST_P)
        return np.where([term == CONSTANT for _, term in self.names], np.nan, p)

    def wald(self, tested: Bools) -> Verdict | None:
        """Hotelling's F that those coefficients are all 0."""
        from scipy.special import fdtrc

        count, own = int(tested.sum()), self.influence[tested] / self.se[tested, None]
        if (
            not 0 < count < self.clusters
            or np.isnan(own).any()
            or np.linalg.matrix_rank(own) < count
        ):
            return None
        z = (self.estimate / self.se)[tested]
        f = (
            z
            @ np.linalg.solve(own @ own.T, z)
            / count
            * (self.clusters - count)
            / (self.clusters - 1)
        )
        return Verdict(float(f), max(float(fdtrc(count, self.clusters - count, f)), LEAST_P))


def regress(fit: Fit, equations: Mapping[str, Terms], job: Job) -> Regression:
    """Each equation has a constant. That of trembles is their share where all terms are 0."""
    model, unit = fit.model, float(fit.values[1])
    sample, terms = model.sample, [equations.get(name, {}) for name in EQUATIONS]
    if terms[2] and not model.likelihood.trembling:
        raise Inapplicable("the fit has no trembles for covariates to act on")
    raw = np.array([values for own in terms for values in own.values()]).reshape(-1, len(sample))
    equation = np.repeat([0, 1, 2], [len(own) for own in terms])
    middle, spread = raw.mean(axis=1) * (equation < 2), raw.std(axis=1)
    spread[spread == 0] = 1
    keys = np.vstack([sample.distinct[1], (raw - middle[:, None]) / spread[:, None]])
    distinct, cell = np.unique(keys, axis=1, return_inverse=True)
    cells = model.likelihood.cells.take(distinct[0].astype(np.intp))
    likelihood = replace(model.likelihood, cells=cells)
    design = distinct[1:].take(likelihood.order, axis=1)
    belongs = equation == np.arange(3)[:, None]

    def scored(point: Floats) -> tuple[Floats, Floats]:
        """A point holds the coefficients, the first two constants, and then the last two."""
        location, scale, shift = (belongs * point[:-4]) @ design
        at = (location + point[-4])[None], (scale + point[-3])[None]
        values, *slopes = (part[0] for part in typed_terms(likelihood, *at, point[-2], unit))
        scores, by_shift = np.array([*slopes, 0 * values]), 0 * values
        if likelihood.trembling:
            odds = np.exp(shift)
            total = 1 + point[-1] * (odds - 1)
            share = point[-1] * odds / total
            values, typed, by_share = likelihood.with_trembles(values, share)
            scores *= typed
            scores[-1], by_shift = by_share * odds / total**2, by_share * share * (1 - share)
        return values, np.vstack([np.array([*scores[:2], by_shift])[equation] * design, scores])

    start = np.r_[np.zeros(len(raw)), fit.point[LOCATION], 0, fit.point[POWER:]]
    low, high = (
        np.r_[start[:-2] - LARGEST, model.low[POWER:]],
        np.r_[start[:-2] + LARGEST, model.high[POWER:]],
    )
    extension = Extension(sample, np.argsort(likelihood.order)[cell.ravel()], scored, low, high)
    starts = [start]
    if likelihood.trembling:  # few trembles and a wide spread can compete with the opposite
        starts += [np.r_[start[:-1], 0.01], np.r_[start[:-3], -0.5, start[-2], 0.2]]
    climbs = job.map(lambda at: extension.climb(at, 1e-11, 1000, job), starts, "Fitting covariates")
    best = max(climbs, key=lambda climb: climb.value[0])
    point = best.point[:, 0]

    # Back from standardised terms, and from types in units of the plain fit's sigma.
    slopes = np.diag(np.r_[1 / spread, 1, 1, -np.exp(point[-2]), 1])
    slopes[-4:-2, :-4] = -1.0 * belongs[:2] * middle / spread
    slopes[np.r_[equation == 0, True, False, False, False]] *= unit
    estimate = slopes @ point + np.r_[np.zeros(len(raw)), sample.origin, np.log(unit), 0, 0]
    estimate[-2:] = -np.expm1(point[-2]), point[-1] * (point[-1] > LOWEST[TREMBLE])
    precision = _with_leverage(extension.precision(point, slopes), sample, keys[1:])
    known = precision.known & np.r_[((low < point) & (point < high))[:-1], point[-1] < high[-1]]
    if terms[2]:
        own = np.r_[np.flatnonzero(equation == 2), -1]
        known[own] &= _trembles_fixed(point[own], design[equation == 2])

    names = [(name, term) for name, own in zip(EQUATIONS, terms, strict=True) for term in own]
    names += [(name, CONSTANT) for name in ("tau", "log_sigma", "alpha", "tremble")]
    fitted = [
        name
        for name in ("tau", "log_sigma", "alpha", "tremble")
        if name.removeprefix("log_") in fit.estimates
    ]
    order = [
        at for name in fitted for at in np.roll(np.arange(len(names)), 4) if names[at][0] == name
    ]
    return Regression(
        tuple(names[at] for at in order),
        np.where(known, estimate, np.nan)[order],
        np.where(known, precision.errors, np.nan)[order],
        precision.influence[order],
        float(best.value[0]),
    )


def _trembles_fixed(point: Floats, design: Floats) -> Bools:
    """For the coefficients, and then the constant. Where a group never trembles, its log-odds have
    no finite value, and the climb only stalls. So the other cells must fix each coefficient."""
    odds = np.exp(point[:-1] @ design)
    share = point[-1] * odds / (1 + point[-1] * (odds - 1))
    inside = np.minimum(share, 1 - share) > NO_TREMBLES
    rows = np.vstack([design, np.ones(len(share))])[:, inside]
    fixed = np.diag(rows @ np.linalg.pinv(rows, 1e-9)) > 1 - 1e-6
    return np.append(fixed[:-1], fixed[-1] or point[-1] <= LOWEST[TREMBLE])


def _with_leverage(precision: Precision, sample: Sample[Domain], terms: Floats) -> Precision:
    """A fit leans towards subjects with unusual covariates, which hides part of their scores. As
    in HC3, each is divided by one less its leverage, in place of the usual G / (G - 1)."""
    design = np.vstack([np.ones(len(sample)), terms]) * np.sqrt(sample.weights)
    basis, sizes, _ = np.linalg.svd(design.T, full_matrices=False)
    leverage = np.bincount(sample.cluster, (basis[:, sizes > 1e-9 * sizes[0]] ** 2).sum(axis=1))
    factor = np.sqrt(1 - 1 / sample.clusters) / (1 - np.minimum(leverage, MOST_LEVERAGE))
    return replace(precision, influence=precision.influence * factor)
