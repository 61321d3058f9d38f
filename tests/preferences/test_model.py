import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choicescope.simulation.lotteries import Design, danish_design
from lottery_samples import battery_of, named_model, random_pairs, slots
from plain import PlainSubject

EUT, RDU = named_model("eut"), named_model("rdu")
GAMMAS = [-5, -0.7, 0, 0.5, 0.9985, 0.9995, 1 - 1e-9, 1, 1 + 1e-9, 1.0005, 1.002, 5]


@given(st.integers(0, 10**6), st.integers(1, 8), st.sampled_from([-3, 0, 0.6, 1, 2.5]))
def test_log_odds_equal_the_textbook_formula(seed, outcomes, gamma):
    random = np.random.default_rng(seed)
    prizes, probabilities = slots(random_pairs(random, 8, outcomes))
    design, (a, b) = Design(prizes, probabilities), random.uniform(0.3, 3, 2)
    mu = 10.0 ** (1 - gamma)
    point = RDU.point(design.battery, gamma=gamma, mu=mu, prelec_a=a, prelec_b=b)
    found = RDU.log_odds(design.battery, point)[0][design.pair, 0]
    expected = PlainSubject(prizes, probabilities, None).index(gamma, mu, (a, b))
    assert np.where(design.swapped, -found, found) == pytest.approx(expected, rel=1e-8, abs=1e-8)
    assert RDU.estimates(design.battery, point)[-1] == pytest.approx(mu)


@pytest.mark.parametrize("gamma", GAMMAS)
@pytest.mark.parametrize("anchor", [None, np.ones(1, int)])
def test_derivatives_equal_numeric_ones(gamma, anchor):
    battery = battery_of(random_pairs(np.random.default_rng(1), 10), wealth=2)
    point = np.array([[gamma], [-0.3], [0.2], [0.5]])
    slopes = RDU.log_odds(battery, point, anchor)[1]
    for i, step in enumerate(1e-5 * np.eye(4)[:, :, None]):
        up, down = (RDU.log_odds(battery, point + s, anchor)[0] for s in (step, -step))
        assert slopes[i] == pytest.approx((up - down) / 2e-5, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("gamma", GAMMAS)
def test_a_sure_prize_is_its_own_certainty_equivalent(gamma):
    prizes = [0, 0.01, 3, 1e6]
    battery = battery_of([([(prize, 1)], [(3, 1)]) for prize in prizes])
    found = EUT.certainty_equivalents(battery, EUT.point(battery, gamma=gamma, mu=1))
    assert found[:, 0] == pytest.approx(prizes, rel=1e-9)


def test_utility_is_continuous_through_gamma_1():
    battery = battery_of([([(100, 1)], [(25, 0.5), (900, 0.5)])])
    point = EUT.point(battery, gamma=[1 - 1e-9, 1, 1 + 1e-9], mu=1)
    assert EUT.certainty_equivalents(battery, point)[0] == pytest.approx(150)
    assert EUT.log_odds(battery, point)[0][0] == pytest.approx(np.log(100 / 150))


@pytest.mark.parametrize("gamma", [1, 3])
def test_from_gamma_1_the_smaller_risk_of_zero_is_chosen_for_sure(gamma):
    design = Design(*slots([([(0, 0.1), (1, 0.9)], [(0, 0.11), (1000, 0.89)])]))
    point = EUT.point(design.battery, gamma=gamma, mu=1e6)
    assert EUT.probabilities(design.battery, point)[0, 0] == design.swapped[0]
    assert not EUT.certainty_equivalents(design.battery, point).any()


def test_equal_risks_of_zero_cancel_even_in_single_precision():
    tenth, fifth, both = (float(np.float32(p)) for p in (0.1, 0.2, 0.3))
    battery = battery_of([([(0, tenth), (0, fifth), (2, 0.7)], [(0, both), (4, 0.7)])])
    odds = EUT.log_odds(battery, EUT.point(battery, gamma=2, mu=1))[0][0, 0]
    assert odds == pytest.approx(0.7 * (1 / 2 - 1 / 4))


def test_wealth_is_added_to_prizes_and_taken_off_again():
    battery = battery_of([([(0, 1)], [(-10, 0.5), (60, 0.5)])], wealth=20)
    found = EUT.certainty_equivalents(battery, EUT.point(battery, gamma=1, mu=1))
    assert found[:, 0] == pytest.approx([np.sqrt(10 * 80) - 20, 0], abs=1e-9)


def test_rdu_with_neutral_weights_is_eut():
    battery = danish_design().battery
    point = RDU.point(battery, gamma=0.4, mu=3, prelec_a=1, prelec_b=1)
    plain = EUT.probabilities(battery, EUT.point(battery, gamma=0.4, mu=3))
    assert RDU.probabilities(battery, point) == pytest.approx(plain)
