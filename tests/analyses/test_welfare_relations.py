import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from choicescope.analyses.welfare.relations import relations
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.reporting.figures import render


def tables(n):
    awc, rwc, ddor, mu = np.random.default_rng(n).random((4, n))
    ids = [f"s{i}" for i in range(n)]
    return (
        pd.DataFrame({"subject": ids, "ddor": ddor, "mu_rescaled": np.exp(mu + awc)}),
        pd.DataFrame({"subject": ids, "alpha": 0.95, "awc": awc, "rwc": rwc}),
    )


def test_extreme_noise_counts_in_tau_and_is_named_under_the_figure():
    subjects, costs = tables(60)
    subjects.loc[:4, "mu_rescaled"] = [0, 0, 1e30, np.inf, np.nan]
    costs.loc[4, ["awc", "rwc"]] = np.nan
    page = relations(subjects, costs, WelfareSettings())
    row = page.table("relations").set_index(["measure", "against"]).loc["AWC", "noise"]
    expected = stats.kendalltau(subjects["mu_rescaled"].drop(4), costs["awc"].drop(4))
    assert (row["subjects"], row["tau"], row["p_value"]) == pytest.approx((59, *expected))
    measures, noise = page.figures
    assert len(measures.panels[0].marks[0].names) == 59
    points = noise.panels[0].marks[0]
    assert (points.selects, points.names[0], points.y[0]) == ("subject", "s5", costs["awc"][5])
    assert "2 subjects with μ = 0 (s0 and s1)" in noise.doubts[0]
    assert "2 subjects with a μ far from all others (s2 and s3)" in noise.doubts[0]
    assert render(noise, "svg")


@pytest.mark.parametrize(("n", "figures"), [(1, 0), (2, 0), (3, 1), (40, 1)])
def test_few_or_all_perfect_subjects_have_no_correlation(n, figures):
    subjects, costs = tables(n)
    page = relations(
        subjects.assign(mu_rescaled=0.0, ddor=1.0),
        costs.assign(awc=0.0, rwc=0.0),
        WelfareSettings(),
    )
    assert (len(page.figures), page.findings) == (figures, ())
    assert page.table("relations")["tau"].isna().all()


def test_no_slow_library_is_imported():
    script = (
        "import sys, choicescope.analyses.welfare.relations;"
        "sys.exit('scipy.stats' in sys.modules or 'statsmodels' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
