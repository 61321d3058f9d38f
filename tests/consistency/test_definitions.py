"""Each measure against its definition, by brute force in exact fractions."""

from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from choicescope import Job
from choicescope.consistency import hitting
from choicescope.consistency import houtman_maks as searching
from choicescope.consistency.cycles import worst_cycle
from choicescope.consistency.houtman_maks import houtman_maks
from choicescope.consistency.relations import judge, per_spending, relations
from choicescope.errors import Cancelled

EFFORT = 500_000


def closure(direct):
    reach = direct.copy()
    for via in range(len(reach)):
        reach |= reach[:, [via]] & reach[[via]]
    return reach


def consistent(related, kept):
    among = related[np.ix_(kept, kept)]
    return not (closure(among > 0) & (among.T == 2)).any()


def prepared(prices, bundles):
    bundles = np.array([bundles], dtype=float)
    prices = per_spending(np.array([prices], dtype=float), bundles)
    return prices, bundles, relations(prices, bundles, 1.0)


def small_cases(goods, count):
    """Small whole numbers give many ties, corners and duplicates."""
    random = np.random.default_rng(goods)
    for _ in range(count):
        size, top = random.integers(1, 8), random.choice([3, 4, 12])
        prices = random.integers(1, top, (size, goods))
        bundles = random.integers(0, top, (size, goods)) + prices * random.integers(0, 2)
        bundles[bundles.sum(axis=1) == 0] = 1
        if random.random() < 0.3:
            bundles[0] = bundles[-1]
            prices[0] = prices[-1] if random.random() < 0.5 else prices[0]
        yield prices, bundles


@pytest.mark.parametrize("goods", [2, 3, 5])
def test_every_measure_equals_its_definition(goods):
    violators = on_ties = longer = 0
    for whole_prices, whole_bundles in small_cases(goods, 900):
        cost, size = whole_prices @ whole_bundles.T, len(whole_prices)
        spent = np.diag(cost)[:, None]
        weak, strict = cost <= spent, cost < spent
        differ = (whole_bundles[:, None] != whole_bundles).any(axis=2)
        cycles = (
            list(zip(cycle, (*cycle[1:], cycle[0]), strict=True))
            for length in range(2, size + 1)
            for cycle in permutations(
                np.flatnonzero((closure(weak) & strict.T).any(axis=0)), length
            )
            if cycle[0] == min(cycle)
        )
        dearest = (max(Fraction(cost[j, k], cost[j, j]) for j, k in steps) for steps in cycles)
        ccei = float(min([1, *dearest]))
        exact = weak.astype(int) + strict
        fewest = next(
            gone
            for gone in range(size)
            if any(consistent(exact, kept) for kept in combinations(range(size), size - gone))
        )

        # Units in which the ties are no longer exact in floating point.
        units = np.linspace(0.1, 7.3, goods)
        prices, bundles, related = prepared(whole_prices / units, whole_bundles * units)
        found = judge(prices, bundles, related)
        assert found.warp[0] == (weak & weak.T & differ).sum() / 2
        assert found.sarp[0] == (closure(weak) & weak.T & differ).sum()
        assert found.garp[0] == (closure(weak) & strict.T).sum()
        assert found.ccei[0] == pytest.approx(ccei, abs=1e-12)
        (lowest,), (removed,) = houtman_maks(prices, related, EFFORT, Job())
        assert lowest == removed.sum() == fewest
        assert consistent(exact, np.flatnonzero(~removed))
        assert (found.critical[0] >= 0) == (fewest > 0)
        if fewest:
            cycle = worst_cycle(prices[0], bundles[0], related[0], ccei, found.critical[0])
            shares = (cost / spent)[cycle, np.roll(cycle, -1)]
            assert len(set(cycle)) == len(cycle) and shares[0] < 1
            assert shares.max() == pytest.approx(ccei)
            violators, on_ties = violators + 1, on_ties + (ccei == 1)
            longer += len(cycle) > 2
    assert violators > 100 and on_ties > 10 and (longer > 0) == (goods > 2)


def random_case(random, size, goods, grid=None):
    prices = random.uniform(1, 3, (size, goods))
    shares = random.dirichlet(np.ones(goods), size)
    if grid:
        prices, shares = prices.round(), random.multinomial(grid, shares) / grid
    return prepared(prices, shares / prices)


def fewest_by_integer_program(related):
    """Give the kept choices utilities from 0 to `size`, which respect each preference."""
    size, (j, k) = len(related), np.nonzero(related)
    rows, each = np.zeros((len(j), 2 * size)), np.arange(len(j))
    rows[each, j] = rows[each, k] = size + 1
    rows[each, size + j], rows[each, size + k] = 1, -1
    gone = np.repeat([1, 0], size)
    constraints = [LinearConstraint(rows, related[j, k] - 1)]
    pairs = (related + related.T)[j, k] >= 3
    constraints.append(LinearConstraint((rows != 0) * gone, pairs.astype(int)))
    bounds = (0, np.repeat([1, size], size))
    return round(milp(gone, constraints=constraints, integrality=gone, bounds=bounds).fun)


@pytest.mark.parametrize(("goods", "grid"), [(2, None), (2, 6), (3, None), (3, 6), (8, None)])
def test_larger_cases_equal_a_closure_and_an_integer_program(goods, grid):
    random = np.random.default_rng(goods)
    for _ in range(6):
        prices, bundles, related = random_case(random, 35, goods, grid)
        dearest = prices[0] @ bundles[0].T
        for via in range(35):
            dearest = np.minimum(dearest, np.maximum(dearest[:, [via]], dearest[[via]]))
        found = judge(prices, bundles, related)
        assert found.ccei[0] == pytest.approx(dearest.diagonal().min(), abs=1e-12)
        assert found.garp[0] == (closure(related[0] > 0) & (related[0].T == 2)).sum()
        (lowest,), (removed,) = houtman_maks(prices, related, EFFORT, Job())
        assert lowest == removed.sum() == fewest_by_integer_program(related[0])
        assert consistent(related[0], np.flatnonzero(~removed))


def test_the_search_is_exact_on_relations_with_few_pairs_and_many_longer_cycles(monkeypatch):
    monkeypatch.setattr(hitting, "SLICE", 500)  # so that it is also paused and resumed
    random = np.random.default_rng(0)
    for _ in range(60):
        related = random.choice(np.int8([0, 1, 2]), (9, 9), p=[0.3, 0.3, 0.4])
        related[(related.T > 0) & (np.tri(9) > 0) & (random.random((9, 9)) < 0.9)] = 0
        np.fill_diagonal(related, 0)
        sets = (kept for size in range(9, 0, -1) for kept in combinations(range(9), size))
        largest = next(kept for kept in sets if consistent(related, kept))
        (lowest,), (removed,) = houtman_maks(np.ones((1, 9, 3)), related[None], EFFORT, Job())
        assert lowest == removed.sum() == 9 - len(largest)
        assert consistent(related, np.flatnonzero(~removed))


def test_matching_agrees_with_the_search_when_a_third_good_is_never_bought():
    random = np.random.default_rng(1)
    for grid in (None, 10, None, 4):
        prices, _, related = random_case(random, 150, 2, grid)
        padded = np.dstack([prices, prices[..., :1]])
        lowest, removed = houtman_maks(padded, related, EFFORT, Job())
        assert lowest == removed.sum() == houtman_maks(prices, related, EFFORT, Job())[0]


@pytest.mark.parametrize("first_pass", [searching.FIRST_PASS, 100])
def test_too_little_effort_gives_true_bounds(monkeypatch, first_pass):
    random, unsettled = np.random.default_rng(2), 0
    for _ in range(5):
        prices, _, related = random_case(random, 90, 6)
        (exact,), (removed,) = houtman_maks(prices, related, EFFORT, Job())
        assert exact == removed.sum()
        with monkeypatch.context() as patch:
            patch.setattr(searching, "FIRST_PASS", first_pass)
            for effort in (0, 300, 3000):
                (lowest,), (removed,) = houtman_maks(prices, related, effort, Job())
                assert 0 < lowest <= exact <= removed.sum()
                assert consistent(related[0], np.flatnonzero(~removed))
                unsettled += lowest < removed.sum()
    assert unsettled


def test_a_search_can_be_cancelled():
    prices, _, related = random_case(np.random.default_rng(3), 300, 8)
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        houtman_maks(prices, related, 10**10, job)
