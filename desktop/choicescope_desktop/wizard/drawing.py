"""A few rows of the tidy table, drawn as a subject saw them."""

import math
import re

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from choicescope.importing.tables import SourceTable
from choicescope.results.figures import PALETTE
from choicescope_desktop import theme

CARD = 250  # pixels wide, at least
CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Drawing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The menus as a subject saw them")
        self._line = self.fontMetrics().height()
        self.setFixedHeight(11 * self._line)
        self.table: SourceTable | None = None
        self._first = 0

    def set(self, table: SourceTable | None, first: int = 0) -> None:
        self.table, self._first = table, first
        self.setVisible(table is not None)
        self.update()

    def _text(self, column: str, row: int) -> str:
        return self.table[column].text(row) if self.table and column in self.table else ""

    def _number(self, column: str, row: int) -> float:
        if not self.table or column not in self.table:
            return math.nan
        return self.table[column].number(row)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (table := self.table):
            return
        colours = theme.current()
        cards = max(1, self.width() // (CARD // 2 + 10 if "chosen" in table else CARD))
        width = self.width() / cards
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, row in enumerate(range(self._first, min(self._first + cards, len(table)))):
                card = QRectF(at * width + 1, 1, width - 8, self.height() - 2)
                painter.setPen(QColor(colours.line))
                painter.setBrush(QColor(colours.paper))
                painter.drawRoundedRect(card, 6, 6)
                title = f"Subject {self._text('subject', row)}"
                if "chosen" not in table:
                    title += f", row {table.row_number[row]}"
                self._write(painter, card.adjusted(6, 4, -6, 0), title, colours.muted)
                area = card.adjusted(6, self._line + 8, -6, -6)
                if "la1" in table:
                    self._pair(painter, area, row)
                elif "chosen" in table:
                    chosen = self._text("chosen", row) == "1"
                    self._lottery(painter, area, row, "", "Chosen" * chosen)
                elif "x1" in table:
                    self._budget(painter, area, row)
                else:
                    self._segment(painter, area, row)

    def _write(
        self,
        painter: QPainter,
        area: QRectF,
        text: str,
        ink: str = "",
        flags: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        painter.setPen(QColor(ink or theme.current().ink))
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
        painter.drawText(QRectF(area.x(), area.y(), area.width(), self._line), flags, text)

    def _pair(self, painter: QPainter, area: QRectF, row: int) -> None:
        for at, side in enumerate("LR"):
            half = QRectF(
                area.x() + at * area.width() / 2, area.y(), area.width() / 2, area.height()
            )
            mark = {side: "Chosen", "I": "Indifferent"}.get(self._text("choice", row), "")
            self._lottery(painter, half.adjusted(1, 0, -1, 0), row, side.lower(), mark)

    def _lottery(self, painter: QPainter, area: QRectF, row: int, side: str, mark: str) -> None:
        assert self.table
        colours = theme.current()
        painter.setPen(Qt.PenStyle.NoPen)
        if mark:
            painter.setBrush(QColor(colours.picked))
            painter.drawRoundedRect(area, 5, 5)
        slots = [
            key[len(side) + 1 :] for key in self.table.columns if re.fullmatch(rf"{side}p\d+", key)
        ]
        outcomes = [
            (self._number(f"{side}a{x}", row), self._number(f"{side}p{x}", row)) for x in slots
        ]
        outcomes = [(prize, chance) for prize, chance in outcomes if 0 < chance < 1e6]
        size = area.height() - (min(max(len(outcomes), 2), 4) + 1) * self._line - 14
        size = min(size, area.width() - 16)
        pie, start = QRectF(area.center().x() - size / 2, area.y() + 5, size, size), 0.0
        for at, (prize, chance) in enumerate(outcomes):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(PALETTE[at % len(PALETTE)]))
            painter.drawPie(pie, round(1440 - 5760 * (start % 1)), -round(5760 * min(chance, 1)))
            start += chance
            if at < 4:
                line = QRectF(
                    area.x() + 18, pie.bottom() + 4 + at * self._line, area.width() - 19, 0
                )
                painter.drawEllipse(QPointF(area.x() + 10, line.y() + self._line / 2), 4, 4)
                text = "…" if at == 3 < len(outcomes) - 1 else f"{100 * chance:.3g}%: {prize:.7g}"
                self._write(painter, line, text.replace("nan", "no prize"), flags=LEFT)
        if not slots:
            self._write(painter, area.adjusted(0, size / 2, 0, 0), self._text("alternative", row))
        self._write(
            painter, area.adjusted(0, area.height() - self._line - 2, 0, 0), mark, colours.accent
        )

    def _budget(self, painter: QPainter, area: QRectF, row: int) -> None:
        assert self.table
        income = self._number("income", row) if "income" in self.table else 1
        ends = [
            self._number(f"max{good}", row)
            if "max1" in self.table
            else income / (self._number(f"price{good}", row) or math.nan)
            for good in "12"
        ]
        chosen = [self._number(f"x{good}", row) for good in "12"]
        if not all(0 < end < math.inf for end in ends):
            return
        colours, side = theme.current(), area.height() - self._line - 6
        corner = QPointF(area.x() + 44, area.y() + 4 + side)
        unit = side / max(*ends, *(amount for amount in chosen if amount > 0))

        def point(x: float, y: float) -> QPointF:
            return corner + QPointF(x * unit, -y * unit)

        painter.setPen(QColor(colours.muted))
        painter.drawPolyline([corner - QPointF(0, side), corner, corner + QPointF(side, 0)])
        painter.setPen(QPen(QColor(colours.accent), 2))
        painter.drawLine(point(ends[0], 0), point(0, ends[1]))
        if min(chosen) >= 0:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(PALETTE[1]))
            painter.drawEllipse(point(*chosen), 5, 5)
        top = QRectF(area.x() - 4, point(0, ends[1]).y() - self._line / 2, 42, 0)
        self._write(painter, top, f"{ends[1]:.4g}", colours.muted, RIGHT)
        foot = QRectF(point(ends[0], 0).x() - 30, corner.y() + 4, 60, 0)
        self._write(painter, foot, f"{ends[0]:.4g}", colours.muted)
        lines = [f"Good {at + 1}: {x:.4g}" for at, x in enumerate(chosen) if not math.isnan(x)]
        if not math.isnan(chance := self._number("prob1", row)):
            lines.append(f"P(1): {100 * chance:.3g}%")
        for at, text in enumerate(lines):
            self._write(painter, area.adjusted(0, at * self._line, 0, 0), text, flags=RIGHT)

    def _segment(self, painter: QPainter, area: QRectF, row: int) -> None:
        low, high, choice = (self._number(column, row) for column in ("low", "high", "choice"))
        if not low < high:
            return
        start, length = QPointF(area.x() + 24, area.center().y()), area.width() - 48
        painter.setPen(QPen(QColor(theme.current().accent), 2))
        painter.drawLine(start, start + QPointF(length, 0))
        for value, below in ((low, 8), (high, 8), (choice, -8 - self._line)):
            if low <= value <= high:
                at = start + QPointF(length * (value - low) / (high - low), 0)
                self._write(painter, QRectF(at.x() - 30, at.y() + below, 60, 0), f"{value:.5g}")
                if below < 0:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(PALETTE[1]))
                    painter.drawEllipse(at, 5, 5)
