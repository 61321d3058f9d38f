"""Whether one model is another with some parameters fixed, and the test that this allows."""

import math
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats
from choicescope.inference import LEAST_P
from choicescope.preferences.choosing import ModelSettings
from choicescope.preferences.model import Model

Ranges = dict[str, tuple[float, float]]

# A family within another: the names there of its parameters. The others take neutral values.
UTILITIES = {
    ("crra", "expo-power"): {"gamma": "expo_r"},
    ("cara", "expo-power"): {"cara_a": "expo_a"},
}
WEIGHTINGS = {("prelec1", "prelec2"): {}, ("power", "prelec2"): {"power_g": "prelec_b"}}


@dataclass(frozen=True)
class Nesting:
    restrictions: int
    on_boundary: bool  # a value tested is the end of its range, as a tremble of 0 is

    def p_values(self, statistic: Floats) -> Floats:
        """On a boundary, half of all samples gain nothing from that parameter.

        The statistic is then an even mixture of two chi-squares (Self and Liang, 1987). With
        several parameters on a boundary, that mixture errs towards the smaller model.
        """
        from scipy.special import chdtrc

        p_value = chdtrc(self.restrictions, statistic)
        if self.on_boundary:
            fewer = chdtrc(self.restrictions - 1, statistic) if self.restrictions > 1 else 0.0
            p_value = (p_value + fewer) / 2
        return np.where(statistic == 0, 1.0, np.maximum(p_value, LEAST_P))


def nesting(small: ModelSettings, large: ModelSettings) -> Nesting | str:
    """How `small` lies within `large`, or the reason why it does not."""
    found = _nesting(small, large)
    if isinstance(found, str) and not isinstance(_nesting(large, small), str):
        return "it is the larger of the two, and the smaller must come first"
    return found


def _nesting(small: ModelSettings, large: ModelSettings) -> Nesting | str:
    inner, outer = small.choice_model(), large.choice_model()
    if (small.noise, small.link) != (large.noise, large.link):
        return "they have different kinds of noise"
    if inner.losses != outer.losses:
        return "only one of them measures gains and losses from 0"
    if inner.tremble and not outer.tremble:
        return "only the baseline has a tremble"
    own, wide = _ranges(inner), _ranges(outer)
    if small.utility != large.utility:
        tastes = [item.name for item in inner.utility.parameters if item.name != "loss_aversion"]
        if outer.fixed_mu is not None:
            return "a fixed mu has different units under their utility functions"
        if all(own[name] == (0, 0) for name in tastes):  # linear, as every family is at 0
            own = {name: ends for name, ends in own.items() if name not in tastes}
        elif (names := UTILITIES.get((small.utility, large.utility))) is not None:
            own = {names.get(name, name): ends for name, ends in own.items()}
        else:
            return "neither utility function contains the other"
    shapes = tuple("none" if each.model == "eut" else each.weighting for each in (small, large))
    if shapes[0] not in ("none", shapes[1]):
        if (names := WEIGHTINGS.get((shapes[0], shapes[1]))) is None:
            return "the baseline's weighting function is no special case of the other's"
        own = {names.get(name, name): ends for name, ends in own.items()}
    own = {item.name: (item.neutral or 0.0,) * 2 for item in outer.parameters} | own

    tested = []
    for name, (low, high) in wide.items():
        start, end = own[name]
        if start == end and low < high and low <= start <= high:
            tested.append(start in (low, high))
        elif not np.allclose(own[name], (low, high), rtol=0, atol=1e-4):
            if name == "expo_r" and end > 1:
                return "expo-power contains CRRA only if the range of γ (gamma_range) is -5 to 1"
            return f"they allow different values of {name}"
    return Nesting(len(tested), any(tested)) if tested else "they are the same model"


def _ranges(model: Model) -> Ranges:
    mu = (0.0, math.inf) if model.fixed_mu is None else (model.fixed_mu,) * 2
    return {item.name: (item.low, item.high) for item in model.parameters} | {"mu": mu}
