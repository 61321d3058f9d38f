"""Every valid combination of families, against a textbook version and against simulated truth."""

from itertools import product

import numpy as np
import pytest

import choicescope as cs
from choicescope.data.pairs import Group
from choicescope.errors import SettingsError
from choicescope.estimation import logit, maximiser
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.search import highest, make_grid, search
from choicescope.preferences import battery as batteries
from choicescope.preferences.choosing import LINKS, ModelSettings
from choicescope.preferences.noise import NOISES
from choicescope.preferences.utility import UTILITIES
from choicescope.preferences.weighting import WEIGHTINGS
from choicescope.simulation.lotteries import Design
from lottery_samples import analyse, frame_of, named_model, random_pairs, slots
from plain_models import DOZEN, PlainModel

COMBINATIONS = [
    " ".join(words).strip()
    for words in product(("rdu", "cpt"), UTILITIES, WEIGHTINGS, NOISES, LINKS, ("", "tremble"))
    if not {"cpt", "luce"} <= set(words)
]
TRUTH = {
    "gamma": 0.4,
    "cara_a": 0.02,
    "expo_r": 0.3,
    "expo_a": 0.05,
    "loss_aversion": 1.8,
    "power_g": 1.3,
    "tk_g": 0.7,
    "prelec_a": 0.7,
    "prelec_b": 1.2,
    "tremble": 0.08,
}
GAINS, MIXED = (
    slots(random_pairs(np.random.default_rng(4), 40, prizes=prizes))
    for prizes in ((0, 2, 5, 10, 15, 20, 35, 50), (-40, -15, -5, 0, 5, 10, 25, 50))
)
DESIGNS = {False: (GAINS, Design(*GAINS)), True: (MIXED, Design(*MIXED))}


def set_up(words):
    model = named_model(words)
    rows, design = DESIGNS[model.losses]
    plain, truth = PlainModel(words, *rows), {p.name: TRUTH[p.name] for p in model.parameters}
    truth["mu"] = np.median(np.abs(plain.index(truth | {"mu": 1}))) / 1.5
    return model, design, plain, truth


@pytest.mark.parametrize("words", COMBINATIONS)
def test_every_combination(words):
    model, design, plain, truth = set_up(words)
    battery, point = design.battery, model.point(design.battery, **truth)
    assert model.estimates(battery, point)[:, 0] == pytest.approx(list(truth.values()))

    second = model.probabilities(battery, point)[design.pair, 0]
    right = np.where(design.swapped, 1 - second, second)
    assert right == pytest.approx(np.exp(plain.log_chances(truth)[1]), abs=1e-9)

    sides = battery.pairs.sides[design.pair]
    sides = np.where(design.swapped[:, None], sides[:, ::-1], sides)
    equivalents = model.certainty_equivalents(battery, point)[sides, 0]
    assert plain.utility(equivalents, truth) == pytest.approx(plain.values(truth), abs=1e-9)

    steps = 1e-6 * np.eye(len(point))
    for anchor in (None, np.zeros(len(point), int)):
        up, down = (model.log_odds(battery, point + s, anchor)[0] for s in (steps, -steps))
        slopes = model.log_odds(battery, point, None if anchor is None else anchor[:1])[1]
        assert pytest.approx((up - down) / 2e-6, rel=1e-4, abs=1e-6) == slopes[:, :, 0].T

    # A large sample, climbed from the grid's best few cells, and again with each nested model.
    counts = np.random.default_rng(0).binomial(20_000, model.probabilities(battery, point))
    counts = np.array([20_000 - counts, counts], dtype=np.float32)
    likelihood, grid = (
        Likelihood(model, battery, counts, cs.Job()),
        make_grid(model, battery, cs.Job()),
    )
    starts = grid.starts(grid.scores(counts, cs.Job()), 4)[:, 0]
    found = likelihood.climb(starts, np.zeros(starts.shape[1], int), 1e-6)
    best = found.point[:, [found.value.argmax()]]
    information = likelihood.at(point, np.zeros(1, int))[2][:, :, 0]
    errors = np.sqrt(np.diag(np.linalg.inv(information)))
    assert (np.abs(best - point)[:, 0] < 4.5 * errors).all()
    assert errors[0] < 0.05
    for item in model.parameters:
        if item.neutral is not None:
            nested = named_model(words, fix=f"{item.name}={item.neutral}")
            climbed = Likelihood(nested, battery, counts, cs.Job()).climb(
                best, np.zeros(1, int), 1e-4
            )
            assert climbed.value[0] <= found.value.max()


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        ("rdu prelec2", ["rdu prelec1", "rdu power", "eut"]),
        ("rdu tk contextual probit", ["eut contextual probit"]),
        ("eut expo-power luce", ["eut cara luce", "eut luce"]),
        ("eut ce tremble", ["eut ce"]),
        ("cpt power cara", ["cpt none cara"]),
    ],
)
def test_no_subject_fits_worse_than_under_a_nested_model(larger, smaller):
    model, design, _, truth = set_up(larger)
    chances = model.probabilities(design.battery, model.point(design.battery, **truth))
    second = np.random.default_rng(1).random((len(chances), 12)) < chances
    counts = Group(design.battery.pairs, None, np.array([~second, second], dtype=int)).counts

    def fit(words):
        found = search(Likelihood(named_model(words), design.battery, counts, cs.Job()))
        return np.minimum(highest(found).value, -0.6)

    best = fit(larger)
    for words in smaller:
        assert (best > fit(words) - 1e-6).all()


def test_changing_the_model_compiles_nothing_new():
    frame = frame_of(random_pairs(np.random.default_rng(0), 20), a="LRRLR" * 4)
    for words in DOZEN:
        cs.analyse_welfare(cs.read_lotteries(frame), cs.WelfareSettings(bootstrap=3).named(words))
    for kernel in (batteries.add_terms, logit._score, maximiser._advance):
        assert len(kernel.signatures) == 1


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        ("rdu", "gamma=0.4"),
        ("rdu", "mu=0.3, prelec_b=1.2"),
        ("eut cara ce", "cara_a=0.02"),
        ("eut expo-power", "expo_a=0.05"),
        ("eut contextual tremble", "tremble=0.08"),
        ("eut", "gamma=0.4; mu=0.3"),
    ],
)
def test_a_fixed_parameter_stays_put_and_the_rest_are_at_their_maximum(words, fix):
    model, design, _, truth = set_up(words)
    choices = design.choices(
        model, model.point(design.battery, **truth), np.random.default_rng(2).random((1, 40))
    )
    settings = cs.WelfareSettings(bootstrap=20).named(words)
    result = analyse(choices.to_frame(), **vars(settings) | {"fix": fix})
    row, plain = result.table("subjects").iloc[0], PlainModel(words, *GAINS, choices.right)
    found = row[list(truth)].to_dict()
    assert plain.loglik(found) == pytest.approx(row["loglik"])
    assert row["status"] == "ok"
    for name, value in found.items():
        if f"{name}={value:.6g}" in fix:
            assert np.isnan(row[f"{name}_se"])
        else:
            assert name not in fix
            assert (
                max(plain.loglik(found | {name: value * k}) for k in (0.99, 1.01)) < row["loglik"]
            )
    assert np.isfinite(result.table("welfare")["awc_high"]).all()


@pytest.mark.parametrize("words", ["eut cara", "eut expo-power ce", "cpt tk", "eut luce"])
def test_the_currency_changes_no_relative_cost(words):
    model, design, _, truth = set_up(words)
    point, uniforms = model.point(design.battery, **truth), np.random.default_rng(2).random((1, 40))
    frame, settings = (
        design.choices(model, point, uniforms).to_frame(),
        ModelSettings().named(words),
    )
    converted = frame.copy()
    converted[frame.filter(regex="^[LR]a").columns] *= 137.3
    one, other = (analyse(rows, **vars(settings)).table("welfare") for rows in (frame, converted))
    assert other["rwc"].to_numpy() == pytest.approx(one["rwc"].to_numpy())
    assert other["awc"].to_numpy() == pytest.approx(137.3 * one["awc"].to_numpy())


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"model": "cpt", "noise": "luce"}, "positive utilities"),
        ({"model": "cpt", "wealth": 5}, "no background wealth"),
        ({"noise": "luce", "fix": "gamma=1.5"}, "gamma must be below 1"),
        ({"fix": "prelec_a=1"}, "no parameter prelec_a. It has gamma and mu"),
        ({"fix": "gamma=0,5"}, "cannot be read"),
        ({"model": "rdu", "weighting": "tk", "ranges": "tk_g=0.1..2"}, "from 0.28"),
        ({"fix": "mu=0"}, "mu must lie"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(settings, reason):
    with pytest.raises(SettingsError, match=reason):
        ModelSettings(**settings)


def test_loss_aversion_needs_mixed_lotteries():
    frame = frame_of(random_pairs(np.random.default_rng(0), 20), a="LRRLR" * 4)
    with pytest.raises(cs.ChoicescopeError, match="no lottery mixes a gain with a loss"):
        analyse(frame, model="cpt")
