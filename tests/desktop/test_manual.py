"""Help in the window: F1, links, search and history."""

import importlib
import pkgutil
import re
import subprocess
import sys
from itertools import pairwise

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QMenu

import choicescope_desktop
from choicescope import BudgetSimulationSettings, read_data, simulate_budgets
from choicescope.analyses.catalogue import CATALOGUE, ENTRIES
from choicescope_desktop import theme
from choicescope_desktop.manual import pages
from choicescope_desktop.manual.window import ManualWindow
from choicescope_desktop.wizard.dialog import TITLES, ImportWizard
from manual.blocks import PAGES, PATHS


@pytest.fixture
def manual(qtbot, qapp):
    theme.follow_system(qapp)
    window = ManualWindow()
    qtbot.addWidget(window)
    window.show()
    window.go(pages.CONTENTS)
    activate(qtbot, window)
    return window


def activate(qtbot, window):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)


def top_line(manual):
    return manual.reader.document().findBlock(manual.reader.position).text()


def click_link(qtbot, manual, words):
    reader = manual.reader
    cursor = reader.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 2)
    reader.setTextCursor(cursor)
    place = reader.cursorRect(cursor).center()
    assert reader.anchorAt(place)
    qtbot.mouseClick(reader.viewport(), Qt.MouseButton.LeftButton, pos=place)


def press_f1(qtbot, screen):
    activate(qtbot, screen)
    qtbot.keyClick(QApplication.focusWidget() or screen, Qt.Key.Key_F1)
    shown = [x for x in QApplication.topLevelWidgets() if isinstance(x, ManualWindow)]
    (manual,) = [each for each in shown if each.isVisible()]
    return manual


def dialogs():
    for module in pkgutil.walk_packages(choicescope_desktop.__path__, "choicescope_desktop."):
        for kind in vars(importlib.import_module(module.name)).values():
            own = isinstance(kind, type) and kind.__module__ == module.name
            if own and issubclass(kind, QDialog) and not kind.__subclasses__():
                yield kind.__name__


def test_every_analysis_kind_of_data_and_dialog_has_a_page_and_no_label_is_stale():
    needed = {f"analysis {entry.command}" for entry in ENTRIES}
    needed |= {f"data {kind}" for entry in ENTRIES for kind in entry.kinds if kind}
    needed |= {f"screen {name}" for name in ("StartPage", "ComparePage", *dialogs())}
    needed |= {f"screen ImportWizard / {at}. {title}" for at, title in enumerate(TITLES, start=1)}
    possible = {
        f"analysis {entry.command} / {detail}".upper()
        for entry in ENTRIES
        for detail in (*entry.kinds, *(view.title for view in entry.load().views))
    }
    declared = pages.read(pages.CONTENTS).references.keys()
    assert declared - possible == {topic.upper() for topic in needed}


def test_f1_follows_what_is_on_screen(real, qtbot):
    assert press_f1(qtbot, real.window).reader.name == "projects.md"
    design = BudgetSimulationSettings(subjects=5)
    data = real.controller.add_data(read_data(simulate_budgets(design).table("choices")), False)
    assert top_line(press_f1(qtbot, real.window)) == "Budgets"
    real.controller.add_analysis(CATALOGUE["orum"], data)
    real.settle()
    assert top_line(press_f1(qtbot, real.window)) == "Ordered random utility"
    real.page.tabs.setCurrentWidget(real.page.views[0])
    assert top_line(press_f1(qtbot, real.window)) == "The graph"


def test_an_analysis_with_no_page_gets_the_contents(app, qtbot):
    assert press_f1(qtbot, app.window).reader.name == pages.CONTENTS


def test_f1_follows_the_wizards_steps(empty, qtbot):
    wizard = ImportWizard(empty.window, empty.controller.tasks)
    wizard.show()
    for step in range(3):
        wizard.go(step)
        assert top_line(press_f1(qtbot, wizard)) == wizard.steps.tabText(step)
    wizard.reject()


def test_a_modal_dialog_owns_its_help_and_keeps_its_keys(empty, qtbot):
    dialog = QDialog(empty.window, modal=True)
    QLineEdit(dialog)
    dialog.show()
    manual = press_f1(qtbot, dialog)
    assert manual.parent() is dialog
    activate(qtbot, manual)
    qtbot.keyClick(manual.reader, Qt.Key.Key_Escape)
    assert dialog.isVisible() and not manual.isVisible()
    dialog.reject()


def test_links_anchors_back_and_forward(manual, qtbot):
    assert not manual.back.isEnabled()
    manual.go("departures.md#ordered-random-utility")
    assert top_line(manual) == "Ordered random utility"
    assert manual.contents.currentItem().text(0) == "Departures from the papers"
    click_link(qtbot, manual, "the least")
    assert (manual.reader.name, top_line(manual)) == ("orum.md", "The exact rule")
    qtbot.keyClick(manual.reader, Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert (manual.reader.name, top_line(manual)) == ("departures.md", "Ordered random utility")
    manual.forward.click()
    assert top_line(manual) == "The exact rule" and not manual.forward.isEnabled()


def test_every_page_is_laid_out_with_its_anchors(manual):
    for name in pages.names():
        manual.go(name)
        document, anchors = manual.reader.document(), set()
        for number in range(document.blockCount()):
            formats = document.findBlockByNumber(number).textFormats()
            anchors.update(x for each in formats for x in each.format.anchorNames())
        assert {f"{name}#{x}" for x in anchors} == {x.place for x in pages.read(name).sections}
        if name.startswith("tutorial"):  # a wide table may scroll, and a picture may not
            assert manual.reader.horizontalScrollBar().maximum() == 0


def test_tab_and_enter_follow_a_link(manual, qtbot):
    manual.reader.setFocus()
    qtbot.keyClick(manual.reader, Qt.Key.Key_Tab)
    qtbot.keyClick(manual.reader, Qt.Key.Key_Return)
    assert manual.reader.name == "tutorial-welfare.md"


def test_larger_text(manual, qtbot):
    before = manual.reader.document().defaultFont().pointSizeF()
    qtbot.keyClick(manual.reader, Qt.Key.Key_Plus, Qt.KeyboardModifier.ControlModifier)
    manual.go("data.md")
    assert manual.reader.document().defaultFont().pointSizeF() == before + 1


def test_search_by_keyboard(manual, qtbot):
    qtbot.keyClick(manual.reader, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(QApplication.focusWidget(), "zero prizes")
    qtbot.keyClick(manual.query, Qt.Key.Key_Return)
    assert top_line(manual) == "Zero prizes" and manual.hits.hasFocus()
    marked = {mark.cursor.selectedText().lower() for mark in manual.reader.extraSelections()}
    assert marked == {"zero", "prizes"}
    qtbot.keyClick(manual.hits, Qt.Key.Key_Down)
    assert manual.reader.name == manual.hits.hits[1].place.partition("#")[0]
    qtbot.keyClick(manual.hits, Qt.Key.Key_Escape)
    assert manual.contents.isVisible() and not manual.reader.extraSelections()


def test_only_a_click_on_a_web_link_leaves_the_manual(manual, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    manual.go("building.md")
    assert opened == []
    manual.reader.anchorClicked.emit(QUrl("https://mamba.readthedocs.io/"))
    manual.reader.anchorClicked.emit(QUrl.fromLocalFile(tmp_path))
    assert [url.scheme() for url in opened] == ["https"] and manual.reader.name == "building.md"
    manual.grab().save(str(tmp_path / "outside.png"))
    assert manual.reader.loadResource(2, QUrl.fromLocalFile(tmp_path / "outside.png")).isNull()
    picture = manual.reader.loadResource(2, QUrl("images/window.png"))
    assert 0 < picture.deviceIndependentSize().width() < manual.reader.viewport().width()


def test_a_new_theme_or_width_keeps_the_place(manual, qtbot, qapp):
    def link_colour():
        cursor = manual.reader.document().find("Import your own data")
        return QTextCursor(cursor).charFormat().foreground().color().name()

    manual.go("tutorial-welfare.md#3-look-at-one-subject")
    manual.resize(800, 600)
    theme.apply(qapp, theme.DARK)
    try:
        qtbot.waitUntil(lambda: link_colour() == theme.DARK.accent)
        assert top_line(manual) == "3. Look at one subject"
    finally:
        theme.apply(qapp, theme.LIGHT)


def test_the_menu_items_that_the_manual_names_exist(real):
    def words(text):
        return text.replace("&", "").rstrip("…")

    menus = real.window.menuBar().findChildren(QMenu)
    items = {(words(menu.title()), words(x.text())) for menu in menus for x in menu.actions()}
    for name in PAGES:
        text = " ".join(PATHS[name].read_text("utf-8").split())
        for path in re.findall(r"\*\*((?:File|Edit|Analysis|View|Help) > [^*]+)\*\*", text):
            steps = [words(step) for step in path.split(" > ")]
            assert set(pairwise(steps)) <= items, (name, path)


def test_the_start_loads_none_of_it():
    code = "import sys, choicescope_desktop.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"markdown_it", "choicescope_desktop.manual.pages"} & set(loaded)
