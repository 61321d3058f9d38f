"""The paper's simple estimators: the median curvature, and the line of cumulative log-odds."""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.data.budgets import significant
from choicescope.orum.domains import TIE, BudgetDomain, Domain
from choicescope.orum.sample import Inapplicable, Sample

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


def log_odds_line(sample: Sample[Domain], alpha: float, as_paper: bool = False) -> LogOdds:
    """Step 8. Choice k of N stands at (k - ½) / N, or at k / N as in the paper.

    The paper regresses sums over pairs of choices. That adds no information to the choices.
    """
    position = significant(sample.position)
    run = np.cumsum(np.r_[True, (np.diff(sample.menu) != 0) | (np.diff(position) != 0)]) - 1
    tied = np.bincount(run)
    rank = np.cumsum(tied)[run] - sample.starts[sample.menu] - (0 if as_paper else tied[run] / 2)
    share = rank / sample.sizes[sample.menu]
    types = sample.domain.types(sample.menu, sample.position, alpha)
    inside = (position > 0) & (position < 1) & np.isfinite(types) & (share < 1)
    types, log_odds = types[inside], np.log(share[inside] / (1 - share[inside]))
    if len(np.unique(significant(types))) < 2:
        raise Inapplicable("fewer than two different interior types were chosen")
    centred = types - types.mean()
    slope = (centred * log_odds).sum() / (centred**2).sum()
    if not slope * types.std() > TIE:
        raise Inapplicable("the log-odds do not rise with the type")
    tau = types.mean() - log_odds.mean() / slope
    return LogOdds(sample.menu[inside], types, log_odds, float(tau), float(1 / slope))
