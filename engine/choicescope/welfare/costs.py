"""DDoR, AWC and RWC: equations 5 to 8 of Alekseev, Harrison, Lau and Ross (2019)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from choicescope.arrays import Floats, Ints, kernel
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model

TIE = 1e-12  # a stake below this share of the pair's largest prize is a tie


@dataclass(frozen=True, eq=False)
class Costs:
    ddor: Floats  # [fit]
    epsilon: Floats  # [alpha, fit], as are the two below
    awc: Floats
    rwc: Floats


@dataclass(frozen=True, eq=False)
class Stakes:
    """All that costs depend on. Each array is [fit, pair], with pairs in order of rising stake."""

    stake: Floats  # the gap between the two certainty equivalents
    slip: Floats  # the chance of choosing the worse lottery
    share: Floats  # the pair's share of all choices

    def costs(self, alphas: ArrayLike) -> Costs:
        targets = np.array(alphas, dtype=float, ndmin=1)
        ddor, found = _costs(self.stake, self.slip, self.share, targets)
        return Costs(ddor, *found)

    def rationalized(self) -> Floats:
        """rho(epsilon), with epsilon at each stake in turn."""
        lost = self.slip * self.share
        return np.asarray(1 - lost.sum(axis=1, keepdims=True) + lost.cumsum(axis=1))


def find_stakes(model: Model, battery: Battery, point: Floats, repeats: ArrayLike = 1) -> Stakes:
    """The stakes under each column of `point`. Each pair was answered `repeats` times."""
    equivalents = model.certainty_equivalents(battery, point)
    tails = np.abs(model.log_odds(battery, point)[-1])
    np.exp(np.negative(tails, out=tails), out=tails)
    ties = np.where(battery.tied, np.inf, TIE * battery.top_prizes)
    stakes = _gaps(equivalents, battery.pairs.sides, ties)
    shares = np.broadcast_to(repeats, len(battery)).astype(float)
    return Stakes(*_in_order(stakes, np.argsort(stakes, axis=1), tails, shares / shares.sum()))


@kernel
def _gaps(equivalents: Floats, sides: Ints, ties: Floats) -> Floats:
    """[fit, pair], with 0 for a gap below its pair's value in `ties`."""
    gaps = np.empty((equivalents.shape[1], len(sides)))
    for pair in range(len(sides)):
        first, second = equivalents[sides[pair, 0]], equivalents[sides[pair, 1]]
        for fit in range(len(gaps)):
            gap = abs(second[fit] - first[fit])
            gaps[fit, pair] = gap if gap > ties[pair] else 0.0
    return gaps


@kernel
def _in_order(
    stakes: Floats, order: Ints, tails: Floats, shares: Floats
) -> tuple[Floats, Floats, Floats]:
    stake, slip, share = np.empty_like(stakes), np.empty_like(stakes), np.empty_like(stakes)
    for fit in range(len(stakes)):
        for place in range(len(shares)):
            pair = np.uint64(order[fit, place])
            stake[fit, place], share[fit, place] = stakes[fit, pair], shares[pair]
            tail = tails[pair, fit]
            slip[fit, place] = tail / (1 + tail) if stakes[fit, pair] > 0 else 0.0
    return stake, slip, share


@kernel
def _costs(stake: Floats, slip: Floats, share: Floats, alphas: Floats) -> tuple[Floats, Floats]:
    fits, pairs = stake.shape
    ddor, found = np.empty(fits), np.zeros((3, len(alphas), fits))
    # For epsilon at the stake in each place: sums over the pairs from that place up, or below it.
    lost, weight, inverse = np.zeros(pairs + 1), np.zeros(pairs + 1), np.zeros(pairs + 1)
    below = np.zeros(pairs + 1)
    for fit in range(fits):
        stakes, slips, shares = stake[fit], slip[fit], share[fit]
        for place in range(pairs):
            below[place + 1] = below[place] + shares[place] * stakes[place]
            down = pairs - 1 - place
            lost[down] = lost[down + 1] + shares[down] * slips[down]
            weight[down] = weight[down + 1] + shares[down]
            inverse[down] = inverse[down + 1] + shares[down] / max(stakes[down], 1e-300)
        ddor[fit] = 1 - lost[0]
        for target in range(len(alphas)):
            # `lost` falls, so this counts the pairs that epsilon must cover.
            covered, allowed = 0, 1 - alphas[target] + 1e-13
            for place in range(pairs):
                covered += lost[place] > allowed
            if covered:
                epsilon = stakes[covered - 1]
                found[0, target, fit] = epsilon
                found[1, target, fit] = below[covered] + epsilon * weight[covered]
                found[2, target, fit] = min(1 - weight[covered] + epsilon * inverse[covered], 1.0)
    return ddor, found
