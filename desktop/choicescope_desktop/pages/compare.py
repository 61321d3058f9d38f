"""Two results side by side, under the settings in which they differ."""

from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout, QWidget

from choicescope_desktop.controller import Controller
from choicescope_desktop.live import Live, values_of
from choicescope_desktop.pages.page import PageView
from choicescope_desktop.widgets import button, column, label, paper, row, say


def differences(own: Live, other: Live) -> str:
    """The settings behind one result that are not those behind the other."""
    if not own.outcome or not other.outcome:
        return ""
    if own.item.entry is not other.item.entry:
        return own.item.entry.title
    values, others = values_of(own.outcome.inputs), values_of(other.outcome.inputs)
    parts = [
        f"{each.label}: {(each.options or {}).get(values[name], each.text(values[name])) or 'none'}"
        for name, each in own.declared.items()
        if values[name] != others[name] and each.applies(values)
    ]
    return " · ".join(parts) or ("The same settings" if values == others else "")


class ComparePage(QWidget):
    def __init__(
        self, controller: Controller, sides: tuple[Live, Live], close: Callable[[], object]
    ) -> None:
        super().__init__()
        paper(self)
        self.sides = sides
        self.pages = [PageView(controller, live) for live in sides]
        self.titles = [label(scale=1.15, bold=True) for _ in sides]
        self.settings = [label(role="muted") for _ in sides]
        self.warnings = [label(role="doubt") for _ in sides]
        head = row(label("Compare", scale=1.45, bold=True), button("Close", close))
        head.setContentsMargins(18, 10, 18, 6)
        grid = QGridLayout()
        for side, page in enumerate(self.pages):
            words = column(spacing=4)
            words.setContentsMargins(18, 0, 18, 4)
            for labels in (self.titles, self.settings, self.warnings):
                words.addWidget(labels[side])
            words.addStretch()
            grid.addLayout(words, 0, side)
            grid.addWidget(page, 1, side)
            grid.setColumnStretch(side, 1)
        grid.setRowStretch(1, 1)
        layout = column(self, spacing=0)
        layout.addLayout(head)
        layout.addLayout(grid, 1)
        self.setFocusProxy(self.pages[0])
        controller.changed.connect(self._refresh)
        self._refresh(sides[0])

    def _refresh(self, changed: Live) -> None:
        for side, live in enumerate(self.sides if changed in self.sides else ()):
            self.titles[side].setText(live.item.full_name)
            say(self.settings[side], differences(live, self.sides[1 - side]))
            warning = "" if live.finished else "This result is unfinished."
            if live.changes:
                warning = f"Out of date: the {live.changes} have changed since it was made."
            say(self.warnings[side], warning)
            self.pages[side].enable_export()
            if live.outcome and live.outcome.result is not self.pages[side].page:
                self.pages[side].set(live.outcome.result)
