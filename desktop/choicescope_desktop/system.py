"""Fitting in with the operating system: Finder's open event, and a Mac's keys."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QAction, QFileOpenEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from choicescope_desktop.widgets import delay


class Application(QApplication):
    """macOS names files in events to the application, one each, and not as arguments.

    They are gathered for a moment, so that several dropped together open together.
    """

    opened = Signal(list)

    def __init__(self, paths: list[Path]) -> None:
        super().__init__(sys.argv)  # all of them, or macOS would name their files again
        self._paths = list(paths)
        self._timer = delay(self, 100)
        self._timer.timeout.connect(lambda: self.opened.emit(self.take_paths()))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        self._paths.append(Path(event.file()))
        self._timer.start()
        return True

    def take_paths(self) -> list[Path]:
        self._timer.stop()
        paths, self._paths = self._paths, []
        return paths


def add_mac_keys(window: QMainWindow, remove: QAction) -> None:
    """Qt moves the menu bar to the top of the screen and reads Ctrl as ⌘. This adds the rest."""
    menu = QMenu("Window", window)
    menu.addAction("Minimise", QKeySequence("Ctrl+M"), window.showMinimized)
    menu.addAction("Close", QKeySequence("Ctrl+W"), window.close)
    window.menuBar().insertMenu(window.menuBar().actions()[-1], menu)
    # A MacBook has no forward Delete key.
    remove.setShortcuts([QKeySequence("Ctrl+Backspace"), *remove.shortcuts()])
