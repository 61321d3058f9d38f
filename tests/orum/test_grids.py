"""Grids and heaps that the data do not name."""

import numpy as np
import pandas as pd
import pytest

from choicescope import Job, read_data
from choicescope.orum.domains import Altruism, Risk
from choicescope.orum.equality import closest_alpha
from choicescope.orum.menu_ordering import order_line
from orum.samples import analysed, estimates, ordered, said, simulated

MAXIMA = np.array([[60, 23.0], [47, 31], [83, 19], [38, 14]])


def peaks(count, seed=1):
    return np.random.default_rng(seed).logistic(55, 15, count)


def nearest(values, step):
    return np.round(values / step) * step


def line(choice, low=0, high=100):
    choice = np.clip(choice, low, high)
    return pd.DataFrame({"subject": range(len(choice)), "low": low, "high": high, "choice": choice})


def on_line(frame):
    return order_line(read_data(frame)).sample


def budgets(count, record=lambda share, menu: share, risk=True, seed=1):
    menu = np.arange(count) % 4
    domain = Risk(1 / MAXIMA, np.full((4, 2), 0.5)) if risk else Altruism(1 / MAXIMA)
    share = record(domain.positions(menu, peaks(count, seed) / 55, 0.3), menu)
    columns = np.c_[MAXIMA[menu], domain.bundles(menu, share)]
    frame = pd.DataFrame(columns, columns=["max1", "max2", "x1", "x2"]).assign(subject=range(count))
    return frame.assign(prob1=0.5) if risk else frame


def rejected(frame, heaps=False):
    headline = analysed(frame, draws=39, heaps=heaps).findings[0].text
    return any(x in headline for x in ("data reject the", "data reject all", "it is rejected"))


@pytest.mark.parametrize("count", [10, 46, 300])
@pytest.mark.parametrize("tokens", [2, 3, 4, 5])
def test_a_coarse_grid_is_found_at_any_size(count, tokens):
    assert on_line(line(nearest(peaks(count), 100 / tokens).round())).tokens.tolist() == [tokens]
    for risk in (True, False):
        frame = budgets(count, lambda share, _: nearest(share, 1 / tokens), risk)
        assert set(ordered(frame).tokens) == set(ordered(frame.round(2)).tokens) == {tokens}


@pytest.mark.parametrize("step", [50, 20])
def test_a_true_model_is_seldom_rejected_on_a_coarse_grid(step):
    assert sum(rejected(line(nearest(peaks(46, seed), step))) for seed in range(10)) <= 1


def test_a_false_model_is_still_rejected_on_a_grid_and_under_heaps():
    camps = peaks(100) / 4 + np.tile([15, 65], 50)
    assert rejected(line(nearest(camps, 10)))
    assert rejected(line(nearest(camps, np.repeat([1, 10], 50))), heaps=True)


@pytest.mark.parametrize("count", [10, 20, 49, 200])
def test_exact_choices_get_no_grid(count):
    for seed in range(6):
        assert not on_line(line(peaks(count, seed))).tokens.any()
        assert not on_line(line(50 + (peaks(count, seed) - 55) / 500)).tokens.any()
        sample = ordered(budgets(count, risk=seed % 2, seed=seed))
        assert not sample.tokens.any() and not sample.unit.any()


@pytest.mark.parametrize("spread", [0.05, 0.2, 1])
def test_whole_numbers_get_no_heaps_however_narrow_their_peak(spread):
    for seed in range(8):
        choice = (50 + spread * (peaks(300, seed) - 55)).round()
        found = order_line(read_data(line(choice)))
        assert found.sample.tokens.tolist() == [100] and not found.heaped


def test_menus_may_have_grids_of_their_own():
    tokens = np.array([4, 5, 7, 10])
    frame = budgets(48, lambda share, menu: nearest(share, 1 / tokens[menu]), risk=False)
    assert sorted(ordered(frame).tokens) == tokens.tolist()
    assert "All choices lie on grids of 4 to 10 steps" in said(analysed(frame))
    low, step = np.tile([0, 30], 15), np.tile([25, 17.5], 15)
    assert on_line(line(low + nearest(peaks(30) - low, step), low)).tokens.tolist() == [4, 4]


def test_strays_do_not_hide_a_grid():
    frame = line(np.r_[37, 62, nearest(peaks(30), 50)])
    assert on_line(frame).tokens.tolist() == [2]
    assert "All but 2 choices lie on a grid of 2 steps" in said(analysed(frame))


@pytest.mark.parametrize("decimals", [0, 2])
def test_rounded_payouts_are_seen_in_a_small_sample(decimals):
    sample = ordered(budgets(12).round({"x2": decimals}).eval("x1 = max1 * (1 - x2 / max2)"))
    assert sample.grid[1] / sample.domain.prices[:, 1] == pytest.approx([10.0**-decimals] * 4)


def test_steps_need_not_start_at_the_ends():
    sample = on_line(line(nearest(peaks(40), 20), 3, 91))
    low, high = sample.type_range(np.zeros(4, int), (np.array([3, 20, 60, 91]) - 3) / 88)
    assert low == pytest.approx([-np.inf, 10, 50, 70])
    assert high == pytest.approx([10, 30, 70, np.inf])


@pytest.mark.parametrize("habits", [(1e-9, 10), (1, 10), (1, 5, 10, 10)])
def test_heaps_neither_reject_nor_shift_a_true_model(habits):
    frame = line(nearest(peaks(3000), np.resize(habits, 3000)))
    result = analysed(frame, draws=39, heaps=True)
    assert "Choices heap on multiples of 10," in said(result)
    assert "do not reject the parametric" in result.findings[0].text
    exact = estimates(analysed(line(peaks(3000))))
    assert estimates(result)["tau"] == pytest.approx(exact["tau"], abs=0.2)
    assert estimates(analysed(frame.sample(frac=1, random_state=1), heaps=True)) == estimates(
        result
    )


def test_heaps_are_told_of_and_read_as_rounding_only_if_asked():
    steps = np.repeat([0.01, 0.1], 100)
    frame = budgets(200, lambda share, _: nearest(share, steps)).assign(tokens=100)
    assert ordered(frame).tokens.tolist() == [100] * 4
    plain, asked = analysed(frame), analysed(frame, heaps=True)
    assert any(x.doubt and "heap on multiples of 10 tokens." in x.text for x in plain.findings)
    assert "Menus have 100 steps" in plain.methods.text
    assert "multiples of 10 tokens, so each is read as the nearest" in asked.methods.text
    assert "Menus have 10 steps" in asked.methods.text


@pytest.mark.parametrize("norm", [50, 40])
def test_a_lone_heap_is_taken_as_meant(norm):
    frame = line(np.r_[[norm] * 60, peaks(140).round()])
    assert not order_line(read_data(frame)).heaped


def test_three_points_of_one_menu_are_no_test_of_two_parameters():
    text = said(analysed(line(nearest(peaks(46), 50)), draws=39))
    assert "None of the three models can be tested" in text and "τ = " in text


def test_heaps_leave_the_papers_estimates_alone():
    steps = np.resize([0.01, 0.1, 0.1, 0.05, 0.1], 400)
    frame = budgets(400, lambda share, _: nearest(share, steps))
    heaped, named = analysed(frame, heaps=True), analysed(frame, tokens=100)
    assert "heap" in said(heaped)
    for method in ("paper_ml", "cla"):
        assert estimates(heaped, method) == pytest.approx(estimates(named, method))


def test_a_fine_grid_costs_a_small_sample_no_power():
    frame = line((peaks(24) / 4 + np.tile([15, 65], 12)).round())
    assert not on_line(frame).tokens.any() and rejected(frame)


def test_few_tokens_do_not_hide_the_closest_alpha():
    for seed in range(12):
        sample = ordered(budgets(400, lambda share, _: nearest(share, 0.25), False, seed))
        assert -0.3 < closest_alpha(sample, [], Job(threads=1)) < 0.8


def test_whole_payouts_are_not_taken_for_a_grid_in_each_menu():
    sample = ordered(budgets(200).round({"x2": 0}).eval("x1 = max1 * (1 - x2 / max2)"))
    assert sample.unit.all() and not sample.tokens.any()


def test_beside_exact_menus_only_a_coarse_grid_counts():
    for tokens, expected in ((5, [0, 0, 0, 5]), (200, [0, 0, 0, 0])):
        frame = budgets(200, lambda x, menu, t=tokens: np.where(menu, x, nearest(x, 1 / t)), False)
        assert sorted(ordered(frame).tokens) == expected


@pytest.mark.parametrize("subjects", [20, 80])
def test_a_menu_whose_types_crowd_on_one_step_keeps_the_common_grid(subjects):
    for seed in range(4):
        frame = simulated(seed, domain="risk", tokens=20, subjects=subjects)
        assert set(ordered(frame.drop(columns="tokens", errors="ignore")).tokens) == {20}


def round_budgets(count, step):
    most = np.random.default_rng(1).integers([6, 3], [20, 6], (count, 2)) * 10.0
    share = Risk(1 / most, np.full((count, 2), 0.5)).positions(np.arange(count), peaks(count) / 55)
    frame = pd.DataFrame(most, columns=["max1", "max2"]).assign(subject=range(count), prob1=0.5)
    return frame.assign(x2=nearest(share * most[:, 1], step)).eval("x1 = max1 * (1 - x2 / max2)")


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("count", [30, 100])
def test_few_round_payouts_in_each_menu_keep_their_common_step(count, step):
    frame = round_budgets(count, step)
    mirrored = frame.rename(columns={"x1": "x2", "x2": "x1", "max1": "max2", "max2": "max1"})
    for sample in (ordered(frame), ordered(mirrored.sample(frac=1, random_state=1))):
        assert sample.grid[1] / sample.domain.prices[:, 1] == pytest.approx(step)


def test_the_unit_of_either_payout_is_no_grid():
    random = np.random.default_rng(1)
    most, share = random.uniform(10, 99, (300, 2)), random.random(300)
    columns = np.c_[most, most * np.c_[1 - share, share]].round(1)
    frame = pd.DataFrame(columns, columns=["max1", "max2", "x1", "x2"])
    sample = ordered(frame.assign(subject=range(300), prob1=0.5))
    assert sample.unit.all() and not sample.tokens.any()


def test_a_handful_of_round_choices_are_no_heaps():
    found = order_line(read_data(line(np.array([20, 30, 40, 50, 70, 80.0]))))
    assert not found.sample.tokens.any() and not found.heaped and not found.notes
