"""Undo, the queue, what is out of date, and comparing."""

from dataclasses import replace

import pandas as pd
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from choicescope_desktop.exporting.figure import FigureDialog
from desktop import toy


def lead(page):
    return page.page.findings[0].text


def test_typing_is_one_step_and_undo_brings_back_the_result(app, qtbot):
    app.type("scale", "125")
    app.form.run.click()
    app.settle()
    assert app.menus.undo.text() == "&Undo change settings"
    app.window.activateWindow()
    app.form.fields["scale"].editor.setFocus()
    app.until(app.form.fields["scale"].editor.hasFocus)
    qtbot.keySequence(app.form.fields["scale"].editor, QKeySequence.StandardKey.Undo)
    assert app.form.fields["scale"].editor.text() == "3"
    assert app.live.current and lead(app.page.overview) == "Scale 3."
    app.menus.redo.trigger()
    assert app.live.current and lead(app.page.overview) == "Scale 125."


def test_rename_notes_duplicate_and_delete_are_undone_in_turn(app, qtbot):
    app.menus.rename.trigger()
    dialog = app.shown(QInputDialog)
    dialog.setTextValue("<b>Main</b> & more")
    dialog.accept()
    assert app.page.title.text() == app.window.tree.currentItem().text(0) == "<b>Main</b> & more"
    qtbot.keyClicks(app.form.note, "For table 2")
    app.menus.duplicate.trigger()
    assert app.item.name.endswith("(2)") and app.live.current
    app.window.tree.choose(app.item.source)
    app.menus.remove.trigger()
    assert app.window.start.isVisible()
    app.menus.undo.trigger()
    assert [item.up_to_date for item in app.project.analyses] == [True, True]
    app.window.tree.choose(app.project.analyses[0])
    assert app.form.note.toPlainText() == "For table 2"
    for _ in range(3):
        app.menus.undo.trigger()
    assert (app.page.title.text(), app.form.note.toPlainText()) == ("Toy", "")
    app.menus.undo.trigger()
    assert not app.menus.undo.isEnabled() and not app.window.isWindowModified()


def test_changed_data_are_rerun_in_one_click_and_in_turn(app):
    app.menus.duplicate.trigger()
    source, lives = app.item.source, list(map(app.controller.live, app.project.analyses))
    assert not app.window.run_due.isVisible()
    app.controller.change_data(source, replace(source.data, right=1 - source.data.right))
    assert app.status.startswith("Out of date: the data have")
    toy.may_finish.clear()
    app.window.run_due.click()
    assert [live.state for live in lives] == ["running", "waiting"]
    assert app.status.startswith("Waiting") and not app.window.run_due.isVisible()
    app.controller.cancel(lives[0])
    app.until(lambda: lives[1].state == "running")
    toy.may_finish.set()
    app.settle()
    assert [live.current for live in lives] == [False, True]


def test_what_leaves_the_window_out_of_date_says_so(app, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    app.type("scale", "x")
    app.page.export.click()
    app.page.overview.tables["costs"].copy.click()
    app.settle()
    assert pd.read_csv(tmp_path / "Toy-data-Toy-out-of-date" / "costs.csv")["out_of_date"].all()
    assert QApplication.clipboard().text().startswith("subject\tCost (DKK)\tOut of date\n")
    app.page.overview.figures["all"].save.click()
    app.shown(FigureDialog).save.click()
    app.shown(QFileDialog).fileSelected.emit(str(tmp_path / "all.svg"))
    app.shown(QFileDialog).reject()
    app.settle()
    assert "Out of date: Spread" in (tmp_path / "all.svg").read_text("utf-8")


def test_two_results_stand_side_by_side(app):
    assert not app.menus.compare.isEnabled()
    app.menus.duplicate.trigger()
    app.type("scale", "4")
    app.form.run.click()
    app.settle()
    second = app.live
    app.menus.compare.aboutToShow.emit()
    app.menus.compare.actions()[0].trigger()
    compared = app.window.comparison
    app.until(lambda: all(page.settled for page in compared.pages))
    assert [lead(page) for page in compared.pages] == ["Scale 4.", "Scale 3."]
    assert [words.text() for words in compared.settings] == ["Scale: 4", "Scale: 3"]
    app.controller.edit(second, "scale", "5")
    assert [words.isVisible() for words in compared.warnings] == [True, False]
    app.controller.remove(second.item)
    assert app.window.comparison is None and app.item.name == "Toy"


def test_a_deleted_page_goes_a_part_at_a_time(app):
    page, gone = app.page, []
    parts = [*page.overview.figures.values(), *page.overview.tables.values()]
    for part in parts:
        part.destroyed.connect(lambda: gone.append("part"))
    page.destroyed.connect(lambda: gone.append("page"))
    app.menus.remove.trigger()
    assert not page.isVisible()
    app.until(lambda: "page" in gone)
    assert parts and gone == ["part"] * len(parts) + ["page"]
