"""A table, to the clipboard or to a file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QLocale, QMimeData, QStringListModel
from PySide6.QtWidgets import QApplication, QWidget

from choicescope.reporting.files import folder_name
from choicescope.reporting.journal import starred
from choicescope.reporting.tables import TABLE_FORMATS, save_table
from choicescope.results import Table
from choicescope.wording import counted
from choicescope_desktop.controller import Controller
from choicescope_desktop.exporting.place import ask_place
from choicescope_desktop.memory import wants_stars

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
    stars = wants_stars()

    def write() -> tuple[str, str, int]:
        from choicescope.reporting.latex import latex
        from choicescope.reporting.pasting import document_html, spreadsheet_text

        table = starred(make(), stars)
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
    def write(path: Path) -> None:
        save_table(make(), path, stars=stars)

    stars = wants_stars()
    ask_place(parent, controller, "table", folder_name(name), TABLE_KINDS, write)
