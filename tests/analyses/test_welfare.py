import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import choicescope as cs
from choicescope.analyses.declaration import first_selection
from choicescope.analyses.welfare import ANALYSIS
from choicescope.errors import Cancelled, DataError
from lottery_samples import SURE_OR_EVEN, analyse, frame_of, random_pairs, simulated
from plain import PlainSubject

MODELS = ["eut", "rdu"]
MONEY = ["epsilon", "awc", "awc_low", "awc_high", "awc_se"]


@pytest.fixture(scope="module")
def messy():
    """Personal batteries, repeats, indifference, missing choices and a perfect subject."""
    frame = simulated(subjects=7, pairs=70, noise_sd=1).table("choices")
    perfect = simulated(subjects=1, noise=0).table("choices").assign(subject="perfect")
    frame.loc[[3, 80, 81], "choice"] = "I"
    frame.loc[[5, 150], "choice"] = None
    frame.loc[frame["subject"] == "4", frame.filter(regex="^[LR]a").columns] *= 1.5
    return pd.concat([frame.drop(range(400, 420)), perfect], ignore_index=True)


def assert_same(one, other, exact=True):
    for name in ("subjects", "welfare"):
        assert_frame_equal(one.table(name), other.table(name), check_exact=exact)


@pytest.mark.parametrize("how", ["model", "pairs"])
@pytest.mark.parametrize("model", MODELS)
def test_threads_row_order_slot_order_and_sides_change_nothing(messy, model, how):
    options = {"model": model, "bootstrap": 30, "resampling": how}
    other = messy.sample(frac=1, random_state=1)
    flipped = other.rename(columns=lambda c: {"L": "R", "R": "L"}.get(c[0], c[0]) + c[1:])
    flipped["choice"] = flipped["choice"].replace({"L": "R", "R": "L"})
    other = pd.concat([other[::2], flipped[1::2]])
    other = other.rename(columns={"La1": "La3", "Lp1": "Lp3", "La3": "La1", "Lp3": "Lp1"})
    assert_same(
        analyse(messy, cs.Job(threads=1), **options), analyse(other, cs.Job(threads=3), **options)
    )


@pytest.mark.parametrize("rate", [0.134, 1000 / 7])
@pytest.mark.parametrize("model", MODELS)
def test_the_currency_scales_money_and_nothing_else(messy, model, rate):
    converted = messy.copy()
    converted[messy.filter(regex="^[LR]a").columns] *= rate
    one, other = (analyse(frame, model=model, bootstrap=30) for frame in (messy, converted))
    expected = one.table("welfare").copy()
    expected[MONEY] *= rate
    assert_frame_equal(other.table("welfare"), expected, rtol=1e-9)
    assert_frame_equal(one.table("relations"), other.table("relations"))
    one, other = one.table("subjects"), other.table("subjects")
    np.testing.assert_array_equal(one["gamma"], other["gamma"])
    np.testing.assert_allclose(other["mu"], (one["mu"] * rate ** (1 - one["gamma"])).fillna(0))


@pytest.mark.parametrize("model", MODELS)
def test_a_subjects_results_do_not_depend_on_who_else_is_there(messy, model):
    everyone = analyse(messy, model=model, bootstrap=30).table("welfare")
    alone = analyse(messy[messy["subject"] == "7"], model=model, bootstrap=30).table("welfare")
    assert_frame_equal(
        alone, everyone.query("subject == '7'").reset_index(drop=True), check_exact=True
    )


def test_the_seed_moves_intervals_only(messy):
    one, other = (analyse(messy, cs.Job(seed), bootstrap=30).table("welfare") for seed in (1, 2))
    assert one["awc"].equals(other["awc"])
    assert not one["awc_high"].equals(other["awc_high"])


def test_each_subject_is_costed_on_the_choices_that_they_made(messy):
    result, choices = analyse(messy, alphas=0.93), cs.read_lotteries(messy)
    found = result.table("subjects").merge(result.table("welfare"))
    for place, row in found[:-1].iterrows():
        plain = PlainSubject.of(choices, place)
        assert plain.loglik(row["gamma"], row["mu"]) == pytest.approx(row["loglik"])
        expected = plain.costs(row["gamma"], row["mu"], 0.93)
        assert list(row[["ddor", "epsilon", "awc", "rwc"]]) == pytest.approx(expected)
    assert list(found["choices"]) == [69, 70, 69, 70, 70, 50, 70, 60]
    assert any(
        "left out of fits and costs: 2, from 2 subjects (1 and 3)" in f.text
        for f in result.findings
    )


def test_the_summary_and_the_headline_agree_with_the_subjects_rows(messy):
    result = analyse(messy, currency="DKK")
    costs = result.table("welfare").query("alpha == 0.95")
    summary = result.table("summary").set_index(["sample", "measure", "alpha"])
    for sample, rows in (("all", costs), ("ok", costs.query("status == 'ok'"))):
        expected = rows["awc"].describe().to_numpy()
        assert summary.loc[sample, "AWC", 0.95].to_numpy() == pytest.approx(expected)
    assert (
        f"{costs['awc'].median():.1f} DKK a choice, {costs['rwc'].median():.0%}"
        in result.findings[0].text
    )
    assert "simulated" in result.title


def test_densities_have_an_area_of_one():
    result = analyse(simulated(subjects=100).table("choices"), alphas=0.99)
    figure = next(figure for figure in result.figures if figure.name == "distributions")
    bars, curve, _ = figure.panels[1].marks
    assert np.diff(bars.edges) @ bars.heights == pytest.approx(1)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(1, abs=0.01)


def test_the_slider_gives_the_costs_of_a_run_at_that_alpha(messy):
    page = ANALYSIS.views[1].detail(cs.read_lotteries(messy), analyse(messy), {"alpha": 0.8})
    assert_frame_equal(page.table("summary"), analyse(messy, alphas=0.8).table("summary"))


@pytest.mark.parametrize("model", MODELS)
def test_a_subjects_page_shows_the_fit_that_was_reported(messy, model):
    result, choices = analyse(messy, model=model), cs.read_lotteries(messy)
    for subject, loglik in result.table("subjects")[["subject", "loglik"]].to_numpy():
        page = ANALYSIS.views[0].detail(
            choices, result, first_selection(result) | {"subject": subject}
        )
        rows = page.table("choices").dropna()
        right, chance = rows["choice"].map({"L": 0, "I": 0.5, "R": 1}), rows["right_probability"]
        logs = np.log(np.maximum([chance, 1 - chance], 1e-300))
        assert right @ logs[0] + (1 - right) @ logs[1] == pytest.approx(loglik, abs=1e-6)
        assert ((rows["right_ce"] - rows["left_ce"]) * (chance - 0.5) >= 0).all()
        assert -1 < page.figures[0].panels[4].marks[0].values.max() < 1e-6


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(MODELS))
def test_extreme_prizes_and_any_answers_give_finite_costs(seed, model):
    random = np.random.default_rng(seed)
    pairs = random_pairs(random, 10, prizes=(0, 0.01, 1, 30, 5e5, 1e6))
    answers = {name: "".join(random.choice(list("LLLRRRI."), 10)) for name in "ab"}
    frame = frame_of(pairs, left="L" * 10, **answers)
    result = analyse(frame, model=model, bootstrap=10)
    costs, subjects = result.table("welfare"), result.table("subjects")
    assert np.isfinite(costs.select_dtypes("number")).all(axis=None)
    assert np.isfinite(subjects[["mu", "loglik", "ddor"]]).all(axis=None)
    assert not np.isinf(subjects.select_dtypes("number")).any(axis=None)
    assert costs["rwc_high"].between(0, 1).all()
    assert (subjects["loglik"] > -np.log(2) * subjects["choices"] - 1e-4).all()
    for subject in "ab":
        selection = {"subject": subject, "alpha": 0.9}
        assert ANALYSIS.views[0].detail(cs.read_lotteries(frame), result, selection).figures


def test_point_estimates_are_published_before_the_intervals(messy):
    early = []
    final = analyse(messy, cs.Job(on_partial=early.append), bootstrap=10).table("welfare")
    assert early[0].table("welfare")["awc"].equals(final["awc"])
    assert early[0].table("welfare")["awc_low"].isna().all()


def test_a_job_can_be_cancelled(messy):
    job = cs.Job(on_partial=lambda result: job.cancel())
    with pytest.raises(Cancelled):
        analyse(messy, job, bootstrap=100_000)


def test_a_negative_prize_is_refused_unless_wealth_covers_it():
    frame = frame_of([*SURE_OR_EVEN, ([(1, 1)], [(9, 0.5), (-4, 0.5)])], a="RLLR", b="RRLL")
    with pytest.raises(
        DataError, match=r"negative in 2 rows \(first: row \d, subject a\).*Ra2.* 4"
    ):
        analyse(frame)
    shifted = frame.copy()
    shifted[frame.filter(regex="^[LR]a").columns] += 5
    assert_same(analyse(frame, wealth=5), analyse(shifted), exact=False)


@pytest.mark.parametrize(
    ("pairs", "answers", "options", "reason"),
    [
        (SURE_OR_EVEN * 2, "RLLRRL", {"model": "rdu"}, "only chance of a better prize is 0.5"),
        (SURE_OR_EVEN[:1] * 3, "RLL", {}, "more than 1 distinct pair"),
        ([([(1, 1)], [(top, 1)]) for top in (2, 3, 4)], "RLR", {}, "no lottery has any risk"),
        (SURE_OR_EVEN, "...", {}, "[Ee]very choice|no choice"),
        (SURE_OR_EVEN, "RLL", {"gamma_range": (1, 5)}, "needs gamma below 1"),
        ([*SURE_OR_EVEN, ([(1e30, 1)], [(1, 1)])], "RLLL", {}, "too large.*La1"),
    ],
)
def test_what_cannot_be_estimated_is_refused_with_the_reason(pairs, answers, options, reason):
    with pytest.raises(DataError, match=reason):
        analyse(frame_of(pairs, a=answers), **options)


def test_covariates_are_carried_along_without_replacing_a_result():
    frame = frame_of(SURE_OR_EVEN, a="RLL", b="LRL").assign(
        status="student", age=[20] * 3 + [31] * 3
    )
    subjects = analyse(frame).table("subjects")
    assert list(subjects["age"]) == [20, 31]
    assert list(subjects["status_covariate"]) == ["student"] * 2
    assert subjects["status"][0] == "perfect"
