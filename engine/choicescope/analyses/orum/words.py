"""Pieces of the analysis's sentences."""

import math
from collections.abc import Mapping
from typing import Any

from choicescope.orum.application import SYMBOLS, Words
from choicescope.orum.applications import APPLICATIONS
from choicescope.orum.sample import Sample
from choicescope.orum.steps import Study
from choicescope.wording import counted, number

WORDS = {name: item.words for name, item in APPLICATIONS.items()}
METHODS = {
    "ml": "ML",
    "paper_ml": "Plain ML",
    "cla": "CLA line",
    "paper_cla": "Pairwise CLA line",
    "closest": "Closest α",
    "mixture": "Mixture",
}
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
