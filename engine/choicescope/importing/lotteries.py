"""The tidy lottery layout: subject, La1, Lp1, ..., Ra1, Rp1, ..., choice."""

import re

import numpy as np

from choicescope.arrays import Floats
from choicescope.data.lotteries import CHOICE_CODES, LotteryChoices
from choicescope.errors import DataError
from choicescope.importing.problems import Problems
from choicescope.importing.tables import Source, SourceTable, natural_order, read_table

MOST_OUTCOMES = 100
# Thirds written to five decimals pass. The last term is for the sum's own rounding.
SUM_TOLERANCE = 1e-5 + 1e-12

_SIDES = ("Left", "Right")
_WORDS = {"LEFT": "L", "RIGHT": "R", "INDIFFERENT": "I"}


def read_lotteries(source: Source, name: str | None = None) -> LotteryChoices:
    """Read choices between lotteries from a tidy file or data frame."""
    return lotteries_from(read_table(source, name))


def lotteries_from(table: SourceTable) -> LotteryChoices:
    slots = [_slots(table, side) for side in _SIDES]
    used = ["subject", *(column for side in slots for slot in side for column in slot), "choice"]
    table.require(*used)

    problems = Problems()
    with problems.gather():
        common = table.common_fields([*used, "problem", "list"], with_varying=True)
    prizes = np.zeros((2, max(map(len, slots)), len(table)))  # filled a column at a time
    probabilities = np.zeros(prizes.shape)
    for side, own in enumerate(slots):
        before, totals = len(problems), np.zeros(len(table))
        for slot, columns in enumerate(own):
            with problems.gather():
                prizes[side, slot], chances = read_outcome(table, *columns)
                probabilities[side, slot] = chances
                totals += chances
        if len(problems) > before:
            continue
        with problems.gather():
            check_totals(table, totals, _SIDES[side], [column for _, column in own])
            # A sum that is 1 but for rounding is left alone, so that data reads back exactly.
            inexact = np.flatnonzero(np.abs(totals - 1) > 1e-13)
            probabilities[side][:, inexact] /= totals[inexact]
    with problems.gather():
        right = _choices(table)
    problems.raise_any()
    prizes = np.ascontiguousarray(prizes.transpose(2, 0, 1))
    probabilities = np.ascontiguousarray(probabilities.transpose(2, 0, 1))

    return LotteryChoices(
        **common,
        prizes=prizes,
        probabilities=probabilities,
        right=right,
        labels=table.labels("problem", "list"),
    )


def _slots(table: SourceTable, side: str) -> list[tuple[str, str]]:
    """The names of the amount and the probability of each outcome that the header mentions."""
    letter = side[0]
    found = {name[2:] for name in table.columns if re.fullmatch(rf"(?i){letter}[ap][0-9]+", name)}
    if len(found) > MOST_OUTCOMES:
        raise DataError(
            f"{side} lotteries have {len(found):,} outcomes. The limit is {MOST_OUTCOMES}."
        )
    return [(f"{letter}a{n}", f"{letter}p{n}") for n in sorted(found or {"1"}, key=natural_order)]


def read_outcome(table: SourceTable, amount: str, probability: str) -> tuple[Floats, Floats]:
    prizes = table.numbers(amount, optional=True)
    chances = table.numbers(probability, optional=True)
    if (wrong := (chances < -1e-7) | (chances > 1 + SUM_TOLERANCE)).any():
        table.refuse(
            probability,
            wrong,
            f"Column {probability} holds {table.first_text(probability, wrong)}, which is not a "
            "probability, in {where}. Write numbers from 0 to 1: 0.25 for 25%.",
        )
    used = chances > 0
    for given, absent, wrong in (
        (f"an amount in {amount}", probability, np.isnan(chances) & (np.abs(prizes) > 0)),
        (f"a probability in {probability}", amount, used & np.isnan(prizes)),
    ):
        advice = "but nothing in {column}, in {where}. Fill in both, or leave both empty."
        table.refuse(absent, wrong, f"There is {given} {advice}")
    return np.where(used, prizes, 0.0), np.where(used, chances, 0.0)


def check_totals(table: SourceTable, totals: Floats, side: str, columns: list[str]) -> None:
    if (wrong := np.abs(totals - 1) > SUM_TOLERANCE).any():
        total = totals[np.argmax(wrong)]
        span = f"columns {columns[0]} to {columns[-1]}" if columns[1:] else f"column {columns[0]}"
        hint = " If they are rounded, give six decimals." if abs(total - 1) < 0.02 else ""
        table.refuse(
            columns[0],
            wrong,
            f"{side} probabilities sum to {total:.7g}, not 1, in {{where}}. Check {span}.{hint}",
        )


def side_code(text: str) -> str:
    """L, R or I, if the text says so in as many words."""
    code = _WORDS.get(text.upper(), text.upper())
    return code if code in CHOICE_CODES else ""


def _choices(table: SourceTable) -> Floats:
    cells = table["choice"].worded()
    shares = np.array([CHOICE_CODES.get(side_code(text), np.nan) for text in cells.texts])
    table.refuse(
        "choice",
        (np.isnan(shares) & ~cells.absent)[cells.codes],
        "Column choice holds an unknown code, {cell}, in {where}. Write L for left, R for right "
        "or I for indifferent, and leave a missing choice empty; or state the codes in the import "
        "wizard.",
    )
    return shares[cells.codes]
