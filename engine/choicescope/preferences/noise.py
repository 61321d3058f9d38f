"""From the values of two lotteries to the chance of choosing each.

A `Noise` gives an index, which is proportional to the precision 1/mu. A link and a tremble then
turn the index into log-odds, so that one logit kernel scores every model.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.preferences.battery import Battery
from choicescope.preferences.parameters import Parameter
from choicescope.preferences.utility import Utility
from choicescope.preferences.valuation import Valuation

SURE = 1e6  # an index that stands for infinity, and still gives 0 when multiplied by 0
TREMBLE = Parameter("tremble", "Tremble ω", 0, 1, (0, 1), regions=1, grid=(0.02, 0.25), neutral=0)


class Noise(ABC):
    needs_positive = False  # utility is measured from u(0) = 0, and must lie above it
    zero_decides = False  # where u(0) is minus infinity, the safer lottery is chosen for sure
    kinked = False  # the index bends where u(0) becomes minus infinity

    @abstractmethod
    def index(self, valuation: Valuation, precision: Floats, anchor: Ints | None) -> Floats:
        """[derivative, pair, fit]: the index in favour of the second lottery comes last.

        With `anchor`, the precision is taken relative to `log_span`.
        """

    def log_span(
        self, utility: Utility, battery: Battery, tastes: Sequence[Floats], anchor: Ints
    ) -> Floats | float:
        """The log of the natural size of what mu divides."""
        return 0.0

    def degree(self, utility: Utility) -> tuple[float, float]:
        """(a, b): multiplying money by k multiplies mu by k^(a + b * the first parameter)."""
        return 0.0, 0.0


class Fechner(Noise):
    """(U_second - U_first) / mu."""

    zero_decides = True

    def index(self, valuation: Valuation, precision: Floats, anchor: Ints | None) -> Floats:
        u, du, battery, dlog_scale = valuation.u, valuation.du, valuation.battery, None
        if anchor is not None:
            span = u[-1] - np.where(anchor, u[1], u[0])
            precision = precision / span
            dlog_scale = (np.where(anchor, du[:, 1], du[:, 0]) - du[:, -1]) / span
        index = valuation.add(battery.differences, precision, dlog_scale)
        if len(valuation.ruinous):
            decided = np.flatnonzero(battery.safer)[:, None]
            index[-1, decided, valuation.ruinous] = SURE * battery.safer[decided]
        return index

    def log_span(
        self, utility: Utility, battery: Battery, tastes: Sequence[Floats], anchor: Ints
    ) -> Floats:
        """The rise in utility from each fit's `anchor` prize, the first or second, to the last."""
        u = utility.values(battery.prizes[[0, 1, -1], None], *tastes)[0]
        return np.asarray(np.log(u[-1] - np.where(anchor, u[1], u[0])))

    def degree(self, utility: Utility) -> tuple[float, float]:
        return 1.0, utility.degree_slope


class OnEquivalents(Noise):
    """(CE_second - CE_first) / mu."""

    def index(self, valuation: Valuation, precision: Floats, anchor: Ints | None) -> Floats:
        span = 1.0 if anchor is None else valuation.battery.top
        return _gaps(valuation.equivalents(), valuation.battery, precision / span)

    def log_span(
        self, utility: Utility, battery: Battery, tastes: Sequence[Floats], anchor: Ints
    ) -> float:
        return float(np.log(battery.top))

    def degree(self, utility: Utility) -> tuple[float, float]:
        return 1.0, 0.0


class Contextual(Noise):
    """Fechner's index, divided by u(best) - u(worst) of the pair's prizes (Wilcox, 2011)."""

    kinked = True

    def index(self, valuation: Valuation, precision: Floats, anchor: Ints | None) -> Floats:
        # With u(0) this low the ratio is its limit: the difference of the weights on zero.
        valuation.u[0, valuation.ruinous], valuation.du[:, 0, valuation.ruinous] = -1e250, 0.0
        index, spans = map(valuation.add, (valuation.battery.differences, valuation.battery.spans))
        inverse = 1 / np.maximum(spans[-1], 1e-290)
        count = len(valuation.du)
        index[:count] -= index[-1] * inverse * spans[:count]
        index *= inverse
        index *= precision
        return index


class Luce(Noise):
    """(ln U_second - ln U_first) / mu."""

    needs_positive = True

    def index(self, valuation: Valuation, precision: Floats, anchor: Ints | None) -> Floats:
        valuation.u -= valuation.u[0].copy()
        valuation.du -= valuation.du[:, :1].copy()
        logs = valuation.add(valuation.battery.lotteries)
        values = np.maximum(logs[-1], 1e-290)
        logs[:-1] /= values
        np.log(values, out=logs[-1])
        return _gaps(logs, valuation.battery, precision)


# By the word that names each, with its label. The first is the default.
NOISES: dict[str, tuple[str, Noise]] = {
    "fechner": ("Fechner", Fechner()),
    "ce": ("certainty-equivalent", OnEquivalents()),
    "contextual": ("contextual", Contextual()),
    "luce": ("Luce", Luce()),
}


def _gaps(by_lottery: Floats, battery: Battery, precision: Floats) -> Floats:
    first, second = battery.pairs.sides.T
    gaps: Floats = by_lottery.take(second, axis=1)
    gaps -= by_lottery.take(np.where(battery.tied, second, first), axis=1)
    gaps *= precision
    return gaps


# Takes an index; returns log-odds and their derivative by it. The logit link is no link at all.
Link = Callable[[Floats], tuple[Floats, Floats]]


def probit(index: Floats) -> tuple[Floats, Floats]:
    from scipy.special import erfcx

    size = np.minimum(np.abs(index), 1000)
    ratio = 0.5 * erfcx(size * 0.5**0.5)  # the tail, over exp(-size^2 / 2)
    log_tail = np.log(ratio) - 0.5 * size * size
    bulk = 1 - np.exp(log_tail)
    return np.copysign(np.log(bulk) - log_tail, index), (2 * np.pi) ** -0.5 / (ratio * bulk)


def trembled(odds: Floats, tremble: Floats) -> tuple[Floats, Floats, Floats]:
    """The log-odds of (1 - tremble) P + tremble / 2, and their derivatives by both arguments."""
    tremble = tremble + 1e-12  # so that no choice is impossible, nor a derivative infinite
    tail = np.exp(-np.minimum(np.abs(odds), 100))
    tail /= 1 + tail
    mixed = tail + tremble * (0.5 - tail)
    inverse = 1 / (mixed * (1 - mixed))
    return (
        np.copysign(np.log((1 - mixed) / mixed), odds),
        (1 - tremble) * tail * (1 - tail) * inverse,
        np.copysign((0.5 - tail) * inverse, -odds),
    )
