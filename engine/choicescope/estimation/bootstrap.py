"""Refits of redrawn choices. A subject's draws depend on the seed and their id alone."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.data.pairs import as_counts
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.multinomial import choice_rule
from choicescope.estimation.search import Grid, climb_all, effort, highest, make_grid
from choicescope.estimation.subjects import GroupFit
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

RESAMPLING_LABELS = {"model": "Redraw from the fitted model", "pairs": "Resample the pairs"}
DRAWS_AT_ONCE = 1000
BATCH_CELLS = 2_000_000  # pairs times draws of one subject in memory
# A climb this rough ends with an unchecked step, which leaves it within about a hundredth of a
# standard error of the maximum.
ROUGH = 2e-3


def resample(answers: Ints, draws: int, random: np.random.Generator) -> Floats:
    """Counts, a draw on the last axis, of one subject's answers drawn with replacement."""
    choices = np.repeat(np.arange(answers.size), answers.ravel())
    drawn = random.choice(choices, (len(choices), draws)) * draws + np.arange(draws)
    found = np.bincount(drawn.ravel(), minlength=answers.size * draws)
    return as_counts(found.reshape(*answers.shape, draws))


def refit(model: Model, battery: Battery, starts: Floats, counts: Floats, job: Job) -> Floats:
    """[parameter, draw]: the estimates from these counts, given starts [parameter, draw, start]."""
    likelihood = Likelihood(model, battery, counts, job)
    best = highest(climb_all(likelihood, starts, ROUGH, race=True, leap=True))
    model.silence(best.point, best.value > likelihood.perfect_above)
    return best.point


def starter(model: Model, fit: GroupFit, members: Ints, job: Job) -> Callable[[Floats], Floats]:
    """A function from the members' draws, side by side and equally many each, to their starts."""
    if fit.battery.pairs.menus is not None:
        # A choice among many says so much that a draw's maximum lies on the fit's own hill.
        own = fit.source[:, members, None]
        return lambda counts: own.repeat(counts.shape[2] // len(members), axis=1)
    grids, count = _nearby_grids(model, fit, members, job), effort(model).draw_starts

    def starts(counts: Floats) -> Floats:
        shares = zip(grids, np.split(counts, len(grids), axis=2), strict=True)
        return np.hstack([grid.starts(grid.scores(own, job), count) for grid, own in shares])

    return starts


def _nearby_grids(model: Model, fit: GroupFit, members: Ints, job: Job) -> list[Grid]:
    """For each member, the part of the grid where their draws can have a maximum."""
    grid = make_grid(model, fit.battery, job)
    # Rounded for the same reason as the scores: so that the sums are exact.
    chances = np.rint(model.probabilities(fit.battery, fit.source[:, members]) * 2**20) / 2**20
    expected = np.stack([1 - chances, chances]) * fit.group.repeats[:, None]
    return [grid.around(scores) for scores in grid.scores(expected, job)]


def bootstrap(
    model: Model, fit: GroupFit, members: Ints, ids: Sequence[str], draws: int, how: str, job: Job
) -> Iterator[tuple[Floats, Floats]]:
    """Estimates [parameter, member, draw], and the counts behind them, a batch at a time."""
    starts, rule = starter(model, fit, members, job), choice_rule(fit.battery)
    chances = rule.chances(model.odds(fit.battery, fit.source[:, members])).T
    streams = [job.random("bootstrap", ids[subject]) for subject in fit.group.subjects[members]]
    # Resampling choices that have no noise could never show any.
    from_model = fit.quiet[members] | (how == "model")
    at_once = min(DRAWS_AT_ONCE, BATCH_CELLS // len(fit.battery))
    for done in range(0, draws, at_once):
        count = min(at_once, draws - done)
        samples = [
            rule.redraw(chances[i], fit.group.repeats, count, streams[i])
            if from_model[i]
            else resample(fit.group.answers[:, :, member], count, streams[i])
            for i, member in enumerate(members)
        ]
        counts = np.concatenate(samples, axis=2)
        points = refit(model, fit.battery, starts(counts), counts, job)
        yield points.reshape(len(points), len(members), count), counts
