"""Pooled estimates against independent fits, and their invariances."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import choicescope as cs
from choicescope.analyses.pooled.fitting import estimated_parameters, fit_all
from choicescope.analyses.pooled.terms import Design
from choicescope.analyses.pooled.variables import draw_sample
from choicescope.cli import main
from choicescope.estimation import cells, hills
from choicescope.simulation.treated import with_treatment
from choicescope_resources import resource
from lottery_samples import frame_of, random_pairs, slots
from plain_models import DOZEN, PlainModel
from plain_pooled import PlainPooled, as_reported, designs_of
from raw_samples import real_files

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def pooled(data, job=None, **settings):
    return cs.estimate_pooled(data, cs.PooledSettings(**{"baseline": False, **settings}), job)


@pytest.fixture(scope="module")
def treated():
    return with_treatment(40, cs.Job())


@pytest.fixture(scope="module")
def price_lists():
    """Two of Holt and Laury's lists. `high` varies within a subject, and some are indifferent."""
    random, rows = np.random.default_rng(3), []
    for who in range(60):
        female, age = who % 2, int(random.integers(18, 70))
        gamma = 0.3 + 0.2 * female + 0.2 * random.normal()
        for high, (a, b, c, d) in enumerate([(20, 16, 38.5, 1), (50, 20, 90, 8)]):
            for p in np.arange(1, 10) / 10:
                u = np.array([a, b, c, d]) ** (1 - gamma) / (1 - gamma)
                gap = (u @ [-p, p - 1, p, 1 - p]) / (0.1 * (u[2] - u[3])) + random.logistic()
                choice = "I" if abs(gap) < 0.15 else "LR"[int(gap > 0)]
                rows.append((who, a, p, b, 1 - p, c, p, d, 1 - p, choice, female, age, high))
    names = "subject La1 Lp1 La2 Lp2 Ra1 Rp1 Ra2 Rp2 choice female age high"
    return pd.DataFrame(rows, columns=names.split()).iloc[5:]


def assert_equals_peer(data, frame, equations, levels=False, **settings):
    result, designs = pooled(data, **settings), designs_of(frame, equations)
    table, peer = result.table("estimates"), PlainPooled(frame, designs, levels)
    # In levels, the peer's search would step to a negative mu from afar.
    params, _, loglik = peer.clustered(table["estimate"] * 1.02 if levels else None)
    covariance = peer.refined(params)
    estimates, errors = as_reported(designs, params, covariance, levels)
    assert table["estimate"].to_numpy() == pytest.approx(estimates, rel=5e-5, abs=1e-6)
    assert table["se"].to_numpy() == pytest.approx(errors, rel=5e-5)
    assert result.table("models")["loglik"][0] == pytest.approx(loglik, abs=1e-6)
    return result, params, covariance


@pytest.mark.parametrize("model", ["eut", "rdu"])
@pytest.mark.parametrize("names", [[], ["female"]])
def test_the_danish_price_lists_equal_statsmodels(shared_data, model, names):
    recipe = resource("recipes", "andersen.recipe.json")
    data = cs.import_data(real_files("andersen", shared_data), recipe)
    equations = [names] * (2 if model == "eut" else 4)
    assert_equals_peer(data, data.to_frame(), equations, model=model, covariates=" ".join(names))


@pytest.mark.parametrize(
    ("covariates", "equations", "scale"),
    [
        ("gamma: female, age", [["female", "age"], []], "logs"),
        ("female; mu: high", [["female"], ["female", "high"]], "logs"),
        ("gamma: female*high, mu: female", [["female", "high", "both"], ["female"]], "levels"),
    ],
)
def test_each_equation_takes_its_own_covariates(price_lists, covariates, equations, scale):
    frame = price_lists.assign(both=price_lists["female"] * price_lists["high"])
    assert_equals_peer(
        price_lists, frame, equations, scale == "levels", covariates=covariates, scale=scale
    )


def test_wald_tests_as_stata_follow_from_the_peers_covariance(price_lists):
    typed = "gamma + 2*gamma[female] = 0.5; gamma[female] = -mu[female], prelec_a = 1"
    equations = [["female"], [], [], ["female"]]
    settings = {"model": "rdu", "covariates": "gamma mu: female", "inference": "stata"}
    result, params, covariance = assert_equals_peer(
        price_lists, price_lists, equations, tests=typed, **settings
    )
    unit = np.eye(6)
    expected = [
        (unit[[1, 5]], 0),
        (unit[[1]], 0),
        (unit[[5]], 0),
        (unit[[2, 3]], 0),
        (unit[[0]] + 2 * unit[[1]], 0.5),
        (np.array([unit[1] + unit[5], unit[2]]), 0),
    ]
    for row, (matrix, value) in zip(result.table("tests").itertuples(), expected, strict=True):
        gap = matrix @ params - value
        chi2 = gap @ np.linalg.solve(matrix @ covariance @ matrix.T, gap)
        assert (row.statistic, row.restrictions) == (pytest.approx(chi2, rel=1e-3), len(gap))
        assert row.p_value == pytest.approx(stats.chi2.sf(row.statistic, len(gap)))


def test_errors_can_be_clustered_by_session(price_lists):
    frame = price_lists.assign(session=price_lists["subject"] % 7)
    result, *_ = assert_equals_peer(
        frame, frame.assign(subject=frame["session"]), [[], []], cluster="Session"
    )
    assert result.table("models")["clusters"][0] == 7
    assert result.table("estimates")["df"].to_numpy() == pytest.approx(6, abs=0.1)
    assert "only 7 clusters" in repr(result)


@pytest.mark.parametrize("words", [*DOZEN, "cpt tk", "cpt cara none"])
def test_every_family_is_at_a_peak_of_the_textbook_likelihood(words):
    random = np.random.default_rng(5)
    prizes = (-30, -10, 5, 20, 50) if "cpt" in words else (2, 5, 10, 20, 35, 50)
    amounts, chances = (np.tile(x, (120, 1, 1)) for x in slots(random_pairs(random, 40, 2, prizes)))
    model = cs.PooledSettings().named(words).choice_model()
    usual = {"gamma": 0.4, "cara_a": 0.02, "expo_r": 0.3, "expo_a": 0.05, "tremble": 0.15}
    truth = {x.name: usual.get(x.name, 0.8) for x in model.parameters} | {"mu": 1.0}
    plain = PlainModel(words, amounts, chances)
    truth["mu"] = np.median(np.abs(plain.index(truth))) / 2.5
    right = random.random(4800) < np.exp(plain.log_chances(truth)[1])
    letters = {
        str(at): "".join("LR"[int(x)] for x in own) for at, own in enumerate(right.reshape(120, 40))
    }
    pairs = [
        [list(zip(*side, strict=True)) for side in zip(a, p, strict=True)]
        for a, p in zip(amounts[:40], chances[:40], strict=True)
    ]
    result = pooled(frame_of(pairs, **letters), models=words)

    table, plain.right = result.table("estimates").set_index("parameter"), right.astype(float)
    found = table["estimate"].to_dict()
    assert plain.loglik(found) == pytest.approx(result.table("models")["loglik"][0], abs=1e-6)
    assert plain.loglik(found) > plain.loglik(truth)
    for name, row in table.iterrows():
        assert abs(row["estimate"] - truth[name]) < 4 * row["se"]
        for step in (-0.01, 0.01):
            assert plain.loglik(found | {name: row["estimate"] + step * row["se"]}) < plain.loglik(
                found
            )


@pytest.mark.parametrize("words", ["eut", "rdu tk cara", "expo-power contextual"])
def test_a_covariate_on_everything_is_a_fit_to_each_group(treated, words):
    both = pooled(treated, models=words, covariates="treatment")
    groups = both.table("parameters")
    for level in ("control", "primed"):
        own = treated.only((treated.covariates["treatment"] == level).to_numpy()[treated.subject])
        alone, count = pooled(own, models=words).table("estimates"), len(own.subjects)
        rows = groups[groups["level"] == level]
        assert rows["estimate"].to_numpy() == pytest.approx(alone["estimate"], rel=1e-4)
        factor = (40 / 39 * (count - 1) / count) ** 0.5
        assert rows["se"].to_numpy() == pytest.approx(alone["se"] * factor, rel=1e-3)


def test_the_currency_and_the_covariates_unit_change_only_what_they_should(treated):
    first = pooled(treated, covariates="age")
    traits = treated.covariates.assign(age=treated.covariates["age"] * 1e4 + 3e7)
    second = pooled(
        replace(treated, prizes=treated.prizes * 1e5, covariates=traits), covariates="age"
    )
    (gamma, mu), (new_gamma, new_mu) = (
        x.table("estimates").iloc[[1, 3]].itertuples() for x in (first, second)
    )
    assert (new_gamma.estimate * 1e4, new_gamma.p_value) == pytest.approx(
        (gamma.estimate, gamma.p_value), rel=1e-4
    )
    assert new_mu.estimate * 1e4 == pytest.approx(
        mu.estimate - gamma.estimate * np.log(1e5), rel=1e-4
    )
    assert "coefficients of ln μ depend on the currency" in repr(first)
    assert "coefficients of γ depend on the currency" in repr(
        pooled(treated, covariates="gamma: age")
    )
    assert "currency" not in repr(pooled(treated, covariates="gamma: age", noise="contextual"))


@pytest.mark.parametrize("extra", [{}, {"wealth": 500}, {"fix": "mu=3"}, {"utility": "cara"}])
def test_blocks_and_a_thinned_search_change_nothing_with_personal_pairs(
    treated, monkeypatch, extra
):
    factor = np.random.default_rng(1).uniform(0.5, 1.5, (len(treated.right), 1, 1))
    data = replace(treated, prizes=treated.prizes * factor).only(treated.subject < 12)
    monkeypatch.setattr(cells, "BLOCK_CELLS", (10**9, 10**9))
    whole = pooled(data, covariates="age", **extra).table("estimates")
    monkeypatch.setattr(cells, "BLOCK_CELLS", (200, 300))
    monkeypatch.setattr(hills, "SEARCHED_PAIRS", 100)
    assert whole["se"].notna().all()
    parts = pooled(data, covariates="age", **extra).table("estimates")
    pd.testing.assert_frame_equal(parts, whole, rtol=1e-4, atol=1e-7)


def test_row_order_threads_and_the_seed_change_nothing(price_lists):
    settings = {"covariates": "female, age", "models": "eut, tk", "baseline": True}
    one = pooled(price_lists, cs.Job(1, threads=1), **settings).table("estimates")
    assert one.equals(pooled(price_lists, cs.Job(7, threads=3), **settings).table("estimates"))
    shuffled = pooled(price_lists.sample(frac=1, random_state=1), **settings).table("estimates")
    pd.testing.assert_frame_equal(shuffled, one, rtol=1e-5, atol=1e-7)


def test_zero_prizes_do_not_cap_gamma():
    pairs = [([(10, 1)], [(5, 0.5), (top, 0.5)]) for top in (16, 20, 30, 50, 100, 400)]
    answers = {"a": "LLLLRR", "b": "LLLRLR", "c": "LRLLRL", "d": "LLRRRR", "e": "LLLLLR"}
    risky = [([(10, 1)], [(0, 0.1), (90, 0.9)])]
    without = pooled(frame_of(pairs, **answers)).table("estimates")
    safe = pooled(frame_of(pairs + risky, **{key: x + "L" for key, x in answers.items()}))
    assert without["estimate"][0] > 1
    pd.testing.assert_frame_equal(safe.table("estimates"), without, rtol=1e-4)


def test_the_table_sets_models_side_by_side(treated):
    result = cs.estimate_pooled(
        treated, cs.PooledSettings(models="eut, prelec1", noise="ce", covariates="treatment | age")
    )
    table, estimates = result.tables[0], result.table("estimates")
    assert result.table("models")["coefficients"].tolist() == [2, 4, 4, 3, 6, 6]
    assert table.frame["parameter"].tolist()[-4:] == [
        "Subjects",
        "Choices",
        "Clusters",
        "Log-likelihood",
    ]
    assert table.frame["estimate_6"].tolist()[-4:-1] == [40, 2400, 40]
    for model, rows in estimates.groupby("model"):
        column = table.column(f"estimate_{model}")
        own = table.frame.dropna(subset=column.error)[
            [f"estimate_{model}", column.error, column.p_value]
        ]
        np.testing.assert_array_equal(own, rows[["estimate", "se", "p_value"]])
    assert "In model (5), γ, ln a and ln μ are linear in treatment." in result.methods.text
    assert "can pool into slight probability weighting" in repr(result)
    assert [figure.name for figure in result.figures] == ["coefficients", "fit", "functions"]


def test_the_command_writes_the_papers_model(treated, tmp_path):
    treated.to_frame().to_csv(tmp_path / "choices.csv", index=False)
    main(["pooled", str(tmp_path / "choices.csv"), "--out", str(tmp_path), "--tables-only"])
    written = pd.read_csv(tmp_path / "estimates.csv")
    assert written["parameter"].tolist() == ["gamma", "mu"]
    plain = PlainModel("eut", treated.prizes, treated.probabilities, treated.right)
    best = PlainModel("eut", treated.prizes / 4500, treated.probabilities, treated.right).best_of(
        2, ["gamma"], np.random.default_rng(1)
    )
    assert plain.loglik(dict(written[["parameter", "estimate"]].to_numpy())) > best - 1e-6


@pytest.mark.parametrize("block_cells", [cells.BLOCK_CELLS, (20, 40)])
def test_each_refit_equals_a_fit_of_the_data_without_that_cluster(
    price_lists, block_cells, monkeypatch
):
    monkeypatch.setattr(cells, "BLOCK_CELLS", block_cells)
    settings = cs.PooledSettings(covariates="female")
    models = settings.each()

    def fit(data):
        sample = draw_sample(data, settings, estimated_parameters(models))
        designs = [Design(sample, sample.specifications[0])]
        return fit_all(sample, designs, models, settings.scale, cs.Job())[0].fit

    data = cs.read_data(price_lists[price_lists["subject"] < 16])
    whole = fit(data)
    errors = np.linalg.norm(whole.sandwich.influence, axis=0)
    assert len(whole.sandwich.pulls) > 2
    for one, pull in whole.sandwich.pulls.items():
        moved = whole.coefficients - fit(data.only(data.subject != one)).coefficients
        assert pull / errors == pytest.approx(moved / errors, abs=0.01)
