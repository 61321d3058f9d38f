import threading

import pandas as pd
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from choicescope.reporting import report
from choicescope.reporting.files import folder_name
from choicescope_desktop.exporting.figure import FigureDialog
from choicescope_desktop.exporting.report import ReportDialog


def save(app, button, path):
    app.controller.folder = str(path.parent)
    button.click()
    dialog = app.shown(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(path.name)
    dialog.accept()
    app.settle()


def open_figure(app):
    app.page.overview.figures["all"].save.click()
    return app.shown(FigureDialog)


def test_a_figure_is_saved_as_previewed_and_the_next_copy_follows(app, tmp_path):
    dialog = open_figure(app)
    dialog.unit.setCurrentText("cm")
    assert dialog.wide.value() == 17.78
    dialog.wide.setValue(12.7)
    dialog.automatic.setChecked(False)
    dialog.high.setValue(25.4)
    dialog.greyscale.setChecked(True)
    dialog.dpi.setCurrentIndex(dialog.dpi.findData(300))
    app.settle()
    preview = dialog.preview.image
    assert preview.height() == 2 * preview.width() > 0 and preview.allGray()
    save(app, dialog.save, tmp_path / "a.png")
    assert QImage(str(tmp_path / "a.png")).size().toTuple() == (1500, 3000)
    assert not app.shown(FigureDialog)

    app.page.overview.figures["all"].copy.click()
    app.settle()
    copied = QApplication.clipboard().image()
    assert copied.width() == 1500 and copied.allGray()
    assert round(copied.dotsPerMeterX() * 0.0254) == 300
    assert "5 inches wide, in greyscale" in app.window.receipt.message.text()


def test_a_figures_data_are_saved(app, tmp_path):
    save(app, open_figure(app).data, tmp_path / "points")
    panels = app.item.result.figures[0].panels
    assert pd.read_csv(tmp_path / "points.csv")["panel"].max() == len(panels)


def test_a_report_is_written_off_the_ui_thread(app, tmp_path, monkeypatch):
    threads, typeset = [], report.typeset
    monkeypatch.setattr(
        report, "typeset", lambda *a: threads.append(threading.current_thread()) or typeset(*a)
    )
    app.menus.report.trigger()
    dialog = app.shown(ReportDialog)
    assert dialog.scope.currentText() == app.item.full_name
    save(app, dialog.save, tmp_path / "toy")
    assert (tmp_path / "toy.pdf").read_bytes().startswith(b"%PDF")
    assert len(threads) == 1 and threads[0] is not threading.main_thread()


def test_a_reports_proposed_name_is_not_the_exported_folders(app, tmp_path):
    folder = tmp_path / folder_name(app.item.full_name)
    folder.mkdir()
    app.controller.folder = str(tmp_path)
    app.menus.report.trigger()
    app.shown(ReportDialog).save.click()
    app.shown(QFileDialog).accept()
    app.settle()
    assert (tmp_path / f"{folder.name}-report.pdf").is_file()


def test_a_projects_report_tells_of_what_is_mistyped_or_not_run(app, tmp_path):
    app.controller.edit_note(app.live, "<b>Ours</b>")
    app.type("scale", "x")
    app.project.add_analysis("toy", app.item.source, name="Later")
    app.window.tree.choose(None)
    app.menus.report.trigger()
    dialog = app.shown(ReportDialog)
    assert "no result: Toy data: Later" in dialog.doubt.text()
    assert "out of date: Toy data: Toy" in dialog.doubt.text()
    dialog.format.setCurrentIndex(dialog.format.findData("html"))
    save(app, dialog.save, tmp_path / "all")
    page = (tmp_path / "all.html").read_text("utf-8")
    for words in ("&lt;b&gt;Ours", "Out of date: the settings", "Later has no result"):
        assert words in page
