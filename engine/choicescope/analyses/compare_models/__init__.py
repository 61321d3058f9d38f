"""Welfare costs under several models, and under each subject's own: the paper's Appendix A."""

from copy import copy
from dataclasses import replace
from functools import partial

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.compare_models import figures, findings, tables
from choicescope.analyses.compare_models.classifying import Fitted, classify, fit_model, own_rows
from choicescope.analyses.compare_models.methods import comparison_methods
from choicescope.analyses.compare_models.settings import ComparisonSettings, label
from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.entrance import analysis
from choicescope.analyses.subject_rows import with_covariates
from choicescope.analyses.welfare.findings import marked
from choicescope.analyses.welfare.tables import MEANINGS
from choicescope.data.lotteries import LotteryChoices
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.jobs import Job
from choicescope.results import Finding, Page, Picker, Result, Selection, Table
from choicescope.simulation.populations import with_two_types

__all__ = ["ANALYSIS", "ComparisonSettings", "compare_models"]


@analysis("compare-models", ComparisonSettings)
def compare_models(choices: LotteryChoices, settings: ComparisonSettings, job: Job) -> Result:
    """Fit each model to each subject, compare the costs, and classify the subjects.

    The result's tables are `models`, `comparisons` and `summary`; `subjects` and `welfare`, under
    each subject's own model; and `fits` and `costs`, under every model.
    """
    each = settings.each()
    heading = Result(
        title=marked("Welfare costs under several models", choices),
        settings=settings,
        seed=job.seed,
    )
    models: list[Fitted] = []
    for name, model in each.items():
        part = _part_of(job, f"Fitting {label(model)}", len(models), len(each))
        models.append(fit_model(choices, name, model, part))
        if len(models) == 1:
            early = (findings.baseline(models[0]), Finding("The other models are on their way."))
            job.publish(partial(replace, heading, findings=early))
    return _result(choices, models, heading, job)


def _result(choices: LotteryChoices, models: list[Fitted], heading: Result, job: Job) -> Result:
    settings, names = heading.settings, [item.name for item in models]
    place, evidence = classify(models, settings)
    kept = ["subject", "status", "loglik", "ddor", "note"]
    own = own_rows([item.subjects[kept] for item in models], names, place)
    own.insert(2, "p_value" if settings.classify == "lr" else "lead", evidence)
    own = with_covariates(own, choices.covariates, reserved=("lead", "p_value"))
    costs = own_rows([item.costs for item in models], names, place)
    comparisons = tables.comparison_table(models, settings, job)

    said = [
        *findings.compared(models, comparisons.frame),
        *findings.classified(models, own, costs, settings),
        Finding(f"{len(models)} models, each fitted to each subject: {choices.summary()}."),
        *findings.weak_fits(models),
    ]
    base, title = models[0], "Costs under each subject's own model"
    numbered = list(enumerate(models, start=1))
    shown = [
        *(figures.against_baseline(f"model-{at}-against-1", base, x) for at, x in numbered[1:]),
        figures.under_one_model("own-model", title, own, costs, base.settings),
        *(
            figures.under_one_model(
                f"model-{at}", f"Costs under {x.label}", x.subjects, x.costs, x.settings
            )
            for at, x in numbered[1:]
        ),
    ]
    return replace(
        heading,
        findings=tuple(sorted(said, key=lambda finding: finding.doubt)),
        figures=tuple(replace(item, title=marked(item.title, choices)) for item in shown),
        tables=(
            tables.model_table(models, own, settings),
            comparisons,
            tables.summary_table({x.name: x.costs for x in models} | {"own": costs}, settings),
            tables.classification_table(own, settings),
            Table(
                "welfare", title, costs, tables.columns_of(costs, settings), (MEANINGS,), "subject"
            ),
            tables.fit_table(models, settings),
            tables.cost_table(models, settings),
        ),
        methods=comparison_methods(choices, models, settings),
        controls={"subject": Picker("Subject", choices.subjects)},
    )


def _part_of(job: Job, stage: str, place: int, count: int) -> Job:
    """The job, cancelled with it, whose progress fills one part of the whole."""
    part = copy(job)
    if report := job.on_progress:
        part.on_progress = lambda _, share: report(stage, (place + share) / count)
    return part


def subject_detail(choices: LotteryChoices, result: Result, selection: Selection) -> Page:
    subject = selection["subject"]
    own = result.table("subjects").iloc[choices.subjects.index(subject)]
    text = f"Subject {subject} has no estimate under any model."
    if own["model"]:
        model, status = label(result.settings.each()[own["model"]]), STATUS_LABELS[own["status"]]
        text = f"Subject {subject} is classified as {model}, with the status {status}."
    return Page(
        findings=(Finding(text),),
        tables=tuple(
            replace(
                table,
                title=table.title.replace("Each subject's", "Their"),
                frame=table.frame[table.frame["subject"] == subject].drop(columns="subject"),
                selects=None,
            )
            for table in result.tables
            if table.name in ("fits", "costs")
        ),
    )


ANALYSIS = Analysis(
    ComparisonSettings,
    compare_models,
    views=(View("Subject", ("subject",), subject_detail),),
    examples={
        "models": Example(lambda: with_two_types(120, Job()), ComparisonSettings(currency="DKK"))
    },
)
ENTRY = Entry(
    "compare-models",
    "Compare choice models",
    "Set costs under several models side by side, and classify each subject.",
    takes="lotteries",
    examples={"models": "Comparing models: 120 simulated subjects, EUT or RDU"},
)
