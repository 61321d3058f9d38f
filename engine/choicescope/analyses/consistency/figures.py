"""Subjects against random choosers, and against one another."""

import numpy as np
import pandas as pd

from choicescope.analyses.consistency.findings import index
from choicescope.analyses.consistency.sample import Sample, unsettled, weighted
from choicescope.results.figures import Axis, Figure, Line, Mark, Panel, Points, Segments

# A label, a colour and a width: the wider curve still shows where the two coincide.
GROUPS = {"subjects": ("Subjects", 0, 3.5), "random": ("Random choosers", 1, 1.5)}
MOST_STEPS = 600
CCEI, REMOVED, SEVERITY = "CCEI", "Choices to remove (%)", "Severity e"


def against_random(sample: Sample, doubts: tuple[str, ...]) -> Figure:
    curves: dict[tuple[str, str], list[Mark]] = {}
    most = max(choosers["garp_violations"].max() for choosers in sample.groups.values())
    unit, count = (1000, "Violations (thousands)") if most > 5000 else (1, "Violations")
    for group, choosers in sample.groups.items():
        low, high = (_removed(choosers, end) for end in ("low", "high"))
        shown = {
            ("Afriat's efficiency index", CCEI): [choosers["ccei"]],
            ("Houtman-Maks", REMOVED): [low, high] if unsettled(choosers).any() else [low],
            ("GARP", count): [choosers["garp_violations"] / unit],
        }
        if sample.risk:
            shown["Expected utility", SEVERITY] = [choosers["e"]]
        else:
            shown["WARP", count] = [choosers["warp_violations"] / unit]
        for key, series in shown.items():
            curves.setdefault(key, []).extend(
                _cumulative(values, group, bound=len(series) > 1) for values in series
            )
    y = Axis("Share at or below (%)", limits=(-2, 102))
    ccei = _ccei_axis(min(choosers["ccei"].min() for choosers in sample.groups.values()))
    panels = tuple(
        Panel(title, ccei if x == CCEI else Axis(x), y, tuple(marks))
        for (title, x), marks in curves.items()
    )
    caption = "Cumulative distributions. A consistent chooser has a CCEI of 1, and 0 on the rest."
    if len(sample.random):
        caption += " Random choosers pick uniformly on the subjects' own budgets."
    if doubts:
        caption += " Dashed curves are lower and upper bounds."
    title = "Subjects against random choosers" if len(sample.random) else "How consistent?"
    return Figure("distributions", title, panels, caption, doubts)


def _ccei_axis(lowest: float) -> Axis:
    span = max(1 - lowest, 0.2)
    return Axis(CCEI, limits=(1 - 1.04 * span, 1 + 0.04 * span))


def _removed(choosers: pd.DataFrame, end: str) -> pd.Series:
    return 100 * choosers[f"houtman_maks_{end}"] / choosers["choices"]


def _cumulative(measured: pd.Series, group: str, bound: bool) -> Line:
    values, weights = weighted(measured)
    x = np.unique(values)
    if len(x) > MOST_STEPS:
        x = np.unique(np.quantile(values, np.linspace(0, 1, MOST_STEPS), method="lower"))
    y = 100 * weights.cumsum()[np.searchsorted(values, x, side="right") - 1]
    # Drawn as its corners, since the first rise from 0 has no width.
    corners = np.repeat(x, 2), np.r_[0, np.repeat(y, 2)[:-1]]
    label, colour, width = GROUPS[group]
    return Line(*corners, dashed=bound, width=width, label=label, colour=colour)


def each_subject(subjects: pd.DataFrame, sample: Sample) -> Figure:
    people = sample.people
    names = tuple(subjects["subject"].iloc[people.index])
    ccei = people["ccei"].to_numpy()
    tips = tuple(
        f"Subject {name}: CCEI {index(value)}" for name, value in zip(names, ccei, strict=True)
    )

    def panel(title: str, axis: str, values: pd.Series, *under: Mark) -> Panel:
        size = 4 if len(names) > 300 else 6
        points = Points(ccei, values.to_numpy(dtype=float), "subject", names, tips, size=size)
        return Panel(title, _ccei_axis(ccei.min()), Axis(axis), (*under, points))

    low, high = _removed(people, "low"), _removed(people, "high")
    ends = np.array([ccei, low, ccei, high])[:, unsettled(people)]
    rank = 100 * people["ccei"].rank(method="first").sub(0.5) / len(people)
    panels = (
        panel("Houtman-Maks and the CCEI", REMOVED, high, Segments(*ends)),
        panel("Expected utility and the CCEI", SEVERITY, people["e"])
        if sample.risk
        else panel("From the lowest CCEI up", "Percentile rank", rank),
    )
    caption = "A point is a subject; those with equal values overlap."
    if ends.size:
        caption += " A line runs from an upper bound down to the lower."
    return Figure("subjects", "Each subject's consistency", panels, caption)
