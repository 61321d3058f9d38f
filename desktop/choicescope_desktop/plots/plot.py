"""One panel's axes and marks, with tips on hover and selection by click."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QToolTip

from choicescope.reporting.scales import Span, Ticks, round_ticks, spans, widened
from choicescope.results import Selection
from choicescope.results.figures import Axis, Panel, Points, Segments, Surface
from choicescope_desktop import theme
from choicescope_desktop.plots import marks
from choicescope_desktop.selection import matching
from choicescope_desktop.widgets import tip

REACH = 5  # pixels from a mark within which the pointer is on it
MARGIN = 9  # room for half of a tick's text at the end of an axis


class Plot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    picked = Signal(str, object)  # a control's key, and a name for its value

    def __init__(self) -> None:
        self.panel: Panel | None = None
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.ci.setSpacing(0)
        self.box = self.ci.addViewBox(0, 1, enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.left = self._axis("left", self.box, 0, 0)
        self.bottom = self._axis("bottom", self.box, 1, 1)
        self._bar: tuple[Any, Any] | None = None
        self._items: dict[int, list[Any]] = {}  # by the place of their mark
        self._frame: object = None
        self._selection: Selection = {}
        self._theme = theme.current()
        self.rings = pg.ScatterPlotItem(brush=None, antialias=True)
        self.rings.setZValue(1000)
        self.box.addItem(self.rings, ignoreBounds=True)

    def _axis(self, side: str, box: Any, row: int, column: int) -> Any:
        axis = pg.AxisItem(side, linkView=box, maxTickLength=4)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        axis.setStyle(tickFont=font, hideOverlappingLabels=False, tickTextOffset=3)
        self.ci.addItem(axis, row, column)
        return axis

    def draw(self, panel: Panel) -> None:
        """Only what differs from the last panel is made again."""
        old = self.panel
        if self._theme is not theme.current():
            self._theme, old = theme.current(), None
        if not old:
            self.setBackground(self._theme.paper)
        node_size = _node_size(panel)
        before = old.marks if old and _node_size(old) == node_size else ()
        kept = {
            depth
            for depth, (one, other) in enumerate(zip(before, panel.marks, strict=False))
            if marks.same(one, other)
        }
        for depth in self._items.keys() - kept:
            for item in self._items.pop(depth):
                self.box.removeItem(item)
        for depth, mark in enumerate(panel.marks):
            if depth not in kept:
                self._items[depth] = marks.items(mark, node_size)
                for item in self._items[depth]:
                    item.setZValue(depth)
                    self.box.addItem(item, ignoreBounds=True)
        self.panel, self._spans = panel, spans(panel)
        sizes = [mark.size for mark in panel.marks if isinstance(mark, Points)]
        self._radius = max(sizes, default=0) / 2 + 1
        scales = [marks.levels(mark) for mark in panel.marks if isinstance(mark, Surface)]
        frame = (panel.x, panel.y, panel.square, self._spans, self._radius, scales)
        if not old or frame != self._frame:
            self._frame = frame
            self._arrange(panel)
        self.highlight(self._selection)

    def highlight(self, selection: Selection) -> None:
        self._selection = selection
        spots = [
            {"pos": (mark.x[place], mark.y[place]), "size": mark.size + 8}
            for mark in (self.panel.marks if self.panel else ())
            if isinstance(mark, Points) and mark.selects and mark.selects in selection
            for place in np.flatnonzero(matching(mark.names, selection[mark.selects]))
            if math.isfinite(mark.x[place]) and math.isfinite(mark.y[place])
        ]
        if spots or len(self.rings.data):
            self.rings.setData(spots, pen=pg.mkPen(self._theme.ink, width=2), brush=None)

    def _arrange(self, panel: Panel) -> None:
        """Size the axes from their ticks here: pyqtgraph would paint twice to find out."""
        x, y = self._spans
        metrics = QFontMetrics(self.left.style["tickFont"])
        below = 0 if panel.x.hidden else metrics.height() + 8
        height = self.height() - below - MARGIN
        ticks = _ticks(panel.y, y, height, metrics.height() * (1 if panel.y.ticks else 2.2))
        beside = self._set_ticks(self.left, ticks, panel.y.hidden)
        self.left.setWidth(beside)
        bar = self._arrange_bar(panel, height)
        trial = panel.x.ticks or round_ticks(x, 6)
        widest = max((metrics.horizontalAdvance(text) for _, text in trial), default=0)
        end = MARGIN if bar or panel.x.hidden else max(MARGIN, widest // 2)
        width = self.width() - beside - bar - end

        spare_width = spare_height = 0.0
        if panel.square:
            shape = abs((x[1] - x[0]) / (y[1] - y[0]))
            spare_width = max(0, width - height * shape)
            spare_height = max(0, height - width / shape)
            width, height = width - spare_width, height - spare_height
        ticks = _ticks(panel.x, x, width, widest + (8 if panel.x.ticks else 22))
        self._set_ticks(self.bottom, ticks, panel.x.hidden)
        self.bottom.setHeight(below)
        self.ci.setContentsMargins(spare_width / 2, MARGIN + spare_height, end + spare_width / 2, 0)
        # A point on a limit, such as a choice at probability 1, stays whole.
        self.box.setRange(
            xRange=widened((min(x), max(x)), self._radius / max(width, 50)),
            yRange=widened((min(y), max(y)), self._radius / max(height, 50)),
            padding=0,
        )
        self.box.invertX(x[0] > x[1])
        self.box.invertY(y[0] > y[1])
        self.ci.layout.activate()

    def _set_ticks(self, axis: Any, ticks: Ticks, hidden: bool = False) -> int:
        """Returns the width that the axis needs, if it is upright."""
        axis.setVisible(not hidden)
        axis.setPen(self._theme.muted)
        axis.setTextPen(self._theme.muted)
        axis.setTicks([ticks])
        metrics = QFontMetrics(axis.style["tickFont"])
        widest = max((metrics.size(0, text).width() for _, text in ticks), default=0)
        return 0 if hidden else widest + 12

    def _arrange_bar(self, panel: Panel, height: int) -> int:
        """Show a surface's colour bar, and return its width."""
        surface = next((mark for mark in panel.marks if isinstance(mark, Surface)), None)
        if not surface:
            for item in self._bar or ():
                self.ci.removeItem(item)
            self._bar = None
            return 0
        if not self._bar:
            box = self.ci.addViewBox(0, 2, enableMouse=False, enableMenu=False)
            box.setFixedWidth(20)
            self._bar = box, self._axis("right", box, 0, 3)
        box, axis = self._bar
        levels = marks.levels(surface)
        box.clear()
        box.addItem(marks.image(np.linspace(*levels, 256)[:, None], levels, (0, 1), levels))
        box.setRange(xRange=(-0.8, 1), yRange=levels, padding=0)
        width = self._set_ticks(axis, round_ticks(levels, height // 40))
        axis.setWidth(width)
        return width + 20

    def transform_of_data(self) -> QTransform:
        self.box.updateMatrix()
        return QTransform(self.box.childGroup.sceneTransform() * self.viewportTransform())

    def under(self, position: QPointF) -> tuple[Points | Segments, int] | None:
        """The nearest point that has something to say, or else the nearest such segment."""
        if not self.panel or not self.box.sceneBoundingRect().contains(position):
            return None
        pointer, transform = complex(position.x(), position.y()), self.transform_of_data()
        found = []
        for depth, mark in enumerate(self.panel.marks):
            if isinstance(mark, Points) and (mark.tips or mark.names):
                gaps = np.abs(marks.to_pixels(transform, mark.x, mark.y) - pointer)
                reach = REACH + mark.size / 2
            elif isinstance(mark, Segments) and mark.tips:
                tails = marks.to_pixels(transform, mark.x0, mark.y0)
                along = marks.to_pixels(transform, mark.x1, mark.y1) - tails
                with np.errstate(invalid="ignore", divide="ignore"):
                    shares = np.clip(((pointer - tails) / along).real, 0, 1)
                # Of two arrows between the same nodes, the one whose head is nearer wins.
                gaps = np.abs(tails + shares * along - pointer) + 0.01 * (1 - shares)
                gaps, reach = gaps - mark.width / 2, REACH
            else:
                continue
            if (gaps <= reach).any():
                place = int(np.nanargmin(gaps))
                found.append(((isinstance(mark, Segments), gaps[place], -depth), mark, place))
        return min(found, key=lambda candidate: candidate[0])[1:] if found else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text, clickable = "", False
        if found := self.under(event.position()):
            mark, place = found
            if isinstance(mark, Points) and mark.names:
                text = f"{(mark.selects or '').capitalize()} {mark.names[place]}".strip()
                clickable = mark.selects is not None
            text = mark.tips[place] if mark.tips else text
        shape = Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        found = self.under(event.position())
        if found and event.button() == Qt.MouseButton.LeftButton:
            mark, place = found
            if isinstance(mark, Points) and mark.selects:
                self.picked.emit(mark.selects, mark.names[place])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the page scrolls

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.panel:
            self._arrange(self.panel)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self.panel and self._theme is not theme.current():
            self.draw(self.panel)


def _node_size(panel: Panel) -> float:
    return max((m.size for m in panel.marks if isinstance(m, Points) and m.texts), default=0)


def _ticks(axis: Axis, limits: Span, length: float, each: float) -> Ticks:
    most = max(2, int(length / each))
    if not axis.ticks:
        return round_ticks(limits, min(most, 8))
    inside = [tick for tick in axis.ticks if min(limits) <= tick[0] <= max(limits)]
    return inside[:: max(1, math.ceil(len(inside) / most))]
