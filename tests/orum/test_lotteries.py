import numpy as np
import pandas as pd
import pytest

from choicescope import Job, import_data, read_data
from choicescope.errors import DataError
from choicescope.orum.lottery_ordering import order_lotteries
from choicescope.orum.menu_ordering import order_discrete
from choicescope.orum.thresholds import crra_thresholds
from choicescope_resources import resource
from orum.samples import analysed, estimates, said

HOLT_LAURY = pd.read_csv(resource("designs", "holt-laury.csv"))
TWO_ROOTS = {
    "La1": 1,
    "Lp1": 2 / 9,
    "La2": 4,
    "Lp2": 7 / 9,
    "Ra1": 2,
    "Rp1": 7 / 9,
    "Ra2": 8,
    "Rp2": 2 / 9,
}


def lists(*answers):
    return pd.concat(HOLT_LAURY.assign(subject=at, choice=list(x)) for at, x in enumerate(answers))


def test_holt_and_laurys_thresholds_whichever_side_is_the_safe_one():
    frame = lists("LLLLRRRRRR")
    mirrored = frame.rename(columns=lambda x: x.translate(str.maketrans("LR", "RL")))
    expected = [-1.7128, -0.9468, -0.4866, -0.1426, 0.1464, 0.4115, 0.6762, 0.9706, 1.3684, np.inf]
    for own in (frame, mirrored.assign(choice=list("RRRRLLLLLL"))):
        sample = order_lotteries(read_data(own), 0, True, Job()).sample
        assert sample.domain.cuts[0, 1:-1] == pytest.approx(expected, abs=5e-5)
        assert sample.chosen.tolist() == [[4]]


def test_indifference_and_several_switches():
    result = analysed(lists("LLLIIRRRRR", "LLRLLLRRRR", "LLLRLRRRRR", "LLLLLLLLLL"))
    table = result.table("types").sort_values(["subject", "choice"])
    assert table["choice"].str.split().str[0].tolist() == ["3", "5", "6", "3", "5", "10"]
    assert table["weight"].tolist() == [0.5, 0.5, 1, 0.5, 0.5, 1]
    assert "No one switch gives the answers in 2 of 4 price lists" in said(result)
    assert "No type makes 1 choice, such as of 10 safer" in said(result)
    by_row = analysed(lists("LLLIIRRRRR", "LLRLLLRRRR"), lists="rows").table("menus")
    assert by_row["choices"][1::2].tolist() == [2, 2, 1, 1.5, 1.5, 1, 0, 0, 0, 0]


def test_a_pair_with_two_thresholds_is_named():
    odd = pd.DataFrame([TWO_ROOTS]).assign(subject=0, choice="L")
    with pytest.raises(DataError, match=r"in row 1, .* have two thresholds, 0 and 2.00"):
        analysed(odd)
    assert "no order: 1 pair with 1 choice (in row 11" in said(
        analysed(pd.concat([lists("LLLLRRRRRR"), odd]))
    )


def test_losses_need_wealth():
    frame = lists("LLLLRRRRRR")
    prizes = ["La1", "La2", "Ra1", "Ra2"]
    less = frame.assign(**{x: frame[x] - 3 for x in prizes})
    with pytest.raises(DataError, match=r"wealth\) to at least 2.9"):
        analysed(less)
    pd.testing.assert_frame_equal(
        analysed(less, wealth=3).table("menus"), analysed(frame).table("menus")
    )


def values(prizes, chances, t):
    return (chances * prizes ** (1 - t)).sum(axis=-1) / (1 - t)


def test_thresholds_agree_with_expected_utility_on_a_grid():
    random = np.random.default_rng(1)
    prizes, chances = random.uniform(1, 20, (400, 2, 3)), random.dirichlet([1, 1, 1], (400, 2))
    found, grid = crra_thresholds(prizes, chances, Job()), np.linspace(-8.01, 8, 200)
    second = np.array([np.diff(values(prizes, chances, t))[:, 0] > 0 for t in grid]).T
    ordered = ~np.isnan(found.cut)
    predicted = (grid > found.cut[:, None]) == found.second_high[:, None]
    assert (second == predicted)[ordered].all() and 0 < (~ordered).sum() < 100
    for pair in np.flatnonzero(np.abs(found.roots).max(axis=1) < 20):
        for root in found.roots[pair]:
            assert values(prizes[pair], chances[pair], root).std() == pytest.approx(
                0, abs=1e-7 * abs(values(prizes[pair], chances[pair], root)[0])
            )


def test_a_pick_one_menu_is_ordered_by_its_upper_envelope():
    random = np.random.default_rng(2)
    for _ in range(30):
        prizes = random.uniform(1, 20, (6, 2))
        frame = pd.DataFrame({"a1": prizes[:, 0], "a2": prizes[:, 1], "alternative": range(6)})
        frame = frame.assign(subject=1, menu=1, p1=0.5, p2=0.5, chosen=[1, 0, 0, 0, 0, 0])
        domain = order_discrete(read_data(frame), 0, Job()).sample.domain
        for t in np.linspace(-6.01, 6, 40):
            place = np.searchsorted(domain.cuts[0], t) - 1
            assert domain.labels[0, place] == str(values(prizes, 0.5, t).argmax())


@pytest.mark.parametrize(
    ("safe", "published"),
    [
        (0, [0.75, 0.20, -0.052, 1.39, 0.46, 0.053, 0.053]),
        (1, [1.10, 0.34, -0.11, 1.47, 0.51, 0.062, 0.11]),
    ],
)
def test_crosetto_and_filippins_gambles_as_they_fit_them(shared_data, safe, published):
    """Their Table 10 takes each choice as four, between neighbouring gambles."""
    raw = pd.read_csv(shared_data / "raw/crosetto-filippin/EG.csv").query("safe == @safe")
    gambles = [(4, 4) if safe else (4.5, 3.6), (6, 3), (8, 2), (10, 1), (12, 0)]
    frame = pd.concat(
        raw[["subject", "female", "soep"]].assign(
            **dict(zip(("La1", "La2", "Ra1", "Ra2"), gambles[at] + gambles[at + 1], strict=True)),
            **dict.fromkeys(("Lp1", "Lp2", "Rp1", "Rp2"), 0.5),
            choice=np.where(raw["eg"] <= at + 1, "L", "R"),
        )
        for at in range(4)
    )
    result = analysed(
        frame, covariates="female, soep", sigma_covariates="female", tremble_covariates="female"
    )
    *tau, sigma, sigma_female, men, odds = result.table("covariates")["estimate"]
    women = 1 / (1 + (1 - men) / men / np.exp(odds))
    # Their tremble is the chance of the other option: half of ours.
    assert [*tau, -sigma, -sigma_female, men / 2, (women - men) / 2] == pytest.approx(
        published, abs=0.0055
    )


@pytest.mark.parametrize(
    ("treatment", "published"), [(1, (0.59, 2.15, 0.16)), (2, (0.47, 2.31, 0.18))]
)
def test_crosetto_and_filippins_price_lists_as_they_fit_them(shared_data, treatment, published):
    """They fit row by row, with the thresholds in their file."""
    raw = pd.read_stata(
        shared_data / "raw/crosetto-filippin/cleanHL.dta", convert_categoricals=False
    )
    raw = raw.query("treatment == @treatment").rename(columns={"id": "subject", "k": "menu"})
    own = raw[["subject", "menu", "female"]]
    risky = own.assign(alternative="Y", chosen=1 - raw["CHOICE"])
    frame = pd.concat(
        [risky, own.assign(alternative="X", chosen=raw["CHOICE"], threshold=raw["OMEGA"])]
    )
    result = analysed(
        frame, **dict.fromkeys(("covariates", "sigma_covariates", "tremble_covariates"), "female")
    )
    tau, female, sigma, *_ = result.table("covariates")["estimate"]
    assert (tau, -sigma, female) == pytest.approx(published, abs=0.005)


def test_the_recipe_for_their_gambles_gives_one_observation_a_subject(shared_data):
    recipe = resource("recipes", "crosetto-filippin-gambles.recipe.json")
    result = analysed(import_data(shared_data / "raw/crosetto-filippin/EG.csv", recipe))
    cuts = result.table("menus")["highest_type"][:4]
    assert cuts.tolist() == pytest.approx([0.197463, 0.381778, 0.669575, 2], abs=1e-6)
    assert len(result.table("types")) == 279 and set(estimates(result)) == {
        "tau",
        "sigma",
        "tremble",
    }


def test_a_list_answered_three_times_is_three_observations():
    switches = np.random.default_rng(0).integers(2, 9, (3, 30))
    rounds = [lists(*("L" * k + "R" * (10 - k) for k in own)) for own in switches]
    named = analysed(pd.concat(own.assign(list=at) for at, own in enumerate(rounds)))
    alike = analysed(pd.concat(rounds).sample(frac=1, random_state=0))
    first, second = (own.table("estimates")["estimate"][:2].tolist() for own in (named, alike))
    assert second == pytest.approx(first, rel=1e-5)
    assert "No one switch" not in said(alike)
