"""A figure: its title, its panels with their labels and legends, its caption and its doubts."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from choicescope.reporting.scales import has_names
from choicescope.results import Selection
from choicescope.results.figures import (
    Axis,
    Band,
    Bars,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Segments,
    Surface,
)
from choicescope.wording import in_order
from choicescope_desktop.plots.marks import colour
from choicescope_desktop.plots.plot import Plot
from choicescope_desktop.widgets import (
    Paragraphs,
    button,
    column,
    discard,
    label,
    row,
    say,
    take_any_width,
)

CENTRED = Qt.AlignmentFlag.AlignCenter
TALLEST = 4000  # pixels


class UprightLabel(QWidget):
    """An axis's name, which reads upwards and wraps where pyqtgraph's would be cut off."""

    FLAGS = CENTRED | Qt.TextFlag.TextWordWrap

    def __init__(self) -> None:
        super().__init__()
        self.text = ""

    def set(self, text: str, length: int) -> None:
        self.text = in_order(text)
        needed = self.fontMetrics().boundingRect(QRect(0, 0, length, 0), self.FLAGS, text)
        self.setFixedWidth(needed.height() + 6 if text else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(0, self.height())
            painter.rotate(-90)
            painter.drawText(QRect(0, 0, self.height(), self.width()), self.FLAGS, self.text)


class Legend(QLabel):
    """Stands under the panels, where it covers no data."""

    def __init__(self) -> None:
        self._marks: Sequence[Mark] = ()
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.setWordWrap(True)
        take_any_width(self)

    def set(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        say(self, self.words(marks))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._marks:
            self.setText(self.words(self._marks))

    @staticmethod
    def words(marks: Sequence[Mark]) -> str:
        entries = {}
        for mark in marks:
            if mark.label and not isinstance(mark, Surface):
                symbol, shade = _key(mark)
                key = f"<span style='color:{shade.name(QColor.NameFormat.HexArgb)}'>{symbol}</span>"
                text = html.escape(in_order(mark.label))
                text = text.replace(" ", "&nbsp;") if len(text) < 36 else text
                entries[f"&lrm;{key}&nbsp;{text}"] = 0  # so that a key stays before its own label
        return "&nbsp;&nbsp;&nbsp; ".join(entries)


def _key(mark: Mark) -> tuple[str, QColor]:
    match mark:
        case Points():
            return "○" if mark.hollow else "●", colour(mark)
        case Band() | Bars():
            return "██", colour(mark, 0.22 if isinstance(mark, Band) else 0.6)
        case Line(dashed=True) | Rule():
            return "<b>-&#8288;-&#8288;-</b>", colour(mark)
        case Segments():
            return "<b>→</b>" if mark.arrows else "──", colour(mark, max(mark.opacity, 0.5))
    return "━━", colour(mark)


class PanelView(QWidget):
    """Keeps a panel's room from the start, and makes its plot only when first asked to draw."""

    picked = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        take_any_width(self)
        self.plot: Plot | None = None
        self.title, self.legend = label(bold=True), Legend()  # the figure places these
        self.title.setAlignment(CENTRED)
        self._x, self._y, self._bar = label(), UprightLabel(), UprightLabel()
        self._x.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self._x.setContentsMargins(28, 0, 0, 0)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._grid.addWidget(self._y, 0, 0)
        self._grid.addWidget(self._bar, 0, 2)
        self._grid.addWidget(self._x, 1, 1)
        self._grid.setColumnStretch(1, 1)
        self._grid.setRowStretch(1, 1)

    def prepare(self, panel: Panel, height: int) -> None:
        self._panel, self._height = panel, height
        self._grid.setRowMinimumHeight(0, height)
        say(self.title, panel.title)
        say(self._x, "" if panel.x.hidden else panel.x.label)
        self._y.set("" if panel.y.hidden else panel.y.label, height)
        surfaces = [mark.label for mark in panel.marks if isinstance(mark, Surface)]
        self._bar.set(surfaces[0] if surfaces else "", height)

    def draw(self, selection: Selection) -> None:
        if not self.plot:
            self.plot = Plot()
            self.plot.picked.connect(self.picked)
            take_any_width(self.plot)
            self._grid.addWidget(self.plot, 0, 1)
        self.plot.setFixedHeight(self._height)
        self.plot.setAccessibleName(f"{self._panel.y.label} against {self._panel.x.label}")
        self.plot.draw(self._panel)
        self.plot.highlight(selection)


class FigureView(QWidget):
    picked = Signal(str, object)
    copying = Signal(object)
    saving = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.panels: list[PanelView] = []
        self.title, self.caption = label(scale=1.15, bold=True), label(role="muted")
        self.doubts, self.legend = Paragraphs(), Legend()
        self.copy = button("Copy figure", lambda: self.copying.emit(self.figure), "link")
        self.save = button("Save figure…", lambda: self.saving.emit(self.figure), "link")
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(3)
        self._columns = 0
        layout = column(self)
        layout.addLayout(row(self.title, self.copy, self.save))
        layout.addLayout(self._grid)
        for widget in (self.legend, self.caption, self.doubts):
            layout.addWidget(widget)

    def prepare(self, figure: Figure) -> None:
        """Set the words and make room. Each of `panels` is then to be drawn."""
        self.figure = figure
        self.title.setText(figure.title)
        say(self.caption, figure.caption)
        self.doubts.set([(doubt, True) for doubt in figure.doubts])
        columns = max(1, min(figure.columns, len(figure.panels)))
        if (columns, len(figure.panels)) != (self._columns, len(self.panels)):
            self._lay_out(columns, len(figure.panels))

        graph = any(panel.square and panel.x.hidden for panel in figure.panels)
        height = 400 if graph else {1: 290, 2: 235}.get(columns, 200)
        shared = len({Legend.words(panel.marks) for panel in figure.panels}) == 1
        self.legend.set(figure.panels[0].marks if shared else ())
        panels = [replace(panel, y=_wrapped(panel.y, 52 // columns)) for panel in figure.panels]
        height = max([height, *(self._height_for_names(panel.y) for panel in panels)])
        for view, panel in zip(self.panels, panels, strict=True):
            view.prepare(panel, height)
            view.legend.set(() if shared else panel.marks)

    def _height_for_names(self, axis: Axis) -> int:
        """A row for each group or term, as the plot would leave out those that had none."""
        if not has_names(axis):
            return 0
        lines = max(len(text.splitlines()) for _, text in axis.ticks)
        return min(TALLEST, 40 + (len(axis.ticks) + 1) * lines * self.fontMetrics().height())

    def _lay_out(self, columns: int, count: int) -> None:
        for view in self.panels:
            for old in (view.title, view.legend, view):
                discard(old)
        for place in range(max(columns, self._columns)):
            self._grid.setColumnStretch(place, int(place < columns))
        self._columns, self.panels = columns, [PanelView() for _ in range(count)]
        for place, view in enumerate(self.panels):
            view.picked.connect(self.picked)
            view.title.setContentsMargins(0, 10 if place >= columns else 0, 0, 0)
            for part, widget in enumerate((view.title, view, view.legend)):
                self._grid.addWidget(widget, 3 * (place // columns) + part, place % columns)


def _wrapped(axis: Axis, letters: int) -> Axis:
    """Long names go on several lines, or they would take the plot's room."""

    def wrap(text: str) -> str:
        wide = any(char >= "\u2e80" for char in text)  # as Chinese letters are
        return in_order(textwrap.fill(text, max(4, letters // (1 + wide))))

    return replace(axis, ticks=tuple((at, wrap(text)) for at, text in axis.ticks))
