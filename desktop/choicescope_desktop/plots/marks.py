"""Each kind of mark as pyqtgraph items."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QApplication, QGraphicsPathItem

from choicescope.arrays import Floats
from choicescope.reporting.scales import Span, cell_edges, span
from choicescope.results import figures
from choicescope_desktop import theme

COLOUR_MAP = pg.colormap.get("viridis")
CROWDED = 600  # lines in one mark; beyond it, smoothing takes longer than a frame


def colour(mark: figures.Mark, opacity: float = 1) -> QColor:
    now = theme.current()
    greys = {figures.INK: now.ink, figures.MUTED: now.muted}
    chosen = QColor(greys.get(mark.colour) or figures.PALETTE[mark.colour % len(figures.PALETTE)])
    if now is theme.DARK and chosen.lightness() < 100:
        chosen = chosen.lighter(130)
    chosen.setAlphaF(opacity)
    return chosen


def stroke(shade: QColor, width: float, dashed: bool = False) -> QPen:
    """A pen that ignores the axes' scales counts device pixels, so it is scaled to the screen."""
    width *= QApplication.primaryScreen().devicePixelRatio()
    pen = QPen(shade, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen


def same(one: figures.Mark, other: figures.Mark) -> bool:
    return type(one) is type(other) and all(
        np.array_equal(mine, theirs, equal_nan=True)
        if isinstance(mine, np.ndarray)
        else bool(mine == theirs)
        for mine, theirs in zip(vars(one).values(), vars(other).values(), strict=True)
    )


def levels(surface: figures.Surface) -> Span:
    return span([surface.values], 0)


def to_pixels(transform: QTransform, x: Floats, y: Floats) -> Any:
    """Places on screen, as complex numbers x + iy. They are NaN where a value is not finite."""
    with np.errstate(invalid="ignore"):
        across = np.asarray(x, dtype=float) * transform.m11() + transform.dx()
        down = np.asarray(y, dtype=float) * transform.m22() + transform.dy()
        return np.where(np.isfinite(across + down), across + 1j * down, np.nan)


def items(mark: figures.Mark, node_size: float) -> list[Any]:
    """Arrows stop short by half of `node_size`, so that nodes do not hide their heads."""
    match mark:
        case figures.Points():
            return [_points(mark), *([Texts(mark)] if mark.texts else [])]
        case figures.Line():
            return [_line(mark)]
        case figures.Band():
            return [_band(mark)]
        case figures.Bars():
            x0, x1, pen = mark.edges[:-1], mark.edges[1:], QPen(QColor(theme.current().paper), 0)
            brush = colour(mark, 0.6)
            return [pg.BarGraphItem(x0=x0, x1=x1, height=mark.heights, brush=brush, pen=pen)]
        case figures.Segments():
            return [Strokes(mark, node_size / 2)]
        case figures.Rule():
            pen = stroke(colour(mark), 1, dashed=True)
            return [pg.InfiniteLine(mark.at, 90 if mark.axis == "x" else 0, pen)]
        case figures.Surface():
            return [image(mark.values, levels(mark), cell_edges(mark.x), cell_edges(mark.y))]
    raise TypeError(f"The window cannot draw a {type(mark).__name__}.")


def image(values: Floats, scale: Span, x: Span, y: Span) -> Any:
    shares = (np.asarray(values, dtype=float) - scale[0]) / (scale[1] - scale[0])
    places = np.rint(255 * np.clip(np.nan_to_num(shares, posinf=1, neginf=0), 0, 1)).astype(int)
    pixels = COLOUR_MAP.getLookupTable(nPts=256, alpha=True)[places]
    pixels[np.isnan(shares)] = 0
    item = pg.ImageItem(pixels, axisOrder="row-major", levels=None, autoLevels=False)
    item.setRect(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]))
    return item


def _points(mark: figures.Points) -> Any:
    x, y = np.asarray(mark.x, dtype=float), np.asarray(mark.y, dtype=float)
    drawn = np.isfinite(x) & np.isfinite(y)
    pen, brush = None, colour(mark, 1 if mark.texts else 0.85)
    if mark.hollow:
        pen = pg.mkPen(colour(mark), width=1.3)
        brush = QColor(theme.current().paper if mark.texts else "transparent")
    item = pg.ScatterPlotItem(size=mark.size, pen=pen, brush=brush, antialias=True)
    item.setData(x[drawn], y[drawn])
    return item


def _line(mark: figures.Line) -> Any:
    x, y = np.asarray(mark.x, dtype=float), np.asarray(mark.y, dtype=float)
    if mark.steps:
        x, y = np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
    pen = stroke(colour(mark), mark.width, mark.dashed)
    curve = pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True)
    # Qt outlines a long, wide path slowly, and its separate pieces quickly.
    curve.setSegmentedLineMode("on" if len(x) > CROWDED and not mark.dashed else "off")
    return curve


def _band(mark: figures.Band) -> QGraphicsPathItem:
    x, low, high = (np.asarray(part, dtype=float) for part in (mark.x, mark.low, mark.high))
    gaps = np.flatnonzero(~(np.isfinite(x) & np.isfinite(low) & np.isfinite(high)))
    runs = [slice(before + 1, after) for before, after in pairwise([-1, *gaps, len(x)])]
    around = [
        np.concatenate([np.r_[lower[run], upper[run][::-1], np.nan] for run in runs])
        for lower, upper in ((x, x), (low, high))
    ]
    item = QGraphicsPathItem(pg.arrayToQPath(*around, connect="finite"))
    item.setPen(Qt.PenStyle.NoPen)
    item.setBrush(colour(mark, 0.22))
    return item


class OnScreen(pg.GraphicsObject):  # type: ignore[misc]
    """An item that covers the view and draws in pixels, so that its shapes keep their size."""

    def boundingRect(self) -> QRectF:
        view = self.getViewBox()
        return QRectF(view.viewRect()) if isinstance(view, pg.ViewBox) else QRectF()

    def paint(self, painter: QPainter, *_: object) -> None:
        transform = painter.worldTransform()
        painter.setWorldTransform(QTransform())
        self.draw(painter, transform)

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        raise NotImplementedError


class Strokes(OnScreen):
    def __init__(self, mark: figures.Segments, inset: float) -> None:
        super().__init__()
        self._mark, self._inset = mark, inset

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        mark = self._mark
        # An interval may have no end, and then runs off the panel.
        view = self.boundingRect()
        x0, x1 = (_finite(x, view.left(), view.right()) for x in (mark.x0, mark.x1))
        y0, y1 = (_finite(y, view.top(), view.bottom()) for y in (mark.y0, mark.y1))
        tails, heads = to_pixels(transform, x0, y0), to_pixels(transform, x1, y1)
        drawn = np.abs(heads - tails) > 0
        tails, heads = tails[drawn], heads[drawn]
        lines = np.stack([tails, heads], axis=1)
        if mark.arrows:
            along = (heads - tails) / np.abs(heads - tails)
            heads = heads - along * (self._inset + mark.width / 2)
            barb, turn = along * (5 + 2 * mark.width), np.exp(0.42j)
            ends = [tails, heads, heads - barb * turn, heads, heads - barb / turn, heads]
            lines = np.stack(ends, axis=1)
        pen = stroke(colour(mark, mark.opacity), mark.width)
        crowded = len(tails) > CROWDED
        if crowded:
            pen.setWidthF(0)  # Qt's hairline is many times as fast as any other width
        pen.setCapStyle(Qt.PenCapStyle.RoundCap if mark.arrows else Qt.PenCapStyle.FlatCap)
        painter.setPen(pen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not crowded)
        ends_of_lines = lines.ravel()
        path = pg.arrayToQPath(ends_of_lines.real, ends_of_lines.imag, connect="pairs")
        painter.drawPath(path)


def _finite(values: Floats, low: float, high: float) -> Floats:
    return np.where(values == np.inf, high, np.where(values == -np.inf, low, values))


class Texts(OnScreen):
    def __init__(self, mark: figures.Points) -> None:
        super().__init__()
        self._mark = mark

    def draw(self, painter: QPainter, transform: QTransform) -> None:
        mark = self._mark
        font = QApplication.font()
        font.setPixelSize(round(min(13, max(8, 0.55 * mark.size))))
        painter.setFont(font)
        fill = colour(mark)
        bright = 0.3 * fill.redF() + 0.59 * fill.greenF() + 0.11 * fill.blueF() > 0.5
        painter.setPen(QColor(theme.current().ink if mark.hollow else "#000" if bright else "#fff"))
        for place, text in zip(to_pixels(transform, mark.x, mark.y), mark.texts, strict=True):
            if np.isfinite(place):
                box = QRectF(0, 0, 200, 40)
                box.moveCenter(QPointF(place.real, place.imag))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
