import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope.analyses.consistency import ANALYSIS
from choicescope.analyses.consistency.findings import index, percent
from choicescope.cli import main
from choicescope.consistency.measures import random_shares
from choicescope.simulation.random_budgets import random_budgets


def data(prices, bundles, subject="a", **columns):
    prices, bundles = np.array(prices, dtype=float), np.array(bundles, dtype=float)
    income = np.nan_to_num((prices * bundles).sum(axis=1), nan=1)
    frame = pd.DataFrame({"subject": subject, "income": income, **columns})
    for good in range(prices.shape[1]):
        frame[f"price{good + 1}"], frame[f"x{good + 1}"] = prices[:, good], bundles[:, good]
    return cs.read_budgets(frame)


def simulated(subjects, budgets, goods=2, noise=0.5):
    return random_budgets(np.random.default_rng(0), subjects, budgets, goods, noise)


def analyse(choices, **settings):
    return cs.analyse_consistency(choices, cs.ConsistencySettings(**settings))


def view(choices, result, subject):
    return ANALYSIS.views[0].detail(choices, result, {"subject": subject})


def words(page):
    return " ".join(finding.text for finding in page.findings)


def test_choi_subjects_have_their_published_indices(shared_data):
    choices = cs.read_budgets(shared_data / "tidy" / "choi-2014-budgets.csv")
    expected = pd.read_csv(
        shared_data / "tidy" / "choi-2014-budgets.expected.csv", dtype={"subject": str}
    )
    found = analyse(choices, draws=0).table("subjects")
    both = found.merge(expected, on="subject", suffixes=("", "_expected"))
    assert len(both) == 1182
    assert np.abs(both["ccei"] - both["ccei_expected"]).max() < 1e-11
    assert (both["houtman_maks"] == both["houtman_maks_expected"]).all()


def test_the_command_finds_andreoni_and_millers_violators(shared_data, tmp_path):
    source = shared_data / "tidy" / "andreoni-miller-dictator.csv"
    assert main(["consistency", str(source), "--out", str(tmp_path), "--tables-only"]) == 0
    found = pd.read_csv(tmp_path / "subjects.csv", index_col="subject")
    violators = [3, 38, 40, 41, 47, 61, 72, 87, 90, 104, 126, 137, 139]
    assert list(found.index[found["garp_violations"] > 0]) == violators
    assert list(found.index[found["houtman_maks"] > 0]) == violators
    below = found["ccei"][found["ccei"] < 1].round(3).to_dict()
    assert below == {38: 0.917, 40: 0.833, 61: 0.917, 90: 0.975}


def test_the_manuals_pair_is_counted_and_explained():
    choices = data([[2, 1], [1, 2]], [[4, 1], [2, 4]])
    result = analyse(choices)
    found = result.table("subjects").iloc[0]
    assert list(found[["warp_violations", "sarp_violations", "garp_violations"]]) == [1, 2, 2]
    assert (found["ccei"], found["houtman_maks"]) == (pytest.approx(8 / 9), 1)
    page = view(choices, result, "a")
    assert "passed over choice 2's bundle, which cost 11% less" in words(page)
    assert "passed over choice 1's bundle, which cost 40% less" in words(page)
    assert list(page.table("cycle")["cost"]) == pytest.approx([8, 6])


def test_three_goods_can_cycle_with_no_pair_in_conflict():
    choices = data([[2, 1, 3], [3, 2, 1], [1, 3, 2]], np.eye(3))
    result = analyse(choices)
    found = result.table("subjects").iloc[0]
    assert list(found[["warp_violations", "garp_violations", "houtman_maks"]]) == [0, 3, 1]
    assert found["ccei"] == 0.5
    cycle = view(choices, result, "a").table("cycle")
    assert dict(zip(cycle["choice"], cycle["passed_over"], strict=True)) == {1: 2, 2: 3, 3: 1}


@pytest.mark.parametrize(
    ("bundles", "phi", "e"),
    [
        ([[4, 1], [3, 2]], [2, 3], 0.224745),
        ([[4, 1], [3, 2]], [2, 2], 0),
        ([[4, 0], [3, 1]], [2, 3], 0.224745),
        ([[4, 0], [3, 0]], [2, 3], 0),
        ([[2, 2]], [2], 0),
        ([[1, 2]], [2], 1),
        ([[6, 3], [4, 1], [5, 2]], [2, 2, 5], 0.077217),
    ],
)
@pytest.mark.parametrize("chance", [0.5, 0.2])
@pytest.mark.parametrize("states", [[0, 1], [1, 0]])
def test_severity_has_its_worked_values_however_states_are_named(bundles, phi, e, chance, states):
    chances = np.array([chance, 1 - chance])
    prices = np.column_stack([np.ones(len(phi)), phi]) * chances
    choices = data(prices[:, states], np.array(bundles)[:, states], prob1=chances[states[0]])
    result = analyse(choices, draws=0)
    found = result.table("subjects").iloc[0]
    assert (found["e"], found["sareu"]) == (pytest.approx(e, abs=1e-6), e == 0)
    assert ("SAREU fails" in words(view(choices, result, "a"))) == (e > 0)


@pytest.mark.parametrize("goods", [2, 4])
def test_noiseless_maximisers_pass_everything(goods):
    result = analyse(simulated(20, 30, goods, noise=0), draws=10)
    assert (result.table("axioms")["share"] == 1).all()
    assert (result.table("subjects")[["ccei", "houtman_maks"]] == [1, 0]).all(axis=None)
    assert ("two states only" in words(result)) == (goods > 2)


@pytest.mark.parametrize(("tokens", "power"), [(0, 1 / 9), (3, 3 / 16)])
def test_power_on_two_crossing_budgets_is_as_calculated(tokens, power):
    """A third of each line is inside the other; of 4 points, 1 is inside and 1 on the crossing."""
    choices = data([[2, 1], [1, 2]] * 4, [[1, 1]] * 8, np.repeat(list("abcd"), 2), tokens=tokens)
    result = analyse(choices, draws=10_000)
    assert list(result.table("subjects")["power"]) == pytest.approx([power] * 4, abs=0.006)
    assert result.table("subjects")["power"].nunique() == 1
    assert "passing says little: 4 subjects" in words(result)


def test_expected_utility_passes_garp_among_choices_with_the_same_probabilities():
    random = np.random.default_rng(0)
    prices, chance = random.uniform(1, 3, (40, 2)), random.choice([0.2, 0.8], 40)
    choices = data(prices, np.column_stack([chance, 1 - chance]) / prices, prob1=chance)
    across, within = analyse(choices, across_odds=True), analyse(choices)
    assert across.table("subjects")["garp_violations"][0] > 0
    assert "Probabilities differ" in words(across)
    assert "had different probabilities" in words(view(choices, across, "a"))
    found = within.table("subjects").iloc[0]
    assert list(found[["garp_violations", "ccei", "houtman_maks", "sareu"]]) == [0, 1, 0, True]
    assert list(cs.check_garp(choices).iloc[0]) == ["a", 0, 1]
    assert found["random_ccei"] > across.table("subjects")["random_ccei"][0]


def test_a_violation_that_rests_on_a_tie_is_explained():
    choices = data([[1, 1], [1, 2]], [[4, 0], [3, 0.5]])
    result = analyse(choices)
    assert list(result.table("subjects").iloc[0][["garp_violations", "ccei"]]) == [1, 1]
    assert "only through ties" in words(result)
    assert "exactly as much" in words(view(choices, result, "a"))


def test_every_split_of_tokens_is_equally_likely():
    shares = random_shares(np.random.default_rng(0), 30_000, np.array([3]), 3)
    counts = np.unique(shares, axis=0, return_counts=True)[1]
    assert list(counts) == pytest.approx([3000] * 10, rel=0.06)


def test_the_p_value_has_its_size_for_random_choosers_and_power_for_maximisers():
    choices = simulated(600, 20, noise=0)
    frame = choices.to_frame().drop(columns="prob1")
    assert (analyse(choices).table("subjects")["ccei_p_value"] <= 0.05).mean() > 0.9
    share = np.random.default_rng(1).random(len(frame))
    frame["x1"], frame["x2"] = share / frame["price1"], (1 - share) / frame["price2"]
    p_values = analyse(cs.read_budgets(frame)).table("subjects")["ccei_p_value"]
    assert (p_values <= 0.05).mean() == pytest.approx(0.05, abs=0.025)


@pytest.mark.parametrize("goods", [2, 6])
def test_results_depend_on_the_seed_but_not_on_threads_or_row_order(goods):
    frame, settings = (
        simulated(4, 90, goods, noise=2).to_frame(),
        cs.ConsistencySettings(draws=20, effort=1),
    )
    first, shuffled, reseeded = (
        cs.analyse_consistency(cs.read_budgets(rows), settings, job)
        for rows, job in (
            (frame, cs.Job(threads=1)),
            (frame.sample(frac=1, random_state=0), cs.Job(threads=3)),
            (frame, cs.Job(seed=2)),
        )
    )
    for table in first.tables:
        pd.testing.assert_frame_equal(table.frame, shuffled.table(table.name), check_exact=True)
    assert not first.table("summary").equals(reseeded.table("summary"))


def test_an_unsettled_index_has_bounds_and_no_number():
    choices = simulated(3, 120, 8, noise=2)
    result, exact = analyse(choices, draws=10, effort=1), analyse(choices, draws=0)
    found, truth = result.table("subjects"), exact.table("subjects")["houtman_maks"]
    unsettled = found["houtman_maks_low"] < found["houtman_maks_high"]
    assert unsettled.any() and truth.notna().all()
    assert list(found["houtman_maks"].isna()) == list(unsettled)
    assert truth.between(found["houtman_maks_low"], found["houtman_maks_high"]).all()
    assert "not settled" in words(result) and "not settled" not in words(exact)
    assert "Houtman-Maks" not in list(result.table("summary")["measure"])
    assert "not settled" in words(view(choices, result, found["subject"][unsettled].iloc[0]))


def test_the_light_call_agrees_with_the_analysis_on_ragged_data():
    frame = simulated(30, 20).to_frame().sample(frac=0.7, random_state=0)
    frame.loc[frame["subject"] == "7", ["x1", "x2"]] = np.nan
    choices = cs.read_budgets(frame)
    light = cs.check_garp(choices)
    pd.testing.assert_frame_equal(light, analyse(choices, draws=0).table("subjects")[light.columns])


@pytest.mark.parametrize("draws", [0, 1, 100])
def test_missing_and_single_choices_are_named_and_every_view_opens(draws, tmp_path):
    nothing = [np.nan, np.nan]
    bundles = [nothing, [4, 1], [2, 4], nothing, [1, 1]]
    prices = [[1, 1], [2, 1], [1, 2], [1, 1], [1, 1]]
    choices = data(prices, bundles, list("aaabc"), prob1=0.5, ccei=[5, 5, 5, 6, 7])
    result = analyse(choices, draws=draws)
    found = result.table("subjects")
    assert list(found["ccei"].isna()) == [False, True, False]
    assert list(found["ccei_covariate"]) == [5, 6, 7]
    assert "in no summary: 1 subject (b)" in words(result)
    assert "cannot violate GARP: 1 subject (c)" in words(result)
    assert "are left out: 2 subjects (a and b)" in words(result)
    pages = [view(choices, result, subject) for subject in "abc"]
    assert set(pages[0].table("cycle")["choice"]) == {2, 3}
    assert "made no choice" in words(pages[1]) and "satisfies GARP" in words(pages[2])
    cs.write_result(result, tmp_path, tables_only=True)
    assert pd.read_csv(tmp_path / "subjects.csv", dtype=str)["houtman_maks"][0] == "1"


def test_long_records_get_fewer_random_choosers_and_say_so():
    assert "as few as 25 random choosers each" in words(analyse(simulated(1, 600)))


@pytest.mark.parametrize(
    ("choices", "draws", "message"),
    [
        (lambda: simulated(1, 10_001), 1, "Subject 1 has 10,001 choices"),
        (lambda: simulated(600, 2), 10_000, "Lower draws to 8,333"),
        (lambda: pd.DataFrame(), 1, "has no rows of data"),
    ],
)
def test_what_cannot_be_analysed_is_refused(choices, draws, message):
    with pytest.raises(cs.ChoicescopeError, match=message):
        analyse(choices(), draws=draws)


def test_nearly_all_is_never_worded_as_all():
    assert [percent(share) for share in (0.9996, 1, 0.00004)] == ["99.96%", "100%", "0.004%"]
    assert [index(ccei) for ccei in (0.99996, 1, 0.5)] == ["0.99996", "1", "0.500"]
