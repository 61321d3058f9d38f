"""Methods paragraphs: true to the settings, and with the references that they cite."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope.analyses.catalogue import CATALOGUE
from choicescope.analyses.simulate_budgets import BudgetSimulationSettings, draw_budgets
from choicescope.analyses.simulate_menus import MenuSimulationSettings, draw_menus
from choicescope.reporting.journal import set_table
from choicescope.simulation.populations import with_covariates
from choicescope.simulation.random_budgets import random_budgets


@cache
def data(name):
    job = cs.Job()
    if name in ("few", "people"):
        return with_covariates(3 if name == "few" else 24, job)
    if name in ("risk", "altruism"):
        return draw_budgets(BudgetSimulationSettings(name, 12, panel=True), job)
    if name == "odds":
        return draw_budgets(BudgetSimulationSettings("risk", 2, panel=True), job)
    if name == "heaped":
        step = np.resize([1, 10], 200)
        choice = (job.random().logistic(55, 15, 200) / step).round().clip(0, 100 / step) * step
        return cs.read_data(
            pd.DataFrame({"subject": range(200), "low": 0, "high": 100, "choice": choice})
        )
    if name == "goods":
        return random_budgets(job.random(), 2, 20, goods=3)
    return name and draw_menus(MenuSimulationSettings(name, 60, trembles=0.15), job)


@cache
def run(command, source, seed=1, **values):
    analysis = CATALOGUE[command].load()
    return analysis.start(data(source), analysis.settings(**values), cs.Job(seed, threads=1))


MODEL = {
    "model": "eut",
    "utility": "cara",
    "noise": "ce",
    "link": "probit",
    "tremble": True,
    "fix": "mu=2",
}
MODEL |= {"weighting": "tk", "ranges": "prelec_a=0.2..5"}
COSTS = {"alphas": (0.8,), "currency": "EUR", "wealth": 10, "gamma_range": (-1, 2), "actual": True}
COSTS |= {"unbounded": True, "step": 0.5}
DRAWS = {"bootstrap": 0, "interval": "percentile", "resampling": "pairs", "seed": 2}

# The command, its data, the settings to start from, and a change of each to try on its own.
CASES = [
    ("welfare", "few", {"model": "rdu", "bootstrap": 0}, MODEL),
    ("welfare", "few", {"bootstrap": 5}, COSTS | DRAWS),
    ("welfare", "odds", {"bootstrap": 0}, {"steps": 10}),
    (
        "welfare-covariates",
        "people",
        {"bootstrap": 3, "covariates": "age, region"},
        {"covariates": "age", "categories": "region=south", "groups": "region", "sample": "ok"}
        | {"errors": "hc1", "utility": "cara", "bootstrap": 0, "seed": 2, "alphas": (0.9, 0.95)},
    ),
    (
        "compare-models",
        "few",
        {"models": "eut gamma=0, eut", "classify": "lr"},
        COSTS | {"models": "eut gamma=0.5, eut", "classify": "aic", "level": 0.1},
    ),
    ("consistency", "odds", {"draws": 2}, {"draws": 0, "across_odds": True, "seed": 2}),
    ("consistency", "goods", {"draws": 2}, {"effort": 1, "draws": 3}),
    (
        "orum",
        "risk",
        {"draws": 3},
        {
            "domain": "altruism",
            "draws": 0,
            "level": 0.1,
            "tokens": 50,
            "utility": "strict",
            "seed": 2,
        },
    ),
    (
        "orum",
        "price-list",
        {"draws": 0},
        {
            "trembles": False,
            "distribution": "gaussian",
            "components": 2,
            "wealth": 5,
            "lists": "rows",
        }
        | dict.fromkeys(("covariates", "sigma_covariates", "tremble_covariates"), "treatment"),
    ),
    (
        "orum",
        "gambles",
        {"draws": 0, "covariates": "treatment"},
        {"categories": "treatment=treated"},
    ),
    ("orum", "heaped", {"draws": 0}, {"heaps": True}),
    (
        "simulate",
        None,
        {"subjects": 2, "model": "rdu"},
        {
            "subjects": 3,
            "pairs": 7,
            "model": "eut",
            "gamma": 0.1,
            "gamma_sd": 0.1,
            "noise": 5,
            "noise_sd": 0.1,
        }
        | {"prelec_a": 0.5, "prelec_b": 2, "prelec_sd": 0.1, "seed": 2},
    ),
    (
        "simulate-budgets",
        None,
        {"subjects": 2, "panel": True},
        {
            "domain": "altruism",
            "subjects": 3,
            "risk_tau": 1,
            "risk_sigma": 1,
            "tokens": 10,
            "trembles": 0.1,
        }
        | {"panel": False, "correlation": 0.1, "personal": True, "seed": 2},
    ),
    (
        "simulate-budgets",
        None,
        {"subjects": 2, "domain": "altruism"},
        {"altruism_tau": 1, "altruism_sigma": 1, "alpha": 0.1},
    ),
    (
        "simulate-menus",
        None,
        {"subjects": 2, "second_share": 0.5},
        {
            "design": "line",
            "subjects": 3,
            "distribution": "gaussian",
            "tau": 1,
            "sigma": 1,
            "trembles": 0.1,
        }
        | {"correlation": 0.1, "effect": 1, "second_share": 0, "second_tau": 2, "seed": 2},
    ),
]


def check_citations(methods):
    cited = re.findall(r"(?:, | \()((?:19|20)\d\d)[;)]", methods.text)
    assert set(map(int, cited)) == {work.year for work in methods.references}
    rest = methods.text
    for work in methods.references:
        forms = str(work), str(work).replace(" (", ", ").removesuffix(")")
        assert any(form in methods.text for form in forms), work
        rest = rest.replace(forms[0], "").replace(forms[1], "")
    assert not re.search(r"(?:, | \()(?:19|20)\d\d[;)]", rest)
    assert f"Choicescope {cs.__version__}" in methods.text
    assert not re.search(r"\.\.|  | [,.]|\bnan\b|\bNone\b", methods.text)


@pytest.mark.parametrize(("command", "source", "start", "changes"), CASES)
def test_each_setting_changes_the_paragraph(command, source, start, changes):
    before = run(command, source, **start).methods
    check_citations(before)
    for name, value in changes.items():
        after = run(command, source, **start | {name: value}).methods
        assert after.text != before.text, name
        check_citations(after)


def test_the_cases_try_every_setting():
    for command in {case[0] for case in CASES}:
        sharing = (command, "welfare") if command == "welfare-covariates" else (command,)
        tried = {name for case in CASES if case[0] in sharing for name in case[3]}
        assert tried >= {item.name for item in CATALOGUE[command].load().settings.declared()}


def test_a_seed_is_named_only_where_something_was_drawn():
    assert "seed" not in run("welfare", "few", bootstrap=0).methods.text
    assert "with random seed 1." in run("welfare", "few", bootstrap=5).methods.text


def test_a_bias_correction_is_claimed_only_where_one_is_made():
    for values, corrected in (({}, True), ({"actual": True}, False), ({"fix": "mu=2"}, False)):
        result = run("welfare", "few", bootstrap=5, **values)
        assert ("bias" in result.methods.text) == corrected
        assert ("bias-corrected" in result.figures[0].caption) == corrected


def test_an_early_result_claims_no_intervals_and_shares_its_figures():
    early = []
    job = cs.Job(on_partial=early.append)
    final = cs.analyse_welfare(data("few"), cs.WelfareSettings(bootstrap=5), job)
    assert "no intervals" in early[0].methods.text and "no intervals" not in final.methods.text
    shared = [a is b for a, b in zip(early[0].figures, final.figures, strict=True)]
    assert shared == [figure.name != "ranked" for figure in final.figures]


def test_perfect_and_absent_subjects_are_counted():
    choices = data("few")
    means = (choices.prizes * choices.probabilities).sum(axis=2)
    right = np.select(
        [choices.subject == 0, choices.subject == 1],
        [means[:, 1] > means[:, 0], np.nan],
        choices.right,
    )
    settings = cs.WelfareSettings(bootstrap=5)
    text = cs.analyse_welfare(replace(choices, right=right), settings).methods.text
    assert "1 subject whose choices are predicted perfectly" in text
    assert "We left out 1 subject with no estimate." in text
    assert "For 1 subject with μ = 0, it is a percentile interval, widened" in text
    assert "Where a fit has no noise at all, the interval starts at 0." in text


def test_the_limit_at_zero_prizes_is_told_where_it_is_taken():
    def told(choices, **values):
        settings = cs.WelfareSettings(bootstrap=0, **values)
        return "minus infinity" in cs.analyse_welfare(choices, settings).methods.text

    zeros = data("few")
    usual = replace(zeros, prizes=zeros.prizes + 1)
    assert told(zeros) and told(data("odds")) and not told(usual)
    for values in ({"wealth": 1}, {"utility": "cara"}, {"gamma_range": (-1, 0.9)}):
        assert not told(zeros, **values)


@pytest.mark.parametrize(("noise", "added"), [("fechner", False), ("luce", True)])
def test_wealth_is_said_to_be_added_only_where_it_moves_the_estimates(noise, added):
    poor, rich = (
        run("welfare", "few", bootstrap=0, utility="cara", noise=noise, wealth=x) for x in (0, 500)
    )
    assert ("is added" in rich.methods.text) == added
    assert poor.table("subjects").equals(rich.table("subjects")) != added


@pytest.mark.parametrize("source", ["risk", "altruism", "line", "subsets", "pairs", "gambles"])
def test_orum_names_the_tests_that_ran_and_no_others(source):
    result = run("orum", source, draws=3)
    ran, text = result.table("tests"), result.methods.text
    for test, words in {
        "anderson_darling": "Anderson-Darling",
        "cramer_von_mises": "Cramér-von Mises",
        "likelihood_ratio": "likelihood ratio",
        "monotonicity": "Monotonicity",
        "regularity": "Regularity",
    }.items():
        assert (words in text) == (test in set(ran["test"])), test
    untested = "The nonparametric model was not tested" in text
    assert untested == ("nonparametric" not in set(ran["model"]))
    check_citations(result.methods)


def test_a_verdict_says_when_trembles_could_not_be_fitted():
    # Two thresholds fix two parameters. Menus that share one disagree, so the fit is rejected.
    rows = [
        (f"{menu}-{at}", menu, name, threshold, int((at < low) == (name == "low")))
        for menu, (cut, low) in enumerate([(0, 10), (0, 45), (1, 70)])
        for at in range(100)
        for name, threshold in (("low", None), (f"high{menu}", cut))
    ]
    frame = pd.DataFrame(rows, columns=["subject", "menu", "alternative", "threshold", "chosen"])
    result = cs.analyse_orum(frame, cs.OrumSettings(draws=39))
    headline, *_, parametric = (item.text for item in result.findings[:4])
    assert headline.endswith("no verdict on that. Without them, it is rejected.")
    assert parametric.startswith("Parametric (the given thresholds, logistic types, without tre")
    assert "The fit and its test allow no trembles, as with them" in result.methods.text
    unasked = cs.analyse_orum(frame, cs.OrumSettings(draws=39, trembles=False))
    assert "trembles" not in unasked.findings[0].text


@pytest.mark.parametrize(("tokens", "asked"), [(0, True), (20, True), (20, False)])
def test_the_paragraph_and_the_caption_agree_with_the_fit_on_trembles(tokens, asked):
    settings = BudgetSimulationSettings("risk", 12, tokens=tokens, trembles=0.2 * bool(tokens))
    choices = draw_budgets(settings, cs.Job())
    result = cs.analyse_orum(choices, cs.OrumSettings(draws=0, trembles=asked))
    fitted = "tremble" in set(result.table("estimates")["parameter"])
    assert fitted == (asked and bool(tokens))
    assert ("trembles" in next(x.caption for x in result.figures if x.name == "fit")) == fitted
    assert ("allows no trembles" in result.methods.text) != fitted
    assert ("they need tokens" in result.methods.text) == (not tokens)


def test_regressions_stand_side_by_side_as_journals_print_them():
    result = run("welfare-covariates", "people", bootstrap=3, covariates="age, region")
    wide, long = result.table("side_by_side"), result.table("coefficients")
    assert list(wide["term"]) == [
        "age",
        "region: north (against capital)",
        "region: south (against capital)",
        "Constant",
        "Subjects",
        "R²",
    ]
    fits = result.table("regressions").set_index("regression")
    for name, rows in long.groupby("regression"):
        own = wide[[name, f"{name}_se", f"{name}_p_value"]].to_numpy()
        assert (own[:4] == rows[["estimate", "se", "p_value"]].to_numpy()[[1, 2, 3, 0]]).all()
        np.testing.assert_equal(own[4:, 0], list(fits.loc[name, ["subjects", "r_squared"]]))
    printed = set_table(next(table for table in result.tables if table.name == "side_by_side"))
    assert len(printed.headings) == 1 + len(fits)
    assert printed.rows[0][1].error and printed.rows[4][1] == ("24", "", "")


def test_errors_and_p_values_name_columns_of_their_table():
    for command, source, start, _ in CASES:
        for table in run(command, source, **start).tables:
            for column in map(table.column, table.frame):
                assert {column.error, column.p_value} <= {"", *table.frame}, table.name


def test_sentences_name_models_as_people_do():
    result = run("compare-models", "few", models="eut gamma=0, rdu tk probit")
    said = " ".join(item.text for item in result.findings)
    assert "baseline, EUT (γ = 0)," in said
    assert "Under RDU (Tversky-Kahneman weighting, probit)," in said
    titles = " ".join(figure.title for figure in result.figures)
    assert not re.search(r"\b(eut|rdu|tk)\b", f"{said} {titles} {result.methods.text}")
    assert list(result.table("models")["model"]) == ["eut gamma=0", "rdu tk probit"]


@pytest.mark.parametrize(
    ("command", "name", "offered", "hidden"),
    [("welfare", "steps", "budgets", "lotteries"), ("orum", "lists", "lotteries", "budgets")],
)
def test_a_setting_for_one_kind_of_data_applies_to_no_other(command, name, offered, hidden):
    declared = {item.name: item for item in CATALOGUE[command].load().settings.declared()}
    assert declared[name].applies({}, offered) and not declared[name].applies({}, hidden)
