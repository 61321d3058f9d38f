import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

import choicescope as cs
from choicescope_resources import resource
from lottery_samples import analyse, frame_of, simulated
from plain import PlainSubject

HOLT_LAURY = [([(2, p), (1.6, 1 - p)], [(3.85, p), (0.1, 1 - p)]) for p in np.arange(1, 11) / 10]


def test_real_choices_give_the_brute_force_answers(shared_data):
    result = analyse(shared_data / "tidy" / "zhou-hey-lotteries.csv")
    expected = pd.read_csv(shared_data / "tidy" / "zhou-hey-lotteries.expected.csv")
    found = result.table("subjects").merge(result.table("welfare").query("alpha == 0.95"))
    for name in ("gamma", "loglik", "ddor", "epsilon", "awc", "rwc"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-5)
    others = found["subject"] != "49"  # whose mu tends to infinity
    np.testing.assert_allclose(found["mu"][others], expected["mu"][others], rtol=1e-4)
    odd = found[found["status"] != "ok"].set_index("subject")["status"].to_dict()
    assert odd == {
        "21": "at_bound",
        "37": "uninformative",
        "40": "perfect",
        "49": "at_bound",
        "85": "perfect",
    }


@pytest.mark.parametrize("model", ["eut", "rdu"])
def test_no_search_finds_a_higher_maximum(model):
    choices = cs.read_lotteries(simulated(subjects=6, model="rdu", gamma_sd=1).table("choices"))
    found = analyse(choices.to_frame(), model=model).table("subjects")
    random = np.random.default_rng(0)
    for place, row in found.iterrows():
        plain = PlainSubject.of(choices, place)
        prelec = (row["prelec_a"], row["prelec_b"]) if model == "rdu" else ()
        assert plain.loglik(row["gamma"], row["mu"], prelec) == pytest.approx(row["loglik"])
        assert row["loglik"] > plain.best_of(6, model, random) - 1e-6


def test_rdu_never_fits_worse_than_eut():
    frame = simulated(subjects=40, pairs=20, noise_sd=1.5, gamma_sd=1).table("choices")
    eut, rdu = (analyse(frame, model=name).table("subjects")["loglik"] for name in ("eut", "rdu"))
    assert (rdu >= eut - 1e-9).all()


@pytest.mark.parametrize("model", ["eut", "rdu"])
def test_standard_errors_equal_those_from_a_numeric_hessian(model):
    frame = simulated(subjects=1, pairs=240, model=model).table("choices")
    row = analyse(frame, model=model).table("subjects").iloc[0]
    names = ["gamma", "mu", *(["prelec_a", "prelec_b"] if model == "rdu" else [])]
    plain, x = PlainSubject.of(cs.read_lotteries(frame), 0), row[names].to_numpy(float)
    steps = np.diag(1e-4 * x)

    def value(at):
        return plain.loglik(at[0], at[1], at[2:])

    hessian = [
        [value(x + a + b) - value(x + a - b) - value(x - a + b) + value(x - a - b) for a in steps]
        for b in steps
    ] / np.outer(2e-4 * x, 2e-4 * x)
    errors = row[[f"{name}_se" for name in names]].to_numpy(float)
    assert row["status"] == "ok"
    assert errors == pytest.approx(np.sqrt(np.diag(np.linalg.inv(-hessian))), rel=1e-3)


@pytest.mark.parametrize("model", ["eut", "rdu"])
def test_truth_is_recovered_from_many_choices(model):
    sample = simulated(subjects=10, pairs=3000, model=model)
    found, truth = (
        analyse(sample.table("choices"), model=model).table("subjects"),
        sample.table("truth"),
    )
    for name in ("gamma", "prelec_a", "prelec_b")[: 3 if model == "rdu" else 1]:
        assert (abs(found[name] - truth[name]) < 3.5 * found[f"{name}_se"]).all()
        assert found[f"{name}_se"].median() < 0.06
    assert found["ddor"].to_numpy() == pytest.approx(truth["ddor"].to_numpy(), abs=0.03)


def test_a_perfect_subject_gets_the_range_between_two_thresholds():
    def threshold(p):
        return brentq(
            lambda g: (
                p * (2 ** (1 - g) - 3.85 ** (1 - g)) + (1 - p) * (1.6 ** (1 - g) - 0.1 ** (1 - g))
            ),
            0.01,
            0.99,
        )

    result = analyse(frame_of(HOLT_LAURY, a="LLLLLLRRRR", b="LLLLLLLLLR"))
    first, second = (row for _, row in result.table("subjects").iterrows())
    assert (first["status"], first["mu"], first["loglik"], first["ddor"]) == ("perfect", 0, 0, 1)
    assert np.isnan(first["gamma"])
    assert first["gamma_low"] == pytest.approx(threshold(0.6), abs=1e-5)
    assert first["gamma_high"] == pytest.approx(threshold(0.7), abs=1e-5)
    assert (second["gamma_low"], second["gamma_high"]) == pytest.approx((1.3684, 5), abs=1e-4)
    assert not result.table("welfare")[["epsilon", "awc", "rwc"]].to_numpy().any()


def test_perfect_subjects_count_in_the_median():
    answers = {"a": "LLLLLLLRRR", "b": "LLLLLLLRRR", "c": "LLRLRRRRRR"}
    assert "γ = 0.823" in repr(analyse(frame_of(HOLT_LAURY, **answers)))  # 0.6762 to 0.9706


def test_a_price_list_for_losses_gives_the_range_of_loss_aversion():
    pairs = [([(0, 1)], [(6, 0.5), (-loss, 0.5)]) for loss in range(2, 8)]
    options = {"model": "cpt", "weighting": "none", "fix": "gamma=0"}
    row = analyse(frame_of(pairs, a="RRLLLL"), **options).table("subjects").iloc[0]
    assert list(row[["loss_aversion_low", "loss_aversion_high"]]) == pytest.approx(
        [1.5, 2], abs=1e-4
    )


@pytest.mark.parametrize(
    "options", [{}, {"utility": "cara"}, {"utility": "expo-power"}, {"noise": "ce"}]
)
def test_fixing_mu_at_its_estimate_changes_nothing(options):
    frame = simulated(subjects=1).table("choices")
    free = analyse(frame, **options).table("subjects").iloc[0]
    fixed = analyse(frame, **options, fix=f"mu={free['mu']:.15g}").table("subjects").iloc[0]
    assert list(fixed[["loglik", "ddor"]]) == pytest.approx(
        list(free[["loglik", "ddor"]]), rel=1e-5
    )


def test_wealth_changes_nothing_under_cara():
    frame = simulated(subjects=3).table("choices")
    poor, rich = (analyse(frame, utility="cara", wealth=w).table("welfare") for w in (0, 1e6))
    assert poor.equals(rich)


def test_traces_of_rounding_in_probabilities_change_nothing():
    frame = frame_of(HOLT_LAURY, a="LLLLLLLRLR").assign(La3=0.0, Lp3=0.0)
    traced = frame.astype(dict.fromkeys(frame.filter(regex="^[LR]p"), "float32"))
    traced = traced.astype(dict.fromkeys(frame.filter(regex="^[LR]p"), float))
    traced["Lp3"] = [7e-9, -3e-17] * 5
    assert analyse(traced).table("welfare").equals(analyse(frame).table("welfare"))


def test_one_indifference_pins_gamma_and_leaves_no_noise():
    row = analyse(frame_of(HOLT_LAURY, a="LLLLLIRRRR")).table("subjects").iloc[0]
    assert (row["status"], row["mu"], row["indifferent"]) == ("at_bound", 0, 1)
    assert (row["gamma"], row["loglik"]) == pytest.approx((0.4115, np.log(0.5)), abs=1e-4)


def test_indifference_counts_half_to_each_side():
    frame = frame_of(HOLT_LAURY * 2, half="LLRLIIRLRR" * 2, both="LLRLLRRLRR" + "LLRLRLRLRR")
    found = analyse(frame).table("subjects")[["gamma", "mu", "loglik"]].to_numpy()
    assert found[0] == pytest.approx(found[1])


def test_odd_subjects_get_a_status_and_stop_no_one():
    answers = {
        "backwards": "RRRRRLLLLL",
        "fine": "LLLLRLRRRR",
        "none": "..........",
        "one": "....L.....",
        "shrug": "IIIIIIIIII",
        "tiny": "....I.....",
    }
    result = analyse(frame_of(HOLT_LAURY, **answers), bootstrap=20)
    found = result.table("subjects").set_index("subject")
    assert list(found["status"]) == [
        "uninformative", "ok", "uninformative", "uninformative", "uninformative", "uninformative"
    ]  # fmt: skip
    assert list(found["missing"]) == [0, 0, 10, 9, 0, 9]
    assert found["note"]["none"] == "no choices"
    assert found["note"][["one", "tiny"]].str.contains("cannot identify").all()
    costs = result.table("welfare").set_index("subject").drop(columns="status")
    assert np.isfinite(costs.drop("none")).all(axis=None)
    assert costs.loc["none", "awc"].isna().all()


def test_a_bound_is_named_and_has_no_standard_error():
    frame = frame_of(HOLT_LAURY * 3, a="LLLLLLLRLR" * 3)
    row = analyse(frame, gamma_range=(-1, 0.5)).table("subjects").iloc[0]
    assert (row["status"], row["gamma"]) == ("at_bound", 0.5)
    assert row["note"] == "gamma is at its upper bound, 0.5"
    assert np.isnan(row["gamma_se"])
    assert row["mu_se"] > 0


def test_tremblers_with_no_other_noise_get_a_status():
    frame = simulated(subjects=30, noise=0).table("choices")
    flip = np.random.default_rng(0).random(len(frame)) < 0.15
    frame.loc[flip, "choice"] = frame.loc[flip, "choice"].map({"L": "R", "R": "L"})
    found = analyse(frame, tremble=True).table("subjects")
    choices, gammas = cs.read_lotteries(frame), np.linspace(-1, 2, 600)
    for place, row in found.iterrows():
        # With no other noise, the best gamma is the one that mispredicts the fewest choices.
        plain = PlainSubject.of(choices, place)
        wrong = min(((plain.index(g, 1) > 0) != plain.right).mean() for g in gammas)
        noiseless = 60 * (wrong * np.log(wrong) + (1 - wrong) * np.log(1 - wrong))
        assert row["loglik"] > noiseless - 1e-6
        assert row["mu"] == 0 or row["loglik"] > noiseless + 1e-7
    assert set(found.loc[found["mu"] == 0, "status"]) == {"at_bound"}
    assert found["tremble"].mean() == pytest.approx(0.3, abs=0.06)
    assert (found["ddor"][found["mu"] == 0] < 1).all()


def test_one_zero_prize_does_not_cap_gamma_at_1():
    frame = simulated(subjects=5, pairs=600, gamma=2, gamma_sd=0).table("choices")
    assert (frame["Ra1"] == 0).any()
    assert analyse(frame).table("subjects")["gamma"].to_numpy() == pytest.approx(2, abs=0.35)


def test_no_estimate_on_an_all_but_flat_ridge_is_ok(shared_data):
    source = shared_data / "raw" / "andersen-2008-denmark" / "tmp.dta"
    data = cs.import_data(source, resource("recipes", "andersen.recipe.json"))
    subjects = cs.analyse_welfare(data, cs.WelfareSettings("rdu", bootstrap=0)).table("subjects")
    ok = subjects[subjects["status"] == "ok"]
    assert len(ok) > 80
    assert (ok["prelec_b_se"] / ok["prelec_b"]).max() < 100
