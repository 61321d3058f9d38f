"""Lottery pairs in one canonical form, and subjects grouped by the pairs that they answered.

Nothing here depends on the order of rows or slots, on left and right, or on the currency.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.lotteries import LotteryChoices


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs in sorted order. In each, the lottery that sorts first is the first."""

    prizes: Floats  # [lottery, slot]: distinct and rising, then infinity in unused slots
    chances: Floats  # [lottery, slot]: of that prize or better; 0 in unused slots
    sides: Ints  # [pair, 2]: the first and the second lottery
    # For menus of many alternatives: the row where each starts. A pair is then one alternative,
    # second, against a reference that the whole menu shares.
    menus: Ints | None = None

    def only(self, pairs: Ints) -> "Pairs":
        used, sides = np.unique(self.sides[pairs], return_inverse=True)
        return Pairs(self.prizes[used], self.chances[used], sides.reshape(-1, 2))


@dataclass(frozen=True, eq=False)
class Group:
    """Subjects who answered the same pairs, each pair equally often."""

    pairs: Pairs
    subjects: Ints
    answers: Ints  # [3, pair, subject]: how often they chose the first, the second, or neither
    # For menus it is [1, alternative, subject].

    @property
    def counts(self) -> Floats:
        return as_counts(self.answers)

    @property
    def repeats(self) -> Ints:
        """How often each pair, or each menu, was answered."""
        made: Ints = self.answers[:, :, 0].sum(axis=0)
        return made if self.pairs.menus is None else np.add.reduceat(made, self.pairs.menus)

    def only(self, members: Ints | Bools | slice) -> "Group":
        return replace(self, subjects=self.subjects[members], answers=self.answers[:, :, members])

    def split(self, size: int) -> list["Group"]:
        return [self.only(slice(at, at + size)) for at in range(0, len(self.subjects), size)]


def as_counts(answers: Ints) -> Floats:
    """The choices of each side, with indifference counting half to each."""
    return np.ascontiguousarray(answers[:2] + answers[2:].sum(axis=0) / 2, dtype=np.float32)


def canonical_pairs(prizes: Floats, probabilities: Floats) -> tuple[Pairs, Ints, Bools]:
    """From [row, side, slot] arrays: the pairs, each row's pair, and whether its sides swapped."""
    count, _, slots = prizes.shape
    # Most rows repeat. A weighted sum brings equal ones together far sooner than a full sort, and
    # any repeat that it misses is merged below.
    parts = prizes.reshape(count, -1), probabilities.reshape(count, -1)
    weights = np.sin(np.arange(1, 4 * slots + 1)).reshape(2, -1)
    sums = np.einsum("rc,c->r", parts[0], weights[0]) + np.einsum("rc,c->r", parts[1], weights[1])
    codes, distinct = pd.factorize(sums)  # and small integers are sorted by counting
    order = np.argsort(codes.astype(np.min_scalar_type(len(distinct))), kind="stable")
    first, kind = _runs(order, *parts)
    both = ranked(prizes[first].reshape(-1, slots), probabilities[first].reshape(-1, slots))
    lotteries, lottery = _distinct(np.hstack(both))
    sides = lottery.reshape(-1, 2)
    distinct, pair = _distinct(np.sort(sides, axis=1))
    pairs = Pairs(lotteries[:, :slots], lotteries[:, slots:], distinct)
    return pairs, pair[kind], (sides[:, 0] > sides[:, 1])[kind]


def _distinct(rows: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """As np.unique by rows, with the inverse, which is several times slower."""
    first, kind = _runs(np.lexsort(rows.T[::-1]), rows)
    return rows[first], kind


def _runs(order: Ints, *tables: NDArray[Any]) -> tuple[Ints, Ints]:
    """Of runs of equal rows in that order: the first row of each, and each row's run."""
    starts = np.arange(len(order)) == 0
    for table in tables:
        rows = table.take(order, axis=0)
        starts[1 + np.flatnonzero(rows[1:] != rows[:-1]) // rows.shape[1]] = True
    run = np.empty_like(order)
    run[order] = np.cumsum(starts) - 1
    return order[starts], run


def ranked(prizes: Floats, probabilities: Floats) -> tuple[Floats, Floats]:
    """[lottery, slot] arrays as `Pairs` holds them."""

    def rising(prizes: Floats, values: Floats) -> tuple[Floats, Floats]:
        order = np.arange(len(prizes))[:, None], np.argsort(prizes, axis=1, kind="stable")
        return prizes[order], values[order]

    # Single precision and subtraction leave traces, which would break ties or pass for outcomes.
    typed = np.round(probabilities, 4)
    probabilities = np.where(np.abs(probabilities - typed) < 1e-7, typed, probabilities)
    prizes, probabilities = rising(np.where(probabilities > 0, prizes, np.inf), probabilities)
    chances = np.cumsum(probabilities[:, ::-1], axis=1)[:, ::-1]
    chances = np.round(chances / chances[:, :1], 13)
    repeated = np.zeros(prizes.shape, bool)
    repeated[:, 1:] = prizes[:, 1:] == prizes[:, :-1]
    return rising(np.where(repeated, np.inf, prizes), np.where(repeated, 0.0, chances))


def group_subjects(choices: LotteryChoices, only: int | None = None) -> list[Group]:
    """Group all subjects, or `only` that one. A subject with no choice at all is in no group."""
    rows = ~np.isnan(choices.right)
    if only is not None:
        rows &= choices.subject == only
    if not rows.any():
        return []
    pairs, pair, swapped = canonical_pairs(choices.prizes[rows], choices.probabilities[rows])
    right = choices.right[rows]
    answer = np.where(right == 0.5, 2, (right == 1) != swapped)
    subject, groups = choices.subject[rows], []
    for battery, subjects, own in alike_subjects(subject, pair):
        answers = np.zeros((3, len(battery), len(subjects)), dtype=np.int32)
        places = np.searchsorted(battery, pair[own]), np.searchsorted(subjects, subject[own])
        np.add.at(answers, (answer[own], *places), 1)
        groups.append(Group(pairs.only(battery), subjects, answers))
    return groups


def alike_subjects(subject: Ints, task: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """From each choice's subject and task: sets of tasks, who answered each, and in which rows."""
    width, order = int(task.max()) + 1, np.argsort(subject, kind="stable")
    rows = np.split(order, np.cumsum(np.bincount(subject))[:-1])
    cells, repeats = np.unique(subject * width + task, return_counts=True)
    subject, task = np.divmod(cells, width)
    answered, alike = np.column_stack([task, repeats]), defaultdict(list)
    for own in np.split(np.arange(len(cells)), np.flatnonzero(np.diff(subject)) + 1):
        alike[answered[own].tobytes()].append(own)
    for same in alike.values():
        members = subject[[own[0] for own in same]]
        yield task[same[0]], members, np.concatenate([rows[place] for place in members])
