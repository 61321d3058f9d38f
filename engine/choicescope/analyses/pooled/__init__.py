"""One model for all subjects' choices, with covariates and clustered errors."""

from dataclasses import replace

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, Example
from choicescope.analyses.entrance import analysis
from choicescope.analyses.pooled import figures, findings, tables
from choicescope.analyses.pooled.estimates import coefficient_rows, group_rows
from choicescope.analyses.pooled.fitting import estimated_parameters, fit_all
from choicescope.analyses.pooled.methods import describe
from choicescope.analyses.pooled.settings import PooledSettings
from choicescope.analyses.pooled.terms import Design
from choicescope.analyses.pooled.variables import draw_sample
from choicescope.analyses.pooled.wald import require_tested, wald_rows
from choicescope.data.lotteries import LotteryChoices
from choicescope.jobs import Job
from choicescope.results import Finding, Result
from choicescope.simulation.treated import with_treatment

__all__ = ["ANALYSIS", "PooledSettings", "estimate_pooled"]


@analysis("pooled", PooledSettings)
def estimate_pooled(choices: LotteryChoices, settings: PooledSettings, job: Job) -> Result:
    """Fit each model to all choices at once, with each set of covariates.

    The result's tables are `comparison`, `estimates` and `models`; `tests` if there are any; and
    with covariates, `parameters`.
    """
    models = settings.each()
    sample = draw_sample(choices, settings, estimated_parameters(models))
    designs = [Design(sample, each) for each in sample.specifications]
    if settings.baseline or not designs:
        designs.insert(0, Design(sample, {}))
    columns = fit_all(sample, designs, models, settings.scale, job)
    # Through the job, which holds BLAS to one thread.
    measured = job.map(
        lambda fitted: (
            coefficient_rows(fitted, settings.corrected),
            group_rows(fitted, settings.corrected) if fitted.has_covariates else [],
            wald_rows(fitted, settings),
        ),
        columns,
        "Testing",
    )
    estimates = [own[0] for own in measured]
    groups, tests = ([row for own in measured for row in own[at]] for at in (1, 2))
    require_tested(columns, tests, settings)

    doubts = (
        *findings.doubts(columns, estimates, tests, sample, settings),
        *sample.left_out,
        *sample.doubts,
        *(doubt for design in designs for doubt in design.doubts),
    )
    errors = tables.error_note(sample, settings)
    drawn = list(figures.coefficient_plot(columns, estimates, errors))
    if fullest := findings.fullest(columns):
        drawn += [figures.fit_plot(fullest), figures.function_plot(fullest, choices.currency)]
    return Result(
        title="Pooled estimation" + choices.title_suffix,
        settings=settings,
        seed=job.seed,
        findings=(
            *map(Finding, findings.headlines(columns, estimates, groups, tests)),
            Finding(findings.sample_words(sample, columns)),
            *(Finding(text, doubt=True) for text in dict.fromkeys(doubts)),
        ),
        figures=tuple(replace(item, title=item.title + choices.title_suffix) for item in drawn),
        tables=(
            tables.side_by_side(columns, estimates, sample, errors),
            *([tables.wald_table(columns, tests, settings)] if tests else []),
            tables.estimate_table(columns, estimates, errors),
            *([tables.group_table(columns, groups)] if groups else []),
            tables.model_table(columns, sample),
        ),
        methods=describe(columns, sample, settings),
    )


ANALYSIS = Analysis(
    PooledSettings,
    estimate_pooled,
    examples={
        "pooled": Example(
            lambda: with_treatment(200, Job()),
            PooledSettings(
                covariates="treatment, age",
                models="eut, rdu",
                weighting="prelec1",
                noise="contextual",
            ),
        )
    },
)
ENTRY = Entry(
    "pooled",
    "Pooled estimation",
    "Fit one model to all choices, with covariates and errors clustered by subject.",
    takes="lotteries",
    examples={"pooled": "Pooled estimation: simulated subjects with a treatment"},
)
