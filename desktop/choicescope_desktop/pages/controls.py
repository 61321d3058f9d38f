"""The widgets behind a result's `Picker` and `Slider`."""

from PySide6.QtCore import QRectF, QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCompleter,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from choicescope.results import Picker, Slider
from choicescope.results.figures import PALETTE
from choicescope_desktop.widgets import Choice, column, label, tip

FLAG = PALETTE[3]
HANDLE = 16  # the width of the slider's handle, as the theme draws it


def _caption(text: str, role: str = "", bold: bool = False) -> QLabel:
    widget = label(text, role, bold=bold)
    widget.setWordWrap(False)
    widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    return widget


class PickerBox(QWidget):
    moved = Signal(object)

    def __init__(self, control: Picker) -> None:
        super().__init__()
        self.control = control
        self.box = box = Choice()
        box.setAccessibleName(control.label)
        box.setModel(QStringListModel(list(control.values), box))
        box.setEditable(True)
        box.setInsertPolicy(box.InsertPolicy.NoInsert)
        box.setMinimumContentsLength(min(20, max(6, *map(len, control.values))))
        box.setMaxVisibleItems(16)
        box.view().setProperty("uniformItemSizes", True)
        completer = QCompleter(box.model(), box)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        box.setCompleter(completer)
        box.currentIndexChanged.connect(lambda place: self.moved.emit(control.values[place]))
        if editor := box.lineEdit():
            editor.editingFinished.connect(self._settle)
        self.setFocusProxy(box)
        self.previous = self._stepper(Qt.ArrowType.LeftArrow, "Previous", -1)
        self.next = self._stepper(Qt.ArrowType.RightArrow, "Next", 1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for widget in (_caption(f"{control.label} ", bold=True), box, self.previous, self.next):
            layout.addWidget(widget)

    def _stepper(self, arrow: Qt.ArrowType, name: str, step: int) -> QToolButton:
        widget = QToolButton(arrowType=arrow)
        widget.setAutoRepeat(True)
        widget.setAccessibleName(name)
        widget.setToolTip(name)
        widget.clicked.connect(
            lambda: self.box.setCurrentIndex((self.box.currentIndex() + step) % self.box.count())
        )
        return widget

    def _settle(self) -> None:
        """Text that names nothing must not stand above another's figures."""
        self.box.setEditText(self.control.values[self.box.currentIndex()])

    def set(self, value: str) -> None:
        with QSignalBlocker(self):
            self.box.setCurrentIndex(self.control.values.index(value))


class Track(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Strip(QWidget):
    """Marks the flagged values, each under the place where the handle stands for it."""

    def __init__(self, control: Slider, track: QSlider) -> None:
        super().__init__()
        flagged = set(control.flagged)
        self._places = [place for place, value in enumerate(control.values) if value in flagged]
        self._track = track
        self.setFixedHeight(6)

    def paintEvent(self, event: QPaintEvent) -> None:
        step = (self.width() - HANDLE) / max(1, self._track.maximum())
        width = min(max(step, 2), HANDLE)
        with QPainter(self) as painter:
            for place in self._places:
                left = HANDLE / 2 + place * step - width / 2
                painter.fillRect(QRectF(left, 0, width, self.height()), QColor(FLAG))


class SliderBox(QWidget):
    moved = Signal(object)

    def __init__(self, control: Slider) -> None:
        super().__init__()
        self.control = control
        self.track = Track(Qt.Orientation.Horizontal)
        self.track.setAccessibleName(control.label)
        self.track.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.track.setMinimumSize(120, 20)
        self.track.setRange(0, len(control.values) - 1)
        self.track.setPageStep(max(1, len(control.values) // 10))
        self.track.valueChanged.connect(lambda place: self.moved.emit(control.values[place]))
        self.setFocusProxy(self.track)
        self.value = _caption("", bold=True)
        distinct = len({f"{value:.4g}" for value in control.values}) == len(control.values)
        self._style = ".4g" if distinct else ".8g"
        widest = max((format(value, self._style) for value in control.values), key=len)
        self.value.setFixedWidth(self.value.fontMetrics().horizontalAdvance(f"{widest}0"))
        middle = column(spacing=0)
        middle.addWidget(self.track)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        name = _caption(control.label, bold=True)
        name.setMinimumWidth(40)  # in a narrow window the name gives way, not the track
        name.setToolTip(tip(control.label))
        layout.addWidget(name)
        layout.addLayout(middle, 1)
        layout.addWidget(self.value)
        if control.flagged:
            middle.addWidget(Strip(control, self.track))
            key = QLabel(f"<span style='color:{FLAG}'>■</span>")
            layout.addWidget(key)
            layout.addWidget(_caption(control.flag_label or "Flagged", "muted"))

    def set(self, value: float) -> None:
        values = self.control.values
        with QSignalBlocker(self):
            self.track.setValue(min(range(len(values)), key=lambda at: abs(values[at] - value)))
        self.value.setText(format(value, self._style))
