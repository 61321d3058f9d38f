"""From covariates to the columns of each equation, without those that add nothing."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from choicescope.analyses.pooled.restrictions import CONSTANT
from choicescope.analyses.pooled.variables import Effect, Sample, Specification
from choicescope.analyses.welfare_covariates.covariates import Covariate
from choicescope.arrays import Floats, Ints
from choicescope.errors import DataError
from choicescope.estimation.cells import renumbered
from choicescope.inference.regression import independent
from choicescope.wording import listed

MOST_COEFFICIENTS = 120


@dataclass(frozen=True)
class Term:
    """A product of factors: each a covariate, and a category's place or None for a number."""

    label: str
    factors: tuple[tuple[str, int | None], ...] = ()

    @property
    def effect(self) -> Effect:
        return tuple(name for name, _ in self.factors)

    def involves(self, effect: Effect) -> bool:
        """Whether this is a term of that effect, or of an interaction that contains it."""
        return all(self.effect.count(name) >= effect.count(name) for name in effect)

    def column(self, values: Mapping[str, Floats], size: int) -> Floats:
        column = np.ones(size)
        for name, level in self.factors:
            column = column * (values[name] if level is None else values[name] == level)
        return column


class Design:
    """One set of covariates. A profile is a distinct combination of their values."""

    def __init__(self, sample: Sample, specification: Specification) -> None:
        used = dict.fromkeys(name for own in specification.values() for x in own for name in x)
        self.covariates = {name: sample.covariates[name] for name in used}
        subject = sample.choices.subject
        self.profile: Ints = np.zeros(len(subject), int)
        for item in self.covariates.values():
            code, distinct = pd.factorize(item.values, sort=True)
            self.profile = renumbered(self.profile * len(distinct) + code)[1]
        # Means over profiles count each subject once, however many choices they made.
        shares = np.bincount(self.profile, 1 / np.bincount(subject)[subject])
        self.shares: Floats = shares / shares.sum()
        row = np.empty(len(self.shares), int)
        row[self.profile] = np.arange(len(subject))
        self.values = {name: item.values[row] for name, item in self.covariates.items()}
        self.doubts: list[str] = []
        kept = {own: self._terms(own) for own in dict.fromkeys(specification.values())}
        self._by_parameter = {name: kept[own] for name, own in specification.items()}

    def terms(self, parameter: str) -> list[Term]:
        return self._by_parameter.get(parameter, [Term(CONSTANT)])

    def matrix(self, terms: list[Term], held: Mapping[str, float] | None = None) -> Floats:
        """[profile, term], with any `held` covariate at that value for everyone."""
        size = len(self.shares)
        values = self.values | {name: np.full(size, x) for name, x in (held or {}).items()}
        return np.column_stack([term.column(values, size) for term in terms])

    def _terms(self, effects: tuple[Effect, ...]) -> list[Term]:
        count = sum(math.prod(self.covariates[name].terms for name in x) for x in effects)
        if count > MOST_COEFFICIENTS:
            raise too_many(count)
        terms = [Term(CONSTANT)]
        for effect in effects:
            if constant := [name for name in effect if np.ptp(self.values[name]) == 0]:
                self.doubts.append(f"Left out, as it has one value in this sample: {constant[0]}.")
                continue
            for parts in product(*(self._factors(self.covariates[name]) for name in effect)):
                labels, factors = zip(*parts, strict=True)
                terms.append(Term("#".join(labels), factors))
        matrix = self.matrix(terms)
        kept = independent(matrix)
        for place in np.flatnonzero(~kept):
            earlier, column = np.flatnonzero(kept[:place]), matrix[:, place]
            why = "no choice is in that combination"
            if column.any():
                basis = matrix[:, earlier] / np.linalg.norm(matrix[:, earlier], axis=0)
                weights = np.linalg.lstsq(basis, column / np.linalg.norm(column))[0]
                others = [terms[at].label for at in earlier[np.abs(weights) > 1e-7]]
                why = f"it is collinear with {listed(others, 12)}"
            self.doubts.append(f"{terms[place].label} is left out, as {why}.")
        return [term for term, keep in zip(terms, kept, strict=True) if keep]

    def _factors(self, item: Covariate) -> Iterator[tuple[str, tuple[str, int | None]]]:
        own = f"c.{item.name}" if item.name.casefold() == CONSTANT else item.name
        if not item.levels:
            yield own, (item.name, None)
        for place, level in enumerate(item.levels):
            if place != item.base and place in self.values[item.name]:
                bare = (item.levels, item.base) == (("0", "1"), 0)
                yield own if bare else f"{item.name}={level}", (item.name, place)


def too_many(count: int) -> DataError:
    return DataError(
        f"These covariates make at least {count:,} coefficients, and the limit is "
        f"{MOST_COEFFICIENTS}. Put them on fewer parameters, as in gamma: female, age."
    )
