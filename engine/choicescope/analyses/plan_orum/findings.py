"""The plan in words: what it found, what to doubt, and how it was made."""

import pandas as pd

from choicescope.analyses import references as works
from choicescope.analyses.orum.words import WORDS
from choicescope.analyses.paragraph import Paragraph, all_of, exact
from choicescope.analyses.plan.needed import needs_by_choices
from choicescope.analyses.plan.power import ERROR_WORDS, mean_size, percent
from choicescope.analyses.plan_orum.menus import Menus
from choicescope.analyses.plan_orum.settings import OrumPlanSettings
from choicescope.analyses.plan_orum.studies import ANY, MODELS, TREATMENT, draws_for
from choicescope.analyses.plan_orum.summaries import failures
from choicescope.orum.application import SYMBOLS
from choicescope.results import Finding
from choicescope.results.methods import Methods
from choicescope.wording import counted, number

TITLES = {model: f"{model.capitalize()} model" for model in MODELS} | {
    ANY: "Any of the models",
    TREATMENT: "Treatment's effect on τ",
}
FEW_STUDIES = 50


def departure(settings: OrumPlanSettings) -> str:
    higher = "higher" if settings.shift >= 0 else "lower"
    return {
        "shift": f"types are {exact(abs(settings.shift))} {higher} in every other menu",
        "mixture": f"types form two equal groups, {exact(settings.gap)} apart",
        "gaussian": "types are Gaussian, with the same mean and variance",
        "trembles": f"{100 * settings.trembles:g}% of choices are random",
        "weighting": f"probabilities are weighted by Prelec's a = {exact(settings.prelec_a)}",
    }[settings.departure]


def on_power(power: pd.DataFrame, settings: OrumPlanSettings) -> list[str]:
    noun = "subjects" if settings.panel else "subjects a menu"
    wanted = f"{settings.target:.0%} power"

    def needs(test: str) -> str:
        return needs_by_choices(power, test, settings, noun, "menu")

    def size(test: str) -> str:
        return percent(*mean_size(power[power["test"] == test]))

    said: list[str] = []
    run = [model for model in MODELS if (power["test"] == model).any()]
    only_shape = settings.departure in ("mixture", "gaussian")
    means = power[power["test"].isin(run)].groupby("test")["power"].mean().dropna()
    for model in map(str, means.sort_values(ascending=False, kind="stable").index):
        if model == MODELS[2] or not only_shape:
            opening = "For" if said else f"If {departure(settings)}, then for"
            said.append(f"{opening} the {model} model's own test, {wanted} needs {needs(model)}.")
    if only_shape:
        said.append("The two wider models still hold then, so their tests should seldom reject.")
    elif said[1:]:
        also = "The analysis also rejects a model whenever it rejects a wider one."
        said = [said[0], " ".join([*said[1:], also])]
    if needs(TREATMENT):
        said.append(
            f"To find a treatment that moves τ by {exact(settings.effect)}, with half of subjects "
            f"in each arm, {wanted} needs {needs(TREATMENT)}."
        )
    sizes = [f"{size(model)} for the {model} model" for model in run]
    sizes += [f"{size(ANY)} for any of them"] if run[1:] else []
    sizes += [f"{size(TREATMENT)} for the treatment"] if (power["test"] == TREATMENT).any() else []
    if sizes:
        said.append(
            f"Size: where the model holds and nothing is treated, tests at the "
            f"{100 * settings.level:g}% level reject in {all_of(sizes)}. {ERROR_WORDS}"
        )
    return said


def on_recovery(recovery: pd.DataFrame, settings: OrumPlanSettings) -> list[str]:
    said = []
    most = recovery[recovery["choices"] == recovery["choices"].max()].dropna(subset="rmse")
    for subjects in dict.fromkeys([settings.subjects[-1], settings.subjects[0]]):
        if len(rows := most[most["subjects"] == subjects]):
            errors = all_of(
                f"{number(value, 2)} for {SYMBOLS[name]}"
                for name, value in zip(rows["parameter"], rows["rmse"], strict=True)
            )
            covered = percent(*rows[["coverage", "coverage_se"]].iloc[0])
            said.append(
                f"With {subjects:,} subjects{' a menu' * (not settings.panel)} and "
                f"{counted(rows['choices'].iloc[0], 'menu')}, the root mean squared error is "
                f"{errors}. The 95% interval of τ covers it in {covered} of studies."
            )
    return said


def describe(menus: Menus, settings: OrumPlanSettings, replications: int) -> str:
    domain = menus.whole.domain
    return (
        f"{menus.name}: {counted(len(menus.whole.names), 'menu')} in the domain {domain.name}, "
        f"with {WORDS[domain.name].family} and logistic types. Each point rests on "
        f"{counted(replications, 'simulated study', 'simulated studies')}."
    )


def doubts(menus: Menus, studies: pd.DataFrame, settings: OrumPlanSettings) -> list[Finding]:
    said = list(menus.notes)
    for test in (*MODELS, TREATMENT):
        failed, total, why = failures(studies, test)
        name = "The treatment" if test == TREATMENT else f"The {test} model"
        if failed == total:
            said.append(f"{name} cannot be tested: {why}.")
        elif failed:
            said.append(
                f"{name} could not be tested in {failed:,} of {total:,} studies, which count as "
                f"not rejecting: {why}."
            )
    if settings.departure == "shift" and 1 in menus.designs:
        said.append("A single menu has no other to differ from, so there its power is its size.")
    if settings.replications < FEW_STUDIES:
        said.append("So few studies give only a rough picture. Raise Simulated studies.")
    return [Finding(text, doubt=True) for text in said]


def methods(menus: Menus, settings: OrumPlanSettings, replications: int, seed: int) -> Methods:
    text, whole, (few, many) = Paragraph(), menus.whole, draws_for(settings.level)
    family = WORDS[whole.domain.name].family
    family += f" (α = {exact(settings.alpha)})" * whole.domain.curved
    who = "Each choice was a different subject's."
    if settings.panel:
        who = (
            "Every subject faced every menu, with types tied across menus by a Gaussian copula of "
            f"correlation {exact(settings.correlation)}."
        )
    source = works.APESTEGUIA_BALLESTER_2024
    paper = not settings.menus and settings.design in ("risk", "altruism")
    text.say(
        f"We simulated {replications:,} studies for each of "
        f"{all_of(f'{count:,}' for count in settings.subjects)} subjects"
        f"{' a menu' * (not settings.panel)}, on {all_of(map(str, menus.designs))} of "
        f"{counted(len(whole.names), 'menu')} (domain: {whole.domain.name})"
        + (f" from {text.by(source)}." if paper else "."),
        f"Choices follow an ordered random utility model {text.cite(source)} "
        f"with {family} and logistic types, of location τ = {exact(settings.tau)} and scale σ = "
        f"{exact(settings.sigma)}.",
        who,
        "Choices were rounded to whole tokens."
        * bool(whole.tokens.any() and whole.domain.name in ("risk", "altruism", "line")),
        "Each study was fitted by maximum likelihood, and its nonparametric, semi-nonparametric "
        f"and parametric models were tested where possible, at the {100 * settings.level:g}% "
        f"level. Each p-value took {few:,} draws, or {many:,} fresh ones if it lay near the level.",
        "For power, we simulated as many studies in which " + departure(settings) + "."
        if settings.departure != "none"
        else "",
        "A treatment of every other subject was tested as a covariate in τ, with errors clustered "
        "by subject: with no effect for size"
        + (
            f", and with an effect of {exact(settings.effect)} for power."
            if settings.effect
            else "."
        ),
    )
    return text.close(seed)
