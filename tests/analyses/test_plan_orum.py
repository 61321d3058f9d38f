"""Planning a study of ordered types."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope.analyses.plan_orum import studies
from choicescope.analyses.plan_orum.menus import draw_study, lay_out
from choicescope.analyses.simulate_menus import draw_menus
from choicescope.errors import Cancelled, DataError, SettingsError
from choicescope.orum.domains import Risk
from choicescope.orum.steps import Plan, axiom_of, run_steps
from choicescope.simulation.budgets import budget_choices

QUICK = cs.OrumPlanSettings(subjects=(20,), replications=2)


def drawn(settings, subjects, departure="none", effect=0.0, job=None):
    job = job or cs.Job()
    design = lay_out(settings, job).whole
    return draw_study(design, subjects, settings, job.random("types"), departure, effect)


def assert_analysed_alike(sample, treated, choices):
    """The same seed then gives the very same p-values."""
    job = cs.Job()
    real = cs.analyse_orum(choices, cs.OrumSettings(draws=39, covariates="treatment"), job)
    study = run_steps(sample, axiom_of(sample.domain.name), Plan(True, 39), job)
    tests = real.table("tests")
    first = tests.groupby("model")["p_value"].first()
    own = dict(zip(studies.MODELS, study.deciding, strict=True))
    assert {model: test.p_value for model, test in own.items() if test} == {
        model: first[model] for model in studies.MODELS if model in first
    }
    wald = tests.set_index("test")["p_value"]
    for factor in (0.999, 1.001):
        level = factor * float(wald["wald_treatment"])
        assert studies.judge_treatment(study, treated, level, job) is (factor > 1)


@pytest.mark.parametrize(("design", "tokens"), [("risk", 0), ("risk", 50), ("altruism", 20)])
def test_budget_studies_are_judged_as_the_analysis_judges_their_data(design, tokens):
    sample, treated = drawn(replace(QUICK, design=design, tokens=tokens), 30, effect=0.1)
    positions = np.empty((30, 20))
    positions[sample.subject, sample.menu] = sample.position
    choices = budget_choices(sample.domain, positions, tokens, panel=True)
    choices = replace(choices, covariates=pd.DataFrame({"treatment": 1 * treated}))
    assert_analysed_alike(sample, treated, choices)


def test_studies_on_a_line_are_judged_alike():
    sample, treated = drawn(replace(QUICK, design="line"), 40, effect=0.1)
    menus = {end: getattr(sample.domain, end)[sample.menu] for end in ("low", "high")}
    rows = {"subject": sample.subject, "choice": sample.chosen[:, 0], "menu": sample.menu}
    frame = pd.DataFrame(rows | menus).assign(treatment=1 * treated[sample.subject])
    assert_analysed_alike(sample, treated, frame)


@pytest.mark.parametrize("design", ["gambles", "price-list"])
def test_discrete_studies_are_those_of_the_simulator_and_judged_alike(design):
    sample, treated = drawn(replace(QUICK, design=design), 40, effect=0.1)
    truth = cs.MenuSimulationSettings(design, subjects=40, tau=0.6, effect=0.1)
    assert_analysed_alike(sample, treated, draw_menus(truth, cs.Job()))


def test_departures_are_what_they_say():
    settings = replace(QUICK, menus="low,high\n-50,50\n-50,51", trembles=0.2, shift=0.4)

    def types(departure):
        return drawn(settings, 5000, departure)[0].chosen.reshape(2, -1)

    plain, variance = types("none"), (0.3 * np.pi) ** 2 / 3
    assert np.allclose(types("shift") - plain, [[0], [0.4]])
    assert types("mixture").var() == pytest.approx(variance + 0.25, rel=0.05)
    assert types("gaussian").var() == pytest.approx(variance, rel=0.05)
    assert types("gaussian").max() < plain.max()
    assert (np.abs(types("trembles")) > 10).mean() == pytest.approx(0.2 * 0.8, abs=0.015)


def test_weighting_types_pick_the_best_point_of_the_budget():
    settings = replace(QUICK, departure="weighting", prelec_a=0.5, sigma=1e-9)
    sample, grid = drawn(settings, 1, "weighting")[0], np.linspace(0, 1, 4001)[:, None]
    assert isinstance(sample.domain, Risk)
    payouts = sample.domain.bundles(sample.menu, grid + 0 * sample.position)
    better = np.where(payouts[..., 0] > payouts[..., 1], *sample.domain.probabilities.T)
    weight = np.exp(-np.sqrt(-np.log(better)))
    values = weight * payouts.max(axis=2) ** 0.4 + (1 - weight) * payouts.min(axis=2) ** 0.4
    np.testing.assert_allclose(sample.position, grid[values.argmax(axis=0), 0], atol=5e-4)


def test_only_a_doubtful_test_gets_more_draws(monkeypatch):
    asked = []
    monkeypatch.setattr(studies, "_again", lambda *given: asked.append(given[2]) or sure)
    sample, sure = drawn(QUICK, 10)[0], studies.Verdict(1, 0.005)
    first = [studies.Verdict(1, p) for p in (1 / 40, 6 / 40, 7 / 40)]
    monkeypatch.setattr(studies.Study, "deciding", first)
    found = studies.judge_models(sample, 0.05, cs.Job())[1]
    assert [found[model] for model in studies.MODELS] == [True, True, False] and asked == [199]


def test_large_departures_are_found_on_any_threads_and_come_early_in_part():
    menus = "max1;max2;prob1\n" + "\n".join(f"{x};40;0,5" for x in (60, 80, 120, 160))
    settings = replace(QUICK, menus=menus, subjects=(40,), shift=0.8, effect=1.5, replications=20)
    early = []
    result = cs.plan_orum(settings, cs.Job(threads=1))
    again = cs.plan_orum(settings, cs.Job(threads=3, on_partial=early.append))
    for one, other in zip(result.tables, again.tables, strict=True):
        pd.testing.assert_frame_equal(one.frame, other.frame, check_exact=True)
    rows = result.table("power").set_index("test").loc[["semi-nonparametric", "treatment"]]
    assert (rows["power"] == 1).all() and (rows["size"] <= 0.2).all()
    assert (rows["power_se"] > 0).all()
    assert result.table("recovery")["rmse"].between(0.01, 0.12).all()
    assert "15 simulated studies" in repr(early[0])
    assert "no more than 40 subjects with 4 menus" in result.findings[0].text


def test_the_menus_used_and_shifted_are_listed():
    menus = "menu low high\n" + "\n".join(f"m{x} -50 5{x},5" for x in range(4))
    settings = replace(QUICK, menus=menus, choices=(2, 0), sigma=1e-9)
    listed, sample = cs.plan_orum(settings).table("menus"), drawn(settings, 1, "shift")[0]
    assert list(listed.query("choices == 2")["menu"]) == ["m0", "m2"]
    shifted = {sample.names[menu] for menu in sample.menu[sample.chosen[:, 0] > 0.65]}
    assert set(listed.query("choices == 4 and shifted")["menu"]) == shifted == {"m1", "m3"}


def test_budgets_may_have_a_currency_and_percent():
    plain, typed = (
        "max1 max2 prob1\n60 40 0.5\n80 40 0.25",
        "max1 max2 prob1\n$60 $40 50\n$80 $40 25",
    )
    one, other = (drawn(replace(QUICK, menus=text), 5)[0] for text in (plain, typed))
    assert np.array_equal(one.chosen, other.chosen)


def test_what_cannot_be_used_or_tested_is_said():
    said = repr(cs.plan_orum(replace(QUICK, menus="price1,price2,prob1\n1,1,0.5\n1,2,0.5")))
    assert "at φ = 1" in said and "semi-nonparametric model cannot be tested" in said
    pairs = "La1,Lp1,Ra1,Rp1,Ra2,Rp2,list\n" + "\n".join(f"{x},1,9,.5,1,.5,a" for x in (3, 4, 4.5))
    menus = lay_out(replace(QUICK, menus=pairs + "\n2,1,2,1,0,0,a"), cs.Job())
    assert len(menus.whole) == 1 and len(menus.notes) == 1 and "row 5" in menus.notes[0]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"menus": "price1\tprice2\n1\t2\n1\t-2"}, r"row 3, price2: .*\(first: row 3\)"),
        ({"menus": "price1,price2,price3\n1,2,3"}, "more than two goods"),
        ({"menus": "menu,alternative,rank\n1,a,1\n1,b,2"}, "Ranks do not say"),
        ({"menus": "low,high\n" + "\n".join(f"0,{x}" for x in range(1, 202))}, "201 menus"),
        ({"menus": "price1,price2,p1\n1,2,0.5\n1,3,0.5"}, "column p1, and no prob1"),
        ({"menus": "price1,price2,prob1\n1,2,\n1,3,"}, "an empty column prob1"),
        ({"choices": (21,)}, "only 20 menus"),
        ({"design": "line", "departure": "weighting"}, "only on risk budgets"),
        ({"subjects": (5000,), "replications": 10_000}, "at most 100,000,000"),
    ],
    ids=range(9),
)
def test_a_bad_plan_is_refused_with_its_cause(wrong, message):
    with pytest.raises((DataError, SettingsError), match=message):
        cs.plan_orum(replace(QUICK, **wrong))


def test_a_plan_can_be_cancelled():
    job = cs.Job(on_progress=lambda _, done: done and job.cancel())
    with pytest.raises(Cancelled):
        cs.plan_orum(None, job)
