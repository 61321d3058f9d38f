"""What hierarchical estimation found, in words."""

import math

import numpy as np
import pandas as pd

from choicescope.analyses.hierarchical.settings import HierarchicalSettings
from choicescope.analyses.hierarchical.tables import unit_notes
from choicescope.analyses.paragraph import all_of
from choicescope.analyses.welfare.findings import money
from choicescope.data.lotteries import LotteryChoices
from choicescope.estimation.hierarchical import Population
from choicescope.estimation.population import normal_of
from choicescope.estimation.shapes import STUDENT
from choicescope.results import Finding, Page
from choicescope.welfare.posterior import Hierarchy
from choicescope.wording import counted, listed, number

INTERVALS = (
    "A subject's posterior is what their choices and the population together say about them, and "
    "intervals hold its middle 95%. They are right on average over a population like the fitted "
    "one, and less often for its most extreme members."
)
VAGUE = 0.4  # a standard error of the log of a spread at which its prior is felt
CROWDED = 0.05  # the share of the population past the ends of a range that is worth a doubt


def describe(
    choices: LotteryChoices, found: Hierarchy, page: Page, settings: HierarchicalSettings
) -> tuple[Finding, ...]:
    welfare, subjects = settings.welfare(), page.table("subjects")
    costs, summary = (
        frame[frame["alpha"] == welfare.main_alpha]
        for frame in (page.table("welfare"), page.table("summary"))
    )
    awc, rwc = (row for _, row in summary[summary["fit"] == "population"].iterrows())
    said = [
        f"The population's median cost: {money(awc['median'], welfare)} a choice, "
        f"{rwc['median']:.0%} of what was at stake, to rationalize {100 * awc.alpha:g}% of "
        "choices.",
        f"For the middle half of the population, the absolute welfare cost (AWC) is from "
        f"{number(awc.q1)} to {money(awc.q3, welfare)}, and the relative one (RWC) from "
        f"{rwc.q1:.0%} to {rwc.q3:.0%}. Fitting each subject alone gives medians of "
        f"{money(costs['awc_alone'].median(), welfare)} and {costs['rwc_alone'].median():.0%}.",
        _typical(found.population, page.table("population"), subjects, settings),
        *([_prediction(page.table("prediction"))] if settings.folds else []),
        f"{settings.describe_model()}: {choices.summary()}. {_shape(found.population, settings)}",
        "The fit has converged: twice as many points of integration moved no estimate of the "
        f"population by more than {_up(found.population.moved)} standard errors, and no subject's "
        f"posterior mean by more than {_up(found.moved)} posterior SDs.",
    ]
    doubts = [*_population_doubts(found.population), *_sample_doubts(subjects, costs)]
    return (*map(Finding, said), *(Finding(text, doubt=True) for text in doubts))


def _up(share: float) -> str:
    return f"{math.ceil(100 * share) / 100:g}"


def _shape(population: Population, settings: HierarchicalSettings) -> str:
    if population.shape is not STUDENT:
        return "The population is taken to be normal."
    if settings.population == "auto":
        return (
            "The population is taken to be Student's t, which allows for a few subjects far from "
            "the rest, and here fits clearly better than a normal."
        )
    return "The population is taken to be Student's t."


def _typical(
    population: Population,
    table: pd.DataFrame,
    subjects: pd.DataFrame,
    settings: HierarchicalSettings,
) -> str:
    middles = table.drop_duplicates("parameter").set_index("parameter")
    parts = []
    for trait in population.traits:
        estimate, error = middles["estimate"][trait.name], middles["se"][trait.name]
        words = f"{trait.label[0].lower()}{trait.label[1:]} = {number(estimate)}"
        parts.append(words + (f" (SE {number(error, 2)})" if pd.notna(error) else ""))
    said = (
        f"The population's medians: {all_of(parts)}.",
        *unit_notes(settings),
        "The median subject is expected to pick the better lottery in "
        f"{subjects['ddor'].median():.0%} of choices (DDoR).",
    )
    return " ".join(said)


def _prediction(table: pd.DataFrame) -> str:
    own, alone = table.iloc[0], table.iloc[1]
    leads = (alone.brier_gap, alone.brier_gap_se), (-alone.log_score_gap, alone.log_score_gap_se)
    clear = {lead > 0 for lead, error in leads if abs(lead) > 2 * error}
    verdict = "about as well as"
    if len(clear) == 1:
        verdict = "better than" if clear.pop() else "worse than"
    return (
        f"It predicts held-out choices {verdict} the per-subject fit: a log score of "
        f"{own.log_score:.3f} against {alone.log_score:.3f}, and a Brier score of {own.brier:.4f} "
        f"against {alone.brier:.4f}."
    )


def _population_doubts(population: Population) -> list[str]:
    traits, size, doubts = population.traits, len(population.traits), []
    means, factor = normal_of(population.description)
    errors = np.sqrt(np.diag(population.covariance))[: 2 * size].reshape(2, size)
    for what, vague in (("middle", errors[0] > 1), ("spread", errors[1] > VAGUE)):
        if names := [trait.symbol for trait, own in zip(traits, vague, strict=True) if own]:
            doubts.append(
                f"These choices say little about the population's {what} of {all_of(names)}, so "
                "the prior has a say in it. The intervals allow for that doubt."
            )
    for trait, mean, sd in zip(traits, means, np.linalg.norm(factor, axis=1), strict=True):
        low, high = population.shape.share_below((trait.of([trait.low, trait.high]) - mean) / sd)
        if (beyond := low + 1 - high) > CROWDED:
            doubts.append(
                f"{beyond:.0%} of the population lies past the range of {trait.symbol}, "
                f"{trait.low:.4g} to {trait.high:.4g}, and counts as at its end."
            )
    return doubts


def _sample_doubts(subjects: pd.DataFrame, costs: pd.DataFrame) -> list[str]:
    def named(who: pd.DataFrame) -> str:
        return f"{counted(len(who), 'subject')} ({listed(list(who['subject']))})"

    doubts = [
        f"With no estimate, and left out of the population: {named(who)}: {reason}."
        for reason, who in subjects[subjects["note"] != ""].groupby("note")
    ]
    if missing := subjects["missing"].sum():
        doubts.append(
            f"Missing choices are left out of fits and costs: {missing:,}, from "
            f"{named(subjects[subjects['missing'] > 0])}."
        )
    if outside := int(((costs["awc_high"] == 0) & (costs["awc"] > 0)).sum()):
        doubts.append(
            f"For {counted(outside, 'subject')}, the cost is 0 with a chance above 97.5%. The "
            "interval is then 0 to 0, and the estimate, being a mean, lies a little above it."
        )
    return doubts
