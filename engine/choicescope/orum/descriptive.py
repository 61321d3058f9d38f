"""The paper's simple estimators: the median curvature, and the line of cumulative log-odds."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.data.budgets import significant
from choicescope.orum.domains import TIE, BudgetDomain, Discrete, Domain, Risk
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.shapes import LOGISTIC, Shape
from choicescope.orum.shares import Shares

FIFTHS = np.array([2, 3, 4, 5])  # the quantiles from which the paper takes alpha


def pairwise_alphas(sample: Sample[BudgetDomain]) -> Floats:
    """Step 4: the curvature that gives one type to two menus' choices at the same quantile."""
    rows = sample.quantile_rows(FIFTHS, 5)
    j, k = np.triu_indices(len(sample.sizes), 1)
    prices = np.log(sample.domain.slope[j] / sample.domain.slope[k])
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(sample.domain.ratios(sample.menu[rows], sample.position[rows]))
        ratios = logs[:, j] - logs[:, k]
        alphas: Floats = 1 + prices / ratios
    usable = np.isfinite(ratios) & (np.abs(ratios) > TIE) & (np.abs(prices) > TIE)
    if not usable.any():
        raise Inapplicable("no two menus with different prices have different interior quantiles")
    return np.extract(usable, alphas)


def dominated_choices(sample: Sample[Domain]) -> int:
    """Those that pay more in the dearer state, by more than rounding could."""
    if not isinstance(sample.domain, Risk):
        return 0
    last = sample.domain.equal * (1 + TIE) + np.where(sample.tokens > 0, 0, sample.unit / 2)
    return int((sample.cell(sample.menu, sample.position)[0] > last[sample.menu]).sum())


@dataclass(frozen=True, eq=False)
class LogOdds:
    """Interior choices, and the line through them: log-odds = (type - tau) / sigma."""

    menu: Ints
    types: Floats
    log_odds: Floats
    tau: float
    sigma: float

    @property
    def swayed(self) -> bool:
        """Whether the most extreme 1% of types weigh more in the line than all the others."""
        squares = np.sort((self.types - self.types.mean()) ** 2)[::-1]
        return bool(squares[: len(squares) // 100].sum() > squares.sum() / 2)


def log_odds_line(
    sample: Sample[Domain], alpha: float, as_paper: bool = False, shape: Shape = LOGISTIC
) -> LogOdds:
    """Step 8: least squares, with choice k of N at (k - ½) / N.

    The paper puts it at k / N, and regresses the sums over all pairs of choices in a menu.
    """
    position = significant(sample.position)
    run = np.cumsum(np.r_[True, (np.diff(sample.menu) != 0) | (np.diff(position) != 0)]) - 1
    tied = np.bincount(run)
    rank = np.cumsum(tied)[run] - sample.starts[sample.menu] - (0 if as_paper else tied[run] / 2)
    share = rank / sample.sizes[sample.menu]
    types = sample.domain.types(sample.menu, sample.position, alpha)
    inside = (position > 0) & (position < 1) & np.isfinite(types) & (share < 1)
    types, log_odds = types[inside], shape.quantile(share[inside])
    return _line(sample.menu[inside], types, log_odds, as_paper)


def threshold_line(sample: Sample[Discrete], shape: Shape = LOGISTIC) -> LogOdds:
    """The same through each threshold's cumulative share, unless that is 0 or 1."""
    shares = Shares(sample)
    menu, place, types = shares.thresholds
    share = shares.below(menu, place)
    inside = (share > 0) & (share < 1)
    return _line(menu[inside], types[inside], shape.quantile(share[inside]), as_paper=False)


def _line(menu: Ints, types: Floats, log_odds: Floats, as_paper: bool) -> LogOdds:
    if len(np.unique(significant(types))) < 2:
        raise Inapplicable("fewer than two different interior types were chosen")
    # Each choice is in a pair with every other of its menu, so no pair need be formed.
    partners = np.bincount(menu)[menu] - 1 if as_paper else np.ones_like(menu)
    if not partners.any():
        raise Inapplicable("no menu has a pair of interior choices")
    middle, level = (np.average(values, weights=partners) for values in (types, log_odds))
    x, y = types - middle, log_odds - level
    lever = (partners - 1) * x + np.bincount(menu, x)[menu] if as_paper else x
    if not (lever * y).sum() > TIE * np.abs(x).sum() or not (lever * x).sum() > 0:
        raise Inapplicable("the log-odds do not rise with the type")
    sigma = (lever * x).sum() / (lever * y).sum()
    return LogOdds(menu, types, log_odds, float(middle - level * sigma), float(sigma))
