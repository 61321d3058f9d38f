"""The population and the posteriors against brute-force quadrature, and their parts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.special import log_expit, logit, ndtr, softmax
from scipy.stats import multivariate_t, qmc, t

import choicescope as cs
from choicescope.analyses.simulate import draw_sample
from choicescope.data.pairs import group_subjects
from choicescope.errors import Cancelled, DataError
from choicescope.estimation import hierarchical
from choicescope.estimation.cloud import effective, scatter
from choicescope.estimation.lattice import even_normals
from choicescope.estimation.population import (
    log_prior,
    normal_of,
    points_at,
    traits_at,
    traits_of,
)
from choicescope.estimation.shapes import NORMAL, STUDENT, coefficients, powers
from choicescope.simulation.lotteries import danish_design
from choicescope.welfare import posterior
from choicescope.welfare.costs import CostRule
from lottery_samples import named_model
from plain_hierarchy import PlainHierarchy


def fitted(subjects, pairs=20, model="eut", seed=4, shape=None):
    choices, truth = draw_sample(cs.SimulationSettings(subjects, pairs, model), cs.Job(seed))
    given = named_model(model), group_subjects(choices), CostRule(0.95), cs.Job(threads=1)
    found = posterior.fit_hierarchy(*given, shape=shape)
    return choices, truth, found


class Quadrature:
    """Expected utility on a fixed net of gamma and ln nu, which thins toward the tails."""

    def __init__(self, choices):
        self.plain = plain = PlainHierarchy(choices, 2)
        self.grid, self.log_areas = self.net()
        index = plain.index(self.grid)[0].T
        logs = plain.right @ log_expit(index) + (1 - plain.right) @ log_expit(-index)
        self.likelihoods = np.exp(logs)

    def net(self):
        even = qmc.Sobol(2, scramble=False).random_base2(12) + 2**-13
        return [0.55, -3.1] + logit(even) * [0.3, 0.55], -np.log(even * (1 - even)).sum(axis=1)

    def weights(self, population):
        return softmax(self.plain.log_density(population, self.grid) + self.log_areas)

    def loglik(self, population):
        return np.log(self.likelihoods @ self.weights(population)).sum()


class StudentQuadrature(Quadrature):
    def net(self):
        """One that reaches much further out."""
        even = np.reshape(np.meshgrid(*[np.linspace(-3.6, 3.6, 80)] * 2), (2, -1)).T
        return [0.55, -3.1] + np.sinh(even) * [0.25, 0.6], np.log(np.cosh(even)).sum(axis=1)

    def weights(self, population):
        sds, correlation = population[2:4], population[4]
        covariance = np.outer(sds, sds) * [[1, correlation], [correlation, 1]]
        density = multivariate_t(population[:2], covariance / 2, df=4).logpdf(self.grid)
        return softmax(density + self.log_areas)


@pytest.mark.parametrize(("shape", "net"), [(None, Quadrature), (STUDENT, StudentQuadrature)])
def test_the_population_maximises_the_penalised_marginal_likelihood(shape, net):
    choices, _, found = fitted(80, shape=shape)
    brute = net(choices)

    def unpack(x):
        return np.array([*x[:2], *np.exp(x[2:4]), x[4] / np.hypot(1, x[4])])

    def loss(x):
        jacobian = x[2] + x[3] - 3 * np.log(np.hypot(1, x[4]))
        return -(brute.loglik(unpack(x)) + brute.plain.log_prior(unpack(x)) + jacobian)

    best = minimize(loss, [0.5, -3, -1, -0.5, 0]).x
    steps = 0.01 * np.eye(5)
    hessian = [
        [
            loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)
            for a in steps
        ]
        for b in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(np.array(hessian) / 0.02**2)))
    own = found.population
    assert np.abs((own.description - best) / errors).max() < 0.15
    assert np.sqrt(np.diag(own.covariance)) == pytest.approx(errors, rel=0.05)
    assert own.loglik == pytest.approx(brute.loglik(unpack(best)), abs=0.5)


def test_posteriors_of_few_subjects_allow_for_doubt_about_the_population():
    choices, _, found = fitted(12)
    brute, shares = Quadrature(choices), qmc.Sobol(5, seed=0).random_base2(12)
    # Populations are integrated out too: logistic in the means and log SDs, even in correlation.
    ends = [0.7, -3, -0.55, -0.35] + logit(shares[:, :4]) * [0.24, 0.36, 0.24, 0.45]
    populations = np.column_stack([ends[:, :2], np.exp(ends[:, 2:]), 2 * shares[:, 4] - 1])
    volumes = ends[:, 2:].sum(axis=1) - np.log(shares * (1 - shares))[:, :4].sum(axis=1)
    mixed = 0
    for population, volume in zip(populations, volumes, strict=True):
        weights = brute.weights(population)
        marginals = brute.likelihoods @ weights + 1e-300
        height = marginals.prod() * np.exp(brute.plain.log_prior(population) + volume)
        mixed += np.outer(height / marginals, weights)
    mixed *= brute.likelihoods
    mixed /= mixed.sum(axis=1, keepdims=True)

    values = dict(zip(("ddor", "awc", "rwc"), brute.plain.costs(brute.grid), strict=True))
    for name, value in (values | {"gamma": brute.grid[:, 0]}).items():
        own, mean = found.posteriors[name], mixed @ value
        sd = np.sqrt(mixed @ value**2 - mean**2)
        assert np.abs((own.mean - mean) / sd).max() < 0.15, name
        assert (own.sd / sd).mean() == pytest.approx(1, abs=0.04), name
    for name in values:
        own = found.posteriors[name]
        inside = (own.low.reshape(-1, 1) <= values[name]) & (
            values[name] <= own.high.reshape(-1, 1)
        )
        assert (mixed * inside).sum(axis=1) == pytest.approx(0.95, abs=0.02), name


def zhou_hey(shared_data, places):
    frame = pd.read_csv(shared_data / "tidy" / "zhou-hey-lotteries.csv")
    return frame[frame["subject"].isin(frame["subject"].unique()[places])].reset_index(drop=True)


def test_five_sharp_subjects_rule_out_a_thin_population(shared_data):
    """Expected values are from quadrature over subjects, inside Metropolis over populations."""
    groups = group_subjects(cs.read_lotteries(zhou_hey(shared_data, slice(37, 42))))
    found = posterior.fit_hierarchy(named_model("eut"), groups, CostRule(0.95), cs.Job(threads=1))
    noise = found.posteriors["traits"]
    assert noise.mean[1] == pytest.approx([-2.410, -1.794, -2.771, -1.943, -1.898], abs=0.025)
    assert noise.sd[1] == pytest.approx([0.291, 0.273, 0.286, 0.231, 0.240], rel=0.08)


def test_the_t_is_taken_for_a_subject_beyond_the_normals_points(shared_data):
    frame = zhou_hey(shared_data, slice(25)).sample(frac=0.3, random_state=1)
    frame = frame[np.random.default_rng(5).random(len(frame)) >= 0.1]
    given = named_model("eut"), group_subjects(cs.read_lotteries(frame)), 0, cs.Job(2, threads=1)
    normal, found = (hierarchical.fit_population(*given, shape) for shape in (NORMAL, None))
    assert found.shape is STUDENT
    assert found.loglik > normal.loglik + 4


def test_weighing_populations_can_be_cancelled():
    """With six traits, one cloud's share of that takes many seconds."""
    found, job = fitted(12)[2].population, cs.Job()
    cloud = scatter(named_model("eut"), found.batches[0], NORMAL, found.description, 512, job, 0)
    job.cancel()
    with pytest.raises(Cancelled):
        cloud.logliks(coefficients(*normal_of(found.draws)))


def test_sharp_posteriors_are_found():
    _, truth, found = fitted(12, pairs=3000, model="rdu")
    for name in ("gamma", "prelec_a", "prelec_b"):
        own = found.posteriors[name]
        assert np.median(own.sd) < 0.05
        assert 0.5 < np.sqrt(np.mean(((own.mean - truth[name]) / own.sd) ** 2)) < 1.6


def test_a_population_that_hardly_varies_is_placed_on_few_points(monkeypatch):
    """RDU, for subjects who all follow EUT. A long Metropolis run gives the expected SDs."""
    monkeypatch.setattr(hierarchical, "MOST_POINTS", 60_000)
    choices, _ = draw_sample(cs.SimulationSettings(218, 20), cs.Job(2))
    given = named_model("rdu"), group_subjects(choices), 0, cs.Job(threads=1)
    found = hierarchical.fit_population(*given, NORMAL)
    assert effective(found.draw_weights) > 100
    sds = np.sqrt(found.draw_weights @ np.exp(2 * found.draws[:, 4:8]))
    assert sds == pytest.approx([0.291, 0.037, 0.033, 0.533], rel=0.25)


@pytest.mark.parametrize(("count", "size"), [(500, 1), (1000, 2), (16_000, 4), (200_000, 2)])
def test_lattices_integrate_a_smooth_function_far_better_than_chance(count, size):
    normals = even_normals(count, size, np.random.default_rng(0))
    assert count <= len(normals) < 1.01 * count
    # The mean of this bell over standard normals is known.
    bell = np.exp(-1.5 * ((normals - 0.2) ** 2).sum(axis=1)) / (0.5 * np.exp(-0.015)) ** size
    assert bell.mean() == pytest.approx(1, abs=0.01 * bell.std() / np.sqrt(count))
    # Neighbours are never close, as they would be on a few far-apart lines.
    shares = ndtr(normals)
    assert KDTree(shares).query(shares[:50], 2)[0][:, 1].min() > 0.4 * count ** (-1 / size)


def test_quantiles_are_those_of_the_weighted_points():
    random = np.random.default_rng(5)
    values, weights = random.normal(size=(3, 200)), random.dirichlet(np.full(200, 0.1), 7)
    found = posterior._quantiles(values, weights)
    for chooser, own in enumerate(weights):
        expected = np.quantile(values, posterior.LEVELS, 1, weights=own, method="inverted_cdf")
        assert (found[:, :, chooser] == expected).all()


@pytest.mark.parametrize("shape", [NORMAL, STUDENT])
def test_densities_have_the_stated_mean_and_covariance(shape):
    random = np.random.default_rng(1)
    (mean, factor), x = normal_of(random.normal(size=14)), random.normal(size=(4, 9))
    expected = multivariate_t(mean, factor @ factor.T * (1 - 2 / shape.degrees), shape.degrees)
    own = shape.log_density(coefficients(mean, factor) @ powers(x), 4)
    assert np.ptp(own - expected.logpdf(x.T)) < 1e-8
    one, at = t(shape.degrees, scale=np.sqrt(1 - 2 / shape.degrees)), np.array([-3, 0, 0.4, 2])
    assert one.var() == pytest.approx(1)
    assert shape.density(at) == pytest.approx(one.pdf(at))
    assert shape.share_below(np.append(at, -np.inf)) == pytest.approx([*one.cdf(at), 0])


def test_the_prior_is_the_stated_one_after_the_change_of_variables():
    plain = PlainHierarchy(draw_sample(cs.SimulationSettings(2, 3), cs.Job())[0], 4)

    def population(descriptions):
        means, factor = normal_of(descriptions)
        sds = np.linalg.norm(factor, axis=-1)
        correlations = factor @ factor.mT / sds[..., None] / sds[..., None, :]
        return np.concatenate([means, sds, correlations[..., *np.triu_indices(4, 1)]], axis=-1)

    gaps = []
    for description in np.random.default_rng(2).normal(size=(4, 14)):
        at, slopes, _ = hierarchical.derivatives(population, description)
        expected = plain.log_prior(at) + np.linalg.slogdet(slopes)[1]
        gaps.append(log_prior(description, traits_of(named_model("rdu"))) - expected)
    assert np.ptp(gaps) < 1e-5


@pytest.mark.parametrize("words", ["rdu tremble", "cara ce", "expo-power", "luce", "contextual"])
def test_traits_and_points_are_inverses(words):
    model, battery = named_model(words), danish_design().battery
    traits = np.random.default_rng(3).uniform(-1, 0, (len(model.free), 5))
    assert traits_at(model, battery, points_at(model, battery, traits)) == pytest.approx(traits)


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [(hierarchical, 20_000, "population's estimates"), (posterior, 5000, "subject's posterior")],
)
def test_a_fit_that_has_not_settled_is_refused(monkeypatch, module, limit, words):
    monkeypatch.setattr(module, "TOLERANCE", 1e-9)
    monkeypatch.setattr(module, "MOST_POINTS", limit)
    with pytest.raises(DataError, match=f"{words} still moved"):
        fitted(10)


def test_a_climb_that_exploits_gaps_between_points_is_undone(monkeypatch):
    """The first climb is made to land far off, as if few points had promised a gain there."""
    groups = group_subjects(draw_sample(cs.SimulationSettings(40, 20), cs.Job(4))[0])
    honest = hierarchical.fit_population(named_model("eut"), groups, 0, cs.Job())
    climb, starts = hierarchical._climb, []

    def fooled(*arguments):
        top = climb(*arguments)
        starts.append(top.start)
        far = top.description + np.array([0, 2, -1, -1, 3])
        return top if len(starts) > 1 else replace(top, description=far, peak=False)

    monkeypatch.setattr(hierarchical, "_climb", fooled)
    found = hierarchical.fit_population(named_model("eut"), groups, 0, cs.Job())
    assert (starts[2] == starts[0]).all()
    errors = np.sqrt(np.diag(honest.covariance))
    assert np.abs((found.description - honest.description) / errors).max() < 0.3
