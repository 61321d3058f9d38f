"""The kinds of question that the wizard asks. A guess never overwrites the user's answer."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCompleter, QFormLayout, QHBoxLayout, QLayout, QWidget

from choicescope.data.conditions import TESTS, Condition
from choicescope.importing.cells import Cells, spell
from choicescope.importing.tables import SourceTable, natural_order
from choicescope.importing.values import Term
from choicescope_desktop.widgets import Choice, button, label, tip

MOST_OFFERED = 200
_NUMBER = re.compile(r"[-+\d.,/% ]+")


class Unanswered(Exception):
    """Its message says what the user has still to say."""


class Answer(Choice):
    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMaxVisibleItems(20)
        self.setMinimumContentsLength(4)
        self.touched = self._filling = False
        self.currentTextChanged.connect(self._change)
        self.activated.connect(self._change)

    def _change(self) -> None:
        if not self._filling:
            self.touched = True
            self.changed.emit()

    @contextmanager
    def filling(self) -> Iterator[None]:
        before, self._filling = self.currentText(), True
        yield
        self._filling = False
        if self.currentText() != before:
            self.changed.emit()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()


class Options(Answer):
    """One of a few. With a `prompt`, none is picked until the user picks it."""

    def __init__(self, name: str, options: Mapping[Any, str], prompt: str = "") -> None:
        super().__init__(name)
        self.setPlaceholderText(prompt)
        self._keys: list[Any] = []
        self.offer(options)

    def offer(self, options: Mapping[Any, str]) -> None:
        if list(options) != self._keys:
            before = self.value
            with self.filling():
                self._keys = list(options)
                self.clear()
                self.addItems(list(options.values()))
                if before in options:
                    self.setCurrentIndex(self._keys.index(before))

    @property
    def value(self) -> Any:
        return self._keys[self.currentIndex()] if self.currentIndex() >= 0 else None

    def guess(self, key: Any) -> None:
        if not self.touched and key in self._keys:
            with self.filling():
                self.setCurrentIndex(self._keys.index(key))

    def put(self, key: Any) -> None:
        """As if the user had picked it."""
        self.touched = False
        self.guess(key)
        self.touched = True


class _Completer(QCompleter):
    """Offers nothing for a number: the list would cover the next box, and take a click at it."""

    def splitPath(self, path: str) -> list[str]:
        return ["\0" if _NUMBER.fullmatch(path) else path]


class Entry(Answer):
    """One of those offered, or whatever is typed."""

    def __init__(self, name: str, prompt: str = "") -> None:
        super().__init__(name)
        self.setEditable(True)
        self.setInsertPolicy(self.InsertPolicy.NoInsert)
        editor, completer = self.lineEdit(), _Completer(self.model(), self)
        assert editor
        editor.setPlaceholderText(prompt)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self.offered: list[str] = []

    def offer(self, texts: Sequence[str], tips: Mapping[str, str] | None = None) -> None:
        if list(texts) != self.offered:
            self.offered, before = list(texts), self.currentText()
            with self.filling():
                self.clear()
                self.addItems(self.offered)
                for at, text in enumerate(self.offered):
                    if tips and tips.get(text):
                        self.setItemData(at, tip(tips[text]), Qt.ItemDataRole.ToolTipRole)
                self._show(before)

    def _show(self, text: str) -> None:
        self.setCurrentIndex(self.offered.index(text) if text in self.offered else -1)
        self.setEditText(text)
        if editor := self.lineEdit():
            editor.setCursorPosition(0)

    @property
    def text(self) -> str:
        return self.currentText().strip()

    def guess(self, text: str) -> None:
        if not self.touched and text != self.currentText():
            with self.filling():
                self._show(text)

    def put(self, term: object) -> None:
        """As if the user had typed it. What no one could type, such as a product, is left out."""
        self.touched = False
        self.guess(spell(term) if isinstance(term, Term | int) else "")
        self.touched = True

    def name(self) -> str:
        """The one offered that was picked or typed, in any letter case."""
        found = [each for each in self.offered if each.lower() == self.text.lower()]
        if not found:
            problem = f"there is no column {self.text!r}" if self.text else "pick a column"
            raise Unanswered(f"{self.accessibleName()}: {problem}.")
        return found[0]

    def term(self) -> Term:
        """A column, or else a number, with either decimal mark."""
        if self.text.lower() not in map(str.lower, self.offered):
            cells = Cells.repeated(self.text, 1).divided()
            if cells.unsettled.any():
                raise Unanswered(f"{self.accessibleName()}: write {self.text} without its comma.")
            if not math.isnan(cells.values[0]):
                return float(cells.values[0])
        return self.name()


class ConditionRow(QWidget):
    """A column, a test and its values."""

    changed = Signal()

    def __init__(self, name: str, remove: Callable[["ConditionRow"], object] | None = None) -> None:
        super().__init__()
        self.column, self.values = Entry(name, "column"), Entry(f"{name}: value", "value")
        self.test = Options(f"{name}: test", {test: test for test in TESTS})
        self.values.setToolTip(tip("Put a semicolon between several values."))
        parts: list[QWidget] = [self.column, self.test, self.values]
        for part in (self.column, self.test, self.values):
            part.changed.connect(self.changed)
        layout = side_by_side(*parts)
        if remove:
            layout.addWidget(button("Remove", lambda: remove(self), "link"))
        self.setLayout(layout)

    def offer(self, names: Sequence[str], *tables: SourceTable | None) -> None:
        self.column.offer(names)
        for table in tables:
            if table and self.column.text in table:
                cells = table[self.column.text]
                few = cells.variety <= MOST_OFFERED
                texts = sorted(filter(None, cells.texts), key=natural_order) if few else []
                self.values.offer(texts, cells.labels)
                break
        self.values.setEnabled("empty" not in self.test.value)

    def put(self, condition: Condition | None) -> None:
        self.column.put(condition and condition.column)
        self.test.put(condition.test if condition else "is")
        self.values.put(condition and "; ".join(condition.values))

    def parts(self) -> tuple[str, str, tuple[str, ...]]:
        text, test = self.values.text, self.test.value
        whole = text in self.values.offered
        values = (text,) if whole else tuple(filter(str.strip, text.split(";")))
        column = self.column.name()
        if not values and "empty" not in test:
            raise Unanswered(f"{column} {test} what? Give a value.")
        return column, test, () if "empty" in test else values


def side_by_side(*widgets: QWidget | str) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        if isinstance(widget, str):
            layout.addWidget(words(widget))
        else:
            layout.addWidget(widget, 1)
    return layout


def words(text: str) -> QWidget:
    """A label as wide as its text."""
    widget = label(text)
    widget.setWordWrap(False)
    widget.setSizePolicy(widget.sizePolicy().Policy.Fixed, widget.sizePolicy().Policy.Preferred)
    return widget


class Questions(QWidget):
    """Rows of a label and its answer."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)

    def ask(self, text: str, *answers: QWidget | str) -> QLayout:
        for answer in answers:
            if isinstance(answer, Answer | ConditionRow | Questions):
                answer.changed.connect(self.changed)
        layout = side_by_side(*answers)
        if text:
            self.form.addRow(words(text), layout)
        else:
            self.form.addRow(layout)
        return layout

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A form keeps the rows' heights from a trial at another width, and they then overlap."""
        self.form.invalidate()

    def heading(self, text: str, help: str = "") -> None:
        title = label(text, scale=1.08, bold=True)
        title.setContentsMargins(0, 10 * bool(self.form.rowCount()), 0, 0)
        self.form.addRow(title)
        if help:
            self.form.addRow(label(help, "muted"))
