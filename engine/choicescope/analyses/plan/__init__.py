"""Plan a study with pairs of lotteries: recovery, and the power to compare treatments."""

from functools import partial

import pandas as pd

from choicescope.analyses.declaration import Analysis
from choicescope.analyses.plan import findings, recovery
from choicescope.analyses.plan.comparing import power_frame
from choicescope.analyses.plan.pool import Study, fit_block, lay_out, tasks
from choicescope.analyses.plan.power import power_figure, power_tables
from choicescope.analyses.plan.replicating import checked, in_two_rounds, task_job
from choicescope.analyses.plan.settings import PlanSettings
from choicescope.jobs import Job
from choicescope.results import Finding, Result

__all__ = ["ANALYSIS", "PlanSettings", "plan_study"]

FIRST_SUBJECTS, FIRST_STUDIES = 500, 300  # of the early result
ARM = "Subjects an arm"


def plan_study(settings: PlanSettings | None = None, job: Job | None = None) -> Result:
    """Simulate a battery on a population, and analyse it as a real study would be.

    The result's tables are `needed`, `power`, `recovery`, `medians` and `statuses`.
    """
    settings, job = checked(settings, PlanSettings), job or Job()
    study = lay_out(settings)
    every, few = tasks(study), min(settings.replications, FIRST_STUDIES)
    blocks = in_two_rounds(
        partial(fit_block, study, job=job),
        [task for task in every if task[0] < FIRST_SUBJECTS],
        [task for task in every if task[0] >= FIRST_SUBJECTS],
        lambda first: _result(study, first, few, task_job(job), job.seed),
        job,
    )
    return _result(study, blocks, settings.replications, job, job.seed)


def _result(
    study: Study, blocks: list[pd.DataFrame], replications: int, job: Job, seed: int
) -> Result:
    settings, pool = study.settings, pd.concat(blocks, ignore_index=True)
    control = pool[~pool["treated"]]
    subjects = len(control) // len(study.designs)
    power = power_frame(pool, settings, replications, job)
    recovered = recovery.recovery_table({"subject": control}, settings)
    statuses = recovery.status_table(control)
    said = [
        *findings.on_power(power, settings),
        *findings.on_recovery(recovered.frame, settings),
        findings.describe(study, subjects),
    ]
    note = (
        "Two-sided Mann-Whitney tests of all subjects' costs, as in Welfare costs by covariate, in "
        f"{replications:,} studies a row. Size is with no effect."
    )
    tests = {"awc": "Comparing AWC", "rwc": "Comparing RWC"}
    return Result(
        title="Plan for a lottery study (simulated)",
        settings=settings,
        seed=seed,
        findings=(*map(Finding, said), *findings.doubts(study, statuses.frame, subjects)),
        figures=(
            power_figure("power", "Power to find the treatment", power, tests, settings, ARM),
            recovery.recovery_figure(recovered.frame, settings),
        ),
        tables=(
            *power_tables(power, settings.target, ARM, (note,)),
            recovered,
            recovery.median_table(control, settings, job),
            statuses,
        ),
        methods=findings.methods(study, subjects, replications, seed),
    )


ANALYSIS = Analysis(PlanSettings, plan_study)
