"""Revealed preference: its relations, the axioms' violations, and Afriat's CCEI.

Arrays hold many cases, each one chooser's [choice, good]. Prices are scaled so that each choice
costs 1. Time grows with the square of a case's choices, and nothing is found by bisection.
"""

from typing import NamedTuple

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.orum.domains import TIE

WEAK, STRICT = 1, 2  # a bundle cost just what was spent on another, or less
STRIP = 64  # columns transposed at a time, so that they stay in the cache


class Verdicts(NamedTuple):
    """Each field has a value a case."""

    warp: Ints
    sarp: Ints
    garp: Ints
    ccei: Floats
    critical: Ints  # a choice whose strict preference starts the worst cycle, or -1


def per_spending(prices: Floats, bundles: Floats) -> Floats:
    scaled: Floats = prices / np.einsum("...g,...g->...", prices, bundles)[..., None]
    return scaled


@kernel
def relations(prices: Floats, bundles: Floats, efficiency: float) -> Ints:
    """[case, j, k]: how j is directly revealed preferred to k, with that share of j's budget."""
    cases, size, goods = bundles.shape
    related = np.empty((cases, size, size), dtype=np.int8)
    cost = np.empty(size)
    for case in range(cases):
        amounts = bundles[case].T.copy()
        for j in range(size):
            cost[:] = 0.0
            for good in range(goods):
                price = prices[case, j, good]
                for k in range(size):
                    cost[k] += price * amounts[good, k]
            for k in range(size):
                related[case, j, k] = int(cost[k] <= efficiency + TIE) + (
                    cost[k] < efficiency - TIE
                )
            related[case, j, j] = 0
    return related


def conflicts(related: Ints) -> Bools:
    """The pairs that violate GARP by themselves."""
    both = np.empty(related.shape, dtype=bool)
    for start in range(0, related.shape[-1], STRIP):
        strip = slice(start, start + STRIP)
        back = related[..., strip].copy().swapaxes(-1, -2)
        both[..., strip, :] = related[..., strip, :] + back >= WEAK + STRICT
    return both


@kernel
def components(related: Ints) -> Ints:
    """Labels shared by the choices that are revealed preferred to one another (Tarjan, 1972)."""
    size = len(related)
    label, low = np.full(size, -1, dtype=np.int32), np.full(size, size, dtype=np.int32)
    place, cursor = np.full(size, -1), np.zeros(size, dtype=np.int64)
    path, waiting = np.empty(size, dtype=np.int64), np.empty(size, dtype=np.int64)
    unseen, held = np.ones(size, dtype=np.int8), 0
    for start in range(size):
        path[0], depth = start, int(unseen[start])
        while depth:
            j = path[depth - 1]
            if unseen[j]:
                unseen[j], place[j], low[j], waiting[held] = 0, held, held, j
                held += 1
            k = cursor[j]
            while k < size and not related[j, k] * unseen[k]:
                k += 1
            cursor[j] = k
            if k < size:
                path[depth] = k
                depth += 1
                continue
            depth -= 1
            lowest = low[j]
            for k in range(size):
                lowest = min(lowest, low[k] + size * (related[j, k] == 0))
            low[j] = lowest
            while lowest == place[j] and held > lowest:
                held -= 1
                label[waiting[held]], low[waiting[held]] = j, size
    return label


def judge(prices: Floats, bundles: Floats, related: Ints) -> Verdicts:
    return Verdicts(*_judge(prices, bundles, related))


@kernel
def _judge(prices: Floats, bundles: Floats, related: Ints) -> tuple[Ints, Ints, Ints, Floats, Ints]:
    """A direct preference is contradicted through some chain if its ends share a component."""
    cases, size, _ = bundles.shape
    warp, sarp, garp = np.zeros((3, cases), dtype=np.int64)
    ccei, critical = np.ones(cases), np.full(cases, -1)
    for case in range(cases):
        price, bundle, edges = prices[case], bundles[case], related[case]
        label = components(edges)
        for j in range(size):
            strict = ties = mutual = 0
            for k in range(size):
                strict += (label[j] == label[k]) & (edges[j, k] == STRICT)
                ties += (label[j] == label[k]) & (edges[j, k] == WEAK)
            for k in range(j if strict else 0):
                mutual += (edges[j, k] == STRICT) & (edges[k, j] != 0)
            for k in range(size if ties else 0):
                if edges[j, k] == WEAK and label[j] == label[k] and _differ(price, bundle, j, k):
                    sarp[case] += 1
                    mutual += k < j and edges[k, j] != 0
            warp[case] += mutual
            sarp[case] += strict
            garp[case] += strict
            if strict:
                critical[case] = j
        if garp[case]:
            ccei[case], critical[case] = _efficiency(price, bundle, edges, label, critical[case])
    return warp, sarp, garp, ccei, critical


@kernel
def _differ(prices: Floats, bundles: Floats, j: int, k: int) -> bool:
    gap = 0.0
    for good in range(bundles.shape[1]):
        gap = max(gap, prices[j, good] * abs(bundles[j, good] - bundles[k, good]))
    return gap > TIE


@kernel
def _efficiency(
    prices: Floats, bundles: Floats, related: Ints, label: Ints, critical: int
) -> tuple[float, int]:
    """The least, over cycles, of the cycle's dearest step, and the choice that takes that step.

    One depth-first search follows the steps cheaper than the best cycle so far, and cuts each
    cycle that it closes at the dearest step. As the bar only falls, a dead end stays dead.
    """
    size, goods = bundles.shape
    best = 1.0
    cursor, place = np.zeros(size, dtype=np.int64), np.full(size, -1)
    path, step = np.empty(size, dtype=np.int64), np.empty(size)
    for start in range(size):
        path[0], place[start], depth = start, 0, 1
        while depth:
            j = path[depth - 1]
            k, cost = cursor[j], 0.0
            while k < size:
                if (related[j, k] == STRICT) & (label[j] == label[k]) & (cursor[k] < size):
                    cost = 0.0
                    for good in range(goods):
                        cost += prices[j, good] * bundles[k, good]
                    if cost < best:
                        break
                k += 1
            cursor[j], step[depth - 1] = k, cost
            if k == size:
                place[j] = -1
                depth -= 1
            elif place[k] < 0:
                path[depth], place[k] = k, depth
                depth += 1
            else:
                dearest = place[k] + int(np.argmax(step[place[k] : depth]))
                if step[dearest] < best:
                    best, critical = step[dearest], path[dearest]
                while depth > dearest + 1:
                    depth -= 1
                    place[path[depth]] = -1
    return best, critical
