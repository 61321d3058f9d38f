import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from choicescope import Job
from choicescope.orum.descriptive import log_odds_line, pairwise_alphas
from choicescope.orum.fit import fit_types
from choicescope.orum.goodness import goodness_test
from choicescope.orum.resampling import resampled
from choicescope.orum.sample import Inapplicable
from orum.samples import at_ratios, of_types, ordered, simulated


def test_types_of_worked_examples():
    risk = ordered(at_ratios([0.5], 4, risk=True))
    assert risk.domain.types(risk.menu, risk.position) == pytest.approx([2])
    giving = ordered(at_ratios([1, 0.25], [1, 2], risk=False))
    assert pairwise_alphas(giving) == pytest.approx([0.5] * 4)
    assert giving.domain.types(giving.menu, giving.position, 0.5) == pytest.approx([1, 1])


def test_censored_fit_and_its_statistics():
    fit = fit_types(ordered(of_types([0, 0, 0.2, 0.5, 0.7, 1, 1.6])), Job())
    assert [*fit.values[:2], fit.loglik] == pytest.approx([0.453268, 0.425983, -7.381585], abs=2e-6)
    found = goodness_test(fit, 0, Job())
    assert found.kolmogorov_smirnov.statistic == pytest.approx(0.261472, abs=2e-6)
    assert found.cramer_von_mises.statistic == pytest.approx(0.009389, abs=2e-6)


def test_joint_ces_fit():
    frame = at_ratios([0, 0.1, 0.5, 1.2, 0, 0.05, 0.1, 0.4], [1] * 4 + [2] * 4, risk=False)
    fit = fit_types(ordered(frame), Job())
    assert fit.values[:3] == pytest.approx([0.33903, 0.31220, 0.22023], abs=1e-5)
    assert fit.loglik == pytest.approx(-4.057729, abs=1e-6)


def test_tokens_and_trembles_agree_with_a_plain_likelihood():
    frame = simulated(domain="altruism", subjects=60, tokens=20, trembles=0.1, panel=True)
    price = (frame["price2"] / frame["price1"]).to_numpy()
    given = np.round(frame["x2"] * frame["price2"] * 20).to_numpy()

    def terms(values):
        tau, sigma, alpha, tremble = values

        def below(tokens):
            share = np.clip(tokens / 20, 1e-9, 1 - 1e-9)
            types = price * (share / (1 - share) / price) ** (1 - alpha)
            return np.where(tokens < 0, 0, stats.logistic.cdf(types, tau, sigma))

        return np.log((1 - tremble) * (below(given + 0.5) - below(given - 0.5)) + tremble / 21)

    def scores(values):
        return np.array([terms(values + h) - terms(values - h) for h in 1e-5 * np.eye(4)]) / 2e-5

    options = {"xatol": 1e-7, "fatol": 1e-9}
    best = optimize.minimize(
        lambda v: -terms(v).sum(), [0.2, 0.2, 0.4, 0.1], method="Nelder-Mead", options=options
    ).x
    bread = np.linalg.inv(
        [(scores(best + h) - scores(best - h)).sum(axis=1) / 2e-4 for h in 1e-4 * np.eye(4)]
    )
    by_subject = pd.DataFrame(scores(best).T).groupby(frame["subject"]).sum().to_numpy()
    errors = np.sqrt(np.diag(bread @ by_subject.T @ by_subject @ bread) * 60 / 59)

    fit = fit_types(ordered(frame), Job(), trembles=True)
    assert fit.values == pytest.approx(best, abs=1e-5)
    assert [error for _, error in fit.estimates.values()] == pytest.approx(errors, rel=1e-3)


@pytest.mark.parametrize(("tokens", "trembles"), [(0, 0), (20, 0), (100, 0.05)])
def test_the_truth_is_recovered(tokens, trembles):
    sample = ordered(simulated(subjects=480, tokens=tokens, trembles=trembles))
    fit = fit_types(sample, Job(), trembles=bool(tokens))
    assert fit.values == pytest.approx([0.6, 0.3, 0, trembles], abs=0.015)
    assert goodness_test(fit, 99, Job()).cramer_von_mises.p_value > 0.05


def test_dominated_choices_are_left_out_and_never_taken_for_corners():
    types = [0, 0, 0.2, 0.5, 0.7, 1, 1.6]
    frame = pd.concat([of_types(types), at_ratios([1, 3], 4, risk=True)]).assign(subject=range(9))
    fit = fit_types(ordered(frame), Job())
    assert (fit.excluded, fit.values[0]) == (2, pytest.approx(0.453268, abs=1e-6))


@pytest.mark.parametrize("types", [[0, 0, 0], [0.5, 0.5, 0.5], [0.5]])
def test_no_number_is_given_for_what_the_data_do_not_fix(types):
    with pytest.raises(Inapplicable):
        fit_types(ordered(of_types(types)), Job())


def test_fit_p_values_are_uniform_for_logistic_types_and_small_for_others():
    def p_value(types, seed):
        fit = fit_types(ordered(of_types(types.clip(0))), Job(threads=1))
        return goodness_test(fit, 49, Job(seed, 1)).cramer_von_mises.p_value

    random = np.random.default_rng(1)
    true = [p_value(random.logistic(0.6, 0.3, 200), seed) for seed in range(80)]
    assert stats.kstest(true, "uniform").pvalue > 0.01
    assert p_value(random.uniform(-0.2, 1.4, 600), 1) == 0.02


def test_the_cla_line_is_exact_on_logistic_quantiles():
    middles = stats.logistic.ppf((np.arange(40) + 0.5) / 40, 0.6, 0.3).clip(0)
    line = log_odds_line(ordered(of_types(middles)), 0)
    assert (line.tau, line.sigma) == pytest.approx((0.6, 0.3))
    tops = stats.logistic.ppf(np.r_[np.arange(1, 40) / 40, 0.999], 0.6, 0.3).clip(0)
    line = log_odds_line(ordered(of_types(tops)), 0, as_paper=True)
    assert (line.tau, line.sigma) == pytest.approx((0.6, 0.3))


def test_the_papers_line_is_the_regression_on_all_pairs():
    sample = ordered(simulated(subjects=12))
    line = log_odds_line(sample, 0, as_paper=True)
    a, b = np.nonzero(np.triu(line.menu[:, None] == line.menu, 1))
    slope, intercept = np.polyfit(
        line.types[a] + line.types[b], line.log_odds[a] + line.log_odds[b], 1
    )
    assert (line.tau, line.sigma) == pytest.approx((-intercept / slope / 2, 1 / slope))


@pytest.mark.parametrize("domain", ["risk", "altruism"])
def test_a_large_samples_refits_start_near_their_maxima(domain):
    fit = fit_types(ordered(simulated(domain=domain, subjects=1600)), Job())
    model, random = fit.model, np.random.default_rng(1)
    drawn = np.array([model.counts(resampled(random, model.sample.clusters)) for _ in range(4)])
    tops = model.climb(np.repeat(fit.point[:, None], 4, axis=1), drawn, 1e-9, Job()).point
    far, near = (np.abs(start - tops).max() for start in (fit.point[:, None], fit.starter()(drawn)))
    assert near < far / 20
