"""Treatments or other groups compared directly, with no model and with costs of 0 kept."""

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.findings import money
from choicescope.analyses.welfare_covariates.covariates import Covariate
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.arrays import Ints
from choicescope.inference import LEAST_P_NOTE, p_words
from choicescope.inference.ranks import holm, kruskal_wallis, rank_sum
from choicescope.results import Column, Finding, Page, Table
from choicescope.results.figures import INK, Axis, Figure, Mark, Panel, Points, Segments
from choicescope.wording import counted, number

ROWS_A_PANEL = 12  # the most names that fit on an axis
MEASURES = ("awc", "rwc")


def compare_groups(costs: pd.DataFrame, groups: Covariate, settings: CovariateSettings) -> Page:
    """From the sample's rows of `welfare`, indexed by each subject's place in the data."""
    costs = costs.assign(group=groups.values[costs.index])
    main = costs[costs["alpha"] == settings.main_alpha]
    if main["group"].nunique() < 2:
        text = f"No groups are compared: the sample has fewer than two values of {groups.name}."
        return Page(findings=(Finding(text, doubt=True),))
    groups = groups.among(np.isin(np.arange(len(groups.values)), main.index))
    frame = pd.concat(
        [_compared(rows, groups, x) for _, rows in costs.groupby("alpha") for x in MEASURES],
        ignore_index=True,
    )
    shown = frame[frame["alpha"] == settings.main_alpha]
    found = [_finding(shown, groups, settings)]
    if missing := int(main["group"].isna().sum()):
        text = f"In no group, as {groups.name} is missing: {counted(missing, 'subject')}."
        found.append(Finding(text, doubt=True))
    figure = _figure(main.dropna(subset="group"), groups, settings)
    return Page(findings=tuple(found), figures=(figure,), tables=(_table(frame, groups),))


def _compared(costs: pd.DataFrame, groups: Covariate, measure: str) -> pd.DataFrame:
    values = {
        int(rows["group"].iloc[0]): rows[measure].to_numpy() for _, rows in costs.groupby("group")
    }
    base = values[groups.base]
    frame = pd.DataFrame(
        [
            (groups.levels[at], len(x), x.mean(), *np.quantile(x, [0.25, 0.5, 0.75]))
            for at, x in values.items()
        ],
        index=list(values),
        columns=["group", "subjects", "mean", "q1", "median", "q3"],
    )
    others = [at for at in values if at != groups.base]
    tests = pd.DataFrame(
        [rank_sum(values[at], base) for at in others], others, ["above_base", "p_value"]
    )
    tests["holm_p_value"] = holm(list(tests["p_value"]))
    overall = kruskal_wallis(list(values.values())) if len(others) > 1 else tests["p_value"].iloc[0]
    frame.insert(0, "alpha", costs["alpha"].iloc[0])
    frame.insert(0, "measure", measure.upper())
    return frame.join(tests).assign(overall_p_value=overall)


def _finding(frame: pd.DataFrame, groups: Covariate, settings: CovariateSettings) -> Finding:
    awc, rwc = (frame[frame["measure"] == measure.upper()] for measure in MEASURES)
    medians = [
        f"{money(absolute, settings)} and {relative:.0%} for "
        + (f"{groups.name} = {level}" if level[0].isdigit() else level)
        for level, absolute, relative in zip(
            awc["group"], awc["median"], rwc["median"], strict=True
        )
    ]
    test = "Mann-Whitney" if len(awc) == 2 else "Kruskal-Wallis"
    first, second = (p_words(rows["overall_p_value"].iloc[0]) for rows in (awc, rwc))
    said = f"median AWC and RWC are {'; '.join(medians)}"
    if len(medians) > 4:
        least, most = number(awc["median"].min()), money(awc["median"].max(), settings)
        said = f"median AWC runs from {least} to {most}"
    return Finding(f"By {groups.name}, {said} ({test} test: {first} for AWC, {second} for RWC).")


def _table(frame: pd.DataFrame, groups: Covariate) -> Table:
    columns = {str(name): Column(str(name).capitalize()) for name in frame}
    columns |= {
        "alpha": Column("α"),
        "group": Column(groups.name),
        "above_base": Column("Above the base"),
        "p_value": Column("p", digits=2),
        "holm_p_value": Column("Holm's p", digits=2),
        "overall_p_value": Column("p, all groups", digits=2),
    }
    note = (
        f"Each group is set against {groups.levels[groups.base]} by a two-sided Mann-Whitney test. "
        "Above the base is the chance that one of its subjects has the higher cost, with ties as "
        "half. Holm's p allows for testing several groups. Three or more groups are tested "
        f"together by Kruskal-Wallis. Costs of 0 are included. {LEAST_P_NOTE}"
    )
    return Table("groups", f"Costs by {groups.name}", frame, columns, (note,))


def name_axis(names: list[str], label: str = "") -> Axis:
    """The first name is at the top, at 0, and the others at -1, -2 and so on."""
    short = [name if len(name) <= 26 else f"{name[:10]}…{name[-15:]}" for name in names]
    ticks = tuple((-float(place), name) for place, name in enumerate(short))
    return Axis(label, limits=(0.4 - len(names), 0.6), ticks=ticks)


def in_rows(count: int) -> list[Ints]:
    return [*np.array_split(np.arange(count), -(-count // ROWS_A_PANEL))]


def _figure(costs: pd.DataFrame, groups: Covariate, settings: CovariateSettings) -> Figure:
    members = [rows for _, rows in costs.groupby("group")]
    top = float(costs["awc"].max()) or 1.0
    axes = {
        "awc": Axis(settings.in_money("AWC"), limits=(-0.02 * top, 1.02 * top)),
        "rwc": Axis("RWC (share of the stake)", limits=(-0.02, 1.02)),
    }
    panels = []
    for part in in_rows(len(members)):
        shown = [members[at] for at in part]
        y = name_axis([groups.levels[int(rows["group"].iloc[0])] for rows in shown], groups.name)
        ids = tuple(name for rows in shown for name in rows["subject"])
        row = -1.0 * np.arange(len(shown))
        # Steps of the golden ratio spread points evenly, and draw no random number.
        height = np.repeat(row, [len(rows) for rows in shown]) + 0.5 * (
            np.arange(len(ids)) * 0.618034 % 1 - 0.5
        )
        for measure in MEASURES:
            q1, median, q3 = np.array(
                [rows[measure].quantile([0.25, 0.5, 0.75]) for rows in shown]
            ).T
            values = np.concatenate([rows[measure] for rows in shown])
            marks: tuple[Mark, ...] = (
                Points(values, height, "subject", ids, size=4, colour=5),
                Segments(q1, row, q3, row, colour=INK, width=1.5),
                Segments(median, row - 0.3, median, row + 0.3, colour=INK, width=2.5),
            )
            panels.append(
                Panel(f"{measure.upper()} at α = {settings.main_alpha:g}", axes[measure], y, marks)
            )
    caption = "A point is a subject. The bar is a group's median, and the line its middle half."
    return Figure("groups", f"Costs by {groups.name}", tuple(panels), caption)
