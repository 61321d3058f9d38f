"""The likelihood of a distribution of types, for choices that give a type or a range of types.

A point in the parameters is (tau / sigma, log sigma, log(1 - alpha), the share of trembles),
which keeps all four on a scale near 1. A tremble picks any number of tokens with equal chance.
Points are [parameter, fit], or [parameter, fit, cell] where each cell has its own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.orum.domains import Domain
from choicescope.orum.sample import Sample
from choicescope.orum.shapes import LOGISTIC, Shape

FAR = 1e250  # stands for an infinite type, since ∞ times a zero density would be NaN
LOCATION, SCALE, POWER, TREMBLE = range(4)


@dataclass(frozen=True, eq=False)
class Cells:
    """Ranges of types at alpha = 0, less the origin. Arrays are [end, cell], lower end first."""

    types: Floats
    tilts: Floats
    trembles: Floats  # the chance that a tremble falls below each end
    curved: bool

    @classmethod
    def of(cls, sample: Sample[Domain], menu: Ints, position: Floats) -> "Cells":
        low, high = (end - sample.origin for end in sample.type_range(menu, position))
        tilts = [sample.domain.tilts(menu, end) for end in sample.cell(menu, position)]
        tokens = sample.tokens[menu]
        below = sample.steps(menu, position) * (tokens > 0)
        return cls(
            np.array([np.clip(low, -FAR, FAR), np.minimum(high, 2 * FAR)]),
            np.array(tilts),
            np.array([below, below + 1]) / (tokens + 1),
            sample.domain.curved,
        )

    def __len__(self) -> int:
        return int(self.types.shape[1])

    @property
    def exact(self) -> Bools:
        exact: Bools = self.types[0] == self.types[1]
        return exact

    def take(self, cells: Ints) -> "Cells":
        parts = (part.take(cells, axis=1) for part in (self.types, self.tilts, self.trembles))
        types, tilts, trembles = parts
        return Cells(types, tilts, trembles, self.curved)

    def scaled(self, point: Floats, end: int) -> Floats:
        """[fit, cell]: types over sigma, from point[parameter, fit, cell or 1]."""
        exponent = -point[SCALE]
        if self.curved:
            exponent = exponent + np.expm1(point[POWER]) * self.tilts[end]
        scaled: Floats = self.types[end] * np.exp(exponent)
        return scaled

    def cumulative(self, point: Floats, shape: Shape) -> Floats:
        """[fit, end, cell]: the model's chance of a choice below each end."""
        with np.errstate(over="ignore"):
            scaled = np.stack([self.scaled(point[..., None], end) for end in range(2)], axis=1)
        share = point[TREMBLE, :, None, None]
        chosen = shape.cdf(scaled - point[LOCATION, :, None, None])
        return (1 - share) * chosen + share * self.trembles


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Trembles need tokens, so they apply only where no cell is exact."""

    cells: Cells
    trembling: bool
    shape: Shape = LOGISTIC

    @cached_property
    def parts(self) -> tuple[Cells, Cells]:
        exact, ranges = np.split(self.order, [self.cells.exact.sum()])
        return self.cells.take(exact), self.cells.take(ranges)

    @cached_property
    def order(self) -> Ints:
        """The cells in the order of `terms`."""
        return np.argsort(~self.cells.exact, kind="stable")

    @property
    def size(self) -> int:
        """How many leading parameters have a score."""
        return 4 if self.trembling else 3 if self.cells.curved else 2

    def terms(self, point: Floats) -> tuple[Floats, Floats]:
        """Log-likelihoods [fit, cell] and scores [fit, parameter, cell], with cells in `order`."""
        values, scores = self.of_types(point)
        if self.trembling:
            share = point[TREMBLE].reshape(len(values), -1)
            values, typed, by_share = self.with_trembles(values, share)
            scores *= typed[:, None]
            scores[:, TREMBLE] = by_share
        return values, scores

    def of_types(self, point: Floats) -> tuple[Floats, Floats]:
        """As `terms`, if nobody trembles."""
        exact, ranges = self.parts
        values = np.empty((point.shape[1], len(self.cells)))
        scores = np.zeros((point.shape[1], self.size, len(self.cells)))
        for cells, fill, own in (
            (exact, _densities, slice(len(exact))),
            (ranges, _chances, slice(len(exact), None)),
        ):
            at = point[..., None] if point.ndim == 2 else point[..., own]
            fill(cells, self.shape, at, values[:, own], scores[..., own])
        return values, scores

    def with_trembles(self, values: Floats, share: Floats) -> tuple[Floats, Floats, Floats]:
        """The new values, the chance that each choice was a type's, and the share's scores."""
        chosen, chance = np.exp(values), np.diff(self.cells.trembles, axis=0)[0]
        mixed = (1 - share) * chosen + share * chance
        return np.log(mixed), (1 - share) * chosen / mixed, (chance - chosen) / mixed

    def totals(self, point: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """What the maximiser wants, for weights [fit, cell] in `order`."""
        gradient, information = np.zeros_like(point), np.zeros((4, *point.shape))
        # A step too far may overflow. Its value is then NaN, which the maximiser refuses.
        with np.errstate(all="ignore"):
            values, scores = self.terms(point)
            weighted = scores * weights[:, None]
            gradient[: self.size] = weighted.sum(axis=2).T
            # An outlier's curvature grows like its score, not like the square of it.
            weighted *= (3 / np.maximum(np.abs(scores[:, SCALE]), 3))[:, None]
            information[: self.size, : self.size] = (weighted @ scores.swapaxes(1, 2)).T
            return np.vecdot(values, weights), gradient, information


def _densities(cells: Cells, shape: Shape, point: Floats, values: Floats, scores: Floats) -> None:
    """With curvature, the density is that of the ratio chosen, so that alphas can be compared."""
    scaled = cells.scaled(point, 0)
    density, pull = shape.density(scaled - point[LOCATION])
    values[:] = density - point[SCALE]
    scores[:, LOCATION] = pull
    scores[:, SCALE] = pull * scaled - 1
    if cells.curved:
        power, tilts = np.exp(point[POWER]), cells.tilts[0]
        values += point[POWER] + np.log(cells.types[0]) + (power - 2) * tilts
        scores[:, POWER] = 1 - scores[:, SCALE] * power * tilts


def _chances(cells: Cells, shape: Shape, point: Floats, values: Floats, scores: Floats) -> None:
    low, high = cells.scaled(point, 0), cells.scaled(point, 1)
    values[:], by_low, by_high = shape.chance(low, high, point[LOCATION])
    scores[:, LOCATION] = -by_low - by_high
    by_low, by_high = by_low * low, by_high * high
    scores[:, SCALE] = -by_low - by_high
    if cells.curved:
        power = np.exp(point[POWER])
        scores[:, POWER] = power * (by_low * cells.tilts[0] + by_high * cells.tilts[1])
