"""Steps 1 and 2 for budgets: order the states, the menus, and the choices in each menu."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import BudgetChoices, significant
from choicescope.errors import DataError
from choicescope.orum.domains import FAIR, Altruism, BudgetDomain, Risk
from choicescope.orum.sample import Menus, Sample

FINEST_GRID = 1000  # the most tokens that are recognised without being named
MOST_DECIMALS = 8
ENOUGH_TO_TELL = 50  # fewer choices could be round numbers by chance


@dataclass(frozen=True, eq=False)
class Ordered(Generic[Menus]):
    sample: Sample[Menus]
    swapped: Bools | None = None  # the budgets whose states are the other way round in the data
    off_grid: int = 0  # choices that are not a whole number of their menu's tokens
    notes: tuple[str, ...] = ()  # how the data were read
    doubts: tuple[str, ...] = ()


def order_budgets(
    choices: BudgetChoices, domain_name: str, tokens: int = 0
) -> Ordered[BudgetDomain]:
    """`tokens` stands in where the data give none.

    Nothing that is returned depends on the order of rows, or under risk on that of the states.
    """
    _check(choices, domain_name)
    rows = np.flatnonzero(choices.answered)
    _, first, menu = np.unique(choices.menu[rows], return_index=True, return_inverse=True)
    domain, swapped = _domain(choices, rows[first], domain_name)
    chosen = np.where(swapped[menu, None], choices.bundles[rows, ::-1], choices.bundles[rows])
    spent = chosen * domain.prices[menu]
    position = spent[:, 1] / spent.sum(axis=1)
    subject = choices.subject[rows]

    steps = choices.tokens[rows[first]]
    found = 0 if tokens or steps.any() else _grid(position)
    steps = np.where(steps > 0, steps, tokens or found)
    counts = position * steps[menu]

    # Mirrored menus are alike once their states are ordered. Names or choices break the tie.
    fingerprint = np.bincount(menu, np.round(position * 2**20) * (subject % 997 + 1))
    tie = choices.menu[rows[first]] if choices.menus_named else fingerprint
    keys = [tie, steps, *significant(domain.prices).T, significant(domain.slope)]
    order = np.lexsort(keys)[:: 1 if domain_name == "risk" else -1]
    names = (
        choices.labels["menu"].iloc[rows[first[order]]]
        if choices.menus_named
        else range(1, len(order) + 1)
    )
    menu = np.argsort(order)[menu]
    by = np.lexsort([subject, *chosen.T, significant(position), menu])
    sample = Sample(
        domain=domain.take(order),
        names=tuple(map(str, names)),
        tokens=steps[order],
        unit=recorded_unit(chosen) * domain.prices[order, 1],
        menu=menu[by],
        subject=subject[by],
        position=position[by],
        chosen=chosen[by],
    )
    off_grid = int((np.abs(counts - np.round(counts)) > 0.25).sum())
    notes = (f"All choices lie on a grid of {found} steps, taken as tokens.",) if found else ()
    return Ordered(sample, swapped=swapped[order], off_grid=off_grid, notes=notes)


def _check(choices: BudgetChoices, domain_name: str) -> None:
    if choices.goods != 2:
        raise DataError(
            f"{choices.name} has {choices.goods} goods. Ordered random utility needs two, so that "
            "each menu is a line."
        )
    if not choices.answered.any():
        raise DataError(f"{choices.name} has no choices: columns x1 and x2 are empty.")
    if domain_name == "risk" and choices.probabilities is None:
        raise DataError(
            f"{choices.name} has no column prob1, which choices under risk need. Add the "
            "probability of state 1, or choose the domain altruism."
        )


def _domain(choices: BudgetChoices, rows: Ints, name: str) -> tuple[BudgetDomain, Bools]:
    prices = choices.prices[rows] / choices.income[rows, None]
    if name == "altruism" or choices.probabilities is None:
        return Altruism(prices), np.zeros(len(rows), dtype=bool)
    chances = choices.probabilities[rows]
    excess = np.log(Risk(prices, chances).slope)
    swapped = np.where(np.abs(excess) > np.log1p(FAIR), excess < 0, prices[:, 0] > prices[:, 1])
    prices, chances = (np.where(swapped[:, None], v[:, ::-1], v) for v in (prices, chances))
    # 1 - (1 - p) is not quite p, and the last bit must not depend on which state came first.
    return Risk(prices, np.round(chances, 14)), swapped


def _grid(position: Floats) -> int:
    """The fewest tokens of which every choice is a whole number, or 0 if there is no such grid."""
    inside = position[(position > 0) & (position < 1)]
    values = np.unique(np.round(inside, 7))
    if len(inside) < ENOUGH_TO_TELL or not 5 <= len(values) <= 2 * FINEST_GRID:
        return 0
    grids = np.arange(2, FINEST_GRID + 1)
    counts = np.outer(grids, values)
    fits = np.abs(counts - np.round(counts)).max(axis=1) < 0.02
    return int(grids[fits.argmax()]) if fits.any() else 0


def recorded_unit(amounts: Floats) -> float:
    """0.01 if amounts were written to the cent, and so on; 0 if they were not rounded.

    Mildly risk-averse types want tiny payouts, and a rounded record shows those as corners.
    """
    if len(amounts) >= ENOUGH_TO_TELL:
        for decimals in range(MOST_DECIMALS + 1):
            if np.allclose(amounts, np.round(amounts, decimals), rtol=1e-13, atol=0):
                return 10.0**-decimals
    return 0.0
