"""The methods paragraph of the ORUM analysis. It tells of the steps that ran, and those that
could not."""

from typing import Any

import numpy as np

from choicescope.analyses.orum.covariates import TITLES
from choicescope.analyses.orum.settings import OrumSettings
from choicescope.analyses.orum.words import design_of, words_of
from choicescope.analyses.paragraph import Paragraph, all_of, exact, size_of
from choicescope.analyses.references import APESTEGUIA_BALLESTER_2024, KUBLER_2014, SCHWARZ_1978
from choicescope.data.dataset import DataSet
from choicescope.orum.axioms import Sareu
from choicescope.orum.covariates import CONSTANT
from choicescope.orum.domains import Discrete
from choicescope.orum.mixture import FLOOR
from choicescope.orum.ordering import Ordered
from choicescope.orum.steps import Study
from choicescope.results import Page
from choicescope.results.methods import Methods, Reference
from choicescope.wording import counted, number

DOWD_2020 = Reference(
    "dowd2020",
    ("Dowd, C.",),
    2020,
    "A New ECDF Two-Sample Test Statistic",
    "arXiv:2007.01360",
    kind="misc",
)
SCHOLZ_STEPHENS_1987 = Reference(
    "scholz1987",
    ("Scholz, F. W.", "Stephens, M. A."),
    1987,
    "K-Sample Anderson-Darling Tests",
    "Journal of the American Statistical Association",
    volume="82",
    pages="918-924",
)
UTILITIES = {"concave": "concave", "strict": "strictly concave", "smooth": "smooth and concave"}


def orum_methods(
    choices: DataSet,
    ordered: Ordered[Any],
    study: Study,
    effects: Page,
    settings: OrumSettings,
    seed: int,
) -> Methods:
    """`effects` is the page on covariates."""
    text, words = Paragraph(), words_of(study)
    text.say(
        "We analysed the choices with an ordered random utility model "
        f"{text.cite(APESTEGUIA_BALLESTER_2024)}, in which each is made by a type drawn at random, "
        f"here {words.meaning}.",
        size_of(choices),
        f"We took them as {design_of(ordered.sample)}.",
        *_reading(ordered, study),
        f"We considered three nested models: nonparametric ({words.utilities}), semi-nonparametric "
        f"({words.family}, with any distribution of types) and parametric "
        f"({study.plan.shape.name} types, with location τ and scale σ).",
    )
    _nonparametric(text, study)
    _semi_nonparametric(text, study)
    text.say(*_fit(study), _test_of_fit(study), *_paper_estimates(study))
    if study.mixtures and study.fit:
        effect = number(study.mixtures.design_effect)
        text.say(
            f"We fitted mixtures of up to {study.plan.components} components, each with σ above "
            f"{FLOOR:.0%} of the single distribution's, and chose among them by BIC "
            f"{text.cite(SCHWARZ_1978)}.",
            f"Its log-likelihood and sample size are divided by the design effect of {effect}."
            * study.fit.model.sample.panel,
        )
    text.say(_covariates(effects))
    if not settings.draws:
        text.say("We made no draws, so the resampling tests have statistics but no p-values.")
        return text.close(None)
    text.say(
        f"Resampled p-values rest on {counted(settings.draws, 'draw')}, with the data counted as "
        f"one more. Each test is at the {exact(100 * settings.level)}% level, and a model is also "
        "rejected whenever a wider one is."
    )
    return text.close(seed)


def _reading(ordered: Ordered[Any], study: Study) -> list[str]:
    sample, said = ordered.sample, [*ordered.notes, *ordered.doubts]
    if (idle := ~sample.domain.informative).any():
        said.append(f"We left out {counted(int(idle.sum()), 'menu')} in which types choose alike.")
    if not isinstance(sample.domain, Discrete):
        if len(steps := np.unique(sample.tokens[sample.tokens > 0])):
            count = f"{steps[0]:,}" + f" to {steps[-1]:,}" * (len(steps) > 1)
            where = "" if sample.tokens.all() else ", where they have tokens"
            said.append(
                f"Menus have {count} steps{where}, and a choice stands for all types that round "
                "to it."
            )
        if sample.unit[sample.tokens == 0].any():
            said.append("Near a menu's ends, we allowed for the rounding of recorded payouts.")
    if study.common and (rest := round(study.sample.weights.sum() - study.common.weights.sum())):
        said.append(
            f"Comparisons of menus leave out {counted(rest, 'choice')} from menus that few faced."
        )
    return said


def _nonparametric(text: Paragraph, study: Study) -> None:
    axiom, name = study.axiom, study.axiom.name
    if isinstance(axiom, Sareu) and study.quantiles:
        name = (
            f"the strong axiom of revealed expected utility, SAREU {text.cite(KUBLER_2014)}, for a "
            f"{UTILITIES[axiom.utility]} utility,"
        )
    if study.quantiles:
        text.say(f"We checked {name} exactly at every quantile of the menus' choices.")
    if isinstance(axiom, Sareu) and study.quantiles and axiom.utility != "strict":
        text.say("The original analysis asks for strict concavity.")
    if not study.axiom_test:
        text.say(f"The nonparametric model was not tested, as {_why(study, 'axiom_test')}.")
        return
    text.say(
        "Since sampling error alone breaks that rule, we tested the nonparametric model by "
        f"{axiom.wording(study.sample.panel)}."
    )
    implied = ("quantile_d_warp", "quantile_alpha", "regularity", "centrality")
    found = (study.properties.get(key) for key in implied)
    if tested := [item.name for item in found if item and item.test]:
        text.say(f"We tested {all_of(tested)} in the same way.")


def _semi_nonparametric(text: Paragraph, study: Study) -> None:
    opening, panel = "For the semi-nonparametric model, we tested", study.sample.panel
    if found := study.independence:
        names = {"wealth": "wealth", "slope": words_of(study).slope}
        aspects = all_of(names[key] for key in found.effects)
        how = f"a clustered Wald test of the log of {aspects} in τ"
        if found.by_ranks:
            how = (
                f"the largest rank correlation with {aspects}, against permutations of budgets"
                + " within subjects" * panel
            )
        text.say(f"{opening} whether types depend on the budget, by {how}.")
        opening = "For the menus that many faced, we also tested"
    monotonicity = study.properties.get("monotonicity")
    if study.equality:
        alpha = ", at the α that makes them most alike" * (
            study.sample.domain.curved and study.prices_vary
        )
        draws = "flips of whole subjects' signs" if panel else "permutations across menus"
        text.say(
            f"{opening} whether all menus have one distribution of types{alpha}, by the k-sample "
            f"Anderson-Darling statistic {text.cite(SCHOLZ_STEPHENS_1987)}, with DTS "
            f"{text.cite(DOWD_2020)} beside it, against {draws}."
        )
    elif monotonicity and monotonicity.test:
        text.say(
            f"{opening} Monotonicity, by the largest z of a cumulative share's excess over that at "
            f"a higher threshold, against random flips of signs{' by subject' * panel}."
        )
    elif not found and not (monotonicity and monotonicity.certain):
        step = "independence" if "independence" in study.skipped else "equality"
        text.say(f"The semi-nonparametric model was not tested, as {_why(study, step)}.")
    if monotonicity and monotonicity.certain:
        text.say("A choice that no type makes rejects the semi-nonparametric model outright.")


def _fit(study: Study) -> list[str]:
    if not (fit := study.fit):
        return [f"The parametric model was not fitted, as {_why(study, 'fit')}."]
    curvature = ", jointly with the curvature α" * ("alpha" in fit.estimates)
    said = [f"We fitted the parametric model by maximum likelihood{curvature}."]
    if "tremble" in fit.estimates:
        said.append("An estimated share of choices are trembles, uniform over their menu.")
    elif "trembles" in study.skipped:
        said.append(f"The fit and its test allow no trembles, as {_why(study, 'trembles')}.")
    elif study.plan.trembles:
        said.append("The fit allows no trembles, as they need tokens and these menus have none.")
    else:
        said.append("The fit allows no trembles.")
    if fit.excluded:
        said.append(
            f"It leaves out {counted(fit.excluded, 'choice')} that no type makes, and any such "
            "choice rejects the model."
        )
    if why := fit.model.too_few:
        return [*said, f"There are no standard errors, as {why}."]
    clustered = ", clustered by subject" * fit.model.sample.panel
    return [*said, f"Standard errors are of the sandwich form{clustered}."]


def _test_of_fit(study: Study) -> str:
    if not study.fit:
        return ""
    units = "subjects" if study.fit.model.sample.panel else "choices"
    if study.goodness:
        return (
            "The test of fit is Cramér-von Mises, with Kolmogorov-Smirnov beside it. In place of "
            f"tabulated critical values, we resampled {units} and fitted every parameter again."
        )
    if study.ratio:
        return (
            "The test of fit is the likelihood ratio against each menu's own frequencies. In place "
            f"of chi-squared, we resampled {units}, moved each choice to what the fitted model "
            "picks at the same rank, and fitted again."
        )
    return f"The fit was not tested, as {_why(study, 'goodness')}."


def _paper_estimates(study: Study) -> list[str]:
    plain = (
        "has no trembles" if isinstance(study.sample.domain, Discrete) else "takes choices as exact"
    )
    parts = [f"a likelihood that {plain}"] * bool(study.paper_fit)
    parts += ["a least-squares line through the cumulative shares"] * bool(study.line and study.fit)
    alpha = ", with α fixed at the median of its values from pairs of menus"
    alpha *= study.median_alpha is not None
    return [f"For comparison, we also fitted {all_of(parts)}{alpha}."] * bool(parts)


def _covariates(effects: Page) -> str:
    if not effects.tables:
        return "The data allowed no fit with covariates." * bool(effects.findings)
    frame = effects.table("covariates")
    terms = frame[frame["term"] != CONSTANT].groupby("parameter", sort=False)["term"]
    parts = [f"{TITLES[str(name)]} is linear in {all_of(own)}" for name, own in terms]
    return (
        f"In a further fit, to the subjects with every covariate, {', and '.join(parts)}. Its "
        "errors are clustered by subject and corrected for leverage, with intervals from "
        "Student's t and Wald tests from the F distribution."
    ) * bool(parts)


def _why(study: Study, step: str) -> str:
    """A property's witness is a sentence of its own, and the other reasons are clauses."""
    return study.skipped[step].removesuffix(".")
