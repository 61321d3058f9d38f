"""What the forms of the fourth page share: which column is which, and what its codes mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from PySide6.QtWidgets import QCheckBox, QLayout

from choicescope.importing.guesses import guess_column, guess_scale
from choicescope.importing.lotteries import side_code
from choicescope.importing.recipes import Recipe
from choicescope.importing.steps import FILE, ORDER
from choicescope.importing.tables import SourceTable, natural_order
from choicescope.importing.values import Codes, Label, Product, Rest, Term, Value
from choicescope.wording import listed
from choicescope_desktop.wizard.fields import Entry, Options, Questions, Unanswered

REST = "the rest"
MOST_CODES = 12
MOST_SLOTS = 12


class CodeQuestions(Questions):
    """What each code in a column means. Only a code that says so in words is filled in."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        super().__init__()
        self._meanings = {**meanings, "": "no choice was made"}
        self._known: dict[tuple[str, str], tuple[Options, QLayout]] = {}
        self.answers: dict[str, Options] = {}
        self._many = False
        self._given: Codes | None = None

    def put(self, given: Codes) -> None:
        self._given = given
        for (column, code), (answer, _) in self._known.items():
            self._explain(column, code, answer)

    def _explain(self, column: str, code: str, answer: Options) -> None:
        if (given := self._given) and given.column == column and code in given.codes:
            answer.put(given.codes[code])

    def update_from(self, table: SourceTable, column: str) -> None:
        self.answers, self._many = {}, False
        if column in table:
            cells = table[column]
            self._many = cells.variety > MOST_CODES
            codes = (
                []
                if self._many
                else [x for x, y in zip(cells.texts, cells.absent, strict=True) if not y]
            )
            for code in sorted(codes, key=natural_order):
                if (column, code) not in self._known:
                    answer = Options(f"{code} means", self._meanings, "say which")
                    answer.guess(side_code(code) or None)
                    self._explain(column, code, answer)
                    labelled = (
                        f" (labelled {cells.labels[code][:20]})" if code in cells.labels else ""
                    )
                    self._known[column, code] = (
                        answer,
                        self.ask(f"{code[:24]}{labelled} means", answer),
                    )
                    self.changed.emit()
                self.answers[code] = self._known[column, code][0]
        for answer, row in self._known.values():
            self.form.setRowVisible(row, answer in self.answers.values())

    def value(self, column: str, waiting: list[str]) -> Codes:
        """Codes not yet explained count as no choice, so that the menus can be previewed."""
        if self._many:
            raise Unanswered(
                f"Column {column} has too many different values to be a choice's code."
            )
        if open_ := [code for code, answer in self.answers.items() if answer.value is None]:
            waiting.append(f"Say what {listed(open_)} mean{'s' * (len(open_) == 1)} in {column}.")
        return Codes(column, {code: answer.value or "" for code, answer in self.answers.items()})


class Form(Questions):
    """A task's questions. `boxes` holds those that take a column, by the role of that column."""

    kind: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, Entry] = {}
        self.chances: list[str] = []
        self._shown: list[tuple[QLayout, Callable[[], bool]]] = []
        self.counts: dict[str, Options] = {}
        self.heading("Which column is which?", "Where every row has the same number, type it.")
        more = self.box("subject 2", "Second part of the id", "second part, if any")
        self.ask("Subject", self.box("subject", "Subject"), more)
        self.shared = self.tick("An id is the same person in every file or sheet")
        self.scale = Entry("Probabilities are out of")
        self.scale.offer(["1", "10", "100", "1000"])

    def box(self, role: str, name: str, prompt: str = "") -> Entry:
        self.boxes[role] = Entry(name, prompt)
        return self.boxes[role]

    def tick(self, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.toggled.connect(lambda: self.changed.emit())
        self.form.addRow(box)
        return box

    def when(self, row: QLayout, shown: Callable[..., bool]) -> None:
        self._shown.append((row, shown))

    def count(self, key: str, text: str, least: int) -> Options:
        self.counts[key] = Options(text, {n: str(n) for n in range(least, MOST_SLOTS + 1)})
        self.ask(text, self.counts[key])
        return self.counts[key]

    def outcomes(self, side: str, title: str, count: Options) -> None:
        """A prize and its probability, for each outcome of the lottery whose letter is `side`."""
        for slot in range(1, MOST_SLOTS + 1):
            prize = self.box(f"{side}a{slot}", f"{title} prize {slot}", "prize")
            chance = self.box(f"{side}p{slot}", f"{title} probability {slot}", "probability")
            self.chances.append(f"{side}p{slot}")
            row = self.ask(f"{title} prize {slot}", prize, "with chance", chance)
            self.when(row, lambda slot=slot: slot <= count.value)

    def guess(self, names: Sequence[str], role: str) -> str:
        if role == "subject":
            wide = "choice number" in names
            own = "subject column" if "subject column" in names else guess_column(names, role)
            return own or ORDER * wide
        return guess_column(names, role)

    def update_from(self, table: SourceTable) -> None:
        names = table.names
        tips = {name: _describe(table, name) for name in names}
        self.prepare(names)
        for row, shown in self._shown:
            self.form.setRowVisible(row, shown())
        for role, box in self.boxes.items():
            if not box.isHidden():
                box.offer([*[REST] * (role in self.chances and "prob" not in role), *names], tips)
                box.guess(self.guess(names, role))
        self.shared.setVisible(FILE in table)
        chances = [self.boxes[role].text for role in self.chances]
        scales = [guess_scale(table, name) for name in chances if name in table]
        self.scale.guess(str(max(scales, default=1)))

    def prepare(self, names: Sequence[str]) -> None:
        """Make the guesses that decide which questions are asked."""

    def recipe(self, base: Recipe, waiting: list[str]) -> Recipe:
        """Raises `Unanswered`, unless what is missing still allows a preview."""
        columns: dict[str, Value] = {"subject": self.label("subject", "subject 2")}
        return replace(
            base,
            kind=self.kind,
            columns=columns | self.columns(waiting),
            shared_ids=self.shared.isChecked(),
        )

    def columns(self, waiting: list[str]) -> dict[str, Value]:
        raise NotImplementedError

    def put(self, recipe: Recipe) -> None:
        """The answers that would give this recipe, as far as there are questions for it."""
        self.shared.setChecked(recipe.shared_ids)
        self.scale.put(1)
        for role, box in self.boxes.items():
            first, _, second = role.partition(" ")
            value = recipe.columns.get(first)
            if isinstance(value, Label):
                box.put(value.parts[bool(second)] if len(value.parts) == 2 else "")
            elif isinstance(value, Rest):
                box.put(REST)
            elif isinstance(value, Product) and value.times:
                box.put(value.times[0])
                if role in self.chances and value.over:
                    self.scale.put(value.over[0])
            else:
                box.put("" if second else getattr(value, "column", value))

    def label(self, first: str, second: str) -> Value:
        if self.boxes[second].text:
            return Label((self.boxes[first].name(), self.boxes[second].name()))
        return self.boxes[first].term()

    def given(self, *roles: str) -> dict[str, Value]:
        """Those of the optional questions that are answered."""
        return {role: self.boxes[role].term() for role in roles if self.boxes[role].text}

    def chance(self, role: str) -> Value:
        """A typed number is a fraction, unless it is above 1."""
        term = self.boxes[role].term()
        plain = isinstance(term, float) and term <= 1
        return term if plain else scaled([term], [number(self.scale)])

    def lottery(self, side: str, slots: int, times: Sequence[Term] = ()) -> dict[str, Value]:
        columns: dict[str, Value] = {}
        used = [
            slot
            for slot in range(1, slots + 1)
            if slot == 1
            or self.boxes[f"{side}a{slot}"].text
            or self.boxes[f"{side}p{slot}"].text not in ("", REST)
        ]
        rests = [slot for slot in used if self.boxes[f"{side}p{slot}"].text == REST]
        if len(rests) > 1:
            raise Unanswered("Only one probability of a lottery can be the rest.")
        for slot in used:
            columns[f"{side}a{slot}"] = scaled([self.boxes[f"{side}a{slot}"].term(), *times])
            others = tuple(f"{side}p{other}" for other in used if other != slot)
            columns[f"{side}p{slot}"] = (
                Rest(others) if slot in rests else self.chance(f"{side}p{slot}")
            )
        return columns


def scaled(times: Sequence[Term], over: Sequence[Term] = ()) -> Value:
    times, over = ([term for term in terms if term != 1] for terms in (times, over))
    return Product(tuple(times or [1]), tuple(over)) if over or len(times) > 1 else (*times, 1)[0]


def number(entry: Entry) -> float:
    try:
        return float(entry.text)
    except ValueError:
        raise Unanswered(f"{entry.accessibleName()}: give a number, such as 100.") from None


def _describe(table: SourceTable, name: str) -> str:
    cells = table[name]
    first = ", ".join(cells.text(row)[:30] for row in range(min(len(table), 4)))
    return "\n".join(filter(None, [cells.about, f"{first}, …"]))


def guess_slots(names: Sequence[str], *stems: str) -> int:
    found = [
        n for n in range(3, MOST_SLOTS + 1) if any(guess_column(names, f"{x}{n}") for x in stems)
    ]
    return max(found, default=2)


def last_slot(recipe: Recipe, stem: str) -> int:
    """The highest number that a tidy column with this pattern before it has."""
    found = (re.fullmatch(rf"{stem}(\d+)", name) for name in recipe.columns)
    return max((int(each[1]) for each in found if each), default=2)
