"""A data set's page: its checks, exclusions, counts and rows, and what to do with it next."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from choicescope.data.checks import check_data
from choicescope.data.dataset import DataSet
from choicescope.project import DataItem
from choicescope.project.imports import recipe_of
from choicescope.results import Finding, Page, Table
from choicescope.wording import listed
from choicescope_desktop.controller import Controller
from choicescope_desktop.importer import Importer, save_recipe
from choicescope_desktop.pages.exclusions import Exclusions, testable
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.tasks import Latest
from choicescope_desktop.widgets import button, column, label, literal, paper


def describe(data: DataSet, sources: list[str]) -> Page:
    checks = check_data(data)
    names = [str(name) for name in data.covariates.columns]
    findings = [
        *checks.findings,
        Finding(f"Covariates: {listed(names, 12)}." if names else "There are no covariates."),
        *([Finding(f"The project keeps a copy of {listed(sources)}.")] if sources else []),
        *(Finding(note, doubt=note in data.doubts) for note in data.notes),
    ]
    tables = [Table("rows", "Rows", data.to_frame()), *checks.tables]
    if names:
        covariates = data.covariates.reset_index(drop=True)
        covariates.insert(0, "subject", list(data.subjects))
        tables.append(Table("covariates", "Covariates, by subject", covariates))
    return Page(findings=tuple(findings), tables=tuple(tables))


class DataPage(QWidget):
    def __init__(self, controller: Controller, importer: Importer, item: DataItem) -> None:
        super().__init__()
        paper(self)
        self.page = PageView(controller)
        self._item = item
        self._shown: DataSet | None = None
        self.title = label(scale=1.45, bold=True)
        self.exclusions = Exclusions(controller, item)
        self.again = button("Import new files the same way…", partial(importer.again, item), "link")
        self.revise = button("Change the import…", partial(importer.revise, item), "link")
        self.revise.setToolTip("Open the wizard with these answers, to make another data set")
        tell = controller.succeeded.emit, controller.failed.emit
        self.save = button(
            "Save the recipe…",
            lambda: save_recipe(self, controller.tasks, recipe_of(item), *tell),
            "link",
        )
        heading = QHBoxLayout()
        heading.addWidget(self.title, 1)
        for link in (self.revise, self.again, self.save):
            link.setMinimumWidth(60)  # or they would widen a small screen's window
            heading.addWidget(link)
        for entry in item.entries[:1]:
            analyse = partial(controller.add_analysis, entry, item)
            self.analyse = button(literal(entry.title), analyse, "primary")
            heading.addWidget(self.analyse)
        top = column(spacing=10)
        top.setContentsMargins(18, 12, 18, 0)
        top.addLayout(heading)
        top.addWidget(self.exclusions)
        layout = column(self, spacing=0)
        layout.addLayout(top)
        layout.addWidget(self.page, 1)
        self.setFocusProxy(self.page)
        self._latest, self._offering = (
            Latest(controller.tasks, self),
            Latest(controller.tasks, self),
        )
        self._latest.done.connect(self.page.set)
        self._latest.failed.connect(controller.failed)
        self._offering.done.connect(self.exclusions.offer)
        controller.restructured.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        item = self._item
        self.title.setText(item.name)
        for link in (self.revise, self.again, self.save):
            link.setVisible(item.recipe is not None)
        if item.data is not self._shown:
            self._shown = item.data
            self.exclusions.refresh()
            self._latest.ask(partial(describe, item.data, [each.name for each in item.sources]))
            self._offering.ask(partial(testable, item.whole))
