"""From the simulated studies to shares that reject, and to the errors of the estimates."""

import math
from collections import Counter

import numpy as np
import pandas as pd

from choicescope.analyses.plan.power import ERROR_NOTE, MC_ERROR, root_mean_square, share
from choicescope.analyses.plan_orum.menus import Menus
from choicescope.analyses.plan_orum.settings import OrumPlanSettings
from choicescope.analyses.plan_orum.studies import ANY, MODELS, TREATMENT
from choicescope.orum.application import SYMBOLS
from choicescope.results import Column, Table
from choicescope.results.figures import Axis, Figure, Line, Mark, Panel, Points
from choicescope.wording import counted

TESTS = (*MODELS, ANY, TREATMENT)
NORMAL_95 = 1.959964


def power_frame(studies: pd.DataFrame) -> pd.DataFrame:
    """A study in which a test cannot be run does not reject. A test that never can has no rows."""

    def rejecting(outcomes: list[bool | str]) -> tuple[float, float]:
        return share([outcome is True for outcome in outcomes])

    records = []
    for test in TESTS:
        for _, design in studies.groupby("choices"):
            if not any(isinstance(x, bool) for x in _outcomes(design, test, "size", "power")):
                continue
            for cell, rows in design.groupby(["choices", "subjects"]):
                power, size = (_outcomes(rows, test, column) for column in ("power", "size"))
                untested = share([isinstance(outcome, str) for outcome in power or size])
                records.append((test, *cell, *rejecting(power), *rejecting(size), *untested))
    shares = [name + end for name in ("power", "size", "untested") for end in ("", "_se")]
    frame = pd.DataFrame(records, columns=["test", "choices", "subjects", *shares])
    return frame.astype(dict.fromkeys(shares, float))


def _outcomes(studies: pd.DataFrame, test: str, *columns: str) -> list[bool | str]:
    return [found[test] for column in columns for found in studies[column] if test in found]


def failures(studies: pd.DataFrame, test: str) -> tuple[int, int, str]:
    """In how many studies the test could not be run, of how many, and mostly why."""
    outcomes = _outcomes(studies, test, "size", "power")
    reasons = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    return reasons.total(), len(outcomes), max(reasons, key=reasons.__getitem__, default="")


def recovery_table(studies: pd.DataFrame, truth: dict[str, float]) -> Table:
    records = []
    for name, value in truth.items():
        for cell, rows in studies.groupby(["choices", "subjects"]):
            found = [fit[name] for fit in rows["fit"] if name in fit]
            estimates, errors = np.reshape(found, (-1, 2)).T
            off = estimates - value
            covered = share(np.abs(off) <= NORMAL_95 * errors)
            fitted = share([name in fit for fit in rows["fit"]])
            bias = off.mean() if found else math.nan
            records.append((name, *cell, value, bias, *root_mean_square(off), *covered, *fitted))
    measures = [name + end for name in ("rmse", "coverage", "fitted") for end in ("", "_se")]
    names = ["parameter", "choices", "subjects", "truth", "bias", *measures]
    columns = {x: MC_ERROR if x.endswith("_se") else Column(x.capitalize()) for x in names}
    columns["parameter"] = Column("Parameter", words=SYMBOLS)
    note = (
        "Maximum likelihood in the studies that follow the model, untreated. RMSE is the root mean "
        "squared error. Coverage is the share of fits within 1.96 of their standard errors of the "
        f"truth, and Fitted the share of studies with a fit. {ERROR_NOTE}"
    )
    frame = pd.DataFrame(records, columns=names)
    title = "Recovery of the distribution of types"
    return Table(
        "recovery",
        title,
        frame,
        columns | {"choices": Column("Menus"), "rmse": Column("RMSE")},
        (note,),
    )


def menus_table(menus: Menus, settings: OrumPlanSettings) -> Table:
    """Which menus each number stands for, and in which of them types are shifted."""
    frame = pd.DataFrame(
        [
            (count, name, settings.departure == "shift" and at % 2 == 1)
            for count, design in menus.designs.items()
            for at, name in enumerate(design.names)
        ],
        columns=["choices", "menu", "shifted"],
    )
    columns = {"choices": Column("Menus"), "menu": Column("Menu"), "shifted": Column("Shifted")}
    note = "In the analysis's order. Other menus would give other results."
    return Table("menus", "The menus used", frame, columns, (note,))


def recovery_figures(recovery: pd.DataFrame, subjects: str) -> tuple[Figure, ...]:
    panels: list[Panel] = []
    counts = list(recovery["choices"].unique())
    across = Axis(subjects, (0, 1.04 * recovery["subjects"].max()))
    for name, own in recovery.dropna(subset="rmse").groupby("parameter", sort=False):
        marks: list[Mark] = []
        for choices, rows in own.groupby("choices"):
            x, y = rows[["subjects", "rmse"]].to_numpy(float).T
            words, colour = counted(rows["choices"].iloc[0], "menu"), counts.index(choices)
            tips = tuple(f"{n:,.0f} subjects, {words}: {v:.3g}" for n, v in zip(x, y, strict=True))
            marks += [
                Line(x, y, colour=colour, label=words * (not panels)),
                Points(x, y, tips=tips, colour=colour),
            ]
        up = Axis("RMSE", (0, 1.1 * own["rmse"].max()))
        panels.append(Panel(SYMBOLS[str(name)], across, up, tuple(marks)))
    caption = "The root mean squared error of each estimate, where the model is true."
    figure = Figure("recovery", "Recovery against subjects", tuple(panels), caption)
    return (figure,) if panels else ()
