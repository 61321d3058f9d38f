"""The manual's window: contents or search on the left, a page on the right."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSplitter, QWidget

from choicescope_desktop.manual import pages
from choicescope_desktop.manual.lists import Contents, Hits
from choicescope_desktop.manual.reader import Reader
from choicescope_desktop.manual.search import search
from choicescope_desktop.widgets import button, column, label, say

Keys = QKeySequence.StandardKey
Visit = tuple[str, int]  # a page, and how far down it


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)  # it keeps no app alive
        self._earlier: list[Visit] = []
        self._later: list[Visit] = []
        self.reader, self.contents, self.hits = Reader(), Contents(), Hits()
        self.back = button("‹ Back", partial(self._travel, self._earlier, self._later))
        self.forward = button("Forward ›", partial(self._travel, self._later, self._earlier))
        self.query = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.query.setAccessibleName("Search the manual")
        self._nothing = label(role="muted")
        self._lay_out()
        self.query.textChanged.connect(self._search)
        self.query.returnPressed.connect(self._go_to_list)
        self.reader.anchorClicked.connect(self._follow)
        for side in (self.contents, self.hits):
            side.chosen.connect(self.go)
            side.itemActivated.connect(lambda: self.reader.setFocus())
        actions: dict[Keys, Callable[[], object]] = {
            Keys.Back: self.back.click,
            Keys.Forward: self.forward.click,
            Keys.Find: self.start_search,
            Keys.ZoomIn: partial(self.reader.zoom, 1),
            Keys.ZoomOut: partial(self.reader.zoom, -1),
            Keys.HelpContents: partial(self.go, pages.CONTENTS),
            Keys.Close: self.close,
            Keys.Cancel: lambda: self.query.clear() if self.query.text() else self.close(),
        }
        for keys, action in actions.items():
            QShortcut(keys, self, action)
        self._search("")

    def _lay_out(self) -> None:
        side, buttons = QWidget(), QHBoxLayout()
        buttons.addWidget(self.back)
        buttons.addWidget(self.forward)
        layout = column(side, margin=10, spacing=8)
        layout.addLayout(buttons)
        layout.addWidget(self.query)
        layout.addWidget(self._nothing)
        layout.addWidget(self.contents, 1)
        layout.addWidget(self.hits, 1)
        panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        panes.addWidget(side)
        panes.addWidget(self.reader)
        panes.setStretchFactor(1, 1)
        panes.setSizes([270, 810])
        column(self).addWidget(panes)
        self.resize(QSize(1080, 820).boundedTo(self.screen().availableSize() - QSize(0, 48)))

    def go(self, place: str) -> None:
        name, _, anchor = place.partition("#")
        left = self.reader.name, self.reader.position
        name = name or self.reader.name
        self.reader.show_page(name if name in pages.names() else pages.CONTENTS, anchor)
        if left[0] and left != (self.reader.name, self.reader.position):
            self._earlier.append(left)
            self._later.clear()
        self._arrive()

    def start_search(self) -> None:
        self.query.setFocus()
        self.query.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.query.hasFocus():
            self._go_to_list()
        event.accept()  # a dialog that owns this window is not to take Enter for its own

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif link.isRelative():
            self.go(f"{link.path()}#{link.fragment(QUrl.ComponentFormattingOption.FullyDecoded)}")

    def _travel(self, ahead: list[Visit], behind: list[Visit]) -> None:
        behind.append((self.reader.name, self.reader.position))
        name, position = ahead.pop()
        self.reader.show_page(name)
        self.reader.scroll_to(position)
        self.reader.setFocus()
        self._arrive()

    def _arrive(self) -> None:
        self.setWindowTitle(f"{pages.read(self.reader.name).title} – Choicescope manual")
        self.contents.follow(self.reader.name)
        self.back.setEnabled(bool(self._earlier))
        self.forward.setEnabled(bool(self._later))

    def _search(self, query: str) -> None:
        self.hits.set(search(query))
        self.reader.mark(query if len(query.strip()) > 1 or not query.isascii() else "")
        self.hits.setVisible(bool(self.hits.hits))
        self.contents.setVisible(not self.hits.hits)
        lost = query.strip() and not self.hits.hits
        say(self._nothing, "No section has all those words. Try fewer." if lost else "")

    def _go_to_list(self) -> None:
        if self.hits.hits:
            self.hits.setCurrentRow(max(self.hits.currentRow(), 0))
        (self.hits if self.hits.hits else self.contents).setFocus()
