"""What a pooled estimation found, in words."""

import math
from collections.abc import Iterator

from choicescope.analyses.pooled.estimates import Row
from choicescope.analyses.pooled.fitting import Coefficient, Fitted
from choicescope.analyses.pooled.settings import PooledSettings
from choicescope.analyses.pooled.tables import STATUS_WORDS
from choicescope.analyses.pooled.units import moves_unit, unit_cautions
from choicescope.analyses.pooled.variables import Sample
from choicescope.analyses.pooled.wald import TOO_FEW
from choicescope.inference import p_words
from choicescope.wording import counted, listed, number

LEVEL = 0.05
FEW_CLUSTERS = 30
LEAST_FREEDOM = 4
MOST_EFFECTS = 4
STRONG_PULL = 2.0  # in standard errors


def fullest(columns: list[Fitted]) -> list[Fitted]:
    """Each choice model's last column that has errors, or else its last with estimates."""
    ranked = sorted((x for x in columns if x.shown), key=lambda x: x.fit.status == "ok")
    return sorted({x.words: x for x in ranked}.values(), key=lambda x: x.number)


def headlines(
    columns: list[Fitted], estimates: list[list[Row]], groups: list[Row], tests: list[Row]
) -> Iterator[str]:
    regular = [x for x in fullest(columns) if x.fit.status == "ok"]

    def under(fitted: Fitted, text: str) -> str:
        if len(columns) == 1:
            return _upper(text)
        return f"Under {fitted.name} (model {fitted.number}), {text}"

    for fitted in regular:
        rows = estimates[fitted.number - 1]
        if fitted.has_covariates:
            rows = [x for x in groups if x["model"] == fitted.number and not x["covariate"]]
        values = [
            f"{_lower(fitted.label(row['parameter']))} is {_with_interval(row, not at)}"
            for at, row in enumerate(rows)
        ]
        yield under(
            fitted, listed(values, 8) + ", at the mean covariates" * fitted.has_covariates + "."
        )
        own = [row for row in tests if row["model"] == fitted.number and not row["note"]]
        if effects := " ".join(_effects(fitted, estimates[fitted.number - 1], own)):
            yield f"In model {fitted.number}, {_lower(effects)}" if len(columns) > 1 else effects
    said = {fitted.number for fitted in regular}
    for row in tests:
        usual = row["test"] in ("weighting", "loss_aversion") and row["model"] in said
        if (usual or row["test"] == "typed") and not row["note"]:
            verdict = "is rejected" if row["p_value"] < LEVEL else "is not rejected"
            text = f"the hypothesis “{row['hypothesis']}” {verdict} at 5%"
            yield under(columns[row["model"] - 1], f"{text} ({p_words(row['p_value'])}).")


def _effects(fitted: Fitted, estimates: list[Row], tests: list[Row]) -> Iterator[str]:
    """The joint test decides whether a covariate is spoken of, so that chance has fewer tries."""
    tests = sorted((x for x in tests if x["test"] == "covariate"), key=lambda x: x["p_value"])
    clear = [row for row in tests if row["p_value"] < LEVEL]
    for test in clear[:MOST_EFFECTS]:
        moves = [
            _move(fitted, item, row)
            for item, row in zip(fitted.coefficients, estimates, strict=True)
            if "#".join(item.term.effect) == test["about"]
            and row["p_value"] < LEVEL
            and _stands_alone(fitted, item)
        ]
        detail = f": {listed(moves, 3)}" if moves else ""
        yield f"Choices differ by {test['about']} (joint {p_words(test['p_value'])}){detail}."
    if rest := [row["about"] for row in clear[MOST_EFFECTS:]]:
        yield f"Choices also differ by {listed(rest, 20)}."
    if rest := [f"{x['about']} ({p_words(x['p_value'])})" for x in tests[len(clear) :]]:
        yield f"At 5%, no effect is shown for {listed(rest, 8)}."


def _stands_alone(fitted: Fitted, item: Coefficient) -> bool:
    """Beside its interaction, a coefficient is only the effect where the other covariate is 0."""
    name = item.equation.name
    return not moves_unit(fitted, name) and all(
        term.effect == item.term.effect or not term.involves(item.term.effect)
        for term in fitted.design.terms(name)
    )


def _move(fitted: Fitted, item: Coefficient, row: Row) -> str:
    label = _lower(fitted.label(item.equation.name, item.transformed))
    each = any(level is None for _, level in item.term.factors)
    return (
        f"{label} is {number(abs(row['estimate']))} {'higher' if row['estimate'] > 0 else 'lower'} "
        f"{'for each unit of' if each else 'with'} {item.term.label} (SE {number(row['se'], 2)})"
    )


def sample_words(sample: Sample, columns: list[Fitted]) -> str:
    what = columns[0].settings.describe_model() if len(columns) == 1 else f"{len(columns)} models"
    clusters = f" ({sample.clusters:,} clusters)" * (sample.cluster_name != "subject")
    return (
        f"{what}, fitted to {sample.choices.summary()}. Errors are clustered by "
        f"{sample.cluster_name}{clusters}."
    )


def doubts(
    columns: list[Fitted],
    estimates: list[list[Row]],
    tests: list[Row],
    sample: Sample,
    settings: PooledSettings,
) -> Iterator[str]:
    for fitted in columns:
        if (status := fitted.fit.status) != "ok":
            outcome = (
                "Its values have no errors or tests. Fix that parameter (fix), widen its range, or "
                f"use {'fewer covariates on it' if fitted.has_covariates else 'another model'}."
                if fitted.shown
                else "No estimate is shown. Try fewer covariates or a simpler model."
            )
            why = "; ".join(fitted.fit.reasons)
            yield f"Model {fitted.title} is {STATUS_WORDS[status]}: {why}. {outcome}"
    if sample.clusters < FEW_CLUSTERS:
        yield f"There are only {counted(sample.clusters, 'cluster')}, so " + (
            "the standard errors are likely too small. Rely on the intervals and p-values, which "
            "allow for that."
            if settings.corrected
            else "these errors are likely too small, and the tests reject too often. Set Tests and "
            "intervals (inference) to corrected."
        )
    named = [
        (item.name, row)
        for fitted, rows in zip(columns, estimates, strict=True)
        for item, row in zip(fitted.coefficients, rows, strict=True)
        if fitted.fit.status == "ok"
    ]
    if alone := [*dict.fromkeys(name for name, row in named if math.isnan(row["se"]))]:
        yield f"One cluster alone decides {listed(alone)}, so no error can be given."
    if thin := [*dict.fromkeys(name for name, row in named if row["df"] < LEAST_FREEDOM)]:
        yield (
            f"So few clusters bear on {listed(thin)} that even corrected tests are rough: under "
            f"{LEAST_FREEDOM} degrees of freedom."
        )
    if alike := [x.title for x in columns if x.fit.sandwich and x.fit.sandwich.singular]:
        yield (
            f"The covariance matrix of {listed(alike)} is singular, as a group's clusters are too "
            "few or answer too much alike. Its errors and tests cannot be trusted."
        )
    yield from _pulled(columns, sample, settings)
    if untested := [*dict.fromkeys(f"“{x['hypothesis']}”" for x in tests if x["note"] == TOO_FEW)]:
        yield f"Too few clusters to test {listed(untested)}."
    if any(row["test"] == "weighting" and row["p_value"] < LEVEL for row in tests):
        yield (
            "Subjects who all follow EUT, but differ in risk aversion or noise, can pool into "
            "slight probability weighting. To test each subject, use Compare choice models."
        )
    yield from map(" ".join, unit_cautions(columns))


def _pulled(columns: list[Fitted], sample: Sample, settings: PooledSettings) -> Iterator[str]:
    """The one cluster that moves a coefficient most, if the errors give no hint of it."""
    moves = [
        (size, fitted.number, one, item.name)
        for fitted in columns
        if (sandwich := fitted.fit.sandwich)
        for one, sizes in sandwich.pulls_in_errors().items()
        for item, size in zip(fitted.coefficients, sizes, strict=True)
        if size > STRONG_PULL
    ]
    if moves:
        size, model, one, name = max(moves)
        yield (
            f"Leaving out {sample.cluster_name} {sample.cluster_labels[one]} alone moves {name}"
            f"{f' in model {model}' * (len(columns) > 1)} by {number(size, 2)} standard errors, so "
            f"the errors are too small. {'Even corrected' if settings.corrected else 'These'} "
            "tests can then reject too often. Hierarchical estimation lets subjects differ."
        )


def _with_interval(row: Row, named: bool) -> str:
    if math.isnan(row["se"]):
        return number(row["estimate"])
    ends = f"{number(row['low'])} to {number(row['high'])}"
    return f"{number(row['estimate'])} ({'95% interval ' * named}{ends})"


def _lower(text: str) -> str:
    return text[0].lower() + text[1:]


def _upper(text: str) -> str:
    return text[0].upper() + text[1:]
