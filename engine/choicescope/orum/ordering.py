"""Steps 1 and 2 for budgets: order the states, the menus, and the choices in each menu."""

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import BudgetChoices, significant
from choicescope.errors import DataError
from choicescope.orum.applications import APPLICATIONS
from choicescope.orum.domains import FAIR, TIE, BudgetDomain, Risk
from choicescope.orum.grids import common_step, grid_note, menu_grids, off_grid
from choicescope.orum.heaps import Heaps, Scale, find_heaps
from choicescope.orum.rounding import payout_units, position_units
from choicescope.orum.sample import COARSE_UNITS, Menus, Sample


@dataclass(frozen=True, eq=False)
class Ordered(Generic[Menus]):
    sample: Sample[Menus]
    swapped: Bools | None = None  # the budgets whose states are the other way round in the data
    off_grid: int = 0  # choices that are not a whole number of their menu's tokens
    notes: tuple[str, ...] = ()  # how the data were read
    doubts: tuple[str, ...] = ()
    heaped: Heaps[Menus] | None = None  # found, and not yet allowed for

    def rounded(self, always: bool) -> "Ordered[Menus]":
        """With any heaps read as rounding: `always`, or else if they are universal."""
        if not self.heaped or not (always or self.heaped.universal):
            return self
        sample, step = self.heaped.sample, self.heaped.step
        note = f"Choices heap on multiples of {step}, so each is read as the nearest multiple."
        return replace(self, sample=sample, notes=(note,), heaped=None)


def order_budgets(
    choices: BudgetChoices, domain_name: str, tokens: int = 0
) -> Ordered[BudgetDomain]:
    """`tokens` stands in where the data give none.

    Nothing that is returned depends on the order of rows, or under risk on that of the states.
    """
    kind = APPLICATIONS[domain_name].domain
    assert issubclass(kind, BudgetDomain)
    _check(choices, kind)
    rows = np.flatnonzero(choices.answered)
    _, first, menu = np.unique(choices.menu[rows], return_index=True, return_inverse=True)
    domain, swapped = _domain(choices, rows[first], kind)
    chosen = np.where(swapped[menu, None], choices.bundles[rows, ::-1], choices.bundles[rows])
    spent = chosen * domain.prices[menu]
    position = spent[:, 1] / spent.sum(axis=1)
    subject = choices.subject[rows]

    steps = choices.tokens[rows[first]]
    units = payout_units(chosen, swapped[menu])
    error = (units * domain.prices[menu]).max(axis=1) / 2
    found = not tokens and not steps.any()
    if found:
        steps = menu_grids(menu, position, error, _payout_grids(choices, rows, first))
    else:
        steps = np.where(steps > 0, steps, tokens)
    unit = position_units(units[first], domain.prices)
    by_unit = np.isclose(steps[:, None] * units[first] * domain.prices, 1).any(axis=1).all()
    if found and by_unit and np.ptp(steps) and steps.max() > COARSE_UNITS:
        steps = np.zeros_like(steps)  # they only restate the rounding of payouts

    # Mirrored menus are alike once their states are ordered. Names or choices break the tie.
    fingerprint = np.bincount(menu, np.round(position * 2**20) * (subject % 997 + 1))
    tie = choices.menu[rows[first]] if choices.menus_named else fingerprint
    keys = [tie, steps, *significant(domain.prices).T, significant(domain.slope)]
    order = np.lexsort(keys)[:: 1 if isinstance(domain, Risk) else -1]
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
        unit=unit[order],
        menu=menu[by],
        subject=subject[by],
        position=position[by],
        chosen=chosen[by],
    )
    notes = grid_note(sample, error[by]) if found else ()
    strays = 0 if found else off_grid(sample)
    equal = np.abs(sample.chosen[:, 0] - sample.chosen[:, 1]) <= TIE * sample.chosen[:, 0]
    heaped = find_heaps(sample, _scales(sample, units[first][order], swapped[order]), equal)
    ordered = Ordered(sample, swapped=swapped[order], off_grid=strays, notes=notes, heaped=heaped)
    return ordered if tokens else ordered.rounded(always=False)


def _payout_grids(choices: BudgetChoices, rows: Ints, first: Ints) -> list[Ints]:
    """Each menu's steps, if one payout moves by the same amount in all of them."""
    payouts = choices.bundles[rows]
    if not (payouts > 0).all(axis=1).any():
        return []
    most = choices.income[rows[first], None] / choices.prices[rows[first]]
    grids = [
        np.rint(ends / step).astype(np.int64)
        for amounts, ends in zip(payouts.T, most.T, strict=True)
        if (step := common_step(np.r_[amounts, ends], ends.max()))
    ]
    # One number for all menus has to pass the test of chance, like any other.
    return sorted(filter(np.ptp, grids), key=np.sum)


def _scales(sample: Sample[BudgetDomain], units: Floats, swapped: Bools) -> list[Scale]:
    """A round number may be of tokens, of either payout as the data have it, or a percentage."""
    most, none = 1 / sample.domain.prices, np.zeros(len(units))
    tokens = np.round(sample.position * sample.tokens[sample.menu])
    scales = [Scale("{} tokens", tokens, none, 1.0 * sample.tokens)] if sample.tokens.all() else []
    for column in (1, 0):
        second = swapped != bool(column)
        length = np.where(second, most[:, 1], -most[:, 0])
        unit = np.where(second, units[:, 1], units[:, 0])
        payouts = np.where(second[sample.menu], sample.chosen[:, 1], sample.chosen[:, 0])
        scales.append(Scale(f"{{}} in x{column + 1}", payouts, (-length).clip(0), length, unit))
    percent = Scale("{}% of the budget", 100 * sample.position, none, none + 100, 100 * sample.unit)
    return [*scales, percent]


def _check(choices: BudgetChoices, kind: type[BudgetDomain]) -> None:
    if choices.goods != 2:
        raise DataError(
            f"{choices.name} has {choices.goods} goods. Ordered random utility needs two, so that "
            "each menu is a line."
        )
    if not choices.answered.any():
        raise DataError(f"{choices.name} has no choices: columns x1 and x2 are empty.")
    if issubclass(kind, Risk) and choices.probabilities is None:
        raise DataError(
            f"{choices.name} has no column prob1, which choices under risk need. Add the "
            "probability of state 1, or choose the domain altruism."
        )


def _domain(
    choices: BudgetChoices, rows: Ints, kind: type[BudgetDomain]
) -> tuple[BudgetDomain, Bools]:
    prices = choices.prices[rows] / choices.income[rows, None]
    if not issubclass(kind, Risk) or choices.probabilities is None:
        return kind(prices), np.zeros(len(rows), dtype=bool)
    chances = choices.probabilities[rows]
    excess = np.log(Risk(prices, chances).slope)
    swapped = np.where(np.abs(excess) > np.log1p(FAIR), excess < 0, prices[:, 0] > prices[:, 1])
    prices, chances = (np.where(swapped[:, None], v[:, ::-1], v) for v in (prices, chances))
    # 1 - (1 - p) is not quite p, and the last bit must not depend on which state came first.
    return kind(prices, np.round(chances, 14)), swapped
