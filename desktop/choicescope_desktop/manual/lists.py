"""The two lists beside the page: the contents, and what a search found."""

import html

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QTextDocument
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from choicescope_desktop import theme
from choicescope_desktop.manual import pages
from choicescope_desktop.manual.search import Hit

Index = QModelIndex | QPersistentModelIndex


class Contents(QTreeWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Contents")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(10)
        self.places = {QTreeWidgetItem(self, ["Contents"]): pages.CONTENTS}
        for heading, links in pages.contents().items():
            group = QTreeWidgetItem(self, [heading])
            font = self.font()
            font.setBold(True)
            group.setFont(0, font)
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.places |= {QTreeWidgetItem(group, [title]): place for title, place in links}
        self.expandAll()
        self.currentItemChanged.connect(self._choose)

    def follow(self, name: str) -> None:
        self.blockSignals(True)
        self.setCurrentIndex(QModelIndex())
        for item, place in self.places.items():
            if place == name:
                self.setCurrentItem(item)
        self.blockSignals(False)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item in self.places:
            self.chosen.emit(self.places[item])


class Hits(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.hits: list[Hit] = []
        self.setAccessibleName("Search results")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setItemDelegate(_HitDelegate(self))
        self.currentRowChanged.connect(self._choose)

    def set(self, hits: list[Hit]) -> None:
        self.setCurrentRow(-1)
        self.clear()
        self.hits = hits
        for hit in hits:
            QListWidgetItem(hit.title, self)

    def _choose(self, row: int) -> None:
        if row >= 0:
            self.chosen.emit(self.hits[row].place)


class _HitDelegate(QStyledItemDelegate):
    def __init__(self, view: Hits) -> None:
        super().__init__(view)
        self._view = view

    def _document(self, index: Index) -> QTextDocument:
        hit, colours, document = self._view.hits[index.row()], theme.current(), QTextDocument()
        document.setDocumentMargin(7)
        document.setHtml(
            f'<div style="color: {colours.accent}">{html.escape(hit.title)}</div>'
            f'<div style="color: {colours.ink}">{hit.snippet}</div>'
        )
        document.setTextWidth(self._view.viewport().width())
        return document

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._document(index).size().toSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area = self._view.visualRect(index)
        if self._view.selectionModel().isSelected(index):
            painter.fillRect(area, QColor(theme.current().picked))
        painter.save()
        painter.translate(area.topLeft())
        self._document(index).drawContents(painter)
        painter.restore()
