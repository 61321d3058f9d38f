"""The start page. It needs only the catalogue, so it shows before any library has loaded."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QSizePolicy

from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope_desktop.controller import Controller
from choicescope_desktop.files import Files
from choicescope_desktop.memory import recent_projects
from choicescope_desktop.widgets import Scroller, button, column, discard, label, literal, tip
from choicescope_resources import resource

if TYPE_CHECKING:
    from choicescope_desktop.window import Window

WIDTH = 980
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


def _example(controller: Controller, entry: Entry, name: str) -> Card:
    """An example's title names its analysis, and after a colon its data."""
    title = entry.examples[name]
    analysis, _, data = title.partition(": ")
    text = data[:1].upper() + data[1:] or entry.summary
    card = Card(analysis, text, partial(controller.open_example, entry, name))
    card.setAccessibleName(title)
    card.setToolTip(tip(entry.summary))
    return card


class StartPage(Scroller):
    def __init__(self, controller: Controller, files: Files) -> None:
        super().__init__()
        self._files = files
        own = Card(
            "Import data…",
            "CSV, Excel, Stata, SPSS, R, oTree or z-Tree. Or drop the files on this window.",
            files.importer.choose,
        )
        saved = Card(
            "Open project…",
            "Go on with saved work: its data, settings and results are all in one file.",
            files.choose_project,
        )
        self.recent: list[QPushButton] = []
        self._recent_row = QHBoxLayout()
        self._recent_title = label("Recent:", "muted")
        self._recent_title.setSizePolicy(QSizePolicy())
        self._recent_row.addWidget(self._recent_title)
        self._recent_row.addStretch()
        examples = [
            _example(controller, entry, name) for entry in ENTRIES for name in [*entry.examples][:2]
        ]
        plans = [
            Card(entry.title, entry.summary, partial(controller.add_analysis, entry, None))
            for entry in ENTRIES
            if entry.plans
        ]
        simulators = QHBoxLayout()
        for entry in (entry for entry in ENTRIES if entry.takes is None and not entry.plans):
            link = button(entry.title, partial(controller.add_analysis, entry, None), "link")
            link.setToolTip(tip(entry.summary))
            simulators.addWidget(link)
            simulators.addSpacing(16)
        simulators.addStretch()

        logo = QLabel()
        logo.setPixmap(icon().pixmap(64))
        words = column(spacing=2)
        words.addWidget(label("Choicescope", scale=2.2, bold=True))
        words.addWidget(label(TAGLINE, "muted", 1.1))
        head = QHBoxLayout()
        head.setSpacing(16)
        head.addWidget(logo)
        head.addLayout(words, 1)
        head.addWidget(button("Tutorials and manual", self._show_manual, "link"))

        middle = column(self.body, spacing=8)
        middle.addStretch(2)
        middle.addLayout(head)
        for title, cards, across in (
            ("Your experiment", [own, saved], 2),
            ("See an example (the File menu has more)", examples, 4),
            ("Plan or simulate", plans, 2),
        ):
            middle.addSpacing(12)
            middle.addWidget(label(title, "muted", bold=True))
            grid = QGridLayout()
            for place, card in enumerate(cards):
                grid.addWidget(card, *divmod(place, across))
            middle.addLayout(grid)
            if own in cards:
                middle.addLayout(self._recent_row)
        middle.addLayout(simulators)
        middle.addStretch(3)
        self.setFocusProxy(own)
        files.recent_changed.connect(self._list_recent)
        self._list_recent()

    def _show_manual(self) -> None:
        """The window makes its menus after its pages."""
        cast("Window", self.window()).menus.help.show()

    def _list_recent(self) -> None:
        for link in self.recent:
            discard(link)
        self.recent = []
        for place, path in enumerate(recent_projects()[:4], start=1):
            name = self.fontMetrics().elidedText(path.stem, Qt.TextElideMode.ElideMiddle, 160)
            link = button(literal(name), partial(self._files.open_project, path), "link")
            link.setToolTip(tip(str(path)))
            self._recent_row.insertWidget(place, link)
            self.recent.append(link)
        self._recent_title.setVisible(bool(self.recent))

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(20, (self.width() - WIDTH) // 2)
        self.body.setContentsMargins(side, 16, side, 16)
        super().resizeEvent(event)
