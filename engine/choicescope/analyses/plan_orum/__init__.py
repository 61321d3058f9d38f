"""Plan a study of ordered types: recovery, and the size and power of its tests."""

from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis
from choicescope.analyses.entrance import checked
from choicescope.analyses.plan.needed import needed_table
from choicescope.analyses.plan.power import power_figure, power_table
from choicescope.analyses.plan.replicating import in_two_rounds
from choicescope.analyses.plan_orum import findings, summaries
from choicescope.analyses.plan_orum.menus import Menus, lay_out
from choicescope.analyses.plan_orum.settings import OrumPlanSettings
from choicescope.analyses.plan_orum.studies import ANY, replicate
from choicescope.jobs import Job
from choicescope.results import Finding, Result

__all__ = ["ANALYSIS", "OrumPlanSettings", "plan_orum"]

FIRST_STUDIES = 15  # of the early result


def plan_orum(settings: OrumPlanSettings | None = None, job: Job | None = None) -> Result:
    """Simulate studies on a set of menus, and run the ORUM analysis on each.

    The result's tables are `needed`, `power`, `recovery` and `menus`.
    """
    settings, job = checked(settings, OrumPlanSettings, "This plan"), job or Job()
    menus = lay_out(settings, job)
    tasks = list(product(range(settings.replications), menus.designs, settings.subjects))
    result = partial(_result, menus, settings, job.seed)
    first = FIRST_STUDIES * len(menus.designs) * len(settings.subjects)
    work = partial(replicate, menus, settings, job=job)
    return result(in_two_rounds(work, tasks[:first], tasks[first:], result, job))


def _result(
    menus: Menus, settings: OrumPlanSettings, seed: int, found: list[dict[str, Any]]
) -> Result:
    studies = pd.DataFrame(found)
    replications = len(found) // (len(menus.designs) * len(settings.subjects))
    truth = {"tau": settings.tau, "sigma": settings.sigma}
    truth |= {"alpha": settings.alpha} if menus.whole.domain.curved else {}
    power, recovery = summaries.power_frame(studies), summaries.recovery_table(studies, truth)
    said = [
        *findings.on_power(power, settings),
        *findings.on_recovery(recovery.frame, settings),
        findings.describe(menus, settings, replications),
    ]
    note = (
        "Each model's own test, as in Ordered random utility. Any is the share in which at least "
        "one model is rejected. Power is with the departure, or with the treatment's effect, and "
        "size is with neither. A study that is not tested counts as not rejecting."
    )
    subjects = "Subjects" if settings.panel else "Subjects a menu"
    tests = {test: findings.TITLES[test] for test in power["test"] if test != ANY}
    figure = power_figure("Power and size of the tests", power, tests, settings, subjects, "menu")
    return Result(
        title="Plan for a study of ordered types (simulated)",
        settings=settings,
        seed=seed,
        findings=(*map(Finding, said), *findings.doubts(menus, studies, settings)),
        figures=(*[figure] * bool(tests), *summaries.recovery_figures(recovery.frame, subjects)),
        tables=(
            needed_table(power, findings.TITLES, settings, subjects, "menu"),
            power_table(power, findings.TITLES, subjects, "menu", note),
            recovery,
            summaries.menus_table(menus, settings),
        ),
        methods=findings.methods(menus, settings, replications, seed),
    )


ANALYSIS = Analysis(OrumPlanSettings, plan_orum)
ENTRY = Entry(
    "plan-orum",
    "Plan a study of ordered types",
    "See the size and power of the ORUM tests on your menus, and of a treatment.",
    takes=None,
    plans=True,
)
