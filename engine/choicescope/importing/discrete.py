"""The tidy layout of discrete menus: a row for each alternative that a subject was offered."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.discrete import DiscreteChoices
from choicescope.errors import DataError
from choicescope.importing.lotteries import MOST_OUTCOMES, check_totals, read_outcome
from choicescope.importing.tables import SourceTable, natural_order

MOST_ALTERNATIVES = 2_000  # in one menu
MOST_PLACES = 50_000_000  # choices, times the longest menu, times the most outcomes

_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def discrete_from(table: SourceTable) -> DiscreteChoices:
    table.require("subject", "menu", "alternative", "chosen")
    slots = sorted({x[1:] for x in table.columns if re.fullmatch(r"[ap]\d+", x)}, key=natural_order)
    orders = {
        column: table.numbers(column, optional=column == "threshold")
        for column in ("rank", "threshold")
        if column in table and not table[column].missing.all()
    }
    if orders and not ("a1" in table and "p1" in table):
        slots = []  # a covariate may be called a1
    if not orders and not slots:
        raise DataError(
            f"{table.name} does not say how its alternatives are ordered. Add a column rank or "
            "threshold, or give each one's lottery in a1, p1, a2, p2 and so on."
        )
    own = ["menu", "trial", "alternative", "chosen", "rank", "threshold"]
    common = table.common_fields([*own, *(part + slot for slot in slots for part in "ap")])
    labels, (names, alternative) = table.labels("menu", "trial"), _alternatives(table)
    keys = labels.assign(subject=common["subject"])
    choice = keys.groupby(list(keys.columns), sort=False).ngroup().to_numpy()
    chosen = _chosen(table, choice, alternative)

    sizes, first = np.bincount(choice), np.unique(choice, return_index=True)[1]
    if (
        sizes.max() > MOST_ALTERNATIVES
        or len(sizes) * sizes.max() * len(slots or "1") > MOST_PLACES
    ):
        raise DataError(
            f"{table.name} has {len(sizes):,} choices from up to {sizes.max():,} alternatives. The "
            f"limits are {MOST_ALTERNATIVES:,} alternatives, and {MOST_PLACES:,} outcomes in all."
        )
    levels = [np.nan_to_num(values, nan=-np.inf, neginf=-np.inf) for values in orders.values()]
    order = np.lexsort([alternative, *levels[::-1], choice])
    place = np.argsort(order) - (np.cumsum(sizes) - sizes)[choice]
    if orders:
        _check_order(table, dict(zip(orders, levels, strict=True)), order, place)
    if orders and not slots:  # a lottery is known by its prizes, whatever it is called
        _check_across_menus(table, next(iter(orders)), names, alternative, order, place)

    def spread(values: Any, blank: int = 0) -> Any:
        wide = np.full((len(sizes), sizes.max(), *values.shape[1:]), blank, dtype=values.dtype)
        wide[choice, place] = values
        return wide

    picked = np.full(len(sizes), -1)
    picked[choice[chosen]] = place[chosen]
    arrays = {f"{column}s": spread(values) for column, values in orders.items()}
    if slots:
        arrays["prizes"], arrays["probabilities"] = map(spread, _lotteries(table, slots))
    return DiscreteChoices(
        **common | {key: common[key][first] for key in ("subject", "row_number")},
        labels=labels.iloc[first].reset_index(drop=True),
        alternatives=names,
        offered=spread(alternative, -1),
        chosen=picked,
        **arrays,
    )


def _alternatives(table: SourceTable) -> tuple[tuple[str, ...], Ints]:
    cells = table["alternative"].worded()
    table.refuse("alternative", cells.empty, "Column {column} is empty in {where}. Name each one.")
    order = sorted(range(len(cells.texts)), key=lambda at: natural_order(cells.texts[at]))
    return tuple(cells.texts[at] for at in order), np.argsort(order)[cells.codes]


def _chosen(table: SourceTable, choice: Ints, alternative: Ints) -> Bools:
    """A choice is missing where all its rows are empty. Beside a 1, an empty cell is 0."""
    cells = table["chosen"]
    marks = np.array(
        [_WORDS.get(x.lower(), y) for x, y in zip(cells.texts, cells.values, strict=True)]
    )
    chosen, unknown = (marks == 1)[cells.codes], ~np.isin(marks, (0, 1)) & ~cells.absent
    picks = np.bincount(choice, chosen)[choice]
    again = "If a subject faced a menu more than once, number the times in a column trial."
    for column, wrong, text in (
        (
            "chosen",
            unknown[cells.codes],
            "Column chosen holds {cell} in {where}. Write 1 for the alternative that was picked, "
            "and 0 for the others.",
        ),
        (
            "alternative",
            pd.DataFrame({"choice": choice, "alternative": alternative}).duplicated().to_numpy(),
            f"The alternative {{cell}} is in its menu twice, in {{where}}. {again}",
        ),
        (
            "alternative",
            np.bincount(choice)[choice] < 2,
            "The alternative {cell} is alone in its menu, in {where}. Give a row to every "
            "alternative that was offered, with the same menu and trial.",
        ),
        (
            "chosen",
            chosen & (picks > 1),
            f"More than one alternative of a menu is chosen, in {{where}}. {again}",
        ),
        (
            "chosen",
            (picks == 0) & ~cells.missing,
            "The choice is not in its menu: no alternative has chosen = 1, in {where}. Add the one "
            "that was picked, or for a missing choice leave chosen empty in all the menu's rows.",
        ),
    ):
        table.refuse(column, wrong, text)
    return np.asarray(chosen)


def _check_order(table: SourceTable, levels: dict[str, Floats], order: Ints, place: Ints) -> None:
    """With ranks, thresholds may tie: no type then picks the lower alternative."""
    before = order[np.argsort(order) - 1]
    column, values = next(iter(levels.items()))
    table.refuse(
        column,
        (place > 0) & (values == values[before]),
        "The order contradicts itself: two alternatives of a menu have the same {column}, in "
        "{where}. Give each its own." + " Only the lowest may be empty." * (column == "threshold"),
    )
    if (cuts := levels.get("threshold")) is not None:
        table.refuse(
            "threshold",
            (place > 0) & ((cuts < cuts[before]) | np.isinf(cuts)),
            "The order contradicts itself: the threshold is empty, or below that of a lower rank, "
            "in {where}. Higher types pick higher ranks.",
        )


def _check_across_menus(
    table: SourceTable,
    column: str,
    names: tuple[str, ...],
    alternative: Ints,
    order: Ints,
    place: Ints,
) -> None:
    below = np.where(place > 0, alternative[order[np.argsort(order) - 1]], -1)
    graph: TopologicalSorter[int] = TopologicalSorter()
    for step in np.unique((below * len(names) + alternative)[place > 0]).tolist():
        graph.add(step % len(names), step // len(names))
    try:
        graph.prepare()
    except CycleError as error:
        cycle = error.args[1]
        chain = " < ".join(names[at] for at in cycle[:12]) + " < ..." * (len(cycle) > 12)
        table.refuse(
            column,
            (below == cycle[-2]) & (alternative == cycle[-1]),
            f"The order contradicts itself: between them, the menus put {chain}. The last step is "
            "in {where}. A name stands for one alternative in all menus.",
        )


def _lotteries(table: SourceTable, slots: list[str]) -> tuple[Floats, Floats]:
    if len(slots) > MOST_OUTCOMES:
        raise DataError(f"Lotteries have {len(slots):,} outcomes. The limit is {MOST_OUTCOMES}.")
    table.require(*(part + slot for slot in slots for part in "ap"))
    prizes, chances = np.stack([read_outcome(table, f"a{x}", f"p{x}") for x in slots], axis=-1)
    totals = chances.sum(axis=1)
    check_totals(table, totals, "A lottery's", [f"p{slot}" for slot in slots])
    # A sum that is 1 but for rounding is left alone, so that data reads back exactly.
    return prizes, chances / np.where(np.abs(totals - 1) > 1e-13, totals, 1)[:, None]
