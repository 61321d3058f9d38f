"""The project: data sets, with their analyses under them."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from choicescope.project import Item
from choicescope_desktop.controller import Controller
from choicescope_desktop.live import Live
from choicescope_desktop.widgets import tip


class ProjectTree(QTreeWidget):
    chosen = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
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

    def choose(self, item: Item | None) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(self.indexFromItem(self._rows[item]) if item else self.rootIndex())
        self.chosen.emit(item)

    def rebuild(self) -> None:
        current, project = self.current(), self._controller.project
        with QSignalBlocker(self):
            self._rows = {}
            self.clear()
            for source in (*project.data_sets, None):
                parent = self.invisibleRootItem()
                if source:
                    parent = self._rows[source] = QTreeWidgetItem(self, [source.name])
                    font = self.font()
                    font.setBold(True)
                    parent.setFont(0, font)
                    parent.setToolTip(0, tip(source.name))
                for item in project.analyses_of(source):
                    self._rows[item] = QTreeWidgetItem(parent)
                    self.refresh(self._controller.live(item))
            self.expandAll()
            if current in self._rows:
                self.choose(current)

    def refresh(self, live: Live) -> None:
        item = live.item
        if row := self._rows.get(item):
            row.setText(0, f"{item.name}\n({state})" if (state := live.state) else item.name)
            row.setToolTip(0, tip(f"{item.name}\n{item.entry.summary}"))

    def last(self) -> Item | None:
        return next(reversed(self._rows), None)
