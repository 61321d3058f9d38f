"""A tab for one of an analysis's views: its controls, and the page that follows them."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from choicescope.analyses.declaration import View
from choicescope.data.dataset import DataSet
from choicescope.results import Finding, Page, Picker, Result, Selection
from choicescope_desktop.controller import Controller
from choicescope_desktop.live import Live
from choicescope_desktop.pages.controls import PickerBox, SliderBox
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.tasks import Latest
from choicescope_desktop.widgets import column, discard


class ViewTab(QWidget):
    moved = Signal(str, object)

    def __init__(self, controller: Controller, view: View, live: Live) -> None:
        super().__init__()
        self.view = view
        self._data: DataSet | None = None
        self.controls: dict[str, PickerBox | SliderBox] = {}
        self.page = PageView(controller, live)
        self._wanted: tuple[Result, Selection] | None = None
        self._asked: tuple[Result, Selection] | None = None
        self._latest = Latest(controller.tasks, self)
        self._latest.done.connect(self.page.set)
        self._latest.failed.connect(self._explain)
        strip = QWidget()
        strip.setBackgroundRole(QPalette.ColorRole.Window)
        strip.setAutoFillBackground(True)
        self._bar = QHBoxLayout(strip)
        self._bar.setContentsMargins(18, 6, 18, 6)
        self._bar.setSpacing(24)
        self._bar.addStretch()
        layout = column(self, spacing=0)
        layout.addWidget(strip)
        layout.addWidget(self.page, 1)

    @property
    def settled(self) -> bool:
        return not self._latest.busy and self.page.settled

    def set(self, data: DataSet | None, result: Result, selection: Selection) -> None:
        self._data = data
        self._wanted = result, {key: selection[key] for key in self.view.controls}
        if self.isVisible():
            self._ask()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._ask()

    def _ask(self) -> None:
        if not self._wanted or self._wanted == self._asked:
            return
        result, selection = self._wanted
        sliding = self._asked is not None and all(
            value == self._asked[1][key]
            for key, value in selection.items()
            if isinstance(result.controls[key], Picker)
        )
        self.page.keep_figures_still(sliding and self.page.findings.isVisible())
        self._asked = self._wanted
        self._latest.ask(partial(self.view.detail, self._data, result, selection))
        for place, (key, value) in enumerate(selection.items()):
            control = result.controls[key]
            if key in self.controls and self.controls[key].control != control:
                self._bar.removeWidget(self.controls[key])
                discard(self.controls.pop(key))
            if key not in self.controls:
                box = PickerBox(control) if isinstance(control, Picker) else SliderBox(control)
                box.moved.connect(partial(self.moved.emit, key))
                self._bar.insertWidget(place, box, int(isinstance(box, SliderBox)))
                self.controls[key] = box
            self.controls[key].set(value)

    def _explain(self, problem: str) -> None:
        self.page.set(Page(findings=(Finding(problem, doubt=True),)))
