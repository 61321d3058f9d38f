"""Each subject's consistency with utility maximisation, against random choosers."""

from dataclasses import replace

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.consistency import figures, findings, tables
from choicescope.analyses.consistency.methods import consistency_methods
from choicescope.analyses.consistency.sample import collect, subject_frame, view_arrays
from choicescope.analyses.consistency.settings import ConsistencySettings
from choicescope.analyses.consistency.subject_view import subject_detail
from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.entrance import analysis
from choicescope.consistency.measures import measure_subjects
from choicescope.data.budgets import BudgetChoices
from choicescope.jobs import Job
from choicescope.results import Picker, Result
from choicescope.simulation.random_budgets import random_budgets

__all__ = ["ANALYSIS", "ConsistencySettings", "analyse_consistency"]


@analysis("consistency", ConsistencySettings)
def analyse_consistency(choices: BudgetChoices, settings: ConsistencySettings, job: Job) -> Result:
    """Count each subject's violations, and give their CCEI, Houtman-Maks and, under risk, e.

    The result's tables are `axioms`, `summary` and `subjects`.
    """
    measured = measure_subjects(
        choices, settings.draws, 1000 * settings.effort, settings.across_odds, job
    )
    sample = collect(choices, measured)
    subjects = subject_frame(choices, sample)
    bounds = findings.bounds_doubts(subjects, sample)
    label = choices.title_suffix
    return Result(
        title=f"Consistency of choices{label}",
        settings=settings,
        seed=job.seed,
        findings=(
            *findings.headline(choices, sample),
            *findings.doubts(choices, subjects, sample, settings),
        ),
        figures=tuple(
            replace(figure, title=figure.title + label)
            for figure in (
                figures.against_random(sample, bounds),
                figures.each_subject(subjects, sample),
            )
        ),
        tables=(
            tables.axiom_table(sample),
            tables.summary_table(sample),
            tables.subject_table(subjects, sample),
        ),
        methods=consistency_methods(choices, sample, settings, job.seed),
        arrays=view_arrays(choices, measured, sample),
        controls={"subject": Picker("Subject", choices.subjects)},
    )


def _example() -> BudgetChoices:
    return random_budgets(Job().random("random budgets"), subjects=200, budgets=25)


ANALYSIS = Analysis(
    ConsistencySettings,
    analyse_consistency,
    views=(View("Subject", ("subject",), subject_detail),),
    examples={"consistency": Example(_example, ConsistencySettings())},
)
ENTRY = Entry(
    "consistency",
    "Consistency of choices",
    "Check each subject's budget choices for GARP, against random choosers.",
    takes="budgets",
    examples={"consistency": "Consistency: 200 simulated subjects on random budgets"},
)
