"""Figures A.1 to A.6 of the welfare paper, for any set of models."""

from dataclasses import replace

import numpy as np
import pandas as pd

from choicescope.analyses.compare_models.classifying import Fitted
from choicescope.analyses.welfare.figures import density, distributions
from choicescope.analyses.welfare.findings import status_doubt
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats
from choicescope.results.figures import MUTED, Axis, Figure, Line, Mark, Panel, Points, Rule
from choicescope.wording import counted


def under_one_model(
    name: str, title: str, subjects: pd.DataFrame, costs: pd.DataFrame, settings: WelfareSettings
) -> Figure:
    return replace(distributions(costs, settings, status_doubt(subjects)), name=name, title=title)


def against_baseline(name: str, base: Fitted, other: Fitted) -> Figure:
    """Both densities, and below them each subject under both models."""
    settings = base.settings
    first, second = (item.at(settings.main_alpha) for item in (base, other))
    both = first["awc"].notna() & second["awc"].notna()
    first, second = first[both], second[both]
    ids = first["subject"].to_numpy()
    sound = ((first["status"] == "ok") & (second["status"] == "ok")).to_numpy()
    above, below = [], []
    for measure, label in (("awc", settings.in_money("AWC")), ("rwc", "RWC")):
        x, y = first[measure].to_numpy(), second[measure].to_numpy()
        top = 1.0 if measure == "rwc" else float(np.max([x, y], initial=0)) or 1.0
        limits, title = (
            (-0.02 * top, 1.02 * top),
            f"{measure.upper()} at α = {settings.main_alpha:g}",
        )
        curves = (*_curve(x, top, measure, base.label, 0), *_curve(y, top, measure, other.label, 1))
        peak = max((mark.y.max() for mark in curves if isinstance(mark, Line)), default=1)
        above.append(Panel(title, Axis(label, limits), Axis("Density", (0, 1.05 * peak)), curves))
        marks: list[Mark] = [Line(np.array([0, top]), np.array([0, top]), colour=MUTED, width=1)]
        for who, kind, colour in ((sound, "ok under both", 2), (~sound, "not ok under both", 3)):
            if who.any():
                names, hollow = tuple(ids[who]), colour == 3
                marks.append(
                    Points(
                        x[who],
                        y[who],
                        "subject",
                        names,
                        size=4.5,
                        hollow=hollow,
                        label=kind,
                        colour=colour,
                    )
                )
        axes = (Axis(f"{label}, {_brief(item)}", limits) for item in (base, other))
        below.append(
            Panel(f"Each subject's {measure.upper()}", next(axes), next(axes), tuple(marks))
        )
    caption = (
        "Curves are Gaussian kernel densities, and dashed lines are medians. A subject on the "
        "diagonal has the same cost under both models."
    )
    lacking = counted(int((~both).sum()), "subject")
    doubts = (
        () if both.all() else (f"Left out, with no estimate under one model or both: {lacking}.",)
    )
    return Figure(
        name, f"Costs under {other.label} against {base.label}", (*above, *below), caption, doubts
    )


def _brief(model: Fitted) -> str:
    """An axis has little room, and the words typed are shorter than the label."""
    return model.label if len(model.label) <= 25 else model.name


def _curve(values: Floats, top: float, measure: str, label: str, colour: int) -> list[Mark]:
    if not len(values):
        return []
    median = Rule("x", float(np.median(values)), colour=colour)
    if values.std() <= 1e-9 * top:
        return [replace(median, label=label)]
    return [replace(density(values, top, measure == "rwc"), label=label, colour=colour), median]
