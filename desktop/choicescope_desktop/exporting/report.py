"""A report of one analysis or of the whole project, to a file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QHBoxLayout, QSpinBox, QWidget

from choicescope.jobs import Job
from choicescope.project.loading import load_modules
from choicescope.reporting.files import folder_name
from choicescope.reporting.journal import starred
from choicescope.reporting.outline import Chapter, Report
from choicescope.reporting.style import MOST_ROWS, PAPERS, ROWS_ALLOWED
from choicescope.wording import counted, listed
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.place import ask_place
from choicescope_desktop.live import Live
from choicescope_desktop.memory import wants_stars
from choicescope_desktop.widgets import Choice, button, column, label, say

FORMATS = {"pdf": "PDF", "html": "Web page"}
HOLDS = (
    "A report has the findings, the sample, figures, tables, your note, the methods with their "
    "references, and the settings."
)


def ask_report(window: QWidget, controller: Controller, live: Live | None) -> None:
    ReportDialog(window, controller, live).open()


def chapter_of(live: Live) -> Chapter:
    """Out of date also while a setting is mistyped, which only the window knows."""
    return replace(Chapter.of(live.item), result=starred(live.to_export(), wants_stars()))


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller, live: Live | None) -> None:
        super().__init__(parent)
        self._controller = controller
        self.setWindowTitle("Save a report")
        project = controller.project
        self.scope, self.format, self.paper = Choice(), Choice(), Choice()
        self._lives = [None, *(controller.live(item) for item in project.analyses if item.outcome)]
        whole = f"The whole project: {counted(len(self._lives) - 1, 'analysis', 'analyses')}"
        self.scope.addItems([each.item.full_name if each else whole for each in self._lives])
        self.scope.setCurrentIndex(self._lives.index(live) if live in self._lives else 0)
        for choice, options in ((self.format, FORMATS), (self.paper, PAPERS)):
            for key, title in options.items():
                choice.addItem(title, key)
        if QLocale().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada):
            self.paper.setCurrentIndex(self.paper.findData("letter"))
        self.rows = QSpinBox(suffix=" rows", singleStep=100)
        self.greyscale, self.doubt = QCheckBox("&Greyscale"), label(role="doubt")
        self.save = button("Save…", self._save, "primary")

        form = QFormLayout()
        form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("&Report of", self.scope)
        form.addRow("&Format", self.format)
        form.addRow("&Paper", self.paper)
        form.addRow("&Cut tables of over", self.rows)
        form.addRow("", self.greyscale)
        buttons = QHBoxLayout()
        buttons.addStretch()
        buttons.addWidget(button("Cancel", self.reject))
        buttons.addWidget(self.save)
        layout = column(self, margin=14, spacing=10)
        layout.addWidget(label(HOLDS, "muted"))
        layout.addLayout(form)
        layout.addWidget(self.doubt)
        layout.addStretch()
        layout.addLayout(buttons)
        self.save.setDefault(True)
        self.setMinimumWidth(520)

        self.format.currentIndexChanged.connect(self._follow_format)
        self.scope.currentIndexChanged.connect(self._follow_scope)
        self.finished.connect(self.deleteLater)
        self._follow_format()
        self._follow_scope()

    def _follow_format(self) -> None:
        suffix = self.format.currentData()
        self.paper.setEnabled(suffix == "pdf")
        self.rows.setRange(1, ROWS_ALLOWED[suffix])
        self.rows.setValue(MOST_ROWS[suffix])

    def _follow_scope(self) -> None:
        controller, one = self._controller, self._lives[self.scope.currentIndex()]
        lives = [one] if one else [controller.live(item) for item in controller.project.analyses]
        states = {
            "Left out, with no result": [live for live in lives if not live.item.outcome],
            "Marked as out of date": [
                live
                for live in lives
                if live.item.outcome and live.changes_since(live.item.outcome)
            ],
        }
        lines = (
            f"{state}: {listed([live.item.full_name for live in found], 3)}."
            for state, found in states.items()
            if found
        )
        say(self.doubt, "\n".join(lines))
        self.resize(self.width(), max(self.height(), self.heightForWidth(max(self.width(), 520))))

    def _save(self) -> None:
        controller, one = self._controller, self._lives[self.scope.currentIndex()]
        # Taken now, on this thread, so that later edits do not reach the report.
        if one:
            report, name = Report.of(chapter_of(one)), one.item.full_name
        else:
            report = Report.of(controller.project, lambda item: chapter_of(controller.live(item)))
            name = report.title
        suffix, job = self.format.currentData(), Job()
        kinds = {f"{FORMATS[suffix]} (*.{suffix})": suffix}
        name = f"{folder_name(name)}-report"  # the name alone is that of Export's folder
        ask_place(self, controller, "report", name, kinds, self._writer(report, job), job)

    def _writer(self, report: Report, job: Job) -> Callable[[Path], None]:
        grey, paper, rows = self.greyscale.isChecked(), self.paper.currentData(), self.rows.value()

        def write(path: Path) -> None:
            load_modules(["choicescope.reporting.report"])
            from choicescope.reporting.report import save_report

            save_report(report, path, greyscale=grey, paper=paper, most_rows=rows, job=job)

        return write
