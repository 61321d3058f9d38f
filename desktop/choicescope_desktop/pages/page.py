"""A `Page` on screen: findings, then figures, then tables."""

import time
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from choicescope.reporting.stale import mark_figure
from choicescope.results import Page, Result, Selection, Table
from choicescope.results.figures import Figure
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.figure import FigureDialog, copy_figure
from choicescope_desktop.live import Live
from choicescope_desktop.pages.table import TableView
from choicescope_desktop.plots.figure import FigureView, PanelView
from choicescope_desktop.widgets import Paragraphs, Scroller, column, delay, discard, paper

SLICE = 0.008  # seconds of laying out before the event loop has its turn
PAUSE = 0.06  # before what is out of sight is drawn, so that a moving slider never waits for it


class PageView(Scroller):
    """Lays a page out in slices, what is in sight first, and only while it is shown.

    A figure or a table keeps its widgets from one page to the next, by its name.
    """

    picked = Signal(str, object)

    def __init__(self, controller: Controller, live: Live | None = None) -> None:
        super().__init__()
        self._controller, self._live = controller, live
        self.page: Page | None = None
        self.figures: dict[str, FigureView] = {}
        self.tables: dict[str, TableView] = {}
        self.findings = Paragraphs()
        self._selection: Selection = {}
        self._steps: Iterator[float] | None = None
        self.ready = False  # all that is in sight is drawn
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._work)
        self._scrolling = delay(self, 300)
        self._scrolling.timeout.connect(partial(self._shield_tables, False))
        paper(self.body)
        self._layout = column(self.body, spacing=22)
        self._layout.setContentsMargins(18, 12, 18, 18)
        self._layout.addWidget(self.findings)
        self._layout.addStretch()

    @property
    def settled(self) -> bool:
        return self.page is not None and self._steps is None

    def set(self, page: Page) -> None:
        self.page, self._steps, self.ready = page, self._lay_out(page), False
        self._timer.start(0)

    def highlight(self, selection: Selection) -> None:
        self._selection = selection
        for figure in self.figures.values():
            for panel in figure.panels:
                if panel.plot:
                    panel.plot.highlight(selection)
        for table in self.tables.values():
            table.highlight(selection)

    def keep_figures_still(self, still: bool) -> None:
        """Stop the findings shrinking, or the figures would jump as their wording changes."""
        self.findings.setMinimumHeight(self.findings.height() if still else 0)

    def enable_export(self) -> None:
        for view in self.figures.values():
            for link in (view.copy, view.save):
                link.setEnabled(self._may_export())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._timer.start(0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """While the page scrolls, a table that passes under the pointer does not take over."""
        before = self.verticalScrollBar().value()
        super().wheelEvent(event)
        if self.verticalScrollBar().value() != before:
            self._shield_tables(True)
            self._scrolling.start()

    def _shield_tables(self, shielded: bool) -> None:
        for view in self.tables.values():
            view.grid.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, shielded)

    def _work(self) -> None:
        if not self._steps or not self.isVisible():
            return
        end = time.perf_counter() + SLICE
        for pause in self._steps:
            if pause or time.perf_counter() > end:
                self._timer.start(round(1000 * pause))
                return
        self._steps = None

    def _lay_out(self, page: Page) -> Iterator[float]:
        """After each step, the seconds to leave before the next."""
        sentences = [(finding.text, finding.doubt) for finding in page.findings]
        self.findings.set(sentences, lead=isinstance(page, Result))
        for views, parts in ((self.figures, page.figures), (self.tables, page.tables)):
            for name in views.keys() - {part.name for part in parts}:
                self._layout.removeWidget(views[name])
                discard(views.pop(name))
        breath = 0.0  # new widgets are slow to place and paint, so Qt takes them one at a time
        waiting: list[PanelView | TableView] = []
        ordered: list[Figure | Table] = [*page.figures, *page.tables]
        for place, part in enumerate(ordered, start=1):
            view: FigureView | TableView
            if isinstance(part, Figure):
                view = self._figure(part)
                waiting += view.panels
            else:
                view = self._table(part, alone=len(ordered) == 1)
                waiting.append(view)
            if self._layout.indexOf(view) != place:
                self._layout.removeWidget(view)
                self._layout.insertWidget(place, view)
                view.show()
                breath = 0.001
            yield breath
        hidden = [each for each in waiting if each.visibleRegion().isEmpty()]
        for each in waiting:
            if each not in hidden:
                each.draw(self._selection)
                yield breath
        self.ready = True
        yield PAUSE
        for each in hidden:
            each.draw(self._selection)
            yield breath

    def _may_export(self) -> bool:
        return self._live is None or self._live.finished

    def _out_of_date(self) -> bool:
        return bool(self._live and self._live.changes)

    def _to_export(self, figure: Figure) -> Figure:
        return mark_figure(figure) if self._out_of_date() else figure

    def _copy(self, figure: Figure) -> None:
        copy_figure(self._controller, self._to_export(figure))

    def _save(self, figure: Figure) -> None:
        FigureDialog(self.window(), self._controller, self._to_export(figure)).open()

    def _figure(self, figure: Figure) -> FigureView:
        if figure.name not in self.figures:
            view = self.figures[figure.name] = FigureView()
            view.picked.connect(self.picked)
            view.copying.connect(self._copy)
            view.saving.connect(self._save)
            self.enable_export()
        self.figures[figure.name].prepare(figure)
        return self.figures[figure.name]

    def _table(self, table: Table, alone: bool) -> TableView:
        if table.name not in self.tables:
            self.tables[table.name] = TableView(self._controller, self._out_of_date)
            self.tables[table.name].picked.connect(self.picked)
        self.tables[table.name].prepare(table, most_rows=22 if alone else 12)
        return self.tables[table.name]


def dismantle(screen: QWidget) -> None:
    """Delete it a figure or a table at a time, as all its plots at once would stall the window."""
    groups = [
        parts for page in screen.findChildren(PageView) for parts in (page.figures, page.tables)
    ]

    def delete_one() -> None:
        parts = next(filter(None, groups), None)
        (parts.popitem()[1] if parts else screen).deleteLater()

    screen.hide()
    timer = QTimer(screen)
    timer.timeout.connect(delete_one)
    timer.start(1)
