"""A population of choosers: *traits*, one for each parameter that is estimated.

A *description* of the population is a row of unbounded numbers: the traits' means, the logs of
their standard deviations, and the entries below a unit diagonal whose rows, scaled to length 1,
are the Cholesky factor of their correlations.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from choicescope.arrays import Floats
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import NOISELESS, Model
from choicescope.preferences.noise import TREMBLE, Fechner, OnEquivalents

# Weak priors. Without them a short battery often puts a spread at 0 or a correlation at 1, and
# every subject's interval collapses.
MEAN_SD = 3.0  # each mean is normal around its trait's `centre`
SPREAD_MEAN = 1.0  # each standard deviation is exponential
LKJ_SHAPE = 2.0

# How each is written, and the maps from a trait to its parameter and back.
SCALES: dict[str, tuple[str, Callable[[Floats], Floats], Callable[[Floats], Floats]]] = {
    "linear": ("{}", np.asarray, np.asarray),
    "log": ("ln {}", np.exp, np.log),
    "asinh": ("asinh {}", np.sinh, np.arcsinh),
    "logit": ("logit {}", lambda x: 1 / (1 + np.exp(-x)), lambda p: np.log(p / (1 - p))),
    "below one": ("−ln(1 − {})", lambda x: -np.expm1(-x), lambda value: -np.log1p(-value)),
}


@dataclass(frozen=True)
class Trait:
    """A parameter on the scale on which it is bell-shaped. Past its range it counts as the end."""

    name: str
    label: str
    scale: str  # one of SCALES
    usual: float  # the parameter's value where the prior is centred
    low: float = 0.0
    high: float = np.inf

    @cached_property
    def centre(self) -> float:
        return float(self.of(np.clip(self.usual, self.low, self.high)))

    @property
    def symbol(self) -> str:
        return self.label.split()[-1]

    @property
    def formula(self) -> str:
        return SCALES[self.scale][0].format(self.symbol)

    def value(self, trait: Floats | float) -> Floats:
        """The parameter, for values of the trait."""
        return np.clip(SCALES[self.scale][1](np.clip(trait, -40, 40)), self.low, self.high)

    def of(self, value: ArrayLike) -> Floats:
        """The trait, for values of the parameter."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return SCALES[self.scale][2](np.asarray(value, dtype=float))


def traits_of(model: Model) -> tuple[Trait, ...]:
    """In the order of `model.free`. Noise comes last, unless mu is fixed."""
    found = []
    for row, item in enumerate(model.parameters):
        scale: str = item.scale
        if item.name == TREMBLE.name:
            scale = "logit"
        elif row == 0 and model.ceiling == 1:
            scale = "below one"
        usual = {"log": 1.0, "logit": 0.05}.get(scale, 0.3)
        found += [Trait(item.name, item.label, scale, usual, item.low, item.high)] * item.free
    return (*found, NOISE) if model.fixed_mu is None else tuple(found)


NOISE = Trait("noise", "Noise ν", "log", 0.1)


def points_at(model: Model, battery: Battery, traits: Floats) -> Floats:
    """The model's points for traits [trait, fit]."""
    point = np.zeros((len(model.parameters) + 1, traits.shape[1]))
    point[:-1] = model.bounds()[:, :1]
    for row, trait, values in zip(model.free, traits_of(model), traits, strict=True):
        if trait is not NOISE:
            point[row] = model.parameters[row].to_search(trait.value(values))
    if model.fixed_mu is None:
        point[-1] = -np.clip(traits[-1], -40, 40) - _log_noise_unit(model, battery, point)
    else:
        point[-1] = model.log_unit(battery, point[0])[0] - math.log(model.fixed_mu)
    return point


def traits_at(model: Model, battery: Battery, point: Floats) -> Floats:
    """The inverse of `points_at`. No noise at all is minus infinity."""
    noise = np.exp(-point[-1] - _log_noise_unit(model, battery, point)) * (point[-1] < NOISELESS)
    values = np.array([*model.preferences(point), noise])[model.free]
    return np.array([trait.of(row) for trait, row in zip(traits_of(model), values, strict=True)])


def _log_noise_unit(model: Model, battery: Battery, point: Floats) -> Floats | float:
    """ln(mu / nu), with money in the battery's unit.

    Fechner's mu is in utils, whose size depends on curvature and on the currency. So the trait is
    nu: mu is the utility of nu times the average prize, at the average prize.
    """
    if not isinstance(model.noise, Fechner | OnEquivalents):
        return 0.0
    money = math.log(average_prize(battery) / battery.unit)
    if isinstance(model.noise, OnEquivalents):
        return money
    at = np.full((1, 1), average_prize(battery, battery.wealth) / battery.unit)
    return np.asarray(money + np.log(model.utility.marginal(at, *model.tastes(point))[0]))


def average_prize(battery: Battery, wealth: float = 0.0) -> float:
    """The expected size of a prize, over both sides of the distinct pairs, in the data's money."""
    pairs = battery.pairs
    sizes = np.where(pairs.chances > 0, np.abs(pairs.prizes + wealth), 0)
    means = (sizes * -np.diff(pairs.chances, axis=1, append=0)).sum(axis=1)
    return float(means[pairs.sides].mean()) or battery.unit


def first_guess(traits: tuple[Trait, ...]) -> Floats:
    spreads = [0.5 if item.scale == "logit" else -0.5 for item in traits]
    return np.array([*(item.centre for item in traits), *spreads, *[0] * math.comb(len(traits), 2)])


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
