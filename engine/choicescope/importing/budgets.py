"""The tidy budget layout: subject, price1, price2 (or max1, max2), x1, x2, and so on."""

import re
from dataclasses import replace

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import BudgetChoices
from choicescope.errors import DataError
from choicescope.importing.tables import Source, SourceTable, read_table

MOST_GOODS = 200
MOST_TOKENS = 1_000_000
OFF_THE_LINE = 0.02  # recorded choices are rounded, so spending may miss income by this share
SIZES = (1e-50, 1e50)  # ratios and products of such amounts stay within a float


def read_budgets(source: Source, name: str | None = None) -> BudgetChoices:
    """Read choices from budget lines from a tidy file or data frame."""
    return budgets_from(read_table(source, name))


def budgets_from(table: SourceTable) -> BudgetChoices:
    stem = "max" if "max1" in table and "price1" not in table else "price"
    goods = max(2, sum(bool(re.fullmatch(rf"{stem}[1-9]\d*", name)) for name in table.columns))
    if goods > MOST_GOODS:
        raise DataError(f"{table.name} has {goods:,} goods. The limit is {MOST_GOODS}.")
    terms, amounts, chances = (
        [f"{part}{good + 1}" for good in range(goods)] for part in (stem, "x", "prob")
    )
    table.require("subject", *terms, *amounts)
    common = table.common_fields([*terms, *amounts, *chances, "income", "tokens", "menu"])

    income = _positive(table, "income") if "income" in table else np.ones(len(table))
    prices = np.column_stack([_positive(table, column) for column in terms])
    if stem == "max":
        np.divide(income[:, None], prices, out=prices)
    bundles = _bundles(table, amounts)
    _check_spending(table, np.einsum("ij,ij->i", prices, bundles) / income, stem)
    choices = BudgetChoices(
        **common,
        prices=prices,
        income=income,
        bundles=bundles,
        probabilities=_probabilities(table, chances),
        tokens=_tokens(table),
        labels=table.labels("menu"),
    )
    if choices.tokens.any():
        _check_blank_tokens(table, choices)
    return choices


def _refuse(table: SourceTable, column: str, wrong: Bools, rule: str) -> None:
    if wrong.any():
        raise DataError(
            f"Column {column} holds {table.first_text(column, wrong)} in {table.where(wrong)}. "
            f"{rule}."
        )


def _positive(table: SourceTable, column: str) -> Floats:
    values = table.numbers(column)
    _refuse(table, column, values <= 0, "Prices, incomes and intercepts must be positive")
    extreme = (values < SIZES[0]) | (values > SIZES[1])
    _refuse(table, column, extreme, f"It must be from {SIZES[0]} to {SIZES[1]}")
    return values


def _bundles(table: SourceTable, columns: list[str]) -> Floats:
    goods = [table.numbers(column, optional=True) for column in columns]
    answered = ~np.all([np.isnan(amounts) for amounts in goods], axis=0)
    for column, amounts in zip(columns, goods, strict=True):
        _refuse(table, column, amounts < 0, "An amount chosen cannot be negative")
        _refuse(table, column, amounts > SIZES[1], f"An amount cannot be above {SIZES[1]}")
        if (partial := answered & np.isnan(amounts)).any():
            raise DataError(
                f"Column {column} is empty in {table.where(partial)}, though the rest of the "
                "choice is there. Fill it in, or leave the whole choice empty."
            )
    return np.column_stack(goods)


def _check_spending(table: SourceTable, spent: Floats, stem: str) -> None:
    slack = OFF_THE_LINE + 1e-12
    if (wrong := (spent < 1 - slack) | (spent > 1 + slack)).any():
        hint = (
            " With no column income, income is 1."
            if stem == "price" and "income" not in table
            else ""
        )
        raise DataError(
            f"The choice is off its budget line by over {OFF_THE_LINE:.0%} in "
            f"{table.where(wrong)}, where it costs {spent[np.argmax(wrong)]:.1%} of income. "
            f"Check that x1, x2 are payouts, not tokens, and match {stem}1, {stem}2.{hint}"
        )


def _probabilities(table: SourceTable, columns: list[str]) -> Floats | None:
    """The last state's probability may be left out."""
    present = [column for column in columns if column in table and not table[column].missing.all()]
    if not present:
        return None
    table.require(*columns[:-1])
    given = {column: table.numbers(column) for column in dict.fromkeys([*columns[:-1], *present])}
    for column, values in given.items():
        rule = "A probability must be above 0 and below 1: write 0.25 for 25%"
        _refuse(table, column, (values <= 0) | (values >= 1), rule)
    first = np.column_stack([given[column] for column in columns[:-1]])
    last = 1 - first.sum(axis=1)
    if (wrong := (last <= 0) | (np.abs(given.get(columns[-1], last) - last) > 1e-5)).any():
        raise DataError(
            f"The states' probabilities do not sum to 1 in {table.where(wrong)}. "
            f"Check columns {columns[0]} to {present[-1]}."
        )
    return np.column_stack([first, last])


def _tokens(table: SourceTable) -> Ints:
    if "tokens" not in table:
        return np.zeros(len(table), dtype=np.int64)
    tokens = np.nan_to_num(table.numbers("tokens", optional=True))
    rule = (
        f"It is the number of steps in the budget: a whole number up to {MOST_TOKENS:,}, "
        "or empty where any split was allowed"
    )
    _refuse(table, "tokens", (tokens < 0) | (tokens > MOST_TOKENS) | (tokens % 1 != 0), rule)
    return tokens.astype(np.int64)


def _check_blank_tokens(table: SourceTable, choices: BudgetChoices) -> None:
    """A forgotten cell would make a menu of its own, in which any split was allowed."""
    if (blank := np.isnan(table.numbers("tokens", optional=True))).any():
        line = replace(choices, tokens=np.zeros_like(choices.tokens)).budget
        if (wrong := blank & np.isin(line, line[choices.tokens > 0])).any():
            raise DataError(
                f"Column tokens is empty in {table.where(wrong)}, though other rows with the same "
                "budget have tokens. Fill it in, or write 0 if any split was allowed."
            )
