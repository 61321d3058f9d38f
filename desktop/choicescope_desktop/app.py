"""`choicescope-app [PROJECT or DATA]`."""

import argparse
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from choicescope import __version__
from choicescope_desktop import theme
from choicescope_desktop.faults import report_faults
from choicescope_desktop.start import icon
from choicescope_desktop.system import Application, add_mac_keys
from choicescope_desktop.tasks import Collector, explain
from choicescope_desktop.window import Window


def launch(application: QApplication) -> Window:
    """Set the process up, and show the start page."""
    application.setApplicationName("Choicescope")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("choicescope")
    application.setWindowIcon(icon())
    theme.follow_system(application)
    window = Window()
    if sys.platform == "darwin":
        add_mac_keys(window, window.menus.remove)
    Collector(window.controller.tasks)
    report_faults(window)
    sys.excepthook = lambda _kind, error, _trace: window.controller.failed.emit(explain(error))
    window.show()
    QTimer.singleShot(50, window.controller.warm_up)  # once the start page is painted
    return window


def main() -> int:
    parser = argparse.ArgumentParser("choicescope-app", description="Open the Choicescope window.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a project or data")
    parser.add_argument("--version", action="version", version=f"Choicescope {__version__}")
    parser.add_argument("--self-test", type=Path, help=argparse.SUPPRESS)  # a folder to report to
    options = parser.parse_args()
    application = Application(options.files)
    window = launch(application)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if options.self_test:
        from choicescope_desktop.selftest import SelfTest

        SelfTest(window, options.self_test)
    application.opened.connect(window.files.open)
    QTimer.singleShot(50, lambda: window.files.start(application.take_paths()))
    status = application.exec()
    window.controller.tasks.join()  # jobs are cancelled by now; files are left to be finished
    return status
