"""Houtman-Maks for two goods, where it is always exact and quick.

With two goods, choices that violate GARP include a pair that does. Point each such pair from
the flatter budget to the steeper: the flatter one's bundle lies to the left of where the lines
cross, and the other's to the right, so the arrows are transitive. The largest consistent set is
then a largest antichain, and by Dilworth's and König's theorems the number of choices outside it
is the size of a maximum matching of the arrows' tails to their heads.
"""

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.consistency.relations import conflicts


def fewest_of_two_goods(prices: Floats, related: Ints) -> Bools:
    """[case, choice]: a smallest set to remove."""
    slopes = prices[..., 0] / prices[..., 1]
    arrows = conflicts(related)
    arrows &= slopes[:, :, None] < slopes[:, None, :]
    return _outside_antichain(arrows)


@kernel
def _outside_antichain(arrows: Bools) -> Bools:
    """Each round grows a tree of alternating paths from every unmatched tail."""
    cases, size, _ = arrows.shape
    removed = np.ones((cases, size), dtype=np.bool_)
    head_of, tail_of, parent, root, queue = np.empty((5, size), dtype=np.int64)
    for case in range(cases):
        head_of[:], tail_of[:] = -1, -1
        grown, length = True, 0
        while grown:
            grown, length, at = False, 0, 0
            for tail in range(size):
                parent[tail] = -1
                if head_of[tail] < 0:
                    queue[length], root[tail] = tail, tail
                    length += 1
            while at < length:
                tail = queue[at]
                at += 1
                if head_of[root[tail]] >= 0:
                    continue
                for head in range(size):
                    if not arrows[case, tail, head] & (parent[head] < 0):
                        continue
                    parent[head] = tail
                    if tail_of[head] >= 0:
                        queue[length], root[tail_of[head]] = tail_of[head], root[tail]
                        length += 1
                        continue
                    free, grown = head, True
                    while free >= 0:
                        tail_of[free] = tail = parent[free]
                        head_of[tail], free = free, head_of[tail]
                    break
        for tail in queue[:length]:
            removed[case, tail] = parent[tail] >= 0
    return removed
