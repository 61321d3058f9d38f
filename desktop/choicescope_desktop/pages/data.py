"""A data set's page: its summary, notes, covariates and rows."""

from functools import partial

from PySide6.QtWidgets import QWidget

from choicescope.data.dataset import DataSet
from choicescope.project import DataItem
from choicescope.results import Finding, Page, Table
from choicescope.wording import listed
from choicescope_desktop.controller import Controller
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.tasks import Latest
from choicescope_desktop.widgets import column, label, paper


def describe(data: DataSet, sources: list[str]) -> Page:
    names = [str(name) for name in data.covariates.columns]
    findings = [
        Finding(f"{data.summary()}."),
        Finding(f"Covariates: {listed(names, 12)}." if names else "There are no covariates."),
        *([Finding(f"The project keeps a copy of {listed(sources)}.")] if sources else []),
        *(Finding(note, doubt=True) for note in data.notes),
    ]
    tables = [Table("rows", "Rows", data.to_frame())]
    if names:
        covariates = data.covariates.reset_index(drop=True)
        covariates.insert(0, "subject", list(data.subjects))
        tables.append(Table("covariates", "Covariates, by subject", covariates))
    return Page(findings=tuple(findings), tables=tuple(tables))


class DataPage(QWidget):
    def __init__(self, controller: Controller, item: DataItem) -> None:
        super().__init__()
        paper(self)
        self.page = PageView(controller)
        self._item = item
        self._shown: DataSet | None = None
        self.title = title = label(scale=1.45, bold=True)
        title.setContentsMargins(18, 12, 18, 0)
        layout = column(self, spacing=0)
        layout.addWidget(title)
        layout.addWidget(self.page, 1)
        self.setFocusProxy(self.page)
        self._latest = latest = Latest(controller.tasks, self)
        latest.done.connect(self.page.set)
        latest.failed.connect(controller.failed)
        controller.restructured.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        item = self._item
        self.title.setText(item.name)
        if item.data is not self._shown:
            self._shown = item.data
            self._latest.ask(partial(describe, item.data, [each.name for each in item.sources]))
