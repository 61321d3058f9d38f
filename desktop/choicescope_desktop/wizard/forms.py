"""The fourth page: the questions of each task."""

import re
from collections.abc import Sequence
from dataclasses import replace

from choicescope.data.conditions import Condition
from choicescope.importing.guesses import guess_column
from choicescope.importing.recipes import Recipe
from choicescope.importing.steps import ORDER
from choicescope.importing.tables import SourceTable
from choicescope.importing.values import Codes, Match, Product, Switch, Term, Value
from choicescope_desktop.widgets import label
from choicescope_desktop.wizard.columns import MOST_SLOTS, REST, CodeQuestions, Form, number, scaled
from choicescope_desktop.wizard.fields import ConditionRow, Entry, Options, Unanswered

SIDES = {"L": "the left lottery", "R": "the right lottery"}


def _slots(names: Sequence[str], *stems: str) -> int:
    found = [
        n for n in range(3, MOST_SLOTS + 1) if any(guess_column(names, f"{x}{n}") for x in stems)
    ]
    return max(found, default=2)


def _last(recipe: Recipe, stem: str) -> int:
    """The highest number that a tidy column with this pattern before it has."""
    found = (re.fullmatch(rf"{stem}(\d+)", name) for name in recipe.columns)
    return max((int(each[1]) for each in found if each), default=2)


class Lotteries(Form):
    """What the two ways of recording lottery choices share."""

    kind = "lotteries"

    def __init__(self) -> None:
        super().__init__()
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
        self.slots.guess(_slots(names, "La", "Ra"))

    def guess(self, names: Sequence[str], role: str) -> str:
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
        self.slots.put(_last(recipe, "[LR]a"))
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
        self.goods.guess(_slots(names, "price", "max", "rate"))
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
        self.goods.put(goods := _last(recipe, "x"))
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


class Pick(Form):
    kind = "discrete"

    def __init__(self) -> None:
        super().__init__()
        self.ask("Menu's name", self.box("menu", "Menu's name"))
        self.ask("Option's name", self.box("alternative", "Option's name"))
        self.ask("Choice", self.box("picked", "Choice"))
        ways = {"name": "the name of the option picked", "code": "whether this row's was picked"}
        self.way = Options("It holds", ways)
        self.ask("It holds", self.way)
        self.codes = CodeQuestions({"1": "picked", "0": "not picked"})
        self.when(self.ask("", self.codes), lambda: self.way.value == "code")
        orders = {"": "lotteries", "rank": "ranked", "threshold": "ordered by thresholds"}
        self.order = Options("Options are", orders)
        self.ask("Options are", self.order)
        for role, name in (("rank", "Rank"), ("threshold", "Lowest type to pick it")):
            self.when(self.ask(name, self.box(role, name)), lambda r=role: self.order.value == r)
        first = self.form.rowCount()
        self.slots = self.count("slots", "Most prizes", 1)
        self.outcomes("", "Its", self.slots)
        self.ask("Chances are out of", self.scale)
        self._lottery_rows = range(first, self.form.rowCount())
        self.heading("If it applies")
        self.ask("Round, if menus recur", self.box("trial", "Round", "none"))

    def prepare(self, names: Sequence[str]) -> None:
        self.slots.guess(_slots(names, "a"))
        self.order.guess(next((x for x in ("rank", "threshold") if guess_column(names, x)), ""))
        self.way.guess("code" if guess_column(names, "chosen") else "name")

    def guess(self, names: Sequence[str], role: str) -> str:
        return super().guess(names, role) or {"menu": "1", f"p{self.slots.value}": REST}.get(
            role, ""
        )

    def update_from(self, table: SourceTable) -> None:
        for row in self._lottery_rows:
            self.form.setRowVisible(row, True)
        super().update_from(table)
        for row in self._lottery_rows if self.order.value else ():
            self.form.setRowVisible(row, False)
        self.codes.update_from(table, self.boxes["picked"].text * (self.way.value == "code"))

    def columns(self, waiting: list[str]) -> dict[str, Value]:
        picked, option = self.boxes["picked"].name(), self.boxes["alternative"].name()
        columns = {"menu": self.boxes["menu"].term(), **self.given("trial"), "alternative": option}
        by_name = self.way.value == "name"
        columns["chosen"] = Match(picked, option) if by_name else self.codes.value(picked, waiting)
        if order := self.order.value:
            return columns | {order: self.boxes[order].name()}
        return columns | self.lottery("", self.slots.value)

    def put(self, recipe: Recipe) -> None:
        super().put(recipe)
        chosen = recipe.columns.get("chosen")
        self.boxes["picked"].put(getattr(chosen, "column", chosen))
        self.way.put("name" if isinstance(chosen, Match) else "code")
        if isinstance(chosen, Codes):
            self.codes.put(chosen)
        self.order.put(next((x for x in ("rank", "threshold") if x in recipe.columns), ""))
        self.slots.put(_last(recipe, "a"))


class Line(Form):
    kind = "line"

    def __init__(self) -> None:
        super().__init__()
        for role, name in (
            ("low", "Lowest point"),
            ("high", "Highest point"),
            ("choice", "Choice"),
        ):
            self.ask(name, self.box(role, name))
        self.ask("Menu's name", self.box("menu", "Menu's name", "none"))

    def columns(self, waiting: list[str]) -> dict[str, Value]:
        ends = {role: self.boxes[role].term() for role in ("low", "high")}
        return {**self.given("menu"), **ends, "choice": self.boxes["choice"].name()}


FORMS: dict[str, type[Form]] = {
    "pairs": Pairs,
    "switch": SwitchPoints,
    "budgets": Budgets,
    "pick": Pick,
    "line": Line,
}


def task_of(recipe: Recipe) -> str:
    if isinstance(recipe.columns.get("choice"), Switch):
        return "switch"
    return next((task for task, form in FORMS.items() if form.kind == recipe.kind), "pairs")
