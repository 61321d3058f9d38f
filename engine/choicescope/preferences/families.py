"""Utility and weighting functions, each written once for likelihoods, costs and simulation.

A family gets a column of prizes or probabilities and a row of values for each parameter, one
value a fit. It returns values [row, fit] and their derivatives [parameter, row, fit].
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    low: float
    high: float
    logged: bool = False  # searched on a log scale
    regions: int = 4  # its range is cut into this many parts, and each part gets its own starts
    neutral: float | None = None  # the value at which a weighting function is the identity


class Utility(ABC):
    parameters: tuple[Parameter, ...]
    # From this value of the first parameter up, u(0) is minus infinity.
    zero_limit: float = np.inf

    @abstractmethod
    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        """Utilities and their derivatives. Each fit may add a constant of its own."""

    @abstractmethod
    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        """The inverse of `values`."""


class Weighting(ABC):
    parameters: tuple[Parameter, ...]

    @abstractmethod
    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        """Weights of chances that lie strictly between 0 and 1, and their derivatives."""


class Crra(Utility):
    """x^(1 - gamma) / (1 - gamma).

    Near gamma = 1 that form loses its digits, so there it is lowered by 1 / (1 - gamma), which
    leaves all differences as they are. Far from 1 the lowered form would lose them instead.
    """

    parameters = (Parameter("gamma", "Risk aversion γ", -5, 5, regions=8),)
    zero_limit = 1.0
    NEAR = 0.01

    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        power = 1 - parameters[0]
        near = np.abs(power) < self.NEAR
        inverse = 1 / np.where(power == 0, 1.0, power)
        zero = prizes[:, 0] == 0
        logs = np.log(np.where(prizes > 0, prizes, 1.0))
        utilities = np.exp(logs * power)
        utilities *= inverse
        slopes = inverse - logs
        slopes *= utilities
        if near.any():
            t = logs * power[near]
            small = np.abs(t) < 1e-3
            safe = np.where(small, 1.0, t)
            series = 1 + t * (1 / 2 + t * (1 / 6 + t / 24))
            ratio = np.where(small, series, np.expm1(safe) / safe)
            bend = np.where(small, 1 / 2 + t * (1 / 3 + t / 8), (np.exp(safe) - ratio) / safe)
            utilities[:, near], slopes[:, near] = logs * ratio, -logs * logs * bend
        if zero.any():
            utilities[zero] = np.where(power > 0, -inverse * near, -np.inf)
            slopes[zero] = -inverse * inverse * near
        return utilities, slopes[None]

    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        power = np.where(parameters[0] == 1, 1e-100, 1 - parameters[0])
        near = np.abs(power) < self.NEAR
        scaled = utilities * power
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(scaled)
            logs[:, near] = np.log1p(np.maximum(scaled[:, near], -1))
        logs /= power
        return np.asarray(np.exp(logs, out=logs))


class Unweighted(Weighting):
    """Expected utility."""

    parameters = ()

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        return chances, np.empty((0, len(chances), 1))


class Prelec(Weighting):
    """exp(-b (-ln p)^a), after Prelec (1998)."""

    parameters = (
        Parameter("prelec_a", "Prelec curvature a", 0.1, 10, logged=True, neutral=1),
        Parameter("prelec_b", "Prelec elevation b", 0.1, 10, logged=True, neutral=1),
    )

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        a, b = parameters
        logs = np.log(-np.log(chances))
        powers = np.exp(logs * a)
        weights = np.exp(powers * -b)
        by_b = -weights * powers
        return weights, np.stack([by_b * b * logs, by_b])
