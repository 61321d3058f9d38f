"""The third page: from the files' layout to a row for each choice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from choicescope.importing.formats import name_of
from choicescope.importing.guesses import families, guess_stacks
from choicescope.importing.recipes import Recipe
from choicescope.importing.sources import DESIGNS
from choicescope.importing.steps import Gather, Join, Keep, Step
from choicescope.importing.tables import unused_name
from choicescope_desktop.widgets import button, column, discard, label
from choicescope_desktop.wizard.fields import ConditionRow, Entry, Options, Questions, Unanswered
from choicescope_desktop.wizard.files import File
from choicescope_desktop.wizard.joins import JoinCard
from choicescope_desktop.wizard.working import Progress

# Each shape, by the name of the column that stacking adds.
SHAPES = {
    "": "one answer of one subject",
    "choice number": "a subject, with a column for each answer",
    "subject column": "a question, with a column for each subject",
}


class RowsPage(Questions):
    def __init__(self) -> None:
        super().__init__()
        self._task = ""
        self._put = False  # the answers came from a recipe
        self._called: dict[str, str] = {}  # that recipe's names for what stacking makes
        self.heading("How is the table laid out?")
        self.shape = Options("A row is", SHAPES)
        self.ask("A row is", self.shape)
        self.stacks: list[Entry] = []
        self._stacking = QWidget()
        self._stack_list = column(self._stacking)
        hint = "Which columns repeat? # stands for a number, and Ann..Zoe for all between two."
        self._stack_list.addWidget(label(hint, "muted"))
        self.form.addRow(self._stacking)

        self.heading("Is the design in another table?", "Only if these rows lack the menus' terms.")
        self.cards: list[JoinCard] = []
        self._card_list = self._list()
        self.designs = QMenu(self)
        self.designs.addAction("Type or paste it…", partial(self.add_design, ""))
        for key, title in DESIGNS.items():
            self.designs.addAction(title, partial(self.add_design, key))
        add = QPushButton("Add a design")
        add.setMenu(self.designs)
        self.ask("", add, QWidget())

        self.heading("Import only some rows?", "For one task or treatment of several.")
        self.filters: list[ConditionRow] = []
        self._filter_list = self._list()
        self.add_filter = button("Keep rows where…", self._add_filter)
        self.ask("", self.add_filter, QWidget())

    def _list(self) -> QVBoxLayout:
        holder = QWidget()
        self.form.addRow(holder)
        return column(holder, spacing=10)

    def add_design(self, design: str) -> None:
        self._add(JoinCard(self._name("design"), self._task, design=design, remove=self._remove))

    def _name(self, name: str) -> str:
        return unused_name(name, [card.name.lower() for card in self.cards])

    def _add(self, part: JoinCard | ConditionRow) -> None:
        if isinstance(part, JoinCard):
            self.cards.append(part)
        else:
            self.filters.append(part)
        (self._card_list if isinstance(part, JoinCard) else self._filter_list).addWidget(part)
        part.changed.connect(self.changed)
        self.changed.emit()

    def _add_filter(self) -> None:
        self._add(ConditionRow("Keep rows where", self._remove))

    def _remove(self, part: JoinCard | ConditionRow) -> None:
        self.cards = [card for card in self.cards if card is not part]
        self.filters = [row for row in self.filters if row is not part]
        discard(part)
        self.changed.emit()

    def put(self, recipe: Recipe, joined: Mapping[str, File]) -> None:
        """The answers that would give the recipe's steps. `joined` has its files, by their join."""
        self._put, self._called = True, {}
        for part in self.cards:
            self._remove(part)
        for row in self.filters:
            self._remove(row)
        self.shape.put("")
        for step in recipe.steps:
            if isinstance(step, Keep):
                self._add_filter()
                self.filters[-1].put(step)
            elif isinstance(step, Gather):
                by_subject = step.into in ("subject column", recipe.columns.get("subject"))
                self.shape.put(shape := "subject column" if by_subject else "choice number")
                self._called = {shape: step.into} | {x: name for name, x in step.columns.items()}
                while len(self.stacks) < len(step.columns):
                    self._add_stack()
                for stack, pattern in zip_longest(self.stacks, step.columns.values()):
                    stack.put(pattern)
            elif file := joined.get(step.name):
                self._add(JoinCard(step.name, self._task, file))
                self.cards[-1].put(step)
            elif step.design or step.rows:
                self._add(JoinCard(step.name, self._task, design=step.design, remove=self._remove))
                self.cards[-1].put(step)

    def _add_stack(self) -> None:
        self.stacks.append(Entry("Columns that repeat", "more, if any" * bool(self.stacks)))
        self.stacks[-1].changed.connect(self.changed)
        self._stack_list.addWidget(self.stacks[-1])

    def follow(self, files: Sequence[File], task: str) -> None:
        """Have a card for each file that is to be joined."""
        self._task, others = task, [file for file in files if not file.choices]
        for card in self.cards:
            if card.file and card.file not in others:
                self._remove(card)
        for file in others:
            if all(card.file is not file for card in self.cards):
                self._add(JoinCard(self._name(Path(name_of(file.source)).stem), task, file))

    def update_from(self, progress: Progress) -> None:
        if not (first := progress.first):
            return
        guessed = guess_stacks(first)
        self.shape.guess(list(SHAPES)[bool(guessed) + (guessed == ["column #"])])
        into = self._called.get(self.shape.value, self.shape.value)
        self._stacking.setVisible(bool(into))
        found = families(progress.names)
        offered = sorted(found, key=lambda pattern: -len(found[pattern]))
        tips = {
            key: f"{len(names)} columns: {names[0]} to {names[-1]}" for key, names in found.items()
        }
        guessed = [] if self._put else guessed or offered[:1]
        while len(self.stacks) <= len(guessed) or self.stacks[-1].text:
            self._add_stack()
        for at, stack in enumerate(self.stacks):
            stack.offer(offered, tips)
            stack.guess(guessed[at] if at < len(guessed) else "")
        names = list(dict.fromkeys([*[into] * bool(into), *progress.names]))
        for card in self.cards:
            card.update_from(first, progress.joined.get(card.name), names, self._task, into)
        for row in self.filters:
            row.offer(names, first, *progress.joined.values(), progress.latest)

    def steps(self, main: Sequence[File], waiting: list[str]) -> tuple[list[Step], list[Join]]:
        """The steps that are fully answered, and the tables that are not yet matched."""
        steps: list[Step] = []
        unmatched = []
        if into := self.shape.value:
            called = self._called.get
            if patterns := {called(x.text, x.text): x.text for x in self.stacks if x.text}:
                steps.append(Gather(patterns, called(into, into)))
            else:
                waiting.append("Say which columns repeat.")
        for card in self.cards:
            try:
                unmatched.append(card.table(main))
                on, many = card.matching()
                steps.append(replace(unmatched.pop(), on=on, many=many))
            except Unanswered as open_:
                waiting.append(str(open_))
        for row in self.filters:
            try:
                steps.append(Keep(*row.parts()))
            except Unanswered as open_:
                waiting.append(str(open_))
        return steps, unmatched
