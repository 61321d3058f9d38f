"""One subject: their choices against the fit, their curves, their likelihood and rho."""

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.alpha_view import costs_at, stakes_of
from choicescope.analyses.welfare.findings import marked, money
from choicescope.analyses.welfare.inputs import Choices, group_of
from choicescope.analyses.welfare.menu_view import menu_choices
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.analyses.welfare.subject_panels import (
    choice_panel,
    likelihood_panels,
    rho_panel,
    utility_panel,
    weighting_panel,
)
from choicescope.arrays import Floats
from choicescope.data.lotteries import CHOICE_CODES, LotteryChoices
from choicescope.data.pairs import canonical_pairs
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.results import Column, Finding, Page, Result, Selection, Table
from choicescope.results.figures import Figure
from choicescope.wording import counted, number


def subject_detail(choices: Choices, result: Result, selection: Selection) -> Page:
    settings, alpha = result.settings, selection["alpha"]
    place = choices.subjects.index(selection["subject"])
    estimates = result.table("subjects").iloc[place]
    point = result.arrays["point"][:, [place]]
    if np.isnan(point).any():
        text = f"Subject {estimates['subject']} has no estimate: {estimates['note']}."
        return Page(findings=(Finding(text, doubt=True),))

    model, costs = settings.choice_model(), costs_at(result, alpha).iloc[place]
    group = group_of(choices, settings, place)
    battery = model.battery(group.pairs, settings.wealth)
    if isinstance(choices, LotteryChoices):
        table = choice_table(choices, place, battery, point, settings)
        against_fit = choice_panel(table.frame, settings)
    else:
        table, against_fit = menu_choices(choices, result, place)
    panels = (
        against_fit,
        rho_panel(stakes_of(result, slice(place, place + 1)), alpha, costs["epsilon"], settings),
        utility_panel(model, battery, point, settings),
        weighting_panel(model, battery, point),
        *likelihood_panels(Likelihood(model, battery, group.counts, Job()), point, estimates),
    )
    caption = (
        "Colour is the log-likelihood below its maximum, with "
        "the other parameters at their estimates; 3 below bounds a 95% region for two parameters."
    )
    if estimates["indifferent"]:
        caption += " Indifference is drawn at one half."
    if estimates["status"] == "perfect":
        caption += " Many parameters predict every choice; the curves show one such set."
    return Page(
        findings=_findings(estimates, costs, settings),
        figures=(
            Figure("subject", marked(f"Subject {estimates['subject']}", choices), panels, caption),
        ),
        tables=(table,),
    )


def _findings(
    estimates: pd.Series, costs: pd.Series, settings: WelfareSettings
) -> tuple[Finding, ...]:
    lead = (
        f"Subject {estimates['subject']}: {money(costs['awc'], settings)} a choice, "
        f"{costs['rwc']:.0%} of what was at stake, to rationalize "
        f"{100 * costs['alpha']:g}% of choices."
    )
    symbols = {item.name: item.symbol for item in settings.choice_model().parameters}
    parts = [
        f"{symbol} = {number(estimates[name])}"
        + (f" (SE {number(error, 2)})" if pd.notna(error := estimates[f"{name}_se"]) else "")
        for name, symbol in (symbols | {"mu": "μ"}).items()
        if pd.notna(estimates[name])
    ]
    name, symbol = list(symbols.items())[settings.choice_model().leading]
    if pd.notna(estimates[f"{name}_low"]):
        low, high = (number(estimates[f"{name}_{end}"]) for end in ("low", "high"))
        parts.insert(0, f"{symbol} from {low} to {high}")
    fit = (
        f"{', '.join(parts)}; log-likelihood {number(estimates['loglik'], 4)} and DDoR "
        f"{estimates['ddor']:.0%}, from {counted(estimates['choices'], 'choice')}."
    )
    if pd.notna(costs["awc_low"]):
        fit += (
            f" Nominal 95% intervals: AWC {number(costs['awc_low'])} to "
            f"{money(costs['awc_high'], settings)}, "
            f"and RWC {costs['rwc_low']:.0%} to {costs['rwc_high']:.0%}."
        )
    status = STATUS_LABELS[estimates["status"]]
    doubt = Finding(f"{status.capitalize()}: {estimates['note']}.", doubt=True)
    return (Finding(lead), Finding(fit), *([doubt] if estimates["note"] else []))


def choice_table(
    choices: LotteryChoices, place: int, battery: Battery, point: Floats, settings: WelfareSettings
) -> Table:
    """The subject's rows in the file's order, missing choices included."""
    model, rows = settings.choice_model(), np.flatnonzero(choices.subject == place)
    prizes, probabilities, right = (
        values[rows] for values in (choices.prizes, choices.probabilities, choices.right)
    )
    answered = ~np.isnan(right)
    _, pair, swapped = canonical_pairs(prizes[answered], probabilities[answered])
    sides = np.where(swapped[:, None], battery.pairs.sides[pair, ::-1], battery.pairs.sides[pair])
    second = model.probabilities(battery, point)[pair, 0]
    fitted = np.full((3, len(rows)), np.nan)
    fitted[:2, answered] = model.certainty_equivalents(battery, point)[sides.T, 0]
    fitted[2, answered] = np.where(swapped, 1 - second, second)
    codes = {share: code for code, share in CHOICE_CODES.items()}
    frame = pd.DataFrame(
        {
            "row": choices.row_number[rows],
            "left": list(map(_lottery, prizes[:, 0], probabilities[:, 0])),
            "right": list(map(_lottery, prizes[:, 1], probabilities[:, 1])),
            "choice": [codes.get(share, "missing") for share in right],
            **dict(zip(("left_ce", "right_ce", "right_probability"), fitted, strict=True)),
        }
    )
    columns = {name: Column(name.capitalize()) for name in ("row", "left", "right", "choice")}
    columns |= {
        "left_ce": Column("Left CE", settings.currency, 4),
        "right_ce": Column("Right CE", settings.currency, 4),
        "right_probability": Column("Fitted P(right)"),
    }
    return Table("choices", "Their choices", frame, columns, ("CE is the certainty equivalent.",))


def _lottery(prizes: Floats, probabilities: Floats) -> str:
    outcomes = zip(prizes, probabilities, strict=True)
    return ", ".join(f"{prize:.10g} ({100 * chance:.4g}%)" for prize, chance in outcomes if chance)
