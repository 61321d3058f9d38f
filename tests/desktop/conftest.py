import gc

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QMessageBox

from choicescope.analyses.catalogue import CATALOGUE
from choicescope.project import items
from choicescope_desktop import controller, menus, start, theme, window
from desktop import toy


class Driver:
    """A window, and the waiting that using it takes."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = window.Window()
        self.controller = self.window.controller
        self.window.resize(1366, 736)
        self.window.show()
        qtbot.waitExposed(self.window)

    @property
    def item(self):
        return self.window.item

    @property
    def live(self):
        return self.window.live

    @property
    def project(self):
        return self.controller.project

    @property
    def menus(self):
        return self.window.menus

    @property
    def page(self):
        return self.window.pages[self.item]

    @property
    def form(self):
        form = self.window.forms[self.item]
        self.until(lambda: form.settled)
        return form

    @property
    def status(self):
        return self.page.status.message.text()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        self.until(lambda: not self.controller.tasks.busy or not self.window.isVisible())
        if self.live and self.live.outcome and self.window.isVisible():
            self.until(lambda: self.page.tabs.currentWidget().settled)
        self.qtbot.wait(5)

    def type(self, name, text):
        editor = self.form.fields[name].editor
        editor.selectAll()
        self.qtbot.keyClicks(editor, text)

    def shown(self, kind):
        return next((each for each in self.window.findChildren(kind) if each.isVisible()), None)

    def answer(self, words):
        """Press a button of the question on show, and return the question."""
        self.until(lambda: self.shown(QMessageBox))
        box = self.shown(QMessageBox)
        question = box.text()
        next(button for button in box.buttons() if button.text() == words).click()
        return question

    def close(self):
        self.window.close()
        if self.window.isVisible():
            self.answer("Don't save")
        self.controller.tasks.join()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """In place of the user's own folder."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CHOICESCOPE_HOME", str(folder))
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):  # Qt's file dialogs
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(folder))
    return folder


@pytest.fixture
def start_window(qtbot, qapp, home):
    theme.follow_system(qapp)
    gc.disable()  # as the application does: see `Collector`
    drivers = []

    def start_window():
        drivers.append(Driver(qtbot))
        return drivers[-1]

    yield start_window
    for driver in drivers:
        driver.close()
        driver.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def real(start_window):
    """The window with the real catalogue."""
    return start_window()


@pytest.fixture
def empty(monkeypatch, request):
    """The window with only the toy analysis."""
    for module in (controller, start, menus, items):
        monkeypatch.setattr(module, "ENTRIES", (toy.ENTRY,))
    monkeypatch.setitem(CATALOGUE, "toy", toy.ENTRY)
    toy.may_finish.set()
    return request.getfixturevalue("real")


@pytest.fixture
def app(empty):
    """That window, showing the toy example."""
    empty.controller.open_example(toy.ENTRY, "toy")
    empty.settle()
    return empty
