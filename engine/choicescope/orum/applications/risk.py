"""Budgets over the payouts of two states."""

from choicescope.orum.application import Application, Words
from choicescope.orum.axioms import Sareu
from choicescope.orum.domains import Risk

APPLICATION = Application(
    "Risk",
    Risk,
    Sareu,
    Words(
        utilities="any concave expected utility",
        family="CRRA",
        type="Relative risk aversion t",
        meaning="a degree of risk aversion",
        severity="Severity e",
        arrows="An arrow runs to a menu with a smaller payout. A negative cycle is a violation. "
        "State 1 is the one that pays more in expectation, and dashes mark equal payouts.",
        stray="are dominated or have equal payouts",
        slope="φ",
        goods=("Payout in state 1", "Payout in state 2"),
        choice="Ratio of payouts r = x2 / x1",
        corner="All in state 1",
        upper="Equal payouts",
    ),
)
