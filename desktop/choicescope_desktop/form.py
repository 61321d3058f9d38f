"""The settings of an analysis, as a form derived from their declaration."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from choicescope.settings import Setting
from choicescope.wording import listed
from choicescope_desktop.controller import Controller
from choicescope_desktop.importer import TABLES
from choicescope_desktop.live import Live
from choicescope_desktop.widgets import (
    Choice,
    Scroller,
    button,
    column,
    delay,
    label,
    row,
    say,
    tip,
)

AT_A_TIME = 3  # fields made before the event loop has its turn


class Field(QWidget):
    """Numbers are typed as text and read by the setting, so the locale plays no part."""

    edited = Signal(str)
    entered = Signal()
    file_wanted = Signal()

    def __init__(self, declared: Setting) -> None:
        super().__init__()
        self.declared = declared
        self.editor = self._editor()
        self.editor.setAccessibleName(declared.label)
        self.editor.setAccessibleDescription(declared.help)
        self.error = label(role="error", scale=0.92)
        layout = column(self, spacing=3)
        title = label(declared.label, bold=True)
        if isinstance(self.editor, QCheckBox):
            layout.addLayout(row(title, self.editor))
        elif declared.table:
            self.from_file = button("From a file…", self.file_wanted.emit, "link")
            layout.addLayout(row(title, self.from_file))
            layout.addWidget(self.editor)
        else:
            layout.addWidget(title)
            layout.addWidget(self.editor)
        layout.addWidget(self.error)
        if declared.help:
            layout.addWidget(label(declared.help, "muted", 0.92))

    def _editor(self) -> QCheckBox | Choice | QLineEdit | QPlainTextEdit:
        if self.declared.table:
            table = QPlainTextEdit(placeholderText="Type or paste rows", tabChangesFocus=True)
            table.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            table.setTabStopDistance(self.fontMetrics().horizontalAdvance("0" * 7))
            table.setFixedHeight(6 * self.fontMetrics().lineSpacing())
            table.textChanged.connect(lambda: self.edited.emit(table.toPlainText()))
            return table
        if self.declared.annotation is bool:
            box = QCheckBox()
            box.toggled.connect(lambda on: self.edited.emit(self.declared.text(on)))
            return box
        if self.declared.options:
            choice = Choice()
            for value, wording in self.declared.options.items():
                choice.addItem(wording, value)
            choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0) + 24)
            choice.currentIndexChanged.connect(lambda _: self.edited.emit(choice.currentData()))
            return choice
        line = QLineEdit()
        line.textEdited.connect(self.edited)
        line.returnPressed.connect(self.entered)
        return line

    def set(self, text: str, error: str) -> None:
        with QSignalBlocker(self):
            if isinstance(self.editor, QCheckBox):
                self.editor.setChecked(self.declared.clean(text))
            elif isinstance(self.editor, Choice):
                self.editor.setCurrentIndex(self.editor.findData(text))
                self.editor.setToolTip(tip(self.editor.currentText()))
            elif isinstance(self.editor, QPlainTextEdit):
                if self.editor.toPlainText() != text:
                    self.editor.setPlainText(text)
            elif self.editor.text() != text:
                self.editor.setText(text)
        # Under its own label, the message need not name the setting.
        named = f"{self.declared.label} ({self.declared.name})"
        say(self.error, error.replace(named, "This", 1))


class SettingsForm(QWidget):
    """Its fields are made a few at a time, as a long form at once would stall the window."""

    def __init__(self, controller: Controller, live: Live) -> None:
        super().__init__()
        self._controller, self._live = controller, live
        self.fields: dict[str, Field] = {}
        self.more = button("", self._fold, "link")
        self.more.setCheckable(True)
        self.error = label(role="error")
        self.run = button("Run", partial(controller.run, live), "primary")
        self.reset = button("Reset to defaults", partial(controller.reset, live), "link")
        self.note = QPlainTextEdit(tabChangesFocus=True)
        self.note.setPlaceholderText("Kept in the project, and printed in reports and packages")
        self.note.setAccessibleName("Notes")
        self.note.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.note.textChanged.connect(lambda: controller.edit_note(live, self.note.toPlainText()))

        self._scroller = scroller = Scroller()
        self._column = fields = column(scroller.body, margin=14, spacing=14)
        fields.addWidget(label("Settings", scale=1.15, bold=True))
        fields.addWidget(self.more)
        notes = column(spacing=3)
        notes.addWidget(label("Notes", bold=True))
        notes.addWidget(self.note)
        fields.addLayout(notes)
        fields.addStretch(1)
        foot = column(margin=12)
        foot.addWidget(self.error)
        foot.addLayout(row(self.run, self.reset))
        layout = column(self, spacing=0)
        layout.addWidget(scroller, 1)
        layout.addLayout(foot)
        self.note.installEventFilter(self)
        self._steps = self._add_fields()
        self._timer = delay(self, 1)
        self._timer.timeout.connect(self._grow)
        self._grow()

    @property
    def settled(self) -> bool:
        return len(self.fields) == len(self._live.declared)

    def _grow(self) -> None:
        next(self._steps, None)
        self.refresh()
        if not self.settled:
            self._timer.start()

    def _add_fields(self) -> Iterator[None]:
        controller, live = self._controller, self._live
        for place, declared in enumerate(sorted(live.declared.values(), key=lambda d: d.rare)):
            field = self.fields[declared.name] = Field(declared)
            field.edited.connect(partial(controller.edit, live, declared.name))
            field.entered.connect(partial(controller.run, live))
            field.file_wanted.connect(partial(self._choose_file, declared))
            field.editor.installEventFilter(self)
            self._column.insertWidget(1 + place + declared.rare, field)
            if not place:
                self.setFocusProxy(field.editor)
            if place % AT_A_TIME == 0:
                yield

    def _choose_file(self, declared: Setting) -> None:
        controller, live = self._controller, self._live

        def take(text: str) -> None:
            if live.item in controller.project:
                controller.project.history.end_series()
                controller.edit(live, declared.name, text)

        if name := QFileDialog.getOpenFileName(self, declared.label, controller.folder, TABLES)[0]:
            path = Path(name)
            controller.errand(f"Reading {path.name}", partial(declared.clean, path), take)

    def _fold(self) -> None:
        """What unfolds would otherwise lie out of sight, on a laptop's screen."""
        self.refresh()
        if self.more.isChecked():
            self._column.activate()  # with the next line, makes room now to scroll into
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            self._scroller.verticalScrollBar().setValue(self.more.y() - 14)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave Undo and Redo to the project, but for mistyped text, which it never had."""
        return (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and any(
                map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo))
            )
            and not self._live.settings_problem()
        )

    def refresh(self) -> None:
        values, errors = self._live.read()
        unfolded = self.more.isChecked()
        source, rare = self._live.item.source, []
        for name, declared in self._live.declared.items():
            applies = declared.applies(values, source.data.kind if source else None)
            if field := self.fields.get(name):
                field.set(self._live.text(name), errors.get(name, ""))
                field.setVisible(applies and (unfolded or not declared.rare or name in errors))
            if applies and declared.rare:
                rare.append(values[name] != declared.default)
        changed = f" ({sum(rare)} changed)" if any(rare) else ""
        self.more.setText(f"{'▾' if unfolded else '▸'} More settings{changed}")
        self.more.setVisible(bool(rare))
        problem = self._live.settings_problem()
        # A field's own message may be scrolled out of sight. One between two has no other place.
        wrong = listed([self._live.declared[name].label for name in errors])
        say(self.error, f"To run, correct: {wrong}." if errors else problem)
        self.run.setEnabled(not problem)
        if self.note.toPlainText() != self._live.item.note:
            with QSignalBlocker(self.note):
                self.note.setPlainText(self._live.item.note)
