"""One subject's posterior, beside the population and their fit alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from choicescope.analyses.hierarchical.figures import bell, trait_axis
from choicescope.analyses.welfare.findings import money
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.analyses.welfare.subject_panels import choice_panel
from choicescope.analyses.welfare.subject_view import choice_table
from choicescope.arrays import Floats
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.pairs import group_subjects
from choicescope.estimation.cloud import Batch, scatter
from choicescope.estimation.population import points_at, traits_of
from choicescope.estimation.shapes import NORMAL, STUDENT
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.jobs import Job
from choicescope.results import Finding, Page, Result, Selection
from choicescope.results.figures import Axis, Bars, Figure, Mark, Panel, Rule
from choicescope.welfare.posterior import quantities, quantity_rows, weigh
from choicescope.wording import counted, listed, number

POINTS = (2048, 8192)  # to find the posterior's shape, and then to draw it
BINS = 24


def subject_detail(choices: LotteryChoices, result: Result, selection: Selection) -> Page:
    """Figures in words come from the result's tables. Only the pictures are worked out anew."""
    settings, arrays = result.settings.welfare(), result.arrays
    place = choices.subjects.index(selection["subject"])
    estimates, costs = result.table("subjects").iloc[place], result.table("welfare")
    if estimates["note"]:
        text = f"Subject {estimates['subject']} has no estimate: {estimates['note']}."
        return Page(findings=(Finding(text, doubt=True),))
    costs = costs[costs["alpha"] == settings.main_alpha].iloc[place]

    model, [group], job = settings.choice_model(), group_subjects(choices, place), Job(result.seed)
    battery, one = model.battery(group.pairs, settings.wealth), np.ones(1, dtype=int)
    mean, sd = arrays["trait_means"][:, place], arrays["trait_sds"][:, place]
    guess = mean[None], np.diag(sd**2)[None], np.full(1, np.inf)
    batch = Batch(battery, group.repeats, group.counts, one, one, *guess)
    shape = STUDENT if arrays.get("heavy_tails") else NORMAL
    for count in POINTS:
        cloud = scatter(model, batch, shape, arrays["description"], count, job, "view")
        weights = weigh(cloud, arrays["draws"], arrays["draw_weights"], job)
        batch = cloud.learn(weights)
    rule = settings.rule(settings.main_alpha)
    values, rows = quantities(model, cloud, rule, job), quantity_rows(model, rule)

    panels = []
    for name, label in (("awc", settings.in_money("AWC")), ("rwc", "RWC (share of the stake)")):
        bars = _bars(values[rows[name]][0], weights[0])
        marks = (bars, *_alone(costs[f"{name}_alone"], bars.edges))
        title = f"{name.upper()} at α = {settings.main_alpha:g}"
        panels.append(Panel(title, Axis(label), Axis("Density"), marks))
    for row, trait in enumerate(traits_of(model)):
        bars = replace(_bars(cloud.traits[row], weights[0]), label="Posterior" * (not row))
        curve = bell(shape, arrays["description"], row, bars.edges, "Population" * (not row))
        alone = arrays["traits_alone"][row, place]
        lone = _alone(alone if pd.notna(estimates[f"{trait.name}_alone"]) else np.nan, curve.x)
        axis = trait_axis(trait, curve.x)
        panels.append(Panel(trait.label, axis, Axis("Density"), (bars, curve, *lone)))
    table = choice_table(
        choices, place, battery, points_at(model, battery, mean[:, None]), settings
    )
    panels.append(choice_panel(table.frame, settings))
    caption = (
        "Bars are the subject's posterior, the curve is the population, and a dashed line is the "
        "fit to this subject alone, where that is in view. Choices are shown against the "
        "posterior's centre."
    )
    title = f"Subject {estimates['subject']}{choices.title_suffix}"
    return Page(
        findings=_findings(estimates, costs, settings),
        figures=(Figure("subject", title, tuple(panels), caption),),
        tables=(table,),
    )


def _bars(values: Floats, weights: Floats) -> Bars:
    low, high = np.quantile(values, [0.001, 0.999], weights=weights, method="inverted_cdf")
    high = high if high - low > 1e-9 * abs(high) else low + (0.01 * abs(low) or 0.01)
    heights, edges = np.histogram(values, BINS, (low, high), weights=weights, density=True)
    return Bars(edges, heights, colour=5)


def _alone(value: float, x: Floats) -> tuple[Mark, ...]:
    """A line for the fit alone, unless it is so far off that it would crush the picture."""
    near = abs(value - (x[0] + x[-1]) / 2) < x[-1] - x[0]
    return (Rule("x", float(value), colour=3),) if near else ()


def _findings(
    estimates: pd.Series, costs: pd.Series, settings: WelfareSettings
) -> tuple[Finding, ...]:
    parts = [
        "{} = {} ({} to {})".format(
            trait.symbol, *(number(estimates[trait.name + end]) for end in ("", "_low", "_high"))
        )
        for trait in traits_of(settings.choice_model())
    ]
    said = (
        f"Subject {estimates['subject']}: {money(costs['awc'], settings)} a choice, "
        f"{costs['rwc']:.0%} of what was at stake, to rationalize {100 * costs['alpha']:g}% of "
        "choices.",
        f"95% intervals: AWC {number(costs['awc_low'])} to {money(costs['awc_high'], settings)}, "
        f"and RWC {costs['rwc_low']:.0%} to {costs['rwc_high']:.0%}. {listed(parts)}, and DDoR is "
        f"{estimates['ddor']:.0%}, from {counted(estimates['choices'], 'choice')}.",
        f"Fitted alone ({STATUS_LABELS[estimates['status_alone']]}): "
        f"{money(costs['awc_alone'], settings)} and {costs['rwc_alone']:.0%}.",
    )
    return tuple(map(Finding, said))
