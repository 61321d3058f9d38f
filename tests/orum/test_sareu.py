from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linprog

from choicescope.orum.sareu import edge_options, sure_cycles, worst_cycles


def costs_of(phi):
    return np.log(np.column_stack([np.ones(len(phi)), phi]))


def check(payouts, phi, utility="concave"):
    cycles, severity = worst_cycles(np.array([payouts], float), costs_of(phi), utility)
    return [menu for menu in cycles[0] if menu >= 0], severity[0]


def afriat(payouts, phi):
    """Whether some levels and slopes of a concave utility meet the first-order conditions."""
    x, prices = payouts.ravel(), np.exp(costs_of(phi)).ravel()
    count, unit = len(x), np.eye(2 * len(x) + len(phi))
    level, slope, multiplier = unit[:count], unit[count : 2 * count], unit[2 * count :]
    concave = level[:, None] - level[None] - slope[None] * (x[:, None] - x[None])[..., None]
    optimal = slope - prices[:, None] * multiplier.repeat(2, axis=0)
    rows = np.vstack([concave.reshape(count**2, -1), optimal, -optimal[x > 0]])
    bounds = [(None, None)] * count + [(1, None)] * count + [(0, None)] * len(phi)
    return linprog(np.zeros(len(unit)), rows, np.zeros(len(rows)), bounds=bounds).status == 0


def weight(payouts, phi, j, k):
    costs = costs_of(phi)
    pairs = [(s, u) for s in (0, 1) for u in (0, 1) if payouts[j][s] > payouts[k][u]]
    return min((costs[k, u] - costs[j, s] for s, u in pairs), default=np.inf)


def mean_weight(payouts, phi, cycle):
    return np.mean(
        [weight(payouts, phi, j, k) for j, k in zip(cycle, np.roll(cycle, -1), strict=True)]
    )


def random_case(random):
    """Small whole numbers give many ties, corners and cycles of weight zero."""
    menus = random.integers(1, 6)
    payouts = random.integers(0, 8, size=(menus, 2)).astype(float)
    if random.random() < 0.9:
        payouts = -np.sort(-payouts)
    payouts[payouts.sum(axis=1) == 0, 0] = 1
    return payouts, random.choice([1, 2, 2, 3, 4, 4, 6], size=menus)


@pytest.mark.parametrize(
    ("payouts", "phi", "weak", "strict", "e"),
    [
        ([(4, 1), (3, 2)], [2, 3], False, False, 0.224745),
        ([(4, 1), (3, 2)], [2, 2], True, False, 0),
        ([(4, 0), (3, 1)], [2, 3], False, False, 0.224745),
        ([(4, 0), (3, 0)], [2, 3], True, True, 0),
        ([(2, 2)], [2], True, True, 0),
        ([(1, 2)], [2], False, False, 1),
        ([(6, 3), (4, 1), (5, 2)], [2, 2, 5], False, False, 0.077217),
    ],
)
def test_worked_examples(payouts, phi, weak, strict, e):
    cycle, severity = check(payouts, phi)
    assert (not cycle) == weak
    assert severity == pytest.approx(e, abs=1e-6)
    assert (not check(payouts, phi, "strict")[0]) == strict


def test_equal_payouts_need_a_kink_unless_prices_are_fair():
    assert check([(2, 2)], [2], "smooth")[0] == [0]
    assert check([(2, 2)], [1], "smooth")[0] == []


def test_tiny_payouts_are_not_ties():
    assert check([(4, 1e-30), (3, 2e-30)], [2, 3])[0]


def test_agrees_with_a_linear_program_and_shows_real_cycles():
    random, failures, borderline = np.random.default_rng(1), 0, 0
    for _ in range(2000):
        payouts, phi = random_case(random)
        cycle, severity = check(payouts, phi)
        assert (not cycle) == afriat(payouts, phi)
        if cycle:
            failures += 1
            assert len(set(cycle)) == len(cycle)
            assert np.expm1(-mean_weight(payouts, phi, cycle)) == pytest.approx(severity)
            assert severity > 0
        else:
            borderline += bool(check(payouts, phi, "strict")[0])
    assert 500 < failures < 1500
    assert borderline > 100


def test_the_cycle_is_the_most_severe_and_the_graph_has_its_weights():
    random = np.random.default_rng(2)
    for _ in range(150):
        payouts, phi = random_case(random)
        menus = range(len(phi))
        cycles = (
            cycle
            for size in menus
            for cycle in permutations(menus, size + 1)
            if cycle[0] == min(cycle)
        )
        least = min(mean_weight(payouts, phi, cycle) for cycle in cycles)
        assert check(payouts, phi)[1] == pytest.approx(max(np.expm1(-least), 0), abs=1e-9)
        graph = [[weight(payouts, phi, j, k) for k in menus] for j in menus]
        assert edge_options(payouts, costs_of(phi)).min(axis=(0, 1)) == pytest.approx(
            np.array(graph)
        )


def test_a_cycle_is_sure_only_while_the_brackets_stay_apart():
    payouts, costs = np.array([[(4.0, 1), (3, 2)]]), costs_of([2, 3])
    assert sure_cycles(payouts - 0.4, payouts + 0.4, costs)[0, 0] >= 0
    assert sure_cycles(payouts - 0.5, payouts + 0.5, costs)[0, 0] < 0
