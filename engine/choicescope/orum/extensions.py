"""What mixtures and covariates share: a likelihood in parameters of their own.

Each maps its parameters to those of `likelihood`. Its last two are that likelihood's own last two,
the curvature and the share of trembles.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.maximiser import Maxima, maximise
from choicescope.jobs import Job
from choicescope.orum.domains import Domain
from choicescope.orum.likelihood import LOCATION, POWER, SCALE, Likelihood
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.sandwich import IDLE, curvature_at, flat_directions, influences


def typed_terms(
    likelihood: Likelihood, location: Floats, scale: Floats, power: float, unit: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Log-likelihoods without trembles, and their slopes in the three arguments.

    Tau is `location` times `unit`, and sigma is exp(`scale`) times `unit`.
    """
    point = np.zeros((4, *location.shape))
    point[LOCATION], point[SCALE], point[POWER] = (
        location * np.exp(-scale),
        scale + np.log(unit),
        power,
    )
    values, scores = likelihood.of_types(point)
    at = point[:POWER].reshape(2, len(values), -1)
    by_location = scores[:, LOCATION] * np.exp(-at[SCALE]) * unit
    by_scale = scores[:, SCALE] - scores[:, LOCATION] * at[LOCATION]
    by_power = scores[:, POWER] if likelihood.cells.curved else np.zeros_like(values)
    return values, by_location, by_scale, by_power


@dataclass(frozen=True, eq=False)
class Precision:
    """Of quantities that are functions of the parameters."""

    known: Bools  # the data fix it
    influence: Floats  # [quantity, cluster]

    @property
    def errors(self) -> Floats:
        """NaN for a quantity at its bound."""
        errors = np.linalg.norm(self.influence, axis=1)
        return np.where(self.known & (errors > 0), errors, np.nan)


@dataclass(frozen=True, eq=False)
class Extension:
    sample: Sample[Domain]
    cell: Ints  # each row's place in the terms
    terms: Callable[[Floats], tuple[Floats, Floats]]  # values [cell], scores [parameter, cell]
    low: Floats
    high: Floats

    @cached_property
    def counts(self) -> Floats:
        return np.asarray(np.bincount(self.cell, self.sample.weights))

    def totals(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """What the maximiser wants."""
        found = []
        with np.errstate(all="ignore"):  # a step too far gives NaN, which the maximiser refuses
            for point in points.T:
                values, scores = self.terms(point)
                # An outlier's curvature grows like its score, not like the square of it.
                damped = self.counts * 9 / np.maximum(np.abs(scores[:-2]).max(axis=0), 9)
                found.append(
                    (values @ self.counts, scores @ self.counts, (scores * damped) @ scores.T)
                )
        value, gradient, information = (np.stack(x, axis=-1) for x in zip(*found, strict=True))
        return value, gradient, information

    def climb(self, start: Floats, tolerance: float, steps: int, job: Job) -> Maxima:
        def objective(points: Floats, _: Ints) -> tuple[Floats, Floats, Floats]:
            job.check()
            return self.totals(points)

        bounds = self.low[:, None], self.high[:, None]
        return maximise(objective, start[:, None], *bounds, tolerance=tolerance, most_steps=steps)

    def precision(self, point: Floats, slopes: Floats) -> Precision:
        """`slopes` is [quantity, parameter]. A quantity is unknown if a flat direction moves it."""
        gradient = self.totals(point[:, None])[1][:, 0]
        inside = (self.low < point) & (point < self.high)
        loose = inside | ((self.low < self.high) & (np.abs(gradient) < IDLE))
        steps = np.full(len(point), 1e-5)
        steps[-1] *= max(point[-1], 1e-3)
        curvature = curvature_at(lambda at: self.totals(at)[1], point, steps, loose)
        bends = np.maximum(np.abs(np.diag(curvature)), 1)
        if not (np.abs(gradient[loose]) < 1e-3 * np.sqrt(bends)).all():
            raise Inapplicable(
                "the likelihood has no maximum, so the data do not fix the parameters"
            )
        moved = np.linalg.norm(slopes[:, loose] @ flat_directions(curvature), axis=1)
        known = moved <= 1e-3 * np.linalg.norm(slopes, axis=1)
        with np.errstate(all="ignore"):
            scores = self.terms(point)[1][inside][:, self.cell]
        curvature = curvature[np.ix_(inside[loose], inside[loose])]
        return Precision(known, slopes[:, inside] @ influences(self.sample, curvature, scores))
