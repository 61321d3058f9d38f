import subprocess
import sys

from PySide6.QtGui import QKeySequence

from choicescope import Project
from choicescope_desktop import system

# The application itself, which is sent Finder's event once it is running.
FINDER = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from choicescope_desktop import app

def launch(application, launch=app.launch):
    window = launch(application)
    window.controller._rehearsal.cancel()
    event = QFileOpenEvent(path)
    QTimer.singleShot(300, lambda: application.sendEvent(application, event))
    window.files.recent_changed.connect(lambda: (print(window.files.name), window.close()))
    return window

app.launch, path = launch, sys.argv.pop()
sys.exit(app.main())
"""


def test_finder_opens_a_project(tmp_path):
    command = [sys.executable, "-c", FINDER, Project().save(tmp_path / "My study")]
    assert subprocess.check_output(command, text=True, timeout=120).strip() == "My study"


def test_a_macs_keys(empty):
    window = empty.window
    system.add_mac_keys(window, empty.menus.remove)
    *_, own, last = window.menuBar().actions()
    assert (own.text(), last.text()) == ("Window", "&Help")
    assert QKeySequence("Ctrl+Backspace") in empty.menus.remove.shortcuts()
    own.menu().actions()[-1].trigger()
    assert not window.isVisible()
