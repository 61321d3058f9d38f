"""A table, to the clipboard or to a file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QLocale, QMimeData, QStringListModel
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from choicescope.reporting.files import folder_name
from choicescope.reporting.tables import TABLE_FORMATS, save_table
from choicescope.results import Table
from choicescope.wording import counted
from choicescope_desktop.controller import Controller

# A spreadsheet pastes HTML whenever the clipboard has it, and would so get rounded numbers.
# That is why the copy for it is text alone.
COPIES = {
    "spreadsheet": "Copy for a spreadsheet",
    "document": "Copy for Word",
    "latex": "Copy as LaTeX",
}
TABLE_KINDS = {f"{kind.title} (*.{suffix})": suffix for suffix, kind in TABLE_FORMATS.items()}


def copy_table(controller: Controller, make: Callable[[], Table], kind: str) -> None:
    point = QLocale().decimalPoint()  # a spreadsheet reads pasted numbers by the locale

    def write() -> tuple[str, str, int]:
        from choicescope.reporting.latex import latex
        from choicescope.reporting.pasting import document_html, spreadsheet_text

        table = make()
        text = latex([table]) if kind == "latex" else spreadsheet_text(table, point)
        return text, document_html(table) if kind == "document" else "", len(table.frame)

    def hand_over(written: tuple[str, str, int]) -> None:
        text, html, rows = written
        content = _empty_content()
        content.setText(text)
        if html:
            content.setHtml(html)
        QApplication.clipboard().setMimeData(content)
        how = {"document": " for Word", "latex": " as LaTeX"}.get(kind, "")
        controller.succeeded.emit(f"Copied {counted(rows, 'row')}{how}, with headings.")

    controller.errand("Copying", write, hand_over)


def _empty_content() -> QMimeData:
    """Made by Qt: one made in Python can crash the exit, if it is still on the clipboard."""
    model = QStringListModel([""])
    content = model.mimeData([model.index(0)])
    content.clear()
    return content


def export_table(
    parent: QWidget, controller: Controller, name: str, make: Callable[[], Table]
) -> None:
    dialog = QFileDialog(parent, "Save table", controller.folder, ";;".join(TABLE_KINDS))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing the right file.
    dialog.setDefaultSuffix(next(iter(TABLE_FORMATS)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(TABLE_KINDS[kind]))
    dialog.selectFile(folder_name(name))

    def save(path: str) -> None:
        def write() -> str:
            return f"Saved {save_table(make(), path)}"

        controller.folder = str(Path(path).parent)
        controller.errand("Saving the table", write, controller.succeeded.emit, can_cancel=False)

    dialog.fileSelected.connect(save)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
