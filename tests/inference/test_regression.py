from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from statsmodels.datasets import macrodata, spector
from statsmodels.discrete.tests.results import results_count_robust_cluster as stata_poisson
from statsmodels.discrete.tests.results import results_glm_logit_constrained as stata_logit
from statsmodels.regression.linear_model import WLS
from statsmodels.regression.tests.results import results_macro_ols_robust as stata_ols
from statsmodels.stats.multitest import multipletests

from choicescope.inference import ranks
from choicescope.inference.regression import independent, regress, separated


def sample(n=80):
    random = np.random.default_rng(3)
    design = np.column_stack([np.ones(n), random.normal(size=n), random.random(n) < 0.3])
    return random, design, design @ [0.3, 0.5, -0.4] + random.normal(size=n)


@pytest.mark.parametrize("errors", ["hc1", "hc3"])
def test_weighted_least_squares_is_statsmodels(errors):
    random, design, y = sample()
    weights = random.exponential(size=len(y))
    found, _ = regress("linear", y, design, weights, errors)
    fit = WLS(y, design, weights).fit(cov_type=errors.upper(), use_t=True)
    expected = [fit.params, fit.bse, *fit.conf_int().T, fit.pvalues]
    assert np.array(list(vars(found).values())) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("family", ["fractional", "poisson"])
def test_quasi_likelihoods_solve_their_score_and_have_its_sandwich(family):
    _, design, index = sample()
    mean = special.expit if family == "fractional" else np.exp
    y, n = np.where(index < -1, 0, mean(index)), len(index)

    def score(b):
        return design.T @ (y - mean(design @ b))

    root = optimize.root(score, np.zeros(3), tol=1e-12).x
    bread = np.linalg.inv(optimize.approx_fprime(root, score, 1e-7))
    scores = design * (y - mean(design @ root))[:, None]
    se = np.sqrt(np.diag(bread @ scores.T @ scores @ bread) * n / (n - 1))
    found, _ = regress(family, y, design, np.ones(n), "hc1")
    assert found.estimate == pytest.approx(root)
    assert found.se == pytest.approx(se, rel=1e-5)
    assert found.p_value == pytest.approx(2 * stats.norm.sf(np.abs(root) / se), rel=1e-3)

    # HC3 is the jackknife, to first order.
    left_out = [
        regress(family, np.delete(y, i), np.delete(design, i, 0), np.ones(n - 1), "hc1")[0].estimate
        for i in range(n)
    ]
    jackknife = np.linalg.norm(np.array(left_out) - root, axis=0)
    assert regress(family, y, design, np.ones(n), "hc3")[0].se == pytest.approx(jackknife, rel=0.06)


def test_hc1_gives_what_stata_printed():
    """statsmodels keeps the output of regress, glm and poisson, each with vce(robust)."""
    macro, grades = macrodata.load_pandas().data, spector.load_pandas()
    growth = 400 * np.diff(np.log(macro[["realinv", "realgdp"]]), axis=0)
    ships = pd.read_csv(Path(stata_poisson.__file__).with_name("ships.csv")).dropna()
    for family, y, x, printed in (
        ("linear", growth[:, 0], np.c_[growth[:, 1], macro["realint"][:-1]], stata_ols.results_hc0),
        ("fractional", grades.endog, grades.exog, stata_logit.results_noconstraint_robust),
        (
            "poisson",
            ships["accident"],
            ships[["yr_con", "op_75_79"]],
            stata_poisson.results_poisson_hc1,
        ),
    ):
        ones = np.ones(len(y))
        found, _ = regress(family, np.asarray(y, float), np.c_[x, ones], ones, "hc1")
        ours = np.c_[found.estimate, found.se, found.p_value, found.low, found.high]
        assert ours == pytest.approx(printed.params_table[:, [0, 1, 3, 4, 5]], rel=1e-4)


def test_a_covariates_unit_changes_no_test():
    _, design, y = sample()
    plain, _ = regress("linear", y, design, np.ones(80), "hc3")
    scaled, _ = regress("linear", y, design * [1, 1e12, 1e-9], np.ones(80), "hc3")
    assert scaled.p_value == pytest.approx(plain.p_value)


@pytest.mark.parametrize("errors", ["hc1", "hc3"])
def test_a_category_of_one_has_no_standard_error(errors):
    _, design, y = sample()
    found, _ = regress("linear", y, np.c_[design, np.arange(80) == 7], np.ones(80), errors)
    assert list(np.isnan(found.se)) == [False, False, False, True]


def test_later_collinear_columns_are_the_ones_dropped():
    _, design, y = sample()
    wide = np.c_[design, 1 - design[:, 2], np.zeros(80), y]
    assert list(independent(wide)) == [True, True, True, False, False, True]


def test_separation_is_a_category_that_lies_wholly_at_one_end():
    group = np.repeat([0, 1, 2, 3], 3)
    design = np.c_[np.ones(12), group == 1, group == 2, group == 3]
    y = np.array([0, 0, 0, 0, 0.5, 1, 1, 1, 1, 0, 1, 1])
    assert list(separated("fractional", y, design)) == list(np.isin(group, [0, 2]))
    assert list(separated("poisson", y, design)) == list(group == 0)
    assert not separated("linear", y, design).any()


def test_rank_tests_against_counting():
    # Of the 20 ways to split six ranks in half, two are this extreme; of 32 signings, two are.
    assert ranks.rank_sum(np.array([4, 5, 6.0]), np.array([1, 2, 3.0])) == pytest.approx((1, 0.1))
    assert ranks.signed_rank(np.array([0, 0, 1, 2, 3, 4, 5.0])) == pytest.approx(2 / 32)
    assert ranks.signed_rank(np.arange(1.0, 9000)) == 1e-300
    zeros = np.zeros(20)
    assert ranks.signed_rank(zeros) == ranks.kruskal_wallis([zeros] * 3) == 1
    assert ranks.rank_sum(zeros, zeros) == (0.5, 1)
    p_values = [0.04, 0.01, 0.6, 0.011, 0.9]
    assert ranks.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
