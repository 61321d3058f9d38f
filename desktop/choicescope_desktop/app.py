"""`choicescope-app [DATA]`."""

import argparse
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from choicescope import __version__
from choicescope_desktop import theme
from choicescope_desktop.start import icon
from choicescope_desktop.tasks import Collector, explain
from choicescope_desktop.window import Window


def launch(application: QApplication) -> Window:
    """Set the process up, and show the start page."""
    application.setApplicationName("Choicescope")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(icon())
    theme.follow_system(application)
    window = Window()
    Collector(window.controller.tasks)
    sys.excepthook = lambda _kind, error, _trace: window.controller.failed.emit(explain(error))
    window.show()
    QTimer.singleShot(50, window.controller.warm_up)  # once the start page is painted
    return window


def main() -> int:
    parser = argparse.ArgumentParser("choicescope-app", description="Open the Choicescope window.")
    parser.add_argument("data", nargs="*", type=Path, metavar="DATA", help="a data file to open")
    parser.add_argument("--version", action="version", version=f"Choicescope {__version__}")
    paths = parser.parse_args().data
    application = QApplication(sys.argv[:1])
    window = launch(application)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    for path in paths:
        QTimer.singleShot(50, partial(window.controller.open_file, path))
    status = application.exec()
    window.controller.tasks.join()  # jobs are cancelled by now; an export is left to finish
    return status
