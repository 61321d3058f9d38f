"""Power against subjects, whatever the test: its table and its figure.

A frame of power has a row for each test, number of choices and number of subjects.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from choicescope.arrays import Floats
from choicescope.errors import SettingsError
from choicescope.results import Column, Table
from choicescope.results.figures import MUTED, Axis, Band, Figure, Line, Mark, Panel, Points, Rule
from choicescope.settings import Settings, setting
from choicescope.wording import counted

MOST_SIZES = {"subjects": 10, "choices": 6}  # six is the number of colours
CERTAIN = 0.995  # a higher power does not show how far past the target its size lies
ERROR_NOTE = "MC error is the Monte Carlo standard error, which more simulation would shrink."
ERROR_WORDS = "Each ± is a Monte Carlo standard error, and a range in brackets allows for two."
MC_ERROR = Column("MC error", digits=2)


@dataclass(frozen=True)
class PowerSettings(Settings):
    """A subclass declares the lists `subjects` and `choices`."""

    target: float = setting(
        0.8, "Power wanted", "Findings say how many subjects reach it.", within=(0.5, 0.99)
    )
    level: float = setting(0.05, "Significance level", within=(0.005, 0.2), rare=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        for item in (item for item in self.declared() if item.name in MOST_SIZES):
            values, most = tuple(sorted(set(getattr(self, item.name)))), MOST_SIZES[item.name]
            if len(values) > most:
                raise SettingsError(f"{item.label} ({item.name}) must be at most {most} numbers.")
            object.__setattr__(self, item.name, values)


def share(outcomes: ArrayLike) -> tuple[float, float]:
    """The share that are true, and its standard error. For the error one of each kind is added,
    or a share of 0 or 1 would seem certain."""
    values = np.asarray(outcomes, dtype=bool)
    if not values.size:
        return math.nan, math.nan
    padded = (int(values.sum()) + 1) / (values.size + 2)
    return float(values.mean()), math.sqrt(padded * (1 - padded) / values.size)


def percent(value: float, error: float) -> str:
    """'81% ± 4', or '4.9% ± 0.5'."""
    digits = int(error < 0.0095)
    return f"{value:.{digits}%} ± {max(100 * error, 0.1):.{digits}f}"


def root_mean_square(errors: Floats) -> tuple[float, float]:
    """With its standard error, by the delta method."""
    if len(errors) < 2:
        return math.nan, math.nan
    root = math.sqrt(np.mean(errors**2))
    return root, float(np.std(errors**2, ddof=1) / math.sqrt(len(errors)) / (2 * root or 1))


def mean_size(rows: pd.DataFrame) -> tuple[float, float]:
    """Over rows that were simulated apart, with its standard error."""
    return float(rows["size"].mean()), math.hypot(*rows["size_se"]) / len(rows)


def power_table(
    power: pd.DataFrame, tests: Mapping[str, str], subjects: str, task: str, note: str
) -> Table:
    """`tests` has the words for each. `subjects` and `task` head their columns."""
    columns = {
        "test": Column("Test", words=tests),
        "choices": Column(task.capitalize() + "s"),
        "subjects": Column(subjects),
        "power": Column("Power", digits=2),
        "power_se": MC_ERROR,
        "size": Column("Size", digits=2),
        "size_se": MC_ERROR,
        "untested": Column("Not tested", digits=2),
        "untested_se": MC_ERROR,
    }
    return Table("power", "Power and size", power, columns, (note, ERROR_NOTE))


def _between(wanted: Floats, subjects: Floats, shares: Floats) -> Floats:
    """As the subjects needed are interpolated, so that a curve meets its target at that number."""
    from scipy.special import ndtr, ndtri

    probits = ndtri(shares.clip(1 - CERTAIN, CERTAIN))
    return np.asarray(ndtr(np.interp(np.sqrt(wanted), np.sqrt(subjects), probits)))


def power_figure(
    title: str,
    power: pd.DataFrame,
    tests: Mapping[str, str],
    settings: PowerSettings,
    subjects: str,
    task: str,
) -> Figure:
    """A panel for each of `tests`, under its title."""
    panels: list[Panel] = []
    for test, heading in tests.items():
        marks: list[Mark] = [Rule("y", settings.target, colour=MUTED)]
        own = power[power["test"] == test]
        for colour, (_, rows) in enumerate(own.groupby("choices")):
            x, words = rows["subjects"].to_numpy(float), counted(rows["choices"].iloc[0], task)
            for column in (column for column in ("power", "size") if rows[column].notna().all()):
                y, error = rows[column].to_numpy(float), rows[f"{column}_se"].to_numpy(float)
                tips = tuple(
                    f"{n:,.0f} subjects, {words}: {column} {percent(value, se)}"
                    for n, value, se in zip(x, y, error, strict=True)
                )
                size = column == "size"
                named = not panels and (not size or bool(rows["power"].isna().any()))
                label = words * named
                fine = np.union1d(x, np.geomspace(x[0], x[-1], 60).round())
                low, middle, high = (_between(fine, x, y + k * error) for k in (-2, 0, 2))
                if not size:
                    marks.append(Band(fine, low, high, colour=colour))
                marks += [
                    Line(fine, middle, dashed=size, width=2 - size, colour=colour, label=label),
                    Points(x, y, tips=tips, hollow=size, size=6 - size, colour=colour),
                ]
        across = Axis(subjects, (0, 1.04 * power["subjects"].max()))
        up = Axis("Share of studies that reject", (-0.02, 1.02))
        panels.append(Panel(heading, across, up, tuple(marks)))
    caption = (
        "Solid lines are power. Hollow points are size: how often the test rejects with nothing to "
        f"find, which should be {100 * settings.level:g}% or less. Bands are two Monte Carlo "
        f"errors either way. The grey line marks {settings.target:.0%}."
    )
    return Figure("power", title, tuple(panels), caption)
