"""The second page: what subjects were asked to do."""

from PySide6.QtWidgets import QButtonGroup, QRadioButton

from choicescope_desktop.widgets import label
from choicescope_desktop.wizard.fields import Questions

TASKS = {
    "pairs": (
        "Choose between two lotteries",
        "Each choice is recorded. This includes a price list with an answer for each of its rows.",
    ),
    "switch": (
        "Fill in a price list, recorded by its switch point",
        "One number a list, such as the count of safe choices in a Holt-Laury task.",
    ),
    "budgets": (
        "Split a budget",
        "Between states of the world, or between oneself and another, as in a dictator game.",
    ),
    "pick": ("Pick one of several options", "Such as one of Eckel and Grossman's gambles."),
    "line": ("Pick a point on a line", "Such as a policy or a contribution, between two limits."),
}


class TaskPage(Questions):
    def __init__(self) -> None:
        super().__init__()
        self.heading("What did subjects do?")
        self.buttons: dict[str, QRadioButton] = {}
        self._touched = False
        group = QButtonGroup(self)
        for key, (title, help) in TASKS.items():
            self.buttons[key] = QRadioButton(title)
            group.addButton(self.buttons[key])
            below = label(help, "muted")
            below.setContentsMargins(22, 0, 0, 8)
            self.form.addRow(self.buttons[key])
            self.form.addRow(below)
        group.buttonClicked.connect(lambda: setattr(self, "_touched", True))
        group.buttonToggled.connect(lambda: self.changed.emit())

    @property
    def task(self) -> str:
        return next((key for key, each in self.buttons.items() if each.isChecked()), "")

    def put(self, task: str) -> None:
        self._touched = True
        self.buttons[task].setChecked(True)

    def guess(self, task: str) -> None:
        if task and not self._touched:
            self.buttons[task].setChecked(True)
