"""Budgets over one's own payout and another's."""

from choicescope.orum.application import Application, Words
from choicescope.orum.axioms import Warp
from choicescope.orum.domains import Altruism

APPLICATION = Application(
    "Altruism",
    Altruism,
    lambda _: Warp(),
    Words(
        utilities="any convex preferences",
        family="CES",
        type="Altruism t",
        meaning="a weight on the other's payout",
        severity="Share of income wasted",
        arrows="An arrow runs to a menu whose choice was affordable. Both ways is a violation.",
        stray="give all to the other",
        slope="π",
        goods=("Payout to oneself", "Payout to the other"),
        choice="Giving v = 1 − exp(−x2 / x1)",
        corner="Kept all",
        upper="Gave all",
    ),
)
