"""An analysis's page: the state of its run, its result, a tab for each view, and its methods."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from choicescope.analyses.declaration import first_selection
from choicescope.data.dataset import DataSet
from choicescope.results import Result
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.result import export_result
from choicescope_desktop.live import Live
from choicescope_desktop.pages.methods import MethodsTab
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.pages.view import ViewTab
from choicescope_desktop.selection import resolve, still_offered
from choicescope_desktop.widgets import Notice, Tone, button, column, label, literal, paper, row


class AnalysisPage(QWidget):
    def __init__(self, controller: Controller, live: Live) -> None:
        super().__init__()
        self._controller, self._live = controller, live
        self._result: Result | None = None
        self._summary: tuple[DataSet | None, str] = None, ""
        self._tone: Tone = "plain"
        self._caveat = ""  # what to say beside a run's progress
        paper(self)
        self.title = label(scale=1.45, bold=True)
        self.export = button("Export…", partial(export_result, self, controller, live))
        self.export.setToolTip("Write the tables, figures and report to a folder")
        self.use = button("Use as a data set", self._use, "primary")
        self.status = Notice()
        self.status.acted.connect(self._act)

        self.tabs = QTabWidget()
        self.overview = PageView(controller, live)
        self.tabs.addTab(self.overview, "Result")
        self.views = [ViewTab(controller, view, live) for view in live.item.entry.load().views]
        for tab in self.views:
            self.tabs.setTabVisible(self.tabs.addTab(tab, literal(tab.view.title)), False)
            tab.moved.connect(self.select)
        self.methods = MethodsTab(controller, live)
        self.tabs.setTabVisible(self.tabs.addTab(self.methods, "Methods"), False)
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
        self.use.setVisible(live.item.source is None and not live.item.entry.plans)
        self.setFocusProxy(self.overview)
        self.tabs.currentChanged.connect(self._follow_tab)
        controller.changed.connect(self._refresh)
        controller.progressed.connect(self._show_progress)
        self._refresh(live)

    def select(self, key: str, name: object) -> bool:
        """Select something everywhere, if the result has it."""
        value = resolve(self._result.controls.get(key), name) if self._result else None
        if value is not None:
            self._live.picked[key] = value
            self._spread()
        return value is not None

    def drill_down(self, key: str, name: object) -> None:
        """Select something, and show the view that is about it."""
        if not self.select(key, name):
            return
        about = [tab for tab in self._offered() if key in tab.view.controls]
        if about and self.tabs.currentWidget() not in about:
            self.tabs.setCurrentWidget(min(about, key=lambda tab: tab.view.controls.index(key)))

    def _follow_tab(self, place: int) -> None:
        self.setFocusProxy([*self._pages, self.methods][place])

    def _refresh(self, live: Live) -> None:
        if live is not self._live:
            return
        self.title.setText(live.item.name)
        self._show_status(live)
        self.export.setEnabled(live.finished)
        self.use.setEnabled(live.current)
        for page in self._pages:
            page.enable_export()
        self.methods.refresh()
        self.tabs.setTabVisible(self.tabs.indexOf(self.methods), bool(live.outcome))
        if live.outcome and live.outcome.result is not self._result:
            self._result = result = live.outcome.result
            live.picked = still_offered(result, live.picked)
            self.overview.set(result)
            for tab in self.views:
                self.tabs.setTabVisible(self.tabs.indexOf(tab), tab in self._offered())
            self._spread()

    def _offered(self) -> list[ViewTab]:
        """Views need the data that the result was made from, which a file keeps only if current."""
        outcome = self._live.outcome
        if not outcome or (self._live.item.source and not outcome.data):
            return []
        return [tab for tab in self.views if tab.view.offered(outcome.result)]

    def _spread(self) -> None:
        if not (outcome := self._live.outcome):
            return
        picked = dict(self._live.picked)
        for page in self._pages:
            page.highlight(picked)
        for tab in self._offered():
            tab.set(outcome.data, outcome.result, first_selection(outcome.result) | picked)

    def _show_progress(self, live: Live) -> None:
        if live is self._live and (run := live.run):
            text = f"{run.stage[:1].upper()}{run.stage[1:]}… {self._caveat}"
            self.status.set(text, self._tone, "Cancel", run.share)

    def _show_status(self, live: Live) -> None:
        outcome, source = live.outcome, live.item.source
        again = "" if live.settings_problem() else "Run again" if outcome else "Run"
        if live.run:
            self._tone = "doubt"
            if changes := live.changes_since(live.run.order):
                self._caveat = f"The {changes} have changed since this run began."
            elif live.changes:
                self._caveat = "The result below is out of date."
            else:
                self._tone = "plain"
                self._caveat = "The result below is not final." * bool(
                    outcome and not live.finished
                )
            self._show_progress(live)
        elif live.problem:
            earlier = "\nThe result below is not a finished one for these settings."
            text = live.problem + (earlier if outcome and not live.current else "")
            self.status.set(text, "error", again)
        elif live.changes:
            text = f"Out of date: the {live.changes} have changed since this result was made."
            self.status.set(text, "doubt", again)
        elif not outcome:
            self.status.set("There is no result yet.", "doubt", again)
        elif not live.finished:
            self.status.set("Cancelled: the result below is unfinished.", "doubt", again)
        elif source:
            if source.data is not self._summary[0]:
                self._summary = source.data, source.data.summary()
            self.status.set(f"{source.name} · {self._summary[1]}")
        else:
            self.status.set(f"Simulated with seed {outcome.inputs.seed}")

    def _act(self) -> None:
        (self._controller.cancel if self._live.run else self._controller.run)(self._live)

    def _use(self) -> None:
        if self._result:
            self._controller.open_simulated(self._result)
