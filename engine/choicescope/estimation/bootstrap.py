"""Refits of redrawn choices. A subject's draws depend on the seed and their id alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.search import Grid, climb_all, effort, highest, make_grid
from choicescope.estimation.subjects import GroupFit
from choicescope.jobs import Job
from choicescope.preferences.model import Model

RESAMPLING_LABELS = {"model": "Redraw from the fitted model", "pairs": "Resample the pairs"}
DRAWS_AT_ONCE = 1000
# A draw's parameters are then within about a thousandth of a standard error of its maximum.
TOLERANCE = 1e-6


def redraw(chances: Floats, repeats: Ints, draws: int, random: np.random.Generator) -> Floats:
    """[2, pair, draw]: counts of choices, made anew with these chances of the second lottery."""
    counts = np.empty((2, len(chances), draws), dtype=np.float32)
    if repeats.max() == 1:
        counts[1] = random.random(counts.shape[1:], dtype=np.float32) < chances[:, None]
    else:
        counts[1] = random.binomial(repeats[:, None], chances[:, None], counts.shape[1:])
    np.subtract(repeats[:, None], counts[1], out=counts[0], dtype=np.float32)
    return counts


def resample(answers: Ints, draws: int, random: np.random.Generator) -> Floats:
    """[2, pair, draw]: counts of a subject's own answers [3, pair], drawn with replacement."""
    choices = np.repeat(np.arange(answers.size), answers.ravel())
    drawn = random.choice(choices, (len(choices), draws)) * draws + np.arange(draws)
    found = np.bincount(drawn.ravel(), minlength=answers.size * draws).reshape(3, -1, draws)
    return np.asarray(found[:2] + found[2] / 2, dtype=np.float32)


def refit(grids: Sequence[Grid], counts: Floats, job: Job) -> Floats:
    """[parameter, subject, draw]: the estimates from each subject's share of `counts`."""
    model, battery = grids[0].model, grids[0].battery
    starts = [
        grid.starts(grid.scores(own, job), effort(model).draw_starts)
        for grid, own in zip(grids, np.split(counts, len(grids), axis=2), strict=True)
    ]
    likelihood = Likelihood(model, battery, counts, job)
    best = highest(climb_all(likelihood, np.concatenate(starts, axis=1), TOLERANCE))
    model.silence(best.point, best.value > likelihood.perfect_above)
    return best.point.reshape(len(best.point), len(grids), -1)


def nearby_grids(model: Model, fit: GroupFit, members: Ints, job: Job) -> list[Grid]:
    """For each member, the part of the grid where their draws can have a maximum."""
    grid = make_grid(model, fit.battery)
    # Rounded for the same reason as the scores: so that the sums are exact.
    chances = np.rint(model.probabilities(fit.battery, fit.source[:, members]) * 2**20) / 2**20
    expected = np.stack([1 - chances, chances]) * fit.group.repeats[:, None]
    return [grid.around(scores) for scores in grid.scores(expected, job)]


def bootstrap(
    model: Model, fit: GroupFit, members: Ints, ids: Sequence[str], draws: int, how: str, job: Job
) -> Iterator[tuple[Floats, Floats]]:
    """Estimates [parameter, member, draw], and the counts behind them, a batch at a time."""
    grids = nearby_grids(model, fit, members, job)
    chances = model.probabilities(fit.battery, fit.source[:, members]).T
    streams = [job.random("bootstrap", ids[subject]) for subject in fit.group.subjects[members]]
    # Resampling choices that have no noise could never show any.
    from_model = fit.quiet[members] | (how == "model")
    for done in range(0, draws, DRAWS_AT_ONCE):
        count = min(DRAWS_AT_ONCE, draws - done)
        samples = [
            redraw(chances[i], fit.group.repeats, count, streams[i])
            if from_model[i]
            else resample(fit.group.answers[:, :, member], count, streams[i])
            for i, member in enumerate(members)
        ]
        counts = np.concatenate(samples, axis=2)
        yield refit(grids, counts, job), counts
