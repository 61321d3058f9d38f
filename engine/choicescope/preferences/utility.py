"""Utility functions, each written once for likelihoods, costs and simulation.

A family gets prizes, as a column or as [row, fit], and a row of values for each parameter, one
value a fit. It returns values [row, fit], and derivatives [parameter, row, fit].
"""

from abc import ABC, abstractmethod

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.preferences.parameters import Parameter

BELOW_ONE = 1 - 1e-5  # the end of a range that 1 itself is not part of


class Utility(ABC):
    formula = ""  # for the methods paragraph
    parameters: tuple[Parameter, ...]
    # From this value of the first parameter up, u(0) is minus infinity.
    zero_limit: float = np.inf
    # Multiplying money by k multiplies utility by k^(1 + degree_slope * the first parameter).
    degree_slope = -1.0
    shift_free = False  # adding a constant to all prizes changes no preference
    ridged = False  # its parameters can stand in for each other, so likelihoods have long ridges

    @abstractmethod
    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        """Utilities and their derivatives. Each fit may add a constant of its own."""

    @abstractmethod
    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        """The inverse of `values`."""

    @abstractmethod
    def marginal(self, prizes: Floats, *parameters: Floats) -> Floats:
        """u'(x)."""

    def rescaled(self, factor: float, *parameters: Floats) -> list[Floats]:
        """The parameters of the same preferences when all amounts are multiplied by `factor`."""
        return list(parameters)


class Crra(Utility):
    """Constant relative risk aversion.

    Near gamma = 1 its formula loses its digits, so there it is lowered by 1 / (1 - gamma), which
    leaves all differences as they are. Far from 1 the lowered form would lose them instead.
    """

    formula = "u(x) = x^(1−γ)/(1−γ)"
    parameters = (Parameter("gamma", "Risk aversion γ", -5, 5, (-20, 20), regions=8),)
    zero_limit = 1.0
    NEAR = 0.001

    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        power, near = self._power(parameters[0])
        inverse, logs = 1 / power, _logs(prizes)
        utilities = logs * power
        np.exp(utilities, out=utilities)
        utilities *= inverse
        slopes = inverse - logs
        slopes *= utilities
        if near.any():
            logs = logs if logs.shape[1] == 1 else logs[:, near]
            t = logs * power[near]
            utilities[:, near] = np.expm1(t) * inverse[near]
            slopes[:, near] = -logs * logs * (1 / 2 + t * (1 / 3 + t / 8))
        rows, fits = np.nonzero(prizes == 0)
        zero = (rows, slice(None) if prizes.shape[1] == 1 else fits)
        utilities[zero] = np.where(parameters[0] < 1, -inverse * near, -np.inf)[zero[1]]
        slopes[zero] = (-inverse * inverse * near)[zero[1]]
        return utilities, slopes[None]

    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        power, near = self._power(parameters[0])
        scaled = utilities * power
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(scaled)
            logs[:, near] = np.log1p(np.maximum(scaled[:, near], -1))
        logs /= power
        return np.asarray(np.exp(logs, out=logs))

    def marginal(self, prizes: Floats, *parameters: Floats) -> Floats:
        return np.exp(-parameters[0] * _logs(prizes))

    def _power(self, gamma: Floats) -> tuple[Floats, Bools]:
        power = 1 - gamma + 1e-100  # at gamma = 1 the lowered form then gives ln x exactly
        return power, np.abs(power) < self.NEAR


def _absolute_aversion(name: str, label: str, neutral: float | None = None) -> Parameter:
    return Parameter(name, label, -20, 20, (-30, 30), "asinh", 8, neutral=neutral, per_money=True)


class Cara(Utility):
    """At A = 0 it is x."""

    formula = "u(x) = (1 − exp(−Ax))/A"
    parameters = (_absolute_aversion("cara_a", "Absolute risk aversion A"),)
    degree_slope = 0.0
    shift_free = True

    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        a = parameters[0] + 1e-100
        t = np.minimum(-a * prizes, 300)
        grown = np.expm1(t)
        utilities = grown / -a
        series = prizes * prizes * (-1 / 2 - t * (1 / 3 + t / 8))
        slopes = np.where(np.abs(t) < 1e-3, series, (prizes * (grown + 1) - utilities) / a)
        return utilities, slopes[None]

    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        a = parameters[0] + 1e-100
        return np.asarray(np.log1p(np.maximum(-a * utilities, 1e-16 - 1)) / -a)

    def marginal(self, prizes: Floats, *parameters: Floats) -> Floats:
        return np.exp(np.clip(-parameters[0] * prizes, -300, 300))

    def rescaled(self, factor: float, *parameters: Floats) -> list[Floats]:
        return [parameters[0] / factor]


class ExpoPower(Utility):
    """CARA of a power. It rises only for r below 1."""

    formula = "u(x) = (1 − exp(−Ax^(1−r)))/A"
    parameters = (
        Parameter("expo_r", "Expo-power r", -5, BELOW_ONE, (-20, 1), regions=4, neutral=0),
        _absolute_aversion("expo_a", "Expo-power A", neutral=0),
    )
    ridged = True
    _outer = Cara()

    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        r, a = parameters
        logs = _logs(prizes)
        powers = np.exp(logs * (1 - r)) * (prizes > 0)
        utilities, by_a = self._outer.values(powers, a)
        return utilities, np.stack([-logs * powers * self._outer.marginal(powers, a), by_a[0]])

    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        r, a = parameters
        return np.asarray(np.maximum(self._outer.money(utilities, a), 0) ** (1 / (1 - r)))

    def marginal(self, prizes: Floats, *parameters: Floats) -> Floats:
        r, a = parameters
        inner = np.exp(-r * _logs(prizes))
        return np.asarray((1 - r) * inner * self._outer.marginal(inner * prizes, a))

    def rescaled(self, factor: float, *parameters: Floats) -> list[Floats]:
        r, a = parameters
        return [r, a / factor ** (1 - r)]


class LossAverse(Utility):
    """u(x) for gains and -lambda u(-x) for losses, with u(0) = 0."""

    def __init__(self, gains: Utility) -> None:
        self.gains, self.zero_limit = gains, gains.zero_limit
        self.degree_slope, self.ridged = gains.degree_slope, gains.ridged
        own = Parameter("loss_aversion", "Loss aversion λ", 0.1, 10, (0.01, 100), "log", neutral=1)
        self.parameters = (*gains.parameters, own)

    def values(self, prizes: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        *shared, aversion = parameters
        utilities, slopes = self.gains.values(np.abs(prizes), *shared)
        at_zero, slopes_at_zero = self.gains.values(np.zeros((1, 1)), *shared)
        utilities -= at_zero
        factor = np.where(prizes < 0, -aversion, 1.0)
        by_aversion = -utilities * (prizes < 0)
        return utilities * factor, np.vstack([(slopes - slopes_at_zero) * factor, [by_aversion]])

    def money(self, utilities: Floats, *parameters: Floats) -> Floats:
        *shared, aversion = parameters
        at_zero = self.gains.values(np.zeros((1, 1)), *shared)[0]
        size = np.where(utilities < 0, utilities / -aversion, utilities)
        return np.asarray(np.copysign(self.gains.money(size + at_zero, *shared), utilities))

    def marginal(self, prizes: Floats, *parameters: Floats) -> Floats:
        *shared, aversion = parameters
        factor = np.where(prizes < 0, aversion, 1.0)
        return np.asarray(self.gains.marginal(np.abs(prizes), *shared) * factor)

    def rescaled(self, factor: float, *parameters: Floats) -> list[Floats]:
        return [*self.gains.rescaled(factor, *parameters[:-1]), parameters[-1]]


# By the word that names each, with its label. The first is the default.
UTILITIES: dict[str, tuple[str, Utility]] = {
    "crra": ("CRRA", Crra()),
    "cara": ("CARA", Cara()),
    "expo-power": ("expo-power", ExpoPower()),
}


def _logs(prizes: Floats) -> Floats:
    """With 0 in place of the log of 0, which each family treats apart."""
    return np.asarray(np.log(np.where(prizes > 0, prizes, 1.0)))
