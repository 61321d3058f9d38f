"""The pane that shows a page. It loads nothing from outside the manual's folder."""

from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRegularExpression, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from choicescope_desktop import theme
from choicescope_desktop.manual import pages
from choicescope_desktop.manual.markup import as_html, style_sheet
from choicescope_desktop.manual.search import patterns
from choicescope_desktop.widgets import delay

MARGIN = 22
WIDEST = 960  # longer lines are hard to read


class Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.name, self._query = "", ""
        self._drawn_for: tuple[object, ...] = ()
        self.setAccessibleName("Page")
        self.setOpenLinks(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # a steady width
        self.setLineWrapMode(self.LineWrapMode.FixedPixelWidth)
        self.document().setDocumentMargin(MARGIN)
        self._later = delay(self, 50)
        self._later.timeout.connect(self._redraw)
        self.zoom(1)

    @property
    def position(self) -> int:
        """The first character in sight, which unlike the scroll bar survives a new width."""
        return self.cursorForPosition(QPoint(MARGIN, MARGIN // 2)).position()

    def scroll_to(self, position: int) -> None:
        cursor, bar = QTextCursor(self.document()), self.verticalScrollBar()
        cursor.setPosition(position)
        bar.setValue(bar.value() + self.cursorRect(cursor).top() if position else 0)

    def show_page(self, name: str, anchor: str = "") -> None:
        self.name = name
        self._draw()
        if f"{name}#{anchor}" != pages.read(name).sections[0].place:
            self.scrollToAnchor(anchor)

    def mark(self, query: str) -> None:
        """Tint a search's words, on this page and those to come."""
        self._query, marks = query, []
        options = QRegularExpression.PatternOption
        for pattern in patterns(query):
            word = QRegularExpression(pattern, options.UseUnicodePropertiesOption)
            cursor = self.document().find(word)
            while not cursor.isNull():
                mark: Any = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(QColor(theme.current().doubt))
                marks.append(mark)
                cursor = self.document().find(word, cursor)
        self.setExtraSelections(marks)

    def zoom(self, points: int) -> None:
        font = self.font()
        font.setPointSizeF(min(max(font.pointSizeF() + points, 7), 24))
        self.setFont(font)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Pictures are shrunk here, as Qt would do it coarsely."""
        path = (pages.folder() / QUrl(name).path()).resolve()
        image = QImage(str(path)) if path.is_relative_to(pages.folder().resolve()) else QImage()
        if not image.isNull():
            ratio = self.devicePixelRatioF()
            width = min(image.width(), self.lineWrapColumnOrWidth() - 2 * MARGIN)
            smoothly = Qt.TransformationMode.SmoothTransformation
            image = image.scaledToWidth(round(width * ratio), smoothly)
            image.setDevicePixelRatio(ratio)
        return image

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._later.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self.name:
            self._later.start()

    def _looks(self) -> tuple[object, ...]:
        return theme.current(), self.size()

    def _redraw(self) -> None:
        if self.name and self._drawn_for != self._looks():
            position = self.position
            self._draw()
            self.scroll_to(position)

    def _draw(self) -> None:
        self._drawn_for = self._looks()
        self.document().clear()  # which forgets the pictures at their old size
        self.setLineWrapColumnOrWidth(min(self.viewport().width() - 4, WIDEST))  # tables round up
        self.document().setDefaultStyleSheet(style_sheet(theme.current()))
        self.setHtml(as_html(pages.read(self.name)))
        frame = self.document().rootFrame()
        room = frame.frameFormat()  # below the text, so that the last heading can reach the top
        room.setBottomMargin(max(MARGIN, self.viewport().height() - 3 * MARGIN))
        frame.setFrameFormat(room)
        self.mark(self._query)
