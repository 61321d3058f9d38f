"""The questions about budgets."""

from collections.abc import Sequence
from dataclasses import replace

from choicescope.importing.guesses import guess_column
from choicescope.importing.recipes import Recipe
from choicescope.importing.values import Product, Value
from choicescope_desktop.widgets import label
from choicescope_desktop.wizard.columns import (
    MOST_SLOTS,
    Form,
    guess_slots,
    last_slot,
    number,
    scaled,
)
from choicescope_desktop.wizard.fields import Entry, Options, Unanswered


class Budgets(Form):
    kind = "budgets"

    def __init__(self) -> None:
        super().__init__()
        ways = {
            "price": "prices and income",
            "max": "intercepts: the most of each good",
            "rate": "tokens, and what a token pays",
        }
        self.way = Options("Budgets are given by", ways)
        self.ask("Budgets are given by", self.way)
        self.goods = self.count("goods", "Goods or states", 2)
        self.form.addRow(
            label("In giving, good 1 is oneself. Under risk, a good is a state.", "muted")
        )
        for good in range(1, MOST_SLOTS + 1):
            for stem, name in (
                ("price", "Price of good"),
                ("max", "Most of good"),
                ("rate", "Token's value in good"),
                ("x", "Chosen of good"),
            ):
                row = self.ask(f"{name} {good}", self.box(f"{stem}{good}", f"{name} {good}"))
                self.when(
                    row, lambda g=good, s=stem: g <= self.goods.value and s in ("x", self.way.value)
                )
        row = self.ask("Income or tokens", self.box("income", "Income or tokens", "1"))
        self.when(row, lambda: self.way.value != "max")
        units = {"tokens": "tokens", "payouts": "payouts: tokens times their value"}
        self.units = Options("Amounts chosen are", units, "say which")
        self.rate_scale = Entry("Divide tokens' values by")
        self.rate_scale.offer(["1", "10", "100"])
        self.rate_scale.guess("1")
        for answer in (self.units, self.rate_scale):
            self.when(self.ask(answer.accessibleName(), answer), lambda: self.way.value == "rate")
        self.heading("If they apply")
        for good in range(1, MOST_SLOTS):
            name = f"Chance of state {good}"
            self.chances.append(f"prob{good}")
            row = self.ask(name, self.box(f"prob{good}", name, "none: there was no risk"))
            self.when(row, lambda good=good: good < self.goods.value)
        self.ask("Chances are out of", self.scale)
        self.ask("Menu's name", self.box("menu", "Menu's name", "none"))
        self.ask("Steps in the budget", self.box("tokens", "Steps in the budget", "any split"))
        self.through = self.tick("Move a line to a choice that rounding put off it")

    def prepare(self, names: Sequence[str]) -> None:
        self.goods.guess(guess_slots(names, "price", "max", "rate"))
        self.way.guess(
            next((x for x in ("price", "max", "rate") if guess_column(names, f"{x}1")), "")
        )

    def guess(self, names: Sequence[str], role: str) -> str:
        by_tokens = role == "tokens" and self.way.value == "rate"
        return self.boxes["income"].text if by_tokens else super().guess(names, role)

    def columns(self, waiting: list[str]) -> dict[str, Value]:
        columns, way, goods = self.given("menu"), self.way.value, range(1, self.goods.value + 1)
        amounts: dict[str, Value] = {}
        for good in goods:
            term, amount = self.boxes[f"{way}{good}"].term(), self.boxes[f"x{good}"].name()
            amounts[f"x{good}"] = amount
            if way != "rate":
                columns[f"{way}{good}"] = term
                continue
            if not self.units.value:
                raise Unanswered("Say whether the amounts chosen are tokens or payouts.")
            columns[f"price{good}"] = scaled([number(self.rate_scale)], [term])
            if self.units.value == "tokens":
                amounts[f"x{good}"] = scaled([amount, term], [number(self.rate_scale)])
        if way != "max":
            columns |= self.given("income")
        if self.boxes["prob1"].text:
            columns |= {f"prob{good}": self.chance(f"prob{good}") for good in goods[:-1]}
        return columns | amounts | self.given("tokens")

    def recipe(self, base: Recipe, waiting: list[str]) -> Recipe:
        return replace(super().recipe(base, waiting), through_choices=self.through.isChecked())

    def put(self, recipe: Recipe) -> None:
        super().put(recipe)
        self.goods.put(goods := last_slot(recipe, "x"))
        self.through.setChecked(recipe.through_choices)
        self.way.put("max" if "max1" in recipe.columns else "price")
        for good in range(1, min(goods, MOST_SLOTS) + 1):
            price = recipe.columns.get(f"price{good}")
            self.boxes[f"rate{good}"].put(1)
            if isinstance(price, Product) and price.times and price.over:
                self.way.put("rate")
                self.boxes[f"rate{good}"].put(price.over[0])
                self.rate_scale.put(price.times[0])
                in_tokens = isinstance(recipe.columns.get(f"x{good}"), Product)
                self.units.put("tokens" if in_tokens else "payouts")
