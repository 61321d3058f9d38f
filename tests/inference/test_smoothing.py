import numpy as np
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.regression.linear_model import WLS

from choicescope.inference.smoothing import NORMAL_975, SPAN, local_line

AT = np.linspace(0.1, 0.9, 5)


def scatter(random, n=218):
    x = random.random(n)
    return x, np.sqrt(x + 0.2) + (0.1 + 0.3 * x) * random.normal(size=n)


def test_the_line_is_lowess_and_the_band_is_each_local_lines_hc3():
    x, y = scatter(np.random.default_rng(1))
    line, half = local_line(x, y, AT)
    assert line == pytest.approx(lowess(y, x, frac=SPAN, it=0, xvals=AT))
    for at, width in zip(AT, half, strict=True):
        near = np.abs(x - at) / np.sort(np.abs(x - at))[int(SPAN * 218) - 1]
        used = near < 1
        design = np.column_stack([np.ones(218), x - at])[used]
        fit = WLS(y[used], design, (1 - near[used] ** 3) ** 3).fit(cov_type="HC3")
        assert width == pytest.approx(NORMAL_975 * fit.bse[0])


def test_the_band_covers_a_gentle_curve_under_uneven_noise():
    random = np.random.default_rng(2)
    fits = np.array([local_line(*scatter(random), AT) for _ in range(1000)])
    covered = np.abs(fits[:, 0] - np.sqrt(AT + 0.2)) < fits[:, 1]
    assert 0.935 < covered.mean() < 0.965


def test_there_is_no_line_where_the_nearest_points_share_one_x():
    x = np.r_[np.zeros(30), np.linspace(1, 2, 20)]
    line, _ = local_line(x, 2 * x, np.array([0, 0.2, 1.5]))
    assert line == pytest.approx([np.nan, np.nan, 3], nan_ok=True)
