"""How near the estimates come to the truth: for one subject, and for a study's median."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from choicescope.analyses.cell_words import STATUS
from choicescope.analyses.plan.power import ERROR_NOTE, MC_ERROR, root_mean_square, share
from choicescope.analyses.plan.settings import PlanSettings
from choicescope.arrays import Floats
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.jobs import Job
from choicescope.results import Column, Table
from choicescope.results.figures import MUTED, Axis, Figure, Line, Mark, Panel, Points, Rule

ESTIMATORS = {"subject": "Each subject alone", "hierarchical": "Hierarchical"}
MOST_MEDIANS = 500  # studies, which fix a median's spread to 3%


def quantities(settings: PlanSettings) -> dict[str, str]:
    """Each one's name in tables, and its label."""
    analysis = settings.analysis()
    return {item.name: item.label for item in analysis.choice_model().parameters} | {
        "noise": "Noise (% of the average prize)",
        "ddor": "DDoR",
        "awc": analysis.in_money("AWC"),
        "rwc": "RWC",
    }


def recovery_table(fits: Mapping[str, pd.DataFrame], settings: PlanSettings) -> Table:
    """From each estimator's untreated subjects."""
    frame = pd.DataFrame(
        {"quantity": name, "choices": choices, "estimator": estimator} | _errors(rows, name)
        for name in quantities(settings)
        for estimator, pool in fits.items()
        for choices, rows in pool.groupby("choices")
        if name in rows
    )
    columns = {str(name): Column(str(name).capitalize()) for name in frame} | {
        "quantity": Column("Quantity", words=quantities(settings)),
        "estimator": Column("Estimator", words=ESTIMATORS),
        "median_error": Column("Median error"),
        "rmse": Column("RMSE"),
        "rmse_se": MC_ERROR,
        "correlation": Column("Rank correlation", digits=2),
        "true_sd": Column("True spread"),
        "estimated_se": MC_ERROR,
    }
    notes = (
        "For one untreated subject, whatever the fit's status. Median error is the median distance "
        "from the truth, and RMSE the root mean squared error. True spread is the standard "
        "deviation between people. Costs are on the pairs answered. Hierarchical estimates are "
        "posterior means, and the population is nearly of the shape that they assume.",
        "Estimated is the share with an estimate: a perfect subject's parameters have none. Noise "
        f"has no bias or RMSE, since its estimate can be infinite. {ERROR_NOTE}",
    )
    return Table("recovery", "Recovery for one subject", frame, columns, notes)


def _errors(rows: pd.DataFrame, name: str) -> dict[str, float]:
    known = rows[name].notna()
    estimate, truth = rows.loc[known, name], rows.loc[known, f"true_{name}"]
    errors = (estimate - truth) * (math.nan if name == "noise" else 1)
    varies = min(estimate.nunique(), truth.nunique()) > 1
    return {
        "median_error": (estimate - truth).abs().median(),
        "bias": errors.mean(),
        **dict(zip(("rmse", "rmse_se"), root_mean_square(errors.to_numpy()), strict=True)),
        "correlation": estimate.rank().corr(truth.rank()) if varies else math.nan,
        "true_sd": rows[f"true_{name}"].std(),
        **dict(zip(("estimated", "estimated_se"), share(known), strict=True)),
    }


def status_table(pool: pd.DataFrame) -> Table:
    frame = pd.DataFrame(
        [
            (choices, status, *share(rows["status"] == status))
            for choices, rows in pool.groupby("choices")
            for status in STATUS_LABELS
        ],
        columns=["choices", "status", "share", "share_se"],
    )
    columns = {str(name): Column(str(name).capitalize()) for name in frame}
    columns |= {"status": STATUS, "share_se": MC_ERROR}
    return Table("statuses", "How fits would end", frame, columns)


def median_table(pool: pd.DataFrame, settings: PlanSettings, replications: int, job: Job) -> Table:
    """The welfare analysis leads with medians over subjects."""
    studies, records = min(replications, MOST_MEDIANS), []
    for name in quantities(settings):
        for choices, rows in pool.groupby("choices"):
            truth, values = rows[f"true_{name}"].median(), rows[name].to_numpy()
            for subjects in settings.subjects:
                job.check()
                drawn = job.random("medians", choices, subjects).choice(values, (studies, subjects))
                medians = pd.DataFrame(drawn).median(axis=1)
                low, middle, high = medians.quantile([0.025, 0.5, 0.975], interpolation="nearest")
                records.append((name, choices, subjects, truth, middle, low, high))
    names = ["quantity", "choices", "subjects", "truth", "typical", "low", "high"]
    columns = {name: Column(name.capitalize()) for name in names}
    columns |= {"low": Column("95% from"), "high": Column("95% to")}
    columns["quantity"] = Column("Quantity", words=quantities(settings))
    note = (
        f"The median of one untreated arm's estimates, in {studies:,} simulated studies, beside "
        "the population's true median. More subjects narrow the range, but only more choices "
        "bring it nearer to the truth."
    )
    frame = pd.DataFrame(records, columns=names)
    return Table("medians", "Recovery of a study's median", frame, columns, (note,))


def recovery_figure(recovery: pd.DataFrame, settings: PlanSettings) -> Figure:
    panels: list[Panel] = []
    counts = recovery["choices"].unique()
    across = Axis("Choices a subject", (0, 1.06 * counts.max()))
    for name, label in quantities(settings).items():
        if (own := recovery[recovery["quantity"] == name].dropna(subset="rmse")).empty:
            continue
        spread: Floats = own["true_sd"].to_numpy()
        marks: list[Mark] = [Rule("y", float(spread.mean()), colour=MUTED)]
        for colour, (estimator, words) in enumerate(ESTIMATORS.items()):
            x, y = own.loc[own["estimator"] == estimator, ["choices", "rmse"]].to_numpy(float).T
            if len(x):
                tips = tuple(
                    f"{words}, {n:.0f} choices: {v:.3g}" for n, v in zip(x, y, strict=True)
                )
                marks += [
                    Line(x, y, colour=colour, label=words * (not panels)),
                    Points(x, y, tips=tips, colour=colour),
                ]
        top = 1.1 * float(np.max([own["rmse"].max(), spread.mean()])) or 1.0
        panels.append(Panel(label, across, Axis("RMSE", (0, top)), tuple(marks)))
    caption = (
        "The root mean squared error for one subject. The grey line is the true spread between "
        "people: above it, the population's mean is a better guess than the estimate."
    )
    return Figure("recovery", "Recovery against choices", tuple(panels), caption)
