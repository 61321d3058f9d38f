"""Where a pooled fit starts: the maxima of the model without covariates."""

import math
from collections.abc import Mapping

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.cells import Answers, count_answers
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.maximiser import Maxima
from choicescope.estimation.search import climb_all, make_grid, search
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

Values = Mapping[str, Floats]  # each parameter in the data's money, [start, profile]

SEARCHED_PAIRS = 1500  # the grid sees at most these, and climbs from it see all
CLIMBED_REGIONS = 32
MOST_HILLS = 4


class Hills:
    """`overall` holds the highest distinct maxima for all choices together, best first."""

    def __init__(self, model: Model, battery: Battery, answers: Answers, job: Job) -> None:
        self.model, self.job = model, job
        self._rows: Ints | slice = slice(None)
        self._battery, self._pair = battery, answers.pair
        if len(battery) > SEARCHED_PAIRS:
            # The most often answered, and among equals an even spread by the golden ratio.
            weight = np.bincount(answers.pair) + np.arange(len(battery)) * 0.6180339887 % 1
            pairs = np.sort(np.argsort(-weight)[:SEARCHED_PAIRS])
            self._battery = model.battery(battery.pairs.only(pairs), battery.wealth)
            self._rows = np.flatnonzero(np.isin(answers.pair, pairs))
            self._pair = np.searchsorted(pairs, answers.pair[self._rows])
        self._second = answers.second[self._rows]
        # Many people's choices together have a smooth likelihood, for which one grid is enough,
        # unless the model itself makes it rough.
        rough = model.trembles or model.kink(self._battery) is not None
        self._grid = None if rough else make_grid(model, self._battery, job)

        maxima = self._maxima(np.zeros_like(self._pair))
        order = np.argsort(-maxima.value[0], kind="stable")
        gains = maxima.value[0, order] + math.log(2) * len(self._pair)  # over coin flips
        worthy = np.r_[True, (np.diff(gains) < -1e-3) & (gains[1:] > gains[0] / 2 - 1)]
        self.overall = self._values(maxima.point[:, 0, order[worthy][:MOST_HILLS], None])

    def of_each(self, profile: Ints) -> Values:
        """One start, with each profile at its own maximum."""
        maxima = self._maxima(profile[self._rows], int(profile.max()) + 1)
        best = maxima.value.argmax(axis=1)
        return self._values(maxima.point[:, np.arange(len(best)), best][:, None])

    def _maxima(self, chooser: Ints, count: int = 1) -> Maxima:
        counts = count_answers(self._pair, chooser, self._second, (len(self._battery), count))
        likelihood = Likelihood(self.model, self._battery, counts, self.job)
        if (grid := self._grid) is None:
            return search(likelihood)
        starts = grid.starts(grid.scores(counts, self.job), min(len(grid.rows), CLIMBED_REGIONS))
        return climb_all(likelihood, starts, 1e-8)

    def _values(self, points: Floats) -> Values:
        names = [*(item.name for item in self.model.parameters), "mu"]
        return dict(zip(names, self.model.estimates(self._battery, points), strict=True))
