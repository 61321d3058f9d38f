"""From a data set to every subject's fit and stakes, with no subject left out in silence."""

from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Bools, Floats
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.pairs import Group, group_subjects
from choicescope.errors import DataError
from choicescope.estimation.identification import require_identified
from choicescope.estimation.likelihood import risks_zero
from choicescope.estimation.subjects import GroupFit, collect, fit_group
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.welfare.costs import Stakes, find_stakes

MOST_PAIRS = 5000  # distinct pairs of one subject
PRIZES = (1e-9, 1e15)  # the smallest and largest positive prize, wealth included
WIDEST_PRIZE_RATIO = 1e12
SUBJECTS_A_TASK = 64


@dataclass(frozen=True, eq=False)
class Sample:
    fits: list[GroupFit]
    estimates: pd.DataFrame  # a row a subject
    point: Floats  # [parameter, subject], NaN for a subject with no estimate
    stakes: Stakes  # a row a subject, padded in front with pairs that have no share


def fit_sample(choices: LotteryChoices, settings: WelfareSettings, job: Job) -> Sample:
    model, count = settings.choice_model(), len(choices.subjects)
    _check_prizes(choices, model, settings.wealth)
    groups = group_subjects(choices)
    if not groups:
        raise DataError("Every choice is missing. Check the column choice.")
    widest = max(groups, key=lambda group: len(group.repeats))
    if len(widest.repeats) > MOST_PAIRS:
        raise DataError(
            f"Subject {choices.subjects[widest.subjects[0]]} has {len(widest.repeats):,} distinct "
            f"pairs, and the limit is {MOST_PAIRS:,}. Check the column subject."
        )
    require_identified(model, (model.battery(group.pairs, settings.wealth) for group in groups))

    point = np.full((len(model.parameters) + 1, count), np.nan)
    stakes = np.zeros((4, count, len(widest.repeats)))

    def work(group: Group) -> GroupFit | None:
        battery = model.battery(group.pairs, settings.wealth)
        group = _possible(model, group, battery)
        if not len(group.subjects):
            return None
        fit = fit_group(model, group, battery, job)
        counts = group.counts if settings.actual else None
        found = find_stakes(model, battery, fit.point, group.repeats, counts)
        point[:, group.subjects] = fit.point
        stakes[:, group.subjects, -len(battery) :] = astuple(found)
        return fit

    tasks = [part for group in groups for part in group.split(SUBJECTS_A_TASK)]
    fits = [fit for fit in job.map(work, tasks, "Fitting") if fit]
    impossible = "took a greater risk of a zero prize, which needs gamma below 1"
    if not fits:
        raise DataError(f"Every subject {impossible}. Widen its range, or add background wealth.")

    estimates = collect(fits, count)
    answered = np.bincount(choices.subject, ~np.isnan(choices.right), count).astype(int)
    unfitted = np.isnan(point[0])
    estimates.loc[unfitted, "status"] = "uninformative"
    estimates.loc[unfitted, "note"] = np.where(answered, impossible, "no choices")[unfitted]
    estimates.insert(0, "subject", choices.subjects)
    estimates["choices"] = answered
    estimates["indifferent"] = np.bincount(choices.subject[choices.right == 0.5], minlength=count)
    estimates["missing"] = np.bincount(choices.subject, minlength=count) - answered
    return Sample(fits, estimates, point, Stakes(*stakes))


def _possible(model: Model, group: Group, battery: Battery) -> Group:
    """Those whose choices have a positive likelihood somewhere in the parameters' range."""
    unlimited = model.trembles or not model.noise.zero_decides
    if unlimited or model.parameters[0].low < model.utility.zero_limit:
        return group
    return group.only(~risks_zero(battery, group.counts))


def _check_prizes(choices: LotteryChoices, model: Model, wealth: float) -> None:
    totals = np.where(choices.probabilities > 0, choices.prizes + wealth, 0.0)

    def refuse(cells: Bools, problem: str, advice: str) -> None:
        if cells.any():
            row, side, slot = np.argwhere(cells)[0]
            raise DataError(
                f"{problem} in {choices.where(cells.sum(axis=(1, 2)) > 0)}: column "
                f"{'LR'[side]}a{slot + 1} holds {choices.prizes[row, side, slot]:g}. {advice}"
            )

    refuse(
        (totals < 0) & (not model.losses),
        "A prize is negative" + (", even with background wealth," if wealth else ""),
        "Use prospect theory (model cpt), set background wealth (wealth) to at least "
        f"{wealth - totals.min():g}, or correct the prizes.",
    )
    if model.noise.needs_positive:
        refuse(
            (totals.sum(axis=2, keepdims=True) == 0) & (choices.probabilities > 0),
            "A lottery pays nothing for sure",
            "Luce's ratio needs positive utilities: add background wealth, or use another noise.",
        )
    totals = np.abs(totals)
    smallest = max(PRIZES[0], totals.max() / WIDEST_PRIZE_RATIO)
    limits = (
        f"Positive prizes must lie from {PRIZES[0]:g} to {PRIZES[1]:g}, and within a factor "
        f"of {WIDEST_PRIZE_RATIO:g} of each other."
    )
    refuse(totals > PRIZES[1], "A prize is too large", limits)
    refuse((totals > 0) & (totals < smallest), "A prize is too small", limits)
