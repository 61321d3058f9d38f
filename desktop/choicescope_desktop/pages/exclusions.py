"""A data set's exclusions: the rules in force, and a line on which to add one."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from choicescope.data.dataset import DataSet
from choicescope.data.exclusions import Exclusion, facts
from choicescope.errors import DataError
from choicescope.importing.cells import spell
from choicescope.importing.tables import natural_order
from choicescope.project import DataItem
from choicescope.project.imports import excluding, exclusions_of
from choicescope_desktop.controller import Controller
from choicescope_desktop.widgets import button, column, discard, label, row, say
from choicescope_desktop.wizard.fields import MOST_OFFERED, ConditionRow, Unanswered, words


def testable(data: DataSet) -> dict[str, list[str]]:
    """Each thing that a rule can test, with its values if they are few."""
    found = {}
    for name, fact in facts(data).items():
        distinct = fact.values.dropna().unique()
        texts = list(map(spell, distinct)) if len(distinct) <= MOST_OFFERED else []
        found[name] = (
            ["yes", "no"] if fact.values.dtype == bool else sorted(texts, key=natural_order)
        )
    return found


class Exclusions(QWidget):
    def __init__(self, controller: Controller, item: DataItem) -> None:
        super().__init__()
        self._controller, self._item = controller, item
        self._values: Mapping[str, list[str]] = {}
        self.rules: list[QWidget] = []
        self.condition = ConditionRow("Exclude where")
        self.condition.column.changed.connect(self._offer_values)
        self.condition.test.changed.connect(self._offer_values)
        self.name = QLineEdit(placeholderText="name, if any")
        self.name.setAccessibleName("The rule's name")
        self.add = button("Exclude", self._add)
        self.name.returnPressed.connect(self._add)
        self.problem = label(role="error")
        self.problem.hide()
        line = row(self.condition, self.name, self.add)
        line.insertWidget(0, words("Exclude where"))
        self._layout = column(self, spacing=4)
        self._layout.addLayout(line)
        self._layout.addWidget(self.problem)

    def offer(self, values: Mapping[str, list[str]]) -> None:
        self._values = values
        self.condition.offer(list(values))

    def _offer_values(self) -> None:
        self.condition.offer(list(self._values))
        self.condition.values.offer(self._values.get(self.condition.column.text, []))

    def refresh(self) -> None:
        for old in self.rules:
            discard(old)
        self.rules = []
        for at, rule in enumerate(exclusions_of(self._item)):
            line = QWidget()
            remove = button("Remove", partial(self._remove, at), "link")
            column(line).addLayout(row(label(f"Excluded: {rule.title}"), remove))
            self._layout.addWidget(line)
            self.rules.append(line)

    def _add(self) -> None:
        try:
            rule = Exclusion(*self.condition.parts(), self.name.text().strip())
        except (Unanswered, DataError) as error:
            say(self.problem, str(error))
        else:
            self._apply(list(dict.fromkeys([*exclusions_of(self._item), rule])))

    def _remove(self, at: int) -> None:
        self._apply([rule for place, rule in enumerate(exclusions_of(self._item)) if place != at])

    def _apply(self, rules: Sequence[Exclusion]) -> None:
        controller, item, before = self._controller, self._item, self._item.data

        def work() -> dict[str, Any] | str:
            try:
                return excluding(item.whole, rules)
            except DataError as error:
                return str(error)

        def done(found: dict[str, Any] | str) -> None:
            if item not in controller.project:
                return
            if item.data is not before:
                found = "The data changed meanwhile. Try again."
            say(self.problem, found if isinstance(found, str) else "")
            if not isinstance(found, str):
                self.name.clear()
                with controller.project.history.step("change exclusions"):
                    controller.project.change_data(item, **found)
                controller.restructure()

        controller.errand("Excluding", work, done)
