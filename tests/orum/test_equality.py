import numpy as np
import pandas as pd
import pytest
from scipy import stats

from choicescope import Job
from choicescope.orum.equality import closest_alpha, equality_test
from choicescope.orum.pooling import pool
from orum.samples import of_types, ordered, simulated


def independent(*samples):
    frame = pd.concat([of_types(types, 2 + menu) for menu, types in enumerate(samples)])
    return ordered(frame.assign(subject=range(len(frame))))


def test_worked_example():
    found = equality_test(independent([0, 0, 1], [0, 2, 3]), 0, 0, Job())
    assert found.statistics.ravel() == pytest.approx([12.4, 5.153384])
    assert np.isnan(found.anderson_darling.p_value)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
def test_the_global_test_is_the_k_sample_anderson_darling():
    random = np.random.default_rng(3)
    samples = [
        random.uniform(0.2, 2, size) + shift for size, shift in ((15, 0), (25, 0), (40, 0.25))
    ]
    ours = equality_test(independent(*samples), 0, 3999, Job()).anderson_darling
    method = stats.PermutationMethod(n_resamples=1999, rng=random)
    assert ours.p_value == pytest.approx(
        stats.anderson_ksamp(samples, midrank=False, method=method).pvalue, abs=0.03
    )
    merged = np.sort(np.concatenate(samples))[:-1]
    shares = np.arange(1, 80) / 80
    gaps = sum(len(own) * ((own[:, None] <= merged).mean(axis=0) - shares) ** 2 for own in samples)
    assert ours.statistic == pytest.approx((gaps / (shares * (1 - shares))).sum() / 80)


def test_the_odd_menu_is_found():
    random = np.random.default_rng(1)
    samples = [random.uniform(0.2, 2, 80) + shift for shift in (0, 0, 0, 0.8)]
    found = equality_test(independent(*samples), 0, 199, Job())
    assert ((found.adjusted <= 0.05) == (found.menus[1] == 3)).all()


@pytest.mark.parametrize("panel", [False, True])
def test_rounding_to_tokens_is_not_taken_for_a_difference(panel):
    sample = ordered(simulated(subjects=480, tokens=20, panel=panel))
    assert equality_test(sample, 0, 99, Job()).anderson_darling.p_value > 0.05
    assert equality_test(sample.at_face_value(), 0, 99, Job()).anderson_darling.p_value == 0.01


def test_nor_is_rounding_to_cents():
    sample = ordered(simulated(2, subjects=480).round({"x1": 2, "x2": 2}))
    assert equality_test(sample, 0, 99, Job()).anderson_darling.p_value > 0.05
    assert equality_test(sample.at_face_value(), 0, 99, Job()).anderson_darling.p_value == 0.01


@pytest.mark.parametrize("panel", [False, True])
def test_p_values_are_uniform_under_the_model(panel):
    p_values = []
    for seed in range(100):
        types = np.random.default_rng(seed).logistic(0.6, 0.3, (4, 25)).clip(0)
        frame = pd.concat([of_types(own, 2 + menu) for menu, own in enumerate(types)])
        sample = ordered(frame if panel else frame.assign(subject=range(100)))
        p_values.append(equality_test(sample, 0, 49, Job(seed, 1)).anderson_darling.p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


@pytest.mark.parametrize("alpha", [-1.5, 0.4])
def test_the_closest_alpha_is_the_true_one(alpha):
    sample = ordered(simulated(domain="altruism", subjects=200, alpha=alpha, tokens=100))
    assert 1 - closest_alpha(sample, [], Job()) == pytest.approx(1 - alpha, rel=0.06)


def test_ranges_are_merged_by_turnbulls_estimate():
    # Two in (0, 1], one in (1, 2], and three anywhere in (0, 2].
    merged = pool(np.array([0.0, 1, 0]), np.array([1.0, 2, 2]), np.array([2, 1, 3]))
    assert merged(np.array([0, 1, 2])) == pytest.approx([0, 2 / 3, 1])
