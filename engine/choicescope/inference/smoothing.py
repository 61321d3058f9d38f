"""A smooth line through a scatter, with its band. statsmodels' lowess gives no band."""

import numpy as np

from choicescope.arrays import Floats

SPAN = 0.3  # the share of the points that each local line rests on
FEWEST = 30  # points, below which no line is worth drawing
NORMAL_975 = 1.959964


def local_line(x: Floats, y: Floats, at: Floats) -> tuple[Floats, Floats]:
    """Local linear regression with tricube weights, and half the width of its 95% band.

    The band is pointwise, from each local line's HC3 standard error. Both are NaN where the
    nearest points share one x.
    """
    gaps = x - at[:, None]
    distance = np.abs(gaps)
    nearest = int(SPAN * len(x)) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = np.partition(distance, nearest, axis=1)[:, [nearest]]
        near = np.minimum(distance / reach, 1)
        near = 1 - near * near * near
        weights = near * near * near
        weights /= weights.sum(axis=1, keepdims=True)
        centre = (weights * gaps).sum(axis=1, keepdims=True)
        gaps -= centre
        spread = (weights * gaps * gaps).sum(axis=1, keepdims=True)
        tilt = weights * gaps / np.where(spread > (1e-6 * reach) ** 2, spread, np.nan)
        influence = weights - centre * tilt
        residuals = y - (weights @ y)[:, None] - gaps * (tilt @ y)[:, None]
        residuals /= np.maximum(1 - weights - gaps * tilt, 1e-6)
    return influence @ y, NORMAL_975 * np.linalg.norm(influence * residuals, axis=1)
