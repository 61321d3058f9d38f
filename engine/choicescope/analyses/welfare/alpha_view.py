"""Costs at any alpha, from the stakes that the result keeps."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

from choicescope.analyses.welfare import figures, findings, tables
from choicescope.analyses.welfare.inputs import Choices
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.results import Page, Result, Selection, Slider
from choicescope.welfare.costs import Stakes


def alpha_slider(settings: WelfareSettings) -> Slider:
    values = np.union1d(figures.CURVE_ALPHAS, settings.alphas)
    return Slider("Share of choices to rationalize, α", tuple(values.tolist()), settings.main_alpha)


def stakes_of(result: Result, subjects: slice = slice(None)) -> Stakes:
    return Stakes(*(result.arrays[item.name][subjects] for item in fields(Stakes)))


def costs_at(result: Result, alpha: float) -> pd.DataFrame:
    """Every subject's costs, with intervals if the analysis made them at this alpha."""
    if alpha in result.settings.alphas:
        rows = result.table("welfare")
        return rows[rows["alpha"] == alpha].reset_index(drop=True)
    costs = stakes_of(result).costs(result.settings.rule(alpha))
    return tables.cost_frame(result.table("subjects"), (alpha,), costs, None)


def alpha_detail(choices: Choices, result: Result, selection: Selection) -> Page:
    settings, alpha = result.settings, selection["alpha"]
    costs = costs_at(result, alpha)
    note = "Intervals are shown at the levels of α in the settings." if settings.bootstrap else ""
    shown = (
        figures.ranked(costs, settings, note),
        figures.against_alpha(result.arrays["curves"], settings, at=alpha),
    )
    return Page(
        findings=findings.headline(costs, settings),
        figures=tuple(replace(item, title=findings.marked(item.title, choices)) for item in shown),
        tables=(tables.summary_table(costs, settings),),
    )
