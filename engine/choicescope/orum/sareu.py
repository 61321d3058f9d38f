"""The Strong Axiom of Revealed Expected Utility, as a search for negative cycles.

Menu j has an edge to menu k when one of its payouts is above one of k's. The edge's weight is
the least of cost[k, u] - cost[j, s] over such payouts s and u. An increasing, concave utility
explains the choices exactly when no cycle's weights sum below zero.
"""

import numpy as np

from choicescope.arrays import Floats, Ints, kernel
from choicescope.orum.domains import TIE

SLACK = 1e-9  # an edge's allowance, so that a cycle of weight zero is not negative by rounding

# Each class of utilities: the slack, and by what share a payout must exceed another for an edge.
UTILITIES = {"concave": (SLACK, TIE), "strict": (-SLACK, TIE), "smooth": (SLACK, -TIE)}


def edge_options(payouts: Floats, costs: Floats, utility: str = "concave") -> Floats:
    """[j's state, k's state, j, k]: the weight offered to edge j to k, or ∞ if there is none."""
    own, other = np.s_[:, None, :, None], np.s_[None, :, None, :]
    payouts, costs = payouts.T.copy(), costs.T.copy()
    above = payouts[own] * (1 - UTILITIES[utility][1]) > payouts[other]
    return np.where(above, costs[other] - costs[own], np.inf)


def worst_cycles(payouts: Floats, costs: Floats, utility: str = "concave") -> tuple[Ints, Floats]:
    """For each case of payouts[case, menu, state], its cycle of least mean weight if negative.

    Cycles are padded with -1. The severity is Echenique, Imai and Saito's minimal e.
    """
    slack, tie = UTILITIES[utility]
    cycles, means = _cycles(payouts * (1 - tie), payouts, costs, slack, True)
    return cycles, np.where(means < -SLACK, np.expm1(-means), 0.0)


def sure_cycles(low: Floats, high: Floats, costs: Floats) -> Ints:
    """For each case, a negative cycle that holds for all payouts between `low` and `high`."""
    return _cycles(low * (1 - TIE), high, costs, SLACK, False)[0]


@kernel
def _cycles(
    low: Floats, high: Floats, costs: Floats, slack: float, lightest: bool
) -> tuple[Ints, Floats]:
    """Bellman-Ford, where one sweep down the sorted payouts relaxes all the edges.

    For the lightest cycle, every edge is raised just enough to clear the last cycle found.
    """
    cases, menus, _ = low.shape
    cycles = np.full((cases, menus), -1, dtype=np.int16)
    means = np.zeros(cases)
    cost = costs.ravel()
    level, weight = np.empty(menus), np.empty(menus)
    before, seen = np.empty(menus, dtype=np.int64), np.empty(menus, dtype=np.int64)
    for case in range(cases):
        floors, ceilings = low[case].ravel(), high[case].ravel()
        sources, targets = np.argsort(-floors), np.argsort(-ceilings)
        raised = slack
        level[:], before[:] = 0.0, -1
        changed = True
        while changed:
            changed = False
            best, source, at = np.inf, -1, 0
            for target in targets:
                while at < 2 * menus and floors[sources[at]] > ceilings[target]:
                    offer = level[sources[at] // 2] - cost[sources[at]]
                    if offer < best:
                        best, source = offer, sources[at]
                    at += 1
                menu = target // 2
                if best + cost[target] + raised < level[menu]:
                    level[menu] = best + cost[target] + raised
                    before[menu], weight[menu] = source // 2, cost[target] - cost[source]
                    changed = True
            member = _on_a_cycle(before, seen)
            if member < 0:
                continue
            length, total, menu = 1, weight[member], before[member]
            while menu != member:
                length, total, menu = length + 1, total + weight[menu], before[menu]
            cycles[case] = -1
            for place in range(length - 1, -1, -1):
                cycles[case, place], menu = menu, before[menu]
            means[case] = total / length
            raised = SLACK - means[case]
            level[:], before[:] = 0.0, -1
            changed = lightest
    return cycles, means


@kernel
def _on_a_cycle(before: Ints, seen: Ints) -> int:
    """A menu that leads back to itself, or -1."""
    seen[:] = -1
    for start in range(len(before)):
        menu = start
        while menu >= 0 and seen[menu] < 0:
            seen[menu], menu = start, before[menu]
        if menu >= 0 and seen[menu] == start:
            return menu
    return -1
