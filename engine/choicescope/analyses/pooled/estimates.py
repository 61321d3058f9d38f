"""Estimates with their errors, intervals and p-values, a row each."""

from typing import Any

import numpy as np

from choicescope.analyses.pooled.fitting import Coefficient, Fitted
from choicescope.arrays import Floats
from choicescope.estimation.equations import Equation
from choicescope.inference.clustered import Spread

Row = dict[str, Any]


def coefficient_rows(fitted: Fitted, corrected: bool) -> list[Row]:
    contrasts = np.eye(len(fitted.coefficients))
    linear, spread = _measured(fitted, contrasts, corrected)
    targets = [_null(fitted, item) for item in fitted.coefficients]
    p_values, margins = spread.p_values(linear - np.array(targets)), spread.margin
    return [
        {
            "parameter": item.parameter,
            "term": item.term.label,
            **_interval(
                item.equation if item.alone else None, linear[at], spread.se[at], margins[at]
            ),
            "null": np.nan
            if np.isnan(p_values[at])
            else float(item.equation.value(targets[at]) if item.alone else targets[at]),
            "p_value": p_values[at],
            "df": spread.freedom[at] if corrected else np.nan,
            "model": fitted.number,
            "status": fitted.fit.status,
        }
        for at, item in enumerate(fitted.coefficients)
    ]


def _null(fitted: Fitted, item: Coefficient) -> Floats:
    """What a coefficient is tested against, on its equation's scale."""
    if item.term.factors:
        return np.array(0.0)
    return item.equation.linear(np.array(fitted.neutral(item.equation.name), dtype=float))


def group_rows(fitted: Fitted, corrected: bool) -> list[Row]:
    """Each parameter itself, at the covariates' means, and then in each category that moves it."""
    wanted = [
        (equation, name, level, contrast)
        for name, level, held in [("", "all", {}), *fitted.groups()]
        for equation, contrast in zip(fitted.fit.equations, fitted.at_means(held), strict=True)
        if not name or any(name in term.effect for term in fitted.design.terms(equation.name))
    ]
    wanted.sort(key=lambda entry: fitted.fit.equations.index(entry[0]))
    linear, spread = _measured(fitted, np.array([entry[3] for entry in wanted]), corrected)
    return [
        {"model": fitted.number, "parameter": equation.name, "covariate": name, "level": level}
        | _interval(equation, *numbers)
        | {"status": fitted.fit.status}
        for (equation, name, level, _), *numbers in zip(
            wanted, linear, spread.se, spread.margin, strict=True
        )
    ]


def _measured(fitted: Fitted, contrasts: Floats, corrected: bool) -> tuple[Floats, Spread]:
    nothing = np.full(len(contrasts), np.nan)
    linear = contrasts @ fitted.fit.coefficients if fitted.shown else nothing
    if fitted.fit.sandwich is None:
        return linear, Spread(nothing, nothing, nothing)
    return linear, fitted.fit.sandwich.spread(contrasts, corrected)


def _interval(equation: Equation | None, linear: float, se: float, margin: float) -> Row:
    """With an equation, as its parameter: the error by the delta method, and the ends mapped."""
    values: Floats = linear + np.array([0, -margin, margin])
    if equation is not None:
        values = equation.value(values)
        se *= float(equation.slope(values[0]))
    return {"estimate": values[0], "se": se, "low": values[1], "high": values[2]}
