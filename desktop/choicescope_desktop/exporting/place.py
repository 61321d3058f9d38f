"""The last step of a dialog that exports: where the file goes."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from choicescope.jobs import Job
from choicescope_desktop.controller import Controller


def ask_place(
    parent: QWidget,
    controller: Controller,
    what: str,
    name: str,
    kinds: Mapping[str, str],
    write: Callable[[Path], object],
    job: Job | None = None,
) -> None:
    """Then close `parent`, if a dialog, and write off the UI thread. `kinds` has the suffixes."""
    dialog = QFileDialog(parent, f"Save {what}", controller.folder, ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the right file.
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    dialog.selectFile(name)

    def save(chosen: str) -> None:
        def work() -> str:
            write(path)
            return f"Saved {path}"

        path = Path(chosen)
        controller.folder = str(path.parent)
        controller.errand(f"Saving the {what}", work, controller.succeeded.emit, bool(job), job)

    dialog.fileSelected.connect(save)
    if isinstance(parent, QDialog):
        dialog.accepted.connect(parent.accept)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
