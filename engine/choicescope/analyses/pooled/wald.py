"""Wald tests: of each covariate, each equation, no weighting, and whatever the user types."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from choicescope.analyses.pooled.estimates import Row
from choicescope.analyses.pooled.fitting import Coefficient, Fitted
from choicescope.analyses.pooled.restrictions import (
    CONSTANT,
    Restriction,
    read_restrictions,
    term_key,
)
from choicescope.analyses.pooled.settings import PooledSettings
from choicescope.arrays import Floats
from choicescope.errors import SettingsError
from choicescope.inference.regression import independent
from choicescope.wording import listed

TOO_FEW = "not tested: too few clusters bear on it"


@dataclass(frozen=True, eq=False)
class Hypothesis:
    kind: str
    about: str
    text: str
    contrasts: Floats
    gaps: Floats


def wald_rows(fitted: Fitted, settings: PooledSettings) -> list[Row]:
    typed = (_typed(fitted, *test) for test in read_restrictions(settings.tests).items())
    return [_row(fitted, x, settings.corrected) for x in (*_usual(fitted), *filter(None, typed))]


def require_tested(columns: list[Fitted], rows: list[Row], settings: PooledSettings) -> None:
    placed = {row["hypothesis"] for row in rows}
    if lost := [text for text in read_restrictions(settings.tests) if text not in placed]:
        names = dict.fromkeys(item.name for fitted in columns for item in fitted.coefficients)
        raise SettingsError(
            f"No model has all the coefficients of the test {lost[0]!r}. Those here are "
            f"{listed(list(names), 40)}."
        )


def _row(fitted: Fitted, item: Hypothesis, corrected: bool) -> Row:
    row = {"model": fitted.number, "test": item.kind, "about": item.about, "hypothesis": item.text}
    row |= {"restrictions": len(item.gaps)}
    row |= dict.fromkeys(("statistic", "df", "p_value"), math.nan)
    if (sandwich := fitted.fit.sandwich) is None:
        return row | {"note": "not tested: the fit has no errors"}
    if (wald := sandwich.wald(item.contrasts, item.gaps, corrected)) is None:
        return row | {"note": TOO_FEW}
    return row | {
        "statistic": wald.statistic * (1 if corrected else wald.restrictions),
        "df": wald.freedom if corrected else math.nan,
        "p_value": wald.p_value,
        "note": "",
    }


def _usual(fitted: Fitted) -> Iterator[Hypothesis]:
    every, identity = fitted.coefficients, np.eye(len(fitted.coefficients))

    def neutral(kind: str, about: str, text: str, chosen: list[Coefficient]) -> Hypothesis:
        places = [item.place for item in chosen]
        nulls = [0.0 if x.term.factors else x.equation.linear(np.array(1.0)) for x in chosen]
        gaps = fitted.fit.coefficients[places] - np.array(nulls)
        return Hypothesis(kind, about, text, identity[places], gaps)

    # A covariate has no effect only if its interactions have none either.
    effects = {tuple(sorted(x.term.effect)): x.term.effect for x in every if x.term.factors}
    for effect in effects.values():
        name = "#".join(effect)
        chosen = [x for x in every if x.term.involves(effect)]
        yield neutral("covariate", name, f"{name} has no effect", chosen)
    for equation in fitted.fit.equations:
        if chosen := [x for x in every if x.equation is equation and x.term.factors]:
            yield neutral("equation", equation.name, f"no covariate moves {equation.name}", chosen)

    shapes = {item.name for item in fitted.model.weighting.parameters}
    nested = all(
        fitted.neutral(item.name) == 1 or item.low == item.high == 1
        for item in fitted.model.parameters
        if item.name in shapes
    )
    if nested and (chosen := [x for x in every if x.equation.name in shapes]):
        text = "no probability weighting" + " (EUT)" * (not fitted.model.losses)
        yield neutral("weighting", "", text, chosen)
    chosen = [x for x in every if x.equation.name == "loss_aversion"]
    if chosen and fitted.neutral("loss_aversion") == 1:
        yield neutral("loss_aversion", "", "no loss aversion", chosen)


def _typed(fitted: Fitted, text: str, restrictions: list[Restriction]) -> Hypothesis | None:
    """None if this model lacks a coefficient. Names and values are those of the estimates."""
    known: dict[tuple[str, str], tuple[Coefficient, bool]] = {}  # and whether it is the parameter
    for item in fitted.coefficients:
        equation, term = item.equation, term_key(item.term.label)
        if equation.scale != "linear":
            known[f"{equation.scale}_{equation.name}", term] = item, False
        if equation.scale == "linear" or item.alone or term != CONSTANT:
            known[equation.name, term] = item, item.alone
    if any(key not in known for item in restrictions for key in item.weights):
        return None

    rows = np.zeros((len(restrictions), len(fitted.coefficients) + 1))  # the gap comes last
    for row, restriction in zip(rows, restrictions, strict=True):
        row[-1] = -restriction.value
        for key, weight in restriction.weights.items():
            item, itself = known[key]
            equation, value, slope = item.equation, fitted.fit.coefficients[item.place], 1.0
            if itself and len(restriction.weights) == 1:
                # On the equation's scale, so that the test agrees with the interval.
                with np.errstate(all="ignore"):
                    row[-1] = -weight * equation.linear(np.array(restriction.value / weight))
            elif itself:
                value = equation.value(value)
                slope = float(equation.slope(value))
            row[item.place] += weight * slope
            row[-1] += weight * value
    kept = independent(rows[:, :-1].T)
    if not np.isfinite(rows).all() and fitted.shown:
        raise SettingsError(f"The test {text!r} names a value that its parameter cannot take.")
    if fitted.shown and (not kept.any() or independent(rows.T).sum() > kept.sum()):
        raise SettingsError(f"The restrictions in {text!r} contradict each other, or say nothing.")
    return Hypothesis("typed", "", text, rows[kept, :-1], rows[kept, -1])
