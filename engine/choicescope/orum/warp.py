"""The Weak Axiom of Revealed Preference, for one choice from each menu."""

import numpy as np

from choicescope.arrays import Floats, Ints, kernel
from choicescope.orum.domains import TIE


@kernel
def _saved(bundles: Floats, prices: Floats, j: int, k: int) -> float:
    first = (bundles[j, 0] - bundles[k, 0]) * prices[j, 0]
    second = (bundles[j, 1] - bundles[k, 1]) * prices[j, 1]
    differs = max(abs(first), abs(second)) > 100 * TIE
    return max(first + second, 0.0) if differs and first + second >= -TIE else -np.inf


@kernel
def _savings(bundles: Floats, prices: Floats) -> Floats:
    saved = np.empty((len(prices), len(prices)))
    for j in range(len(prices)):
        for k in range(len(prices)):
            saved[j, k] = _saved(bundles, prices, j, k)
    return saved


def savings(bundles: Floats, prices: Floats) -> Floats:
    """[j, k]: the share of j's income left over if k's bundle is bought there.

    It is -∞ where the bundle is the same as j's own, or costs too much.
    """
    return _savings(_plain(bundles), _plain(prices))


def worst_pairs(bundles: Floats, prices: Floats) -> tuple[Ints, Floats]:
    """For each case of bundles[case, menu, good], its worst pair in conflict, or -1s.

    The severity is the share of income that must go for the conflict to end.
    """
    return _worst_pairs(_plain(bundles), _plain(prices))


def _plain(values: Floats) -> Floats:
    """In the one layout for which the kernels are compiled."""
    return np.require(values, float, ["C", "W"])


@kernel
def _worst_pairs(bundles: Floats, prices: Floats) -> tuple[Ints, Floats]:
    """Where menus differ in size, one quantile differs from the last in only a menu or two. So
    only their pairs are judged again, unless the worst pair was among them."""
    cases, menus, _ = bundles.shape
    pairs, severity = np.full((cases, 2), -1, dtype=np.int64), np.zeros(cases)
    moved = np.ones(menus, dtype=np.bool_)
    worst, low, high = -np.inf, -1, -1
    for case in range(cases):
        now = bundles[case]
        for j in range(menus if case else 0):
            before = bundles[case - 1, j]
            moved[j] = now[j, 0] != before[0] or now[j, 1] != before[1]
        if low >= 0 and (moved[low] or moved[high]):
            moved[:] = True
            worst, low, high = -np.inf, -1, -1
        for j in range(menus):
            for k in range(menus if moved[j] else 0):
                if k < j and moved[k]:
                    continue
                both = min(_saved(now, prices, j, k), _saved(now, prices, k, j))
                if both > worst or (both == worst and (min(j, k), max(j, k)) < (low, high)):
                    worst, low, high = both, min(j, k), max(j, k)
        pairs[case, 0], pairs[case, 1] = low, high
        severity[case] = worst if worst > TIE else 0.0
    return pairs, severity
