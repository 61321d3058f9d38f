"""Every screen by keyboard alone, and as a screen reader meets it."""

import re
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QRadioButton,
    QTabBar,
    QWidget,
)

from desktop import toy


def press(keys):
    QTest.keySequence(QApplication.focusWidget(), keys)


def name_of(widget):
    if isinstance(widget, QComboBox):  # on Linux, Qt gives its value as its name
        return widget.accessibleName()
    if isinstance(widget, QTabBar):
        return widget.tabText(widget.currentIndex())
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def activate(app, window):
    window.activateWindow()
    app.until(window.isActiveWindow)


def tour(window):
    """Press Tab until it comes round. Returns what is wrong, and the stops' names."""
    stops, faults = [], []
    QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
    while (widget := window.focusWidget()) not in stops:
        stops.append(widget)
        what = f"{type(widget).__name__} {name_of(widget)!r}"
        if widget.visibleRegion().isEmpty():
            faults.append(f"{what} is out of sight")
        focused = widget.grab().toImage()
        QTest.keyClick(widget, Qt.Key.Key_Tab)
        if window.focusWidget() is widget:
            faults.append(f"{what} is a trap")
        elif focused == widget.grab().toImage():
            faults.append(f"{what} does not show its focus")
        if not name_of(widget):
            faults.append(f"{what} has no name")
    for widget in window.findChildren(QWidget):
        control = isinstance(widget, QAbstractButton | QComboBox | QLineEdit | QTabBar)
        inner = isinstance(widget, QRadioButton) or isinstance(widget.parent(), QComboBox)
        tabbed = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        usable = widget.isVisible() and widget.isEnabled() and widget.window() is window
        if control and tabbed and usable and not inner and widget not in stops:
            faults.append(f"{type(widget).__name__} {name_of(widget)!r} is never reached")
    return faults, [name_of(widget) for widget in stops]


def tab_to(window, name):
    for _ in range(80):
        if name_of(window.focusWidget()) == name:
            return
        press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


def in_order(names, *wanted):
    start = names.index(wanted[0])
    return [name for name in names[start:] + names[:start] if name in wanted] == list(wanted)


def test_no_two_actions_share_a_key(real):
    for menu in (real.window.menuBar(), *real.window.findChildren(QMenu)):
        texts = [action.text().replace("&&", "").lower() for action in menu.actions()]
        letters = Counter(letter for text in texts for letter in re.findall("&(.)", text))
        assert all(count == 1 for count in letters.values()), texts
    actions = real.window.findChildren(QAction)
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []


def test_tab_goes_through_the_window_from_left_to_right(app):
    activate(app, app.window)
    assert app.form.settled
    faults, names = tour(app.window)
    assert not faults
    assert in_order(names, "Project", "Add analysis", "Export…", "Costs", "Scale", "Notes", "Run")
    for tab in app.page.views[:2]:
        app.page.tabs.setCurrentWidget(tab)
        app.settle()
        faults, names = tour(app.window)
        assert not faults
        assert in_order(names, "Project", "Export…", "Scale") and tab.view.title in names
    for item in (app.item.source, None):
        app.window.tree.choose(item)
        app.settle()
        app.qtbot.wait(150)
        assert not tour(app.window)[0]


def test_from_import_to_export_by_keyboard(empty, tmp_path, monkeypatch):
    frame = toy.choices().rename(columns={"subject": "who"})
    frame.to_csv(path := tmp_path / "raw.csv", index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    activate(empty, empty.window)
    press("Ctrl+I")
    empty.until(lambda: empty.window.files.importer.wizards)
    (wizard,) = empty.window.files.importer.wizards
    for page in range(5):
        activate(empty, wizard)
        if page == 2:
            wizard.rows.add_design("")
        empty.until(lambda: wizard.settled)
        faults, names = tour(wizard)
        assert not faults and wizard.page == page
        if page == 2:
            tab_to(wizard, "Remove")
            press("Space")
            empty.until(lambda: wizard.settled)
        if page == 3:
            assert in_order(names, "Subject", "Left prize 1", "Choice", "Currency", "Next")
            tab_to(wizard, "Subject")
            QTest.keyClicks(wizard.focusWidget(), "who")
            wizard.focusWidget().completer().popup().hide()
            empty.until(lambda: wizard.settled)
        tab_to(wizard, "Import" if page == 4 else "Next")
        press("Return")
    empty.settle()
    activate(empty, empty.window)
    tab_to(empty.window, "Toy")
    press("Return")
    empty.settle()
    press("Ctrl+3")
    press("Ctrl+A")
    QTest.keyClicks(empty.window.focusWidget(), "2")
    press("Return")
    empty.settle()
    assert empty.live.current and empty.item.inputs.settings.scale == 2
    tab_to(empty.window, "Export…")
    press("Return")
    empty.settle()
    assert list(tmp_path.glob("*/costs.csv"))
