"""Hierarchical estimation: the population, and each subject's posterior beside their own fit."""

from dataclasses import replace

import numpy as np

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.entrance import analysis
from choicescope.analyses.hierarchical import figures, findings, tables
from choicescope.analyses.hierarchical.methods import hierarchical_methods
from choicescope.analyses.hierarchical.prediction import held_out_scores, prediction_table
from choicescope.analyses.hierarchical.settings import HierarchicalSettings
from choicescope.analyses.hierarchical.subject_view import subject_detail
from choicescope.analyses.simulate import SimulationSettings, draw_sample
from choicescope.analyses.welfare.figures import ranked
from choicescope.analyses.welfare.inputs import prepare
from choicescope.analyses.welfare.sample import fit_sample
from choicescope.data.lotteries import LotteryChoices
from choicescope.estimation.population import traits_at
from choicescope.estimation.shapes import SHAPES, STUDENT
from choicescope.jobs import Job
from choicescope.results import Page, Picker, Result
from choicescope.welfare.posterior import fit_hierarchy

__all__ = ["ANALYSIS", "HierarchicalSettings", "estimate_hierarchical"]


@analysis("hierarchical", HierarchicalSettings)
def estimate_hierarchical(
    choices: LotteryChoices, settings: HierarchicalSettings, job: Job
) -> Result:
    """Fit the population, and give each subject's posterior for parameters, DDoR, AWC and RWC.

    The result's tables are `population`, `summary`, `subjects`, `welfare`, and with `folds` also
    `prediction`. Columns that end in `_alone` are from the fit to that subject alone.
    """
    model, welfare, count = settings.choice_model(), settings.welfare(), len(choices.subjects)
    alone = fit_sample(choices, welfare, job)
    # Whoever has no fit alone has no choices that the model could have made.
    fitted = ~np.isnan(alone.point[0])
    groups = [group.only(fitted[group.subjects]) for group in prepare(choices, welfare).groups]
    groups = [group for group in groups if len(group.subjects)]
    shape = SHAPES.get(settings.population)
    found = fit_hierarchy(model, groups, welfare.rule(), job, settings.wealth, count, shape)
    population = found.population

    traits_alone = np.full((len(population.traits), count), np.nan)
    for fit in alone.fits:
        traits_alone[:, fit.group.subjects] = traits_at(model, fit.battery, fit.point)
    costs_alone = alone.stakes.costs(welfare.rule())
    costs = tables.cost_frame(found, alone.estimates, costs_alone, settings)
    subjects = tables.subject_frame(
        found, alone.estimates, costs_alone.ddor, traits_alone[-1], choices.covariates, settings
    )
    prediction = []
    if settings.folds:
        scores = held_out_scores(groups, choices.subjects, settings, job)
        prediction.append(prediction_table(scores, groups, settings.folds))
    page = Page(
        tables=(
            tables.population_table(population, settings),
            tables.summary_table(found, costs, settings),
            *prediction,
            tables.subject_table(subjects, settings),
            tables.cost_table(costs, settings, findings.INTERVALS),
        )
    )
    main = costs[costs["alpha"] == welfare.main_alpha]
    shown = (
        ranked(main.assign(status="ok"), welfare, findings.INTERVALS),
        figures.shrinkage(subjects, main, settings),
        figures.population(found, settings),
    )
    return Result(
        title="Hierarchical welfare costs" + choices.title_suffix,
        settings=settings,
        seed=job.seed,
        findings=findings.describe(choices, found, page, settings),
        figures=tuple(replace(item, title=item.title + choices.title_suffix) for item in shown),
        tables=page.tables,
        methods=hierarchical_methods(choices, population, subjects, settings, job.seed),
        arrays={
            "description": population.description,
            "heavy_tails": np.array([population.shape is STUDENT]),
            "draws": population.draws,
            "draw_weights": population.draw_weights,
            "trait_means": found.posteriors["traits"].mean,
            "trait_sds": found.posteriors["traits"].sd,
            "traits_alone": traits_alone,
        },
        controls={"subject": Picker("Subject", choices.subjects)},
    )


def _example() -> LotteryChoices:
    choices = draw_sample(SimulationSettings(pairs=20), Job())[0]
    return replace(choices, name="Twenty Danish pairs, simulated")


ANALYSIS = Analysis(
    HierarchicalSettings,
    estimate_hierarchical,
    views=(View("Subject", ("subject",), subject_detail),),
    examples={"hierarchical": Example(_example, HierarchicalSettings(currency="DKK"))},
)
ENTRY = Entry(
    "hierarchical",
    "Hierarchical estimation",
    "Fit the population, and let it sharpen each subject's parameters and costs.",
    takes="lotteries",
    examples={"hierarchical": "Hierarchical costs: 218 simulated subjects, 20 choices each"},
)
