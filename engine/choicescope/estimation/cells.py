"""All subjects' choices, counted by pair and by profile: a distinct set of covariates.

Choices with one profile share their parameters, so a profile is one fit of the kernels. Profiles
are cut into blocks with few enough pairs that little is computed for pairs they never saw.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.logit import Logit
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

# Pairs times profiles. Below the first, a call costs more than its work; above the second, a
# block leaves the cache.
BLOCK_CELLS = (4_000, 60_000)


@dataclass(frozen=True, eq=False)
class Answers:
    """A value a choice."""

    pair: Ints  # its place in the battery
    second: Floats  # the share that went to the pair's second lottery


@dataclass(frozen=True, eq=False)
class Block:
    rule: Logit
    profiles: Ints
    counts: Floats  # [2, pair, profile]
    rows: Ints  # the choices, and then each one's place in `counts`
    places: tuple[Ints, Ints]


def count_answers(pair: Ints, chooser: Ints, second: Floats, shape: tuple[int, int]) -> Floats:
    """[2, pair, chooser], as the logit rule reads them."""
    cell, size = pair * shape[1] + chooser, shape[0] * shape[1]
    counts = [np.bincount(cell, share, size).reshape(shape) for share in (1 - second, second)]
    return np.array(counts, dtype=np.float32)


def _part_of(battery: Battery, pairs: Ints) -> Battery:
    """Those pairs, with money in the whole battery's unit, so that a point means the same."""
    if len(pairs) == len(battery):
        return battery
    own = battery.pairs.only(pairs)
    return Battery(replace(own, prizes=(own.prizes + battery.wealth) / battery.unit), rescale=False)


class Cells:
    def __init__(self, battery: Battery, answers: Answers, profile: Ints, job: Job) -> None:
        self.battery, self.answers, self.profile, self.job = battery, answers, profile, job
        self.choices: Ints = np.bincount(profile)
        # Profiles with the same first pair are likely to share the others.
        first = np.full(len(self.choices), len(battery))
        np.minimum.at(first, profile, answers.pair)
        self._order = np.argsort(first, kind="stable")
        self._rank = np.argsort(self._order)[profile]
        self._rows = np.argsort(self._rank, kind="stable")
        self._starts = np.r_[0, np.cumsum(self.choices[self._order])]
        self.blocks = list(self._cut(0, len(self.choices)))
        self.size = sum(block.counts[0].size for block in self.blocks)

    def _cut(self, start: int, end: int) -> Iterator[Block]:
        self.job.check()
        rows = self._rows[self._starts[start] : self._starts[end]]
        pairs, pair = np.unique(self.answers.pair[rows], return_inverse=True)
        shape = (len(pairs), end - start)
        if shape[1] > 1 and shape[0] * shape[1] > np.clip(3 * len(rows), *BLOCK_CELLS):
            yield from self._cut(start, (start + end) // 2)
            yield from self._cut((start + end) // 2, end)
            return
        places = pair, self._rank[rows] - start
        counts = count_answers(*places, self.answers.second[rows], shape)
        rule = Logit(_part_of(self.battery, pairs))
        yield Block(rule, self._order[start:end], counts, rows, places)

    def score(self, model: Model, point: Floats) -> tuple[Floats, Floats, Floats]:
        """Values, gradients and information, for points [row, trial, profile], in that shape."""
        size, trials, _ = point.shape
        found = (np.empty(point.shape[1:]), np.empty(point.shape), np.empty((size, *point.shape)))
        for block in self.blocks:
            count = len(block.profiles)
            step = max(BLOCK_CELLS[1] // block.counts[0].size, 1)
            for part in (slice(at, at + step) for at in range(0, trials, step)):
                self.job.check()
                own = np.ascontiguousarray(point[:, part, block.profiles]).reshape(size, -1)
                odds, slopes = model.log_odds(block.rule.battery, own)
                choosers = np.arange(own.shape[1]) % count
                scores = block.rule.score(odds, slopes, block.counts, choosers)
                for whole, values in zip(found, scores, strict=True):
                    whole[..., part, block.profiles] = values.reshape(*values.shape[:-1], -1, count)
        return found

    def by_choice(self, model: Model, point: Floats) -> tuple[Floats, Floats]:
        """At a point [row, profile]: each choice's log-odds, and their slopes [row, choice]."""
        odds, slopes = np.empty(len(self.profile)), np.empty((len(point), len(self.profile)))
        for block in self.blocks:
            self.job.check()
            own = model.log_odds(block.rule.battery, point.take(block.profiles, axis=1))
            odds[block.rows], slopes[:, block.rows] = own[0][block.places], own[1][:, *block.places]
        return odds, slopes

    def risks_zero(self) -> Bools:
        """The profiles that ever chose the lottery more likely to pay zero."""
        risks = np.zeros(len(self.choices), bool)
        for block in self.blocks:
            risks[block.profiles] = block.rule.risks_zero(block.counts)
        return risks
