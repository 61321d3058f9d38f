from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from choicescope import Job
from choicescope.analyses.orum import ANALYSIS
from choicescope.orum.domains import Discrete
from choicescope.orum.menu_axioms import Acyclicity
from choicescope.orum.menu_ordering import Menu, discrete_sample
from choicescope.orum.properties import Checker
from choicescope.orum.shares import Shares, claim, share
from orum.samples import analysed, drawn, estimates, from_counts, said

TRIPLE = {"xyz": (2, 5, 3), "xy": (2, 8), "yz": (7, 3), "xz": (5, 5)}
WIDEST = ["Quantile Acyclicity", "Quantile D-WARP", "Quantile α", "Regularity", "Centrality"]


def properties(result):
    return result.table("properties").set_index("property")


def binary(*points, size=20):
    """A menu for each (threshold, share of the low option)."""
    names = ["ab", "cd", "ef"][: len(points)]
    counts = {
        x: (round(p * size), round((1 - p) * size)) for x, (_, p) in zip(names, points, strict=True)
    }
    return from_counts(counts, {x: (t,) for x, (t, _) in zip(names, points, strict=True)})


def test_a_single_crossing_population_passes_everything():
    result = analysed(from_counts(TRIPLE))
    assert set(properties(result)["verdict"][WIDEST]) == {"holds"}
    assert result.table("estimates").empty and "ranks give no thresholds" in said(result)


@pytest.mark.parametrize(("times", "verdict"), [(1, "within sampling error"), (40, "violated")])
def test_only_regularity_survives_a_shift_and_sampling_error_is_no_violation(times, verdict):
    counts = {menu: np.multiply(own, times) for menu, own in (TRIPLE | {"xy": (4, 6)}).items()}
    result = analysed(from_counts(counts), draws=99)
    found = properties(result)
    assert found["verdict"][WIDEST].tolist() == [verdict] * 3 + ["holds", verdict]
    assert found["witness"]["Quantile α"] == (
        "At quantiles above 0.2 and up to 0.4, menu xy picks x over y, and menu xyz picks y over x."
    )
    assert found["witness"]["Centrality"] == "x has a share of 0.4 in menu xy, but 0.2 in menu xyz."
    failed = result.table("quantiles").query("not rationalizable")
    assert failed["quantile"].tolist() == [0.25, 0.3, 0.35, 0.4]


def test_a_cycle_of_three_passes_d_warp():
    result = analysed(from_counts({"xy": (70, 30), "yz": (70, 30), "xz": (30, 70)}), draws=99)
    assert properties(result)["verdict"][WIDEST[:2]].tolist() == ["violated", "does not apply"]
    page = ANALYSIS.views[0].detail(None, result, {"quantile": 0.5})
    assert "xy picks x over y, and menu yz picks y over z, and menu xz picks z over x" in said(page)


@pytest.mark.parametrize("size", [3, 4])
def test_proposition_2_on_all_subsets_against_every_linear_order(size):
    random, outcomes = np.random.default_rng(size), set()
    sets = [own for count in range(2, size + 1) for own in combinations(range(size), count)]
    menus = [
        Menu(str(x), np.array(x), list(map(str, x)), np.full(len(x) - 1, np.nan)) for x in sets
    ]
    orders = list(permutations(range(size)))
    best = np.array([[np.argmax([order[x] for x in own]) for own in sets] for order in orders])
    for _ in range(120):
        people = best[random.integers(len(best), size=random.integers(1, 5))]
        if random.random() < 0.4:
            at = random.integers(len(sets))
            people[0, at] = random.integers(len(sets[at]))
        subject, menu = (index.ravel() for index in np.indices(people.shape))
        sample = discrete_sample(Discrete, menus, menu, subject, people.ravel())
        expected = all((best == own).all(axis=1).any() for own in np.sort(people, axis=0))
        checker = Checker(Shares(sample), 0, Job(), testable=False)
        quantiles = Acyclicity().check(sample, Job(threads=1))
        found = [
            not quantiles.failed.any(),
            Acyclicity().judge(checker, quantiles).holds,
            checker.warp(nested=False).holds,
            checker.warp(nested=True).holds,
            checker.regularity().holds and checker.centrality().holds,
        ]
        assert found == [expected] * 5
        outcomes.add(expected)
    assert outcomes == {True, False}


def test_in_a_panel_z_is_mcnemars():
    low = np.array([[1, 0]] * 9 + [[0, 1]] * 3 + [[1, 1]] * 5 + [[0, 0]] * 4)
    menus = [Menu(x, np.array([0, 1]), ["a", "b"], np.zeros(1)) for x in "AB"]
    subject, menu = (index.ravel() for index in np.indices(low.shape))
    shares = Shares(discrete_sample(Discrete, menus, menu, subject, 1 - low.ravel()))
    assert shares.z(claim(share(0, 0, 1), share(1, 0, 1))) == pytest.approx(6 / np.sqrt(12))


@pytest.mark.parametrize(
    ("points", "monotone", "additive"),
    [
        (((0, 0.6), (1, 0.4)), False, False),
        (((0, 0.4), (0, 0.6)), False, None),
        (((0, 0.25), (1, 0.5), (2, 0.75)), True, True),
        (((0, 0.25), (1, 0.5), (2, 0.8)), True, False),
    ],
)
def test_monotonicity_and_d_cla(points, monotone, additive):
    words = {True: "holds", False: "fails, not tested", None: "does not apply"}
    found = properties(analysed(binary(*points)))["verdict"]
    assert found[["Monotonicity", "D-CLA"]].tolist() == [words[monotone], words[additive]]


@pytest.mark.parametrize(
    ("points", "distribution", "expected"),
    [
        (((0, 0.25), (1, 0.5), (2, 0.75)), "logistic", {"tau": 1, "sigma": 1 / np.log(3)}),
        (((0, 0.25), (1, 0.75)), "logistic", {"tau": 0.5, "sigma": 0.455120}),
        (((0, 0.25), (1, 0.75)), "gaussian", {"tau": 0.5, "sigma": 0.741301}),
        (((5000, 0.25), (5001, 0.75)), "logistic", {"tau": 5000.5, "sigma": 0.455120}),
    ],
)
def test_worked_fits_which_cannot_fix_trembles(points, distribution, expected):
    result = analysed(binary(*points), distribution=distribution)
    for method in ("ml", "paper_ml", "cla"):
        assert estimates(result, method) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (((0, 0), (1, 1)), "separation"),
        (((0, 0), (1, 0.5), (2, 1)), "separation"),
        (((1, 0.3), (1, 0.6)), "one threshold"),
        (((0, 0.6), (1, 0.4)), "do not fix"),
    ],
)
def test_no_number_is_printed_for_what_is_not_identified(points, reason):
    result = analysed(binary(*points), components=2)
    assert result.table("estimates").empty and reason in said(result)


def test_the_likelihood_ratio_is_the_deviance_and_has_its_distribution():
    result = analysed(binary((0, 0.25), (1, 0.56), (2, 0.75), size=400), trembles=False, draws=999)
    fitted = result.table("menus")
    expected = stats.power_divergence(fitted["choices"], 400 * fitted["fitted_share"], 4, lambda_=0)
    test = result.table("tests").set_index("test").loc["likelihood_ratio"]
    assert test["statistic"] == pytest.approx(expected.statistic)
    assert test["p_value"] == pytest.approx(expected.pvalue, abs=0.02)


@pytest.mark.parametrize("design", ["line", "subsets", "pairs", "price-list", "gambles"])
def test_row_order_changes_nothing_and_the_truth_is_recovered(design):
    frame = drawn(design=design, subjects=500).to_frame()
    first, second = (analysed(x, draws=19) for x in (frame, frame.sample(frac=1, random_state=1)))
    for name in ("tests", "estimates"):
        pd.testing.assert_frame_equal(first.table(name), second.table(name))
    assert estimates(first, "paper_ml") == pytest.approx({"tau": 0.5, "sigma": 0.3}, abs=0.06)


def test_any_small_data_set_gives_a_result():
    random = np.random.default_rng(3)
    for _ in range(25):
        names = random.choice(["xy", "yz", "xz", "xyz"], random.integers(1, 5), replace=False)
        counts = {
            x: random.multinomial(random.integers(1, 9), random.dirichlet([0.5] * len(x)))
            for x in names
        }
        frame = from_counts(
            counts, {x: np.sort(random.integers(3, size=len(x) - 1)) for x in names}
        )
        frame["group"] = frame["subject"] % 2
        wanted = "group" if frame["subject"].max() > 1 else ""
        result = analysed(frame, draws=19, components=2, covariates=wanted)
        assert "nan" not in said(result)
        assert np.isfinite(result.table("estimates")["estimate"].to_numpy(float)).all()
