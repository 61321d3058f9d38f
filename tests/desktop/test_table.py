import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from choicescope_desktop import theme
from choicescope_desktop.memory import wants_stars
from choicescope_desktop.pages.table import sorted_rows


def test_numbers_sort_by_size_ids_naturally_and_blanks_last():
    numbers = pd.Series([10, np.nan, -np.inf, 9.5])
    ids = pd.Series(["s10", None, "S9", "s100"])
    assert list(sorted_rows(numbers, False)) == [2, 3, 0, 1]
    assert list(sorted_rows(numbers, True)) == [0, 3, 2, 1]
    assert list(sorted_rows(ids, False)) == [2, 0, 3, 1]
    assert list(sorted_rows(ids, True)) == [3, 0, 2, 1]


def test_a_sorted_table_copies_and_selects_what_it_shows(app, qtbot):
    app.type("scale", "1")
    app.form.run.click()
    app.settle()
    view = app.page.overview.tables["costs"]
    header = view.grid.horizontalHeader()
    for _ in range(2):
        place = QPoint(header.sectionPosition(1) + 20, 5)
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert view.model.headerData(1, Qt.Orientation.Horizontal) == "Cost (DKK) ▾"
    view.grid.selectRow(1)
    qtbot.keyClick(view.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    assert QApplication.clipboard().text() == f"subject\tCost (DKK)\n<b>x</b>\t{25 / 3!r}\n"
    view.copy.click()
    app.settle()
    assert QApplication.clipboard().text().split("\n")[1] == "'=SUM(A1)\t12.0"

    cell = view.grid.visualRect(view.model.index(2, 1)).center()
    qtbot.mouseClick(view.grid.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert app.live.picked == {"subject": "10"}
    assert app.page.tabs.currentWidget().view.title == "Subject"
    corner = view.grid.visualRect(view.model.index(2, 0)).topRight() + QPoint(-2, 2)
    assert view.grid.viewport().grab().toImage().pixelColor(corner).name() == theme.current().picked


def choose(app, view, words):
    view.more.click()
    menu = app.shown(QMenu)
    next(action for action in menu.actions() if action.text() == words).trigger()
    menu.close()
    app.settle()


def test_a_table_is_copied_for_word_or_as_latex(app):
    view, clipboard = app.page.overview.tables["costs"], QApplication.clipboard()
    choose(app, view, "Copy for Word")
    assert "&lt;b&gt;x&lt;/b&gt;" in clipboard.mimeData().html()
    assert clipboard.text().startswith("subject\tCost (DKK)\n")
    choose(app, view, "Copy as LaTeX")
    assert r"$<$b$>$x$<$/b$>$ & 25.0 \\" in clipboard.text()
    choose(app, view, "Copy for a spreadsheet")
    assert not clipboard.mimeData().hasHtml()  # which a spreadsheet would prefer

    app.type("scale", "2")
    choose(app, view, "Copy as LaTeX")
    assert r"\caption{Out of date: Costs}" in clipboard.text()


def test_the_menu_remembers_whether_stars_are_wanted(app):
    for wanted in (False, True):
        choose(app, app.page.overview.tables["costs"], "Significance stars in all exports")
        assert wants_stars() == wanted


def test_a_table_is_saved_in_the_chosen_format(app, tmp_path):
    app.controller.folder = str(tmp_path)
    choose(app, app.page.overview.tables["costs"], "Save table…")
    dialog = app.shown(QFileDialog)
    dialog.filterSelected.emit("Stata (*.dta)")
    dialog.accept()
    app.settle()
    assert pd.read_stata(tmp_path / "costs.dta").equals(app.item.result.table("costs"))
