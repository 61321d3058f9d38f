"""Shares of choices from discrete menus, and the test that none is above another.

The discrete axioms all come to claims that one share is at most another. A share is (menu, first
place, place after the last), and a claim is two of them. The statistic is the largest z of an
excess, against flips of whole subjects' signs, which allow any dependence between menus.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.jobs import Job
from choicescope.orum.domains import Discrete
from choicescope.orum.resampling import Verdict, at_least, in_blocks, p_values, signs
from choicescope.orum.sample import Inapplicable, Sample

MOST_CELLS = 3_000  # alternatives of all menus together: their covariances grow with the square
MOST_CLAIMS = 250_000


def share(menu: Any, first: Any, stop: Any) -> Ints:
    return np.stack(np.broadcast_arrays(menu, first, stop), axis=-1).astype(np.intp)


def claim(smaller: Ints, larger: Ints) -> Ints:
    """[..., side, 3]."""
    return np.stack(np.broadcast_arrays(smaller, larger), axis=-2)


@dataclass(frozen=True, eq=False)
class Shares:
    """A cell is one alternative of one menu."""

    sample: Sample[Discrete]

    @cached_property
    def first(self) -> Ints:
        """Each menu's first cell, and then the number of cells."""
        return np.asarray(np.r_[0, np.cumsum(self.sample.domain.sizes)])

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """Each cell's menu and place."""
        menu, place = np.nonzero(self.sample.domain.offered >= 0)
        return menu, place

    @cached_property
    def cell(self) -> Ints:
        """Each row's."""
        sample = self.sample
        return self.first[sample.menu] + sample.domain.places(sample.menu, sample.position)

    @cached_property
    def counts(self) -> Floats:
        return np.asarray(np.bincount(self.cell, self.sample.weights, self.first[-1]))

    @cached_property
    def thresholds(self) -> tuple[Ints, Ints, Floats]:
        """The menu, the place above, and the type of each finite threshold, from the lowest."""
        cuts = self.sample.domain.cuts
        menu, place = np.nonzero(np.isfinite(cuts))
        order = np.argsort(cuts[menu, place], kind="stable")
        return menu[order], place[order], cuts[menu, place][order]

    @cached_property
    def _so_far(self) -> Floats:
        return np.asarray(np.r_[0, np.cumsum(self.counts)])

    def below(self, menu: Ints, place: Ints) -> Floats:
        """The share of a menu's choices that are of earlier places."""
        return self.value(share(menu, 0, place))

    def value(self, shares: Ints) -> Floats:
        start, stop = self._span(shares)
        return np.asarray(
            (self._so_far[stop] - self._so_far[start]) / self.sample.totals[shares[..., 0]]
        )

    def z(self, claims: Ints) -> Floats:
        """Positive exactly where a claim fails in the sample."""
        values, totals = self.value(claims), self.sample.totals[claims[..., 0]]
        pooled = self._pooled(claims)[..., None]
        # A small menu whose choices all fall on one side shows no variance, though it has the
        # pooled share's.
        unseen = ((pooled - values) * (1 - 2 * pooled) / totals).sum(axis=-1)
        variance = self._variance(claims) + np.maximum(unseen, 0)
        return np.asarray((values[..., 0] - values[..., 1]) / np.sqrt(np.maximum(variance, 1e-14)))

    def weakest(self, conflicts: Ints) -> Ints:
        """A conflict [claim, side, 3] is real only if all its claims fail, so one decides."""
        return np.asarray(conflicts[np.arange(len(conflicts)), self.z(conflicts).argmin(axis=1)])

    def test(
        self, claims: Ints, name: str, draws: int, job: Job, among: Ints | None = None
    ) -> Verdict:
        """`among` is all that might have been claimed, if the data picked out the claims."""
        observed = float(self.z(claims).max(initial=0))
        if not observed:
            return Verdict(0.0, float(p_values(draws, draws)))
        among = claims if among is None else among
        # Claims that plainly hold would only cost power (Andrews and Soares's moment selection).
        among = among[self.z(among) > -np.sqrt(max(np.log(self.sample.clusters), 4))]
        scale = 1 / np.sqrt(np.maximum(self._variance(among), 1e-14))[:, None]
        parts = self._parts(among)
        spread = _sparse(
            np.concatenate([way * weight for _, weight in parts for way in (-1, 1)]),
            np.tile(np.arange(len(among)), 2 * len(parts)),
            np.concatenate([end for span, _ in parts for end in span]),
            (len(among), self.first[-1] + 1),
        )

        def reached(random: np.random.Generator, count: int) -> int:
            flipped = self._by_cluster @ signs(random, count, self.sample.clusters).T
            z = spread @ np.pad(flipped.cumsum(axis=0), ((1, 0), (0, 0))) * scale
            return int(at_least(z.max(axis=0), observed))

        size = self.sample.clusters + len(among)
        total = sum(in_blocks(reached, draws, size, job, f"Testing {name}"))
        return Verdict(observed, float(p_values(total, draws)))

    def _span(self, shares: Ints) -> tuple[Ints, Ints]:
        first = self.first[shares[..., 0]]
        return first + shares[..., 1], first + shares[..., 2]

    def _pooled(self, claims: Ints) -> Floats:
        totals = self.sample.totals[claims[..., 0]]
        return np.asarray((self.value(claims) * totals).sum(axis=-1) / totals.sum(axis=-1))

    def _parts(self, claims: Ints) -> list[tuple[tuple[Ints, Ints], Floats]]:
        """A subject's part in an excess, about the pooled share, as weights on runs of cells."""
        pooled = self._pooled(claims)
        parts: list[tuple[tuple[Ints, Ints], Floats]] = []
        for side, sign in enumerate((1, -1)):
            menu = claims[..., side, 0]
            weight = sign / self.sample.totals[menu]
            parts.append((self._span(claims[..., side, :]), weight))
            parts.append(((self.first[menu], self.first[menu + 1]), -pooled * weight))
        return parts

    def _variance(self, claims: Ints) -> Floats:
        sums, parts = self._products, self._parts(claims)
        variance = np.zeros(claims.shape[:-2])
        for at, ((a, b), weight) in enumerate(parts):
            for apart, ((c, d), other) in enumerate(parts[at:]):
                products = sums[b, d] - sums[a, d] - sums[b, c] + sums[a, c]
                variance += (2 if apart else 1) * weight * other * products
        return variance

    @cached_property
    def _by_cluster(self) -> Any:
        sample = self.sample
        return _sparse(sample.weights, self.cell, sample.cluster, (self.first[-1], sample.clusters))

    @cached_property
    def _products(self) -> Floats:
        """[cell, cell]: products of a subject's counts in earlier cells, summed over subjects."""
        if self.first[-1] > MOST_CELLS:
            raise Inapplicable(
                f"the menus hold {self.first[-1]:,} alternatives, and the limit is {MOST_CELLS:,}"
            )
        products = (self._by_cluster @ self._by_cluster.T).toarray()
        return np.asarray(np.pad(products.cumsum(axis=0).cumsum(axis=1), (1, 0)))


def _sparse(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    return csr_array((values, (rows, columns)), shape=shape)
