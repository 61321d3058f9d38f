"""A figure, to the clipboard or to a file, at the size and in the style that the user chooses."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QWidget,
)

from choicescope.errors import SettingsError
from choicescope.project.loading import load_modules
from choicescope.reporting.files import folder_name
from choicescope.reporting.style import INCHES, FigureStyle
from choicescope.results.figures import Figure
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.place import ask_place
from choicescope_desktop.memory import remembered
from choicescope_desktop.tasks import Latest
from choicescope_desktop.widgets import Choice, button, column, label, row, say

FIGURE_KINDS = {"PDF (*.pdf)": "pdf", "PNG image (*.png)": "png", "SVG (*.svg)": "svg"}
DATA_KINDS = {"CSV (*.csv)": "csv", "Excel (*.xlsx)": "xlsx", "Stata (*.dta)": "dta"}
UNITS = {"inches": 1.0, "cm": 2.54}
RESOLUTIONS = (200, 300, 600)
PREVIEW_DOTS = 1400  # along its longer side


def last_style() -> FigureStyle:
    """As the user last copied or saved a figure. Its height suited that figure alone."""
    kept = remembered()
    try:
        width, dpi = (float(str(kept.value(f"figure/{name}"))) for name in ("width", "dpi"))
        return FigureStyle(width, None, bool(kept.value("figure/greyscale", False, bool)), int(dpi))
    except (ValueError, OverflowError, SettingsError):
        return FigureStyle()


def copy_figure(controller: Controller, figure: Figure, style: FigureStyle | None = None) -> None:
    chosen = style or last_style()

    def draw() -> bytes:
        load_modules(["choicescope.reporting.figures"])
        from choicescope.reporting.figures import render

        return render(figure, "png", chosen)

    def hand_over(png: bytes) -> None:
        image = QImage.fromData(png)
        if image.isNull():  # Qt opens none above 256 MB
            controller.failed.emit("The figure is too large to copy. Choose fewer dots an inch.")
            return
        QApplication.clipboard().setImage(image)
        grey = ", in greyscale" * chosen.greyscale
        controller.succeeded.emit(f"Copied the figure, {chosen.width:.3g} inches wide{grey}.")

    controller.errand("Copying the figure", draw, hand_over)


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(520, 380)
        self.setAccessibleName("The figure as it will print")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
            else:
                ratio = self.devicePixelRatio()
                fitted = self.image.scaled(
                    self.rect().adjusted(12, 12, -12, -12).size() * ratio,
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                fitted.setDevicePixelRatio(ratio)
                spare = self.size() - fitted.deviceIndependentSize().toSize()
                painter.drawImage(spare.width() // 2, spare.height() // 2, fitted)


class FigureDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller, figure: Figure) -> None:
        super().__init__(parent)
        self._controller, self._figure, style = controller, figure, last_style()
        self.setWindowTitle("Save figure")
        self.preview, self.problem = Preview(), label(role="error")
        self.wide, self.high = QDoubleSpinBox(), QDoubleSpinBox()
        self.unit, self.dpi, self._per_inch = Choice(), Choice(), 1.0
        self.unit.addItems(list(UNITS))
        self.automatic = QCheckBox("Height to suit the panels")
        self.greyscale = QCheckBox("Greyscale")
        self.automatic.setChecked(True)
        self.greyscale.setChecked(style.greyscale)
        for dots in RESOLUTIONS:
            self.dpi.addItem(f"{dots} dots an inch", dots)
        self.dpi.setCurrentIndex(max(0, self.dpi.findData(style.dpi)))
        for box in (self.wide, self.high):
            box.setRange(*INCHES)
            box.setSingleStep(0.25)
            box.setKeyboardTracking(False)
        self.wide.setValue(style.width)
        self.high.setEnabled(False)
        self.unit.currentTextChanged.connect(self._convert)
        self.unit.setCurrentText(str(remembered().value("figure/unit", "inches")))

        self.save = button("Save…", partial(self._save, FIGURE_KINDS, ""), "primary")
        self.copy = button("Copy", self._copy)
        self.data = button("Save its data…", partial(self._save, DATA_KINDS, "-data"))
        self._lay_out()

        self.drawing = Latest(controller.tasks, self)
        self.drawing.done.connect(self._show)
        self.drawing.failed.connect(partial(say, self.problem))
        self.automatic.toggled.connect(self.high.setDisabled)
        for changed in (
            *(self.wide.valueChanged, self.high.valueChanged),
            *(self.automatic.toggled, self.greyscale.toggled),
        ):
            changed.connect(self._redraw)
        self.finished.connect(self.deleteLater)
        self._redraw()

    def chosen(self) -> FigureStyle:
        width, height = (
            min(max(box.value() / self._per_inch, INCHES[0]), INCHES[1])
            for box in (self.wide, self.high)
        )
        automatic, greyscale = self.automatic.isChecked(), self.greyscale.isChecked()
        return FigureStyle(width, None if automatic else height, greyscale, self.dpi.currentData())

    def _lay_out(self) -> None:
        side = QWidget()
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 38)
        form = QFormLayout(side)
        form.setContentsMargins(8, 0, 0, 0)
        form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("&Unit", self.unit)
        form.addRow("&Width", self.wide)
        form.addRow("&Height", self.high)
        form.addRow(self.automatic)
        sizes = "Type keeps its size, so give the size in print. A journal's column is about "
        form.addRow(label(f"{sizes}3.3 inches (8.4 cm) wide.", "muted"))
        form.addRow(self.greyscale)
        form.addRow("&PNG", self.dpi)
        form.addRow(label("In PDF and SVG, text can be selected and edited.", "muted"))
        form.addRow(self.problem)
        buttons = QHBoxLayout()
        buttons.addWidget(self.data)
        buttons.addStretch()
        for each in (button("Cancel", self.reject), self.copy, self.save):
            buttons.addWidget(each)
        layout = column(self, margin=14, spacing=10)
        layout.addWidget(label(self._figure.title, scale=1.15, bold=True))
        layout.addLayout(row(self.preview, side), 1)
        layout.addLayout(buttons)
        self.save.setDefault(True)
        self.wide.setFocus()
        self.resize(940, 560)

    def _convert(self, unit: str) -> None:
        for box in (self.wide, self.high):
            inches = box.value() / self._per_inch
            box.blockSignals(True)
            box.setRange(*(end * UNITS[unit] for end in INCHES))
            box.setValue(inches * UNITS[unit])
            box.blockSignals(False)
        self._per_inch = UNITS[unit]

    def _redraw(self) -> None:
        self.drawing.ask(partial(_sketch, self._figure, self.chosen()))

    def _show(self, sketch: tuple[bytes, float]) -> None:
        self.preview.image = QImage.fromData(sketch[0])
        self.preview.update()
        say(self.problem, "")
        if self.automatic.isChecked():
            self.high.blockSignals(True)
            self.high.setValue(sketch[1] * self._per_inch)
            self.high.blockSignals(False)

    def _settle(self) -> FigureStyle:
        """The choices, with whatever is still being typed, which the next figure starts from."""
        self.wide.interpretText()
        self.high.interpretText()
        style, kept = self.chosen(), remembered()
        for name in ("width", "greyscale", "dpi"):
            kept.setValue(f"figure/{name}", getattr(style, name))
        kept.setValue("figure/unit", self.unit.currentText())
        return style

    def _copy(self) -> None:
        copy_figure(self._controller, self._figure, self._settle())
        self.accept()

    def _save(self, kinds: dict[str, str], ending: str) -> None:
        name = folder_name(self._figure.name) + ending
        write = partial(_write, self._figure, self._settle())
        ask_place(self, self._controller, "figure", name, kinds, write)


def _sketch(figure: Figure, style: FigureStyle) -> tuple[bytes, float]:
    load_modules(["choicescope.reporting.figures"])
    from choicescope.reporting.drawing import draw
    from choicescope.reporting.figures import convert

    drawing = draw(figure, style)
    dpi = max(1, round(PREVIEW_DOTS / max(drawing.width, drawing.height)))
    return convert(drawing, "png", dpi), drawing.height


def _write(figure: Figure, style: FigureStyle, path: Path) -> None:
    load_modules(["choicescope.reporting.figures"])
    from choicescope.reporting.figures import save_figure

    save_figure(figure, path, **asdict(style))
