"""Where a pooled fit starts: the maxima of the model without covariates, and of each group."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.cells import Answers, count_answers
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.maximiser import Maxima
from choicescope.estimation.search import climb_all, highest, make_grid, search
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

Values = Mapping[str, Floats]  # each parameter in the data's money, [start, profile]

SEARCHED_PAIRS = 1500  # the grid sees at most these, and climbs from it see all
SEARCHED_PROFILES = 8  # up to this many get a search each
CLIMBED_REGIONS = 32
# A region is climbed if it gains half as much over coin flips as the best one does, less this.
HOPE = 20.0
MOST_HILLS = 4


def values_at(model: Model, battery: Battery, points: Floats) -> Values:
    names = [*(item.name for item in model.parameters), "mu"]
    return dict(zip(names, model.estimates(battery, points), strict=True))


class Hills:
    """`overall` holds the highest distinct maxima for all choices together, best first.

    Each of `groupings` gives every choice a profile. One search serves them all.
    """

    def __init__(
        self,
        model: Model,
        battery: Battery,
        answers: Answers,
        job: Job,
        groupings: Sequence[Ints] = (),
    ) -> None:
        self.model = model
        few = [x for x in groupings if 0 < x.max() < SEARCHED_PROFILES]
        battery, rows, pair = _thinned(model, battery, answers.pair)
        counts = [
            count_answers(pair, x[rows], answers.second[rows], (len(battery), x.max() + 1))
            for x in [np.zeros_like(answers.pair), *few]
        ]
        maxima = _climbed(Likelihood(model, battery, np.ascontiguousarray(np.dstack(counts)), job))

        order = np.argsort(-maxima.value[0], kind="stable")
        gains = maxima.value[0, order] + math.log(2) * len(pair)  # over coin flips
        worthy = np.r_[True, (np.diff(gains) < -1e-3) & (gains[1:] > gains[0] / 2 - 1)]
        tops = maxima.point[:, 0, order[worthy][:MOST_HILLS], None]
        self.overall = values_at(model, battery, tops)
        ends = np.cumsum([x.shape[2] for x in counts])
        parts = np.split(highest(maxima).point[:, None], ends, axis=2)[1:-1]
        self._each = [
            (x, values_at(model, battery, own)) for x, own in zip(few, parts, strict=True)
        ]

    def of_each(self, profile: Ints) -> Values | None:
        """One start, with each profile at its own maximum, if that grouping was searched."""
        return next((values for searched, values in self._each if searched is profile), None)


def _thinned(model: Model, battery: Battery, pair: Ints) -> tuple[Battery, Ints | slice, Ints]:
    """The battery to search, the choices that are in it, and their pairs there."""
    if len(battery) <= SEARCHED_PAIRS:
        return battery, slice(None), pair
    # The most often answered, and among equals an even spread by the golden ratio.
    weight = np.bincount(pair) + np.arange(len(battery)) * 0.6180339887 % 1
    pairs = np.sort(np.argsort(-weight)[:SEARCHED_PAIRS])
    rows = np.flatnonzero(np.isin(pair, pairs))
    thinned = model.battery(battery.pairs.only(pairs), battery.wealth)
    return thinned, rows, np.searchsorted(pairs, pair[rows])


def _climbed(likelihood: Likelihood) -> Maxima:
    """Many people's choices together have a smooth likelihood, for which one grid is enough,
    unless the model itself makes it rough."""
    model, battery, counts = likelihood.model, likelihood.battery, likelihood.counts
    if model.trembles or model.kink(battery) is not None:
        return search(likelihood, race=False)
    grid = make_grid(model, battery, likelihood.job)
    scores = grid.scores(counts, likelihood.job)
    gains = scores.max(axis=2) + math.log(2) * counts.sum(axis=(0, 1))[:, None]
    hopeful = (gains > gains.max(axis=1, keepdims=True) / 2 - HOPE).sum(axis=1).max()
    starts = grid.starts(scores, int(np.clip(hopeful, 1, CLIMBED_REGIONS)))
    return climb_all(likelihood, starts, 1e-8)
