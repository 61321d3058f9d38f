"""Gaussian types, mixtures, covariates and random budgets."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from choicescope import Job
from choicescope.analyses.orum import ANALYSIS
from choicescope.cli import main
from choicescope.orum.mixture import Mixture
from choicescope.orum.shapes import LOGISTIC
from orum.samples import analysed, drawn, estimates, of_types, said, simulated


def test_a_mixtures_distribution():
    mixture = Mixture(np.full(2, 0.5), np.arange(2.0), np.full(2, 0.25), LOGISTIC, 0, 5, 0, {})
    assert mixture.cdf(np.zeros(1)) == pytest.approx(0.258993, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "family"), [("logistic", stats.logistic), ("gaussian", stats.norm)]
)
def test_a_mixture_is_the_maximum_of_a_plain_likelihood(name, family):
    random = np.random.default_rng(1)
    types = family.rvs(np.where(random.random(600) < 0.4, 2, 0.3), 0.2, random_state=random).clip(0)
    types[types < 0.01] = 0  # their payouts are too small for a float

    def terms(v):
        parts = family(v[[0, 3], None], v[[1, 4], None])
        return np.log([v[2], 1 - v[2]] @ np.where(types > 0, parts.pdf(types), parts.cdf(0)))

    options = {"xatol": 1e-6, "fatol": 1e-9}
    best = optimize.minimize(
        lambda v: -terms(v).sum(), [0.3, 0.2, 0.6, 2, 0.2], method="Nelder-Mead", options=options
    )
    result = analysed(of_types(types), distribution=name, components=3)
    table = result.table("mixtures")
    assert table["chosen"].tolist() == [False, True, False]
    assert table["bic"][1] == pytest.approx(2 * best.fun + 5 * np.log(600))
    found = result.table("estimates").query("method == 'mixture'")[:5]
    assert found["estimate"].tolist() == pytest.approx(best.x, abs=1e-4)
    scores = sm.tools.numdiff.approx_fprime(best.x, terms, centered=True)
    bread = np.linalg.inv(sm.tools.numdiff.approx_hess(best.x, lambda v: terms(v).sum()))
    errors = np.sqrt(np.diag(bread @ scores.T @ scores @ bread) * 600 / 599)
    assert found["se"].tolist() == pytest.approx(errors, rel=1e-2)


def test_repeating_each_subjects_type_adds_no_component():
    frame = simulated(subjects=60, panel=True, correlation=1, tokens=20)
    assert analysed(frame, components=2).table("mixtures")["chosen"].tolist() == [True, False]


def test_a_component_on_one_point_gets_no_scale():
    types = np.r_[np.random.default_rng(1).logistic(0.6, 0.3, 200).clip(0), np.full(80, 1.5)]
    result = analysed(of_types(types), components=2)
    assert "sigma_2" not in estimates(result, "mixture") and "do not fix the mixture's σ2" in said(
        result
    )


def test_covariates_in_tau_agree_with_a_clustered_probit():
    data = drawn(design="pairs", distribution="gaussian", effect=0.2, subjects=150)
    frame = data.to_frame().query("problem != '10'")
    result = analysed(frame, distribution="gaussian", trembles=False, covariates="treatment")
    cuts = result.table("menus").dropna(subset="highest_type").set_index("menu")["highest_type"]
    design = np.column_stack(
        [np.ones(len(frame)), frame["treatment"].eq("treated"), -frame["problem"].map(cuts)]
    )
    groups = {"groups": frame["subject"].astype(int), "use_correction": False}
    probit = sm.Probit(frame["choice"].eq("L").to_numpy(), design.astype(float)).fit(
        disp=0, cov_type="cluster", cov_kwds=groups
    )
    a, b, c = probit.params
    slopes = np.array([[1 / c, 0, -a / c**2], [0, 1 / c, -b / c**2], [0, 0, -1 / c]])
    errors = np.sqrt(np.diag(slopes @ probit.cov_params() @ slopes.T)) / (1 - 2 / 150)  # leverage
    table = result.table("covariates")
    assert table["estimate"].tolist() == pytest.approx([a / c, b / c, -np.log(c)], abs=1e-5)
    assert table["se"].tolist() == pytest.approx(errors, rel=1e-4)


@pytest.mark.parametrize(
    "frame",
    [
        lambda: simulated(subjects=60, panel=True),
        lambda: simulated(subjects=60, panel=True, tokens=20, trembles=0.1),
        lambda: drawn(design="line").to_frame(),
        lambda: drawn(design="price-list", trembles=0.3).to_frame(),
    ],
)
def test_a_group_in_every_equation_gives_each_groups_own_fit(frame):
    frame = frame().assign(odd=lambda own: own["subject"].astype(int) % 2)
    even, odd = (estimates(analysed(own)) for _, own in frame.groupby("odd"))
    result = analysed(
        frame,
        covariates="odd",
        sigma_covariates="odd",
        tremble_covariates="odd" * ("tremble" in odd),
    )
    expected = [
        even["tau"],
        odd["tau"] - even["tau"],
        np.log(even["sigma"]),
        np.log(odd["sigma"] / even["sigma"]),
    ]
    assert result.table("covariates")["estimate"][:4].tolist() == pytest.approx(expected, abs=1e-4)


def test_altruism_takes_mixtures_and_covariates_with_its_curvature():
    halves = [
        simulated(seed, domain="altruism", subjects=40, altruism_tau=tau, altruism_sigma=0.1)
        for seed, tau in ((1, 0.2), (2, 1))
    ]
    frame = pd.concat(
        [own.assign(kind=at, subject=own["subject"] + f"-{at}") for at, own in enumerate(halves)]
    )
    result = analysed(frame, components=2, covariates="kind")
    assert result.table("covariates")["estimate"].tolist() == pytest.approx(
        [0.2, 0.8, np.log(0.1), 0.4], abs=0.06
    )
    found = estimates(result, "mixture")
    assert [found[x] for x in ("tau_1", "tau_2", "weight_1", "alpha")] == pytest.approx(
        [0.2, 1, 0.5, 0.4], abs=0.04
    )


def test_a_separated_group_a_twin_and_a_gap_are_each_named():
    frame = drawn(design="gambles", subjects=300).to_frame()
    number = frame["subject"].astype(int)
    frame["cautious"] = 1 * (number <= 20)
    frame.loc[number <= 20, "chosen"] = 1 * frame["alternative"].eq("1")
    frame = frame.assign(twin=frame["treatment"], age=(20 + number % 30).where(number != 99))
    result = analysed(frame, covariates="treatment twin cautious age", trembles=False)
    table = result.table("covariates").set_index("term")
    assert table["estimate"].isna().tolist() == [False, False, True, False, False]
    for part in (
        "cautious = 1 in τ. There is separation",
        "determine them: twin",
        "missing value: 1 subject",
    ):
        assert part in said(result)


@pytest.mark.parametrize("tokens", [0, 100])
def test_random_budgets_tell_crra_from_types_that_follow_wealth(tokens):
    frame = simulated(subjects=40, panel=True, personal=True, tokens=tokens)
    result = analysed(frame, draws=99)
    assert result.table("tests").set_index("test")["p_value"]["budget_independence"] > 0.05
    richer = np.where(frame["x2"] / frame["x1"] > 0.3, 1.5, 1)
    frame = frame.assign(income=richer, x1=frame["x1"] * richer, x2=frame["x2"] * richer)
    assert "reject the semi-nonparametric" in said(analysed(frame, draws=99))


def test_chois_types_depend_on_the_budget(shared_data):
    frame = pd.read_csv(shared_data / "tidy/choi-2014-budgets.csv")
    tests = analysed(frame, draws=19).table("tests").set_index("test")
    assert tests["statistic"]["budget_independence"] > 9


@pytest.mark.parametrize(
    "name", [name for name in ANALYSIS.examples if name not in ("risk", "altruism")]
)
def test_the_examples_are_labelled_and_keep_their_true_model(name):
    example = ANALYSIS.examples[name]
    result = ANALYSIS.start(example.data(), example.settings, Job())
    assert "simulated" in result.title
    fit = result.table("tests").query("model == 'parametric'")["p_value"].iloc[0]
    assert "BIC picks 2" in said(result) if name == "mixture" else fit > 0.05


def test_the_commands_simulate_and_analyse(tmp_path):
    common = ["--out", str(tmp_path), "--tables-only"]
    assert main(["simulate-menus", "--design", "subsets", "--subjects", "30", *common]) == 0
    file = str(tmp_path / "choices.csv")
    assert (
        main(
            [
                "orum",
                file,
                "--domain",
                "discrete",
                "--draws",
                "19",
                "--save",
                str(tmp_path / "a.choicescope"),
                *common,
            ]
        )
        == 0
    )
    assert len(pd.read_csv(tmp_path / "quantiles.csv")) == 20
    assert {"regularity", "likelihood_ratio"} <= set(pd.read_csv(tmp_path / "tests.csv")["test"])
