import numpy as np
import pytest
from scipy import stats

import choicescope as cs
from choicescope.analyses.compare_models import subject_detail
from choicescope.analyses.compare_models.nesting import Nesting, nesting
from choicescope.reporting.figures import render
from choicescope.simulation.populations import with_two_types
from lottery_samples import SURE_OR_EVEN, frame_of

DATA = with_two_types(40, cs.Job())


def compare(data=DATA, **settings):
    return cs.compare_models(data, cs.ComparisonSettings(**settings))


def pair(models, **settings):
    return cs.ComparisonSettings(models, **settings).each().values()


@pytest.fixture(scope="module")
def result():
    return compare()


def test_each_models_costs_are_those_of_the_welfare_analysis_and_are_compared(result):
    alone = {
        name: cs.analyse_welfare(DATA, cs.WelfareSettings(bootstrap=0).named(name)).table("welfare")
        for name in ("eut", "expo-power")
    }
    kept = ["subject", "alpha", "awc", "rwc", "status"]
    costs = result.table("costs").query("model == 'expo-power'").reset_index()
    assert costs[kept].equals(alone["expo-power"][kept])
    assert (costs["status"] != "ok").any()  # weak fits stay as they are

    first, second = (frame.query("alpha == 0.9")["awc"] for frame in alone.values())
    rows = result.table("comparisons").set_index(["model", "against", "alpha", "sample", "measure"])
    row = rows.sort_index().loc["expo-power", "eut", 0.9, "all", "AWC"]
    assert row["median_difference"] == pytest.approx((second - first).median())
    assert row["p_value"] == pytest.approx(
        stats.wilcoxon((second - first).loc[lambda x: x != 0])[1]
    )
    assert row["tau"] == pytest.approx(stats.kendalltau(first, second).statistic)


def test_bic_picks_each_subjects_model_and_their_costs_follow(result):
    fits, own = result.table("fits"), result.table("subjects")
    count = fits["model"].map({"eut": 2, "rdu": 4, "expo-power": 3, "contextual": 2})
    bic = count * np.log(60) - 2 * fits["loglik"]
    assert list(own["model"]) == list(
        fits["model"][bic.groupby(fits["subject"], sort=False).idxmin()]
    )
    expected = own[["subject", "model"]].merge(result.table("costs"))
    assert result.table("welfare").equals(expected)
    assert ((own["model"] == "rdu") == (own["true_model"] == "rdu")).mean() > 0.85
    page = subject_detail(DATA, result, {"subject": "2"})
    assert list(page.table("fits")["model"]) == ["eut", "rdu", "expo-power", "contextual"]
    assert len(result.figures) == 7


def test_the_ratio_test_counts_parameters_and_minds_the_trembles_boundary():
    result = compare(models="eut, rdu, tremble", classify="lr")
    fits = result.table("fits").pivot(index="subject", columns="model")
    gain = 2 * fits["loglik"].sub(fits["loglik"]["eut"], axis=0)
    assert gain.min().min() > -1e-4
    p_values = fits["p_value"][["rdu", "tremble"]]
    assert list(p_values["rdu"]) == pytest.approx(stats.chi2.sf(gain["rdu"], 2), rel=1e-3)
    halved = np.where(gain["tremble"] > 2e-4, stats.chi2.sf(gain["tremble"], 1) / 2, 1)
    assert list(p_values["tremble"]) == pytest.approx(halved)
    expected = p_values.idxmin(axis=1).where(p_values.min(axis=1) < 0.025, "eut")
    assert dict(result.table("subjects")[["subject", "model"]].to_numpy()) == dict(expected)


@pytest.mark.parametrize(
    ("models", "restrictions", "on_boundary"),
    [
        ("eut, rdu", 2, False),
        ("eut, tk tremble", 2, True),
        ("prelec1, rdu", 1, False),
        ("power, rdu", 1, False),
        ("cara, expo-power", 1, False),
        ("gamma = 0, cara", 1, False),
        ("gamma=0.5, eut", 1, False),
        ("tremble tremble=0.1, tremble", 1, False),
        ("eut, prelec1 prelec_a=0.1..1", 1, True),
        ("cpt none loss_aversion=1, cpt tk", 2, False),
    ],
)
def test_nested_models(models, restrictions, on_boundary):
    assert nesting(*pair(models)) == Nesting(restrictions, on_boundary)


def test_crra_below_one_is_nested_in_expo_power():
    assert nesting(*pair("eut, expo-power", gamma_range=(-5, 1))) == Nesting(1, False)


@pytest.mark.parametrize(
    ("models", "words"),
    [
        ("eut, contextual", "different kinds of noise"),
        ("eut, rdu probit", "different kinds of noise"),
        ("eut, expo-power", "range of γ"),
        ("eut, cara", "neither utility"),
        ("tk, rdu", "no special case"),
        ("rdu, eut", "smaller must come first"),
        ("tremble, rdu", "only the baseline has a tremble"),
        ("eut, rdu gamma=0", "different values of gamma"),
        ("eut, cpt", "gains and losses"),
        ("eut, rdu none", "the same model"),
        ("eut, crra", "one model twice"),
        ("eut", "from 2 to 16"),
        ("eut, rdx", "holds 'rdx'"),
    ],
)
def test_a_set_that_cannot_be_tested_is_refused_with_the_reason(models, words):
    with pytest.raises(cs.ChoicescopeError, match=words):
        cs.ComparisonSettings(models, "lr")


def test_perfect_subjects_take_the_baseline_and_silent_ones_no_model():
    data = cs.read_lotteries(frame_of(SURE_OR_EVEN, a="RRL", b="...", c="RLL"))
    for how, other in (("aic", "contextual"), ("lr", "tremble")):
        result = compare(data, models=f"eut, {other}", classify=how)
        assert list(result.table("subjects")["model"]) == ["eut", "", "eut"]
        assert result.table("welfare").query("subject == 'b'")["awc"].isna().all()
        assert any("not classified: 1 subject (b)" in item.text for item in result.findings)
    assert render(result.figures[0], "svg")
    with pytest.raises(cs.ChoicescopeError, match=r"Under the model 'rdu'.*cannot identify"):
        compare(data)


def test_cancelling_reaches_the_later_models():
    job = cs.Job()
    job.on_partial = lambda early: job.cancel()
    with pytest.raises(cs.ChoicescopeError, match="Cancelled"):
        cs.compare_models(DATA, job=job)
