"""Who bears the welfare costs of noise: costs by covariate, by regression and by group."""

from copy import copy
from dataclasses import replace

from choicescope.analyses import welfare
from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, Example
from choicescope.analyses.entrance import analysis
from choicescope.analyses.welfare.findings import marked, status_doubt
from choicescope.analyses.welfare_covariates import findings, tables
from choicescope.analyses.welfare_covariates.covariates import Chosen, choose
from choicescope.analyses.welfare_covariates.figures import coefficient_plot
from choicescope.analyses.welfare_covariates.groups import compare_groups
from choicescope.analyses.welfare_covariates.methods import covariate_methods
from choicescope.analyses.welfare_covariates.regressions import run_regressions
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.data.lotteries import LotteryChoices
from choicescope.errors import DataError
from choicescope.jobs import Job
from choicescope.results import Finding, Page, Result
from choicescope.simulation.populations import with_covariates

__all__ = ["ANALYSIS", "CovariateSettings", "analyse_covariates"]


@analysis("welfare-covariates", CovariateSettings)
def analyse_covariates(choices: LotteryChoices, settings: CovariateSettings, job: Job) -> Result:
    """Run the welfare analysis, and relate its costs to the subjects' covariates.

    The result's tables are `sample`, `side_by_side`, `coefficients`, `regressions`, `groups` if
    there are any, and the welfare analysis's `subjects` and `welfare`.
    """
    chosen = choose(choices, settings)
    inner = copy(job)  # cancelled with the job, but its early result is not this analysis's
    inner.on_partial = lambda early: job.publish(lambda: _result(choices, chosen, early, job))
    return _result(choices, chosen, welfare.analyse_welfare(choices, settings, inner), job)


def _result(choices: LotteryChoices, chosen: Chosen, fitted: Result, job: Job) -> Result:
    settings, costs = fitted.settings, fitted.table("welfare")
    costs = costs.set_axis(costs.index // len(settings.alphas))  # each subject's place
    sample = costs[costs["awc"].notna() & ((costs["status"] == "ok") | (settings.sample == "all"))]
    if sample.empty:
        raise DataError("No subject has the status ok. Set Subjects (sample) to all.")
    by_alpha = job.map(
        lambda alpha: run_regressions(costs[costs["alpha"] == alpha], chosen.covariates, settings),
        settings.alphas,
        "Regressions",
    )
    every = [item for found in by_alpha for item in found]
    main = by_alpha[settings.alphas.index(settings.main_alpha)]
    groups = compare_groups(sample, chosen.groups, settings) if chosen.groups else Page()

    weak = status_doubt(fitted.table("subjects")) if settings.sample == "all" else ()
    run = [item for item in main if not item.failure]
    figures = [*([coefficient_plot(run, settings, weak)] if run else []), *groups.figures]
    doubts = (*findings.doubts(main, chosen.covariates), *chosen.doubts, *weak)
    said = [
        *findings.headline(main),
        *groups.findings,
        Finding(f"{settings.describe_model()}, fitted to each subject: {choices.summary()}."),
        *(Finding(text, doubt=True) for text in doubts),
    ]
    return replace(
        fitted,
        title=marked("Welfare costs by covariate", choices),
        findings=tuple(sorted(said, key=lambda finding: finding.doubt)),
        figures=tuple(replace(item, title=marked(item.title, choices)) for item in figures),
        tables=(
            tables.sample_table(
                sample[sample["alpha"] == settings.main_alpha], chosen.covariates, settings
            ),
            *([tables.side_by_side_table(run, settings)] if run else []),
            tables.coefficient_table(every, settings),
            tables.regression_table(every),
            *groups.tables,
            *(table for table in fitted.tables if table.name in ("subjects", "welfare")),
        ),
        methods=covariate_methods(choices, fitted, every, groups, chosen),
    )


ANALYSIS = Analysis(
    CovariateSettings,
    analyse_covariates,
    views=tuple(view for view in welfare.ANALYSIS.views if "subject" in view.controls),
    examples={
        "covariates": Example(
            lambda: with_covariates(218, Job()),
            CovariateSettings(currency="DKK", categories="education=school"),
        )
    },
)
ENTRY = Entry(
    "welfare-covariates",
    "Welfare costs by covariate",
    "Regress the costs of noise on subjects' traits, and compare treatments.",
    takes="lotteries",
    examples={"covariates": "Costs by covariate: simulated subjects with simulated traits"},
)
