"""The welfare costs of noise, after Alekseev, Harrison, Lau and Ross (2019)."""

from dataclasses import replace

from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.simulate import SimulationSettings, draw_sample
from choicescope.analyses.welfare import figures, findings, tables
from choicescope.analyses.welfare.alpha_view import alpha_detail, alpha_slider
from choicescope.analyses.welfare.sample import Sample, fit_sample
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.analyses.welfare.subject_view import subject_detail
from choicescope.arrays import Floats
from choicescope.data.lotteries import LotteryChoices
from choicescope.jobs import Job
from choicescope.results import Picker, Result
from choicescope.welfare.intervals import cost_intervals

__all__ = ["ANALYSIS", "WelfareSettings", "analyse_welfare"]


def analyse_welfare(
    choices: LotteryChoices, settings: WelfareSettings | None = None, job: Job | None = None
) -> Result:
    """Fit each subject, and give their DDoR, AWC and RWC with bootstrap intervals.

    The result's tables are `summary`, `subjects` and `welfare`.
    """
    settings, job = settings or WelfareSettings(), job or Job()
    sample = fit_sample(choices, settings, job)
    if not settings.bootstrap:
        return _result(choices, settings, job, sample, None, "")
    job.publish(
        lambda: _result(choices, settings, job, sample, None, "Intervals are on their way.")
    )
    model = settings.choice_model()
    intervals = cost_intervals(model, sample.fits, choices.subjects, settings.plan(), job)
    return _result(choices, settings, job, sample, intervals, findings.interval_note(settings))


def _result(
    choices: LotteryChoices,
    settings: WelfareSettings,
    job: Job,
    sample: Sample,
    intervals: Floats | None,
    interval_note: str,
) -> Result:
    stakes = sample.stakes
    found, curves = stakes.costs(settings.rule()), figures.cost_curves(stakes, settings)
    subjects = tables.subject_frame(sample.estimates, found.ddor, choices.covariates)
    costs = tables.cost_frame(subjects, settings.alphas, found, intervals)
    main = costs[costs["alpha"] == settings.main_alpha]
    doubts = findings.status_doubt(subjects)
    return Result(
        title=findings.marked("Welfare costs of noise", choices),
        data_name=choices.name,
        settings=settings,
        seed=job.seed,
        findings=(
            *findings.headline(main, settings),
            *findings.describe(choices, subjects, settings),
        ),
        figures=tuple(
            replace(figure, title=findings.marked(figure.title, choices))
            for figure in (
                figures.ranked(main, settings, interval_note, doubts),
                figures.distributions(costs, settings, doubts),
                figures.against_alpha(curves, settings, doubts),
            )
        ),
        tables=(
            tables.summary_table(costs, settings),
            tables.subject_table(subjects, settings),
            tables.cost_table(costs, settings, (interval_note,) if interval_note else ()),
        ),
        arrays={
            "point": sample.point,
            **vars(stakes),
            "curves": curves,
        },
        controls={"subject": Picker("Subject", choices.subjects), "alpha": alpha_slider(settings)},
    )


def _example() -> LotteryChoices:
    return replace(draw_sample(SimulationSettings(), Job())[0], name="Danish battery, simulated")


ANALYSIS = Analysis(
    WelfareSettings,
    analyse_welfare,
    views=(
        View("Subject", ("subject", "alpha"), subject_detail),
        View("Costs at any α", ("alpha",), alpha_detail),
    ),
    examples={"welfare": Example(_example, WelfareSettings(currency="DKK"))},
)
