"""Clustered errors and Wald tests for a maximum-likelihood fit.

The errors are Stata's: the sandwich with the observed Hessian, times G / (G - 1). With few
clusters, or few that bear on a coefficient, that is too small and too variable for the normal.
So corrected tests undo each cluster's leverage (Bell and McCaffrey, 2002), and match the degrees
of freedom of Hotelling's T² to the variability that is left (Pustejovsky and Tipton, 2018). Each
cluster's Fisher information stands where a regression has its X'X.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.inference import LEAST_P

BATCH = 16  # contrasts that share one pass over the clusters' matrices


@dataclass(frozen=True)
class Wald:
    """F on `restrictions` and `freedom`. With infinite freedom, restrictions times F is χ²."""

    statistic: float
    restrictions: int
    freedom: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Spread:
    """A value a contrast, or NaN where one cluster alone decides it."""

    se: Floats
    scale: Floats  # what Student's t multiplies
    freedom: Floats

    @property
    def margin(self) -> Floats:
        """Half the width of a 95% interval."""
        from scipy.special import stdtrit

        return np.asarray(stdtrit(self.freedom, 0.975) * self.scale)

    def p_values(self, gaps: Floats) -> Floats:
        from scipy.special import stdtr

        return np.asarray(np.maximum(2 * stdtr(self.freedom, -np.abs(gaps) / self.scale), LEAST_P))


class Sandwich:
    """From minus the Hessian, and each cluster's score and information, in any coordinates.

    `mapping` turns those coordinates into the coefficients, of which contrasts are rows.

    `pulls` holds, for any clusters of outsize influence, the estimate less that without them.
    Corrected tests take those in place of scores, which in a regression changes nothing, and then
    have no more degrees of freedom than the observed spread of influence over clusters allows.
    """

    def __init__(
        self,
        hessian: Floats,
        scores: Floats,
        information: Floats,
        mapping: Floats,
        pulls: Mapping[int, Floats],
    ) -> None:
        self.clusters = len(scores)
        # In whitened coordinates the clusters' information sums to the identity.
        unwhiten = np.linalg.cholesky(information.sum(axis=0))
        whiten = np.linalg.inv(unwhiten)
        leverages, self._axes = np.linalg.eigh(whiten @ information @ whiten.T)
        alone = leverages > 1 - 1e-7
        self._alone = self._axes.mT[alone]
        self._leverages = np.where(alone, 0.0, np.maximum(leverages, 0))
        self._from_white = mapping @ whiten.T
        bread = mapping @ np.linalg.inv(hessian)
        # [cluster, coefficient]: its cross-product is the clustered covariance.
        self.influence = scores @ bread.T * math.sqrt(self.clusters / (self.clusters - 1))
        white, roots = scores @ whiten.T, np.sqrt(1 - self._leverages)
        # Whitened scores that vary as the model says have a sum of squares of about 1.
        varied = np.linalg.matrix_rank(white, tol=1e-4)
        self.singular = bool(varied < min(len(hessian) - alone.sum(), self.clusters - 1))
        powers = 1 / roots
        self.pulls: dict[int, Floats] = {}  # on the coefficients
        for one, pull in pulls.items():
            if not alone[one].any():
                # A refit undoes the leverage twice over, so half of that is taken back.
                white[one], powers[one] = whiten @ hessian @ pull, roots[one]
                self.pulls[one] = mapping @ pull
        along = white[:, None] @ self._axes * powers[:, None]
        self._corrected = (along @ self._axes.mT)[:, 0] @ (bread @ unwhiten).T

    def spread(self, contrasts: Floats, corrected: bool) -> Spread:
        se = np.linalg.norm(self.influence @ contrasts.T, axis=0)
        se[self._resting(contrasts) | (se == 0)] = np.nan
        if not corrected:
            return Spread(se, se, se * np.inf)
        scale = np.linalg.norm(self._corrected @ contrasts.T, axis=0)
        freedom, known = np.full(len(se), np.nan), np.flatnonzero(~np.isnan(se))
        for at in range(0, len(known), BATCH):
            rows = known[at : at + BATCH]
            freedom[rows] = self._freedom(contrasts[rows, None])
        return Spread(se, np.where(np.isnan(se), np.nan, scale), freedom)

    def pulls_in_errors(self) -> dict[int, Floats]:
        """The size of each pull on each coefficient, in its standard errors."""
        if not self.pulls:
            return {}
        se = self.spread(np.eye(self.influence.shape[1]), corrected=False).se
        return {one: np.abs(pull) / se for one, pull in self.pulls.items()}

    def wald(self, contrasts: Floats, gaps: Floats, corrected: bool) -> Wald | None:
        """For independent contrasts, which miss by `gaps`. None if the clusters are too few."""
        from scipy.special import chdtrc, fdtrc

        count = len(contrasts)
        if count >= self.clusters or self._resting(contrasts).any():
            return None
        influence = (self._corrected if corrected else self.influence) @ contrasts.T
        sizes = np.linalg.norm(influence, axis=0) + 1e-300
        _, strengths, axes = np.linalg.svd(influence / sizes, full_matrices=False)
        if strengths[-1] < 1e-7:
            return None
        chi2 = float(((axes @ (gaps / sizes) / strengths) ** 2).sum())
        if not corrected:
            return Wald(chi2 / count, count, math.inf, max(float(chdtrc(count, chi2)), LEAST_P))
        whole = float(self._freedom(contrasts[None])[0])
        if (freedom := whole - count + 1) < 1 - 1e-6:
            return None
        statistic = chi2 / count * freedom / whole
        return Wald(
            statistic, count, freedom, max(float(fdtrc(count, freedom, statistic)), LEAST_P)
        )

    def _resting(self, contrasts: Floats) -> Bools:
        """A cluster that alone decides something has a score of 0 there, whatever its noise."""
        white = contrasts @ self._from_white
        return np.asarray(((white @ self._alone.T) ** 2).sum(1) > 1e-9 * (white**2).sum(1))

    def _freedom(self, contrasts: Floats) -> Floats:
        """For [test, contrast, coefficient]: of the Wishart that is as variable as the covariance.

        With B a cluster's whitened information, the fitted scores of clusters g and h have the
        covariance B_g [g = h] - B_g B_h. Adjusted and contrasted, that is -m_g m_h', except where
        g = h: there it is the cross-product of `along`.
        """
        (tests, count, size), leverages = contrasts.shape, self._leverages[:, None]
        along = np.linalg.qr((contrasts @ self._from_white).mT).Q.mT.reshape(-1, size) @ self._axes
        m = (along * (leverages / np.sqrt(1 - leverages))) @ self._axes.mT
        along *= np.sqrt(leverages)
        along, m = (x.reshape(-1, tests, count, size).swapaxes(0, 1) for x in (along, m))

        def variance(factors: Floats) -> Floats:
            blocks = factors @ factors.mT
            return np.asarray(
                (blocks**2).sum(axis=(1, 2, 3)) + (np.einsum("tgii->tg", blocks) ** 2).sum(axis=1)
            )

        total, rows = variance(along) - variance(m), m.reshape(tests, self.clusters, -1)
        for row in range(count):  # the sum over all g and h, without a G by G array
            products = (m[:, :, row].mT @ rows).reshape(tests, size, count, size)
            total += (products * (products + products.swapaxes(1, 3))).sum(axis=(1, 2, 3))
        freedom = count * (count + 1) / total
        if self.pulls:
            # Among G normal clusters, the squared shares sum to q (q + 2) / (G + 2) on average.
            shares = (np.linalg.qr((contrasts @ self._corrected.T).mT).Q ** 2).sum(axis=2)
            observed = count * (count + 2) / (shares**2).sum(axis=1) - 2
            freedom = np.minimum(freedom, np.maximum(observed, count))
        return np.asarray(freedom)
