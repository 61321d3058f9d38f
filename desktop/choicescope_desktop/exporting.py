"""Results out of the window: to files through `choicescope.reporting`, and to the clipboard."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QFileDialog, QWidget

from choicescope.reporting.files import folder_name, prepare_folder
from choicescope.reporting.tables import inert_text
from choicescope.results.figures import Figure
from choicescope.wording import counted
from choicescope_desktop.controller import Controller
from choicescope_desktop.live import Live

FIGURE_KINDS = {"PDF (*.pdf)": "pdf", "PNG image (*.png)": "png", "SVG (*.svg)": "svg"}


def export_result(parent: QWidget, controller: Controller, live: Live) -> None:
    """Write into a new folder inside the chosen one, so that nothing is ever overwritten."""
    if not live.finished:
        return
    result = live.to_export()
    chosen = QFileDialog.getExistingDirectory(parent, "Export into", controller.folder)
    if not chosen:
        return
    controller.folder = chosen
    name = folder_name(live.item.full_name) + "-out-of-date" * bool(live.changes)

    def write() -> str:
        from choicescope.reporting.folder import write_result

        prepare_folder(Path(chosen))
        folder = _new_folder(Path(chosen), name)
        return f"Wrote {counted(len(write_result(result, folder)), 'file')} to {folder}"

    controller.errand("Exporting", write, controller.succeeded.emit, can_cancel=False)


def _new_folder(parent: Path, name: str) -> Path:
    folder, numbers = parent / name, count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = parent / f"{name}-{next(numbers)}"
        else:
            return folder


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


def spreadsheet_text(frame: pd.DataFrame, headings: Sequence[str], point: str = ".") -> str:
    """Cells between tabs, with numbers at full precision and no text that would run."""

    def inert(cell: object) -> object:
        return inert_text(cell) if isinstance(cell, str) else cell

    cells = {
        place: values if values.dtype.kind in "iuf" else values.map(inert, na_action="ignore")
        for place, (_, values) in enumerate(frame.items())
    }
    return pd.DataFrame(cells).to_csv(
        sep="\t",
        decimal=point,
        header=[inert_text(heading) for heading in headings],
        index=False,
        lineterminator="\n",
        chunksize=200,  # a chunk holds the interpreter, and so the window, until it is written
    )
