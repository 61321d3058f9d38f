"""The test of Quantile WARP, at the points where budget lines meet.

Where giving is dearer, at least as many must give no more than at the meeting point. The
statistic is the largest z of the shortfall, over all pairs of menus.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.jobs import Job
from choicescope.orum.domains import TIE, BudgetDomain
from choicescope.orum.resampling import Verdict, at_least, in_blocks, p_values, signs
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.warp import worst_pairs

Simulator = Callable[[np.random.Generator, int], Floats]


@dataclass(frozen=True, eq=False)
class Crossings(Verdict):
    """With a column for each pair of menus whose lines meet."""

    menus: Ints  # [2, pair]: first the menu whose share should be the larger
    violating: Floats  # the share of quantiles that fail the exact rule
    shares: Floats  # [2, pair]: of choices up to the meeting point
    z: Floats
    p_values: Floats  # adjusted for the number of pairs


def warp_test(sample: Sample[BudgetDomain], draws: int, job: Job) -> Crossings:
    menus, counts = _comparisons(sample)
    sizes = sample.sizes[menus]
    z, simulate = (_panel if sample.panel else _independent)(sample, menus, counts, sizes)

    def reached(random: np.random.Generator, count: int) -> Ints:
        return at_least(simulate(random, count).max(axis=1)[:, None], z)

    blocks = in_blocks(reached, draws, len(sample) + 4 * len(z), job, "Testing Quantile WARP")
    p = p_values(sum(blocks, np.zeros(len(z), dtype=int)), draws)
    order = np.argsort(-z, kind="stable")
    _, first = np.unique(np.sort(menus[:, order], axis=0), axis=1, return_index=True)
    worst = order[first]
    violating = np.array([_violating(sample, pair) for pair in menus.T[worst]])
    pairs = menus[:, worst], violating, (counts / sizes)[:, worst], z[worst], p[worst]
    return Crossings(float(z.max()), float(p.min()), *pairs)


def _violating(sample: Sample[BudgetDomain], pair: Ints) -> float:
    # Over the common denominator, these are the quantiles at which either choice changes.
    sizes = sample.sizes[pair]
    tops = np.unique(np.concatenate([np.arange(1, n + 1) * (sizes.prod() // n) for n in sizes]))
    rows = sample.starts[pair] + (tops[:, None] - 1) // sizes[::-1]
    bundles = sample.domain.bundles(pair, sample.position[rows])
    failed = worst_pairs(bundles, sample.domain.prices[pair])[0][:, 0] >= 0
    return float(np.diff(tops, prepend=0)[failed].sum() / sizes.prod())


def _meetings(domain: BudgetDomain) -> tuple[Ints, Floats]:
    """[2, meeting]: the dearer menu and the cheaper, and the point's position in each."""
    prices = domain.prices
    j, k = np.nonzero(~np.eye(len(prices), dtype=bool))
    dearer = domain.slope[j] > domain.slope[k] * (1 + TIE)
    same = (np.abs(prices[j] / prices[k] - 1) <= TIE).all(axis=1)
    menus = np.array([j[dearer], k[dearer]])
    (own_j, gift_j), (own_k, gift_k) = prices[menus].transpose(0, 2, 1)
    at = (own_k - own_j) / (gift_j * own_k - gift_k * own_j) * np.array([gift_j, gift_k])
    meet = ((at >= -TIE) & (at <= 1 + TIE)).all(axis=0)
    # Two menus with one budget line meet everywhere, so they are compared at each tenth of it.
    twins = np.repeat([j[same], k[same]], 10, axis=1)
    tenths = np.tile(np.arange(10) / 10, (2, int(same.sum())))
    return np.hstack([menus[:, meet], twins]), np.hstack([at[:, meet], tenths])


def _comparisons(sample: Sample[BudgetDomain]) -> tuple[Ints, Ints]:
    """[2, comparison]: two menus, and their choices up to a point, with and without the point.

    A choice that might have been rounded across the point is counted in the axiom's favour.
    """
    menus, at = _meetings(sample.domain)
    if not menus.size:
        raise Inapplicable("no two budget lines meet, so no choices could violate WARP")
    menus, at = np.tile(menus, 2), np.hstack([at + TIE, at - TIE])
    counts = np.empty_like(menus)
    for side, ends in enumerate(sample.cell(sample.menu, sample.position)):
        for menu, own in enumerate(np.split(ends, sample.starts[1:])):
            here = menus[side] == menu
            counts[side, here] = np.searchsorted(own, at[side, here])
    distinct = np.unique(np.vstack([menus, counts]), axis=1)
    return distinct[:2], distinct[2:]


def _independent(
    sample: Sample[BudgetDomain], menus: Ints, counts: Ints, sizes: Ints
) -> tuple[Floats, Simulator]:
    """Two-proportion z, against samples in which both menus have the pooled share."""

    def z(counts: Ints) -> Floats:
        first, second = counts[..., 0, :], counts[..., 1, :]
        pooled = (first + second) / sizes.sum(axis=0)
        error = np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum(axis=0))
        standardised: Floats = (second / sizes[1] - first / sizes[0]) / np.maximum(error, 1e-12)
        return standardised

    pooled = np.broadcast_to(counts.sum(axis=0) / sizes.sum(axis=0), menus.shape)
    uses = [np.nonzero(menus == menu) for menu in range(len(sample.sizes))]
    levels = [np.unique(pooled[use], return_inverse=True) for use in uses]

    def simulate(random: np.random.Generator, count: int) -> Floats:
        drawn = np.empty((count, *menus.shape), dtype=np.intp)
        for size, use, (shares, which) in zip(sample.sizes, uses, levels, strict=True):
            between = random.multinomial(size, np.diff(np.r_[0, shares, 1]), size=count)
            drawn[:, use[0], use[1]] = between.cumsum(axis=1)[:, which]
        return z(drawn)

    return z(counts), simulate


def _panel(
    sample: Sample[BudgetDomain], menus: Ints, counts: Ints, sizes: Ints
) -> tuple[Floats, Simulator]:
    """McNemar's z, extended to unbalanced panels, against flips of whole subjects' signs."""
    pooled, starts = counts.sum(axis=0) / sizes.sum(axis=0), sample.starts[menus]
    variance = np.empty(len(pooled))
    for pair, share in enumerate(pooled):
        parts = [
            np.bincount(
                sample.cluster[start : start + size],
                ((np.arange(size) < count) - share) / size,
                sample.clusters,
            )
            for start, count, size in zip(
                starts.T[pair], counts.T[pair], sizes.T[pair], strict=True
            )
        ]
        variance[pair] = ((parts[1] - parts[0]) ** 2).sum()
    # A small menu whose choices all fall on one side shows no variance, though it has the pooled
    # share's. This is 0 for menus of one size.
    unseen = ((pooled - counts / sizes) * (1 - 2 * pooled) / sizes).sum(axis=0)

    def z(flips: Floats, variance: Floats) -> Floats:
        below = np.pad(flips[:, sample.cluster].cumsum(axis=1), ((0, 0), (1, 0)))
        part, whole = (below[:, starts + upto] - below[:, starts] for upto in (counts, sizes))
        shares = (part - pooled * whole) / sizes
        scale = (variance > 1e-16) / np.sqrt(np.maximum(variance, 1e-16))
        standardised: Floats = (shares[:, 1] - shares[:, 0]) * scale
        return standardised

    observed = z(np.ones((1, sample.clusters)), variance + np.maximum(unseen, 0))[0]
    return observed, lambda random, count: z(signs(random, count, sample.clusters), variance)
