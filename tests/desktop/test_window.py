import threading

import pytest
from PySide6.QtCore import QLocale, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox

from choicescope_desktop.exporting.figure import FigureDialog
from choicescope_desktop.plots.plot import Plot
from choicescope_desktop.start import Card
from choicescope_desktop.tasks import Latest
from desktop import toy

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def findings(page):
    return [label.text() for label in page.findings.findChildren(QLabel) if label.isVisible()]


def turn_wheel(widget):
    place = QPointF(widget.rect().center())
    down, phase = QPoint(0, -120), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(place, place, QPoint(), down, Qt.MouseButton.NoButton, PLAIN, phase, False)
    QApplication.sendEvent(widget, event)
    return event


def hold(app):
    """Start the example, and keep it at its partial result."""
    toy.may_finish.clear()
    app.controller.open_example(toy.ENTRY, "toy")
    app.until(lambda: app.live and app.live.outcome and app.page.overview.settled)


def test_one_click_shows_an_example(empty, qtbot):
    qtbot.mouseClick(empty.window.start.findChildren(Card)[2], LEFT)
    empty.settle()
    assert not empty.window.start.verticalScrollBar().maximum()
    assert findings(empty.page.overview) == ["Scale 3.", "<b>Beware</b>"]
    assert "1 missing choice" in empty.status
    assert [empty.page.tabs.isTabVisible(tab) for tab in range(4)] == [True, True, True, False]
    assert empty.window.minimumSizeHint().width() < 1000


def test_dropped_files_are_analysed_or_explained(empty, tmp_path):
    toy.choices().to_csv(tmp_path / "good.csv", index=False)
    toy.choices().assign(Rp1=0.3).to_csv(tmp_path / "bad.csv", index=False)
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("bad.csv", "good.csv")])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(99, 99), actions, mime, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(empty.window, event)
        assert event.dropAction() == Qt.DropAction.CopyAction
    empty.settle()
    assert findings(empty.page.overview)[0] == "Scale 1."
    (wizard,) = empty.window.files.importer.wizards
    empty.until(lambda: wizard.settled)
    assert wizard.preview.problems.isVisible()
    assert "sum to 0.8" in str(wizard.preview.listed[0])
    assert "bad.csv" in str(wizard.preview.listed[0])


def test_editing_marks_the_result_out_of_date_until_it_is_run(app, qtbot):
    QLocale.setDefault(QLocale("de_DE"))
    app.type("scale", "2.5")
    QLocale.setDefault(QLocale.system())
    assert app.status.startswith("Out of date")
    assert "out of date" in app.window.tree.currentItem().text(0)
    qtbot.keyClick(app.form.fields["scale"].editor, Qt.Key.Key_Return)
    app.settle()
    assert findings(app.page.overview)[0] == "Scale 2.5."
    assert app.page.export.isEnabled()
    app.form.reset.click()
    assert app.form.fields["scale"].editor.text() == "1"
    assert app.status.startswith("Out of date")


def test_the_form_follows_the_declaration(app):
    fields = app.form.fields
    app.type("scale", "1,5")
    assert "point for decimals" in fields["scale"].error.text()
    assert not app.form.run.isEnabled()
    assert fields["levels"].isVisible() and not fields["loud"].isVisible()
    assert not turn_wheel(fields["ending"].editor).isAccepted()
    assert app.live.text("ending") == "well"
    fields["ending"].editor.setCurrentIndex(1)
    app.form.more.click()
    assert fields["loud"].isVisible() and not fields["levels"].isVisible()
    fields["loud"].editor.click()
    app.type("scale", "2")
    assert app.item.inputs.settings == toy.ToySettings(scale=2, ending="refusal", loud=True)


@pytest.mark.parametrize(("place", "words"), [(1, "Too few choices."), (2, "ZeroDivisionError")])
def test_a_failed_run_says_why_in_place(app, place, words):
    app.form.fields["ending"].editor.setCurrentIndex(place)
    app.form.run.click()
    app.settle()
    assert words in app.status
    assert not app.page.export.isEnabled()


def test_a_run_that_ends_after_an_edit_is_out_of_date(empty):
    hold(empty)
    empty.type("seed", "5")
    assert "settings have changed" in empty.status
    toy.may_finish.set()
    empty.settle()
    assert empty.status.startswith("Out of date")


def test_cancel_keeps_the_partial_result_and_says_so(empty):
    hold(empty)
    empty.until(lambda: empty.status.startswith("Resampling"))
    empty.page.status.button.click()
    empty.settle()
    assert "unfinished" in empty.status
    assert not empty.menus.export.isEnabled()


def test_closing_or_removing_during_a_job_stops_it(empty):
    hold(empty)
    empty.page.tabs.setCurrentIndex(1)
    empty.menus.remove.trigger()
    empty.settle()
    assert empty.item.name == "Toy data"
    empty.menus.add.actions()[0].trigger()
    empty.until(lambda: empty.live and empty.live.outcome)
    threads = threading.active_count()
    empty.close()
    assert threading.active_count() == threads - 1


def test_place_tab_and_selection_survive_the_final_result(empty, qtbot):
    hold(empty)
    page = empty.page
    page.select("subject", "10")
    page.overview.verticalScrollBar().setValue(150)
    plot = page.overview.figures["all"].panels[0].plot
    page.tabs.setCurrentIndex(2)
    toy.may_finish.set()
    empty.settle()
    assert findings(page.tabs.currentWidget().page) == ["Subject 10."]
    page.tabs.setCurrentIndex(0)
    empty.settle()
    assert page.overview.verticalScrollBar().value() == 150
    assert page.overview.figures["all"].panels[0].plot is plot
    assert (len(plot.panel.marks), len(plot.rings.data)) == (2, 1)


def test_a_click_on_a_point_selects_that_subject_everywhere(app, qtbot):
    plot = app.page.overview.figures["all"].panels[0].plot
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.transform_of_data().map(QPoint(4, 16)))
    app.settle()
    assert findings(app.page.tabs.currentWidget().page) == ["Subject 10."]
    assert [tuple(xy) for xy in plot.rings.getData()] == [(4,), (16,)]
    assert list(app.page.overview.tables["costs"].model.lit) == [0, 0, 0, 1, 0, 0]
    assert not turn_wheel(plot.viewport()).isAccepted()


def test_the_picker_steps_and_searches(app, qtbot):
    app.page.tabs.setCurrentIndex(2)
    tab = app.page.tabs.currentWidget()
    picker = tab.controls["subject"]
    picker.next.click()
    assert app.live.picked == {"subject": "007"}
    for typed, shown in (("7", "7"), ("nobody", "7"), ("<b>x</b>", "<b>x</b>")):
        picker.box.lineEdit().selectAll()
        qtbot.keyClicks(picker.box, typed)
        qtbot.keyClick(picker.box, Qt.Key.Key_Return)
        app.settle()
        assert (picker.box.currentText(), findings(tab.page)) == (shown, [f"Subject {shown}."])


def test_the_slider_reuses_its_plots_and_ends_on_the_last_value(app, qtbot):
    app.page.tabs.setCurrentIndex(1)
    app.settle()
    tab = app.page.tabs.currentWidget()
    plots = [panel.plot for panel in tab.page.figures["graph"].panels]
    slider = tab.controls["quantile"]
    turn_wheel(slider.track)
    for _ in range(7):
        qtbot.keyClick(slider.track, Qt.Key.Key_Right)
    app.settle()
    assert (slider.value.text(), findings(tab.page)) == ("0.57", ["Quantile 0.57."])
    assert [panel.plot for panel in tab.page.figures["graph"].panels] == plots


def test_the_keyboard_reaches_every_offered_tab(app, qtbot):
    visited = []
    for _ in range(4):
        qtbot.keyClick(
            app.window.focusWidget(), Qt.Key.Key_Tab, Qt.KeyboardModifier.ControlModifier
        )
        visited.append(app.page.tabs.currentIndex())
    assert visited == [1, 2, 4, 0]


def test_only_the_first_and_last_of_many_requests_are_worked_on(empty):
    latest, seen = Latest(empty.controller.tasks, empty.window), []
    latest.done.connect(seen.append)
    for value in range(5):
        latest.ask(lambda value=value: value)
    empty.settle()
    assert seen == [0, 4]


def test_a_data_sets_page_and_removing_it(app):
    app.window.tree.choose(app.item.source)
    app.until(lambda: app.page.page.settled)
    assert findings(app.page.page) == [
        "6 subjects, 11 choices, 1 missing choice.",
        "No lottery dominates its pair, so the coding cannot be checked.",
        "Each subject made from 1 to 2 choices.",
        "The choice is missing in 1 row (first: row 1, subject 2).",
        "Always on the same side: nobody.",
        "Covariates: age.",
    ]
    rows = app.page.page.tables["rows"].model
    assert (rows.rowCount(), rows.text(0, 1)) == (12, "10")
    app.menus.remove.trigger()
    assert app.window.start.isVisible() and not app.window.pages


def test_exports_never_overwrite(app, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    (tmp_path / "Toy-data-Toy").mkdir()
    app.page.export.click()
    app.settle()
    written = {path.name for path in (tmp_path / "Toy-data-Toy-2").iterdir()}
    assert {"costs.csv", "all.pdf", "report.html"} <= written
    assert "Toy-data-Toy-2" in app.window.receipt.message.text()


def test_a_views_figure_is_saved(app, tmp_path):
    app.controller.folder = str(tmp_path)
    app.page.tabs.setCurrentIndex(1)
    app.settle()
    app.page.tabs.currentWidget().page.figures["graph"].save.click()
    app.shown(FigureDialog).save.click()
    app.window.findChild(QFileDialog).accept()
    app.settle()
    assert (tmp_path / "graph.pdf").read_bytes().startswith(b"%PDF")


def test_about_names_the_version(empty):
    actions = empty.window.findChildren(QAction)
    next(action for action in actions if "About" in action.text()).trigger()
    assert empty.window.findChild(QMessageBox).text().startswith("Choicescope 0.")


def test_coming_back_from_the_data_lays_out_no_plot_again(app, monkeypatch):
    item, arranged = app.item, []
    plot = app.page.overview.findChild(Plot)
    monkeypatch.setattr(plot, "_arrange", arranged.append)
    for each in (item.source, item):
        app.window.tree.choose(each)
        app.settle()
    assert plot.isVisible() and not arranged


def test_a_run_that_failed_is_not_due_until_something_changes(app):
    app.controller.edit(app.live, "ending", "refusal")
    app.menus.run.trigger()
    app.settle()
    assert app.live.problem and not app.window.run_due.isVisible()
    app.type("scale", "2")
    assert app.window.run_due.isVisible()
