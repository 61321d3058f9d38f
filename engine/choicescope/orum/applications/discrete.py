"""Finite menus, in an order that the data give."""

from choicescope.orum.application import Application, Words
from choicescope.orum.domains import Discrete
from choicescope.orum.menu_axioms import Acyclicity

APPLICATION = Application(
    "Discrete menus",
    Discrete,
    lambda _: Acyclicity(),
    Words(
        utilities="any ordered preferences",
        family="the given thresholds",
        type="Type t",
        meaning="a place in the order of the alternatives",
        severity="Share of quantiles with this cycle",
        arrows="An arrow runs to a menu whose choice was on offer and passed over. A cycle is a "
        "violation.",
    ),
)
