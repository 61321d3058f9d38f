"""From a data set to every subject's fit and stakes, with no subject left out in silence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.inputs import Choices, prepare
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats
from choicescope.data.pairs import Group
from choicescope.errors import DataError
from choicescope.estimation.identification import require_identified
from choicescope.estimation.multinomial import choice_rule
from choicescope.estimation.subjects import GroupFit, collect, fit_group
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.welfare.costs import Stakes, find_stakes


@dataclass(frozen=True, eq=False)
class Sample:
    fits: list[GroupFit]
    estimates: pd.DataFrame  # a row a subject
    point: Floats  # [parameter, subject], NaN for a subject with no estimate
    stakes: Stakes  # a row a subject, padded in front with pairs that have no share


def fit_sample(choices: Choices, settings: WelfareSettings, job: Job) -> Sample:
    model, count = settings.choice_model(), len(choices.subjects)
    inputs = prepare(choices, settings)
    groups = inputs.groups
    require_identified(model, (model.battery(group.pairs, settings.wealth) for group in groups))

    point = np.full((len(model.parameters) + 1, count), np.nan)
    widths = np.max([(len(group.pairs.sides), len(group.repeats)) for group in groups], axis=0)
    stakes = [np.zeros((count, width)) for width in widths.repeat(2)]

    def work(group: Group) -> GroupFit | None:
        battery = model.battery(group.pairs, settings.wealth)
        group = _possible(model, group, battery)
        if not len(group.subjects):
            return None
        fit = fit_group(model, group, battery, job)
        counts = group.counts if settings.actual else None
        found = find_stakes(model, battery, fit.point, group.repeats, counts)
        point[:, group.subjects] = fit.point
        for everyone, own in zip(stakes, vars(found).values(), strict=True):
            everyone[group.subjects, -own.shape[1] :] = own
        return fit

    tasks = [part for group in groups for part in group.split(_task_size(group))]
    fits = [fit for fit in job.map(work, tasks, "Fitting") if fit]
    impossible = "took a greater risk of a zero prize, which needs gamma below 1"
    if not fits:
        raise DataError(f"Every subject {impossible}. Widen its range, or add background wealth.")

    estimates = collect(fits, count)
    answered = np.bincount(choices.subject, inputs.answered, count).astype(int)
    unfitted = np.isnan(point[0])
    estimates.loc[unfitted, "status"] = "uninformative"
    estimates.loc[unfitted, "note"] = np.where(answered, impossible, "no choices")[unfitted]
    estimates.insert(0, "subject", choices.subjects)
    estimates["choices"] = answered
    estimates["indifferent"] = np.bincount(choices.subject[inputs.indifferent], minlength=count)
    estimates["missing"] = np.bincount(choices.subject, minlength=count) - answered
    return Sample(fits, estimates, point, Stakes(*stakes))


def _task_size(group: Group) -> int:
    """Enough subjects to share a grid, and few enough to keep all threads busy."""
    return 64 if group.pairs.menus is None else 16


def _possible(model: Model, group: Group, battery: Battery) -> Group:
    """Those whose choices have a positive likelihood somewhere in the parameters' range."""
    unlimited = model.trembles or not model.noise.zero_decides
    if unlimited or model.parameters[0].low < model.utility.zero_limit:
        return group
    return group.only(~choice_rule(battery).risks_zero(group.counts))
