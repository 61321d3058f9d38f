"""Power against subjects, whatever the test: its table, its figure, and the sample that it needs.

A frame of power has a row for each test, number of choices and number of subjects.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from choicescope.analyses.paragraph import all_of
from choicescope.arrays import Floats
from choicescope.errors import SettingsError
from choicescope.results import Column, Table
from choicescope.results.figures import MUTED, Axis, Band, Figure, Line, Mark, Panel, Points, Rule
from choicescope.settings import Settings, setting
from choicescope.wording import counted

MOST_SIZES = {"subjects": 10, "choices": 6}  # six is the number of colours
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


def subjects_for(subjects: Floats, power: Floats, target: float) -> float:
    """Where power reaches the target for good: 0 if it always does, and ∞ if it never does.

    Between two sizes, the probit of power is taken as linear in the root of the size.
    """
    from scipy.special import ndtri

    short = np.flatnonzero(power < target)
    if not len(short) or short[-1] == len(power) - 1:
        return math.inf if len(short) else 0.0
    around = slice(short[-1], short[-1] + 2)
    probits = ndtri(power[around].clip(0.005, 0.995))
    return float(np.interp(ndtri(target), probits, np.sqrt(subjects[around])) ** 2)


@dataclass(frozen=True, eq=False)
class Curve:
    """One test's rows for one number of choices."""

    test: str
    choices: int
    rows: pd.DataFrame

    def column(self, name: str) -> Floats:
        return self.rows[name].to_numpy(float)

    def needed(self, target: float) -> list[float]:
        """The subjects needed, then the same if power were two errors higher, and lower."""
        subjects, power, error = map(self.column, ("subjects", "power", "power_se"))
        return [subjects_for(subjects, power + k * error, target) for k in (0, 2, -2)]

    def size(self, needed: float) -> str:
        if 0 < needed < math.inf:
            return f"{math.ceil(needed):,}"
        subjects = self.column("subjects")
        return f"over {subjects[-1]:,.0f}" if needed else f"{subjects[0]:,.0f} or fewer"

    def needs(self, target: float, words: str) -> str:
        """`words` follow the number, as in 'about 60 subjects with 40 choices (55 to 65)'."""
        subjects, (best, low, high) = self.column("subjects"), self.needed(target)
        if 0 < best < math.inf:
            return f"about {self.size(best)} {words} ({self.size(low)} to {self.size(high)})"
        end = -1 if best else 0
        there = percent(self.column("power")[end], self.column("power_se")[end])
        bound = "more than" if best else "no more than"
        return f"{bound} {subjects[end]:,.0f} {words} (power there is {there})"


def curves(power: pd.DataFrame, test: str | None = None) -> Iterator[Curve]:
    """Those that have a power."""
    for _, rows in power.dropna(subset="power").groupby(["test", "choices"], sort=False):
        if test in (None, rows["test"].iloc[0]):
            yield Curve(rows["test"].iloc[0], int(rows["choices"].iloc[0]), rows)


def needs_by_choices(power: pd.DataFrame, test: str, target: float, who: str, task: str) -> str:
    """What follows '80% power needs', from the most choices to the fewest."""
    return all_of(
        curve.needs(target, f"{who + ' ' if not at else ''}with {counted(curve.choices, task)}")
        for at, curve in enumerate(reversed(list(curves(power, test))))
    )


def size_words(rows: pd.DataFrame) -> str:
    """The mean size over rows that were simulated apart."""
    return percent(float(rows["size"].mean()), math.hypot(*rows["size_se"]) / len(rows))


def power_tables(
    power: pd.DataFrame, target: float, subjects: str, notes: tuple[str, ...]
) -> tuple[Table, Table]:
    """`subjects` heads that column."""
    columns = {
        "test": Column("Test"),
        "choices": Column("Choices"),
        "subjects": Column(subjects),
        "power": Column("Power", digits=2),
        "power_se": MC_ERROR,
        "size": Column("Size", digits=2),
        "size_se": MC_ERROR,
        "untested": Column("Not tested", digits=2),
        "untested_se": MC_ERROR,
        "low": Column("From"),
        "high": Column("To"),
        "note": Column("Note"),
    }
    records = []
    for curve in curves(power):
        sizes = curve.needed(target)
        outside = "" if 0 < sizes[0] < math.inf else curve.size(sizes[0])
        inside = (math.ceil(size) if 0 < size < math.inf else None for size in sizes)
        records.append((curve.test, curve.choices, *inside, outside))
    needed = pd.DataFrame(records, columns=["test", "choices", "subjects", "low", "high", "note"])
    note = (
        "Interpolated between the sizes simulated, and empty outside them. The range moves power "
        "by two Monte Carlo errors either way."
    )
    whole = dict.fromkeys(["subjects", "low", "high"], "Int64")
    return (
        Table("needed", f"Subjects for {target:.0%} power", needed.astype(whole), columns, (note,)),
        Table("power", "Power and size", power, columns, (*notes, ERROR_NOTE)),
    )


def power_figure(
    name: str,
    title: str,
    power: pd.DataFrame,
    tests: Mapping[str, str],
    settings: PowerSettings,
    subjects: str,
) -> Figure:
    """A panel for each of `tests`, under its title."""
    panels: list[Panel] = []
    for test, heading in tests.items():
        marks: list[Mark] = [Rule("y", settings.target, colour=MUTED)]
        own = power[power["test"] == test]
        for colour, (choices, rows) in enumerate(own.groupby("choices")):
            x = rows["subjects"].to_numpy(float)
            for column in (column for column in ("power", "size") if rows[column].notna().all()):
                y, error = rows[column].to_numpy(float), rows[f"{column}_se"].to_numpy(float)
                tips = tuple(
                    f"{n:,.0f} subjects, {choices} choices: {column} {percent(value, se)}"
                    for n, value, se in zip(x, y, error, strict=True)
                )
                size = column == "size"
                named = not panels and (not size or bool(rows["power"].isna().any()))
                label = counted(rows["choices"].iloc[0], "choice") * named
                if not size:
                    low, high = (y - 2 * error).clip(0), np.minimum(y + 2 * error, 1)
                    marks.append(Band(x, low, high, colour=colour))
                marks += [
                    Line(x, y, dashed=size, width=2 - size, colour=colour, label=label),
                    Points(x, y, tips=tips, hollow=size, size=6 - size, colour=colour),
                ]
        across = Axis(subjects, (0, 1.04 * power["subjects"].max()))
        up = Axis("Share of studies that reject", (-0.02, 1.02))
        panels.append(Panel(heading, across, up, tuple(marks)))
    caption = (
        f"Solid lines are power, and dashed lines with hollow points are size, at the "
        f"{100 * settings.level:g}% level. Bands are two Monte Carlo errors either way. The grey "
        f"line marks {settings.target:.0%}."
    )
    return Figure(name, title, tuple(panels), caption)
