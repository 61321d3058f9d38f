"""Finding the cycles that violate GARP."""

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.consistency.relations import STRICT, WEAK, conflicts, relations


def worst_cycle(prices: Floats, bundles: Floats, related: Ints, ccei: float, start: int) -> Ints:
    """A cycle that sets the CCEI and starts strictly: a pair, or the shortest from `start`."""
    steps = relations(prices[None], bundles[None], ccei)[0]
    np.minimum(steps, WEAK, out=steps)
    steps *= related
    pairs = conflicts(steps)
    if pairs.any():
        pair = np.array(divmod(int(pairs.argmax()), len(steps)))
        return pair if steps[pair[0], pair[1]] == STRICT else pair[::-1]
    steps[start, steps[start] == WEAK] = 0
    return _shortest_cycle(steps, start, np.delete(np.arange(len(steps)), start))[0]


@kernel
def _shortest_cycle(related: Ints, start: int, others: Ints) -> tuple[Ints, int]:
    """A violating cycle through `start` and some `others`, or none; and the steps of work done.

    The search is breadth first. It may reach a choice twice: by ties alone, then strictly.
    """
    count = len(others)
    reached = np.zeros(count, dtype=np.int8)
    queue = np.empty((2 * count + 1, 3), dtype=np.int64)  # a choice, how and whence it was reached
    queue[0, 0], queue[0, 1], queue[0, 2] = start, WEAK, -1
    head, tail = 0, 1
    while head < tail:
        j, so_far = queue[head, 0], queue[head, 1]
        for place in range(count):
            k = others[place]
            strength = max(so_far, related[j, k]) * (related[j, k] != 0)
            if strength <= reached[place]:
                continue
            reached[place] = strength
            queue[tail, 0], queue[tail, 1], queue[tail, 2] = k, strength, head
            if related[k, start] and max(strength, related[k, start]) == STRICT:
                cycle = []
                while tail >= 0:
                    cycle.append(queue[tail, 0])
                    tail = queue[tail, 2]
                return np.array(cycle[::-1]), (head + 1) * count
            tail += 1
        head += 1
    return np.empty(0, dtype=np.int64), head * count


@kernel
def admit(related: Ints, order: Ints, allowance: int) -> tuple[Bools, Ints, Ints, int]:
    """Keep each choice in turn unless it closes a violating cycle, or the allowance is spent.

    Returns those left out, the cycles of three or more end to end, their lengths, and the work.
    """
    removed = np.ones(len(order), dtype=np.bool_)
    kept, lengths = np.empty_like(order), np.empty_like(order)
    members = [order[0] for _ in range(0)]
    held = cycles = work = 0
    for j in order:
        if work > allowance:
            break
        cycle, steps = _shortest_cycle(related, j, kept[:held])
        work += steps
        if not len(cycle):
            kept[held], removed[j] = j, False
            held += 1
        elif len(cycle) > 2:
            members.extend(cycle)
            lengths[cycles] = len(cycle)
            cycles += 1
    return removed, np.array(members), lengths[:cycles], work
