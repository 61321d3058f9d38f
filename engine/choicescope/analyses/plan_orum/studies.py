"""One simulated study, put through the steps of the ORUM analysis."""

import math
from typing import Any

from choicescope.analyses.plan.replicating import task_job
from choicescope.analyses.plan_orum.menus import Menus, draw_study
from choicescope.analyses.plan_orum.settings import OrumPlanSettings
from choicescope.arrays import Bools
from choicescope.jobs import Job
from choicescope.orum.covariates import regress
from choicescope.orum.equality import equality_test
from choicescope.orum.goodness import goodness_test
from choicescope.orum.ratio import ratio_test
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.steps import Plan, Study, axiom_of, fit_step, run_steps

MODELS = ("nonparametric", "semi-nonparametric", "parametric")
ANY, TREATMENT = "any", "treatment"

Task = tuple[int, int, int]  # the replication, the number of menus and of subjects
# For each test, whether it rejected, or else why it could not be run.
Rejections = dict[str, bool | str]


def draws_for(level: float) -> tuple[int, int]:
    """The draws for a first p-value, and for a second where the first is in doubt."""
    return math.ceil(2 / level - 1e-9) - 1, math.ceil(10 / level - 1e-9) - 1


def replicate(menus: Menus, settings: OrumPlanSettings, task: Task, job: Job) -> dict[str, Any]:
    """A study under the model, one with the departure from it, and one with the treatment."""
    design, subjects, level = menus.designs[task[1]], task[2], settings.level

    def draw(departure: str, effect: float) -> tuple[Sample[Any], Bools, Job]:
        own = task_job(job, *task, departure, bool(effect))
        return *draw_study(design, subjects, settings, own.random("study"), departure, effect), own

    sample, treated, own = draw("none", 0)
    study, size = judge_models(sample, level, own)
    size[TREATMENT] = judge_treatment(study, treated, level, own)
    power: Rejections = {}
    if settings.departure != "none":
        sample, _, own = draw(settings.departure, 0)
        power = judge_models(sample, level, own)[1]
    if settings.effect:
        sample, treated, own = draw("none", settings.effect)
        fitted = fit_step(sample, study.axiom, study.plan, own)
        power[TREATMENT] = judge_treatment(fitted, treated, level, own)
    estimates = study.fit.estimates if study.fit else {}
    return {
        "choices": task[1],
        "subjects": subjects,
        "size": size,
        "power": power,
        "fit": estimates,
    }


def judge_models(sample: Sample[Any], level: float, job: Job) -> tuple[Study, Rejections]:
    """Few draws settle most tests. One whose p-value is near the level is run again with more."""
    few, many = draws_for(level)
    study = run_steps(sample, axiom_of(sample.domain.name), Plan(True, few), job)
    impossible = study.impossible
    found: Rejections = {}
    for at, step in enumerate(("axiom_test", "equality", "goodness")):
        test = study.deciding[at]
        if test and not impossible[at] and 1.5 / (few + 1) < test.p_value < 3.2 * level:
            test = _again(study, at, many, task_job(job, "again"))
        found[MODELS[at]] = impossible[at] or (
            test.p_value <= level if test else study.skipped[step]
        )
    if study.lacks_trembles and found[MODELS[2]] is True:
        found[MODELS[2]] = "it could be fitted only without trembles"
    run = [outcome for outcome in found.values() if isinstance(outcome, bool)]
    return study, found | {ANY: any(run) if run else "no model can be tested"}


def _again(study: Study, model: int, draws: int, job: Job) -> Verdict | None:
    if model == 0:
        return study.axiom.test(study.sample, draws, job)
    if model == 2 and study.fit and study.goodness:
        return goodness_test(study.fit, draws, job).cramer_von_mises
    if model == 2 and study.fit:
        return ratio_test(study.fit, draws, job)
    if study.equality and (study.closest_alpha is not None or not study.sample.domain.curved):
        return equality_test(study.sample, study.alpha, draws, job).anderson_darling
    return run_steps(study.sample, study.axiom, Plan(True, draws), job).deciding[model]


def judge_treatment(study: Study, treated: Bools, level: float, job: Job) -> bool | str:
    """The test of the treatment as a covariate in tau."""
    if not (fit := study.fit):
        return study.skipped["fit"]
    try:
        found = regress(fit, {"tau": {TREATMENT: 1.0 * treated[fit.model.sample.subject]}}, job)
    except Inapplicable as reason:
        return str(reason)
    p_value = float(found.p_values[found.names.index(("tau", TREATMENT))])
    return "the data do not fix the effect" if math.isnan(p_value) else p_value <= level
