"""The questions about pairs of lotteries, and about switch points in price lists."""

import re
from collections.abc import Sequence
from dataclasses import replace

from choicescope.data.conditions import Condition
from choicescope.importing.guesses import chances_are_unclear, guess_column
from choicescope.importing.recipes import Recipe
from choicescope.importing.steps import ORDER
from choicescope.importing.tables import SourceTable
from choicescope.importing.values import Codes, Product, Switch, Term, Value
from choicescope_desktop.wizard.columns import (
    REST,
    CodeQuestions,
    Form,
    guess_slots,
    last_slot,
)
from choicescope_desktop.wizard.fields import ConditionRow, Entry, Options, Unanswered

SIDES = {"L": "the left lottery", "R": "the right lottery"}


class Lotteries(Form):
    """What the two ways of recording lottery choices share."""

    kind = "lotteries"

    def __init__(self) -> None:
        super().__init__()
        self._unclear = False
        self.slots = self.count("slots", "Most prizes", 1)
        self.outcomes("L", "Left", self.slots)
        self.outcomes("R", "Right", self.slots)
        self.ask("Chances are out of", self.scale)
        self.ask_choice()
        self.heading("If they apply")
        self.ask("Pair's name", self.box("problem", "Pair's name", "none"))
        second = self.box("list 2", "Second part of the list's name", "second part, if any")
        self.ask("Price list's name", self.box("list", "Price list's name", "none"), second)
        self.ask("Multiply prizes by", self.box("times", "Multiply prizes by", "1"))
        self.currency = Entry("Currency", "none")
        self.ask("Currency", self.currency)
        self.swap = ConditionRow("Sides were swapped where")
        self.ask("", "The left lottery was shown on the right where")
        self.ask("", self.swap)

    def ask_choice(self) -> None:
        raise NotImplementedError

    def choice(self, waiting: list[str]) -> Value:
        raise NotImplementedError

    def prepare(self, names: Sequence[str]) -> None:
        self.slots.guess(guess_slots(names, "La", "Ra"))

    def guess(self, names: Sequence[str], role: str) -> str:
        if role == "Rp1" and self._unclear:
            return ""
        found = super().guess(names, role)
        if role == "choice" and not found:  # the one set of columns that was stacked
            stacked = [name for name in names if "#" in name]
            return stacked[0] if len(stacked) == 1 else ""
        if role == "problem" and not found:
            return (
                "choice number" if "choice number" in names else ORDER * ("subject column" in names)
            )
        return found or REST * bool(re.fullmatch(f"[LR]p{self.slots.value}", role))

    def update_from(self, table: SourceTable) -> None:
        self._unclear = chances_are_unclear(table)
        super().update_from(table)
        self.swap.offer(table.names, table)

    def columns(self, waiting: list[str]) -> dict[str, Value]:
        times: list[Term] = [self.boxes["times"].term()] if self.boxes["times"].text else []
        columns = self.given("problem")
        if self.boxes["list"].text:
            columns["list"] = self.label("list", "list 2")
        for side in SIDES:
            columns |= self.lottery(side, self.slots.value, times)
        return columns | {"choice": self.choice(waiting)}

    def recipe(self, base: Recipe, waiting: list[str]) -> Recipe:
        swap = Condition(*self.swap.parts()) if self.swap.column.text else None
        return replace(super().recipe(base, waiting), swap=swap, currency=self.currency.text)

    def put(self, recipe: Recipe) -> None:
        super().put(recipe)
        self.slots.put(last_slot(recipe, "[LR]a"))
        prize = recipe.columns.get("La1")
        if isinstance(prize, Product) and len(prize.times) == 2:
            self.boxes["times"].put(prize.times[1])
        self.currency.put(recipe.currency)
        self.swap.put(recipe.swap)


class Pairs(Lotteries):
    def ask_choice(self) -> None:
        self.ask("Choice", self.box("choice", "Choice"))
        self.codes = CodeQuestions({**SIDES, "I": "indifferent"})
        self.ask("", self.codes)

    def update_from(self, table: SourceTable) -> None:
        super().update_from(table)
        self.codes.update_from(table, self.boxes["choice"].text)

    def choice(self, waiting: list[str]) -> Value:
        return self.codes.value(self.boxes["choice"].name(), waiting)

    def put(self, recipe: Recipe) -> None:
        super().put(recipe)
        if isinstance(choice := recipe.columns.get("choice"), Codes):
            self.codes.put(choice)


class SwitchPoints(Lotteries):
    def ask_choice(self) -> None:
        self.ask("Switch point", self.box("switch", "Switch point"))
        means = {
            "rows before": "the number of rows before the switch",
            "first row after": "the first row after the switch",
        }
        self.means = Options("It is", means, "say which")
        self.first = Options("Before it, they chose", SIDES, "say which")
        self.never = Entry("Code for no switch", "none")
        for answer in (self.means, self.first, self.never):
            self.ask(answer.accessibleName(), answer)
        self.ask("Row of the list", self.box("row", "Row of the list"))

    def guess(self, names: Sequence[str], role: str) -> str:
        if role == "row":
            orders = [name for name in names if name.endswith(f": {ORDER}")]
            return guess_column(names, "problem") or (orders[-1] if orders else "")
        return super().guess(names, role) or "1" * (role == "list")

    def choice(self, waiting: list[str]) -> Value:
        column, row = self.boxes["switch"].name(), self.boxes["row"].name()
        if not (self.means.value and self.first.value):
            raise Unanswered(f"Say what {column} counts, and which lottery came before the switch.")
        never = tuple(code.strip() for code in self.never.text.split(";") if code.strip())
        return Switch(column, row, self.first.value, self.means.value, never)

    def put(self, recipe: Recipe) -> None:
        super().put(recipe)
        if isinstance(switch := recipe.columns.get("choice"), Switch):
            self.boxes["switch"].put(switch.column)
            self.boxes["row"].put(switch.row)
            self.means.put(switch.means)
            self.first.put(switch.first)
            self.never.put("; ".join(switch.never))
