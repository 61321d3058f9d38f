"""Finite menus of lotteries, in the order of risk aversion."""

from choicescope.orum.application import Application, Words
from choicescope.orum.domains import Gambles
from choicescope.orum.menu_axioms import Acyclicity

APPLICATION = Application(
    "Lotteries",
    Gambles,
    lambda _: Acyclicity(),
    Words(
        utilities="any preferences ordered as risk aversion orders the menus",
        family="CRRA",
        type="Relative risk aversion t",
        meaning="a degree of risk aversion",
        severity="Share of quantiles with this cycle",
        arrows="An arrow runs to a menu whose choice was on offer and passed over. A cycle is a "
        "violation.",
    ),
)
