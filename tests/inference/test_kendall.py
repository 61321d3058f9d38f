import numpy as np
import pytest
from scipy import stats

from choicescope.inference.kendall import kendall


@pytest.mark.parametrize("n", [2, 3, 8, 33, 34, 64, 218, 5000])
@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_tau_and_its_p_value_are_scipys(n, decimals):
    random = np.random.default_rng(n)
    x = random.normal(size=n)
    x, y = np.round([3 * x, 0.3 * x + random.normal(size=n)], decimals)
    found, expected = kendall(x, y), stats.kendalltau(x, y)
    assert found.tau == pytest.approx(expected.statistic, nan_ok=True)
    assert found.p_value == pytest.approx(expected.pvalue, rel=1e-9, abs=0, nan_ok=True)


def test_agreement_counts_untied_pairs():
    x, y = np.random.default_rng(0).integers(0, 5, (2, 40)).astype(float)
    signs = np.sign(x - x[:, None]) * np.sign(y - y[:, None])
    assert kendall(x, y).agreement == pytest.approx((signs > 0).sum() / (signs != 0).sum())


def test_a_p_value_is_never_zero_and_a_constant_has_none():
    x = np.arange(5000.0)
    assert kendall(x, x) == (1, 1e-300, 1)
    assert np.isnan(kendall(x, np.ones(5000))).all()
