"""The tab that tells how a result was made, in words to paste into a paper."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from choicescope.reporting.citing import bibtex, reference_line
from choicescope.reporting.stale import MARK
from choicescope.results import Result
from choicescope.wording import counted
from choicescope_desktop.controller import Controller
from choicescope_desktop.live import Live
from choicescope_desktop.widgets import Scroller, button, column, label, paper, row, say

NONE_KEPT = "This result was saved without a methods paragraph. Run it again to get one."


class MethodsTab(Scroller):
    settled = True  # it is laid out at once

    def __init__(self, controller: Controller, live: Live) -> None:
        super().__init__()
        self._controller, self._live = controller, live
        self._result: Result | None = None
        self.copy_text = button("Copy text", self._copy_text)
        self.copy_text.setToolTip("The paragraph, any exclusions and the references")
        self.copy_bibtex = button("Copy BibTeX", self._copy_bibtex)
        self.absent = label(role="doubt")
        self.paragraph, self.sample, self.references = _prose(), _prose(), _prose()

        paper(self.body)
        layout = column(self.body, spacing=20)
        layout.setContentsMargins(18, 12, 18, 18)
        layout.addWidget(self.absent)
        self._sections: dict[QLabel, QWidget] = {}
        for title, text, buttons in (
            ("Methods paragraph", self.paragraph, [self.copy_text]),
            ("Sample", self.sample, []),
            ("References", self.references, [self.copy_bibtex]),
        ):
            section = self._sections[text] = QWidget()
            inner = column(section)
            inner.addLayout(row(label(title, scale=1.15, bold=True), *buttons))
            inner.addWidget(text)
            layout.addWidget(section)
        layout.addStretch()

    def refresh(self) -> None:
        self._result = result = self._live.outcome.result if self._live.outcome else None
        if not result:
            return
        say(self.absent, "" if result.methods.text else NONE_KEPT)
        for widget, text in (
            (self.paragraph, result.methods.text),
            (self.sample, "\n".join(result.sample)),
            (self.references, _reference_list(result)),
        ):
            widget.setText(text)
            self._sections[widget].setVisible(bool(text))
        # An early result's paragraph tells only of the steps so far.
        self.copy_text.setEnabled(self._live.finished)
        self.copy_bibtex.setEnabled(self._live.finished)

    def _copy_text(self) -> None:
        if result := self._result:
            mark = f"{MARK}: " * bool(self._live.changes)
            parts = [
                mark + result.methods.text,
                " ".join(result.sample[1:]),
                _reference_list(result),
            ]
            self._copy("\n\n".join(filter(None, parts)), "the methods paragraph and its references")

    def _copy_bibtex(self) -> None:
        if result := self._result:
            works = result.methods.references
            self._copy(bibtex(works), f"{counted(len(works), 'reference')} as BibTeX")

    def _copy(self, text: str, what: str) -> None:
        QApplication.clipboard().setText(text)
        self._controller.succeeded.emit(f"Copied {what}.")


def _prose() -> QLabel:
    widget = label(scale=1.08)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def _reference_list(result: Result) -> str:
    return "\n\n".join(map(reference_line, result.methods.references))
