"""The panel beside the graph: what the cycle's menus offered, and what was chosen."""

import numpy as np

from choicescope.analyses.orum.words import WORDS
from choicescope.arrays import Floats, Ints
from choicescope.orum.domains import BudgetDomain, Discrete, Domain, Interval, Risk
from choicescope.results.figures import MUTED, Axis, Line, Mark, Panel, Points, Segments
from choicescope.wording import number

BUDGET_COLOURS = (0, 1, 2, 4, 5, 3)
MOST_TICKS = 20


def offers_panel(domain: Domain, names: list[str], choices: Floats, cycle: Ints) -> Panel:
    if isinstance(domain, BudgetDomain):
        return _budgets(domain, names, choices, cycle)
    menus = cycle if len(cycle) else np.arange(len(names))
    rows, size = -np.arange(len(menus), dtype=float), 10 if len(menus) <= MOST_TICKS else 4
    marks: list[Mark]
    if isinstance(domain, Interval):
        x, at = Axis("Point on the line"), choices[menus]
        picks = [number(own) for own in at]
        marks = [Segments(domain.low[menus], rows, domain.high[menus], rows, colour=MUTED, width=2)]
    else:
        assert isinstance(domain, Discrete)
        x, places = _columns(domain, menus)
        row, place = np.nonzero(domain.offered[menus] >= 0)
        tips, picked = (
            tuple(domain.labels[menus[row], place].tolist()),
            choices[menus, 0].astype(int),
        )
        at, picks = places[np.arange(len(menus)), picked], domain.labels[menus, picked].tolist()
        marks = [
            Points(places[row, place], rows[row], tips=tips, size=size, hollow=True, colour=MUTED)
        ]
    tips = tuple(f"Menu {names[menu]}: {pick}" for menu, pick in zip(menus, picks, strict=True))
    marks.append(Points(at, rows, tips=tips, size=size, colour=3 if len(cycle) else 0))
    title = "The cycle's menus and choices" if len(cycle) else "All menus and choices"
    return Panel(title, x, menu_axis([names[menu] for menu in menus]), tuple(marks))


def menu_axis(names: list[str]) -> Axis:
    """For menus at 0, -1, -2 and so on."""
    every = -(-len(names) // MOST_TICKS)
    ticks = tuple((-float(at), shortened(name)) for at, name in enumerate(names))[::every]
    return Axis("Menu", (0.4 - len(names), 0.6), ticks)


def shortened(name: str, most: int = 14) -> str:
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


def _columns(domain: Discrete, menus: Ints) -> tuple[Axis, Floats]:
    """A column an alternative, if there is room for their names. Else one for each place."""
    offered, labels = domain.offered[menus], domain.labels[menus]
    distinct, first = np.unique(offered, return_index=True)
    names = labels.ravel()[first[distinct >= 0]].tolist()
    if len(set(names)) == len(names) and len(names) * (max(map(len, names)) + 2) <= 50:
        # Higher alternatives tend to stand later in their menus.
        along = np.arange(offered.shape[1]) / (domain.sizes[menus, None] - 1)
        order = np.argsort(
            [along[offered == own].mean() for own in distinct[distinct >= 0]], kind="stable"
        )
        ticks = tuple((float(at), names[own]) for at, own in enumerate(order))
        columns = np.argsort(order)[np.searchsorted(distinct[distinct >= 0], offered)]
        return Axis("Alternative", (-0.5, len(names) - 0.5), ticks), columns.astype(float)
    count = int(domain.sizes[menus].max())
    if (labels == labels[0]).all() and sum(len(name) + 2 for name in labels[0, :count]) <= 50:
        ticks = tuple((float(at), str(name)) for at, name in enumerate(labels[0, :count]))
        return Axis("Alternative", (-0.5, count - 0.5), ticks), np.indices(offered.shape)[1] + 0.0
    ticks = tuple((float(at), str(at)) for at in range(1, count + 1, -(-count // 12)))
    x = Axis("Place in the menu, from the lowest type's", (0.5, count + 0.5), ticks)
    return x, np.indices(offered.shape)[1] + 1.0


def _budgets(domain: BudgetDomain, names: list[str], choices: Floats, cycle: Ints) -> Panel:
    """The cycle's budgets, each in a colour. With no cycle, all of them."""
    groups = [cycle[place : place + 1] for place in range(len(cycle))] or [np.arange(len(names))]
    words, slopes = WORDS[domain.name], domain.slope
    reach = 1 / domain.prices[np.concatenate(groups)].min(axis=0)
    marks: list[Mark] = []
    if isinstance(domain, Risk):
        diagonal = np.array([0, reach.min()])
        marks.append(Line(diagonal, diagonal, dashed=True, width=1, colour=MUTED))
    for place, menus in enumerate(groups):
        colour = BUDGET_COLOURS[place % len(BUDGET_COLOURS)]
        (x, y), zero = 1 / domain.prices[menus].T, np.zeros(len(menus))
        tips = tuple(
            f"Menu {names[m]}: ({number(choices[m, 0])}, {number(choices[m, 1])}), "
            f"{words.slope} = {number(slopes[m])}"
            for m in menus
        )
        if len(cycle):
            label = f"Menu {names[menus[0]]}"
            marks.append(Segments(x, zero, zero, y, colour=colour, width=2, label=label))
        else:
            marks.append(Segments(x, zero, zero, y, colour=MUTED, opacity=0.5))
        marks.append(
            Points(
                choices[menus, 0],
                choices[menus, 1],
                tips=tips,
                colour=colour,
                size=10 if len(cycle) else 6,
            )
        )
    x_axis, y_axis = (
        Axis(label, (-0.04 * far, 1.05 * far))
        for label, far in zip(words.goods, reach, strict=True)
    )
    title = "The cycle's budgets and choices" if len(cycle) else "All budgets and choices"
    return Panel(title, x_axis, y_axis, tuple(marks))
