"""Utility and weighting functions, each written once for likelihoods, costs and simulation.

A family gets a column of prizes or probabilities and a row of values for each parameter, one
value a fit. It returns values [row, fit] and their derivatives [parameter, row, fit].
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    low: float
    high: float
    logged: bool = False  # searched on a log scale
    regions: int = 4  # its range is cut into this many parts, and each part gets its own starts
    neutral: float | None = None  # the value at which a weighting function is the identity

    @property
    def symbol(self) -> str:
        return self.label.split()[-1]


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
    NEAR = 0.001

    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        power, near = self._power(parameters[0])
        inverse = 1 / power
        logs = np.log(np.where(prizes > 0, prizes, 1.0))
        utilities = logs * power
        np.exp(utilities, out=utilities)
        utilities *= inverse
        slopes = inverse - logs
        slopes *= utilities
        if near.any():
            t = logs * power[near]
            utilities[:, near] = np.expm1(t) * inverse[near]
            slopes[:, near] = -logs * logs * (1 / 2 + t * (1 / 3 + t / 8))
        for zero in np.flatnonzero(prizes == 0):
            utilities[zero] = np.where(parameters[0] < 1, -inverse * near, -np.inf)
            slopes[zero] = -inverse * inverse * near
        return utilities, slopes[None]

    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        power, near = self._power(parameters[0])
        scaled = utilities * power
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(scaled)
            logs[:, near] = np.log1p(np.maximum(scaled[:, near], -1))
        logs /= power
        return np.asarray(np.exp(logs, out=logs))

    def _power(self, gamma: Floats) -> tuple[Floats, Bools]:
        power = 1 - gamma + 1e-100  # at gamma = 1 the lowered form then gives ln x exactly
        return power, np.abs(power) < self.NEAR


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
