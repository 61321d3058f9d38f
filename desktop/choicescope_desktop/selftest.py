"""The window's part of `choicescope self-test`: open the first example, and report on it."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from choicescope.analyses.catalogue import ENTRIES
from choicescope_desktop.start import icon
from choicescope_desktop.window import Window

PICTURE = "images/window.png"


class SelfTest(QObject):
    """Leaves window.json and two pictures in the folder, and ends the application."""

    def __init__(self, window: Window, folder: Path) -> None:
        super().__init__(window)
        self._window, self._folder = window, folder
        self._times: dict[str, float] = {}
        self._problems: list[str] = []
        self._faults = BufferingHandler(capacity=10**6)
        logging.getLogger(__package__).addHandler(self._faults)
        window.controller.failed.connect(self._problems.append)
        self._steps = self._script()
        self._awaited: Callable[[], object] | None = next(self._steps)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._timer.start(20)

    def _script(self) -> Iterator[Callable[[], object]]:
        """Each yield is what to wait for."""
        window, controller = self._window, self._window.controller
        yield lambda: window.windowHandle().isExposed()
        window.repaint()
        self._times["start page"] = time.time()
        entry = next(entry for entry in ENTRIES if entry.examples)
        controller.open_example(entry, next(iter(entry.examples)))
        yield lambda: window.item in window.pages
        page: Any = window.item and window.pages[window.item]
        yield lambda: page.overview.ready
        window.repaint()
        self._times["first result"] = time.time()
        yield lambda: window.live and window.live.finished and page.overview.settled
        self._times["final result"] = time.time()
        yield lambda: not controller.tasks.busy
        self._picture("window.png")
        for tab in page.views:
            if page.tabs.isTabVisible(page.tabs.indexOf(tab)):
                page.tabs.setCurrentWidget(tab)
                yield lambda: page.tabs.currentWidget().settled
        window.tree.choose(None)
        yield window.start.isVisible
        self._picture("start.png")
        manual = window.menus.help.show("tutorial-welfare.md").reader
        if manual.name != "tutorial-welfare.md" or manual.loadResource(2, PICTURE).isNull():
            self._problems.append("The manual's pages or pictures are missing.")
        if icon().pixmap(64).isNull():
            self._problems.append("The icon cannot be drawn: Qt's SVG plugin is missing.")

    def _picture(self, name: str) -> None:
        if not self._window.grab().save(str(self._folder / name)):
            self._problems.append(f"{name} could not be saved.")

    def _advance(self) -> None:
        if (live := self._window.live) and live.problem:
            self._problems.append(live.problem)
        if self._problems or self._faults.buffer or not self._awaited:
            self._finish()
        elif self._awaited():
            self._awaited = next(self._steps, None)

    def _finish(self) -> None:
        self._timer.stop()
        self._window.controller.close()
        QApplication.exit()  # not by closing the window, which would ask about saving
        problems = [*self._problems, *map(self._faults.format, self._faults.buffer)]
        report = {"platform": QApplication.platformName(), "times": self._times}
        text = json.dumps(report | {"problems": problems})
        (self._folder / "window.json").write_text(text, "utf-8")
