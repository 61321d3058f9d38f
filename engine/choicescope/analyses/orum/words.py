"""How each domain's quantities are named."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from choicescope.orum.sample import Sample
from choicescope.orum.steps import Study
from choicescope.wording import counted, number


@dataclass(frozen=True)
class Words:
    utilities: str  # the nonparametric model's
    family: str
    type: str
    meaning: str  # of a type, in a sentence
    severity: str
    stray: str  # what is so of the choices that no type makes
    # The rest are for budgets.
    slope: str = ""
    goods: tuple[str, str] = ("", "")
    choice: str = ""  # the paper's scale for a choice
    corner: str = ""
    upper: str = ""  # the end of the menu that no type chooses


WORDS = {
    "risk": Words(
        utilities="any concave expected utility",
        family="CRRA",
        type="Relative risk aversion t",
        meaning="a degree of risk aversion",
        slope="φ",
        goods=("Payout in state 1", "Payout in state 2"),
        choice="Ratio of payouts r = x2 / x1",
        corner="All in state 1",
        upper="Equal payouts",
        severity="Severity e",
        stray="are dominated or have equal payouts",
    ),
    "altruism": Words(
        utilities="any convex preferences",
        family="CES",
        type="Altruism t",
        meaning="a weight on the other's payout",
        slope="π",
        goods=("Payout to oneself", "Payout to the other"),
        choice="Giving v = 1 − exp(−x2 / x1)",
        corner="Kept all",
        upper="Gave all",
        severity="Share of income wasted",
        stray="give all to the other",
    ),
    "line": Words(
        utilities="any single-peaked preferences",
        family="Euclidean utility",
        type="Peak t",
        meaning="a favourite point on the line",
        severity="Gap between the peaks",
        stray="",
    ),
    "discrete": Words(
        utilities="any ordered preferences",
        family="the given thresholds",
        type="Type t",
        meaning="a place in the order of the alternatives",
        severity="Share of quantiles with this cycle",
        stray="no type makes",
    ),
    "lotteries": Words(
        utilities="any preferences ordered as risk aversion orders the menus",
        family="CRRA",
        type="Relative risk aversion t",
        meaning="a degree of risk aversion",
        severity="Share of quantiles with this cycle",
        stray="no type makes",
    ),
}

SYMBOLS = {"tau": "τ", "sigma": "σ", "alpha": "α", "tremble": "share of trembles", "weight": "w"}
SWAYED = "A few extreme types decide the CLA line, so it says little of the others."


def words_of(study: Study) -> Words:
    return WORDS[study.sample.domain.name]


def design_of(sample: Sample[Any]) -> str:
    if sample.subjects == 1:
        return "independent draws of one subject's type"
    return "a panel" if sample.panel else "independent samples"


def sentence(reason: str) -> str:
    return f"{reason[0].upper()}{reason[1:]}."


def symbol(parameter: str) -> str:
    """A mixture's tau_2 is τ2."""
    name, _, component = parameter.partition("_")
    return SYMBOLS[name] + component


def estimates_text(estimates: Mapping[str, tuple[float, float]]) -> str:
    return ", ".join(
        f"{symbol(name)} = {number(value)}"
        + ("" if math.isnan(error) else f" ({number(error, 2)})")
        for name, (value, error) in estimates.items()
    )


def p_text(p_value: float, draws: int) -> str:
    """', p = 0.04'. A test that takes no draws has 0 of them."""
    if math.isnan(p_value):
        return ""
    if not draws:
        return ", p < 0.001" if p_value < 0.001 else f", p = {number(p_value, 2)}"
    least = p_value * (draws + 1) < 1.5
    shown = number(p_value, 3).rstrip("0").rstrip(".")
    return f", p = {shown}" + f" (the least that {counted(draws, 'draw')} can give)" * least
