import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from choicescope_desktop import theme
from choicescope_desktop.exporting.table import spreadsheet_text
from choicescope_desktop.pages.table import sorted_rows


def test_numbers_sort_by_size_ids_naturally_and_blanks_last():
    numbers = pd.Series([10, np.nan, -np.inf, 9.5])
    ids = pd.Series(["s10", None, "S9", "s100"])
    assert list(sorted_rows(numbers, False)) == [2, 3, 0, 1]
    assert list(sorted_rows(numbers, True)) == [0, 3, 2, 1]
    assert list(sorted_rows(ids, False)) == [2, 0, 3, 1]
    assert list(sorted_rows(ids, True)) == [3, 0, 2, 1]


def test_copied_text_is_exact_inert_and_in_the_locale():
    frame = pd.DataFrame({"id": ["=1+1", "a\tb", "1.5"], "x": [-1 / 3, np.nan, 1e-20]})
    assert spreadsheet_text(frame, ["@id", "x"], ",").split("\n") == [
        "'@id\tx",
        "'=1+1\t-0,3333333333333333",
        '"a\tb"\t',
        "1.5\t1e-20",
        "",
    ]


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
