"""The test of Quantile SAREU: how far can quantiles be blurred before every cycle is gone?

Each menu's quantile is bracketed by the order statistics z standard errors either side. The
statistic is the largest z that leaves a negative cycle at some decile. It is compared with a
population that only just obeys the axiom: one whose smaller payout has the same distribution in
every menu, as under a utility with a kink.
"""

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.jobs import Job
from choicescope.orum.domains import Risk
from choicescope.orum.resampling import Verdict, in_blocks, p_values, resampled
from choicescope.orum.sample import Sample
from choicescope.orum.sareu import sure_cycles

TENTHS = np.arange(1, 10)


def sareu_test(sample: Sample[Risk], draws: int, job: Job) -> Verdict:
    z = _largest_z(sample)
    if z is None:
        return Verdict(0.0, float(p_values(draws, draws)))
    prices, costs = sample.domain.prices, sample.domain.costs
    ranks = _ranks(sample.sizes, z)
    kink = (1 / prices.sum(axis=1)).min()
    draw = _panel_uniforms if sample.panel else _independent_uniforms

    def violations(random: np.random.Generator, count: int) -> int:
        share = draw(sample, ranks, random, count) * kink * prices[:, 1]
        share = np.where(ranks < 1, 0, np.where(ranks > sample.sizes, 1, share))
        ends = sample.domain.bundles(np.arange(len(prices)), share)
        low, high = (e.reshape(-1, len(prices), 2) for e in (ends.min(axis=1), ends.max(axis=1)))
        failed = sure_cycles(low, high, costs)[:, 0] >= 0
        return int(failed.reshape(count, -1).any(axis=1).sum())

    reached = sum(in_blocks(violations, draws, len(sample), job, "Testing Quantile SAREU"))
    return Verdict(z, float(p_values(reached, draws)))


def _ranks(sizes: Ints, z: float) -> Ints:
    """[end, decile, menu]. Ranks 0 and N + 1 stand for the ends of the budget line."""
    middle = np.outer(TENTHS, sizes) / 10
    spread = z * np.sqrt(middle * (1 - TENTHS[:, None] / 10))
    return np.clip(np.ceil([middle - spread, middle + spread]), 0, sizes + 1).astype(np.intp)


def _largest_z(sample: Sample[Risk]) -> float | None:
    """None if the deciles themselves leave no cycle."""
    prices, sizes = sample.domain.prices, sample.sizes
    first, second = (
        sample.chosen[np.lexsort([sign * sample.chosen[:, state], sample.menu]), state]
        for state, sign in enumerate((-1, 1))
    )
    payouts = np.column_stack([first, second])
    half_token = (sample.grid[1] / 2 * (sample.tokens > 0))[:, None] / prices

    def fails(z: float) -> bool:
        ranks = _ranks(sizes, z)
        ends = payouts[sample.starts + np.clip(ranks, 1, sizes) - 1]
        ends = np.where(ranks[..., None] < 1, [1, 0] / prices, ends)
        ends = np.where((ranks > sizes)[..., None], [0, 1] / prices, ends)
        low, high = ends.min(axis=0) - half_token, ends.max(axis=0) + half_token
        return bool((sure_cycles(low, high, sample.domain.costs)[:, 0] >= 0).any())

    if not fails(0):
        return None
    low, high = 0.0, 3 * np.sqrt(sizes.max()) + 1
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if fails(middle) else (low, middle)
    return float(low)


def _independent_uniforms(
    sample: Sample[Risk], ranks: Ints, random: np.random.Generator, count: int
) -> Floats:
    """Uniform order statistics at those ranks, whose spacings are gamma variables."""
    flat = ranks.reshape(-1, len(sample.sizes))
    order = np.argsort(flat, axis=0)
    gaps = np.diff(np.take_along_axis(flat, order, 0), axis=0, prepend=0, append=[sample.sizes + 1])
    sums = random.standard_gamma(gaps, size=(count, *gaps.shape)).cumsum(axis=1)
    uniforms = np.take_along_axis(sums / sums[:, -1:], np.argsort(order, axis=0)[None], axis=1)
    return uniforms.reshape(count, *ranks.shape)


def _panel_uniforms(
    sample: Sample[Risk], ranks: Ints, random: np.random.Generator, count: int
) -> Floats:
    """The same from resampled subjects' ranks, which keeps the dependence between menus."""
    starts, sizes = sample.starts, sample.sizes
    # Choices that are recorded alike have no order, so they get a random one.
    run, cluster = sample.distinct[1], sample.cluster.copy()
    tied = np.flatnonzero(np.bincount(run)[run] > 1)
    cluster[tied] = cluster[tied[np.argsort((run + random.random(len(sample)))[tied])]]
    place = np.arange(len(sample)) - starts[sample.menu]
    uniform = (place + random.random(len(sample))) / sizes[sample.menu]
    uniforms = np.empty((count, *ranks.shape))
    for draw in range(count):
        below = np.r_[0, resampled(random, sample.clusters)[cluster].cumsum()]
        drawn = below[starts + sizes] - below[starts]
        rows = np.searchsorted(below, below[starts] + np.ceil(ranks * drawn / sizes)) - 1
        uniforms[draw] = uniform[np.clip(rows, starts, starts + sizes - 1)]
    return uniforms
