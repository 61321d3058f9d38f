"""One subject: their budgets and choices, and a cycle that no utility function explains."""

import numpy as np
import pandas as pd

from choicescope.analyses.consistency.findings import index, percent
from choicescope.analyses.consistency.subject_panels import budget_panels, graph_panel, random_panel
from choicescope.arrays import Bools, Floats, Ints
from choicescope.consistency.measures import has_sareu
from choicescope.consistency.relations import per_spending
from choicescope.data.budgets import BudgetChoices
from choicescope.orum.domains import TIE
from choicescope.results import Column, Finding, Page, Result, Selection, Table
from choicescope.results.figures import Figure
from choicescope.wording import counted, listed, number

MOST_STEPS_TOLD = 5


def subject_detail(choices: BudgetChoices, result: Result, selection: Selection) -> Page:
    """Choices are numbered from 1 in the file's order, missing ones included."""
    place = choices.subjects.index(selection["subject"])
    found = result.table("subjects").iloc[place]
    own = np.flatnonzero(choices.subject == place)
    if not found["choices"]:
        return Page(findings=(Finding(f"Subject {found['subject']} made no choice.", doubt=True),))
    numbers, rows = np.flatnonzero(choices.answered[own]) + 1, own[choices.answered[own]]
    bundles, removed = choices.bundles[rows], result.arrays["removed"][rows] > 0
    prices = per_spending(choices.prices[rows], bundles)
    cycle, sareu_cycle = (_in_order(result.arrays[name][rows]) for name in ("cycle", "sareu_cycle"))
    shares = (prices[cycle] * bundles[np.roll(cycle, -1)]).sum(axis=1)

    findings = [_lead(found)]
    tables = [_choice_table(choices, own, result.arrays["removed"][own] > 0)]
    panels, caption = [], ""
    if choices.goods == 2:
        panels = budget_panels(prices, bundles, numbers, cycle, removed, has_sareu(choices))
    elif len(cycle):
        panels = [graph_panel(numbers[cycle], shares)]
    if len(cycle):
        findings += [_cycle_sentence(numbers[cycle], shares), _removal(found, numbers[removed])]
        chances = choices.probabilities
        if chances is not None and np.ptp(chances[rows[cycle]], axis=0).max() > TIE:
            text = "The cycle's choices had different probabilities, which may be the reason."
            findings.append(Finding(text, doubt=True))
        tables.insert(0, _cycle_table(choices, rows[cycle], numbers[cycle], shares))
        caption = (
            "In the cycle, each bundle lies on or inside the budget of the choice before it."
            if choices.goods == 2
            else "An arrow points to a bundle that was affordable, yet passed over."
        )
    if has_sareu(choices):
        findings.append(_sareu_sentence(found, numbers[sareu_cycle]))
    if result.settings.draws:
        counts = result.arrays["random_ccei_counts"][result.arrays["design"][place]]
        panels.append(random_panel(counts, found["ccei"]))
        findings.append(
            Finding(
                f"Of {counted(int(counts.sum()), 'random chooser')} on these budgets, "
                f"{percent(found['power'])} violate GARP, and their mean CCEI is "
                f"{index(found['random_ccei'])} (p = {number(found['ccei_p_value'], 2)} for "
                "reaching this subject's)."
            )
        )
    figure = Figure("subject", f"Subject {found['subject']}", tuple(panels), caption)
    return Page(findings=tuple(findings), figures=(figure,) if panels else (), tables=tuple(tables))


def _in_order(places: Ints) -> Ints:
    members = np.flatnonzero(places)
    return members[np.argsort(places[members])]


def _lead(found: pd.Series) -> Finding:
    who, size = f"Subject {found['subject']}", counted(found["choices"], "choice")
    if found["garp_violations"]:
        return Finding(
            f"{who} violates GARP {counted(found['garp_violations'], 'time')} in {size}, with a "
            f"CCEI of {index(found['ccei'])}."
        )
    ties = " SARP fails, as some different bundles are revealed to be exactly as good."
    return Finding(f"{who} satisfies GARP in {size}.{ties if found['sarp_violations'] else ''}")


def _cycle_sentence(numbers: Ints, shares: Floats) -> Finding:
    steps = [
        f"in choice {own} they passed over choice {other}'s bundle, which cost "
        + (f"{percent(1 - share)} less" if share < 1 - TIE else "exactly as much")
        for own, other, share in zip(numbers, np.roll(numbers, -1), shares, strict=True)
    ]
    told = "; ".join(steps[:-1][:MOST_STEPS_TOLD])
    gap = "; so on, as in the table" if len(steps) > MOST_STEPS_TOLD + 1 else ""
    text = f"I{told[1:]}{gap}; yet {steps[-1]}. No one ranking of bundles explains this."
    if shares.max() >= 1 - TIE:
        text += " The cycle rests on a tie, so the CCEI is still 1."
    return Finding(text)


def _removal(found: pd.Series, numbers: Ints) -> Finding:
    text = f"GARP holds without {_choices(numbers)}"
    if pd.notna(found["houtman_maks"]):
        return Finding(f"{text}, and no fewer would do: Houtman-Maks is {len(numbers):,}.")
    return Finding(
        f"{text}. Houtman-Maks was not settled within the effort: it is from "
        f"{found['houtman_maks_low']:,} to {found['houtman_maks_high']:,}.",
        doubt=True,
    )


def _sareu_sentence(found: pd.Series, numbers: Ints) -> Finding:
    if found["sareu"]:
        return Finding("Risk-averse expected utility explains every choice (SAREU).")
    why = (
        "puts more in the state that is dearer for its probability"
        if len(numbers) == 1
        else "fit no one concave utility"
    )
    return Finding(
        f"SAREU fails, with e = {number(found['e'])}: {_choices(np.sort(numbers))} {why}."
    )


def _choices(numbers: Ints) -> str:
    return f"choice{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)), most=10)}"


def _cycle_table(choices: BudgetChoices, rows: Ints, numbers: Ints, shares: Floats) -> Table:
    spending = (choices.prices[rows] * choices.bundles[rows]).sum(axis=1)
    frame = pd.DataFrame(
        {
            "choice": numbers,
            "row": choices.row_number[rows],
            "spending": spending,
            "passed_over": np.roll(numbers, -1),
            "cost": shares * spending,
            "share": shares,
        }
    )
    labels = ("Choice", "Row", "Spending", "Passed over", "Its cost", "Share of spending")
    columns = {
        name: Column(label, digits=4) for name, label in zip(frame.columns, labels, strict=True)
    }
    return Table("cycle", "The worst cycle", frame, columns, ("The largest share is the CCEI.",))


def _choice_table(choices: BudgetChoices, rows: Ints, removed: Bools) -> Table:
    frame = pd.DataFrame({"choice": np.arange(len(rows)) + 1, "row": choices.row_number[rows]})
    goods = range(1, choices.goods + 1)
    parts = [
        frame,
        choices.labels.iloc[rows].reset_index(drop=True),
        pd.DataFrame(choices.prices[rows], columns=[f"price{good}" for good in goods]),
        pd.DataFrame(choices.bundles[rows], columns=[f"x{good}" for good in goods]),
    ]
    frame = pd.concat(parts, axis=1)
    if choices.probabilities is not None and choices.goods == 2:
        frame["prob1"] = choices.probabilities[rows, 0]
    frame["spending"] = (choices.prices[rows] * choices.bundles[rows]).sum(axis=1)
    frame["removed"] = removed
    columns = {name: Column(name.capitalize(), digits=4) for name in frame.columns}
    note = "GARP holds without the removed choices. Other sets of that size may do as well."
    return Table("choices", "Their choices", frame, columns, (note,) if removed.any() else ())
