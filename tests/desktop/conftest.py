import gc

import pytest
from PySide6.QtCore import QEvent

from choicescope_desktop import controller, start, theme, window, workspace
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
    def page(self):
        return self.window.pages[self.item]

    @property
    def form(self):
        return self.window.forms[self.item]

    @property
    def status(self):
        return self.page.status.message.text()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        self.until(lambda: not self.controller.tasks.busy)
        if isinstance(self.item, workspace.AnalysisItem) and self.item.outcome:
            self.until(lambda: self.page.tabs.currentWidget().settled)
        self.qtbot.wait(5)

    def type(self, name, text):
        editor = self.form.fields[name].editor
        editor.selectAll()
        self.qtbot.keyClicks(editor, text)


@pytest.fixture
def real(qtbot, qapp):
    """The window with the real catalogue."""
    theme.follow_system(qapp)
    gc.disable()  # as the application does: see `Collector`
    driver = Driver(qtbot)
    yield driver
    driver.window.close()
    driver.controller.tasks.join()
    driver.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def empty(monkeypatch, request):
    """The window with only the toy analysis."""
    for module in (controller, start, window, workspace):
        monkeypatch.setattr(module, "ENTRIES", (toy.ENTRY,))
    toy.may_finish.set()
    return request.getfixturevalue("real")


@pytest.fixture
def app(empty):
    """That window, showing the toy example."""
    empty.controller.open_example(toy.ENTRY, "toy")
    empty.settle()
    return empty
