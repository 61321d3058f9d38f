"""Probability weighting functions.

A family gets a column of chances, all strictly between 0 and 1, and a row of values for each
parameter, one value a fit. It returns weights [chance, fit] and derivatives [parameter, chance,
fit].
"""

from abc import ABC, abstractmethod

import numpy as np

from choicescope.arrays import Floats
from choicescope.preferences.parameters import Parameter


class Weighting(ABC):
    formula = ""  # for the methods paragraph
    parameters: tuple[Parameter, ...]

    @abstractmethod
    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]: ...


def _shape(name: str, label: str, low: float = 0.1, lowest: float = 0.01) -> Parameter:
    return Parameter(name, label, low, 10, (lowest, 20), "log", neutral=1)


class Unweighted(Weighting):
    parameters = ()

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        return chances, np.empty((0, len(chances), 1))


class Power(Weighting):
    formula = "w(p) = p^g"
    parameters = (_shape("power_g", "Weighting power g"),)

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        logs = np.log(chances)
        weights = np.exp(logs * parameters[0])
        return weights, (weights * logs)[None]


class TverskyKahneman(Weighting):
    """After Tversky and Kahneman (1992). It rises for g >= 0.28."""

    formula = "w(p) = p^g/(p^g + (1−p)^g)^(1/g)"
    parameters = (_shape("tk_g", "Weighting shape g", low=0.28, lowest=0.28),)

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        g, log_p, log_q = parameters[0], np.log(chances), np.log1p(-chances)
        p, q = np.exp(log_p * g), np.exp(log_q * g)
        log_sum = np.log(p + q) / g
        weights = p * np.exp(-log_sum)
        return weights, (weights * (log_p + (log_sum - (p * log_p + q * log_q) / (p + q)) / g))[
            None
        ]


class Prelec(Weighting):
    """After Prelec (1998)."""

    formula = "w(p) = exp(−b(−ln p)^a)"
    parameters: tuple[Parameter, ...] = (
        _shape("prelec_a", "Weighting curvature a"),
        _shape("prelec_b", "Weighting elevation b"),
    )

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        a, b = parameters
        logs = np.log(-np.log(chances))
        powers = np.exp(logs * a)
        weights = np.exp(powers * -b)
        by_b = -weights * powers
        return weights, np.stack([by_b * b * logs, by_b])


class OneParameterPrelec(Prelec):
    formula = "w(p) = exp(−(−ln p)^a)"
    parameters = Prelec.parameters[:1]

    def values(self, chances: Floats, *parameters: Floats) -> tuple[Floats, Floats]:
        weights, slopes = super().values(chances, parameters[0], np.ones(1))
        return weights, slopes[:1]


# By the word that names each, with its label. The first is the default.
WEIGHTINGS: dict[str, tuple[str, Weighting]] = {
    "prelec2": ("two-parameter Prelec", Prelec()),
    "prelec1": ("one-parameter Prelec", OneParameterPrelec()),
    "power": ("power", Power()),
    "tk": ("Tversky-Kahneman", TverskyKahneman()),
    "none": ("no", Unweighted()),
}


def weigh(weighting: Weighting, chances: Floats, fits: int, *rows: Floats) -> tuple[Floats, Floats]:
    """Weights and their derivatives, for rising chances that start at 0 and end at 1."""
    w = np.zeros((len(chances), fits))
    dw = np.zeros((len(rows), *w.shape))
    w[1:-1], dw[:, 1:-1] = weighting.values(chances[1:-1, None], *rows)
    w[-1] = 1.0
    return w, dw
