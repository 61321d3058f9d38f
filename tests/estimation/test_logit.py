import numpy as np
import pytest
from scipy.special import log_expit

from choicescope.estimation.logit import Logit


@pytest.mark.parametrize(("pairs", "most"), [(7, 1), (60, 6), (3, 2_000_000), (4999, 3)])
def test_the_likelihood_is_right_for_any_number_of_pairs_and_repeats(pairs, most):
    random = np.random.default_rng(0)
    odds = random.normal(size=(pairs, 5)) * [0, 1e-3, 1, 30, 1e6]
    totals = random.integers(0, most + 1, (pairs, 5))
    second = random.integers(0, 2 * totals + 1) / 2  # indifference counts half
    counts, slopes = np.array([totals - second, second], np.float32), np.empty((0, pairs, 5))
    value = Logit(None).score(odds, slopes, counts, np.arange(5))[0]
    expected = (counts * log_expit([-odds, odds])).sum(axis=(0, 1))
    assert value == pytest.approx(expected, rel=1e-12)
    alone = Logit(None).score(odds[:, [2]], slopes[..., :1], counts, np.array([2]))[0]
    assert alone == value[2]
