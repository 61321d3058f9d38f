"""What a pooled estimation refuses, leaves out or will not vouch for, and how it says so."""

import re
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


def test_a_fit_at_a_bound_lies_on_it_and_is_marked_in_every_table():
    result = pooled(gamma_range=(-1, 0.3), covariates="treatment")
    groups = result.table("parameters")
    assert groups.query("parameter == 'gamma'")["estimate"].tolist() == pytest.approx([0.3] * 3)
    assert set(groups["status"]) == {"at_bound"}
    assert "(1) EUT is at a bound: γ is at its upper bound of 0.3." in result.tables[0].notes


def test_statas_prefixes_and_base_are_kept():
    data = having(arm=np.minimum(WHO % 5, 2), stake=100 + 100 * (WHO % 2))
    assert terms(pooled(data, covariates="arm")) == ["constant", "arm=1", "arm=2"]
    assert terms(pooled(data, covariates="arm", categories="arm=2"))[1:] == ["arm=0", "arm=1"]
    numbers = pooled(data, covariates="c.arm c.stake")
    assert terms(numbers) == ["constant", "arm", "stake"] and "quantities" not in doubts(numbers)
    step = pooled(data, covariates="c.arm stake").table("estimates")["estimate"][2]
    assert numbers.table("estimates")["estimate"][2] == pytest.approx(step / 100, rel=1e-4)
    with pytest.raises(SettingsError, match=r"c\.treatment needs numbers"):
        pooled(covariates="c.treatment")
    with pytest.raises(SettingsError, match="both as a number and as a category"):
        pooled(data, covariates="gamma: c.arm; mu: i.arm")


def test_a_covariate_named_constant_keeps_its_own_row():
    table = pooled(having(constant=WHO), covariates="constant").table("comparison")
    assert table["term"].tolist()[:2] == ["constant", "c.constant"]


def test_missing_choices_are_named():
    result = pooled(replace(DATA, right=np.where(np.arange(2160) == 70, np.nan, DATA.right)))
    assert "Left out, with no answer: 1 row (first: row 72, subject 2)." in doubts(result)


def test_a_coefficient_beside_its_interaction_is_not_told_as_the_effect():
    data = with_treatment(200, cs.Job())
    data = replace(data, covariates=data.covariates.assign(odd=np.arange(200) % 2))
    assert "higher with treatment=primed" in repr(pooled(data, covariates="treatment odd"))
    result = pooled(data, covariates="treatment*odd")
    assert result.table("estimates")["p_value"][1] < 0.05
    assert "differ by treatment" in repr(result) and "with treatment=primed (" not in repr(result)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "coefficients of ln μ depend on the currency"),
        ({"scale": "levels"}, "coefficients of γ depend on the currency"),
        ({"utility": "expo-power", "noise": "ce"}, "of r and A depend on the currency"),
    ],
)
def test_the_journal_table_says_what_depends_on_the_currency(settings, words):
    result = pooled(covariates="age", **settings)
    assert words in doubts(result) and words in " ".join(result.tables[0].notes)


def test_a_column_is_named_by_its_theory():
    table = pooled(models="ce, tk").tables[0]
    assert [table.column(f"estimate_{at}").label for at in (1, 2)] == ["(1) EUT CE", "(2) RDU TK"]


def test_subjects_who_answer_alike_get_no_trusted_errors():
    alike = frame_of(LIST, **dict.fromkeys("abcd", "LLRLRR"), e="LRLRRR")
    assert "covariance matrix of (1) EUT is singular" in doubts(pooled(alike))
    assert "singular" not in doubts(pooled(covariates="treatment, age"))


def test_a_subject_who_holds_gamma_down_is_named_and_widens_its_interval():
    pairs = [([(10, 1)], [(0, 1 - p), (20, p)]) for p in (0.3, 0.5, 0.7, 0.9)] + LIST
    averse = ["LLLLLLLRRR", *["LLLLLLLLRR", "LLLLLLLLLR", "LLLLLLLLRR"] * 6]
    frame = frame_of(pairs, bold="RRRRLRRRRR", **{f"s{at}": x for at, x in enumerate(averse)})
    result, rest = pooled(frame), pooled(frame[frame["subject"] != "bold"])
    gamma, without = (x.table("estimates").iloc[0] for x in (result, rest))
    size = (without["estimate"] - gamma["estimate"]) / gamma["se"]
    assert size > 2 and gamma["high"] > without["estimate"]
    told = re.search(r"subject bold alone moves gamma by (\S+) standard errors", doubts(result))
    assert float(told[1]) == pytest.approx(size, rel=0.02)
    stata = pooled(frame, inference="stata").table("estimates").iloc[0]
    assert (stata["se"], stata["high"]) == pytest.approx(
        (gamma["se"], gamma["estimate"] + 1.959964 * gamma["se"])
    )
