"""A seeded random walk through the window. Threads make its course vary a little each time."""

import logging
import sys
import time
from collections import Counter, deque
from unittest import mock

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from choicescope.importing.recipes import Recipe
from choicescope.project import Project
from choicescope_desktop import recovery
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.tasks import Collector
from choicescope_desktop.window import Window
from desktop import toy
from desktop.walk import checks
from desktop.walk.user import User, dialogs, every, pump, usable

PATIENCE = 300  # seconds, after which work that has not ended counts as a hang


def write_files(folder):
    """Tidy, raw, faulty and missing data, a recipe, and a broken project."""
    frame = toy.choices()
    frame.to_csv(folder / "tidy.csv", index=False)
    frame.rename(columns={"subject": "id"}).to_csv(folder / "raw.csv", index=False, sep=";")
    frame.assign(Lp1=0.7).to_csv(folder / "faulty.csv", index=False)
    columns = {name: name for name in frame.columns[1:-1]}
    Recipe("lotteries", {"subject": "id", **columns}).save(folder / "raw.json")
    (folder / "broken.choicescope").write_bytes(b"PK\3\4")
    QApplication.clipboard().setText(frame.to_csv(sep="\t", index=False))
    return [*sorted(folder.iterdir()), folder / "tidy.csv", folder / "missing.csv"]


class Walk(User):
    def __init__(self, seed, folder, more_files=(), writing=0.3):
        (folder / "given").mkdir()
        super().__init__(seed, folder, [*write_files(folder / "given"), *more_files], writing)
        self.faults, self.trail, self.done = [], deque(maxlen=25), Counter()
        handler, logger = logging.Handler(), logging.getLogger("choicescope_desktop")
        handler.emit = lambda record: self.note(record.exc_info[1])
        logger.addHandler(handler)
        self.callback(logger.removeHandler, handler)
        self.enter_context(mock.patch.object(sys, "excepthook", lambda _, e, __: self.note(e)))
        self.enter_context(mock.patch.object(recovery, "DELAY", 300))
        self.callback(qInstallMessageHandler, qInstallMessageHandler(self.hear))
        self.callback(sys.setswitchinterval, sys.getswitchinterval())
        self.callback(self.shut)
        self.open()

    def note(self, error):
        if str(error) != "oops":  # the toy's, when it is set to crash
            self.faults.append(error)

    def hear(self, _kind, _context, text):
        if "This plugin does not support" not in text:  # said where there is no screen
            self.faults.append(AssertionError(f"Qt says: {text}"))

    def open(self):
        self.window = Window()
        Collector(self.window.controller.tasks)
        self.window.show()
        self.project = self.window.controller.project
        self.window.controller.restructured.connect(self.follow_project)
        self.window.files.start([])

    def follow_project(self):
        if self.project is not self.window.controller.project:
            self.check_nothing_is_lost()
            self.project = self.window.controller.project

    def check_nothing_is_lost(self):
        assert not self.project.modified or self.project is self.gave_up, "work was lost"

    def shut(self):
        toy.may_finish.set()
        self.window.controller.close()
        self.window.controller.tasks.join()
        self.window.deleteLater()
        pump()

    def go(self, steps):
        try:
            for _ in range(steps):
                self.trail.append(self.step())
                self.done[self.trail[-1].split()[0]] += 1
                self.done["during a job"] += self.window.controller.tasks.busy
                pump(self.random.choice([0, 0, 0, 2, 10, 30]))
                if not self.window.isVisible():
                    self.check_nothing_is_lost()
                    self.shut()
                    self.open()
                    self.done["windows closed"] += 1
                checks.check_labels(self.window)
                if self.random.random() < 0.05:
                    self.rest()
                    self.done["fresh runs"] += checks.check_results(self.window)
                    if self.window.isVisible():
                        checks.check_at_rest(self.window)
                if self.faults:
                    raise self.faults.pop(0)
        except BaseException as error:
            error.add_note("The last steps:\n  " + "\n  ".join(self.trail))
            raise

    def rest(self):
        toy.may_finish.set()
        end = time.monotonic() + PATIENCE
        while self.window.isVisible() and (
            self.window.controller.tasks.busy
            or any(x.page is not None and not x.settled for x in usable(self.window, PageView))
        ):
            assert time.monotonic() < end, "work did not end"
            pump(15)

    def clear(self):
        """Put everything away, and count what the window still holds."""
        for _ in range(3):  # one answer can bring another question
            self.rest()
            for each in dialogs(self.window):
                each.close()
        self.gave_up = self.project
        self.window.files.clear_recent()
        self.window.controller.take(Project())
        self.gave_up = None
        self.rest()
        end = time.monotonic() + 10
        while every(PageView) and time.monotonic() < end:
            pump(20)  # pages are deleted a piece at a time
        return checks.census(self.window)
