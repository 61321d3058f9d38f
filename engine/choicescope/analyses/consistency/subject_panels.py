"""Panels of one subject's budgets, their cycle, and their place among random choosers."""

import numpy as np

from choicescope.analyses.consistency.findings import index
from choicescope.analyses.consistency.sample import CCEI_EDGES
from choicescope.arrays import Bools, Floats, Ints
from choicescope.results.figures import INK, MUTED, Axis, Bars, Mark, Panel, Points, Rule, Segments

CYCLE_COLOURS = (3, 2, 4, 1, 5, 0)
MOST_NAMED = len(CYCLE_COLOURS)


def budget_panels(
    prices: Floats, bundles: Floats, numbers: Ints, cycle: Ints, removed: Bools, risk: bool
) -> list[Panel]:
    """For two goods, with prices at which each choice costs 1."""
    reach = 1 / prices
    names = ("Payout in state 1", "Payout in state 2") if risk else ("Good 1", "Good 2")

    def lines(which: Ints, colour: int, width: float, opacity: float = 1) -> Segments:
        zero = np.zeros(len(which))
        ends = (reach[which, 0], zero, zero, reach[which, 1])
        return Segments(*ends, width=width, opacity=opacity, colour=colour)

    def points(which: Ints, colour: int, label: str, size: float, hollow: bool = False) -> Points:
        tips = tuple(
            f"Choice {numbers[at]}: {bundles[at, 0]:.6g} and {bundles[at, 1]:.6g}" for at in which
        )
        x, y = bundles[which].T
        return Points(x, y, tips=tips, size=size, hollow=hollow, label=label, colour=colour)

    def panel(title: str, marks: list[Mark], top: Floats) -> Panel:
        x, y = (
            Axis(name, limits=(-0.04 * end, 1.04 * end))
            for name, end in zip(names, top, strict=True)
        )
        return Panel(title, x, y, tuple(marks))

    everything = np.arange(len(bundles))
    marks: list[Mark] = [lines(everything, MUTED, 1, min(0.6, 4 / np.sqrt(len(bundles))))]
    marks.append(points(everything[~removed], 0, "Kept" if removed.any() else "", 6))
    if removed.any():
        marks.append(points(everything[removed], INK, "Removed", 7, hollow=True))
    panels = [panel("Budgets and choices", marks, reach.max(axis=0))]
    if len(cycle):
        steps = [(cycle[[at]], CYCLE_COLOURS[at % MOST_NAMED]) for at in range(len(cycle))]
        marks = [lines(step, colour, 1.5) for step, colour in steps]
        for step, colour in steps:
            label = f"Choice {numbers[step[0]]}" if len(cycle) <= MOST_NAMED else ""
            marks.append(points(step, colour, label, 8))
        panels.append(panel("The worst cycle", marks, reach[cycle].max(axis=0)))
    return panels


def graph_panel(numbers: Ints, shares: Floats) -> Panel:
    """A cycle's choices on a ring, each pointing at the next."""
    turn = np.pi * (1 - 2 * np.arange(len(numbers)) / len(numbers))
    x, y = np.cos(turn), np.sin(turn)
    x1, y1 = np.roll(x, -1), np.roll(y, -1)
    # The two arrows of a pair are drawn side by side.
    aside = 0.05 * x if len(numbers) == 2 else np.zeros(len(numbers))
    tips = tuple(
        f"Choice {other}'s bundle cost {share:.2%} of choice {own}'s spending"
        for own, other, share in zip(numbers, np.roll(numbers, -1), shares, strict=True)
    )
    size = max(22, 8 + 7 * len(str(numbers.max())))  # room for the longest number
    marks = (
        Segments(x, y + aside, x1, y1 + aside, arrows=True, tips=tips, width=1.5, colour=INK),
        Points(x, y, texts=tuple(map(str, numbers)), size=size),
    )
    hidden = Axis(limits=(-1.3, 1.3), hidden=True)
    return Panel("The worst cycle", hidden, hidden, marks)


def random_panel(counts: Ints, ccei: float) -> Panel:
    marks = (
        Bars(CCEI_EDGES, 100 * counts / counts.sum(), label="Random choosers", colour=1),
        Rule("x", ccei, label=f"This subject: {index(ccei)}", colour=0),
    )
    x = Axis("CCEI", limits=(0, 1.02))
    return Panel("Against random choosers", x, Axis("Share (%)"), marks)
