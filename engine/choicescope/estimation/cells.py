"""All subjects' choices, counted by pair and by profile: a distinct set of covariates.

Choices with one profile share their parameters, so a profile is one fit of the kernels. Profiles
are cut into blocks with few enough pairs that little is computed for pairs they never saw.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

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
    rows: Ints  # the choices, and then each one's place in a flat [pair, profile]
    places: Ints


def count_answers(pair: Ints, chooser: Ints, second: Floats, shape: tuple[int, int]) -> Floats:
    """[2, pair, chooser], as the logit rule reads them."""
    cell, size = pair * shape[1] + chooser, shape[0] * shape[1]
    seconds = np.bincount(cell, second, size)
    counts = np.array([np.bincount(cell, minlength=size) - seconds, seconds], dtype=np.float32)
    return counts.reshape(2, *shape)


def renumbered(codes: Ints) -> tuple[Ints, Ints]:
    """As np.unique with the inverse. Codes of 0 or more are counted, or hashed if far apart."""
    if codes.max() < 4 * len(codes):
        present = np.bincount(codes) > 0
        return present.nonzero()[0], (present.cumsum() - 1)[codes]
    places, distinct = pd.factorize(codes, sort=True)
    return distinct, places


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
        # Small integers are sorted by counting.
        self._rows = np.argsort(self._rank.astype(np.min_scalar_type(len(first))), kind="stable")
        self._starts = np.append(0, self.choices[self._order].cumsum())
        self.blocks = list(self._cut(0, len(self.choices)))
        self.size = sum(block.counts[0].size for block in self.blocks)

    def _cut(self, start: int, end: int) -> Iterator[Block]:
        self.job.check()
        rows = self._rows[self._starts[start] : self._starts[end]]
        pairs, pair = renumbered(self.answers.pair[rows])
        shape = (len(pairs), end - start)
        if shape[1] > 1 and shape[0] * shape[1] > np.clip(3 * len(rows), *BLOCK_CELLS):
            yield from self._cut(start, (start + end) // 2)
            yield from self._cut((start + end) // 2, end)
            return
        chooser = self._rank[rows] - start
        counts = count_answers(pair, chooser, self.answers.second[rows], shape)
        rule = Logit(_part_of(self.battery, pairs))
        yield Block(rule, self._order[start:end], counts, rows, pair * shape[1] + chooser)

    def score(
        self, model: Model, point: Floats, samples: Ints | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Values, gradients and information, for points [row, trial, profile], in that shape.

        After `without`, `samples` says on which each trial is scored.
        """
        size, trials, _ = point.shape
        found = (np.empty(point.shape[1:]), np.empty(point.shape), np.empty((size, *point.shape)))
        for block in self.blocks:
            count = len(block.profiles)
            step = max(BLOCK_CELLS[1] // (block.counts.shape[1] * count), 1)
            for part in (slice(at, at + step) for at in range(0, trials, step)):
                self.job.check()
                own = np.ascontiguousarray(point[:, part, block.profiles]).reshape(size, -1)
                odds, slopes = model.log_odds(block.rule.battery, own)
                choosers = np.arange(own.shape[1]) % count
                if samples is not None:
                    choosers += count * samples[part].repeat(count)
                scores = block.rule.score(odds, slopes, block.counts, choosers)
                for whole, values in zip(found, scores, strict=True):
                    whole[..., part, block.profiles] = values.reshape(*values.shape[:-1], -1, count)
        return found

    def by_choice(self, model: Model, point: Floats, moves: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood at a point [row, profile], and each choice's chance of the second.

        Last come the slopes of the log-odds [move, choice], along moves [row, move, profile].
        """
        loglik, found = 0.0, np.empty((1 + moves.shape[1], len(self.profile)))
        for block in self.blocks:
            self.job.check()
            rule, choosers = block.rule, np.arange(len(block.profiles))
            odds, slopes = model.log_odds(rule.battery, point.take(block.profiles, axis=1))
            loglik += rule.score(odds, slopes, block.counts, choosers)[0].sum()
            slopes = np.einsum("icp,iap->acp", slopes, moves[:, :, block.profiles])
            for whole, own in zip(found, [rule.chances(odds), *slopes], strict=True):
                whole[block.rows] = own.take(block.places)
        return float(loglik), found[0], found[1:]

    def without(self, choices: Bools) -> "Cells":
        """For `score`: samples side by side, in each of which some [sample, choice] are gone."""
        rest = copy(self)
        rest.blocks = []
        for block in self.blocks:
            _, pairs, count = block.counts.shape
            sample, gone = np.divmod(np.flatnonzero(choices.take(block.rows, 1)), len(block.rows))
            pair, chooser = np.divmod(block.places[gone], count)
            second, shape = self.answers.second[block.rows[gone]], (pairs, count * len(choices))
            own = count_answers(pair, count * sample + chooser, second, shape)
            rest.blocks.append(replace(block, counts=np.tile(block.counts, len(choices)) - own))
        return rest

    def risks_zero(self) -> Bools:
        """The profiles that ever chose the lottery more likely to pay zero."""
        risks = np.zeros(len(self.choices), bool)
        for block in self.blocks:
            risks[block.profiles] = block.rule.risks_zero(block.counts)
        return risks
