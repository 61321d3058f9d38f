from fractions import Fraction
from math import ceil

import numpy as np
import pandas as pd
import pytest

from choicescope import Job
from choicescope.orum.axioms import Sareu, Warp
from choicescope.orum.sample import Inapplicable
from choicescope.orum.warp import worst_pairs
from orum.samples import of_types, ordered, simulated


def giving(menus):
    """From each menu's intercepts and the shares given, by the same subjects."""
    rows = [
        (subject, menu, *ends, (1 - share) * ends[0], share * ends[1])
        for menu, (ends, shares) in enumerate(menus)
        for subject, share in enumerate(shares)
    ]
    return pd.DataFrame(rows, columns=["subject", "menu", "max1", "max2", "x1", "x2"])


def test_quantiles_are_order_statistics_at_every_fraction():
    sample = ordered(pd.concat([of_types(range(1, 4), 2), of_types(range(1, 11), 3)]))
    above, below = sample.all_quantiles()
    fractions = sorted({Fraction(k, n) for n in (3, 10) for k in range(1, n + 1)})
    assert [Fraction(int(a), int(b)) for a, b in zip(above, below, strict=True)] == fractions
    rows = sample.quantile_rows(above, below)
    types = sample.domain.types(sample.menu[rows], sample.position[rows])
    assert types == pytest.approx(np.array([[ceil(p * 3), ceil(p * 10)] for p in fractions]))


def test_warp_fails_between_the_two_shares():
    # The lines cross at (4, 4): two thirds along the first, and one third along the second.
    frame = giving([((12, 6), [0.1] * 3 + [0.9] * 7), ((6, 12), [0.2] * 5 + [0.8] * 5)])
    found = Warp().check(ordered(frame), Job())
    assert found.values[found.failed].tolist() == [0.4, 0.5]
    test = Warp().test(ordered(frame), 99, Job())
    assert test.shares.ravel().tolist() == [0.3, 0.5]
    assert test.violating.tolist() == [0.2]
    assert test.statistic == pytest.approx(2 / np.sqrt(2))  # McNemar's
    apart = Warp().test(ordered(frame.assign(subject=range(20))), 99, Job())
    assert apart.statistic == pytest.approx(0.2 / np.sqrt(0.4 * 0.6 * 0.2))


@pytest.mark.parametrize(
    ("menus", "fails"),
    [
        ([((12, 6), [2 / 3]), ((6, 12), [1 / 3])], False),  # both where the lines cross
        ([((12, 6), [2 / 3]), ((6, 12), [0.2])], True),  # one there
        ([((12, 4), [0.5]), ((12, 6), [0])], True),  # the lines meet on an axis
        ([((12, 6), [0.5]), ((12, 6), [0.6])], True),  # one line
        ([((12, 6), [0.9]), ((24, 13), [0])], False),  # they do not meet
    ],
)
def test_warp_at_the_edges(menus, fails):
    assert Warp().check(ordered(giving(menus)), Job()).failed.tolist() == [fails]


def test_warp_cannot_be_tested_on_lines_that_never_meet():
    with pytest.raises(Inapplicable, match="no two budget lines meet"):
        Warp().test(ordered(giving([((12, 6), [0.9]), ((24, 13), [0])])), 9, Job())


def test_the_papers_menus_cross_in_111_pairs_and_each_is_checked_exactly():
    sample = ordered(simulated(domain="altruism", subjects=20).iloc[7:])
    test, found = Warp().test(sample, 0, Job()), Warp().check(sample, Job())
    assert test.menus.shape == (2, 111)
    assert 0 < test.violating.max() <= found.failed_share + 1e-12 <= test.violating.sum() + 1e-9


@pytest.mark.parametrize("panel", [False, True])
@pytest.mark.parametrize("tokens", [0, 20])
def test_sareu_tells_sampling_error_from_a_violation(panel, tokens):
    true = simulated(subjects=200, panel=panel, tokens=tokens)
    assert Sareu().check(ordered(true), Job()).failed.any()
    assert Sareu().test(ordered(true), 99, Job()).p_value > 0.2
    other = simulated(subjects=200, panel=panel, tokens=tokens, risk_tau=1.6)
    mixed = true.where(true["menu"].astype(int) % 2 == 0, other)
    assert Sareu().test(ordered(mixed), 99, Job()).p_value == 0.01


@pytest.mark.parametrize("panel", [False, True])
def test_warp_rejects_giving_more_when_it_is_dearer(panel):
    frame = simulated(domain="altruism", subjects=80, panel=panel)
    assert Warp().test(ordered(frame), 99, Job()).p_value > 0.2
    ratio = frame["price2"] / frame["price1"] * np.random.default_rng(1).lognormal(size=len(frame))
    frame["x1"] = 1 / (frame["price1"] + ratio * frame["price2"])
    assert Warp().test(ordered(frame.assign(x2=frame["x1"] * ratio)), 99, Job()).p_value == 0.01


def test_a_few_choices_all_on_one_side_are_no_evidence_against_warp():
    # Nine in ten give little where it is dear, and so do all six who face the other menu.
    frame = giving([((12, 6), [0.1] * 90 + [0.9] * 10), ((6, 12), [0.2] * 6)])
    assert Warp().test(ordered(frame), 199, Job()).p_value > 0.1


def test_warp_finds_the_worst_pair_however_few_menus_move():
    random, conflicts = np.random.default_rng(0), 0
    for menus in random.integers(1, 9, 60):
        prices = random.integers(1, 4, (menus, 2)) / 4
        moves = random.random((30, menus)) < random.choice([0, 0.15, 1], (30, 1))
        position = (moves * random.integers(1, 5, moves.shape)).cumsum(axis=0) % 5 / 4
        bundles = np.stack([1 - position, position], axis=-1) / prices
        for own, pair, severity in zip(bundles, *worst_pairs(bundles, prices), strict=True):
            left = 1 - prices @ own.T
            differ = (own[:, None] != own).any(axis=2)
            both = np.where(differ, np.minimum(left, left.T), -1)
            assert (pair[0] >= 0) == (both.max() > -1e-12)
            assert severity == pytest.approx(max(both.max(), 0), abs=1e-12)
            assert pair[0] < 0 or both[*pair] == pytest.approx(both.max(), abs=1e-12)
            conflicts += severity > 0
    assert conflicts > 100
