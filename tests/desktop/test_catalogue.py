"""The window with the real analyses."""

import subprocess
import sys

import pytest

from choicescope.analyses.catalogue import CATALOGUE, ENTRIES
from choicescope.project import AnalysisItem, Inputs


def visit_every_tab(real):
    for tab in real.page.views:
        if tab.view.offered(real.item.outcome.result):
            real.page.tabs.setCurrentWidget(tab)
            real.settle()
            page = tab.page.page
            assert page.figures or page.tables, page.findings
            assert not tab.grab().isNull()


def test_simulated_choices_become_a_data_set_with_results(real):
    real.controller.add_analysis(CATALOGUE["simulate"], None)
    real.settle()
    real.type("subjects", "12")
    assert not real.page.use.isEnabled()
    real.form.run.click()
    real.settle()
    real.page.use.click()
    real.settle()
    assert real.item.entry.command == "welfare"
    assert len(real.item.outcome.result.table("subjects")) == 12
    visit_every_tab(real)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.command)
def test_every_analysis_has_a_form_that_reads_back_its_defaults(real, entry):
    item = AnalysisItem(entry.title, entry, None, Inputs(entry.load().settings()))
    real.project.analyses.append(item)
    real.controller.restructure()
    real.window.tree.choose(item)
    real.live.typed = {name: real.live.text(name) for name in real.form.fields}
    assert real.form.run.isEnabled()
    assert real.live.inputs() == item.inputs


def test_real_data_give_every_subjects_results(real, shared_data):
    real.window.files.open([shared_data / "tidy" / "zhou-hey-lotteries.csv"])
    real.settle()
    assert len(real.item.outcome.result.table("subjects")) == 96
    assert real.live.current


def test_the_program_outlives_an_exception_and_closes_cleanly_during_a_job(home):
    script = """
import sys, threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
from choicescope.analyses.catalogue import CATALOGUE
from choicescope_desktop import app, faults

def close(window):
    dialog = window.findChild(faults.FaultDialog)
    dialog.copy.click()
    print(dialog.isVisible(), "Copied:", app.QApplication.clipboard().text().splitlines()[-1])
    window.close()
    next(b for b in window.findChild(QMessageBox).buttons() if b.text() == "Don't save").click()

def launch(application, launch=app.launch):
    window = launch(application)
    window.controller.failed.connect(print)
    window.controller.restructured.connect(lambda _: QTimer.singleShot(100, lambda: close(window)))
    window.controller.open_example(CATALOGUE["welfare"], "welfare")
    QTimer.singleShot(0, lambda: 1 / 0)
    return window

def audit(event, details):
    qt = event == "import" and details[0].startswith(("PySide6", "pyqtgraph", "choicescope_desk"))
    if qt and threading.current_thread() is not threading.main_thread():
        print("Imported off the UI thread:", details[0])

sys.addaudithook(audit)
app.launch = launch
raise SystemExit(app.main())
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0
    assert "unexpected error (ZeroDivisionError" in done.stdout
    assert "off the UI thread" not in done.stdout  # which crashes PySide, now and then
    assert "True Copied: ZeroDivisionError" in done.stdout
    assert "Traceback" in (home / "choicescope.log").read_text("utf-8")
    assert done.stderr.count("Traceback") == 1


LOADING = """
import sys, threading
from pathlib import Path
from PySide6.QtWidgets import QApplication
from choicescope.analyses.catalogue import Entry
from choicescope_desktop.window import Window

loaded, load = {}, Entry.load

def watched(entry):
    loaded.setdefault(entry.command, threading.current_thread() is threading.main_thread())
    return load(entry)

def after(step):
    step()
    while controller.tasks.busy:
        application.processEvents()
        application.thread().msleep(5)
    print(loaded)

Entry.load = watched
application = QApplication([])
window = Window()
controller = window.controller
controller.run = lambda live: None
after(lambda: controller.errand("Nothing", lambda: None, lambda _: None))
after(controller.warm_up)
after(lambda: window.files.open([Path(sys.argv[1])]))
controller.close()
"""


def test_only_what_is_needed_is_loaded_and_never_on_the_ui_thread(tmp_path):
    budgets = tmp_path / "budgets.csv"
    CATALOGUE["orum"].load().examples["risk"].data().to_frame().to_csv(budgets, index=False)
    done = subprocess.run([sys.executable, "-c", LOADING, budgets], capture_output=True, text=True)
    steps = ["{}", "{'welfare': False}", "{'welfare': False, 'orum': False}"]
    assert done.stdout.splitlines() == steps, done.stderr
