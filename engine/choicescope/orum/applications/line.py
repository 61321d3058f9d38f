"""Intervals of a line."""

from choicescope.orum.application import Application, Words
from choicescope.orum.domains import Interval
from choicescope.orum.menu_axioms import SinglePeak

APPLICATION = Application(
    "A line",
    Interval,
    lambda _: SinglePeak(),
    Words(
        utilities="any single-peaked preferences",
        family="Euclidean utility",
        type="Peak t",
        meaning="a favourite point on the line",
        severity="Gap between the peaks",
        arrows="An arrow runs to a menu whose choice lies further from the peak, on the same "
        "side. Both ways is a violation.",
    ),
)
