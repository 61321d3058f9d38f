"""A population of choosers: jointly normal *traits*, one for each parameter that is estimated.

A *description* of the population is a row of unbounded numbers: the traits' means, the logs of
their standard deviations, and the entries below a unit diagonal whose rows, scaled to length 1,
are the Cholesky factor of their correlations.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.preferences.noise import TREMBLE, Fechner, OnEquivalents

# Weak priors. Without them a short battery often puts a spread at 0 or a correlation at 1, and
# every subject's interval collapses.
MEAN_SD = 3.0  # each mean is normal around its trait's `centre`
SPREAD_MEAN = 1.0  # each standard deviation is exponential
LKJ_SHAPE = 2.0


@dataclass(frozen=True)
class Trait:
    """A parameter on the scale on which it is normal. Past its range it counts as the end."""

    name: str
    label: str
    scale: Literal["linear", "log", "asinh", "logit", "below one"]
    centre: float
    low: float = 0.0
    high: float = np.inf

    @property
    def symbol(self) -> str:
        return self.label.split()[-1]

    @property
    def formula(self) -> str:
        forms = {"linear": "{}", "log": "ln {}", "below one": "−ln(1 − {})"}
        return forms.get(self.scale, self.scale + " {}").format(self.symbol)

    def value(self, trait: Floats) -> Floats:
        trait = np.clip(trait, -40, 40)
        match self.scale:
            case "log":
                trait = np.exp(trait)
            case "asinh":
                trait = np.sinh(trait)
            case "logit":
                trait = 1 / (1 + np.exp(-trait))
            case "below one":
                trait = -np.expm1(-trait)
        return np.clip(trait, self.low, self.high)


def traits_of(model: Model) -> tuple[Trait, ...]:
    """In the order of `model.free`. Noise comes last, unless mu is fixed."""
    found = []
    for row, item in enumerate(model.parameters):
        ends = item.low, item.high
        if not item.free:
            continue
        if item.name == TREMBLE.name:
            centre = min(max(0.05, item.low), item.high, 0.99)
            found.append(
                Trait(item.name, item.label, "logit", math.log(centre / (1 - centre)), *ends)
            )
        elif row == 0 and model.ceiling == 1:
            centre = -math.log1p(-np.clip(0.3, *ends))
            found.append(Trait(item.name, item.label, "below one", centre, *ends))
        else:
            centre = float(item.to_search(np.clip(1 if item.scale == "log" else 0.3, *ends)))
            found.append(Trait(item.name, item.label, item.scale, centre, *ends))
    noise = Trait("noise", "Noise ν", "log", math.log(0.1))
    return (*found, noise) if model.fixed_mu is None else tuple(found)


def points_at(model: Model, battery: Battery, traits: Floats) -> Floats:
    """The model's points for traits [trait, fit].

    Fechner's mu is in utils, whose size depends on curvature and on the currency. So the trait
    is nu: mu is the utility of nu times the average prize, at the average prize.
    """
    point = np.empty((len(model.parameters) + 1, traits.shape[1]))
    point[:-1] = model.bounds()[:, :1]
    for row, trait, values in zip(model.free, traits_of(model), traits, strict=True):
        if row < len(model.parameters):
            point[row] = model.parameters[row].to_search(trait.value(values))
    if model.fixed_mu is not None:
        point[-1] = model.log_unit(battery, point[0])[0] - math.log(model.fixed_mu)
        return point
    point[-1] = -np.clip(traits[-1], -40, 40)
    if isinstance(model.noise, Fechner | OnEquivalents):
        point[-1] -= math.log(average_prize(battery) / battery.unit)
    if isinstance(model.noise, Fechner):
        at = np.full((1, 1), average_prize(battery, battery.wealth) / battery.unit)
        point[-1] -= np.log(model.utility.marginal(at, *model.tastes(point))[0])
    return point


def average_prize(battery: Battery, wealth: float = 0.0) -> float:
    """The expected size of a prize, over both sides of the distinct pairs, in the data's money."""
    pairs = battery.pairs
    sizes = np.where(pairs.chances > 0, np.abs(pairs.prizes + wealth), 0)
    means = (sizes * -np.diff(pairs.chances, axis=1, append=0)).sum(axis=1)
    return float(means[pairs.sides].mean()) or battery.unit


def first_guess(traits: tuple[Trait, ...]) -> Floats:
    size = len(traits)
    return np.array(
        [*(item.centre for item in traits), *[-0.5] * size, *[0.0] * math.comb(size, 2)]
    )


def normal_of(descriptions: Floats) -> tuple[Floats, Floats]:
    """Means [..., trait], and Cholesky factors of the covariance [..., trait, trait]."""
    size = (math.isqrt(9 + 8 * descriptions.shape[-1]) - 3) // 2
    factor = np.zeros((*descriptions.shape[:-1], size, size)) + np.eye(size)
    factor[..., np.tri(size, k=-1, dtype=bool)] = descriptions[..., 2 * size :]
    scales = np.exp(descriptions[..., size : 2 * size]) / np.linalg.norm(factor, axis=-1)
    return descriptions[..., :size], factor * scales[..., None]


def log_prior(descriptions: Floats, traits: tuple[Trait, ...]) -> Floats:
    """Up to a constant, as a density of descriptions."""
    size, (means, factor) = len(traits), normal_of(descriptions)
    logs = descriptions[..., size : 2 * size]
    terms = logs - np.exp(logs) / SPREAD_MEAN
    terms -= 0.5 * ((means - [item.centre for item in traits]) / MEAN_SD) ** 2
    terms += (size + 2 * LKJ_SHAPE - 1) * (np.log(np.einsum("...ii->...i", factor)) - logs)
    return np.asarray(terms.sum(axis=-1))


@cache
def products(size: int) -> tuple[Ints, Ints]:
    """The two factors of each of the `powers`: 0 stands for 1, and i for the trait before i."""
    first, second = np.triu_indices(size + 1)
    return first, second


def powers(traits: Floats) -> Floats:
    """[power, point]: 1, each trait, and their products. A normal's log density is linear in
    these, so many densities at many points are one matrix product."""
    rows, (first, second) = np.vstack([np.ones(traits.shape[1]), traits]), products(len(traits))
    found: Floats = rows[first]
    found *= rows[second]
    return found


def coefficients(means: Floats, factor: Floats) -> Floats:
    """[..., power]: of the log density of normals, less a constant that all share."""
    inverse = np.linalg.inv(factor)
    whitening = np.concatenate([-inverse @ means[..., None], inverse], axis=-1)
    first, second = products(means.shape[-1])
    found = (whitening.mT @ whitening)[..., first, second] * np.where(first == second, -0.5, -1)
    found[..., 0] += np.log(np.einsum("...ii->...i", inverse)).sum(axis=-1)
    return np.asarray(found)
