"""The first page: which models the data reject, on what evidence, and with what doubts."""

import math
from typing import Any

from choicescope.analyses.orum.settings import OrumSettings
from choicescope.analyses.orum.words import (
    SWAYED,
    design_of,
    estimates_text,
    p_text,
    sentence,
    words_of,
)
from choicescope.data.budgets import BudgetChoices
from choicescope.data.dataset import DataSet
from choicescope.data.menus import MenuChoices
from choicescope.orum.axioms import Quantiles
from choicescope.orum.descriptive import dominated_choices
from choicescope.orum.domains import BudgetDomain, Discrete
from choicescope.orum.ordering import Ordered
from choicescope.orum.resampling import Verdict
from choicescope.orum.steps import Study
from choicescope.results import Finding
from choicescope.wording import counted, listed, number

MODELS = ("nonparametric", "semi-nonparametric", "parametric")
FEW_SUBJECTS = 40
MANY_TREMBLES = 0.25
STEPS = {
    "quantiles": "the check by quantile",
    "alphas": "the paper's median α",
    "line": "the CLA line",
    "paper_fit": "the paper's maximum likelihood",
}


def verdicts(study: Study, settings: OrumSettings) -> list[Finding]:
    """Each model is a special case of the one before, and so falls with it."""
    words, fit = words_of(study), study.fit
    tests = study.deciding
    decisive = 1 / (settings.draws + 1) <= settings.level
    own = [
        certain or (test.p_value <= settings.level if test and decisive else None)
        for certain, test in zip(study.impossible, tests, strict=True)
    ]
    trembling = " and trembles" if fit and "tremble" in fit.estimates else ""
    if study.lacks_trembles:
        trembling = ", without trembles"
    meanings = (
        words.utilities,
        f"{words.family}, any distribution of types",
        f"{words.family}, {study.plan.shape.name} types{trembling}",
    )
    asked = [*own[:2], None] if study.lacks_trembles and own[2] else own
    findings = [Finding(_headline(asked, settings) + _on_trembles(study, own))]
    wider = "independence" if "independence" in study.skipped else "equality"
    for at, (test, step) in enumerate(zip(tests, ("axiom_test", wider, "goodness"), strict=True)):
        if own[at] or not any(own[:at]):
            outcome = {True: "rejected", False: "not rejected", None: "not tested"}[own[at]]
        elif at == 2 and _trembles_matter(study):
            tested = "not tested" if own[2] is None else "not rejected by its own test"
            outcome = f"{tested}, but without trembles it falls with the wider model"
        else:
            outcome = "rejected only as a special case of the wider model"
        evidence = _evidence(study, settings, at, test) if test else sentence(study.skipped[step])
        if at == 0:
            evidence += _raw_violations(study, own[0])
        if at == 1 and _stray(study):
            evidence = f"{_stray(study)} {evidence * bool(test)}".strip()
        findings.append(
            Finding(f"{MODELS[at].capitalize()} ({meanings[at]}): {outcome}. {evidence}")
        )
    return findings


def _on_trembles(study: Study, own: list[bool | None]) -> str:
    """What the headline adds. With trembles, the parametric model does not fall with the others."""
    if study.lacks_trembles and own[2]:
        return (
            " The parametric model could not be fitted with trembles, so there is no verdict on "
            "that. Without them, it is rejected."
        )
    if study.lacks_trembles and own[2] is False:
        return " The parametric model was tested without trembles, which could not be fitted."
    unfitted = study.plan.trembles and not study.fit and _stray(study)
    if any(own) and not own[2] and (study.lacks_trembles or unfitted or _trembles_matter(study)):
        outcome = "was not tested" if own[2] is None else "is not rejected"
        return f" With trembles added, the parametric model {outcome}."
    return ""


def _stray(study: Study) -> str:
    """The witness, if a discrete choice has no chance under any distribution of types."""
    found = study.properties.get("monotonicity")
    return found.witness if found and found.certain else ""


def _trembles_matter(study: Study) -> bool:
    share, error = (study.fit.estimates if study.fit else {}).get("tremble", (0.0, math.nan))
    return share > (0 if _stray(study) else 2 * error)


def _headline(own: list[bool | None], settings: OrumSettings) -> str:
    first = own.index(True) if True in own else len(own)
    kept = [model for model, outcome in zip(MODELS[:first], own, strict=False) if outcome is False]
    level = f"{100 * settings.level:g}%"
    opening = f"At the {level} level, the data"
    if first == 0:
        return f"{opening} reject all three models."
    if len(kept) == len(MODELS):
        return f"{opening} reject none of the three models."
    if first < len(own):
        rest = f", but not the {_models(kept, 'one')}" if kept else ""
        return f"{opening} reject the {_models(list(MODELS[first:]), 'model')}{rest}."
    if kept:
        return f"{opening} do not reject the {_models(kept, 'model')}."
    if (least := math.ceil(1 / settings.level - 1 - 1e-9)) > settings.draws:
        return f"No model was tested: the {level} level needs {least:,} draws or more."
    return "None of the three models can be tested on these data."


def _models(names: list[str], noun: str) -> str:
    return f"{listed(names)} {noun}{'s' * (len(names) > 1)}"


def _evidence(study: Study, settings: OrumSettings, model: int, test: Verdict) -> str:
    figures = number(test.statistic) + p_text(test.p_value, settings.draws)
    if model == 0:
        cycle = study.properties.get("quantile_acyclicity")
        witness = f" {cycle.witness}" if cycle and test.p_value <= settings.level else ""
        return f"Test of Quantile {study.axiom.name}: z = {figures}.{witness}"
    if model == 1 and (found := study.independence):
        names = {"wealth": "wealth", "slope": words_of(study).slope}
        effects = listed(
            [f"{number(x.statistic, 2)} for {names[key]}" for key, x in found.effects.items()]
        )
        opening = "Test that types do not depend on the budget"
        if found.by_ranks:
            within = " within subjects" * study.sample.panel
            return f"{opening}: z = {figures}. Rank correlations{within}: {effects}."
        wald = number(test.statistic) + p_text(test.p_value, 0)
        return f"{opening}: F = {wald}. The change in τ for a unit of the log: {effects}."
    if model == 1 and study.properties:
        witness = study.properties["monotonicity"].witness
        shown = test.p_value <= settings.level and not _stray(study)
        return f"Test of Monotonicity: z = {figures}.{f' {witness}' * shown}"
    if model == 1 and study.equality:
        alpha = ""
        if study.sample.domain.curved and study.prices_vary:
            value = (
                "which the data do not fix" if study.closest_alpha is None else number(study.alpha)
            )
            alpha = f", at the most favourable α ({value})"
        text = f"Test of equal types across menus{alpha}: Anderson-Darling = {figures}."
        if not test.p_value <= settings.level:
            return text
        adjusted = study.equality.adjusted[0]
        return (
            f"{text} Pairs of menus that differ, adjusted for their number: "
            f"{(adjusted <= settings.level).sum():,} of {len(adjusted):,}."
        )
    statistic = "likelihood ratio" if study.ratio else "Cramér-von Mises"
    text = f"Test of fit: {statistic} = {figures}."
    if study.fit and study.fit.excluded:
        corners = ", so Corner Extremeness fails" * (not study.ratio)
        text += f" No type makes {study.fit.excluded:,} of the choices{corners}."
    return text


def _raw_violations(study: Study, rejected: bool | None) -> str:
    dominated, text = dominated_choices(study.sample), ""
    if study.quantiles and (
        study.axiom_test or study.quantiles.failed.any() or not study.properties
    ):
        text = f" {_exact_rule(study.quantiles, by_chance=rejected is False and not dominated)}"
    if dominated:
        text += (
            f" No risk-averse type makes {dominated:,} of {counted(len(study.sample), 'choice')}: "
            "they pay more in the dearer state, beyond rounding."
        )
    return text


def _exact_rule(quantiles: Quantiles, by_chance: bool) -> str:
    if not quantiles.failed.any():
        return "The exact rule holds at every quantile."
    chance = ", which sampling error or rounding can explain" * by_chance
    return f"The exact rule fails at {_share(quantiles.failed_share)} of quantiles{chance}."


def _share(share: float) -> str:
    """Never 0% or 100% by rounding."""
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or share > 1 - 1e-12 else f"{100 * share:.4g}%"


def estimates(study: Study) -> list[Finding]:
    if not study.fit:
        return [Finding(f"No estimates: {study.skipped['fit']}.", doubt=True)]
    sample = study.fit.model.sample
    how = " on token intervals" * (
        isinstance(sample.domain, BudgetDomain) and bool(sample.tokens.any())
    )
    how += " without trembles" * study.lacks_trembles
    if why := study.fit.model.too_few:
        text = f"Maximum likelihood{how}: {estimates_text(study.fit.estimates)}."
        return [Finding(f"{text} There are no standard errors, as {why}.")]
    errors = "standard errors" + " clustered by subject" * sample.panel
    return [
        Finding(f"Maximum likelihood{how}, with {errors}: {estimates_text(study.fit.estimates)}.")
    ]


def describe(choices: DataSet, ordered: Ordered[Any], settings: OrumSettings) -> list[Finding]:
    sample = ordered.sample
    text = f"{choices.summary()}, analysed as {design_of(sample)}."
    if settings.domain == "auto" and isinstance(choices, BudgetChoices):
        has = "have" if sample.domain.name == "risk" else "have no"
        text += f" The domain is {sample.domain.name}, since the data {has} probabilities."
    if (fair := ~sample.domain.informative).any():
        text += (
            f" Left out, as φ = 1 says nothing of type: {counted(int(fair.sum()), 'menu')} with "
            f"{counted(int(sample.sizes[fair].sum()), 'choice')}."
        )
    if isinstance(choices, BudgetChoices | MenuChoices) and "menu" in choices.labels:
        offer = "budget" if isinstance(choices, BudgetChoices) else "offer"
        unnamed = f" Menus are found by {offer}, as the column menu does not name the common ones."
        text += unnamed * (not choices.menus_named)
    return [Finding(" ".join([text, *ordered.notes]))]


def doubts(study: Study, ordered: Ordered[Any], settings: OrumSettings) -> list[Finding]:
    texts = [*ordered.doubts, *_fit_doubts(study, settings)]
    sample, common = study.sample, study.common
    if sample.panel and sample.clusters < FEW_SUBJECTS:
        texts.append(
            f"With only {sample.clusters} subjects, p-values are rough and errors may be too small."
        )
    if study.line and study.line.swayed:
        texts.append(SWAYED)
    if ordered.off_grid:
        texts.append(
            f"Not a whole number of tokens, and taken as the nearest: "
            f"{counted(ordered.off_grid, 'choice')}. Check the number of tokens."
        )
    if ordered.heaped:
        texts.append(
            f"Choices heap on multiples of {ordered.heaped.step}. No model here has heaps, so they "
            "alone can reject one. To check, run again with Read heaps as rounding (heaps)."
        )
    if common and len(common) < len(sample):
        texts.append(
            f"Used only in the fits, as too few subjects faced their {sample.domain.noun}: "
            f"{counted(round(sample.weights.sum() - common.weights.sum()), 'choice')}."
        )
    by_reason: dict[str, list[str]] = {}
    for step, title in STEPS.items():
        told = study.skipped.get(step) in (None, study.skipped.get("fit"))
        if not told and (sample.domain.curved or step != "alphas"):
            by_reason.setdefault(study.skipped[step], []).append(title)
    texts += [f"Not computed: {listed(steps)}. {sentence(why)}" for why, steps in by_reason.items()]
    return [Finding(text, doubt=True) for text in texts]


def _fit_doubts(study: Study, settings: OrumSettings) -> list[str]:
    if not (fit := study.fit):
        return []
    texts, curved = [], study.sample.domain.curved
    if "trembles" in study.skipped:
        texts.append(
            f"The fit has no trembles, because {study.skipped['trembles']}. If some choices are "
            "random, it takes them for types, and σ may be far too large."
        )
    if fit.excluded:
        made, kind = round(study.sample.weights.sum()), words_of(study).stray
        texts.append(
            f"The fit leaves out {fit.excluded:,} of {made:,} choices, which {kind}. "
            "Its estimates describe only the rest."
        )
    if isinstance(study.sample.domain, Discrete) and fit.values[3] > MANY_TREMBLES:
        texts.append(
            f"The fit takes {fit.values[3]:.0%} of choices for random, so τ and σ "
            "describe only the rest. Heavy tails look the same. Plain ML has no trembles."
        )
    if curved and not study.prices_vary:
        texts.append(
            "All menus have one relative price, so α rests on the distribution's shape alone."
        )
    wider = study.deciding[:2]
    rejected = _stray(study) or any(test and test.p_value <= settings.level for test in wider)
    if _trembles_matter(study) and rejected:
        texts.append("The two wider models allow no trembles, so trembles alone can reject them.")
    return texts
