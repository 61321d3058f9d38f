import numpy as np
import pandas as pd
import pytest
from scipy import stats

import choicescope as cs
from choicescope.analyses.orum import ANALYSIS
from choicescope.analyses.simulate_menus import MenuSimulationSettings, draw_menus
from choicescope.errors import SettingsError
from orum.samples import analysed, estimates, said


def choices(*menus):
    """Each menu is (low, high, peaks)."""
    parts = [pd.DataFrame({"low": a, "high": b, "choice": np.clip(x, a, b)}) for a, b, x in menus]
    return pd.concat(parts, ignore_index=True).rename_axis("subject").reset_index()


def test_uniform_peaks_pile_up_at_the_corner_where_luces_would_not():
    peaks = (np.arange(200) + 0.5) / 200
    ordered = analysed(choices((0, 1, peaks), (0, 0.5, peaks)), draws=99)
    assert ordered.table("menus")["at_high"].tolist() == [0.5, 0]
    assert ordered.table("all_quantiles")["rationalizable"].all()
    assert ordered.table("tests")["p_value"][0] == 1
    luce = analysed(choices((0, 1, peaks), (0, 0.5, peaks / 2)), draws=99)
    assert "reject all three models" in said(luce)
    page = ANALYSIS.views[0].detail(None, luce, {"quantile": 1})
    assert "No peak is both at most 0.499 and at least 0.998" in said(page)


def test_menus_that_do_not_overlap_can_still_conflict():
    result = analysed(choices((0, 1, [0.5] * 30), (2, 3, [2.5] * 30)), draws=99)
    assert result.table("tests")["p_value"][0] == 0.01
    assert set(result.table("quantiles")["severity"]) == {2}


def test_the_papers_three_shares_fail_additivity():
    """A third, a half and four fifths at -k, 0 and k have log-odds -ln 2, 0 and ln 4."""
    row = pd.DataFrame({"alternative": list("abcd"), "threshold": [np.nan, -1, 0, 1], "menu": 1})
    picks = np.repeat(list("abcd"), [10, 5, 9, 6])
    rows = (
        row.assign(subject=at, chosen=1 * row["alternative"].eq(x)) for at, x in enumerate(picks)
    )
    witness = analysed(pd.concat(rows)).table("properties")["witness"].iloc[-1]
    assert all(part in witness for part in ("0.3333", "0.5 of", "0.8 of", "no rising line"))


@pytest.mark.parametrize(
    ("name", "family"), [("logistic", stats.logistic), ("gaussian", stats.norm)]
)
@pytest.mark.parametrize("whole", [False, True])
def test_the_fit_is_scipys_with_both_ends_censored(name, family, whole):
    peaks = family.rvs(1995, 3, (2, 150), random_state=1)
    frame = choices(
        *zip((1990, 1994), (1997, 2004), peaks.round() if whole else peaks, strict=True)
    )
    x = frame["choice"] - 1995
    low = np.where(frame["choice"] == frame["low"], -np.inf, x - whole / 2)
    high = np.where(frame["choice"] == frame["high"], np.inf, x + whole / 2)
    tau, sigma = family.fit(stats.CensoredData.interval_censored(low, high))
    found = estimates(analysed(frame, distribution=name, trembles=False))
    assert found == pytest.approx({"tau": 1995 + tau, "sigma": sigma}, abs=1e-3)


def test_a_domain_that_does_not_suit_is_named():
    with pytest.raises(SettingsError, match=r"is risk, which does not suit.*: line"):
        analysed(choices((0, 1, [0.5])), domain="risk")


def test_any_small_data_set_gives_a_result():
    random = np.random.default_rng(3)
    for _ in range(25):
        lows = random.integers(3, size=random.integers(1, 4))
        frame = choices(
            *((x, x + 2, random.integers(5, size=random.choice([1, 4, 60]))) for x in lows)
        )
        result = analysed(frame, draws=19, components=2)
        assert "nan" not in said(result)
        assert np.isfinite(result.table("estimates")["estimate"].to_numpy(float)).all()


def test_two_neighbouring_steps_are_separation_and_get_no_error_of_zero():
    result = analysed(choices((1, 7, [4] * 30 + [5] * 30)), draws=0)
    found = result.table("estimates")
    assert "separation" in said(result)
    assert "ml" not in set(found["method"])
    assert not (found["se"] < 1e-4).any()


@pytest.mark.parametrize("tau", [-10, 10])
def test_choices_that_one_peak_makes_reject_nothing(tau):
    choices = draw_menus(MenuSimulationSettings("line", 40, tau=tau), cs.Job())
    result = cs.analyse_orum(choices, cs.OrumSettings(draws=39))
    assert result.findings[0].text.endswith("do not reject the nonparametric model.")
    assert "not tested. All choices could come from one type." in result.findings[2].text
