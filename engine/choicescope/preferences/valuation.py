"""What a block of preferences makes of a battery's lotteries."""

from collections.abc import Sequence

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.preferences.battery import Battery, Sums, add_terms
from choicescope.preferences.utility import Utility
from choicescope.preferences.weighting import Weighting, weigh


class Valuation:
    """Utilities u and weights w on the battery's tables, with derivatives du and dw.

    Without `derivatives` those two have no rows, and nor has anything that is made from them.

    In the `ruinous` fits, u(0) is minus infinity. The step up from zero is left out of their
    tables, and whoever uses those puts its limit in its place.
    """

    def __init__(
        self,
        battery: Battery,
        utility: Utility,
        weighting: Weighting,
        rows: Sequence[Floats],
        derivatives: bool,
    ) -> None:
        count, self.fits = len(utility.parameters), len(rows[0])
        self.battery, self.utility, self.tastes = battery, utility, rows[:count]
        self.u, self.du = utility.values(battery.prizes[:, None], *self.tastes)
        shapes = rows[count : count + len(weighting.parameters)]
        self.w, self.dw = weigh(weighting, battery.chances, self.fits, *shapes)
        if not derivatives:
            self.du, self.dw = self.du[:0], self.dw[:0]
        self.ruinous: Ints = np.flatnonzero(self.u[0] == -np.inf)
        if len(self.ruinous):
            self.u[0, self.ruinous] = self.u[1, self.ruinous]
            self.du[:, 0, self.ruinous] = self.du[:, 1, self.ruinous]

    def add(
        self, sums: Sums, scale: Floats | None = None, dlog_scale: Floats | None = None
    ) -> Floats:
        """[derivative, sum, fit], as `add_terms` returns it."""
        arrays = (
            *(self.u, self.du, self.w, self.dw),
            np.ones(self.fits) if scale is None else scale,
            np.zeros((len(self.du), self.fits)) if dlog_scale is None else dlog_scale,
        )
        return add_terms(sums.ends, sums.terms, *map(np.ascontiguousarray, arrays))

    def equivalents(self) -> Floats:
        """[derivative, lottery, fit]: certainty equivalents last, in the battery's unit."""
        found = self.add(self.battery.lotteries)
        money = self.utility.money(found[-1], *self.tastes)
        money[np.ix_(self.battery.pays_zero, self.ruinous)] = 0.0
        if len(self.du):
            # From u(CE) = U. An equivalent of next to nothing does not move.
            moves = np.abs(money) > 1e-30 * self.battery.top
            at = np.where(moves, money, self.battery.top)
            found[: len(self.du)] -= self.utility.values(at, *self.tastes)[1]
            found[:-1] *= moves / self.utility.marginal(at, *self.tastes)
        found[-1] = money
        return found
