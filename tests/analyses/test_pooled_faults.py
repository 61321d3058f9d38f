"""What a pooled estimation refuses, leaves out or will not vouch for, and how it says so."""

from dataclasses import replace

import numpy as np
import pytest

import choicescope as cs
from choicescope.errors import Cancelled, DataError, SettingsError
from choicescope.estimation import pooled as estimation
from choicescope.simulation.treated import with_treatment
from lottery_samples import SURE_OR_EVEN, frame_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
DATA = with_treatment(36, cs.Job())
WHO = np.arange(36)
LIST = [([(10, 1)], [(5, 0.5), (top, 0.5)]) for top in (11, 14, 17, 20, 30, 50)]


def pooled(data=DATA, **settings):
    return cs.estimate_pooled(data, cs.PooledSettings(**{"baseline": False, **settings}))


def having(**columns):
    return replace(DATA, covariates=DATA.covariates.assign(**columns))


def doubts(result):
    return " ".join(item.text for item in result.findings if item.doubt)


def terms(result):
    return result.table("estimates").query("parameter == 'gamma'")["term"].tolist()


def test_collinear_and_constant_covariates_are_named_and_left_out():
    result = pooled(having(male=WHO % 2, female=1 - WHO % 2, lab=1), covariates="male female lab")
    assert "female is left out, as it is collinear with constant and male." in doubts(result)
    assert "one value in this sample: lab." in doubts(result)
    assert result.table("estimates").equals(
        pooled(having(male=WHO % 2), covariates="male").table("estimates")
    )


def test_missing_values_and_the_category_that_they_empty_are_named():
    data = having(region=np.array(["n", "s", "w"])[WHO % 3], income=np.where(WHO % 3, WHO, np.nan))
    result = pooled(data, covariates="region, income", categories="region=n", baseline=True)
    assert "as income is missing: 720 choices of 12 subjects (1, 4, 7" in doubts(result)
    assert "Empty in this sample, and so left out of region: n." in doubts(result)
    assert "24 simulated subjects, 1,440 choices" in repr(result)
    assert result.table("models")["subjects"].tolist() == [24, 24]
    assert terms(result) == ["constant", "constant", "region=w", "income"]


def test_an_empty_cell_of_an_interaction_is_named():
    result = pooled(having(a=1 * (WHO < 12), b=1 * (WHO > 23)), covariates="a*b")
    assert "a#b is left out, as no choice is in that combination." in doubts(result)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AGE  Years of school", None),
        ("age, Years of school", ["age", "Years of school"]),
        ("c.age##c.age", ["age", "age#age"]),
        ("i.code", ["code=1", "code=2"]),
        ("lnmu, Gamma: treatment * age", ["treatment=primed", "age", "treatment=primed#age"]),
        ("mu: age", []),
    ],
)
def test_covariates_as_people_type_them(text, expected):
    data = having(code=WHO % 3, **{"Years of school": WHO % 17})
    if expected is None:
        with pytest.raises(SettingsError, match=r"unknown column: Years\. .* Years of school"):
            pooled(data, covariates=text)
    else:
        assert terms(pooled(data, covariates=text))[1:] == expected


def test_a_category_of_one_subject_gets_no_error():
    result = pooled(having(odd=1 * (WHO == 3)), covariates="gamma: odd", noise="contextual")
    assert result.table("estimates")["se"].isna().tolist() == [False, True, False]
    assert "One cluster alone decides gamma[odd]" in doubts(result)
    assert "Too few clusters to test “odd has no effect”" in doubts(result)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"covariates": "agee"}, "unknown column: agee. Those here are treatment, age"),
        ({"covariates": "prelec_a: age"}, "prelec_a, which is no estimated parameter"),
        ({"covariates": "age*"}, "needs a covariate on each side"),
        ({"cluster": "room"}, r"\(cluster\) names an unknown column: room"),
        ({"models": "eut, crra"}, "twice"),
        ({"models": "eut, rud"}, "cannot have the word 'rud'"),
        ({"models": "eut, cara", "fix": "tk_g=1"}, "None of the models has a parameter tk_g"),
        ({"fix": "gamma=0.5, mu=1"}, "Every parameter of eut is fixed"),
        ({"tests": "gamma[age] = 0"}, "No model has all .* Those here are gamma and mu"),
        ({"tests": "gamma = 0, gamma = 1"}, "contradict"),
        ({"tests": "mu = -1"}, "cannot take"),
        *(
            ({"tests": x}, "cannot be read")
            for x in ("gamma > 0", "gamma*mu = 1", "gamma = 0,5", "gamma =", "1=1")
        ),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(SettingsError, match=words):
        pooled(**settings)


def test_data_that_cannot_be_fitted_are_refused():
    with pytest.raises(DataError, match="only one simulated"):
        pooled(cluster="simulated")
    with pytest.raises(DataError, match="only one subject"):
        pooled(frame_of(LIST, a="LLRLRR"))
    with pytest.raises(DataError, match="one probability"):
        pooled(frame_of(SURE_OR_EVEN, a="RLL", b="LRL"), model="rdu")
    with pytest.raises(DataError, match="A prize is negative"):
        pooled(replace(DATA, prizes=DATA.prizes - 500))
    with pytest.raises(DataError, match="the limit is 120"):
        pooled(having(id=WHO), model="rdu", covariates="i.id")


def test_models_share_what_their_words_leave_out():
    each = cs.PooledSettings(
        models="eut, tk, rdu ce gamma=0", noise="contextual", fix="prelec_b=1"
    ).each()
    assert [(x.model, x.weighting, x.noise, x.fix) for x in each.values()] == [
        ("eut", "prelec2", "contextual", ""),
        ("rdu", "tk", "contextual", ""),
        ("rdu", "prelec2", "ce", "prelec_b=1 gamma=0"),
    ]


def assert_irregular(result, status, words):
    table = result.table("estimates")
    assert set(table["status"]) == {status} and words in doubts(result)
    assert table[["se", "low", "high", "p_value"]].isna().all(axis=None)
    assert table["estimate"].notna().tolist() == [status == "at_bound"] * len(table)
    assert "interval" not in " ".join(item.text for item in result.findings if not item.doubt)


@pytest.mark.parametrize("covariates", ["", "treatment", "age"])
def test_a_fit_at_a_bound_has_no_errors(covariates):
    result = pooled(gamma_range=(-1, 0.3), covariates=covariates)
    assert_irregular(result, "at_bound", "gamma is at its upper bound of 0.3")
    assert result.tables[0].column("estimate_1").label.endswith("at a bound")
    held = pooled(fix="gamma=0.3", covariates=covariates).table("models")["loglik"][0]
    assert result.table("models")["loglik"][0] == pytest.approx(held, abs=0.01)


def test_a_limit_at_zero_prizes_is_a_bound(shared_data):
    data = cs.read_lotteries(shared_data / "tidy" / "zhou-hey-lotteries.csv").to_frame()
    frame = data[data["subject"] == "49"]
    copies = frame.iloc[np.tile(np.arange(len(frame)), 6)].assign(
        subject=np.repeat(range(6), len(frame))
    )
    assert_irregular(pooled(copies), "at_bound", "gamma tends to 1 from below")


def test_fits_without_a_peak_show_no_estimate():
    assert_irregular(pooled(frame_of(LIST, a="LLLRRR", b="LLLRRR")), "unidentified", "every choice")
    assert_irregular(pooled(frame_of(LIST, a="LRLRLR", b="RLRLRL")), "unidentified", "coin flips")
    frame = frame_of(LIST, a="LLLRRR", b="LLLRRR", c="LRLRRR", d="LLRRLR", e="LLRRRR")
    separated = pooled(frame.assign(calm=1 * (frame["subject"] < "c")), covariates="calm")
    assert_irregular(separated, "unidentified", "the likelihood is flat")


def test_a_climb_that_is_cut_short_shows_no_estimate(monkeypatch):
    climb = estimation.maximise
    monkeypatch.setattr(estimation, "maximise", lambda *x, **_: climb(*x, most_steps=1))
    assert_irregular(pooled(covariates="age"), "not_converged", "not converged")


def test_it_can_be_cancelled():
    job = cs.Job(on_progress=lambda stage, _: stage == "Fitting" and job.cancel())
    with pytest.raises(Cancelled):
        cs.estimate_pooled(DATA, None, job)
