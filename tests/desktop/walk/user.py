"""A user who does, at random, whatever the window offers. It knows no analysis and no menu."""

import random
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTabBar,
)

from choicescope.data.conditions import TESTS
from choicescope_desktop.form import Field
from choicescope_desktop.pages.exclusions import Exclusions
from desktop import toy

# Every number is small, so that no run is long.
TEXTS = ("0", "1", "2", "3", "7", "12", "0.5", "0.9", "-1", "0.2, 0.8", "0,5", "", " ", "age")
TEXTS += ("subject", "<b>&x", "1e999", "$\\frac{", "../a:b", "=1+1", "İı Æ 中")
KEYS = ("Up", "Down", "Left", "Right", "Home", "End", "PageDown", "Return", "Tab", "Delete")
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider, QTabBar)
CONTROLS += (QAbstractItemView, QGraphicsView)


def actions_in(menu):
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            yield action


def usable(parent, kinds):
    """What is on show in this window. `findChildren` would keep all that it finds in memory."""
    found = []
    for child in parent.children():
        inside = child.isWidgetType() and not child.isWindow()
        if inside and child.isVisible() and child.isEnabled():
            found += [child] * isinstance(child, kinds) + usable(child, kinds)
    return found


def every(kind):
    return [widget for widget in QApplication.allWidgets() if isinstance(widget, kind)]


def dialogs(window):
    others = (each for each in QApplication.topLevelWidgets() if each is not window)
    shown = [each for each in others if each.isVisible() and not isinstance(each, QMenu)]
    return sorted(shown, key=lambda each: each.windowTitle())


def pump(milliseconds=0):
    loop = QEventLoop()  # unlike QTest.qWait, it lets other threads run
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class User(ExitStack):
    """`writing` is the chance of going through with an export, which is slow."""

    def __init__(self, seed, folder, files, writing):
        super().__init__()
        self.random, self.folder, self.files = random.Random(seed), folder, files
        self.writing = writing
        self.window = None
        self.may_close = False
        self.gave_up = None  # the project of which the user last said "Don't save"
        for name, answer in {  # these would block until answered
            "getOpenFileName": lambda *_: (str(self.any_file()), ""),
            "getOpenFileNames": lambda *_: (list(map(str, self.some_files())), ""),
            "getSaveFileName": lambda *_: (self.target("saved.json"), ""),
            "getExistingDirectory": lambda *_: self.target(""),
        }.items():
            self.enter_context(mock.patch.object(QFileDialog, name, answer))
        self.enter_context(mock.patch.object(QDesktopServices, "openUrl", lambda _: True))

    def any_file(self):
        projects = sorted(self.folder.glob("*.choicescope"))
        return self.random.choice(self.random.choice([projects or self.files, self.files]))

    def some_files(self):
        return [self.any_file() for _ in range(self.random.choice([1, 1, 1, 2]))]

    def target(self, name):
        return str(self.folder / name) if self.random.random() < self.writing else ""

    def step(self):
        """Do one thing, and say what."""
        if modal := QApplication.activeModalWidget():
            return self.answer(modal)
        others = dialogs(self.window)
        if others and self.random.random() < 0.8:
            return self.answer(others[-1])
        ways = {self.menu: 22, self.everyday: 18, self.poke: 30, self.setting: 14, self.choose: 8}
        ways |= {self.exclude: 4, self.drop: 3, self.hold: 3, self.resize: 1, self.browse: 14}
        while not (done := self.random.choices(list(ways), list(ways.values()))[0]()):
            pass  # there was nothing of that sort to do
        return done

    def answer(self, dialog):
        if isinstance(dialog, QMessageBox):
            button = self.random.choice(dialog.buttons())
            if (text := button.text()) == "Don't save":
                self.gave_up = self.window.controller.project
            button.click()
            return f"answer {text}"
        if isinstance(dialog, QFileDialog):
            return self.name_a_file(dialog)
        chance = self.random.random()
        going_on = [each for each in usable(dialog, QPushButton) if each.isDefault()]
        if chance < (0.07 if isinstance(dialog, QDialog) else 0.3):  # Help has less to it
            dialog.close()
            return f"close {type(dialog).__name__}"
        if chance < 0.4 and going_on and isinstance(dialog, QDialog):
            return self.use(going_on[0])
        return self.poke(dialog) or "nothing"

    def name_a_file(self, dialog):
        project = dialog.defaultSuffix() == "choicescope"
        if self.random.random() > (0.9 if project else self.writing):
            dialog.reject()
            return "reject a file dialog"
        path = self.folder / self.random.choice(["one", "Ærø [2] & ı", "no folder/three"])
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.folder
        elif dialog.defaultSuffix():
            path = Path(f"{path}.{dialog.defaultSuffix()}")
        # Past the dialog's own questions, which would block.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        QDialog.accept(dialog)
        return f"name the file {path.name}"

    def menu(self, menu=None):
        menu = menu or self.window.menuBar()
        if not (actions := list(actions_in(menu))):
            return None
        action = self.random.choice(actions)
        if inner := next((m for m in every(QMenu) if m.menuAction() is action), None):
            inner.aboutToShow.emit()
            return self.menu(inner)
        return self.trigger(action)

    def everyday(self):
        menus = self.window.menus
        often = [menus.run, menus.run, menus.cancel, menus.cancel, menus.undo, menus.undo]
        often += [menus.redo, menus.save, menus.duplicate, menus.remove, menus.run_due]
        if self.random.random() < 0.15:
            return self.menu(menus.add)
        return self.trigger(self.random.choice(often))

    def trigger(self, action):
        text = action.text().replace("&", "")
        if action.isEnabled() and (self.may_close or text != "Quit"):
            action.trigger()
            return f"menu {text}"
        return None

    def poke(self, parent=None):
        """A kind first, or buttons would crowd out the one slider."""
        found = usable(parent or self.window, CONTROLS)
        kinds = [kind for kind in CONTROLS if any(isinstance(each, kind) for each in found)]
        if not kinds:
            return None
        kind = self.random.choice(kinds)
        return self.use(self.random.choice([each for each in found if isinstance(each, kind)]))

    def use(self, widget):
        pick = self.random.choice
        what = f"{type(widget).__name__} {widget.accessibleName()}"
        widget.setFocus()
        if isinstance(widget, QPushButton) and widget.menu():
            return self.menu(widget.menu())
        if isinstance(widget, QAbstractButton):
            what += widget.text()
            widget.click()
        elif isinstance(widget, QComboBox | QTabBar):
            places = range(widget.count())
            if isinstance(widget, QTabBar):
                places = list(filter(widget.isTabVisible, places))
            widget.setCurrentIndex(place := pick(places or [-1]))
            what += f" {place}"
        elif isinstance(widget, QSlider):
            for _ in range(3):
                widget.setValue(self.random.randint(widget.minimum(), widget.maximum()))
        elif isinstance(widget, QLineEdit | QPlainTextEdit):
            widget.selectAll()
            text = pick(TEXTS)
            (widget.insert if isinstance(widget, QLineEdit) else widget.insertPlainText)(text)
            what += f" {text!r}"
        else:
            self.click_in(widget)
        return what

    def click_in(self, view):
        area = view.viewport()
        place = QPoint(*(self.random.randint(0, side) for side in area.size().toTuple()))
        QTest.mouseClick(area, Qt.MouseButton.LeftButton, pos=place)
        if isinstance(view, QAbstractItemView) and not isinstance(view, QHeaderView):
            QTest.keyClick(view, Qt.Key[f"Key_{self.random.choice(KEYS)}"])

    def setting(self):
        if fields := usable(self.window, Field):
            done = self.use(self.random.choice(fields).editor)
            if self.random.random() < 0.3:  # or mistyped text would block most runs
                self.window.forms[self.window.item].reset.click()
            return f"setting {done}"
        return None

    def browse(self):
        """Open a view, and move its sliders and pickers."""
        page = self.window.pages.get(self.window.item)
        views = getattr(page, "views", ())
        if not (views := [x for x in views if page.tabs.isTabVisible(page.tabs.indexOf(x))]):
            return None
        page.tabs.setCurrentWidget(view := self.random.choice(views))
        return f"browse {[self.use(each) for each in usable(view, (QSlider, QComboBox))]}"

    def choose(self):
        project = self.window.controller.project
        if items := [*project.data_sets, *project.analyses]:
            self.window.tree.choose(item := self.random.choice(items))
            return f"choose {item.name}"
        return None

    def exclude(self):
        if not (sources := self.window.controller.project.data_sets):
            return None
        self.window.tree.choose(source := self.random.choice(sources))
        (box,) = usable(self.window, Exclusions)
        pump(20)
        subject = self.random.choice(source.whole.subjects)
        column, test, value = self.random.choice(
            [("subject", "is", subject), ("subject", self.random.choice(TESTS), subject)]
        )
        box.condition.column.setEditText(column)
        box.condition.test.setCurrentText(test)
        box.condition.values.setEditText(value)
        box.add.click()
        return f"exclude {column} {test} {value}"

    def drop(self):
        self.window.files.open(paths := self.some_files())
        return f"drop {[path.name for path in paths]}"

    def hold(self):
        """Keep the toy's runs unfinished, so that the next steps fall during a job."""
        held = toy.may_finish.is_set()
        (toy.may_finish.clear if held else toy.may_finish.set)()
        return "hold" if held else "release"

    def resize(self):
        self.window.resize(*self.random.choice([(1366, 736), (910, 512), (1900, 1000)]))
        return "resize"
