import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

import choicescope as cs
from choicescope.analyses.welfare import ANALYSIS
from choicescope.data.offers import Offers
from choicescope.data.pairs import group_subjects
from choicescope.errors import DataError
from choicescope.estimation.subjects import fit_group
from choicescope.welfare.costs import CostRule, find_stakes
from lottery_samples import named_model, simulated

TOKENS = 20


def values(menus, gamma):
    """[menu, split]: expected utility."""
    share = np.linspace(0, 1, TOKENS + 1)
    first, second = np.outer(menus["max1"], 1 - share), np.outer(menus["max2"], share)
    chance = menus["prob1"].to_numpy()[:, None]
    return (chance * first ** (1 - gamma) + (1 - chance) * second ** (1 - gamma)) / (1 - gamma)


def budgets(subjects, gamma=0.6, mu=0.15, seed=0):
    random = np.random.default_rng(seed)
    menus = pd.DataFrame(random.uniform(20, 100, (30, 2)).round(), columns=["max1", "max2"])
    menus = menus.assign(prob1=random.choice([0.3, 0.5, 0.7], 30), tokens=TOKENS)
    frames = []
    for subject in range(subjects):
        noise = random.gumbel(size=(30, TOKENS + 1))
        share = (values(menus, gamma) / mu + noise).argmax(axis=1) / TOKENS
        frames.append(
            menus.assign(subject=subject, x1=menus["max1"] * (1 - share), x2=menus["max2"] * share)
        )
    return pd.concat(frames, ignore_index=True)


def analyse(frame, job=None, **settings):
    return cs.analyse_welfare(
        cs.read_data(frame), cs.WelfareSettings(**{"bootstrap": 0, **settings}), job
    )


@pytest.mark.parametrize("actual", [False, True])
def test_fit_and_costs_equal_a_plain_multinomial_logit(actual):
    frame = budgets(1)
    result = analyse(frame, alphas=0.9, actual=actual)
    row, taken = (
        result.table("subjects").iloc[0],
        np.rint(TOKENS * frame["x2"] / frame["max2"]).astype(int),
    )

    def loss(x):
        return -log_softmax(values(frame, x[0]) / x[1], axis=1)[np.arange(30), taken].sum()

    best = minimize(loss, [0.5, 0.2], method="Nelder-Mead", options={"xatol": 1e-8})
    assert list(row[["gamma", "mu", "loglik"]]) == pytest.approx([*best.x, -best.fun], rel=1e-5)
    utilities, power = values(frame, row["gamma"]), 1 - row["gamma"]
    equivalents = (power * utilities) ** (1 / power)
    shortfall = (equivalents.max(axis=1, keepdims=True) - equivalents).round(9)
    chances = np.eye(TOKENS + 1)[taken] if actual else softmax(utilities / row["mu"], axis=1)
    epsilon = min(e for e in shortfall.ravel() if chances[shortfall <= e].sum() / 30 >= 0.9)
    stake = shortfall.max(axis=1)
    expected = [epsilon, np.minimum(epsilon, stake).mean(), np.minimum(epsilon / stake, 1).mean()]
    assert list(result.table("welfare").iloc[0][["epsilon", "awc", "rwc"]]) == pytest.approx(
        expected
    )
    assert row["ddor"] == pytest.approx(chances[shortfall == 0].sum() / 30)


@pytest.mark.parametrize("words", ["eut", "rdu tk contextual", "eut cara ce"])
def test_menus_of_two_give_the_binary_result(words):
    choices, model = cs.read_lotteries(simulated(subjects=4).table("choices")), named_model(words)
    menu = np.tile(np.arange(60), 4)
    offers = Offers(
        np.arange(240),
        menu,
        choices.right.astype(int),
        np.zeros(240, bool),
        np.full(60, 2),
        lambda menus: (
            choices.prizes[menus].reshape(-1, 4),
            choices.probabilities[menus].reshape(-1, 4),
        ),
    )
    found = []
    for (group,) in (group_subjects(choices), offers.groups(choices.subject)):
        fit = fit_group(model, group, model.battery(group.pairs), cs.Job())
        costs = find_stakes(model, fit.battery, fit.point, group.repeats).costs(CostRule(0.95))
        found.append(
            np.vstack([fit.columns["loglik"], fit.columns["mu_se"], *vars(costs).values()])
        )
    np.testing.assert_allclose(*found, rtol=1e-4)


@pytest.mark.parametrize("how", ["model", "pairs"])
def test_row_order_threads_and_the_naming_of_states_change_nothing(how):
    frame = budgets(3)
    other = frame.sample(frac=1, random_state=0).assign(prob1=lambda rows: 1 - rows["prob1"])
    other = other.rename(columns={"max1": "max2", "max2": "max1", "x1": "x2", "x2": "x1"})
    one, two = (
        analyse(rows, cs.Job(threads=threads), bootstrap=40, resampling=how).table("welfare")
        for rows, threads in ((frame, 1), (other, 2))
    )
    assert_frame_equal(one, two)


def test_intervals_cover_the_truth():
    frame = budgets(150, seed=1)
    truth = analyse(frame[:30], fix="gamma=0.6, mu=0.15", alphas=0.95).table("welfare").iloc[0]
    found = analyse(frame, bootstrap=100, alphas=0.95).table("welfare")
    for name in ("awc", "rwc"):
        assert (
            0.9
            < (
                (found[f"{name}_low"] <= truth[name]) & (truth[name] <= found[f"{name}_high"])
            ).mean()
            < 1
        )


def test_the_menus_figures_agree_with_the_subjects_epsilon():
    frame = budgets(1)
    choices, result = cs.read_data(frame), analyse(frame)
    selection, rationalized = {"subject": "0", "alpha": 0.9}, []
    for number, row in enumerate(frame.itertuples(), start=1):
        page = ANALYSIS.views[2].detail(choices, result, selection | {"choice": str(number)})
        region, by_epsilon, _ = page.figures[0].panels
        assert region.marks[-1].x == pytest.approx(row.x2 / row.max2)
        rationalized.append(by_epsilon.marks[0].heights.sum())
    assert 0.9 <= np.mean(rationalized) < 0.905
    assert len(ANALYSIS.views[0].detail(choices, result, selection).table("choices")) == 30


def test_an_investment_task_gives_the_same_costs_however_its_lotteries_are_listed():
    frame = budgets(2)
    shares = pd.DataFrame({"alternative": range(TOKENS + 1)})
    rows = frame.assign(menu=frame.index % 30).merge(shares, how="cross")
    share = rows["alternative"] / TOKENS
    listed = rows[["subject", "menu", "alternative"]].assign(
        chosen=np.isclose(rows["x2"], rows["max2"] * share).astype(int),
        a1=rows["max1"] * (1 - share),
        p1=rows["prob1"],
        a2=rows["max2"] * share,
        p2=1 - rows["prob1"],
    )
    result = analyse(listed)
    assert_frame_equal(result.table("welfare"), analyse(frame).table("welfare"))
    selection = {"subject": "1", "alpha": 0.9, "choice": "2"}
    for view in (ANALYSIS.views[0], ANALYSIS.views[2]):
        assert view.detail(cs.read_data(listed), result, selection).figures


def test_giving_has_no_certainty_equivalents():
    with pytest.raises(DataError, match="prob1"):
        analyse(budgets(1).drop(columns="prob1"))


def gambles(lotteries, picks):
    """One menu of even-odds lotteries, answered once for each pick."""
    rows = [
        (1, 1, trial, place, place == pick, low, 0.5, high, 0.5)
        for trial, pick in enumerate(picks)
        for place, (low, high) in enumerate(lotteries)
    ]
    names = ["subject", "menu", "trial", "alternative", "chosen", "a1", "p1", "a2", "p2"]
    return pd.DataFrame(rows, columns=names).astype({"chosen": int})


def test_whoever_always_takes_the_safest_gamble_has_no_costs():
    result = analyse(gambles([(4, 4), (3, 6), (2, 8), (1, 10), (0, 12)], [0, 0]))
    assert result.table("subjects")["ddor"].tolist() == [1]
    assert (result.table("welfare")["awc"] == 0).all()


def test_safe_gambles_are_told_apart_when_most_of_the_menu_can_pay_zero():
    lotteries = [(10, 10), (12, 12), (0, 30), (0, 40), (0, 50)]
    result = analyse(gambles(lotteries, [1] * 9 + [0]), gamma_range=(1.5, 3))
    assert result.table("subjects")["loglik"][0] == pytest.approx(9 * np.log(0.9) + np.log(0.1))
