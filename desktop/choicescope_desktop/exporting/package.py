"""The project, as a replication package."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from choicescope.jobs import Job
from choicescope.project.items import Contents
from choicescope.project.loading import load_modules
from choicescope.reporting.files import folder_name
from choicescope.wording import counted, listed
from choicescope_desktop.controller import Controller
from choicescope_desktop.memory import wants_stars
from choicescope_desktop.widgets import button, column, label, say, tip

if TYPE_CHECKING:
    from choicescope.replication.survey import Sharing, Survey

HOLDS = (
    "A zip of the data, settings, outputs, a README, and a Python script that makes every output "
    "again. All analyses are run again for it."
)
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


def ask_package(window: QWidget, controller: Controller) -> None:
    project = controller.project.detached()  # so that what is shown is what goes in

    def look() -> list[Survey]:
        load_modules(["choicescope.replication"])
        from choicescope.replication.survey import survey

        return survey(project)

    def show(surveys: list[Survey]) -> None:
        PackageDialog(window, controller, project, surveys).open()

    controller.errand("Looking over the data", look, show)


class PackageDialog(QDialog):
    def __init__(
        self, parent: QWidget, controller: Controller, project: Contents, surveys: list[Survey]
    ) -> None:
        from choicescope.reporting.tables import TABLE_FORMATS

        super().__init__(parent)
        self._controller, self._project, self._surveys = controller, project, surveys
        self._unwanted: set[str] = set()
        self._wanted: set[str] = set()  # ticked by hand
        self._wants_sources = False
        self.setWindowTitle("Make a replication package")
        self.replace_ids = QCheckBox("&Replace subject ids")
        self.sources = QCheckBox("Include the &source files")
        self.figures = QCheckBox("Include &figures and reports")
        self.figures.setChecked(True)
        self.formats = {key: QCheckBox(kind.title) for key, kind in TABLE_FORMATS.items()}
        self.formats["csv"].setChecked(True)
        self.formats["csv"].setEnabled(False)
        self.about_ids, self.about_sources = label(role="muted"), label(role="muted")
        self.doubt = label(role="doubt")
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setHeaderLabels(["Columns that go in", "Values"])
        self.tree.setAccessibleName("Columns that go in")
        self.tree.setColumnWidth(0, 230)
        self.tree.setVisible(bool(surveys))
        self.columns = {key: item for each in surveys for key, item in self._list(each).items()}
        self.save = button("Save…", self._save, "primary")

        self.every = button("Tick all", partial(self._tick_all, True), "link")
        self.none = button("Untick all", partial(self._tick_all, False), "link")
        ticks, formats, buttons = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        ticks.addWidget(self.replace_ids, 1)
        for link in (self.every, self.none):
            ticks.addWidget(link)
            link.setHidden(not self.columns)
        for part in (QLabel("Tables as"), *self.formats.values()):
            formats.addWidget(part)
        formats.addStretch()
        buttons.addStretch()
        buttons.addWidget(button("Cancel", self.reject))
        buttons.addWidget(self.save)
        layout = column(self, margin=14, spacing=7)
        layout.addWidget(label(HOLDS, "muted"))
        layout.addWidget(self.tree, 1)
        layout.addLayout(ticks)
        for widget in (self.about_ids, self.sources, self.about_sources):
            layout.addWidget(widget)
        layout.addWidget(self.figures)
        layout.addLayout(formats)
        layout.addWidget(self.doubt)
        layout.addLayout(buttons)
        self.save.setDefault(True)
        self.resize(660, 620 if surveys else 260)

        due = [item.full_name for item in project.analyses if not item.up_to_date]
        text = f"Not run, or out of date; their current settings are used: {listed(due, 3)}."
        say(self.doubt, text * bool(due))
        self.replace_ids.setEnabled(bool(surveys))
        self.replace_ids.toggled.connect(self._refresh)
        self.sources.clicked.connect(self._want_sources)
        self.tree.itemChanged.connect(self._tick)
        self.finished.connect(self.deleteLater)
        self._refresh()

    @property
    def sharing(self) -> Sharing:
        from choicescope.replication.survey import Sharing

        columns = frozenset(self._unwanted), frozenset(self._wanted)
        return Sharing(self._wants_sources, self.replace_ids.isChecked(), *columns)

    def _list(self, survey: Survey) -> dict[tuple[str, str], QTreeWidgetItem]:
        whole, data = survey.item.whole, survey.item.data
        size = counted(len(whole.subjects), "subject") + ", before exclusions" * (whole is not data)
        top = QTreeWidgetItem(self.tree, [survey.item.name, size])
        font = top.font(0)
        font.setBold(True)
        top.setFont(0, font)
        top.setToolTip(0, tip(survey.item.name))
        needed = QTreeWidgetItem(top, ["The choices (always)", ", ".join(survey.needed)])
        needed.setToolTip(1, tip(needed.text(1)))
        top.setExpanded(True)
        return {(survey.item.name, name): QTreeWidgetItem(top, [name]) for name in survey.optional}

    def _tick(self, item: QTreeWidgetItem) -> None:
        """A column is left out of every data set that has it."""
        self._choose({item.text(0).lower()}, item.checkState(0) == CHECKED)

    def _tick_all(self, wanted: bool) -> None:
        self._choose({name.lower() for _, name in self.columns}, wanted)

    def _choose(self, names: set[str], wanted: bool) -> None:
        self._wanted = self._wanted | names if wanted else self._wanted - names
        self._unwanted = self._unwanted - names if wanted else self._unwanted | names
        self._refresh()

    def _want_sources(self, wanted: bool) -> None:
        self._wants_sources = wanted
        self._refresh()

    def _refresh(self) -> None:
        sharing = self.sharing
        self.tree.blockSignals(True)
        for survey in self._surveys:
            out = survey.left_out(sharing)
            for name, values in survey.optional.items():
                item, why = self.columns[survey.item.name, name], out.get(name)
                item.setCheckState(0, UNCHECKED if name in out else CHECKED)
                item.setText(1, f"Left out: it {why}" if why else values)
                item.setDisabled(sharing.replace_ids and name in survey.identifying)
        self.tree.blockSignals(False)
        files = list(dict.fromkeys(x.name for each in self._surveys for x in each.item.sources))
        self.sources.setEnabled(bool(files) and not sharing.withholds)
        self.sources.setChecked(bool(files) and sharing.has_sources)
        if not files:
            about = "The project has none."
        elif sharing.withholds:
            about = "They stay out, with their recipes, as they hold every id and every column."
        else:
            about = (
                f"They would go in whole, also with columns not listed above: {listed(files, 3)}."
            )
        say(self.about_sources, about)
        say(
            self.about_ids,
            "Your notes stay out. Random draws follow the ids, so intervals and p-values will "
            "differ by chance from those you see here: quote the package's." * sharing.replace_ids,
        )

    def _save(self) -> None:
        controller = self._controller
        dialog = QFileDialog(self, "Save package", controller.folder, "Zip archive (*.zip)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("zip")
        study = controller.project.path
        dialog.selectFile(folder_name(f"{study.stem if study else ''} replication"))
        dialog.fileSelected.connect(self._write)
        dialog.accepted.connect(self.accept)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _write(self, chosen: str) -> None:
        from choicescope.replication import Package, save_package, zip_path

        def tell(package: Package) -> None:
            controller.succeeded.emit("\n".join([f"Saved {package.path}", *package.cautions]))

        controller, sharing, path, job = self._controller, self.sharing, Path(chosen), Job()
        write = partial(
            save_package,
            self._project,
            path,
            **vars(sharing),
            tables_only=not self.figures.isChecked(),
            formats=[suffix for suffix, box in self.formats.items() if box.isChecked()],
            stars=wants_stars(),
            overwrite=zip_path(path) == path,  # the only file that the dialog has asked about
            job=job,
        )
        controller.folder = str(path.parent)
        controller.errand("Running every analysis for the package", write, tell, job=job)
