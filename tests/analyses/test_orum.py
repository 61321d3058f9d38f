import re

import numpy as np
import pandas as pd
import pytest

from choicescope import (
    BudgetSimulationSettings,
    Job,
    OrumSettings,
    analyse_orum,
    read_budgets,
    simulate_budgets,
)
from choicescope.analyses.orum import ANALYSIS
from choicescope.cli import main
from choicescope.errors import Cancelled, DataError
from choicescope.orum.covariates import regress
from choicescope.orum.fit import fit_types
from choicescope.results.figures import Segments
from orum.samples import at_ratios, of_types, ordered, simulated


def analyse(frame, threads=1, **settings):
    return analyse_orum(
        read_budgets(frame), OrumSettings(**{"draws": 39} | settings), Job(threads=threads)
    )


def text(result):
    return "\n".join(finding.text for finding in result.findings)


def estimate(result, method, parameter):
    return result.table("estimates").set_index(["method", "parameter"])["estimate"][
        method, parameter
    ]


def graph(result, quantile):
    return ANALYSIS.views[0].detail(None, result, {"quantile": quantile})


@pytest.mark.parametrize(("domain", "tau"), [("risk", 0.6), ("altruism", 0.2)])
def test_the_examples_are_not_rejected_and_recover_their_truth(domain, tau):
    example = ANALYSIS.examples[domain]
    result = analyse_orum(example.data(), example.settings)
    assert result.findings[0].text == "At the 5% level, the data reject none of the three models."
    assert "simulated" in result.title
    for method in ("ml", "paper_ml", "cla", "paper_cla"):
        assert estimate(result, method, "tau") == pytest.approx(tau, abs=0.04)
    assert result.table("quantiles")["quantile"].tolist() == [k / 20 for k in range(1, 21)]
    assert len(result.table("all_quantiles")) == 160


def test_crra_with_other_types_loses_only_the_parametric_model():
    random = np.random.default_rng(1)
    frame = pd.concat([of_types(random.uniform(0.1, 2, 300), phi) for phi in (2, 3, 5)])
    assert (
        "reject the parametric model, but not the nonparametric and semi-nonparametric ones"
        in text(analyse(frame))
    )


def test_trembles_reject_crra_but_not_the_model_that_allows_them():
    headline = analyse(simulated(subjects=480, tokens=100, trembles=0.15)).findings[0].text
    assert "reject the semi-nonparametric and parametric models" in headline
    assert headline.endswith("With trembles added, the parametric model is not rejected.")


def test_the_graph_of_warp_names_both_choices():
    frame = pd.DataFrame(
        {"menu": ["A", "B"], "max1": [12, 6], "max2": [6, 12], "x1": [2, 5], "x2": [5, 2]}
    )
    result = analyse(frame.assign(subject=1))
    assert (
        "In menu A, (2.00, 5.00) is chosen although (5.00, 2.00)"
        in graph(result, 1.0).findings[0].text
    )
    assert result.table("all_quantiles")["severity"].tolist() == [pytest.approx(0.25)]


def test_cara_loses_both_models_with_crra():
    random, parts = np.random.default_rng(1), []
    for phi, income in ((2, 5), (3, 20), (4, 80)):
        gap = np.minimum(np.log(phi) / random.lognormal(-1, 0.5, 100), income)
        x2 = (income - gap) / (1 + phi)
        columns = {
            "price1": 1,
            "price2": phi,
            "income": income,
            "prob1": 0.5,
            "x1": x2 + gap,
            "x2": x2,
        }
        parts.append(pd.DataFrame({"subject": range(100), **columns}))
    headline = "reject the semi-nonparametric and parametric models, but not the nonparametric one"
    assert headline in text(analyse(pd.concat(parts)))


@pytest.mark.parametrize("panel", [False, True])
@pytest.mark.parametrize("domain", ["risk", "altruism"])
def test_threads_row_order_and_state_labels_change_nothing(domain, panel):
    frame = simulated(domain=domain, subjects=25, tokens=50, trembles=0.05, panel=panel).iloc[5:]
    other = frame.sample(frac=1, random_state=1)
    if domain == "risk":
        other = other.rename(
            columns={"price1": "price2", "price2": "price1", "x1": "x2", "x2": "x1"}
        )
        other["prob1"] = 1 - other["prob1"]
    first, second = analyse(frame, draws=150), analyse(other, threads=3, draws=150)
    assert text(first) == text(second)
    for table in first.tables:
        frames = (
            own.table(table.name).drop(columns="swapped", errors="ignore")
            for own in (first, second)
        )
        pd.testing.assert_frame_equal(*frames, check_exact=True)


def test_a_grid_of_tokens_is_recognised_without_its_column():
    frame = simulated(subjects=40, tokens=20)
    found = analyse(frame.drop(columns="tokens"))
    assert "a grid of 20 steps" in text(found)
    pd.testing.assert_frame_equal(found.table("tests"), analyse(frame).table("tests"))


def test_menus_without_tokens_are_named_as_the_reason_for_no_trembles():
    frame = simulated(subjects=10, tokens=20)
    frame.loc[frame["menu"] == "7", "tokens"] = 0
    assert "need tokens in every menu, and there are none in 1 menu (7)" in text(analyse(frame))


def test_dominated_choices_are_not_put_down_to_chance():
    types = np.random.default_rng(1).logistic(0.6, 0.3, 100).clip(0)
    frame = pd.concat([of_types(types), at_ratios([2] * 5, 4, risk=True)])
    finding = analyse(frame).findings[1].text
    assert "not rejected" in finding
    assert "No risk-averse type makes 5 of 105 choices" in finding
    assert "ominated" not in finding
    assert "can explain" not in finding


def test_an_alpha_that_the_data_do_not_fix_serves_only_the_test():
    ratios = np.random.default_rng(0).uniform(0.1, 1, 90)
    result = analyse(at_ratios(ratios, np.repeat([0.5, 1, 2], 30), risk=False))
    assert "most favourable α (which the data do not fix)" in text(result)
    assert "closest" not in set(result.table("estimates")["method"])
    assert result.table("types")["type"].between(0.001, 10).all()
    true = analyse(simulated(domain="altruism", subjects=20))
    assert estimate(true, "closest", "alpha") == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize("subjects", [2, 3])
def test_errors_and_the_test_of_fit_need_more_subjects_than_parameters(subjects):
    result = analyse(simulated(subjects=subjects, panel=True))
    few = subjects == 2
    assert result.table("estimates")["se"].isna().all() == few
    assert ("cramer_von_mises" not in set(result.table("tests")["test"])) == few
    assert ("2 subjects cannot show the sampling error of 2 parameters" in text(result)) == few


def test_covariates_have_no_errors_with_as_few_subjects_as_parameters():
    sample = ordered(simulated(subjects=3, panel=True))
    fit = fit_types(sample, Job())
    found = regress(fit, {"tau": {"age": 20.0 + sample.subject}}, Job())
    assert np.isfinite(found.estimate[0])
    assert np.isnan(found.se).all()


def test_a_cla_line_that_a_few_types_decide_is_a_doubt():
    types = np.random.default_rng(1).logistic(0.6, 0.3, 300).clip(0)
    for extreme, doubted in ((2, False), (500, True)):
        findings = analyse(of_types(np.r_[types, extreme]), draws=0).findings
        assert any(own.doubt and "extreme types" in own.text for own in findings) == doubted


def test_awkward_choices_are_counted():
    frame = pd.concat(
        [
            at_ratios([0, 0.3, 0.5, 1, 2, 2], 4, risk=True),
            at_ratios([0] * 6, 9, risk=True),
            at_ratios([1, 1, 0.5], 1, risk=True),
        ],
        ignore_index=True,
    )
    frame.loc[5, ["x1", "x2"]] = 0, 0.25
    result = analyse(frame)
    corners = result.table("corners")
    assert corners["equal"].tolist() == [2, 1, 0]
    assert corners.loc[1, ["dominated", "all_in_2"]].tolist() == [1, 1]
    assert corners["corner_share"].tolist()[1:] == [1 / 6, 1]
    assert "1 menu with 3 choices" in text(result)
    assert "leaves out 3 of 12 choices" in text(result)


def test_with_one_menu_the_other_steps_still_run():
    result = analyse(simulated(subjects=200).query("menu == '12'"))
    assert "not tested. There is only one menu to compare." in text(result)
    assert estimate(result, "ml", "tau") == pytest.approx(0.6, abs=0.1)


def test_with_personal_budgets_only_the_fits_run():
    random = np.random.default_rng(1)
    result = analyse(of_types(random.logistic(0.6, 0.3, 800).clip(0), random.uniform(1.2, 5, 800)))
    assert "Budgets differ between subjects" in text(result)
    assert result.table("quantiles").empty
    assert not result.controls
    assert estimate(result, "ml", "sigma") == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("draws", [0, 1, 18])
def test_too_few_draws_give_no_verdict(draws):
    result = analyse(simulated(subjects=10), draws=draws)
    assert result.findings[0].text == "No model was tested: the 5% level needs 19 draws or more."
    p_values = result.table("tests")["p_value"]
    assert (p_values > 0).all() if draws else p_values.isna().all()


@pytest.mark.parametrize("risk", [False, True])
def test_any_small_data_set_gives_a_result(risk):
    random = np.random.default_rng(5)
    for _ in range(40):
        rows = random.integers(1, 25)
        share = random.choice(
            random.choice([0, 0, 0.1, 0.25, 0.5, 0.9, 1], random.integers(1, 5)), rows
        )
        price = random.choice(random.choice([0.5, 1, 2, 3], random.integers(1, 4)), rows)
        frame = pd.DataFrame({"price1": 1, "price2": price, "x1": 1 - share, "x2": share / price})
        frame["subject"] = random.integers(random.choice([1, 3, 1000]), size=rows)
        frame["tokens"] = random.choice([0, 1, 20])
        result = analyse(frame.assign(prob1=0.5) if risk else frame, draws=19)
        assert "nan" not in text(result).replace("dominan", "")
        assert np.isfinite(result.table("estimates")["estimate"].to_numpy(float)).all()
        assert result.table("tests")["p_value"].between(0.05, 1).all()


def test_the_graph_shows_the_cycle_and_says_why():
    frame = pd.DataFrame(
        {"menu": ["A", "B"], "price2": [2, 3], "income": [6, 9], "x1": [4, 3], "x2": [1, 2]}
    )
    result = analyse(frame.assign(subject=1, price1=1, prob1=0.5))
    assert set(result.table("quantiles")["cycle"]) == {"A -> B -> A"}
    assert "not tested. No menu has the 3 choices" in text(result)
    page = graph(result, 1.0)
    assert "Menu A pays 4.00 in state 1, against 3.00 in menu B, state 1" in page.findings[0].text
    assert "1.50 times" in page.findings[0].text
    assert "e = 0.225" in page.findings[0].text


def test_every_stop_of_the_slider_draws_its_own_cycle():
    result = analyse(simulated(subjects=40), draws=0)
    slider, table = result.controls["quantile"], result.table("all_quantiles")
    assert slider.flagged == tuple(table["quantile"][~table["rationalizable"]])
    assert slider.start in slider.flagged
    for quantile, cycle in zip(slider.values, table["cycle"], strict=True):
        marks = graph(result, quantile).figures[0].panels[0].marks
        tips = [
            tip for m in marks if isinstance(m, Segments) and m.label == "Cycle" for tip in m.tips
        ]
        menus = cycle.split(" -> ")
        assert {tip.partition(":")[0] for tip in tips} == set(
            map("{} → {}".format, menus, menus[1:])
        )
        assert not tips or sum(float(tip.split()[-1]) for tip in tips) < 0.02


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop(columns="prob1"), "no column prob1"),
        (lambda frame: frame.drop(columns="prob1").assign(price3=1, x3=0), "has 3 goods"),
        (lambda frame: frame.assign(x1=np.nan, x2=np.nan), "has no choices"),
    ],
)
def test_data_that_cannot_be_analysed_are_refused(change, message):
    with pytest.raises(DataError, match=message):
        analyse(change(of_types([0.5, 1])), domain="risk")


def test_it_can_be_cancelled():
    job = Job(on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        analyse_orum(read_budgets(simulated(subjects=10)), job=job)


def test_a_simulated_panel_has_its_tokens_and_one_type_a_subject():
    settings = BudgetSimulationSettings(subjects=30, panel=True, correlation=1)
    result = analyse(simulate_budgets(settings).table("choices"))
    assert result.table("all_quantiles")["rationalizable"].all()
    assert result.table("types").groupby("subject")["type"].std().max() < 1e-9
    choices = simulate_budgets(BudgetSimulationSettings(subjects=5, tokens=7)).table("choices")
    assert set((choices["x2"] * choices["price2"] * 7).round(9)) <= set(range(8))
    assert set(choices["simulated"]) == {"yes"}


def test_the_commands_simulate_and_analyse(tmp_path):
    common = ["--out", str(tmp_path), "--tables-only", "--domain", "altruism"]
    assert main(["simulate-budgets", "--subjects", "30", *common]) == 0
    assert main(["orum", str(tmp_path / "choices.csv"), "--draws", "19", *common]) == 0
    assert list(pd.read_csv(tmp_path / "tests.csv"))[:3] == ["test", "statistic", "p_value"]
    assert pd.read_csv(tmp_path / "quantiles.csv")["rationalizable"].dtype == bool
    fitted = pd.read_csv(tmp_path / "estimates.csv").query("method == 'ml'")
    assert fitted["parameter"].tolist() == ["tau", "sigma", "alpha"]


@pytest.mark.parametrize(
    ("name", "menus", "expected"),
    [
        ("zhou-hey-budgets", 81, "2 menus with 192 choices"),
        ("halevy-persitz-zrill-budgets", 22, "leaves out 1,376 of 4,060 choices"),
        ("andreoni-miller-dictator", 8, "The exact rule holds at every quantile"),
    ],
)
def test_real_data(shared_data, name, menus, expected):
    result = analyse(shared_data / "tidy" / f"{name}.csv")
    assert len(result.table("menus")) == menus
    assert len(result.table("tests")) == 5
    assert expected in text(result)
    assert "analysed as a panel" in text(result)


def test_a_trace_of_a_payout_is_told_in_words():
    result = analyse_orum(ANALYSIS.examples["risk"].data(), OrumSettings(draws=0))
    said = " ".join(
        ANALYSIS.views[0].detail(None, result, {"quantile": quantile}).findings[0].text
        for quantile in result.controls["quantile"].flagged
    )
    assert "almost nothing" in said and not re.search(
        r"(pays|against) [\d.]+e-(0[7-9]|[1-9])", said
    )
