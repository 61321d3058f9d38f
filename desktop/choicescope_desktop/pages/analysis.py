"""An analysis's page: the state of its run, its result, and a tab for each view."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from choicescope.analyses.declaration import first_selection
from choicescope.results import Result
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting import export_result
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.pages.view import ViewTab
from choicescope_desktop.selection import resolve, still_offered
from choicescope_desktop.widgets import Notice, Tone, button, column, label, literal, paper, row
from choicescope_desktop.workspace import AnalysisItem


class AnalysisPage(QWidget):
    def __init__(self, controller: Controller, item: AnalysisItem) -> None:
        super().__init__()
        self._controller, self._item = controller, item
        self._result: Result | None = None
        self._summary = item.data.summary() if item.data else ""
        self._tone: Tone = "plain"
        self._caveat = ""  # what to say beside a run's progress
        paper(self)
        self.title = label(item.name, scale=1.45, bold=True)
        self.export = button("Export…", partial(export_result, self, controller, item))
        self.export.setToolTip("Write the tables, figures and report to a folder")
        self.use = button("Use as a data set", self._use, "primary")
        self.status = Notice()
        self.status.acted.connect(self._act)

        self.tabs = QTabWidget()
        self.overview = PageView(controller, lambda: item.exportable)
        self.tabs.addTab(self.overview, "Result")
        self.views = [
            ViewTab(controller, view, item.data, lambda: item.exportable)
            for view in item.analysis.views
        ]
        for tab in self.views:
            self.tabs.setTabVisible(self.tabs.addTab(tab, literal(tab.view.title)), False)
            tab.moved.connect(self.select)
        self._pages = [self.overview, *(tab.page for tab in self.views)]
        for page in self._pages:
            page.picked.connect(self.drill_down)

        head = column()
        head.setContentsMargins(18, 10, 18, 2)
        head.addLayout(row(self.title, self.use, self.export))
        head.addWidget(self.status)
        layout = column(self, spacing=0)
        layout.addLayout(head)
        layout.addWidget(self.tabs, 1)
        self.use.setVisible(item.source is None)
        self.tabs.tabBar().setVisible(bool(self.views))
        self.setFocusProxy(self.overview)
        self.tabs.currentChanged.connect(self._follow_tab)
        controller.changed.connect(self._refresh)
        controller.progressed.connect(self._show_progress)
        self._refresh(item)

    def select(self, key: str, name: object) -> bool:
        """Select something everywhere, if the result has it."""
        value = resolve(self._result.controls.get(key), name) if self._result else None
        if value is not None:
            self._item.picked[key] = value
            self._spread()
        return value is not None

    def drill_down(self, key: str, name: object) -> None:
        """Select something, and show the view that is about it."""
        if not self.select(key, name) or not self._result:
            return
        about = [
            tab for tab in self.views if key in tab.view.controls and tab.view.offered(self._result)
        ]
        if about and self.tabs.currentWidget() not in about:
            self.tabs.setCurrentWidget(min(about, key=lambda tab: tab.view.controls.index(key)))

    def _follow_tab(self, place: int) -> None:
        self.setFocusProxy(self._pages[place])

    def _refresh(self, item: AnalysisItem) -> None:
        if item is not self._item:
            return
        self._show_status(item)
        for widget in (self.export, self.use):
            widget.setEnabled(item.exportable)
        for page in self._pages:
            page.enable_export()
        if item.outcome and item.outcome.result is not self._result:
            self._result = result = item.outcome.result
            item.picked = still_offered(result, item.picked)
            self.overview.set(result)
            for tab in self.views:
                self.tabs.setTabVisible(self.tabs.indexOf(tab), tab.view.offered(result))
            self._spread()

    def _spread(self) -> None:
        if not self._result:
            return
        picked = dict(self._item.picked)
        for page in self._pages:
            page.highlight(picked)
        for tab in self.views:
            if tab.view.offered(self._result):
                tab.set(self._result, first_selection(self._result) | picked)

    def _show_progress(self, item: AnalysisItem) -> None:
        if item is self._item and (run := item.run):
            text = f"{run.stage[:1].upper()}{run.stage[1:]}… {self._caveat}"
            self.status.set(text, self._tone, "Cancel", run.share)

    def _show_status(self, item: AnalysisItem) -> None:
        outcome = item.outcome
        again = "" if item.settings_problem() else "Run again"
        if item.run:
            self._tone = "doubt"
            if not item.matches(item.run.inputs):
                self._caveat = "The settings have changed since this run began."
            elif item.out_of_date:
                self._caveat = "The result below is out of date."
            else:
                early = outcome and not outcome.complete
                self._tone, self._caveat = (
                    "plain",
                    "The result below is not final." if early else "",
                )
            self._show_progress(item)
        elif item.problem:
            earlier = "\nThe result below is not a finished one for these settings."
            text = item.problem + (earlier if outcome and not item.exportable else "")
            self.status.set(text, "error", again)
        elif item.out_of_date:
            text = "Out of date: the settings have changed since this result was made."
            self.status.set(text, "doubt", again)
        elif not outcome:
            self.status.set("Cancelled before there was a result.", "doubt", again)
        elif not outcome.complete:
            self.status.set("Cancelled: the result below is unfinished.", "doubt", again)
        elif item.source:
            self.status.set(f"{item.source.name} · {self._summary}")
        else:
            self.status.set(f"Simulated with seed {outcome.inputs.seed}")

    def _act(self) -> None:
        (self._controller.cancel if self._item.run else self._controller.run)(self._item)

    def _use(self) -> None:
        if self._result:
            self._controller.open_simulated(self._result)
