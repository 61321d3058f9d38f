"""The project: data sets, with their analyses under them."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from choicescope_desktop.widgets import tip
from choicescope_desktop.workspace import AnalysisItem, Item, Workspace


def state(item: AnalysisItem) -> str:
    if item.run:
        return "running"
    if item.problem:
        return "failed"
    if item.out_of_date:
        return "out of date"
    return "" if item.outcome and item.outcome.complete else "cancelled"


class ProjectTree(QTreeWidget):
    chosen = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._rows: dict[Item, QTreeWidgetItem] = {}
        self.setAccessibleName("Project")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(12)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.currentItemChanged.connect(lambda *_: self.chosen.emit(self.current()))

    def current(self) -> Item | None:
        return next((item for item, row in self._rows.items() if row is self.currentItem()), None)

    def choose(self, item: Item) -> None:
        self.setCurrentItem(self._rows[item])

    def rebuild(self) -> None:
        current = self.current()
        with QSignalBlocker(self):
            self._rows = {}
            self.clear()
            for source in (*self._workspace.data_sets, None):
                parent = self.invisibleRootItem()
                if source:
                    parent = self._rows[source] = QTreeWidgetItem(self, [source.name])
                    font = self.font()
                    font.setBold(True)
                    parent.setFont(0, font)
                    parent.setToolTip(0, tip(source.name))
                for item in self._workspace.analyses_of(source):
                    self._rows[item] = QTreeWidgetItem(parent)
                    self.refresh(item)
            self.expandAll()
            if current in self._rows:
                self.choose(current)

    def refresh(self, item: AnalysisItem) -> None:
        if row := self._rows.get(item):
            row.setText(0, f"{item.name}\n({words})" if (words := state(item)) else item.name)
            row.setToolTip(0, tip(f"{item.name}\n{item.entry.summary}"))

    def last(self) -> Item | None:
        return next(reversed(self._rows), None)
