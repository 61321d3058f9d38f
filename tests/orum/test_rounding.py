import numpy as np
import pandas as pd
import pytest

from choicescope import Job, OrumSettings, analyse_orum, read_budgets
from choicescope.orum.descriptive import dominated_choices
from orum.samples import at_ratios, of_types, ordered, simulated

CENTS = {"x1": 2, "x2": 2}


def fitted(frame):
    result = analyse_orum(read_budgets(frame), OrumSettings(draws=0), Job(threads=1))
    assert not any("leaves out" in finding.text for finding in result.findings)
    return result.table("estimates").query("method == 'ml'")["estimate"].tolist()


def scaled(frame, rate):
    return frame.assign(**{name: frame[name] * rate for name in ("x1", "x2", "income")})


@pytest.mark.parametrize("domain", ["risk", "altruism"])
@pytest.mark.parametrize(("tokens", "decimals"), [(100, 2), (20, 1), (500, 2)])
def test_tokens_are_found_behind_rounded_payouts(domain, tokens, decimals):
    frame = simulated(domain=domain, subjects=40, tokens=tokens).drop(columns="tokens")
    assert set(ordered(frame.round({"x1": decimals, "x2": decimals})).tokens) == {tokens}


@pytest.mark.parametrize("decimals", [1, 2, 3, 20])
def test_rounded_payouts_alone_make_no_tokens(decimals):
    frame = simulated(subjects=80).round({"x1": decimals, "x2": decimals})
    assert not ordered(frame).tokens.any()
    assert not ordered(frame.query("menu == '3'")).tokens.any()


@pytest.mark.parametrize("tokens", [60, 100, 140])
def test_whole_payouts_do_not_pass_for_a_coarser_grid(tokens):
    given = np.arange(tokens + 1)
    frame = pd.DataFrame({"max1": tokens, "max2": tokens, "x1": tokens - given, "x2": given})
    assert ordered(frame.assign(subject=1)).tokens.tolist() == [tokens]


RECORDS = {
    "a third": lambda frame: scaled(frame, 1 / 3),
    "a third, to six decimals": lambda frame: scaled(frame, 1 / 3).round({"x1": 6, "x2": 6}),
    "thousands": lambda frame: scaled(frame, 7450),
    "single precision": lambda frame: frame.astype({"x1": "f4", "x2": "f4"}).astype(
        {"x1": "f8", "x2": "f8"}
    ),
    "x1 worked out": lambda frame: frame.assign(x1=(1 - frame.x2 * frame.price2) / frame.price1),
    "a stray decimal": lambda frame: frame.assign(
        x2=frame.x2 + 0.003 * (frame.x2 == frame.x2.max())
    ),
}


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_cents_are_cents_however_they_are_kept(record):
    cents = simulated(subjects=40).round(CENTS)
    sample = ordered(record(cents))
    assert sample.unit == pytest.approx(0.01 * ordered(cents).domain.prices[:, 1], rel=1e-5)
    assert fitted(record(cents)) == pytest.approx(fitted(cents), abs=1e-3)


def test_exact_payouts_have_no_unit():
    assert not ordered(simulated(subjects=200)).unit.any()


def test_the_rounded_column_sets_the_unit_of_mirrored_menus():
    x1, steep = np.arange(1, 101) / 100, np.arange(100) % 2 == 0
    price2 = np.where(steep, np.pi, 1 / np.pi)
    frame = pd.DataFrame({"price1": 0.9, "price2": price2, "x1": x1, "x2": (1 - 0.9 * x1) / price2})
    assert ordered(frame.assign(subject=1, prob1=0.5)).unit == pytest.approx([0.009] * 2)


def nearly_fair():
    random = np.random.default_rng(1)
    frame = of_types(random.logistic(0.6, 0.3, 600).clip(0), random.uniform(1.001, 1.1, 600))
    return scaled(frame.assign(income=1), 50)


def test_ties_made_by_rounding_are_high_types():
    frame = nearly_fair().round({"x1": 1, "x2": 1})
    assert (frame["x1"] == frame["x2"]).any()
    assert fitted(frame) == pytest.approx(fitted(nearly_fair()), abs=0.01)


def test_ties_that_were_meant_do_not_set_the_scale():
    frame = of_types(np.random.default_rng(1).logistic(0.6, 0.3, 300).clip(0))
    frame = scaled(pd.concat([frame, at_ratios([1] * 50, 4, risk=True)]).assign(income=1), 100)
    result = analyse_orum(read_budgets(frame.round(CENTS)), OrumSettings(draws=0))
    assert result.table("estimates")["estimate"][:2].tolist() == pytest.approx([0.6, 0.3], abs=0.05)
    assert any("leaves out 50 of 350" in finding.text for finding in result.findings)


def test_giving_all_by_rounding_is_a_high_type():
    frame = simulated(domain="altruism", subjects=100, alpha=0.8).round({"x1": 1, "x2": 1})
    assert (frame["x1"] == 0).any()
    assert fitted(frame) == pytest.approx([0.2, 0.2, 0.8], abs=0.02)


@pytest.mark.parametrize("domain", ["risk", "altruism"])
@pytest.mark.parametrize("decimals", [1, 2])
def test_cells_hold_their_positions_and_never_overlap(domain, decimals):
    sample = ordered(simulated(domain=domain, subjects=20).round({"x1": decimals, "x2": decimals}))
    menu, position = np.meshgrid(np.arange(20), np.linspace(0, 1, 5003), indexing="ij")
    low, high = sample.cell(menu, position)
    assert (low <= position + 1e-12).all()
    assert (position <= high + 1e-12).all()
    assert ((low[:, 1:] == low[:, :-1]) | (low[:, 1:] >= high[:, :-1] - 1e-12)).all()


def test_only_choices_beyond_rounding_count_as_dominated():
    assert dominated_choices(ordered(at_ratios([0.5, 1, 1.001, 2], 4, risk=True))) == 2
    spent = np.array([2, 3, 4]) / 10  # equal payouts take 2.8 of the 10 tokens
    frame = pd.DataFrame({"price1": 0.72, "price2": 0.28, "x1": (1 - spent) / 0.72})
    frame = frame.assign(x2=spent / 0.28, prob1=0.9, tokens=10, subject=1)
    assert dominated_choices(ordered(frame)) == 1
