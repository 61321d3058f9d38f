"""DDoR, AWC and RWC: equations 2 to 8 of Alekseev, Harrison, Lau and Ross (2019)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from choicescope.arrays import Floats, Ints, kernel
from choicescope.estimation.multinomial import Multinomial
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

TIE = 1e-12  # a shortfall below this share of the menu's largest prize is a tie


@dataclass(frozen=True)
class CostRule:
    """The variants of the paper's sections 2.2 and 2.3."""

    alphas: ArrayLike
    actual: bool = False  # rationalize the choices made, not those that the model expects
    unbounded: bool = False  # AWC is epsilon itself, not capped at each stake
    step: float = 0.0  # raise epsilon in steps this long and interpolate; 0 is the limit of that


@dataclass(frozen=True, eq=False)
class Costs:
    ddor: Floats  # [fit]
    epsilon: Floats  # [alpha, fit], as are the two below
    awc: Floats
    rwc: Floats


@dataclass(frozen=True, eq=False)
class Stakes:
    """All that costs depend on, for menus of any size. A pair has one worse alternative."""

    shortfall: Floats  # [fit, alternative]: how far its certainty equivalent is below the best
    mass: Floats  # [fit, alternative]: its share of all choices; 0 if it ties with the best
    stake: Floats  # [fit, menu]: the largest shortfall in the menu
    share: Floats  # [fit, menu]: the menu's share of all choices

    @classmethod
    def of(cls, shortfall: Floats, mass: Floats, stake: Floats, share: Floats) -> "Stakes":
        """From [alternative, fit] and [menu, fit] arrays, and each menu's share.

        The alternatives are put in order of rising shortfall, which `costs` relies on.
        """
        rows = np.ascontiguousarray(shortfall.T)
        ordered = _in_order(rows, np.ascontiguousarray(mass), np.argsort(rows, axis=1))
        menus = rows if stake is shortfall else np.ascontiguousarray(stake.T)
        return cls(*ordered, menus, np.tile(share, (len(rows), 1)))

    def costs(self, rule: CostRule) -> Costs:
        alphas = np.array(rule.alphas, dtype=float, ndmin=1)
        ddor, epsilon = _epsilons(self.shortfall, self.mass, alphas, float(rule.step))
        awc, rwc = _averages(epsilon, self.stake, self.share)
        return Costs(ddor, epsilon, epsilon if rule.unbounded else awc, rwc)

    def rationalized(self) -> Floats:
        """rho(epsilon), with epsilon at each shortfall in turn."""
        return np.asarray(1 - self.mass.sum(axis=1, keepdims=True) + self.mass.cumsum(axis=1))


def find_stakes(
    model: Model,
    battery: Battery,
    point: Floats,
    repeats: ArrayLike = 1,
    counts: Floats | None = None,
) -> Stakes:
    """Under each column of `point`, with each pair or menu answered `repeats` times.

    With `counts`, those choices take the place of the model's probabilities.
    """
    equivalents = model.certainty_equivalents(battery, point)
    first, second = battery.pairs.sides.T
    menus, ties = battery.pairs.menus, TIE * battery.top_prizes[:, None]
    made = np.broadcast_to(repeats, len(battery if menus is None else menus)).astype(float)
    total, odds = made.sum(), model.odds(battery, point)
    if menus is None:
        gap = equivalents[second] - equivalents[first]
        stake = shortfall = np.abs(gap)
        shortfall *= (shortfall > ties) & ~battery.tied[:, None]
        if counts is None:
            worse = np.exp(-np.abs(odds))
            worse *= made[:, None] / (1 + worse)
        else:
            worse = np.where(gap > 0, *counts.astype(float))
    else:
        rule, own = Multinomial(battery), equivalents[second]
        shortfall = np.maximum.reduceat(own, menus).repeat(rule.sizes, axis=0) - own
        shortfall *= shortfall > ties
        stake = np.maximum.reduceat(shortfall, menus)
        worse = (
            rule.chances(odds) * made.repeat(rule.sizes)[:, None] if counts is None else counts[0]
        )
    return Stakes.of(shortfall, worse / total, stake, made / total)


@kernel
def _in_order(shortfalls: Floats, masses: Floats, order: Ints) -> tuple[Floats, Floats]:
    shortfall, mass = np.empty_like(shortfalls), np.empty_like(shortfalls)
    for fit in range(len(shortfalls)):
        for place in range(shortfalls.shape[1]):
            which = np.uint64(order[fit, place])
            shortfall[fit, place] = shortfalls[fit, which]
            mass[fit, place] = masses[which, fit] if shortfalls[fit, which] > 0 else 0.0
    return shortfall, mass


@kernel
def _epsilons(
    shortfall: Floats, mass: Floats, alphas: Floats, step: float
) -> tuple[Floats, Floats]:
    fits, count = shortfall.shape
    ddor, epsilon = np.empty(fits), np.zeros((len(alphas), fits))
    lost = np.zeros(count + 1)  # 1 - rho, while epsilon is below the shortfall in that place
    for fit in range(fits):
        for place in range(count - 1, -1, -1):
            lost[place] = lost[place + 1] + mass[fit, place]
        ddor[fit] = 1 - lost[0]
        for target in range(len(alphas)):
            # `lost` falls, so this counts the alternatives that epsilon must cover.
            covered, allowed = 0, 1 - alphas[target]
            for place in range(count):
                covered += lost[place] > allowed + 1e-13
            if not covered:
                continue
            epsilon[target, fit] = shortfall[fit, covered - 1]
            if step > 0:
                # The first step at which rho reaches alpha, and the step before it.
                end = step * np.ceil(epsilon[target, fit] / step * (1 - 1e-12))
                low = high = 0
                for place in range(count):
                    low += shortfall[fit, place] * (1 - 1e-12) <= end - step
                    high += shortfall[fit, place] * (1 - 1e-12) <= end
                epsilon[target, fit] = end - step * (allowed - lost[high]) / (
                    lost[low] - lost[high]
                )
    return ddor, epsilon


@kernel
def _averages(epsilon: Floats, stake: Floats, share: Floats) -> tuple[Floats, Floats]:
    awc, rwc = np.zeros_like(epsilon), np.zeros_like(epsilon)
    inverse = np.empty(stake.shape[1])
    for fit in range(len(stake)):
        stakes, shares = stake[fit], share[fit]
        for menu in range(len(stakes)):
            inverse[menu] = 1 / max(stakes[menu], 1e-150)
        for target in range(len(epsilon)):
            allowed, absolute, relative = epsilon[target, fit], 0.0, 0.0
            for menu in range(len(stakes)):
                absolute += shares[menu] * min(allowed, stakes[menu])
                relative += shares[menu] * min(allowed * inverse[menu], 1.0)
            awc[target, fit], rwc[target, fit] = absolute, min(relative, 1.0)
    return awc, rwc
