import numpy as np
import pytest
from scipy.optimize import lsq_linear

from choicescope.estimation.maximiser import maximise


def test_bounded_least_squares_equal_scipys():
    random = np.random.default_rng(0)
    designs, targets = random.normal(size=(200, 6, 4)), 3 * random.normal(size=(200, 6))

    def objective(point, fits):
        residuals = targets[fits] - np.einsum("fnp,pf->fn", designs[fits], point)
        gradient = np.einsum("fnp,fn->pf", designs[fits], residuals)
        information = np.einsum("fnp,fnq->pqf", designs[fits], designs[fits])
        return -0.5 * (residuals**2).sum(axis=1), gradient.copy(), information.copy()

    found = maximise(objective, np.zeros((4, 200)), -np.ones((4, 1)), np.ones((4, 1)), block=64)
    expected = [lsq_linear(a, b, (-1, 1), "bvls").x for a, b in zip(designs, targets, strict=True)]
    assert found.converged.all()
    assert pytest.approx(np.array(expected), abs=1e-5) == found.point.T


def rosenbrock(point, fits):
    x, y = point
    residuals = np.array([10 * (y - x**2), 1 - x])
    slopes = np.array([[-20 * x, 10 + 0 * x], [-1 + 0 * x, 0 * x]])
    gradient = -np.einsum("rpf,rf->pf", slopes, residuals)
    return -0.5 * (residuals**2).sum(axis=0), gradient, np.einsum("rpf,rqf->pqf", slopes, slopes)


def test_it_follows_a_curved_valley_and_no_fit_affects_another():
    starts = np.random.default_rng(1).uniform(-3, 3, (2, 50))
    ends = np.full((2, 1), np.inf)
    together = maximise(rosenbrock, starts, -ends, ends)
    assert together.point == pytest.approx(1, abs=1e-4)
    assert (maximise(rosenbrock, starts[:, [7]], -ends, ends).point == together.point[:, [7]]).all()


def test_a_fit_that_runs_out_of_steps_or_has_no_value_is_not_converged():
    ends = np.full((2, 1), np.inf)
    assert not maximise(rosenbrock, np.array([[-3.0], [3]]), -ends, ends, most_steps=2).converged[0]
    assert not maximise(rosenbrock, np.full((2, 1), np.nan), -ends, ends).converged[0]


def test_a_leap_takes_the_last_step_unchecked():
    def bowl(point, fits):
        return -0.5 * point[0] ** 2, -point, np.ones((1, 1, len(fits)))

    start = np.array([[0.05, -0.03]])
    stopped = maximise(bowl, start, -1, 1, tolerance=2e-3)
    leapt = maximise(bowl, start, -1, 1, tolerance=2e-3, leap=True)
    assert (stopped.point == start).all()
    assert leapt.point == pytest.approx(0, abs=1e-5)


def waves(steps):
    """Hills a unit apart, each problem with its highest at 0. It counts its evaluations."""

    def objective(point, fits):
        steps.append(len(fits))
        x = point[0]
        value = np.cos(2 * np.pi * x) - x**2
        slope = -2 * np.pi * np.sin(2 * np.pi * x) - 2 * x
        return value, slope[None], np.full((1, 1, len(x)), 100.0)

    return objective


def test_rivals_find_the_same_top_in_fewer_steps():
    starts = np.random.default_rng(2).uniform(-3, 3, (1, 50 * 8))
    alone, raced = [], []
    every = maximise(waves(alone), starts, -5, 5).value.reshape(50, 8)
    best = maximise(waves(raced), starts, -5, 5, rivals=8).value.reshape(50, 8)
    assert len(np.unique(every.max(axis=1).round(6))) > 1  # no problem sees another's leader
    assert best.max(axis=1) == pytest.approx(every.max(axis=1), abs=1e-9)
    assert sum(raced) < 0.75 * sum(alone)


def test_rivals_all_go_on_once_one_has_passed_the_goal():
    starts = np.array([[0.01, 0.3, -0.3, 1.2]])
    alone = maximise(waves([]), starts, -5, 5, enough=0.9)
    raced = maximise(waves([]), starts, -5, 5, enough=0.9, rivals=4)
    assert (raced.point == alone.point).all()
