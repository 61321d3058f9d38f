"""Hierarchical estimation as users meet it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope.analyses.hierarchical import ANALYSIS
from choicescope.analyses.simulate import draw_sample
from choicescope.errors import DataError, SettingsError
from choicescope.simulation.lotteries import Design, danish_design
from lottery_samples import analyse, frame_of, named_model, random_pairs, simulated, slots

COSTS = ["awc", "awc_low", "awc_high", "rwc", "rwc_low", "rwc_high"]


def estimate(choices, job=None, **settings):
    return cs.estimate_hierarchical(choices, cs.HierarchicalSettings(**settings), job)


def view(choices, result, subject):
    return ANALYSIS.views[0].detail(choices, result, {"subject": subject})


@pytest.fixture(scope="module")
def frame():
    return simulated(subjects=16, pairs=20).table("choices")


@pytest.mark.parametrize(("model", "subjects"), [("eut", 400), ("rdu", 218)])
def test_costs_beat_the_per_subject_fit_and_intervals_cover(model, subjects):
    choices, truth = draw_sample(cs.SimulationSettings(subjects, 20, model), cs.Job(11))
    result = estimate(choices, model=model, alphas=0.95)
    costs = result.table("welfare")
    for name, most in (("awc", 0.5), ("rwc", 0.75)):
        own, alone = (np.linalg.norm(costs[x] - truth[name]) for x in (name, f"{name}_alone"))
        assert own < most * alone
        assert (
            0.92 <= truth[name].between(costs[f"{name}_low"], costs[f"{name}_high"]).mean() <= 0.98
        )
    population = result.table("population").set_index(["parameter", "statistic"]).sort_index()
    for key, true in {("gamma", "mean"): 0.5, ("gamma", "sd"): 0.3, ("noise", "sd"): 0.6}.items():
        assert abs(population.loc[key, "estimate"] - true) < 3 * population.loc[key, "se"]
    spread = result.table("summary").query("measure == 'RWC'").set_index("fit")["sd"]
    assert spread["hierarchical"] < spread["population"] < spread["alone"]
    assert spread["population"] == pytest.approx(truth["rwc"].std(), rel=0.2)


def test_the_fit_alone_is_the_welfare_analysis(frame):
    own, alone = estimate(frame), analyse(frame)
    assert list(own.table("welfare"))[:3] == ["subject", "alpha", "epsilon"]
    for table, names in (("welfare", ["awc", "rwc"]), ("subjects", ["gamma", "mu", "ddor"])):
        for name in names:
            np.testing.assert_array_equal(
                own.table(table)[f"{name}_alone"], alone.table(table)[name]
            )
    assert "are jointly normal" in own.methods.text and "marginal likelihood" in own.methods.text


@pytest.mark.parametrize("utility", ["crra", "cara"])
def test_the_currency_only_scales_money(frame, utility):
    cents = frame.assign(**{name: 100 * frame[name] for name in frame.filter(regex=r"^[LR]a\d")})
    one, other = (estimate(own, utility=utility) for own in (frame, cents))
    scaled = one.table("welfare")[COSTS] * [100, 100, 100, 1, 1, 1]
    np.testing.assert_allclose(other.table("welfare")[COSTS], scaled, rtol=1e-4)
    pd.testing.assert_frame_equal(*(x.table("population") for x in (one, other)), rtol=1e-3)


def test_neither_threads_nor_the_order_of_rows_matter(frame):
    frame = frame.assign(choice=frame["choice"].mask(frame.index % 97 == 0, ""))
    one = estimate(frame, cs.Job(threads=1)).table("welfare")
    pd.testing.assert_frame_equal(estimate(frame, cs.Job(threads=3)).table("welfare"), one)
    shuffled = estimate(frame.sample(frac=1, random_state=0)).table("welfare")
    one, shuffled = (x.sort_values(["subject", "alpha"])[COSTS] for x in (one, shuffled))
    np.testing.assert_allclose(shuffled, one, rtol=1e-4)


def test_subjects_with_their_own_pairs_or_no_choices(frame):
    subject = frame["subject"].astype(int)
    lost = (frame.index % 20 == subject) | (subject == 16)
    answers = frame["choice"].mask(frame.index == 45, "I").mask(lost, "")
    choices = cs.read_lotteries(frame.assign(choice=answers))
    result = estimate(choices, folds=2)
    subjects = result.table("subjects")
    assert subjects["gamma"].notna().tolist() == [True] * 15 + [False]
    assert result.table("welfare")[COSTS].isna().sum().tolist() == [3] * 6
    assert subjects["gamma"].corr(estimate(frame).table("subjects")["gamma"]) > 0.9
    doubts = " ".join(item.text for item in result.findings if item.doubt)
    assert "1 subject (16): no choices" in doubts and "Missing choices" in doubts
    assert "no estimate" in view(choices, result, "16").findings[0].text


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "rdu", "weighting": "tk", "noise": "contextual", "link": "probit"},
        {"utility": "expo-power", "noise": "ce"},
        {"noise": "luce", "wealth": 100},
        {"tremble": True},
        {"fix": "gamma=0.5"},
        {"fix": "mu=2"},
        {"gamma_range": (0.4, 0.6), "unbounded": True, "step": 1},
    ],
    ids=str,
)
def test_other_models_give_ordered_intervals_and_a_view(frame, settings):
    choices = cs.read_lotteries(frame)
    result = estimate(choices, **settings)
    costs = result.table("welfare")
    assert (costs["awc_low"] <= costs["awc_high"]).all() and costs["rwc"].between(0, 1).all()
    assert costs["awc"].between(costs["awc_low"], costs["awc_high"]).mean() > 0.9
    for panel in view(choices, result, "3").figures[0].panels[:-1]:
        bars = panel.marks[0]
        assert bars.heights @ np.diff(bars.edges) == pytest.approx(1)
    if "gamma_range" in settings:
        assert result.table("subjects")["gamma"].between(0.4, 0.6).all()
        assert any("past the range of γ" in item.text for item in result.findings)


def test_zero_prizes_cap_gamma_only_for_those_who_risked_them():
    pairs = [([(10, 1)], [(top, 0.5), (2, 0.5)]) for top in (15, 20, 30, 50, 90, 200)]
    pairs.append(([(10, 1)], [(500, 0.9), (0, 0.1)]))
    answers = ["LLLLLRL", "LLLLRLL", "LLLLLLL", "LLLRRRL", "LLRLRRL", "LRRRRRR", "RLRRRRR"]
    frame = frame_of(pairs, **{f"s{place}": own for place, own in enumerate(answers)})
    subjects = estimate(frame).table("subjects")
    assert (subjects["gamma_high"][-2:] < 1).all() and (subjects["gamma"][:3] > 1).all()
    impossible = estimate(frame, gamma_range=(1, 5)).table("subjects")
    assert impossible["note"].str.contains("zero prize").tolist() == [False] * 5 + [True] * 2


def test_far_out_subjects_get_a_population_with_heavy_tails():
    random, model, design = np.random.default_rng(1), named_model("eut"), danish_design()
    gamma = np.append(0.5 + 0.1 * random.standard_normal(57), [-1.5, -1, 2.5])
    mu = design.mu_for(model, model.point(design.battery, gamma=gamma, mu=1), 30)
    point = model.point(design.battery, gamma=gamma, mu=mu)
    choices = design.choices(model, point, random.random((60, 60)))
    own, normal = estimate(choices), estimate(choices, population="normal")
    assert "are jointly Student's t with 4" in own.methods.text
    assert "are jointly normal" in normal.methods.text and "Student" not in normal.methods.text
    errors = [np.linalg.norm(x.table("subjects")["gamma"] - gamma) for x in (own, normal)]
    assert errors[0] < 0.9 * errors[1]
    bars = view(choices, own, choices.subjects[57]).figures[0].panels[2].marks[0]
    centre = (bars.heights * np.diff(bars.edges)) @ (bars.edges[1:] + bars.edges[:-1]) / 2
    assert centre == pytest.approx(own.table("subjects")["gamma"][57], abs=0.03)


def test_the_median_cost_lies_between_its_quartiles_when_most_costs_are_zero():
    pairs = [([(10, 1)], [(top, 0.5), (2, 0.5)]) for top in (15, 20, 30, 50, 90, 200)]
    answers = {f"s{i}": 5 * ("L" * (1 + i % 5) + "R" * (5 - i % 5)) for i in range(60)}
    result = estimate(frame_of(5 * pairs, **answers))
    assert result.table("welfare").query("alpha == 0.95")["awc"].median() > 0
    assert "median cost: 0 currency" in result.findings[0].text
    assert "from 0 to 0 currency" in result.findings[1].text
    assert any("interval is then 0 to 0" in item.text for item in result.findings if item.doubt)


def test_a_median_stays_within_its_range(frame):
    result = estimate(frame, gamma_range=(0.9, 3))
    rows = result.table("population").set_index("term")["estimate"]
    assert rows["Mean of γ"] < rows["Median of γ"] == 0.9
    assert "γ = 0.900 and" in result.findings[2].text


def test_the_unit_of_absolute_risk_aversion_is_stated(frame):
    assert "largest prize" in estimate(frame, utility="cara").findings[2].text


def test_loss_aversion_is_recovered():
    random, model = np.random.default_rng(5), named_model("cpt none")
    design = Design(*slots(random_pairs(random, 40, 2, (-40, -20, -5, 5, 20, 50))))
    aversion = 2 * np.exp(0.3 * random.standard_normal(40))
    point = model.point(design.battery, gamma=0.2, loss_aversion=aversion, mu=3)
    choices = design.choices(model, point, random.random((40, 40)))
    result = estimate(choices, model="cpt", weighting="none")
    median = result.table("population").set_index("term").loc["Median of λ"]
    assert abs(median["estimate"] - 2) < 3 * median["se"] < 0.7
    assert np.corrcoef(result.table("subjects")["loss_aversion"], aversion)[0, 1] > 0.6


def test_held_out_choices_are_predicted_better_and_never_seen():
    choices = draw_sample(cs.SimulationSettings(60, 20), cs.Job(6))[0]
    result = estimate(choices, folds=3)
    own, alone, coin = result.table("prediction").itertuples()
    assert own.brier < alone.brier - 2 * alone.brier_gap_se and own.log_score > alone.log_score
    assert (coin.brier, coin.log_score, coin.hit_rate) == pytest.approx((0.25, -np.log(2), 0.5))
    assert any("better than the per-subject" in item.text for item in result.findings)
    flips = np.random.default_rng(0).integers(0, 2, len(choices.right)).astype(float)
    assert (
        estimate(replace(choices, right=flips), folds=2).table("prediction")["brier"].min() > 0.249
    )


def test_what_cannot_be_estimated_is_refused(frame):
    with pytest.raises(DataError, match=r"at least 5 subjects.*have 4"):
        estimate(frame[:80])
    with pytest.raises(SettingsError, match="Every parameter is fixed"):
        estimate(frame, fix="gamma=0, mu=1")
    with pytest.raises(DataError, match="no lottery mixes"):
        estimate(frame, model="cpt")
    with pytest.raises(SettingsError, match="at least 2"):
        cs.HierarchicalSettings(folds=1)
