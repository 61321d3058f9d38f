"""F1: what is on screen, as topics. The end of docs/README.md says which page serves each."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QTabBar, QWidget

from choicescope.project import AnalysisItem, DataItem

if TYPE_CHECKING:
    from choicescope_desktop.manual.window import ManualWindow
    from choicescope_desktop.window import Window

KEYS = ("F1", "Ctrl+?")  # the second is a Mac's


class Help(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.manual: ManualWindow | None = None
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._equip)

    def explain(self, dialog: QWidget | None = None) -> None:
        """Open the page for that dialog, or else for what the main window shows."""
        from choicescope_desktop.manual.pages import place_for

        self.show(place_for(topics(dialog or self._window)))

    def show(self, place: str = "README.md") -> ManualWindow:
        """An empty place leaves the manual where it was."""
        manual = self._manual()
        manual.setWindowState(manual.windowState() & ~Qt.WindowState.WindowMinimized)
        manual.show()
        if place or not manual.reader.name:
            manual.go(place)
        manual.raise_()
        manual.activateWindow()
        manual.reader.setFocus()
        return manual

    def search(self) -> None:
        self.show("").start_search()

    def _manual(self) -> ManualWindow:
        from choicescope_desktop.manual.window import ManualWindow

        if modal := QApplication.activeModalWidget():  # which may block all but its own windows
            return modal.findChild(ManualWindow) or ManualWindow(modal)
        if not self.manual:
            self.manual = ManualWindow()  # with no parent, so that it can go behind the window
            self.destroyed.connect(self.manual.deleteLater)
        return self.manual

    def _equip(self, _before: QWidget | None, focus: QWidget | None) -> None:
        """The menu's keys do not reach into a dialog, so each gets its own when first used."""
        dialog = focus.window() if focus else None
        if isinstance(dialog, QDialog) and not dialog.findChild(QShortcut, "help"):
            shortcut = QShortcut(dialog)
            shortcut.setObjectName("help")
            shortcut.setKeys([QKeySequence(key) for key in KEYS])
            shortcut.activated.connect(lambda: self.explain(dialog))


def topics(screen: QWidget) -> list[str]:
    """The most particular first: `analysis orum / Graph by quantile`, then `analysis orum`."""
    from choicescope_desktop.window import Window

    name, details = f"screen {type(screen).__name__}", []
    if isinstance(screen, Window):
        item = screen.item
        if isinstance(item, AnalysisItem):
            name = f"analysis {item.entry.command}"
            details = [item.source.data.kind] if item.source else []
        elif isinstance(item, DataItem):
            name = f"data {item.data.kind}"
        else:
            name = f"screen {type(screen.comparison or screen.start).__name__}"
    bars = [bar for bar in screen.findChildren(QTabBar) if bar.isVisible()]
    tabs = [bar.tabText(bar.currentIndex()) for bar in bars if bar.window() is screen]
    return [*(f"{name} / {detail}" for detail in [*tabs, *details]), name]
