"""A set of pairs laid out for speed: each prize and each chance once, and sums that use them.

Every rank-dependent value is a sum of terms (w[a] - w[b]) * (u[c] - u[d]), whatever the
families behind the weights w and the utilities u. One kernel therefore serves all models.
"""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats, Ints, kernel
from choicescope.data.budgets import significant
from choicescope.data.pairs import Pairs

NO_PRIZE = -1  # in place of d, for a term that takes u[c] whole


@dataclass(frozen=True, eq=False)
class Sums:
    ends: Ints  # for each sum, one past its last term
    terms: Ints  # [term, 4]: a, b, c, d


class Battery:
    """Money is measured in the largest prize, so that the currency cannot affect a fit.

    `prizes` rise, and always hold 0. Gains are weighted from the best down, and losses from the
    worst up.
    """

    def __init__(self, pairs: Pairs, wealth: float = 0.0, rescale: bool = True) -> None:
        self.pairs, self.wealth = pairs, wealth
        used = np.isfinite(pairs.prizes)
        sizes = np.where(used, np.abs(pairs.prizes + wealth), 0).max(axis=1)
        self.top_prizes: Floats = sizes[pairs.sides].max(axis=1)
        largest = float(sizes.max()) or 1.0
        self.unit, self.top = (largest, 1.0) if rescale else (1.0, largest)
        # Rounding removes the traces that a change of currency leaves in the last bits.
        scaled = significant((pairs.prizes[used] + wealth) / self.unit, bits=40)
        # Noise is measured against the span of the positive prizes, so there must be two.
        padding = [0.0] if len(np.unique(scaled[scaled > 0])) > 1 else [0, self.top / 2, self.top]
        self.prizes: Floats = np.union1d(scaled, padding)
        zero = int(np.searchsorted(self.prizes, 0))
        self.has_losses = zero > 0
        complements = np.round(1 - pairs.chances, 13) if self.has_losses else 0.0
        self.chances: Floats = np.union1d(np.union1d(pairs.chances, complements), [0.0, 1.0])
        # For a chance of a prize or better: the chance of anything worse.
        worse = np.searchsorted(self.chances, np.round(1 - self.chances, 13) - 1e-14)

        prize = np.full(used.shape, len(self.prizes))
        prize[used] = np.searchsorted(self.prizes, scaled)
        chance = np.searchsorted(self.chances, pairs.chances)
        better = np.column_stack([chance[:, 1:], np.zeros(len(chance), int)])
        ranks = np.where(prize < zero, [worse[better], worse[chance]], [chance, better])
        self.lotteries = _sums(used, *ranks, prize, np.full_like(prize, NO_PRIZE))
        self.pays_zero: Bools = prize[:, 0] == zero
        self.mixed = bool(((prize[:, 0] < zero) & (used & (prize > zero)).any(axis=1)).any())

        # U(second) - U(first) is summed over the steps between the pair's prizes. Steps that
        # both reach with the same chance drop out, so common consequences cancel exactly.
        own = prize[pairs.sides].reshape(len(pairs.sides), -1)
        steps = np.sort(np.column_stack([own, np.full(len(own), zero)]), axis=1)
        upper, lower = steps[:, 1:], steps[:, :-1]
        first, second = (
            np.where(prize[side][:, None] >= upper[:, :, None], chance[side][:, None], 0).max(2)
            for side in pairs.sides.T
        )
        counts = (upper > lower) & _differ(self.chances[first], self.chances[second])
        ranks = np.where(upper <= zero, [worse[first], worse[second]], [second, first])
        self.differences = _sums(counts, *ranks, upper, lower)
        self.tied: Bools = counts.sum(axis=1) == 0
        # +1 where the second lottery is less likely to pay zero, -1 where the first is.
        from_zero = counts & (lower == 0) & (not self.has_losses)
        self.safer: Ints = (np.sign(second - first) * from_zero).sum(axis=1)

        best, worst = np.where(own < len(self.prizes), own, 0).max(axis=1), own.min(axis=1)
        if pairs.menus is not None:
            sizes = np.diff(pairs.menus, append=len(best))
            best = np.maximum.reduceat(best, pairs.menus).repeat(sizes)
            worst = np.minimum.reduceat(worst, pairs.menus).repeat(sizes)
        certain = np.full_like(best, len(self.chances) - 1)
        ends = np.array([certain, np.zeros_like(best), best, worst])[:, :, None]
        self.spans = _sums(np.ones((len(best), 1), dtype=bool), *ends)  # u(best) - u(worst)

    def __len__(self) -> int:
        return len(self.tied)


def _differ(one: Floats, other: Floats) -> Bools:
    """Probabilities are only recorded to about five digits, and Stata's to single precision."""
    size = np.minimum(np.maximum(one, other), 100 * (1 - np.minimum(one, other)))
    return np.asarray(np.abs(one - other) > 1e-5 * size)


def _sums(keep: Bools, *columns: Ints) -> Sums:
    terms = np.column_stack([column[keep] for column in columns]).astype(np.int32)
    return Sums(np.cumsum(keep.sum(axis=1)), terms)


@kernel
def add_terms(
    ends: Ints,
    terms: Ints,
    u: Floats,
    du: Floats,
    w: Floats,
    dw: Floats,
    scale: Floats,
    dlog_scale: Floats,
) -> Floats:
    """[derivative, sum, fit]: each sum times `scale` comes last, after its derivatives.

    Those are by the utility's parameters, on which `scale` may depend, then by the weighting's.
    """
    fits = len(scale)
    out = np.empty((len(du) + len(dw) + 1, len(ends), fits))
    gap, step = np.empty(fits), np.empty(fits)
    for row in range(len(ends)):
        out[:, row] = 0.0
        total = out[-1, row]
        for term in range(ends[row - 1] if row else 0, ends[row]):
            a, b, c, d = terms[term]
            less = 0.0 if d == NO_PRIZE else 1.0
            wa, wb, uc, ud = w[a], w[b], u[c], u[d]
            for fit in range(fits):
                gap[fit] = scale[fit] * (wa[fit] - wb[fit])
                step[fit] = uc[fit] - less * ud[fit]
                total[fit] += gap[fit] * step[fit]
            for i in range(len(du)):
                slope, uc, ud, shift = out[i, row], du[i, c], du[i, d], dlog_scale[i]
                for fit in range(fits):
                    slope[fit] += gap[fit] * (uc[fit] - less * ud[fit] + step[fit] * shift[fit])
            for i in range(len(dw)):
                slope, wa, wb = out[len(du) + i, row], dw[i, a], dw[i, b]
                for fit in range(fits):
                    slope[fit] += scale[fit] * (wa[fit] - wb[fit]) * step[fit]
    return out
