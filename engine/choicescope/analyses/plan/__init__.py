"""Plan a study with pairs of lotteries: recovery, and the power to compare treatments."""

from dataclasses import dataclass, field
from functools import partial
from itertools import product

import pandas as pd

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis
from choicescope.analyses.entrance import checked
from choicescope.analyses.plan import findings, recovery
from choicescope.analyses.plan.comparing import POOLED, power_frame
from choicescope.analyses.plan.needed import needed_table
from choicescope.analyses.plan.pool import (
    Study,
    fit_block,
    fit_together,
    lay_out,
    pairs_table,
    tasks,
)
from choicescope.analyses.plan.pooled_test import contributions
from choicescope.analyses.plan.power import power_figure, power_table
from choicescope.analyses.plan.replicating import in_two_rounds
from choicescope.analyses.plan.settings import PlanSettings
from choicescope.analyses.welfare_covariates.groups import MEASURES
from choicescope.arrays import Floats
from choicescope.jobs import Job
from choicescope.results import Finding, Result

__all__ = ["ANALYSIS", "PlanSettings", "plan_study"]

FIRST_SUBJECTS, FIRST_STUDIES = 500, 300  # of the early result
ARM = "Subjects an arm"


@dataclass
class _Others:
    """What the estimators that fit subjects together found."""

    hierarchical: list[pd.DataFrame] = field(default_factory=list)
    arms: dict[tuple[str, int], list[Floats]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def plan_study(settings: PlanSettings | None = None, job: Job | None = None) -> Result:
    """Simulate a battery on a population, and analyse it as a real study would be.

    The result's tables are `needed`, `power`, `recovery`, `medians`, `statuses` and `pairs`.
    """
    settings, job = checked(settings, PlanSettings, "This plan"), job or Job()
    study = lay_out(settings)
    every, few = tasks(study), min(settings.replications, FIRST_STUDIES)
    early = FIRST_SUBJECTS if settings.parameters == 1 else study.block
    blocks = in_two_rounds(
        partial(fit_block, study, job=job),
        [task for task in every if task[0] < early],
        [task for task in every if task[0] >= early],
        lambda first: _result(study, first, _Others(), few, job),
        job,
    )
    return _result(study, blocks, _fit_others(study, job), settings.replications, job)


def _fit_others(study: Study, job: Job) -> _Others:
    others, counts = _Others(), list(study.designs)
    if study.settings.hierarchical:
        fits = job.map(partial(fit_together, study, job=job), counts, "Fitting hierarchically")
        for choices, fit in zip(counts, fits, strict=True):
            if isinstance(fit, str):
                others.failures.append(f"No hierarchical fit with {choices} choices. {fit}")
            else:
                others.hierarchical.append(fit)
    if study.settings.gamma_effect:
        cells = list(product(counts, (False, True)))
        found = job.map(lambda cell: contributions(study, *cell, job), cells, "Fitting pooled")
        for choices, *arms in zip(counts, found[::2], found[1::2], strict=True):
            if why := next((arm for arm in arms if isinstance(arm, str)), None):
                others.failures.append(f"No pooled test of γ with {choices} choices: {why}.")
            else:
                others.arms[POOLED, choices] = [arm for arm in arms if not isinstance(arm, str)]
    return others


def _result(
    study: Study, blocks: list[pd.DataFrame], others: _Others, replications: int, job: Job
) -> Result:
    settings, pool = study.settings, pd.concat(blocks, ignore_index=True)
    control = pool[~pool["treated"]]
    subjects = len(control) // len(study.designs)
    arms = {
        (test, choices): [
            rows[test].to_numpy() for _, rows in pool[pool["choices"] == choices].groupby("treated")
        ]
        for test, choices in product(MEASURES, study.designs)
    }
    power = power_frame(arms | others.arms, settings, replications, job)
    fits = {"subject": control}
    fits |= {"hierarchical": pd.concat(others.hierarchical)} if others.hierarchical else {}
    recovered, statuses = recovery.recovery_table(fits, settings), recovery.status_table(control)
    said = [
        *findings.on_power(power, settings),
        *findings.on_effect(pool, settings),
        *findings.on_recovery(recovered.frame, settings),
        findings.describe(study, subjects),
    ]
    doubts = [*findings.doubts(study, statuses.frame, subjects), *others.failures]
    note = (
        f"Each row has {replications:,} studies, and size is with no effect. Costs are compared by "
        "a two-sided Mann-Whitney test of all subjects, as in Welfare costs by covariate. Costs "
        "depend on which pairs are asked, so more choices need not always give more power."
    ) + " The test of γ is that of Pooled estimation, to first order." * bool(others.arms)
    tests = {test: f"Comparing {findings.COMPARED[test]}" for test in power["test"]}
    return Result(
        title="Plan for a lottery study (simulated)",
        settings=settings,
        seed=job.seed,
        findings=(*map(Finding, said), *(Finding(text, doubt=True) for text in doubts)),
        figures=(
            power_figure("Power to find the treatment", power, tests, settings, ARM, "choice"),
            recovery.recovery_figure(recovered.frame, settings),
        ),
        tables=(
            needed_table(power, findings.COMPARED, settings, ARM, "choice"),
            power_table(power, findings.COMPARED, ARM, "choice", note),
            recovered,
            recovery.median_table(control, settings, replications, job),
            statuses,
            pairs_table(study),
        ),
        methods=findings.methods(study, subjects, replications, job.seed),
    )


ANALYSIS = Analysis(PlanSettings, plan_study)
ENTRY = Entry(
    "plan",
    "Plan a lottery study",
    "See how well a battery recovers preferences and costs, and a treatment's power.",
    takes=None,
    plans=True,
)
