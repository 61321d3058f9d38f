"""The questions about a pick from a menu, and about a point on a line."""

from collections.abc import Sequence

from choicescope.importing.guesses import guess_column
from choicescope.importing.recipes import Recipe
from choicescope.importing.tables import SourceTable
from choicescope.importing.values import Codes, Match, Value
from choicescope_desktop.wizard.columns import (
    REST,
    CodeQuestions,
    Form,
    guess_slots,
    last_slot,
)
from choicescope_desktop.wizard.fields import Options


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
        self.slots.guess(guess_slots(names, "a"))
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
        self.slots.put(last_slot(recipe, "a"))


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
