"""The fewest choices that break every one of some known cycles, by branch and bound."""

import numpy as np

from choicescope.arrays import Bools, Ints, kernel
from choicescope.jobs import Job

OPEN, KEPT, REMOVED = 0, 1, 2
SLICE = 50_000_000  # steps between looks at whether the job was cancelled


def smallest_hit(
    pairs: Bools, members: Ints, lengths: Ints, known: Bools, floor: int, allowance: int, job: Job
) -> tuple[Bools, int, int]:
    """Improve on `known`: the best set found, a lower bound of at least `floor`, and the work.

    The set has a member of each of `pairs[j, k]`, and of each cycle laid end to end in `members`.
    """
    size = len(pairs)
    best, ends = known.copy(), np.concatenate([[0], np.cumsum(lengths)])
    states, floors = np.zeros((size + 1, size), dtype=np.int8), np.full(size + 1, floor)
    pending, work = 1, 0
    while pending and (not work or work < allowance):
        job.check()
        steps = min(SLICE, allowance - work)
        pending, steps = _search(pairs, members, ends, best, states, floors, pending, steps)
        work += steps
    return best, int(floors[:pending].min(initial=best.sum())), work


@kernel
def _search(
    pairs: Bools,
    members: Ints,
    ends: Ints,
    best: Bools,
    states: Ints,
    floors: Ints,
    pending: int,
    allowance: int,
) -> tuple[int, int]:
    """Work down the stack of `states`, each with a lower bound in `floors`."""
    work, record = 0, best.sum()
    while pending and (not work or work < allowance):
        pending -= 1
        state = states[pending]
        work += 1
        if floors[pending] >= record:
            continue
        free, degree, tangled, steps = _settle(pairs, members, ends, state, allowance - work)
        work += steps
        floor = (state == REMOVED).sum() + _bound(pairs, members, ends, state, free, degree)
        floor = max(floor, floors[pending])
        if floor >= record or tangled[-1]:
            continue
        if not len(free):
            best[:] = state == REMOVED
            record = best.sum()
            continue
        pivot = free[np.argmax(2 * degree + tangled[free])]
        states[pending + 1] = state
        states[pending + 1, pivot], state[pivot] = REMOVED, KEPT
        state[free[pairs[pivot][free]]] = REMOVED
        floors[pending : pending + 2] = floor
        pending += 2
    return pending, work


@kernel
def _settle(
    pairs: Bools, members: Ints, ends: Ints, state: Ints, allowance: int
) -> tuple[Ints, Ints, Ints, int]:
    """Make the decisions that cannot be wrong.

    Returns the open choices, their open rivals' numbers, every choice's unbroken cycles with last
    the number that are wholly kept, and the work.
    """
    work = 0
    while True:
        changed = False
        tangled = np.zeros(len(state) + 1, dtype=np.int64)
        for cycle in range(len(ends) - 1):
            undecided, last, broken = 0, -1, False
            for at in range(ends[cycle], ends[cycle + 1]):
                broken |= state[members[at]] == REMOVED
                if state[members[at]] == OPEN:
                    undecided, last = undecided + 1, members[at]
            if broken:
                continue
            if undecided == 1:
                state[last], changed = REMOVED, True
            tangled[-1] += undecided == 0
            for at in range(ends[cycle], ends[cycle + 1]):
                tangled[members[at]] += 1
        free = np.flatnonzero(state == OPEN)
        degree, rivals = np.zeros_like(free), np.empty_like(free)
        work += 2 * (len(members) + len(free) ** 2) + 10 * len(state)
        for place, j in enumerate(free):
            if state[j] != OPEN:
                continue
            count = 0
            for k in free:
                rivals[count] = k
                count += pairs[j, k] & (state[k] == OPEN)
            degree[place] = count
            if tangled[j] or work > allowance:
                continue
            if not count:
                state[j], changed = KEPT, True
            # A rival that conflicts with all of j's other rivals can always give way to j.
            for k in rivals[:count]:
                for other in rivals[:count]:
                    work += 1
                    if other != k and not pairs[k, other] and state[other] == OPEN:
                        break
                else:
                    state[k], changed = REMOVED, True
        if not changed:
            return free, degree, tangled, work


@kernel
def _bound(pairs: Bools, members: Ints, ends: Ints, state: Ints, free: Ints, degree: Ints) -> int:
    """Of choices all in conflict, all but one must go; of a cycle among the rest, one."""
    used, bound = state == REMOVED, 0
    order, clique = free[np.argsort(degree, kind="mergesort")], np.empty_like(free)
    for place, j in enumerate(order):
        if used[j]:
            continue
        count = 0
        for k in order[place + 1 :]:
            if used[k] or not pairs[j, k]:
                continue
            for other in clique[:count]:
                if not pairs[k, other]:
                    break
            else:
                clique[count], used[j], used[k] = k, True, True
                count += 1
        bound += count
    for cycle in range(len(ends) - 1):
        for at in range(ends[cycle], ends[cycle + 1]):
            if used[members[at]]:
                break
        else:
            bound += 1
            for at in range(ends[cycle], ends[cycle + 1]):
                used[members[at]] = state[members[at]] == OPEN
    return bound
