"""The sandwich on linear regression, where its corrections can be written out in full."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, stats

from choicescope.inference.clustered import Sandwich


def regression(x, y, cluster):
    estimate = np.linalg.lstsq(x, y)[0]
    rows, residuals = [cluster == g for g in np.unique(cluster)], y - x @ estimate
    scores = np.array([x[own].T @ residuals[own] for own in rows])
    information = np.array([x[own].T @ x[own] for own in rows])
    return estimate, Sandwich(x.T @ x, scores, information, np.eye(x.shape[1]), {}), rows, residuals


@pytest.fixture
def uneven():
    random = np.random.default_rng(1)
    cluster = np.repeat(np.arange(9), [2, 3, 3, 4, 5, 5, 6, 8, 12])
    x = np.column_stack([np.ones(48), cluster % 3 == 0, random.normal(size=48)])
    return x, random.normal(size=9)[cluster] + random.normal(size=48), cluster


def test_plain_errors_are_the_sandwich_times_g_over_g_less_one(uneven):
    x, y, cluster = uneven
    estimate, sandwich, _, _ = regression(*uneven)
    peer = sm.OLS(y, x).fit(
        cov_type="cluster", cov_kwds={"groups": cluster, "use_correction": False}
    )
    covariance = peer.cov_params() * 9 / 8
    spread = sandwich.spread(np.eye(3), corrected=False)
    assert spread.se == pytest.approx(np.sqrt(covariance.diagonal()))
    assert spread.margin == pytest.approx(1.959964 * spread.se)
    chi2 = estimate[1:] @ np.linalg.solve(covariance[1:, 1:], estimate[1:])
    wald = sandwich.wald(np.eye(3)[1:], estimate[1:], corrected=False)
    assert wald.p_value == pytest.approx(stats.chi2.sf(chi2, 2))


@pytest.mark.parametrize("places", [[1], [2], [1, 2]])
def test_corrected_tests_equal_those_from_the_hat_matrix(uneven, places):
    x = uneven[0]
    estimate, sandwich, rows, residuals = regression(*uneven)
    bread, contrasts, q = np.linalg.inv(x.T @ x), np.eye(3)[places], len(places)
    rest = np.eye(len(x)) - x @ bread @ x.T
    white = np.linalg.inv(linalg.sqrtm(contrasts @ bread @ contrasts.T)) @ contrasts
    maps = [white @ bread @ x[g].T @ np.linalg.inv(linalg.sqrtm(rest[g][:, g])) for g in rows]
    covariance = sum(np.outer(*[own @ residuals[g]] * 2) for own, g in zip(maps, rows, strict=True))
    p = [own @ rest[g] for own, g in zip(maps, rows, strict=True)]
    total = sum(np.trace(a @ b.T @ a @ b.T) + np.trace(a @ b.T) ** 2 for a in p for b in p)
    whole = q * (q + 1) / total
    chi2 = white @ estimate @ np.linalg.solve(covariance, white @ estimate)

    wald = sandwich.wald(contrasts, estimate[places], corrected=True)
    assert wald.freedom == pytest.approx(whole - q + 1)
    assert wald.p_value == pytest.approx(
        stats.f.sf(chi2 * wald.freedom / whole / q, q, wald.freedom)
    )
    if q == 1:
        spread = sandwich.spread(np.eye(3), corrected=True)
        assert spread.p_values(estimate)[places] == pytest.approx(wald.p_value)


def test_a_mean_of_equal_clusters_is_students_t():
    y = np.random.default_rng(2).normal(0.5, 1, (7, 4))
    estimate, sandwich, _, _ = regression(np.ones((28, 1)), y.ravel(), np.arange(28) // 4)
    wald = sandwich.wald(np.eye(1), estimate, corrected=True)
    assert (wald.freedom, wald.p_value) == pytest.approx(
        (6, stats.ttest_1samp(y.mean(1), 0).pvalue)
    )


@pytest.mark.parametrize("corrected", [True, False])
def test_what_one_cluster_decides_has_no_error(uneven, corrected):
    x, y, cluster = uneven
    estimate, sandwich, _, _ = regression(np.column_stack([x[:, :2], cluster == 4]), y, cluster)
    assert np.isnan(sandwich.spread(np.eye(3), corrected).se).tolist() == [False, False, True]
    assert sandwich.wald(np.eye(3)[1:], estimate[1:], corrected) is None


def test_refits_change_no_corrected_error_of_a_regression_and_only_lower_its_freedom(uneven):
    x, y, cluster = uneven
    y = y + 30 * (cluster == 8)
    estimate, plain, rows, residuals = regression(x, y, cluster)
    pulls = {g: estimate - np.linalg.lstsq(x[~rows[g]], y[~rows[g]])[0] for g in (3, 8)}
    scores = np.array([x[own].T @ residuals[own] for own in rows])
    information = np.array([x[own].T @ x[own] for own in rows])
    pulled = Sandwich(x.T @ x, scores, information, np.eye(3), pulls)
    old, new = (each.spread(np.eye(3), corrected=True) for each in (plain, pulled))
    assert new.se == pytest.approx(old.se) and new.scale == pytest.approx(old.scale)
    assert (new.freedom <= old.freedom).all() and 1 <= new.freedom[0] < old.freedom[0] - 0.5
