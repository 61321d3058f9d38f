"""Step 5: the types of all menus merged, with no assumption on their distribution."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints, kernel

ROUNDS = 60


@dataclass(frozen=True, eq=False)
class Pooled:
    """A distribution function, known at `bounds`."""

    bounds: Floats  # finite and rising
    shares: Floats

    def __call__(self, types: Floats) -> Floats:
        inside = np.interp(types, self.bounds, self.shares, left=0)
        return np.where(types == np.inf, 1.0, inside)


def pool(low: Floats, high: Floats, counts: Ints) -> Pooled:
    """Turnbull's estimate from ranges of types. For exact types it is the empirical CDF."""
    bounds, places = np.unique(np.r_[low, high], return_inverse=True)
    last = places[len(low) :]
    first = np.minimum(places[: len(low)] + 1, last)
    rounds = ROUNDS if (first < last).any() else 1
    shares = _self_consistent(first, last, counts / counts.sum(), len(bounds), rounds)
    finite = np.isfinite(bounds)
    return Pooled(bounds[finite], np.minimum(shares[finite], 1))


@kernel
def _self_consistent(first: Ints, last: Ints, weights: Floats, size: int, rounds: int) -> Floats:
    """EM: share each range's weight among the pieces in it, as the last estimate would."""
    mass, below, change = np.full(size, 1 / size), np.zeros(size + 1), np.zeros(size + 1)
    for _ in range(rounds):
        below[1:], change[:] = np.cumsum(mass), 0.0
        for at in range(len(first)):
            claim = weights[at] / (below[last[at] + 1] - below[first[at]])
            change[first[at]] += claim
            change[last[at] + 1] -= claim
        mass *= np.maximum(np.cumsum(change)[:-1], 0.0)
    return np.cumsum(mass / mass.sum())
