"""Questions. None runs an event loop of its own: each calls back with the answer."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from choicescope.wording import in_order

Action = Callable[[], object]


def ask(
    parent: QWidget,
    text: str,
    safe: tuple[str, Action],
    risky: tuple[str, Action] | None = None,
    neither: tuple[str, Action] = ("Cancel", lambda: None),
) -> None:
    """Enter gives the safe answer, and Escape gives neither."""
    box, role = QMessageBox(parent), QMessageBox.ButtonRole
    box.setWindowTitle("Choicescope")
    box.setIcon(QMessageBox.Icon.Warning)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(in_order(text))
    answers = {role.AcceptRole: safe, role.DestructiveRole: risky, role.RejectRole: neither}
    buttons = {kind: box.addButton(answer[0], kind) for kind, answer in answers.items() if answer}
    box.setDefaultButton(buttons[role.AcceptRole])
    box.setEscapeButton(buttons[role.RejectRole])

    def answer() -> None:
        box.deleteLater()
        (answers.get(box.buttonRole(box.clickedButton())) or neither)[1]()

    box.finished.connect(answer)
    box.open()


def ask_name(parent: QWidget, name: str, then: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Rename")
    dialog.setLabelText("New name:")
    dialog.setTextValue(name)
    dialog.setOkButtonText("Rename")
    dialog.resize(420, dialog.sizeHint().height())
    dialog.textValueSelected.connect(lambda text: text.strip() and then(text))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
