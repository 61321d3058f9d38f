"""Cross-validation: how well each fit predicts choices that it has not seen."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from choicescope.analyses.hierarchical.settings import HierarchicalSettings
from choicescope.arrays import Floats
from choicescope.data.pairs import Group
from choicescope.estimation.cloud import Batch, blocks, scatter
from choicescope.estimation.hierarchical import Population, fit_population
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.population import points_at
from choicescope.estimation.search import highest, search
from choicescope.estimation.shapes import SHAPES
from choicescope.jobs import Job
from choicescope.preferences.model import Model
from choicescope.results import Column, Table
from choicescope.welfare.posterior import weigh

LEAST_CHANCE = 0.01  # in the log score: a fit alone often calls a choice impossible
SCORES = {"brier": "Brier score", "log_score": "Log score", "hit_rate": "Share right"}
STAGE = "Predicting held-out choices"


def held_out_scores(
    groups: list[Group], ids: tuple[str, ...], settings: HierarchicalSettings, job: Job
) -> Floats:
    """[score, fit, subject]: sums over each subject's choices, each predicted from other folds."""
    model, folds = settings.choice_model(), []
    for group in groups:
        streams = (job.random("folds", ids[place]) for place in group.subjects)
        orders = [random.permutation(len(group.repeats)) for random in streams]
        folds.append(np.transpose(orders) % settings.folds)
    # For each group, the chance of the second lottery by [fit, pair, subject]. The last is a coin.
    chances = [np.full((3, *fold.shape), 0.5) for fold in folds]
    for turn in range(settings.folds):
        seen = [
            replace(group, answers=group.answers * (fold != turn))
            for group, fold in zip(groups, folds, strict=True)
        ]
        population = fit_population(
            model, seen, settings.wealth, job, SHAPES.get(settings.population)
        )
        expected = job.map(partial(_expected, model, population, job), population.batches, STAGE)
        by_chooser = [row for rows in expected for row in rows]
        alone = job.map(partial(_alone, model, settings.wealth, job), seen, STAGE)
        for group, fold, own, fitted in zip(groups, folds, chances, alone, strict=True):
            pooled = np.transpose([by_chooser[i] for i in population.chooser[group.subjects]])
            np.copyto(own[:2], [pooled, fitted], where=fold == turn)
    return np.concatenate(list(map(_scores, groups, chances)), axis=2)


def prediction_table(scores: Floats, groups: list[Group], folds: int) -> Table:
    made = np.concatenate([group.counts.sum(axis=(0, 1), dtype=float) for group in groups])
    means = scores.sum(axis=2) / made.sum()
    frame = pd.DataFrame({"fit": ["hierarchical", "alone", "coin"]})
    columns = {"fit": Column("Fit")}
    for (name, label), own, mean in zip(SCORES.items(), scores, means, strict=True):
        frame[name], columns[name] = mean, Column(label, digits=4)
        if name != "hit_rate":
            gap = mean[1:] - mean[0]
            spread = (own[1:] - own[0] - gap[:, None] * made).std(axis=1, ddof=1)
            frame[f"{name}_gap"] = [np.nan, *gap]
            frame[f"{name}_gap_se"] = [np.nan, *(spread * np.sqrt(len(made)) / made.sum())]
            columns[f"{name}_gap"] = Column("Gap", digits=2, error=f"{name}_gap_se")
            columns[f"{name}_gap_se"] = Column("SE", digits=2)
    note = (
        f"Each subject's pairs are dealt into {folds} folds, and each fold is predicted "
        "from the rest. The Brier score is the mean squared error of the predicted chance: lower "
        f"is better. The log score counts no chance as under {LEAST_CHANCE:.0%}: higher is "
        "better, and that floor spares the fit alone, which can call a choice impossible. A gap is "
        "the row's score less the hierarchical fit's, with an error clustered by subject."
    )
    return Table("prediction", "Prediction of held-out choices", frame, columns, (note,))


def _expected(model: Model, population: Population, job: Job, batch: Batch) -> Floats:
    """[chooser, pair]: the posterior mean of the chance of the second lottery."""
    count = max(1024, 128 * len(batch.copies))
    cloud = scatter(
        model, batch, population.shape, population.description, count, job, "prediction"
    )
    weights = weigh(cloud, population.draws, population.draw_weights, job)
    point = points_at(model, batch.battery, cloud.traits)
    parts = blocks(batch.battery, point.shape[1])
    terms = [weights[:, at] @ model.probabilities(batch.battery, point[:, at]).T for at in parts]
    return np.asarray(np.sum(terms, axis=0))


def _alone(model: Model, wealth: float, job: Job, group: Group) -> Floats:
    """[pair, subject]. With no choices left to fit, a subject is a coin."""
    battery = model.battery(group.pairs, wealth)
    points = [
        highest(search(Likelihood(model, battery, part.counts, job))).point
        for part in group.split(64)
    ]
    chances = model.probabilities(battery, np.hstack(points))
    return np.where(group.answers.any(axis=(0, 1)), chances, 0.5)


def _scores(group: Group, second: Floats) -> Floats:
    """[Brier or log score or hits, fit, subject]: sums over each subject's choices."""
    given = np.stack([1 - second, second], axis=1)  # to each answer
    each = [
        (1 - given) ** 2,
        np.log(np.maximum(given, LEAST_CHANCE)),
        np.sign(given - 0.5) / 2 + 0.5,
    ]
    return np.asarray((np.array(each) * group.counts).sum(axis=(2, 3)))
