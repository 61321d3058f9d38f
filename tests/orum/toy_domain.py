"""Budgets over a sooner and a later payout, with the utility ln x1 + t ln x2.

This file is a whole domain: put it in `choicescope/orum/applications`, and it is offered.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from choicescope.orum.application import Application, Words
from choicescope.orum.axioms import Warp
from choicescope.orum.domains import BudgetDomain


@dataclass(frozen=True, eq=False)
class Patience(BudgetDomain):
    name: ClassVar[str] = "patience"

    @property
    def slope(self):
        return self.prices[:, 1] / self.prices[:, 0]

    def types(self, menu, position, alpha=0):
        with np.errstate(divide="ignore"):
            return position / (1 - position)

    def positions(self, menu, types, alpha=0):
        return 1 - 1 / (1 + np.maximum(types, 0))


APPLICATION = Application(
    "Patience",
    Patience,
    lambda _: Warp(),
    Words(
        utilities="any convex preferences",
        family="log utility",
        type="Discount factor t",
        meaning="a discount factor",
        severity="Share of income wasted",
        arrows="An arrow runs to a menu whose choice was affordable. Both ways is a violation.",
        goods=("Sooner", "Later"),
    ),
)
