"""The wizard's right-hand side: a table, its menus drawn, and what is wrong with it."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QListWidget, QTabBar, QTableView, QWidget

from choicescope.importing.problems import Place, Problem
from choicescope.importing.steps import ORDER
from choicescope.importing.tables import SourceTable
from choicescope.wording import counted
from choicescope_desktop.pages.table import DISPLAY, ROOT, TOOLTIP, Index
from choicescope_desktop.widgets import column, label, literal, say, tip
from choicescope_desktop.wizard.drawing import Drawing

# Where the wizard itself can mend a problem, by words of the problem's message.
HINTS = {
    "nothing in": "If such rows belong to another task, leave them out under Rows.",
    "has no number": "If such rows belong to another task, leave them out under Rows.",
    "off its budget line": "If rounding put just a few off, tick 'Move a line' under Columns.",
    "decimals or thousands": "The decimal mark is under Files.",
    "not a probability": "Or check 'Chances are out of' under Columns.",
}


def _advice(problem: Problem) -> str:
    hints = [hint for words, hint in HINTS.items() if words in problem.text]
    return " ".join([str(problem), *hints, *["Click to see the cell."] * bool(problem.place)])


class CellsModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.set(None)

    def set(self, table: SourceTable | None) -> None:
        self.beginResetModel()
        self.table = table
        found = table.columns.items() if table else ()
        self.columns = [cells for key, cells in found if not key.endswith(ORDER)]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table) if self.table and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def text(self, row: int, column: int) -> str:
        cells = self.columns[column]
        text = cells.text(row)
        return f"{text} ({cells.labels[text]})" if text in cells.labels else text[:200]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        return self.text(index.row(), index.column()) if role == DISPLAY else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.table.row_number[section]) if self.table and role == DISPLAY else None
        if role == TOOLTIP:
            return tip(self.columns[section].about)
        return self.columns[section].name if role == DISPLAY else None


class Preview(QWidget):
    sought = Signal(object)  # the `Place` of a problem that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.drawing, self.model = Drawing(), CellsModel(self)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.size_ = label(role="muted")
        self.grid = grid = QTableView(wordWrap=False)
        grid.setAlternatingRowColors(True)
        grid.setAccessibleName("Preview")
        grid.setModel(self.model)
        grid.setTabKeyNavigation(False)
        grid.setHorizontalScrollMode(grid.ScrollMode.ScrollPerPixel)
        # Unless they are held, Python's collector now and then deletes them under the table.
        self._headers = grid.horizontalHeader(), grid.verticalHeader()
        grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.problems = QListWidget()
        self.problems.setWordWrap(True)
        self.problems.setSpacing(3)
        self.problems.setAccessibleName("Problems")
        self.problems.setProperty("role", "notice-error")
        self.problems.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.problems.setVerticalScrollMode(grid.ScrollMode.ScrollPerPixel)
        layout = column(self)
        for widget in (self.drawing, self.tabs, grid, self.size_, self.problems):
            layout.addWidget(widget, widget is grid)
        self._tables: Mapping[str, SourceTable] = {}
        self.listed: Sequence[Problem] = ()
        self.tabs.currentChanged.connect(self._show)
        self.problems.itemClicked.connect(self._seek)
        self.problems.itemActivated.connect(self._seek)
        grid.selectionModel().currentRowChanged.connect(self._draw_from)
        self.set({}, None)
        self.list_problems(())

    def set(
        self, tables: Mapping[str, SourceTable], drawn: SourceTable | None, tab: str = ""
    ) -> None:
        """Show `tab`, or else stay on the one that is shown."""
        tab = tab or next(iter(list(self._tables)[self.tabs.currentIndex() :]), "")
        self._tables = tables
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for title in tables:
            self.tabs.addTab(literal(title))
        self.tabs.setCurrentIndex(list(tables).index(tab) if tab in tables else 0)
        self.tabs.blockSignals(False)
        self.drawing.set(drawn)
        self._show()

    def _show(self) -> None:
        table = list(self._tables.values())[self.tabs.currentIndex()] if self._tables else None
        say(
            self.size_,
            " ".join([f"{counted(len(table), 'row')}.", *table.notes])[:400] if table else "",
        )
        if table is self.model.table:
            return
        same = table and self.model.table and table.names == self.model.table.names
        bars = self.grid.horizontalScrollBar(), self.grid.verticalScrollBar()
        scrolled = [bar.value() if same else 0 for bar in bars]
        self.model.set(table)
        metrics, rows = self.fontMetrics(), range(min(self.model.rowCount(), 12))
        for at, cells in enumerate(self.model.columns[:500]):
            widest = max([cells.name, *(self.model.text(row, at) for row in rows)], key=len)
            self.grid.setColumnWidth(at, min(metrics.horizontalAdvance(widest) + 26, 260))
        for bar, value in zip(bars, scrolled, strict=True):
            bar.setValue(value)

    def _draw_from(self, index: Index) -> None:
        drawn = self.drawing.table
        if drawn and len(drawn) == self.model.rowCount() and index.isValid():
            self.drawing.set(drawn, index.row())

    def list_problems(self, problems: Sequence[Problem]) -> None:
        self.listed = list(dict.fromkeys(problems))
        self.problems.clear()
        self.problems.addItems(list(map(_advice, self.listed)))
        lines = min(1 + 3 * len(self.listed), 9)
        self.problems.setFixedHeight(lines * self.fontMetrics().height())
        self.problems.setVisible(bool(problems))

    def _seek(self) -> None:
        if place := self.listed[self.problems.currentRow()].place:
            self.sought.emit(place)

    def go_to(self, table: SourceTable, place: Place) -> None:
        title = ": ".join(filter(None, [table.name, place.part]))
        self.set({**self._tables, title: table}, self.drawing.table, title)
        index = self.model.index(place.index, self.model.columns.index(table[place.column]))
        self.grid.setCurrentIndex(index)
        self.grid.scrollTo(index, self.grid.ScrollHint.PositionAtCenter)
        self.grid.setFocus()
