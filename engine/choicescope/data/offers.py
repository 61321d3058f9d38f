"""Menus of many lotteries, such as the splits of a budget, grouped as pairs are."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import BudgetChoices, significant
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.pairs import Group, Pairs, alike_subjects, ranked


@dataclass(frozen=True, eq=False)
class Offers:
    """For each choice that was made: its row in the data, its menu and the alternative taken.

    Menus are numbered in a canonical order, and so are the alternatives of each.
    """

    rows: Ints
    menu: Ints
    chosen: Ints
    mirrored: Bools  # the data lists this menu's alternatives the other way round
    sizes: Ints  # [menu]
    lotteries: Callable[[Ints], tuple[Floats, Floats]]  # menus -> their prizes, probabilities

    def groups(self, subject: Ints) -> list[Group]:
        """`subject` is that of each choice."""
        found = []
        for menus, subjects, own in alike_subjects(subject, self.menu):
            sizes = self.sizes[menus]
            starts = np.cumsum(sizes) - sizes
            prizes, chances = ranked(*self.lotteries(menus))
            references = _references(prizes, chances, starts, sizes)
            sides = np.column_stack([references.repeat(sizes), np.arange(sizes.sum())])
            taken = starts[np.searchsorted(menus, self.menu[own])] + self.chosen[own]
            answers = np.zeros((1, len(sides), len(subjects)), dtype=np.int32)
            np.add.at(answers[0], (taken, np.searchsorted(subjects, subject[own])), 1)
            found.append(Group(Pairs(prizes, chances, sides, starts), subjects, answers))
        return found


def _references(prizes: Floats, chances: Floats, starts: Ints, sizes: Ints) -> Ints:
    """What each menu's alternatives are set against: the nearest to its middle of those least
    likely to pay its lowest prize. Should that be ruin, all others are then finitely better or
    infinitely worse."""
    lowest = np.minimum.reduceat(prizes[:, 0], starts).repeat(sizes)
    risk = (prizes[:, 0] == lowest) * (1 - chances[:, 1:2].sum(axis=1))
    from_middle = np.abs(np.arange(len(prizes)) - (starts + sizes // 2).repeat(sizes))
    order: Ints = np.lexsort((from_middle, risk, starts.repeat(sizes)))
    return order[starts]


def discrete_offers(choices: DiscreteChoices, rows: Ints) -> Offers:
    assert choices.prizes is not None and choices.probabilities is not None
    prizes, probabilities = choices.prizes[rows], choices.probabilities[rows]
    keys = np.concatenate([prizes, probabilities], axis=2).reshape(len(rows), -1)
    _, first, menu = np.unique(keys, axis=0, return_index=True, return_inverse=True)

    def lotteries(menus: Ints) -> tuple[Floats, Floats]:
        offered = choices.offered[rows[first[menus]]] >= 0
        return prizes[first[menus]][offered], probabilities[first[menus]][offered]

    unmirrored = np.zeros(len(rows), dtype=bool)
    return Offers(
        rows, menu, choices.chosen[rows], unmirrored, choices.sizes[rows[first]], lotteries
    )


def budget_offers(choices: BudgetChoices, rows: Ints, steps: int) -> Offers:
    """Each budget on its grid of tokens, or of `steps`. A choice counts as the nearest split."""
    assert choices.probabilities is not None
    prices, chances = choices.prices[rows], choices.probabilities[rows]
    tops = choices.income[rows, None] / prices
    spent = prices * choices.bundles[rows]
    count = np.where(choices.tokens[rows] > 0, choices.tokens[rows], steps)
    chosen = np.rint(count * spent[:, 1] / spent.sum(axis=1)).astype(int)

    odds, ends = np.round(chances, 12), significant(tops)
    mirrored = (odds[:, 0] > odds[:, 1]) | ((odds[:, 0] == odds[:, 1]) & (ends[:, 0] > ends[:, 1]))
    tops, odds, ends = (np.where(mirrored[:, None], x[:, ::-1], x) for x in (tops, odds, ends))
    keys = np.column_stack([odds, ends, count])
    _, first, menu = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    exact = np.zeros((len(first), 2))
    np.maximum.at(exact, menu, tops)  # the same whichever of the equal rows comes first

    def lotteries(menus: Ints) -> tuple[Floats, Floats]:
        sizes = count[first[menus]] + 1
        shares = np.concatenate([np.arange(size) / (size - 1) for size in sizes])
        prizes = np.column_stack([1 - shares, shares]) * exact[menus].repeat(sizes, axis=0)
        return prizes, odds[first[menus]].repeat(sizes, axis=0)

    chosen = np.where(mirrored, count - chosen, chosen)
    return Offers(rows, menu, chosen, mirrored, count[first] + 1, lotteries)
