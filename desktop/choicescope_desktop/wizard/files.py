"""The first page: the files, what each is for, and how to read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QListWidget

from choicescope.importing.delimited import SEPARATORS
from choicescope.importing.formats import ALIKE, Pasted, Reading, name_of
from choicescope.importing.guesses import guess_choices
from choicescope.importing.sources import Opened
from choicescope.wording import counted
from choicescope_desktop.importer import choose_files
from choicescope_desktop.widgets import button, label, say
from choicescope_desktop.wizard.fields import Options, Questions

AUTOMATIC = "as found"


@dataclass(eq=False)
class File:
    source: Path | Pasted
    reading: Reading = field(default_factory=Reading)
    choices: bool = True  # else it is a table to join
    stated: bool = False  # the user said which
    opened: Opened | None = None

    @property
    def name(self) -> str:
        several = self.opened and len(self.opened.parts) > 1
        part = self.opened.part.replace(ALIKE, "all sheets") if self.opened and several else ""
        return name_of(self.source) + (f": {part}" if part else "")


class FilesPage(Questions):
    looked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.files: list[File] = []
        self.heading("Which files?", "Drop files here. Add a design or demographics too.")
        self.list = QListWidget()
        self.list.setAccessibleName("Files")
        self.list.setFixedHeight(5 * self.fontMetrics().height() + 20)
        self.list.currentRowChanged.connect(self._look)
        self.form.addRow(self.list)
        self.remove = button("Remove", self._remove)
        add = button("Add files…", lambda: self.add(choose_files(self)))
        self.ask("", add, button("Paste a table", self.paste), self.remove)
        self.about = label(role="muted")
        self.form.addRow(self.about)

        roles = {True: "choices", False: "a design, demographics or more columns"}
        self.role, self.part = Options("It holds", roles), Options("Sheet or table", {})
        rows = {row: f"row {row}" for row in range(1, 101)}
        self.header = Options("Column names", {None: AUTOMATIC, 0: "there are none", **rows})
        self.separator = Options("Between cells", {"": AUTOMATIC, **SEPARATORS})
        marks = {"": AUTOMATIC, ".": "a point: 1,500 is 1500", ",": "a comma: 1.500 is 1500"}
        self.decimal = Options("Decimal mark", marks)
        self.again = button("Also use another of its tables", self._again, "link")
        self._answers = (self.role, self.part, self.header, self.separator, self.decimal)
        self._rows = {}
        for answer in self._answers:
            self._rows[answer] = self.ask(answer.accessibleName(), answer)
            answer.changed.disconnect(self.changed)
            answer.changed.connect(lambda answer=answer: self._answered(answer))
        self.form.addRow(self.again)
        self._showing = False
        self._show()

    @property
    def current(self) -> File | None:
        return self.files[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    @property
    def choices(self) -> list[File]:
        return [file for file in self.files if file.choices]

    def add(self, sources: Sequence[Path | Pasted]) -> None:
        known = [file.source for file in self.files]
        self._append([File(source) for source in dict.fromkeys(sources) if source not in known])

    def put(self, files: list[File]) -> None:
        self.list.setCurrentRow(-1)
        self.list.clear()
        self.files = []
        self._append(files)

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            count = sum(isinstance(file.source, Pasted) for file in self.files)
            self.add([Pasted(text, f"Pasted table {count + 1}" if count else "Pasted table")])
        else:
            say(self.about, "Nothing is copied. Copy cells in a spreadsheet first.")

    def _again(self) -> None:
        if (file := self.current) and (opened := file.opened):
            other = next(part for part in opened.parts if part != opened.part)
            file.stated = True
            self._append([File(file.source, Reading(other), choices=False, stated=True)])

    def _append(self, files: list[File]) -> None:
        if files:
            self.files += files
            self.list.addItems([file.name for file in files])
            self.list.setCurrentRow(len(self.files) - len(files))
            self.changed.emit()

    def _remove(self) -> None:
        row = self.list.currentRow()
        self.list.setCurrentRow(-1)
        del self.files[row]
        self.list.takeItem(row)
        self.list.setCurrentRow(min(row, len(self.files) - 1))
        self.changed.emit()

    def update_from(self, opened: Sequence[Opened | None]) -> None:
        for file, found in zip(self.files, opened, strict=True):
            file.opened = found
        tables = [found.table for found in opened if found]
        if tables and len(tables) == len(opened) and not any(x.stated for x in self.files):
            before = self.choices
            for file, guess in zip(self.files, guess_choices(tables), strict=True):
                file.choices = guess
            if self.choices != before:
                self.changed.emit()
        for row, file in enumerate(self.files):
            role = "choices" if file.choices else "to join"
            text = f"{file.name}  ({role if file.opened else 'cannot be read'})"
            self.list.item(row).setText(text)
        self._show()

    def _look(self) -> None:
        self._show()
        self.looked.emit()

    def _show(self) -> None:
        file = self.current
        opened = file and file.opened
        parts = opened.parts if opened else ()
        text = not opened or opened.format.startswith("Text")
        shown = (True, len(parts) > 1, not opened or opened.header is not None, text, True)
        for answer, visible in zip(self._answers, shown, strict=True):
            self.form.setRowVisible(self._rows[answer], bool(file) and visible)
        self.again.setVisible(len(parts) > 1)
        self.remove.setEnabled(bool(file))
        about = ""
        if opened:
            size = (
                f"{counted(len(opened.table), 'row')}, {counted(len(opened.table.names), 'column')}"
            )
            header = {None: "", 0: " No row names the columns."}.get(
                opened.header, f" Row {opened.header} names the columns."
            )
            about = f"{opened.format}: {size}.{header}"
        say(self.about, about)
        if file:
            self._showing, reading = True, file.reading
            offered = {part: part for part in parts}
            if opened and opened.format == "Workbook":
                offered[ALIKE] = "all sheets like the first, appended"
            self.part.offer(offered)
            part = opened.part if opened else ""
            values = (file.choices, part, reading.header, reading.separator, reading.decimal)
            for answer, value in zip(self._answers, values, strict=True):
                answer.touched = False
                answer.guess(value)
            self._showing = False

    def _answered(self, answer: Options) -> None:
        if self._showing or not (file := self.current):
            return
        if answer is self.role:
            file.choices, file.stated = answer.value, True
        else:
            key = ("part", "header", "separator", "decimal")[self._answers.index(answer) - 1]
            file.reading = replace(file.reading, **{key: answer.value})
        if file.choices:  # files that are appended are read alike
            leader = self.choices[0] if answer is self.role else file
            for each in self.choices:
                each.reading = leader.reading
        self.changed.emit()
