"""The Houtman-Maks index: the fewest choices to remove for GARP to hold."""

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.consistency.cycles import admit
from choicescope.consistency.hitting import smallest_hit
from choicescope.consistency.matching import fewest_of_two_goods
from choicescope.consistency.relations import components, conflicts
from choicescope.jobs import Job

FIRST_PASS = 1_000_000_000  # steps for the first upper bound, whatever the effort


def houtman_maks(prices: Floats, related: Ints, effort: int, job: Job) -> tuple[Ints, Bools]:
    """Each case's lower bound, and [case, choice]: choices without which GARP holds.

    The index is settled where their number equals the bound. With more than two goods the problem
    is NP-hard, and the search takes about `effort` steps a choice at most.
    """
    if prices.shape[-1] == 2:
        removed = fewest_of_two_goods(prices, related)
        return removed.sum(axis=1), removed
    lowest, removed = np.zeros(len(related), dtype=np.int64), np.zeros(related.shape[:2], bool)
    for case, edges in enumerate(related):
        label, allowance = components(edges), effort * len(edges)
        sizes = np.bincount(label)
        for part in sorted(np.flatnonzero(sizes > 1), key=lambda part: sizes[part]):
            inside = np.flatnonzero(label == part)
            among = edges[inside].take(inside, axis=1)
            floor, removed[case, inside], work = _search(among, allowance, job)
            lowest[case] += floor
            allowance -= work
    return lowest, removed


def _search(related: Ints, allowance: int, job: Job) -> tuple[int, Bools, int]:
    """Breaking the cycles known so far gives a lower bound, and shows up more of them."""
    pairs = conflicts(related)
    order = np.argsort(pairs.sum(axis=1), kind="stable")
    best, members, lengths, _ = admit(related, order, FIRST_PASS)
    floor = work = 0
    while floor < best.sum() and (not work or work < allowance):
        hit, floor, steps = smallest_hit(
            pairs, members, lengths, best, floor, allowance - work, job
        )
        work += steps
        if hit.sum() < best.sum():
            turns = order[np.argsort(hit[order], kind="stable")]
            removed, more, their_lengths, steps = admit(related, turns, FIRST_PASS)
            members, lengths = np.append(members, more), np.append(lengths, their_lengths)
            best = min(best, removed, key=np.count_nonzero)
            work += steps
    return floor, best, work
