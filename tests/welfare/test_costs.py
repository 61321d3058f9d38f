import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choicescope.simulation.lotteries import Design, danish_design
from choicescope.welfare.costs import CostRule, find_stakes
from lottery_samples import (
    SURE_OR_EVEN,
    analyse,
    battery_of,
    frame_of,
    named_model,
    random_pairs,
    slots,
)
from plain import PlainSubject

EUT = named_model("eut")


def costs_of(battery, alpha, repeats=1, model=EUT, **parameters):
    found = find_stakes(model, battery, model.point(battery, **parameters), repeats).costs(
        CostRule(alpha)
    )
    return found.ddor[0], found.epsilon[0, 0], found.awc[0, 0], found.rwc[0, 0]


@pytest.mark.parametrize(
    ("alpha", "expected"),
    [
        (0.7, (0, 0, 0)),
        (0.8, (2, 2, 0.633333)),
        (0.9, (4, 3.333333, 0.933333)),
        (0.99, (5, 3.666667, 1)),
    ],
)
def test_three_pairs_worked_by_hand(alpha, expected):
    found = costs_of(battery_of(SURE_OR_EVEN), alpha, gamma=0, mu=4)
    assert found == pytest.approx((0.710273, *expected), abs=1e-6)


@pytest.mark.parametrize(
    ("gamma", "mu", "expected"),
    [
        (0.5, 2, (0.672103, 62.357372, 34.516910, 0.838608)),
        (1, 0.1, (0.675365, 77.064149, 43.540381, 0.801816)),
        (2, 0.0001, (0.765036, 117.102057, 75.478846, 0.763940)),
    ],
)
def test_known_costs_on_the_danish_battery(gamma, mu, expected):
    found = costs_of(danish_design().battery, 0.95, gamma=gamma, mu=mu)
    assert found == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 10**6), st.sampled_from(["eut", "rdu"]))
def test_costs_equal_a_search_over_every_stake(seed, name):
    random = np.random.default_rng(seed)
    pairs = random_pairs(random, 12)
    prizes, probabilities = slots([*pairs, pairs[0], pairs[1][::-1], (pairs[2][0], pairs[2][0])])
    gamma, alpha = random.choice([-2.1, -0.33, 0.41, 0.87, 1, 1.7]), random.uniform(0.5, 0.999)
    mu, (a, b) = 20 ** (1 - gamma) * random.uniform(0.02, 1), random.uniform(0.5, 2, 2)
    design = Design(prizes, probabilities)
    found = costs_of(
        design.battery,
        alpha,
        design.repeats,
        named_model(name),
        gamma=gamma,
        mu=mu,
        prelec_a=a,
        prelec_b=b,
    )
    plain = PlainSubject(prizes, probabilities, None)
    expected = plain.costs(gamma, mu, alpha, (a, b) if name == "rdu" else ())
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-8)


def test_a_tie_counts_as_rational_and_costs_nothing():
    battery = battery_of([([(10, 1)], [(0, 0.5), (20, 0.5)])])
    assert costs_of(battery, 0.99, gamma=0, mu=4) == (1, 0, 0, 0)


def test_costs_rise_with_noise_and_vanish_without_it():
    battery = danish_design().battery
    awc = [costs_of(battery, 0.95, gamma=0.5, mu=mu)[2] for mu in (0, 1e-300, 0.3, 1, 3, 1e300)]
    assert awc[:2] == [0, 0]
    assert awc == sorted(awc)
    assert awc[2] > 0


def test_the_papers_stepping_loop():
    battery = danish_design().battery
    stakes = find_stakes(EUT, battery, EUT.point(battery, gamma=0.5, mu=2))

    def rho(epsilon):
        return 1 - stakes.mass[stakes.shortfall > epsilon].sum()

    for step in (0.01, 1, 7.5):
        epsilon = 0
        while rho(epsilon) < 0.95:
            epsilon += step
        expected = np.interp(0.95, [rho(epsilon - step), rho(epsilon)], [epsilon - step, epsilon])
        assert stakes.costs(CostRule(0.95, step=step)).epsilon[0, 0] == pytest.approx(expected)


def test_actual_and_unbounded_costs_worked_by_hand():
    # Stakes are 5, 2 and 4. Only the choice of the sure 10 over the best gamble is a slip.
    frame, fix = frame_of(SURE_OR_EVEN, a="LRL"), "gamma=0, mu=4"
    result = analyse(frame, fix=fix, actual=True, alphas=(0.6, 0.9))
    assert result.table("subjects")["ddor"][0] == pytest.approx(2 / 3)
    assert list(result.table("welfare")["awc"]) == pytest.approx([0, 11 / 3])
    unbounded = analyse(frame, fix=fix, unbounded=True, alphas=0.9).table("welfare").iloc[0]
    assert list(unbounded[["awc", "rwc"]]) == pytest.approx([4, 0.933333])
