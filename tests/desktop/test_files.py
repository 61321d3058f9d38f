import errno
import os
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from choicescope import Project, open_project
from choicescope_desktop import recovery
from desktop import toy
from project import samples


@pytest.fixture(autouse=True)
def short_delay(monkeypatch):
    monkeypatch.setattr(recovery, "DELAY", 20)


def choose(app, path):
    dialog = app.shown(QFileDialog)
    dialog.selectFile(str(path))  # which drops the file that is selected in its list
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    app.settle()


@pytest.fixture
def saved(app, tmp_path):
    app.menus.save.trigger()
    choose(app, tmp_path / "Ærø [1] & co")
    return tmp_path / "Ærø [1] & co.choicescope"


def copies(home):
    return list(home.glob("recovery/*/*.choicescope"))


def test_a_saved_project_reopens_from_the_start_page_with_no_refit(app, saved, start_window):
    assert not app.window.isWindowModified() and saved.stem in app.window.windowTitle()
    app.window.panes.setSizes([300, 700, 366])
    sizes = app.window.panes.sizes()
    app.window.close()
    assert not app.window.isVisible()
    toy.may_finish.clear()
    again = start_window()
    again.window.start.recent[0].click()
    again.settle()
    assert again.live.current and not again.window.isWindowModified()
    assert again.window.panes.sizes() == sizes
    again.type("scale", "2")
    assert again.window.isWindowModified()


def test_closing_asks_and_can_be_called_off(app, tmp_path):
    app.window.close()
    assert "Save the changes to Untitled?" in app.answer("Cancel")
    app.window.close()
    app.answer("Save")
    app.shown(QFileDialog).reject()
    assert app.window.isVisible()
    app.window.close()
    app.answer("Save")
    choose(app, tmp_path / "last")
    assert not app.window.isVisible()
    assert open_project(tmp_path / "last.choicescope").analyses[0].up_to_date


def test_new_asks_and_a_bad_file_leaves_the_work_open(app, tmp_path):
    (bad := tmp_path / "bad.choicescope").write_bytes(b"PK\3\4")
    app.window.files.open([bad])
    app.answer("Don't save")
    app.settle()
    assert "cut off" in app.window.notice.message.text() and app.live.current
    app.menus.new.trigger()
    app.answer("Don't save")
    assert app.window.start.isVisible() and not app.menus.undo.isEnabled()


def test_a_file_changed_by_someone_else_is_asked_about(app, saved):
    theirs = open_project(saved)
    theirs.rename(theirs.analyses[0], "Theirs")
    theirs.save()
    for answer, name in (("Cancel", "Theirs"), ("Replace", "Toy")):
        app.menus.save.trigger()
        assert "changed by someone else" in app.answer(answer)
        app.settle()
        assert open_project(saved).analyses[0].name == name


def test_a_full_disk_offers_another_place_and_keeps_the_window(app, saved, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left")

    before = saved.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        app.type("scale", "9")
        app.until(lambda: "No recovery copy" in app.window.notice.message.text())
        app.window.close()
        app.answer("Save")
        assert "No space left" in app.answer("Save as…")
    assert app.window.isVisible() and saved.read_bytes() == before
    choose(app, tmp_path / "elsewhere")
    assert open_project(tmp_path / "elsewhere.choicescope").analyses[0].inputs.settings.scale == 9


def test_damaged_results_and_changed_data_open_for_a_rerun(app, saved):
    app.menus.duplicate.trigger()
    app.controller.change_data(app.item.source, replace(app.item.data))
    app.project.save()
    samples.rewrite(saved, lambda members: members.pop("results/2/result.json"))
    app.window.files.open([saved])
    app.settle()
    assert "Toy (2) is damaged" in app.window.notice.message.text()
    assert app.status.startswith("Out of date") and not app.page.tabs.isTabVisible(1)
    app.window.run_due.click()
    app.settle()
    assert all(item.up_to_date for item in app.project.analyses) and app.page.tabs.isTabVisible(1)


def test_a_copy_lasts_while_work_is_unsaved_and_is_no_other_windows(app, saved, home, start_window):
    assert not copies(home)
    app.type("scale", "9")
    app.until(lambda: copies(home))
    other = start_window()
    other.window.files.start([])
    assert not other.shown(QMessageBox)
    app.menus.save.trigger()
    app.until(lambda: not copies(home))
    app.type("scale", "8")
    app.until(lambda: copies(home))
    app.close()
    assert not list((home / "recovery").iterdir())


CRASHING = """
import sys
from choicescope_desktop import app, recovery

def launch(application, launch=app.launch):
    window = launch(application)
    opened = window.controller.restructured
    opened.connect(lambda item: window.forms[item].note.setPlainText("New"))
    return window

recovery.DELAY = 20
app.launch = launch
app.main()
"""


def test_unsaved_work_outlives_a_killed_window(real, tmp_path, home, start_window):
    path = samples.pilot(tmp_path).save(tmp_path / "study")
    with subprocess.Popen([sys.executable, "-c", CRASHING, path]) as child:
        try:
            real.until(lambda: list(home.glob("recovery/*/origin.json")))
        finally:
            child.kill()
    real.window.files.start([path])
    assert "unsaved work in study.choicescope" in real.answer("Ask next time")
    real.settle()
    assert real.item.note == ""

    again = start_window()
    again.window.files.start([])
    again.answer("Recover")
    again.settle()
    assert again.item.note == "New" and again.live.current and again.window.isWindowModified()
    assert len(copies(home)) == 1
    again.menus.save.trigger()
    again.until(lambda: not copies(home))
    assert open_project(path).analyses[0].note == "New"


def test_a_leftover_can_be_discarded(real, tmp_path, home):
    copy = recovery.Copy()
    copy.write(samples.pilot(tmp_path), None)
    copy.release()
    real.window.files.start([])
    assert "an untitled project" in real.answer("Discard it")
    assert not copies(home)


def test_opening_over_another_project_builds_one_page(app, saved):
    app.menus.duplicate.trigger()
    app.project.save()
    app.window.files.open_project(saved)
    app.settle()
    assert list(app.window.pages) == app.project.analyses[:1]


@pytest.fixture
def slow_disk(saved, monkeypatch):
    """Saves wait until it is set."""
    ready, write = threading.Event(), Project._write
    monkeypatch.setattr(Project, "_write", lambda *given: ready.wait(60) and write(*given))
    yield ready
    ready.set()


def test_a_project_reopened_during_its_own_save_asks_nothing(app, saved, slow_disk):
    app.controller.rename(app.item, "Renamed")
    app.menus.save.trigger()
    before = app.project
    app.window.files.open_project(saved)
    assert not app.shown(QMessageBox)
    slow_disk.set()
    app.settle()
    assert app.project is not before and app.item.name == "Renamed"
    app.menus.save.trigger()
    app.settle()
    assert not app.shown(QMessageBox)


def test_a_project_saved_while_it_is_reopened_is_read_again(app, saved, slow_disk):
    app.controller.rename(app.item, "Renamed")
    app.window.files.open_project(saved)
    app.answer("Don't save")
    app.menus.save.trigger()
    app.until(lambda: len(app.controller.errands) == 1)
    slow_disk.set()
    app.settle()
    assert app.item.name == "Renamed" and app.project.stamp == open_project(saved).stamp


def test_save_follows_a_save_as_that_is_under_way(app, saved, slow_disk):
    app.window.files._write(other := saved.with_stem("other"), None)
    app.controller.rename(app.item, "Renamed")
    app.menus.save.trigger()
    slow_disk.set()
    app.settle()
    assert [open_project(path).analyses[0].name for path in (saved, other)] == ["Toy", "Renamed"]


def test_closing_waits_to_see_a_save_succeed(app, saved, slow_disk):
    app.window.files._write(saved / "inside a file", None)
    app.window.close()
    slow_disk.set()
    assert "not saved" in app.answer("Cancel") and app.window.isVisible()
