"""Small pieces that every screen uses. Text given to them is never read as markup."""

import html
import textwrap
from collections.abc import Callable, Sequence
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from choicescope.wording import in_order

Tone = Literal["plain", "doubt", "error"]


class Words(QLabel):
    def setText(self, text: str) -> None:
        super().setText(in_order(text))


def label(text: str = "", role: str = "", scale: float = 1, bold: bool = False) -> QLabel:
    widget = Words()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(True)
    take_any_width(widget)
    widget.setProperty("role", role)
    if scale != 1 or bold:
        font = widget.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        widget.setFont(font)
    return widget


def take_any_width(widget: QWidget) -> None:
    """Else one long word, such as a file's name, would widen its column or the window."""
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(policy.Policy.Ignored)
    widget.setSizePolicy(policy)


def say(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide it while it has none."""
    widget.setText(text)
    widget.setVisible(bool(text))


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(True)  # Enter presses it, as Space does
    widget.clicked.connect(lambda: action())
    return widget


def delay(parent: QObject, milliseconds: int) -> QTimer:
    """A timer that fires once for each start."""
    timer = QTimer(parent, singleShot=True)
    # In a Turkish locale, PySide finds no keyword that starts with i.
    timer.setInterval(milliseconds)
    return timer


def tip(text: str) -> str:
    """A tooltip guesses whether its text is markup, so it is given markup."""
    lines = "\n".join(textwrap.fill(line, 70) for line in text.splitlines())
    return f"<p style='white-space:pre'>{html.escape(in_order(lines))}</p>" if text else ""


def literal(text: str) -> str:
    """For a tab, a menu or a button, where & would mark a shortcut."""
    return text.replace("&", "&&")


def column(parent: QWidget | None = None, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout(parent) if parent else QVBoxLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    return layout


def row(stretching: QWidget, *others: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.addWidget(stretching, 1)
    for other in others:
        layout.addWidget(other)
    return layout


def paper(widget: QWidget) -> None:
    widget.setBackgroundRole(QPalette.ColorRole.Base)
    widget.setForegroundRole(QPalette.ColorRole.WindowText)
    widget.setAutoFillBackground(True)


class Scroller(QScrollArea):
    """Scrolls its `body` up and down only."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Page")
        self.body = QWidget()
        self.setWidget(self.body)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


class Choice(QComboBox):
    """A drop-down list that leaves the wheel to the page."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Paragraphs(QWidget):
    """Sentences that can be selected and copied. Doubts are tinted."""

    def __init__(self) -> None:
        super().__init__()
        self._layout = column(self)
        self._layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._labels: list[QLabel] = []

    def set(self, sentences: Sequence[tuple[str, bool]], lead: bool = False) -> None:
        """With `lead`, the first is set larger."""
        roles = ["doubt" if doubt else "" for _, doubt in sentences]
        if roles != [old.property("role") for old in self._labels]:
            for old in self._labels:
                discard(old)
            self._labels = [
                label(role=role) if role else label(scale=1.3 if lead and not place else 1.08)
                for place, role in enumerate(roles)
            ]
            for new in self._labels:
                new.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._layout.addWidget(new)
        for widget, (text, _) in zip(self._labels, sentences, strict=True):
            widget.setText(text)
        self.setVisible(bool(sentences))


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


class Notice(QFrame):
    """A line of state, with progress and one thing to do about it."""

    acted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(150)
        self.button = button("", self.acted.emit)
        layout = row(self.message, self.bar, self.button)
        layout.setContentsMargins(10, 4, 6, 4)
        layout.setSpacing(10)
        self.setLayout(layout)
        self.setMinimumHeight(self.button.sizeHint().height() + 10)

    def set(
        self,
        text: str,
        tone: Tone = "plain",
        action: str = "",
        share: float | None = None,
    ) -> None:
        """A `share` of 0 shows that work goes on, without saying how far it is."""
        self.message.setText(text)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self.bar.setVisible(share is not None)
        self.bar.setRange(0, 0 if share == 0 else 100)
        self.bar.setValue(round(100 * (share or 0)))
        if self.property("role") != f"notice-{tone}":
            self.setProperty("role", f"notice-{tone}")
            self.style().unpolish(self)
            self.style().polish(self)
            self.update()
