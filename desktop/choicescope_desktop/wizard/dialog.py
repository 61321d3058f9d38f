"""The wizard's window: its pages, its preview, and the loop from answers to results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QHBoxLayout, QTabBar, QWidget
from shiboken6 import isValid

from choicescope.data.dataset import DataSet
from choicescope.errors import ChoicescopeError, DataError
from choicescope.importing.formats import Pasted, Reading
from choicescope.importing.guesses import guess_task
from choicescope.importing.problems import Place, Problem
from choicescope.importing.recipes import Recipe, read_recipe
from choicescope.importing.sources import Opened, Shelf, Sources, open_table
from choicescope.importing.tables import SourceTable
from choicescope.jobs import Job
from choicescope_desktop.importer import RECIPES, save_recipe
from choicescope_desktop.tabbing import tab_on
from choicescope_desktop.tasks import Latest, Tasks
from choicescope_desktop.widgets import Notice, Paragraphs, Scroller, button, column, delay, label
from choicescope_desktop.wizard.answers import (
    CHECK,
    COLUMNS,
    FILES,
    ROWS,
    TASK,
    TITLES,
    Waiting,
    gather,
)
from choicescope_desktop.wizard.columns import Form
from choicescope_desktop.wizard.files import FilesPage
from choicescope_desktop.wizard.forms import FORMS, task_of
from choicescope_desktop.wizard.preview import Preview
from choicescope_desktop.wizard.reopening import put_tables
from choicescope_desktop.wizard.rows import RowsPage
from choicescope_desktop.wizard.task import TaskPage
from choicescope_desktop.wizard.telling import problems_due, sentences, tell
from choicescope_desktop.wizard.working import Progress, Request, work_out

PEEK = 500  # rows shown while the rest of a file is read


@dataclass(frozen=True, eq=False)
class Imported:
    data: DataSet
    recipe: Recipe
    sources: Sources


class ImportWizard(QDialog):
    imported = Signal(object)

    def __init__(
        self,
        parent: QWidget | None,
        tasks: Tasks,
        files: Sequence[Path | Pasted] = (),
        recipe: Recipe | None = None,
        known: Sequence[Path | Pasted] = (),
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import data")
        self.setAcceptDrops(True)
        self.resize(QSize(1280, 690).boundedTo(self.screen().availableSize() - QSize(0, 32)))
        self._tasks, self.job, self._shelf = tasks, Job(), Shelf()
        self.saved = recipe  # a recipe that stands in for the answers
        self._reopened: Recipe | None = None  # one that the answers were filled in from
        self._known = known  # where else its tables to join may be
        self.progress: Progress | None = None
        self.waiting: Waiting = []
        self._asked: Request | None = None
        self.files, self.task, self.rows = FilesPage(), TaskPage(), RowsPage()
        self.forms: dict[str, Form] = {}
        self._build()
        self._timer = delay(self, 60)
        self._timer.timeout.connect(self._ask)
        self._latest = Latest(tasks, self)
        self._latest.done.connect(self._receive)
        self._latest.failed.connect(self._failed)
        for page in (self.files, self.task, self.rows):
            page.changed.connect(self.refresh)
        self.files.looked.connect(self._look)
        self.files.add(files)
        self.go(CHECK if recipe else FILES)

    def _build(self) -> None:
        self.steps = QTabBar(drawBase=False, expanding=False)
        for at, title in enumerate(TITLES):
            self.steps.addTab(f"{at + 1}. {title}")
        self.steps.currentChanged.connect(self.go)
        self.findings, self.check = Paragraphs(), QWidget()
        self.save = button("Save the recipe as a file…", self._save_recipe, "link")
        self._kept = label("The recipe is also kept with the data, for your next files.", "muted")
        layout = column(self.check)
        widget: QWidget
        for widget in (self.findings, self.save, self._kept):
            layout.addWidget(widget)
        self.files.form.addRow(button("Use a saved recipe…", self._open_recipe, "link"))
        self.side = Scroller()
        self.side.setFixedWidth(33 * self.fontMetrics().height())
        self._pages = column(self.side.body)
        self._pages.setContentsMargins(0, 0, 12, 0)
        for widget in (self.files, self.task, self.rows, self.check):
            self._pages.addWidget(widget)
        self._pages.addStretch()
        self.preview, self.notice = Preview(), Notice()
        self.preview.sought.connect(self._seek)
        self.notice.acted.connect(self.refresh)
        self.back = button("Back", lambda: self.go(self.page - 1))
        self.next = button("Next", self._next, "primary")
        self.next.setDefault(True)
        middle, foot = QHBoxLayout(), QHBoxLayout()
        middle.addWidget(self.side)
        middle.addWidget(self.preview, 1)
        for widget in (self.notice, button("Cancel", self.reject), self.back, self.next):
            foot.addWidget(widget, widget is self.notice)
        layout = column(self, margin=12, spacing=10)
        layout.addWidget(self.steps)
        layout.addLayout(middle, 1)
        layout.addLayout(foot)

    @property
    def page(self) -> int:
        return self.steps.currentIndex()

    @property
    def form(self) -> Form | None:
        return self.forms.get(self.task.task)

    @property
    def settled(self) -> bool:
        """The preview shows the answers as they now stand."""
        return not self._timer.isActive() and not self._latest.busy

    @property
    def ready(self) -> bool:
        return self.settled and not self.waiting and bool(self.progress and self.progress.data)

    @property
    def _last(self) -> bool:
        """A tidy file needs no further page."""
        tables = [file.opened.table for file in self.files.files if file.opened]
        tidy = len(tables) == 1 and bool(self.progress and self.progress.tidy_as_it_is)
        return self.page == CHECK or (self.page == FILES and tidy and self.ready)

    def go(self, page: int) -> None:
        self.steps.setCurrentIndex(page)
        if self.saved and page != CHECK:
            self._reopened, self.saved = self.saved, None
            self.task.put(task := task_of(self._reopened))
            put_tables(self._reopened, self._known, self.files, self.rows)
            self._form_for(task).put(self._reopened)
            self.refresh()
        self.side.verticalScrollBar().setValue(0)
        self._show("Result" if page == CHECK else "Your table")

    def _next(self) -> None:
        if not self._last:
            self.go(self.page + 1)
        elif self.ready and self.progress and self.progress.data:
            done = self.progress
            self.imported.emit(Imported(self.progress.data, done.recipe, done.request.sources))
            self.accept()

    def done(self, result: int) -> None:
        self._timer.stop()
        self.job.cancel()
        super().done(result)

    def refresh(self) -> None:
        self._timer.start()
        self._show_state()

    def _form_for(self, task: str) -> Form:
        if task not in self.forms:
            self.forms[task] = FORMS[task]()
            self.forms[task].hide()
            self.forms[task].changed.connect(self.refresh)
            self._pages.insertWidget(0, self.forms[task])
        return self.forms[task]

    def _ask(self) -> None:
        self.rows.follow(self.files.files, self.task.task)
        if self.task.task:
            self._form_for(self.task.task)
        self._timer.stop()
        try:
            self._asked = self._request()
        except ChoicescopeError as error:
            self._asked = None
            self._failed(str(error))
        else:
            self._latest.ask(partial(work_out, self._asked))
            self._show_state()

    def _request(self) -> Request:
        self.waiting = []
        if not self.saved:
            request = gather(self.files, self.task.task, self.rows, self.form, self.waiting)
        elif files := [file.source for file in self.files.files]:
            request = Request([], self.saved, self.saved.sources(files, self._known), saved=True)
        else:
            raise DataError("Drop the files for this recipe here.")
        return replace(request, sources=replace(request.sources, job=self.job, shelf=self._shelf))

    def _receive(self, progress: Progress) -> None:
        if progress.request is not self._asked or self._timer.isActive():
            return
        self.progress = progress
        if not self.saved:
            self.files.update_from(progress.opened)
            self.task.guess(guess_task(progress.first) if progress.first else "")
            self.rows.update_from(progress)
            if self.form and (table := progress.shaped or progress.latest):
                self.form.update_from(table)
        if not self._timer.isActive() and not self.saved:
            self._ask_if_changed(progress.request)
        self._show()

    def _ask_if_changed(self, asked: Request) -> None:
        """New columns can make an answer valid that was typed before they were there."""
        try:
            if self._request().recipe != asked.recipe:
                self.refresh()
        except ChoicescopeError:
            self.refresh()

    def _failed(self, message: str) -> None:
        if not isValid(self):  # closed while a recipe was read
            return
        self.progress = Progress(Request([], Recipe(""), Sources([])), Recipe(""))
        self.progress.problems.append(Problem(message))
        self._show()

    def _look(self) -> None:
        self._show()
        if (file := self.files.current) and not file.opened and _large(file.source):

            def peek(opened: Opened) -> None:
                wanted = isValid(self) and self.files.current is file and self.page == FILES
                if wanted and not file.opened:
                    self.preview.set({f"{file.name}: its first rows": opened.table}, None)

            work = partial(open_table, file.source, Reading(), self.job, PEEK)
            self._tasks.run(work, peek, lambda message: None)  # the full read reports it

    def _show(self, tab: str = "") -> None:
        page, done = self.page, self.progress
        pages = {FILES: self.files, TASK: self.task, ROWS: self.rows, CHECK: self.check}
        shown = (self.form or self.task) if page == COLUMNS else pages[page]
        for widget in (self.files, self.task, self.rows, *self.forms.values(), self.check):
            widget.setVisible(widget is shown)
        tables: dict[str, SourceTable | None] = {}
        if page == FILES:
            file = self.files.current
            tables = {file.name: file.opened.table} if file and file.opened else {}
        elif done:
            tables = {"Your table": done.latest, **(done.joined if page == ROWS else {})}
            tables["Result"] = done.tidy
        drawn = done.tidy if done and page != FILES else None
        self.preview.set({title: x for title, x in tables.items() if x}, drawn, tab)
        if done:
            self.preview.list_problems(problems_due(done, self.waiting, page))
        reopened = None if self.saved else self._reopened
        self.findings.set(sentences(done, self.waiting, reopened), lead=True)
        self._show_state()

    def _show_state(self) -> None:
        page = self.page
        if self.settled:
            tell(self.notice, self.progress, self.waiting, page, len(self.preview.listed))
        else:
            self.notice.set("Reading…", share=0)
        self.back.setEnabled(page > FILES)
        self.next.setText("Import" if self._last else "Next")
        self.next.setEnabled(self.ready if page == CHECK else bool(self.files.files))
        for widget in (self.save, self._kept):
            widget.setVisible(self.ready)

    def _seek(self, place: Place) -> None:
        if table := self._shelf.find(place):
            self.preview.go_to(table, place)

    def _open_recipe(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Use a saved recipe", "", RECIPES)[0]:
            self.use_recipe(Path(path))

    def use_recipe(self, path: Path) -> None:
        def use(recipe: Recipe) -> None:
            if isValid(self):
                self.saved, self._known = recipe, recipe.tables_beside(path)
                self.go(CHECK)
                self.refresh()

        self._tasks.run(partial(read_recipe, path), use, self._failed)

    def _save_recipe(self) -> None:
        if self.progress:
            failed = partial(self.notice.set, tone="error")
            save_recipe(self, self._tasks, self.progress.recipe, self.notice.set, failed)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_on(self, forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.add([path for path in paths if path.suffix.lower() != ".json"])
        if recipes := [path for path in paths if path.suffix.lower() == ".json"]:
            self.use_recipe(recipes[0])
        elif not self.saved:
            self.go(FILES)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and self.page == FILES:
            self.files.paste()
        elif event.key() != Qt.Key.Key_Escape:  # one stray key should not lose every answer
            super().keyPressEvent(event)


def _large(source: Path | Pasted) -> bool:
    try:
        return isinstance(source, Path) and source.stat().st_size > 2_000_000
    except OSError:
        return False
