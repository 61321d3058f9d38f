"""The settings of an analysis, as a form derived from their declaration."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from choicescope.settings import Setting
from choicescope_desktop.controller import Controller
from choicescope_desktop.live import Live
from choicescope_desktop.widgets import Choice, Scroller, button, column, label, row, say, tip


class Field(QWidget):
    """Numbers are typed as text and read by the setting, so the locale plays no part."""

    edited = Signal(str)
    entered = Signal()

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
        else:
            layout.addWidget(title)
            layout.addWidget(self.editor)
        layout.addWidget(self.error)
        if declared.help:
            layout.addWidget(label(declared.help, "muted", 0.92))

    def _editor(self) -> QCheckBox | Choice | QLineEdit:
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
            elif self.editor.text() != text:
                self.editor.setText(text)
        # Under its own label, the message need not name the setting.
        named = f"{self.declared.label} ({self.declared.name})"
        say(self.error, error.replace(named, "This", 1))


class SettingsForm(QWidget):
    def __init__(self, controller: Controller, live: Live) -> None:
        super().__init__()
        self._live = live
        run = partial(controller.run, live)
        self.fields = {name: Field(declared) for name, declared in live.declared.items()}
        self.more = button("", self.refresh, "link")
        self.more.setCheckable(True)
        self.error = label(role="error")
        self.run = button("Run", run, "primary")
        self.reset = button("Reset to defaults", partial(controller.reset, live), "link")
        self.note = QPlainTextEdit(placeholderText="Kept in the project", tabChangesFocus=True)
        self.note.setAccessibleName("Notes")
        self.note.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.note.textChanged.connect(lambda: controller.edit_note(live, self.note.toPlainText()))

        scroller = Scroller()
        fields = column(scroller.body, margin=14, spacing=14)
        fields.addWidget(label("Settings", scale=1.15, bold=True))
        for rare in (False, True):
            if rare:
                fields.addWidget(self.more)
            for name, field in self.fields.items():
                if field.declared.rare == rare:
                    field.edited.connect(partial(controller.edit, live, name))
                    field.entered.connect(run)
                    fields.addWidget(field)
        notes = column(spacing=3)
        notes.addWidget(label("Notes", bold=True))
        notes.addWidget(self.note)
        fields.addLayout(notes)
        fields.addStretch()
        foot = column(margin=12)
        foot.addWidget(self.error)
        foot.addLayout(row(self.run, self.reset))
        layout = column(self, spacing=0)
        layout.addWidget(scroller, 1)
        layout.addLayout(foot)
        self.setFocusProxy(next(iter(self.fields.values())).editor)
        for editor in (self.note, *(field.editor for field in self.fields.values())):
            editor.installEventFilter(self)
        self.refresh()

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
        rare = []
        for name, field in self.fields.items():
            declared = field.declared
            applies = declared.applies(values)
            field.set(self._live.text(name), errors.get(name, ""))
            field.setVisible(applies and (unfolded or not declared.rare or name in errors))
            if applies and declared.rare:
                rare.append(values[name] != declared.default)
        changed = f" ({sum(rare)} changed)" if any(rare) else ""
        self.more.setText(f"{'▾' if unfolded else '▸'} More settings{changed}")
        self.more.setVisible(bool(rare))
        problem = self._live.settings_problem()
        say(self.error, "" if errors else problem)  # one that lies between two settings
        self.run.setEnabled(not problem)
        if self.note.toPlainText() != self._live.item.note:
            with QSignalBlocker(self.note):
                self.note.setPlainText(self._live.item.note)
