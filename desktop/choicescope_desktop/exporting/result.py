"""A whole result, to a folder."""

from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from choicescope.project.loading import load_modules
from choicescope.reporting.files import folder_name, prepare_folder
from choicescope.wording import counted
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.report import chapter_of
from choicescope_desktop.live import Live


def export_result(parent: QWidget, controller: Controller, live: Live) -> None:
    """Write into a new folder inside the chosen one, so that nothing is ever overwritten."""
    if not live.finished:
        return
    chapter = chapter_of(live)
    chosen = QFileDialog.getExistingDirectory(parent, "Export into", controller.folder)
    if not chosen:
        return
    controller.folder = chosen
    name = folder_name(live.item.full_name) + "-out-of-date" * bool(live.changes)

    def write() -> str:
        load_modules(["choicescope.reporting.folder", "choicescope.reporting.report"])
        from choicescope.reporting.folder import write_result

        prepare_folder(Path(chosen))
        folder = _new_folder(Path(chosen), name)
        return f"Wrote {counted(len(write_result(chapter, folder)), 'file')} to {folder}"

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
