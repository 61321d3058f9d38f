import numpy as np
import pytest

import choicescope as cs
from choicescope.analyses.welfare.sample import fit_sample
from choicescope.data.pairs import group_subjects
from choicescope.estimation.bootstrap import refit, resample, starter
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.logit import Logit
from choicescope.estimation.search import highest, search
from choicescope.estimation.subjects import fit_group
from choicescope.preferences.battery import Battery
from choicescope.welfare.costs import find_stakes
from choicescope.welfare.intervals import Refits
from lottery_samples import analyse, named_model, simulated


@pytest.mark.parametrize("repeats", [[1, 1], [1, 5]])
def test_redrawn_choices_follow_their_chances(repeats):
    counts = Logit(None).redraw(
        np.array([0.1, 0.7]), np.array(repeats), 20_000, np.random.default_rng(0)
    )
    assert (repeats == counts.sum(axis=0).T).all()
    assert counts[1].mean(axis=1) / repeats == pytest.approx([0.1, 0.7], abs=0.01)


def test_resampling_keeps_the_number_of_choices_and_halves_indifference():
    counts = resample(np.array([[2, 0], [1, 0], [0, 1]]), 20_000, np.random.default_rng(0))
    assert (counts.sum(axis=(0, 1)) == 4).all()
    assert (counts[0, 1] == counts[1, 1]).all()
    assert counts.mean(axis=2) == pytest.approx(np.array([[2, 0.5], [1, 0.5]]), abs=0.03)


@pytest.mark.parametrize(("name", "allowed"), [("eut", 0.005), ("rdu", 0.03)])
def test_refits_reach_the_maximum_of_a_full_search(name, allowed):
    model, job = named_model(name), cs.Job()
    (group,) = group_subjects(cs.read_lotteries(simulated(subjects=8).table("choices")))
    fit, random = fit_group(model, group, Battery(group.pairs), job), np.random.default_rng(0)
    chances = model.probabilities(fit.battery, fit.source).T
    samples = [Logit(None).redraw(row, group.repeats, 25, random) for row in chances]
    counts = np.concatenate(samples, axis=2)
    points = refit(model, fit.battery, starter(model, fit, np.arange(8), job)(counts), counts, job)
    likelihood = Likelihood(model, fit.battery, counts, job)
    reached = likelihood.at(points, np.arange(200))[0]
    assert (reached < highest(search(likelihood)).value - 0.01).mean() <= allowed


@pytest.mark.parametrize("how", ["model", "pairs"])
def test_percentile_intervals_cover_the_truth_in_long_batteries(how):
    sample = simulated(subjects=500, pairs=600)
    costs = analyse(
        sample.table("choices"), bootstrap=200, resampling=how, interval="percentile", alphas=0.95
    ).table("welfare")
    for name in ("awc", "rwc"):
        truth = sample.table("truth")[name]
        assert 0.89 < truth.between(costs[f"{name}_low"], costs[f"{name}_high"]).mean() < 0.995


@pytest.mark.parametrize("how", ["model", "pairs"])
def test_a_perfect_subjects_interval_is_not_a_point(how):
    frame = simulated(subjects=3, noise=0).table("choices")
    costs = analyse(frame, bootstrap=300, resampling=how, alphas=0.95).table("welfare")
    assert (costs["status"] == "perfect").all()
    assert not costs[["awc", "awc_low", "rwc", "rwc_low"]].to_numpy().any()
    assert (costs[["awc_high", "rwc_high"]] > 0).all(axis=None)


@pytest.mark.parametrize("draws", [3, 200])
def test_the_uncorrected_interval_is_the_costs_range_over_the_likelihood_region(draws):
    choices, settings = (
        cs.read_lotteries(simulated(subjects=4).table("choices")),
        cs.WelfareSettings(alphas=0.95),
    )
    model, job = settings.choice_model(), cs.Job()
    (fit,) = fit_sample(choices, settings, job).fits
    refits = Refits(model, fit, np.arange(4), settings.rule(), job)
    found = refits.profile(refits.draw(choices.subjects, draws, "model", 1)[0], np.zeros(4))[
        :, 0, 0
    ]
    likelihood = Likelihood(model, fit.battery, fit.group.counts, job)
    for i in range(4):
        offsets = np.reshape(np.meshgrid(np.linspace(-1, 1, 200), np.linspace(-2, 2, 200)), (2, -1))
        cells = fit.point[:, [i]] + offsets
        values = likelihood.at(cells, np.full(cells.shape[1], i))[0]
        inside = cells[:, values > fit.columns["loglik"][i] - 1.92]
        awc = find_stakes(model, fit.battery, inside).costs(settings.rule()).awc
        assert found[:, i] == pytest.approx([awc.min(), awc.max()], rel=0.06)


def test_intervals_hold_their_estimates_under_a_fixed_tremble():
    frame = simulated(subjects=12, pairs=20, noise=5).table("choices")
    costs = analyse(frame, bootstrap=30, tremble=True, fix="tremble=0.1").table("welfare")
    assert costs["rwc"].between(costs["rwc_low"], costs["rwc_high"]).all()


def test_endless_noise_has_an_interval_that_is_not_a_point():
    frame = simulated(subjects=8, noise=1e6).table("choices")
    result = analyse(frame, bootstrap=50, fix="gamma=0.5", alphas=0.95)
    costs = result.table("welfare")
    assert result.table("subjects")["note"].str.contains("mu tends to infinity").any()
    assert (costs["awc_low"] < costs["awc_high"]).all()


def test_tremblers_with_and_without_other_noise_all_get_intervals():
    frame = simulated(subjects=16, noise=5).table("choices")
    flip = np.random.default_rng(0).random(len(frame)) < 0.1
    frame.loc[flip, "choice"] = frame.loc[flip, "choice"].map({"L": "R", "R": "L"})
    result = analyse(frame, bootstrap=20, tremble=True)
    assert 0 < (result.table("subjects")["mu"] == 0).sum() < 16
    costs = result.table("welfare")
    assert costs["awc"].between(costs["awc_low"], costs["awc_high"]).all()
