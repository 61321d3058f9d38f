"""Another table, and how its rows match the choices: a file, a known design or a typed one."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QCheckBox, QTableWidget, QTableWidgetItem

from choicescope.importing.formats import Pasted, name_of
from choicescope.importing.guesses import guess_column, guess_key
from choicescope.importing.sources import DESIGNS
from choicescope.importing.steps import ORDER, Join
from choicescope.importing.tables import SourceTable
from choicescope_desktop.widgets import button, label
from choicescope_desktop.wizard.fields import Entry, Options, Questions, Unanswered
from choicescope_desktop.wizard.files import File

_PAIR = "La1 Lp1 La2 Lp2 Ra1 Rp1 Ra2 Rp2"
STARTERS = {
    "pairs": f"problem {_PAIR}",
    "switch": f"problem {_PAIR}",
    "budgets": "menu price1 price2 income",
    "pick": "alternative a1 p1 a2 p2",
    "line": "menu low high",
}
MATCHES = {
    "column": "by a column",
    "order": "by their order: first with first, and so on",
    "all": "all of them go with each answer",
}
COUNTERS = re.compile(
    r"^(problem|menu|budget|pair|question|item|round|period|trial|task|decision|row|number)"
    r"[\W_]*(id|no|nr|num|number)?$",
    re.IGNORECASE,
)


class Sheet(QTableWidget):
    """Grows as it is filled. Its first row names the columns."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(3, len(names) + 1)
        self.setAccessibleName("The design")
        self.setFixedHeight(190)
        self.setTabKeyNavigation(False)  # Tab still goes on from a cell that is being typed in
        self._headers = self.horizontalHeader(), self.verticalHeader()  # as in `Preview`
        self.horizontalHeader().hide()
        self.horizontalHeader().setDefaultSectionSize(88)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.itemChanged.connect(self._grow)
        self.put("\t".join(names), 0, 0)

    def put(self, text: str, top: int, left: int) -> None:
        for row, line in enumerate(text.splitlines(), start=top):
            for column, cell in enumerate(line.split("\t"), start=left):
                self.setItem(row, column, QTableWidgetItem(cell))

    def _grow(self, item: QTableWidgetItem) -> None:
        self.setRowCount(max(self.rowCount(), item.row() + 2))
        self.setColumnCount(max(self.columnCount(), item.column() + 2))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
            self.put(QApplication.clipboard().text(), top, left)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for item in self.selectedItems():
                item.setText("")
        else:
            super().keyPressEvent(event)

    def cells(self) -> tuple[tuple[str, ...], ...]:
        """Without the columns that have nothing under their name."""
        rows = [
            [
                item.text().strip() if (item := self.item(row, at)) else ""
                for at in range(self.columnCount())
            ]
            for row in range(self.rowCount())
        ]
        used = [at for at in range(self.columnCount()) if any(row[at] for row in rows[1:])]
        return tuple(tuple(row[at] for at in used) for row in rows if any(row[at] for at in used))


def _counter(design: SourceTable) -> str:
    """The column that numbers a design's rows, which may be sorted otherwise; else their order."""
    numbers = {str(row + 1) for row in range(len(design))}
    named = (name for name in design.names if COUNTERS.search(name))
    return next((name for name in named if set(design[name].texts) == numbers), ORDER)


class JoinCard(Questions):
    """For a `file`, or else a shipped `design`, or else one to be typed."""

    def __init__(
        self,
        name: str,
        task: str,
        file: File | None = None,
        design: str = "",
        remove: Callable[["JoinCard"], object] | None = None,
    ) -> None:
        super().__init__()
        self.name, self.file, self.design = name, file, design
        self.title = label(DESIGNS.get(design, "Your design"), bold=True)
        row = self.ask("", self.title)
        if remove:
            row.addWidget(button("Remove", lambda: remove(self), "link"))
        self.sheet = None if file or design else Sheet(STARTERS.get(task, "menu").split())
        if self.sheet:
            self.sheet.itemChanged.connect(lambda: self.changed.emit())
            self.form.addRow(label("Type or paste it. Its first row names the columns.", "muted"))
            self.form.addRow(self.sheet)
        self.match = Options("Match its rows", MATCHES)
        self.ask("Match its rows", self.match)
        self.keys = [
            (Entry("The choices' column to match", own), Entry("Its column to match", theirs))
            for own, theirs in (("the choices' column", "its column"), ("optional", "optional"))
        ]
        self._rows = [
            self.ask(text, own, "=", theirs)
            for text, (own, theirs) in zip(("where", "and"), self.keys, strict=True)
        ]
        self.many = QCheckBox("Several of its rows go with one answer")
        self.many.toggled.connect(lambda: self.changed.emit())
        self.form.addRow(self.many)
        self._several: bool | None = False  # as last guessed, or None if it is not to be

    def put(self, join: Join) -> None:
        if self.sheet:
            self.sheet.clear()
            for row, cells in enumerate(join.rows):
                self.sheet.put("\t".join(cells), row, 0)
        by_order = join.on == {ORDER: ORDER} and not join.many
        self.match.put("order" if by_order else "column" if join.on else "all")
        pairs = [*join.on.items(), ("", ""), ("", "")]
        for (own, theirs), names in zip(self.keys, pairs, strict=False):
            own.put(names[0])
            theirs.put(names[1])
        self._several = None
        self.many.setChecked(join.many)

    def update_from(
        self,
        first: SourceTable,
        other: SourceTable | None,
        names: Sequence[str],
        task: str,
        into: str,
    ) -> None:
        """`into` names the column that numbers the stacked columns, if there are any."""
        if self.file:
            self.title.setText(self.file.name)
        lists = task in ("switch", "pick")
        if other:
            for own, theirs in self.keys:
                own.offer(names)
                theirs.offer(other.names)
            match, own_name, their_name = self._guess(first, other, lists, into)
            self.match.guess(match)
            self.keys[0][0].guess(own_name)
            self.keys[0][1].guess(their_name)
            several = lists and their_name in other and len(other[their_name].texts) < len(other)
            if self._several not in (None, several):
                self._several = several
                self.many.setChecked(several)
        keyed = self.match.value == "column"
        for row in self._rows:
            self.form.setRowVisible(row, keyed)
        self.many.setVisible(keyed and (lists or self.many.isChecked()))

    def _guess(
        self, first: SourceTable, other: SourceTable, lists: bool, into: str
    ) -> tuple[str, str, str]:
        key = guess_key(first, other, many=lists)
        if key and key[0] != ORDER:
            return "column", *key
        if lists:
            return "all", "", ""
        numbering = next((other[x].name for x in ("problem", "menu", "id") if x in other), ORDER)
        if numbering == ORDER and into not in ("", "subject column"):
            numbering = _counter(other)
        if key and (into == "subject column" or (self.file and numbering == ORDER)):
            return "order", "", ""
        named = guess_column(first.names, "problem") or guess_column(first.names, "menu")
        return "column", into if into not in ("", "subject column") else named, numbering

    def table(self, main: Sequence[File]) -> Join:
        """The join without its keys, which is enough to read the table."""
        if self.sheet:
            if len(rows := self.sheet.cells()) < 2:
                raise Unanswered("Type the design under its column names.")
            return Join(self.name, rows=rows)
        if not self.file:
            return Join(self.name, design=self.design)
        source, reading = self.file.source, self.file.reading
        if isinstance(source, Pasted) and isinstance(source.text, str):
            rows = tuple(tuple(line.split("\t")) for line in source.text.splitlines())
            return Join(self.name, rows=rows, reading=reading)
        own = any(source == file.source for file in main)
        return Join(self.name, file="" if own else name_of(source), reading=reading)

    def matching(self) -> tuple[dict[str, str], bool]:
        if self.match.value != "column":
            return ({}, True) if self.match.value == "all" else ({ORDER: ORDER}, False)
        keys = [self.keys[0], *(key for key in self.keys[1:] if key[0].text or key[1].text)]
        return {own.name(): theirs.name() for own, theirs in keys}, self.many.isChecked()
