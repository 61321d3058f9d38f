"""A figure, to a file."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from choicescope.results.figures import Figure
from choicescope_desktop.controller import Controller

FIGURE_KINDS = {"PDF (*.pdf)": "pdf", "PNG image (*.png)": "png", "SVG (*.svg)": "svg"}


def export_figure(parent: QWidget, controller: Controller, figure: Figure) -> None:
    dialog = QFileDialog(parent, "Save figure", controller.folder, ";;".join(FIGURE_KINDS))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the right file.
    dialog.setDefaultSuffix("pdf")
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(FIGURE_KINDS[kind]))
    dialog.selectFile(figure.name)

    def save(name: str) -> None:
        def write() -> str:
            from choicescope.reporting.figures import save_figure

            save_figure(figure, name)
            return f"Saved {Path(name)}"

        controller.folder = str(Path(name).parent)
        controller.errand("Saving the figure", write, controller.succeeded.emit, can_cancel=False)

    dialog.fileSelected.connect(save)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
