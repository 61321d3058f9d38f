"""Unexpected errors: logged to a local file, and shown with their details to copy."""

import logging
import platform
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from choicescope import __version__
from choicescope_desktop.memory import home
from choicescope_desktop.widgets import button, column, label, row, say

FORMAT = logging.Formatter(
    f"%(asctime)s Choicescope {__version__}, Python {platform.python_version()}, "
    f"{platform.system()} {platform.release()}\n%(message)s"
)


class FaultDialog(QDialog):
    """Not modal, and only one: an error that repeats must not keep the user from saving."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unexpected error")
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setAccessibleName("Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.place = label(role="muted")
        self.copy = button("Copy details", self._copy, "primary")
        layout = column(self, margin=16, spacing=10)
        layout.addWidget(label("Choicescope met an unexpected error", scale=1.15, bold=True))
        layout.addWidget(
            label(
                "Your work is still open, and can be saved. To report the error, copy these "
                "details. They are sent nowhere, and may name your files."
            )
        )
        layout.addWidget(self.details, 1)
        layout.addLayout(row(self.place, self.copy, button("Close", self.close)))
        self.resize(720, 400)

    def tell(self, details: str) -> None:
        # The first is the cause of any that follow, and one that only repeats is not news.
        known = self.details.toPlainText().partition("\n")[2] == details.partition("\n")[2]
        if not self.isVisible() and not known:
            self.details.setPlainText(details)
            self.show()
            self.details.verticalScrollBar().setValue(self.details.verticalScrollBar().maximum())

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())
        self.copy.setText("Copied")

    def hideEvent(self, event: object) -> None:
        self.copy.setText("Copy details")


class _Relay(QObject):
    """A stream for a log handler, which hands each record to the UI thread."""

    written = Signal(str)

    def write(self, text: str) -> None:
        self.written.emit(text.strip())


def report_faults(window: QWidget) -> None:
    """Send all that `tasks.explain` logs to the log file, a dialog and any console."""
    dialog, relay = FaultDialog(window), _Relay(window)
    relay.written.connect(dialog.tell, Qt.ConnectionType.QueuedConnection)
    handlers: list[logging.Handler] = [logging.StreamHandler(relay)]
    if sys.stderr:
        handlers.append(logging.StreamHandler())
    with suppress(OSError):  # with no log, the dialog still has the details
        home().mkdir(parents=True, exist_ok=True)
        path = home() / "choicescope.log"
        handlers.append(RotatingFileHandler(path, "a", 2**20, 1, "utf-8", errors="replace"))
        say(dialog.place, f"Logged in {path}")
    for handler in handlers:
        handler.setFormatter(FORMAT)
        logging.getLogger(__package__).addHandler(handler)
