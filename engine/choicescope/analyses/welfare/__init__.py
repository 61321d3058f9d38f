"""The welfare costs of noise, after Alekseev, Harrison, Lau and Ross (2019)."""

from collections.abc import Callable
from dataclasses import replace

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.entrance import analysis
from choicescope.analyses.simulate import SimulationSettings, draw_sample
from choicescope.analyses.welfare import figures, findings, tables
from choicescope.analyses.welfare.alpha_view import alpha_detail, alpha_slider
from choicescope.analyses.welfare.inputs import Choices
from choicescope.analyses.welfare.menu_view import menu_detail
from choicescope.analyses.welfare.methods import welfare_methods
from choicescope.analyses.welfare.relations import relations
from choicescope.analyses.welfare.sample import Sample, fit_sample
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.analyses.welfare.subject_view import subject_detail
from choicescope.arrays import Floats
from choicescope.data.lotteries import LotteryChoices
from choicescope.jobs import Job
from choicescope.results import Picker, Result, Slider
from choicescope.results.figures import Figure
from choicescope.welfare.intervals import cost_intervals

__all__ = ["ANALYSIS", "WelfareSettings", "analyse_welfare"]


@analysis("welfare", WelfareSettings)
def analyse_welfare(choices: Choices, settings: WelfareSettings, job: Job) -> Result:
    """Fit each subject, and give their DDoR, AWC and RWC with bootstrap intervals.

    The result's tables are `summary`, `subjects`, `welfare` and `relations`.
    """
    sample = fit_sample(choices, settings, job)
    finish = _results(choices, settings, sample, job.seed)
    if not settings.bootstrap:
        return finish(None, "")
    job.publish(lambda: finish(None, "Intervals are on their way."))
    model = settings.choice_model()
    intervals = cost_intervals(model, sample.fits, choices.subjects, settings.plan(), job)
    return finish(intervals, findings.interval_note(choices, settings))


def _results(
    choices: Choices, settings: WelfareSettings, sample: Sample, seed: int
) -> Callable[[Floats | None, str], Result]:
    """Build once all that needs no intervals. The function returned takes them, and their note."""
    stakes = sample.stakes
    found, curves = stakes.costs(settings.rule()), figures.cost_curves(stakes, settings)
    subjects = tables.subject_frame(sample.estimates, found.ddor, choices.covariates)
    costs = tables.cost_frame(subjects, settings.alphas, found, None)
    at_main = costs["alpha"] == settings.main_alpha
    doubts, related = findings.status_doubt(subjects), relations(subjects, costs[at_main], settings)
    shown = [
        figures.distributions(costs, settings),
        figures.against_alpha(curves, settings),
        *related.figures,
    ]
    if doubts and (ok := costs["status"] == "ok").any():
        title = "How costs are distributed among subjects with a sound fit"
        shown.append(
            replace(
                figures.distributions(costs[ok], settings), name="distributions-ok", title=title
            )
        )
    controls: dict[str, Picker | Slider] = {
        "subject": Picker("Subject", choices.subjects),
        "alpha": alpha_slider(settings),
    }
    if not isinstance(choices, LotteryChoices):
        controls["choice"] = Picker(
            "Choice", tuple(map(str, range(1, subjects["choices"].max() + 1)))
        )
    common = Result(
        title=findings.marked("Welfare costs of noise", choices),
        settings=settings,
        seed=seed,
        findings=(
            *findings.headline(costs[at_main], settings),
            *findings.describe(choices, subjects, settings),
            *related.findings,
        ),
        figures=tuple(_marked(item, choices) for item in shown),
        tables=(tables.summary_table(costs, settings), tables.subject_table(subjects, settings)),
        arrays={"point": sample.point, **vars(stakes), "curves": curves},
        controls=controls,
    )

    def finish(intervals: Floats | None, note: str) -> Result:
        costs = tables.cost_frame(subjects, settings.alphas, found, intervals)
        ranked = figures.ranked(costs[at_main], settings, note, doubts)
        table = tables.cost_table(costs, settings, (note,) if note else ())
        result = replace(
            common,
            figures=(_marked(ranked, choices), *common.figures),
            tables=(*common.tables, table, *related.tables),
        )
        return replace(result, methods=welfare_methods(choices, settings, result, seed))

    return finish


def _marked(figure: Figure, choices: Choices) -> Figure:
    return replace(figure, title=findings.marked(figure.title, choices))


def _example() -> LotteryChoices:
    return replace(draw_sample(SimulationSettings(), Job())[0], name="Danish battery, simulated")


ANALYSIS = Analysis(
    WelfareSettings,
    analyse_welfare,
    views=(
        View("Subject", ("subject", "alpha"), subject_detail),
        View("Costs at any α", ("alpha",), alpha_detail),
        View("One menu", ("subject", "choice", "alpha"), menu_detail),
    ),
    examples={"welfare": Example(_example, WelfareSettings(currency="DKK"))},
)
ENTRY = Entry(
    "welfare",
    "Welfare costs of noise",
    "Fit each subject's choices under risk, and put a money value on their noise.",
    takes="lotteries",
    examples={"welfare": "Welfare costs: 218 simulated subjects on the Danish battery"},
    also=("budgets", "discrete"),
    needs="probabilities",
)
