"""Planning a lottery study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import choicescope as cs
from choicescope.analyses.plan import comparing
from choicescope.analyses.plan.designs import read_design, typed
from choicescope.analyses.plan.needed import Curve, needed_table
from choicescope.analyses.plan.pool import fit_block, fit_together, lay_out, pairs_table
from choicescope.analyses.plan.pooled_test import contributions
from choicescope.analyses.plan.power import power_figure, share
from choicescope.analyses.simulate import draw_sample
from choicescope.cli import main
from choicescope.errors import Cancelled, DataError, SettingsError
from choicescope.inference.ranks import rank_sum
from choicescope.results.figures import Line

QUICK = cs.PlanSettings(
    choices=(20,), subjects=(10, 40), pool=100, replications=100, hierarchical=0
)
ROWS = [(sure, 1, high, 0.5, 1.25, 0.5) for sure in (3, 4, 5) for high in (6, 8.5, 12)]
HEADER = ("La1", "Lp1", "Ra1", "Rp1", "Ra2", "Rp2")


def table(rows=ROWS, separator=",", mark=".", header=HEADER):
    lines = (separator.join(str(x).replace(".", mark) for x in row) for row in (header, *rows))
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        table(separator="\t", mark=","),
        table(separator=";", mark=",").replace("\n", "\r\n"),
        table(separator=" ").lower(),
        table(separator=" ", mark=","),
        table([(f"${a}", 100, f"${b}", 50, "$1.25", 50) for a, _, b, *_ in ROWS]),
        table([(f"{a} kr", "100%", f"{b} kr", "1/2", 1.25, 0.5) for a, _, b, *_ in ROWS], ";", ","),
        table([(f"€ {a}.000", 1, f"€ {b:.3f}", 0.5, 1.25, 0.5) for a, _, b, *_ in ROWS], ";", ","),
        "My battery\n\n" + table().replace("\n", "\n\n"),
        "\t" + table(separator="\t").replace("\n", "\n\t"),
    ],
)
def test_a_battery_is_read_however_it_is_typed(text):
    pairs = lay_out(replace(QUICK, pairs=text)).whole
    assert pairs.prizes.tolist() == [[[a, 0], [b, 1.25]] for a, _, b, *_ in ROWS]
    assert (pairs.probabilities == [[1, 0], [0.5, 0.5]]).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table([*ROWS, (3, 1, "six", 0.5, 1, 0.5)]), r"row 11, Ra1: .*'six'.*\(first: row 11\)"),
        (table([(3, 1, 6, 0.4, 1, 0.5), *ROWS]), r"row 2, Rp1: Right probabilities sum to 0\.9"),
        (table([*ROWS, (3, 1, 9, 0.5, -2, 0.5)]), r"negative in 1 row \(first: row 11\)"),
        ("3,1,6,1\n4,1,6,1", "first row must name the columns"),
        ("price1,price2\n1,2", "first row must name the columns"),
        (table([("$3", 1, "€6", 0.5, 1, 0.5), *ROWS]), r"amounts in \$ and €"),
        (table([(3, 100, 6, 50, 1, 40)]), "row 2, Lp1: .*not a probability"),
        (table([*ROWS, (3, 1, 6, 1)]), "row 11, which has 4.*with 0 in those unused"),
        ("La1,Ra1,Rp1\n3,4,1", r"no column Lp1\. It has La1, Ra1 and Rp1\.$"),
        ("battery.csv", "a file's name"),
        (table(ROWS[:1]), "cannot identify"),
        (table(ROWS * 112), "1,008 pairs"),
    ],
    ids=range(12),
)
def test_a_bad_battery_is_named_with_its_place(text, message):
    with pytest.raises((DataError, SettingsError), match=message):
        cs.plan_study(replace(QUICK, pairs=text))


@pytest.mark.parametrize(
    "wrong",
    [
        {"subjects": (20.5,)},
        {"subjects": tuple(range(10, 21))},
        {"choices": (1000,), "pool": 100_000},
        {"subjects": (5000,), "replications": 100_000},
        {"pairs": "x" * 2_000_001},
        {"pairs": 3},
        {"pool": 50},
    ],
    ids=range(7),
)
def test_settings_past_a_limit_are_refused_when_made(wrong):
    with pytest.raises(SettingsError):
        cs.PlanSettings(**wrong)


def test_a_hierarchical_study_too_large_for_memory_is_refused():
    with pytest.raises(SettingsError, match="at most 500"):
        cs.plan_study(replace(QUICK, choices=(1000,), hierarchical=501))


def test_tidy_data_give_one_subjects_battery_and_nothing_of_the_people():
    choices = draw_sample(cs.SimulationSettings(subjects=3, pairs=12), cs.Job())[0]
    frame = choices.to_frame().assign(name="Ada").iloc[1:]
    text = cs.PlanSettings(pairs=frame).pairs
    assert "Ada" not in text and "choice" not in text
    design = read_design(typed(text, ""))
    assert design.subjects == ("2",)
    assert np.array_equal(design.prizes, (choices.prizes * (choices.probabilities > 0))[:12])
    assert np.array_equal(design.probabilities, choices.probabilities[:12])


@pytest.mark.parametrize("model", ["eut", "cpt"])
def test_the_pool_is_fitted_as_the_welfare_analysis_would_fit_it(model):
    mixed = [(0, 1, high, 0.5, -loss, 0.5) for high in (6, 12) for loss in (2, 4, 7)]
    own = {"pairs": table(ROWS + mixed), "weighting": "none"} if model == "cpt" else {}
    study, job = lay_out(replace(QUICK, model=model, **own)), cs.Job()
    pool = fit_block(study, (0, 20, True), job)
    choices, _ = study.draw(20, True, 100, job.random("pool", 0))
    real = cs.analyse_welfare(choices, study.analysis)
    assert list(real.table("subjects")["status"]) == list(pool["status"])
    np.testing.assert_allclose(real.table("welfare")[["awc", "rwc"]], pool[["awc", "rwc"]], 1e-5)


def test_many_choices_recover_the_stated_population():
    study = lay_out(replace(QUICK, choices=(600,), gamma_effect=0.2, wealth=500, noise_sd=0.2))
    control, treated = (fit_block(study, (0, 600, arm), cs.Job()) for arm in (False, True))
    assert (treated["gamma"] - control["gamma"]).median() == pytest.approx(0.2, abs=0.03)
    assert (treated["noise"] / control["noise"]).median() == pytest.approx(1.5, rel=0.06)
    for name in ("gamma", "noise", "awc", "rwc"):
        assert (control[name] / control[f"true_{name}"]).median() == pytest.approx(1, rel=0.06)


def test_studies_are_tested_as_the_analysis_of_groups_tests_them():
    values = np.random.default_rng(0).random((2, 500)).round(1)
    gaps, p_values = comparing.studies(*values, True, 12, 5, np.random.default_rng(1), cs.Job())
    random = np.random.default_rng(1)
    drawn = zip(*(random.choice(arm, (5, 12)) for arm in values), strict=True)
    np.testing.assert_allclose(np.c_[gaps + 0.5, p_values], [rank_sum(*arms) for arms in drawn])


def test_contributions_give_the_pooled_estimate_and_its_clustered_error():
    study, job = lay_out(QUICK), cs.Job()
    values = contributions(study, 20, False, job)
    real = cs.estimate_pooled(study.draw(20, False, 100, job.random("pooled"))[0])
    row = real.table("estimates").set_index("parameter").loc["gamma"]
    assert [values.mean(), values.std() / 10] == pytest.approx([row["estimate"], row["se"]], 1e-4)


@pytest.mark.parametrize("test", ["awc", "gamma"])
def test_power_matches_normal_theory_and_its_error_counts_the_pool(test):
    settings, found = replace(QUICK, subjects=(40,)), []
    for seed in range(60):
        lasting, *own = np.random.default_rng(seed).standard_normal((3, 400)) / 2**0.5
        arms = {(test, 20): [lasting + own[0], lasting + own[1] + 0.5]}
        found.append(comparing.power_frame(arms, settings, 300, cs.Job(seed, threads=1)))
    rows, efficiency = pd.concat(found), 3 / np.pi if test == "awc" else 1
    theory = stats.nct.sf(stats.t.isf(0.025, 78), 78, 0.5 * (20 * efficiency) ** 0.5)
    assert rows["power"].mean() == pytest.approx(theory, abs=0.035)
    assert rows["size"].mean() == pytest.approx(0.05, abs=0.006)
    assert rows["power_se"].mean() == pytest.approx(rows["power"].std(), rel=0.25)


def curve(subjects, power, error=0.001, size=0.05):
    rows = {"subjects": subjects, "power": power, "power_se": error, "size": size, "size_se": 0.01}
    return Curve("awc", 20, pd.DataFrame(rows).assign(test="awc", choices=20), QUICK)


def normal_power(subjects):
    """80% at 87.2 subjects."""
    return stats.norm.cdf(0.3 * np.sqrt(subjects) - 1.96)


def test_the_subjects_needed_are_exact_for_a_normal_test():
    subjects = [20, 50, 200]
    assert curve(subjects, normal_power(subjects)).needed()[0] == pytest.approx(87.21, 1e-4)


@pytest.mark.parametrize("subjects", [(30, 60, 120), (40, 160), (25, 220)])
def test_the_range_of_subjects_covers_the_truth_on_a_noisy_curve(subjects):
    random, covered = np.random.default_rng(0), []
    for _ in range(150):
        shares = [share(random.random(80) < power) for power in normal_power(subjects)]
        _, low, high = curve(subjects, *np.transpose(shares)).needed()
        covered.append(low <= 87.21 <= high)
    assert np.mean(covered) >= 0.94


@pytest.mark.parametrize(
    ("given", "words", "needed"),
    [
        (([10, 5000], [0.16, 1]), "from 10 to 5,000 people (try sizes between these)", pd.NA),
        (([30, 60], [0.5, 0.78], 0.04), "probably more than 60 people (power there is 78%", pd.NA),
        (([30, 60], [0.82, 0.99], 0.04), "probably no more than 30 people", pd.NA),
        (([30, 60], [0.95, 0.99], 0.04), "no more than 30 people", pd.NA),
        (([30, 60], [0, 0], 0.01), "more than 60 people (power there is 0% ± 1, and per", pd.NA),
        (([25, 100], [0.5, 0.95], 0.01, 0.06), "about 58 people (53 to 63)", 58),
        (([25, 100], [0.5, 0.95], 0.01, 0.12), "about 58 people (53 to 63; but the test's", 58),
    ],
    ids=range(7),
)
def test_no_more_is_said_than_a_curve_shows(given, words, needed):
    assert curve(*given).needs("people").startswith(words)
    row = needed_table(curve(*given).rows, {}, QUICK, "Subjects", "choice").frame.iloc[0]
    assert str(row["subjects"]) == str(needed)
    assert ("size is 12" in row["note"]) == ("but" in words)


def test_the_drawn_curve_meets_the_target_where_the_findings_say():
    rows = curve([20, 200], normal_power([20, 200])).rows
    marks = power_figure("", rows, {"awc": ""}, QUICK, "Subjects", "choice").panels[0].marks
    line = next(mark for mark in marks if isinstance(mark, Line))
    assert np.interp(0.8, line.y, line.x) == pytest.approx(87.2, abs=0.1)


def test_a_size_that_is_off_only_in_small_samples_is_named():
    found = curve([10, 20, 40], [0.3, 0.6, 0.9], size=[0.11, 0.05, 0.04]).oversized()
    assert "11% ± 1 with 10 subjects" in found


def test_a_battery_is_tried_whole_and_never_repeated_unasked():
    assert list(lay_out(cs.PlanSettings()).designs) == [20, 40, 60]
    assert list(lay_out(cs.PlanSettings(battery="holt-laury")).designs) == [10]
    assert list(lay_out(cs.PlanSettings(pairs=table(ROWS * 2))).designs) == [12, 18]
    with pytest.raises(SettingsError, match="counting the 9 of the whole battery"):
        lay_out(replace(QUICK, pairs=table(), choices=range(10, 16)))


def test_the_pairs_asked_are_listed():
    study = lay_out(replace(QUICK, pairs=table(), choices=(5, 18)))
    frame = pairs_table(study).frame
    assert list(frame.loc[1, ["left", "right"]]) == ["3 (100%)", "8.5 (50%) or 1.25 (50%)"]
    for count, design in study.designs.items():
        asked = study.whole.prizes.repeat(frame[f"asked_{count}"], axis=0)
        assert np.array_equal(asked, design.prizes)


def test_the_pool_suits_the_model_and_the_largest_arm():
    given = [{}, {"model": "rdu"}, {"subjects": 5000}, {"subjects": 5000, "pool": 200}]
    assert [cs.PlanSettings(**each).pool_size for each in given] == [4000, 600, 15_000, 200]


def test_the_hierarchical_study_is_fitted_as_the_analysis_would_fit_it():
    study, job = lay_out(replace(QUICK, hierarchical=60)), cs.Job()
    planned = fit_together(study, 20, job)
    real = cs.estimate_hierarchical(study.draw(20, False, 60, job.random("hierarchical"))[0])
    costs = real.table("welfare").query("alpha == 0.95")
    np.testing.assert_allclose(costs[["awc", "rwc"]], planned[["awc", "rwc"]], 0.06)
    np.testing.assert_allclose(real.table("subjects")["gamma"], planned["gamma"], atol=0.02)


def test_a_whole_plan_is_the_same_on_any_threads_and_comes_early_in_part():
    settings, early = replace(QUICK, pool=600, hierarchical=60, gamma_effect=0.2), []
    result = cs.plan_study(settings, cs.Job(threads=1))
    again = cs.plan_study(settings, cs.Job(threads=3, on_partial=early.append))
    for one, other in zip(result.tables, again.tables, strict=True):
        pd.testing.assert_frame_equal(one.frame, other.frame, check_exact=True)
    assert "500 simulated subjects" in repr(early[0]) and "600 simulated subjects" in repr(result)
    assert "(pool) to 4,000 or more" in repr(result) and "(pool)" not in repr(early[0])
    assert set(result.table("power")["test"]) == {"awc", "rwc", "gamma"}
    errors = result.table("recovery").set_index(["quantity", "estimator"])["rmse"]
    assert errors["awc", "hierarchical"] < errors["awc", "subject"] / 2
    assert "600 subjects making 20 choices" in result.methods.text


def test_the_pooled_test_is_withheld_where_zero_prizes_bound_gamma():
    zeros = table([(*row[:4], 0, 0.5) for row in ROWS[:2]] + ROWS)
    result = cs.plan_study(replace(QUICK, pairs=zeros, choices=(11,), gamma=0.9, gamma_effect=0.2))
    assert "gamma" not in set(result.table("power")["test"])
    assert "No pooled test of γ with 11 choices: prizes of 0" in repr(result)


def test_without_an_effect_there_is_only_size():
    result = cs.plan_study(replace(QUICK, noise_effect=1))
    assert result.table("power")["power"].isna().all() and result.table("needed").empty


def test_a_plan_can_be_cancelled():
    job = cs.Job(on_progress=lambda _, done: done and job.cancel())
    with pytest.raises(Cancelled):
        cs.plan_study(None, job)


def test_the_command_takes_a_file_and_the_project_keeps_its_text(tmp_path):
    path, saved = tmp_path / "battery.csv", tmp_path / "plan.choicescope"
    path.write_text(table([(*row, 1) for row in ROWS], ";", ",", (*HEADER, "Lp 2")))
    flags = "plan --choices 18 --subjects 10 20 --pool 100 --replications 20 --hierarchical 0"
    places = ["--pairs", path, "--out", tmp_path / "out", "--save", saved, "--tables-only"]
    assert not main([*flags.split(), *map(str, places)])
    path.unlink()
    project = cs.open_project(saved)
    again = project.run(project.analyses[0])
    written = pd.read_csv(tmp_path / "out" / "power.csv")
    pd.testing.assert_frame_equal(written, again.table("power"))
    assert set(written["choices"]) == {9, 18}
    assert "Columns not used: Lp 2." in repr(again)
