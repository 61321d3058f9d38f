"""As many ticks as an axis in print has room for, worded as on screen."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.axis import Axis
from matplotlib.ticker import Locator

from choicescope.reporting.scales import Ticks, round_ticks
from choicescope.reporting.wrapping import LABEL, LINE, inches


class FittedTicks(Locator):
    """The axis's `own` ticks, or else round numbers. It asks anew whenever the layout moves."""

    def __init__(self, axis: Axis, own: Sequence[tuple[float, str]] = ()) -> None:
        self._axis, self._own, self._across = axis, sorted(own), axis is axis.axes.xaxis
        self._texts: dict[float, str] = {}
        axis.set_major_locator(self)
        axis.set_major_formatter(lambda at, _: self._texts.get(at, ""))

    def __call__(self) -> Any:
        low, high = sorted(self._axis.get_view_interval())
        axes = self._axis.axes
        length = (axes.bbox.width if self._across else axes.bbox.height) / axes.figure.dpi
        scale = length / (high - low)
        if self._own:
            ticks = [tick for tick in self._own if low <= tick[0] <= high]
        else:
            options = [round_ticks((low, high), most) for most in (8, 6, 4, 3, 2)]
            options = [each for each in options if len(each) > 1] or options
            ticks = next((each for each in options if self._fit(each, scale, 0.1)), options[-1])
        every = next((n for n in range(1, len(ticks)) if self._fit(ticks[::n], scale)), len(ticks))
        self._texts = dict(ticks[:: every or 1])
        return list(self._texts)

    def all_fit(self) -> bool:
        low, high = sorted(self._axis.get_view_interval())
        return len(self()) == sum(low <= at <= high for at, _ in self._own)

    def _fit(self, ticks: Ticks, scale: float, air: float = 0) -> bool:
        """`scale` is in inches a unit, and `air` is the inches to spare between neighbours."""
        return all(
            (there - here) * scale >= (self._size(one) + self._size(other)) / 2 + air
            for (here, one), (there, other) in pairwise(ticks)
        )

    def _size(self, text: str) -> float:
        return inches(text, LABEL) + 0.05 if self._across else LINE * len(text.splitlines())
