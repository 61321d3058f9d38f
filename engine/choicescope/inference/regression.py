"""Linear, fractional-logit and Poisson regression, with robust standard errors."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.errors import DataError
from choicescope.inference import LEAST_P

Family = Literal["linear", "fractional", "poisson"]


@dataclass(frozen=True, eq=False)
class Coefficients:
    """A value a column. One that a single observation decides has only an estimate."""

    estimate: Floats
    se: Floats
    low: Floats  # of the 95% interval
    high: Floats
    p_value: Floats


def independent(design: Floats) -> Bools:
    """The columns that are no combination of earlier ones."""
    kept, basis = np.zeros(design.shape[1], bool), np.empty((len(design), 0))
    for place, column in enumerate(design.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # once more, for the digits that the first pass loses
        if (size := np.linalg.norm(rest)) > 1e-9 * np.linalg.norm(column):
            kept[place], basis = True, np.column_stack([basis, rest / size])
    return kept


def separated(family: Family, outcome: Floats, design: Floats) -> Bools:
    """Observations at an end of the outcome's range that only an infinite coefficient fits.

    They are those that some direction moves towards their end, while it moves no other
    observation away from its own value: a linear program.
    """
    from scipy import sparse
    from scipy.linalg import null_space
    from scipy.optimize import linprog

    found = np.zeros(len(outcome), bool)
    sign = (outcome >= 1) * float(family == "fractional") - (outcome <= 0)
    if family == "linear" or not (ends := np.flatnonzero(sign)).size:
        return found
    design = design / np.abs(design).max(axis=0)
    # The triangle has the same null space, and is small however many observations there are.
    free = null_space(np.linalg.qr(design[sign == 0], mode="r"), rcond=1e-10)
    if count := free.shape[1]:
        moves = np.round(sign[ends, None] * (design[ends] @ free), 12)
        best = linprog(
            np.r_[np.zeros(count), -np.ones(len(ends))],
            A_ub=sparse.hstack([sparse.csr_array(-moves), sparse.eye_array(len(ends))]),
            b_ub=np.zeros(len(ends)),
            bounds=[(None, None)] * count + [(0, 1)] * len(ends),
        )
        found[ends] = best.x[count:] > 0.5
    return found


def regress(
    family: Family, outcome: Floats, design: Floats, weights: Floats, errors: str
) -> tuple[Coefficients, Floats]:
    """Coefficients and fitted values, for independent columns and no separated observation.

    `errors` is `hc3`, or `hc1` for Stata's vce(robust): the sandwich times n / (n - k) with
    Student's t if linear, and otherwise times n / (n - 1) with the normal.
    """
    from scipy.special import stdtr, stdtrit

    (n, k), scale = design.shape, np.abs(design).max(axis=0)
    design = design / scale
    estimate, fitted, variance = _fit(family, outcome, design, weights)
    root = np.sqrt(weights * variance)
    bread = np.linalg.pinv(design * root[:, None])  # [column, observation]
    unexplained = 1 - np.einsum("ij,ji->i", design, bread) * root  # 1 - leverage
    alone = unexplained < 1e-8
    residuals = np.where(alone, 0.0, (outcome - fitted) * root / variance)
    freedom = np.inf if errors == "hc1" and family != "linear" else n - k
    if errors == "hc1":
        residuals *= np.sqrt(n / (n - k if family == "linear" else n - 1))
    else:
        residuals /= np.where(alone, 1.0, unexplained)
    se = np.linalg.norm(bread * residuals, axis=1)
    # A lone observation has a residual of 0 whatever its noise, so its variance is unknown.
    resting = np.linalg.norm(bread[:, alone], axis=1) > 1e-6 * np.linalg.norm(bread, axis=1)
    se[resting | (se == 0)] = np.nan
    estimate, se = estimate / scale, se / scale
    half = stdtrit(freedom, 0.975) * se
    p_value = np.maximum(2 * stdtr(freedom, -np.abs(estimate) / se), LEAST_P)
    return Coefficients(estimate, se, estimate - half, estimate + half, p_value), fitted


def _fit(
    family: Family, outcome: Floats, design: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Coefficients, fitted values and the family's variance function at those."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    kinds = {
        "linear": families.Gaussian,
        "fractional": families.Binomial,
        "poisson": families.Poisson,
    }
    kind = kinds[family]()
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", module="statsmodels")  # convergence is checked below
        model = GLM(outcome, design, kind, var_weights=weights)
        fit = model.fit(tol_criterion="params", atol=1e-9, rtol=1e-9, scale=1.0)
    if not fit.converged:
        raise DataError("it does not converge")
    return fit.params, fit.mu, np.maximum(kind.variance(fit.mu), 1e-100)
