"""The sample that reaches the power wanted, read off a simulated curve."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.paragraph import all_of
from choicescope.analyses.plan.power import CERTAIN, PowerSettings, mean_size, percent
from choicescope.arrays import Floats
from choicescope.results import Column, Table
from choicescope.wording import counted

NEAR = 2  # the ratio of two sizes so close that this does not matter
OVERSIZED = 1.5  # times the level


def subjects_for(subjects: Floats, probits: Floats, target: float) -> float:
    """Where the probit of power reaches the target for good: 0 if it always does, and ∞ if never.

    Between two sizes it is taken as linear in the root of the size.
    """
    short = np.flatnonzero(probits < target)
    if not len(short) or short[-1] == len(probits) - 1:
        return math.inf if len(short) else 0.0
    around = slice(short[-1], short[-1] + 2)
    return float(np.interp(target, probits[around], np.sqrt(subjects[around])) ** 2)


@dataclass(frozen=True, eq=False)
class Curve:
    """One test's rows of a frame of power, for one number of choices."""

    test: str
    choices: int
    rows: pd.DataFrame
    settings: PowerSettings

    def needed(self) -> tuple[float, float, float]:
        """The subjects needed, then the same if power were two errors higher, and lower.

        The first is NaN if the sizes tried lie too far apart to tell.
        """
        from scipy.stats import norm

        subjects, power, error = self.rows[["subjects", "power", "power_se"]].to_numpy(float).T
        probits, lower = norm.ppf(np.clip([power, power - 2 * error], 1 - CERTAIN, CERTAIN))
        # Near 1 there is no room to raise power itself. Near 0 its probit's error is too wide.
        higher = probits + 2 * error / norm.pdf(probits.clip(0))
        goal = float(norm.ppf(self.settings.target))
        best, low, high = (subjects_for(subjects, each, goal) for each in (probits, higher, lower))
        above = int(subjects.searchsorted(best))
        inside = 0 < above < len(subjects)
        if inside and power[above] >= CERTAIN and subjects[above] > NEAR * subjects[above - 1]:
            return math.nan, min(low, subjects[above - 1]), max(high, subjects[above])
        return best, low, high

    def count(self, needed: float) -> str:
        if 0 < needed < math.inf:
            return f"{math.ceil(needed):,}"
        subjects = self.rows["subjects"]
        return f"over {subjects.max():,}" if needed else f"{subjects.min():,} or fewer"

    def oversized(self) -> str:
        """Words for a test that rejects too often with nothing to find, or else nothing."""
        level, rows = self.settings.level, self.rows
        worst = rows.iloc[[int(rows["size"].argmax())]]
        for own, where in ((rows, ""), (worst, f" with {worst['subjects'].item():,} subjects")):
            size, error = mean_size(own)
            if size > max(OVERSIZED * level, level + 2 * error):
                return f"the test's size is {percent(size, error)}{where}, which inflates its power"
        return ""

    def needs(self, words: str) -> str:
        """`words` follow the number, as in 'about 60 subjects with 40 choices (55 to 65)'."""
        best, low, high = self.needed()
        span = f"{self.count(low)} to {self.count(high)}"
        if math.isnan(best):
            amount, remark = f"from {span}", "try sizes between these"
        elif 0 < best < math.inf:
            amount, remark = f"about {self.count(best)}", span
        else:
            end, other = self.rows.iloc[-1 if best else 0], low if best else high
            sure = other == best
            amount = f"{'probably ' * (not sure)}{'no ' * (not best)}more than {end['subjects']:,}"
            remark = f"power there is {percent(end['power'], end['power_se'])}"
            if end["power"] < 2 * self.settings.level:
                remark += ", and perhaps no number is enough"
        doubt = self.oversized()
        return f"{amount} {words} ({remark}{f'; but {doubt}' * bool(doubt)})"


def curves(power: pd.DataFrame, settings: PowerSettings) -> Iterator[Curve]:
    """Those that have a power."""
    for _, rows in power.dropna(subset="power").groupby(["test", "choices"], sort=False):
        yield Curve(rows["test"].iloc[0], int(rows["choices"].iloc[0]), rows, settings)


def needs_by_choices(
    power: pd.DataFrame, test: str, settings: PowerSettings, who: str, task: str
) -> str:
    """What follows '80% power needs', from the most choices to the fewest."""
    return all_of(
        curve.needs(f"{who + ' ' if not at else ''}with {counted(curve.choices, task)}")
        for at, curve in enumerate(reversed(list(curves(power[power["test"] == test], settings))))
    )


def needed_table(
    power: pd.DataFrame, tests: Mapping[str, str], settings: PowerSettings, subjects: str, task: str
) -> Table:
    """`tests` has the words for each. `subjects` and `task` head their columns."""
    records = []
    for curve in curves(power, settings):
        best, *_ = sizes = curve.needed()
        notes = [curve.count(best)] if best in (0, math.inf) else []
        notes += ["try sizes within this range"] * math.isnan(best) + [curve.oversized()]
        inside = (math.ceil(size) if 0 < size < math.inf else None for size in sizes)
        records.append((curve.test, curve.choices, *inside, "; ".join(filter(None, notes))))
    labels = {"test": "Test", "choices": task.capitalize() + "s", "subjects": subjects}
    labels |= {"low": "From", "high": "To", "note": "Note"}
    frame = pd.DataFrame(records, columns=list(labels))
    note = (
        "Interpolated between the sizes simulated, and empty outside them. The range moves power "
        "by two Monte Carlo errors either way, and its upper end is the safer figure to plan on."
    )
    return Table(
        "needed",
        f"Subjects for {settings.target:.0%} power",
        frame.astype(dict.fromkeys(["subjects", "low", "high"], "Int64")),
        {name: Column(label) for name, label in labels.items()}
        | {"test": Column("Test", words=tests)},
        (note,),
    )
