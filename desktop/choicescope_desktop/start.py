"""The start page. It needs only the catalogue, so it shows before any library has loaded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QSizePolicy

from choicescope.analyses.catalogue import ENTRIES
from choicescope_desktop.controller import Controller
from choicescope_desktop.widgets import Scroller, column, label
from choicescope_resources import resource

WIDTH = 820
TAGLINE = "Analyse noisy choices from economic experiments. Your data stay on this computer."


def icon() -> QIcon:
    return QIcon(str(resource("icons", "choicescope.svg")))


class Card(QPushButton):
    def __init__(self, title: str, text: str, action: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(title)
        self.setAutoDefault(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: action())
        self._layout = column(self, margin=14, spacing=4)
        self._layout.addWidget(label(title, scale=1.1, bold=True))
        self._layout.addWidget(label(text, "muted"))
        self._layout.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()  # a double click opens one example, not two


class StartPage(Scroller):
    def __init__(self, controller: Controller, choose_file: Callable[[], None]) -> None:
        super().__init__()
        own = Card(
            "Open data…",
            "Choose a file with a row for each choice, or drop it anywhere on this window.",
            choose_file,
        )
        examples = [
            Card(title, entry.summary, partial(controller.open_example, entry, name))
            for entry in ENTRIES
            for name, title in entry.examples.items()
        ]
        simulators = [
            Card(entry.title, entry.summary, partial(controller.add_analysis, entry, None))
            for entry in ENTRIES
            if entry.takes is None
        ]

        logo = QLabel()
        logo.setPixmap(icon().pixmap(64))
        words = column(spacing=2)
        words.addWidget(label("Choicescope", scale=2.2, bold=True))
        words.addWidget(label(TAGLINE, "muted", 1.1))
        head = QHBoxLayout()
        head.setSpacing(16)
        head.addWidget(logo)
        head.addLayout(words, 1)

        middle = column(self.body, spacing=8)
        middle.addStretch(2)
        middle.addLayout(head)
        for title, cards in (
            ("Your experiment", [own]),
            ("See an example", examples),
            ("Simulate", simulators),
        ):
            middle.addSpacing(16)
            middle.addWidget(label(title, "muted", bold=True))
            grid = QGridLayout()
            for place, card in enumerate(cards):
                grid.addWidget(card, *divmod(place, 2))
            middle.addLayout(grid)
        middle.addStretch(3)
        self.setFocusProxy(own)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(20, (self.width() - WIDTH) // 2)
        self.body.setContentsMargins(side, 16, side, 16)
        super().resizeEvent(event)
