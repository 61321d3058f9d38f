"""Tables that sort, show the selection, and can be copied or saved."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from choicescope.arrays import Ints
from choicescope.importing.tables import natural_order
from choicescope.reporting.stale import MARK, mark_frame
from choicescope.results import Column, Selection, Table
from choicescope_desktop import theme
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.table import COPIES, copy_table, export_table
from choicescope_desktop.memory import want_stars, wants_stars
from choicescope_desktop.selection import matching
from choicescope_desktop.widgets import button, column, label, row, say, tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
WIDEST = 420

# Qt asks for seven roles a cell at each paint, and reading an enum's member is slow.
DISPLAY, ALIGNMENT, BACKGROUND, TOOLTIP = (
    int(Qt.ItemDataRole.DisplayRole),
    int(Qt.ItemDataRole.TextAlignmentRole),
    int(Qt.ItemDataRole.BackgroundRole),
    int(Qt.ItemDataRole.ToolTipRole),
)
LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def sorted_rows(
    values: "pd.Series[Any]", descending: bool, show: Callable[[Any], str] = str
) -> Ints:
    """Numbers by size and text in natural order, 2 before 10. Empty cells come last."""
    if pd.api.types.is_numeric_dtype(values):
        keys = values.to_numpy(dtype=float, na_value=np.nan)
    else:
        codes, distinct = pd.factorize(values)
        natural = [natural_order(show(text)) for text in distinct]
        order = sorted(range(len(natural)), key=natural.__getitem__)
        keys = np.append(np.argsort(order), np.nan)[codes]
    return np.argsort(-keys if descending else keys, kind="stable")


class TableModel(QAbstractTableModel):
    def __init__(self, table: Table, parent: QWidget) -> None:
        super().__init__(parent)
        self._sorting = (-1, False)
        self.set(table)

    def set(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        frame = table.frame
        self.columns = [table.column(name) for name in frame.columns]
        self._values = [values.array for _, values in frame.items()]
        self._aligned = [RIGHT if dtype.kind in "iuf" else LEFT for dtype in frame.dtypes]
        # Numbers with no declared digits are the user's own, and read as they were typed.
        self._raw = [
            dtype == np.float64 and name not in table.columns
            for name, dtype in frame.dtypes.items()
        ]
        self.lit = np.zeros(len(frame), dtype=bool)
        self._order()
        self.endResetModel()

    def _order(self) -> None:
        place, descending = self._sorting
        frame = self.table.frame
        if 0 <= place < frame.shape[1]:
            self.rows = sorted_rows(frame.iloc[:, place], descending, self.columns[place].show)
        else:
            self.rows = np.arange(len(frame))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting = (column, order == Qt.SortOrder.DescendingOrder)
        self._order()
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def text(self, row: int, column: int) -> str:
        value = self._values[column][self.rows[row]]
        if self._raw[column] and np.isfinite(value):
            return f"{value:.10g}"
        return self.columns[column].show(value)

    def heading(self, column: int) -> str:
        heading = self.columns[column].heading
        return textwrap.fill(heading, max(11, len(heading) // 2 + 4), break_long_words=False)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        if role == ALIGNMENT:
            return self._aligned[index.column()]
        if role == BACKGROUND and self.lit[self.rows[index.row()]]:
            return QColor(theme.current().picked)
        if role == TOOLTIP and self.text(index.row(), index.column()):
            return tip(str(self._values[index.column()][self.rows[index.row()]]))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == DISPLAY and orientation == Qt.Orientation.Horizontal:
            place, descending = self._sorting
            return self.heading(section) + ((" ▾" if descending else " ▴") * (section == place))
        if role == ALIGNMENT and orientation == Qt.Orientation.Horizontal:
            return self._aligned[section]
        return None


class Grid(QTableView):
    copying = Signal()
    entered_row = Signal(QModelIndex)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copying.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered_row.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class TableView(QWidget):
    picked = Signal(str, object)

    def __init__(self, controller: Controller, out_of_date: Callable[[], bool]) -> None:
        super().__init__()
        self._controller, self._out_of_date = controller, out_of_date
        self.model: TableModel | None = None
        self.title, self.notes = label(scale=1.15, bold=True), label(role="muted")
        self.copy = button("Copy table", lambda: self._copy(whole=True), "link")
        self.copy.setToolTip("For a spreadsheet, at full precision")
        self.more = button("Word, LaTeX, file…", self._offer, "link")
        self.grid = grid = Grid(wordWrap=False, showGrid=False)
        grid.setAlternatingRowColors(True)
        grid.setTabKeyNavigation(False)
        grid.setSelectionMode(grid.SelectionMode.ContiguousSelection)
        grid.setHorizontalScrollMode(grid.ScrollMode.ScrollPerPixel)
        # Unless they are held, Python's collector can delete them under the table.
        self._headers = grid.horizontalHeader(), grid.verticalHeader()
        grid.verticalHeader().hide()
        grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = grid.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        grid.copying.connect(self._copy)
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._offer_selection)
        grid.clicked.connect(self._click)
        grid.entered_row.connect(self._pick)
        grid.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        layout = column(self)
        layout.addLayout(row(self.title, self.copy, self.more))
        layout.addWidget(grid)
        layout.addWidget(self.notes)

    def prepare(self, table: Table, most_rows: int) -> None:
        self._table, self._most_rows = table, most_rows
        self.title.setText(table.title)
        self.grid.setAccessibleName(table.title)
        say(self.notes, "\n".join(table.notes))
        self._fit_height()

    def draw(self, selection: Selection) -> None:
        scrolled = self.grid.verticalScrollBar().value()
        if self.model:
            self.model.set(self._table)
        else:
            self.model = TableModel(self._table, self)
            self.grid.setModel(self.model)
            self.grid.setSortingEnabled(True)
            self.grid.horizontalHeader().setSortIndicatorShown(False)  # too faint when dark
        model, metrics = self.model, self.fontMetrics()
        sample = np.unique(np.linspace(0, len(model.rows) - 1, min(len(model.rows), 24), dtype=int))
        for place in range(model.columnCount()):
            cell = max((model.text(row, place) for row in sample), key=len, default="")
            heading = max(map(metrics.horizontalAdvance, model.heading(place).split("\n")))
            width = max(metrics.horizontalAdvance(f"{cell}0") + 22, heading + 28)
            self.grid.setColumnWidth(place, min(width, WIDEST))
        scroller = self.grid.verticalScrollBar().sizeHint().width()
        extra = 2 * self.grid.frameWidth() + scroller * (len(model.rows) > self._most_rows)
        self.grid.setMaximumWidth(self.grid.horizontalHeader().length() + extra)
        self._fit_height()
        self.highlight(selection, reveal=False)
        self.grid.verticalScrollBar().setValue(scrolled)

    def highlight(self, selection: Selection, reveal: bool = True) -> None:
        if not self.model or not (key := self.model.table.selects):
            return
        lit = matching(self.model.table.frame[key], selection.get(key))
        if np.array_equal(lit, self.model.lit):
            return
        self.model.lit = lit
        self.grid.viewport().update()
        rows = np.flatnonzero(lit[self.model.rows])
        if reveal and len(rows) and self.grid.currentIndex().row() not in rows:
            self.grid.clearSelection()
            self.grid.verticalScrollBar().setValue(int(rows[0]) - self._most_rows // 3)

    def _fit_height(self) -> None:
        grid = self.grid
        rows = min(len(self._table.frame), self._most_rows)
        height = rows * grid.verticalHeader().defaultSectionSize() + 2 * grid.frameWidth()
        height += grid.horizontalHeader().sizeHint().height()
        if grid.horizontalScrollBar().maximum():
            height += grid.horizontalScrollBar().sizeHint().height()
        grid.setFixedHeight(height)

    def _click(self, index: QModelIndex) -> None:
        # Selecting several cells is the start of a copy, and should not leave the page.
        if [len(part) for part in self._selected()] == [1, 1]:
            self._pick(index)

    def _pick(self, index: QModelIndex) -> None:
        if self.model and index.isValid() and (key := self.model.table.selects):
            name = self.model.table.frame[key].iloc[self.model.rows[index.row()]]
            self.picked.emit(key, str(name))

    def _selected(self) -> tuple[Sequence[int], ...]:
        """The selected rows and columns, or nothing."""
        blocks = list(self.grid.selectionModel().selection())  # type: ignore[call-overload]
        if not blocks:
            return ()
        return (
            range(min(b.top() for b in blocks), max(b.bottom() for b in blocks) + 1),
            range(min(b.left() for b in blocks), max(b.right() for b in blocks) + 1),
        )

    def _offer(self) -> None:
        self._menu(whole=True).popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _offer_selection(self, place: QPoint) -> None:
        one_cell = [len(part) for part in self._selected()] == [1, 1]  # as a right click selects
        self._menu(whole=one_cell).popup(self.grid.viewport().mapToGlobal(place))

    def _menu(self, whole: bool) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind, words in COPIES.items():
            menu.addAction(words, partial(self._copy, whole, kind))
        menu.addSeparator()
        menu.addAction("Save table…", self._save)
        menu.addSeparator()
        stars = menu.addAction("Significance stars in all exports")
        stars.setCheckable(True)
        stars.setChecked(wants_stars())
        stars.toggled.connect(want_stars)
        return menu

    def _shown(self, whole: bool) -> Callable[[], Table] | None:
        """The table as it is sorted, or its selected part, to be made on any thread."""
        if not (model := self.model):
            return None
        everything = (range(len(model.rows)), range(len(model.columns)))
        rows, columns = everything if whole else self._selected() or everything
        table, order, stale = model.table, model.rows, self._out_of_date()

        def make() -> Table:
            cells = table.frame.iloc[order[rows], list(columns)]
            if not stale:
                return replace(table, frame=cells)
            cells = mark_frame(cells)
            labels = {**table.columns, cells.columns[-1]: Column(MARK)}
            return replace(table, title=f"{MARK}: {table.title}", frame=cells, columns=labels)

        return make

    def _copy(self, whole: bool = False, kind: str = "spreadsheet") -> None:
        if make := self._shown(whole):
            copy_table(self._controller, make, kind)

    def _save(self) -> None:
        if make := self._shown(whole=True):
            export_table(self, self._controller, self._table.name, make)
