"""Everything the user can do to the workspace. Widgets call this, and follow its signals."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope.errors import Cancelled, DataError
from choicescope.jobs import Job
from choicescope_desktop.tasks import Tasks
from choicescope_desktop.workspace import AnalysisItem, DataItem, Inputs, Item, Run, Workspace

if TYPE_CHECKING:
    from choicescope.analyses.declaration import Analysis
    from choicescope.data.dataset import DataSet
    from choicescope.results import Result
    from choicescope.settings import Settings

Value = TypeVar("Value")

PROGRESS_PAUSE = 0.1  # seconds between reports of one stage
ENGINE_MODULES = ("choicescope.importing.tidy", "choicescope.reporting.tables")
# PySide makes its classes on first use, and crashes if another thread runs Qt meanwhile. So
# these, like pyqtgraph, are imported on the UI thread and never on another.
PAGE_MODULES = ("choicescope_desktop.pages.analysis", "choicescope_desktop.pages.data")


@dataclass(frozen=True, eq=False)
class Errand:
    """Work under way that is not an analysis. Cancelling drops its outcome."""

    doing: str
    can_cancel: bool


class Controller(QObject):
    restructured = Signal()  # an item came or went
    added = Signal(object)  # the item to show next
    changed = Signal(object)  # an analysis's settings, run or outcome
    progressed = Signal(object)  # only how far its run has come
    errand_started = Signal()
    errands_changed = Signal()
    succeeded = Signal(str)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = Workspace()
        self.tasks = Tasks(self)
        self.errands: list[Errand] = []
        self.folder = ""  # where file dialogs start
        self._importing = threading.Lock()
        self._rehearsal = Job(threads=1, on_partial=_stop)

    def warm_up(self) -> None:
        """Import the libraries and load the kernels while the user reads the start page."""

        def rehearse(_: None) -> None:
            for name in PAGE_MODULES:
                import_module(name)
            self.tasks.run(self._rehearse, lambda _: None, self.failed.emit)

        import_module("pyqtgraph")
        self.tasks.run(self._import, rehearse, self.failed.emit)

    def open_file(self, path: Path) -> None:
        def read() -> DataSet:
            from choicescope.importing.tidy import read_data

            try:
                return read_data(path)
            except DataError as error:
                if path.name in str(error):
                    raise
                raise DataError(f"{path.name} was not opened. {error}") from None

        self._open(path.name, read)

    def open_simulated(self, result: Result) -> None:
        def read() -> DataSet:
            from choicescope.importing.tidy import read_data

            return read_data(result.table("choices"), f"Simulation with seed {result.seed}")

        self._open("the simulated choices", read)

    def open_example(self, entry: Entry, name: str) -> None:
        def load() -> tuple[DataSet, Settings]:
            example = entry.load().examples[name]
            return example.data(), example.settings

        def show(loaded: tuple[DataSet, Settings]) -> None:
            self._add(entry, entry.load(), self.workspace.add_data(loaded[0]), loaded[1])

        self.errand("Opening the example", load, show)

    def add_analysis(self, entry: Entry, source: DataItem | None) -> None:
        self.errand(f"Opening {entry.title}", entry.load, lambda a: self._add(entry, a, source))

    def remove(self, item: Item) -> None:
        self.workspace.remove(item)
        self.restructured.emit()

    def edit(self, item: AnalysisItem, name: str, text: str) -> None:
        item.typed[name] = text
        self.changed.emit(item)

    def reset(self, item: AnalysisItem) -> None:
        item.fill(Inputs(item.analysis.settings()))
        self.changed.emit(item)

    def run(self, item: AnalysisItem) -> None:
        if item.settings_problem():
            return  # the form shows it
        inputs = item.inputs()
        self._rehearsal.cancel()
        job = Job(inputs.seed)
        run = item.begin(job, inputs)
        reported = ("", 0.0)

        def report(stage: str, share: float) -> None:
            nonlocal reported
            if stage != reported[0] or time.monotonic() > reported[1] + PROGRESS_PAUSE:
                reported = (stage, time.monotonic())
                self.tasks.post(partial(self._progress, item, run, stage, share))

        def receive(result: Result, complete: bool = True) -> None:
            item.receive(run, result, complete)
            self.changed.emit(item)

        def fail(problem: str) -> None:
            item.fail(run, problem)
            self.changed.emit(item)

        job.on_progress = report
        job.on_partial = lambda result: self.tasks.post(partial(receive, result, False))
        self.tasks.run(partial(item.analysis.start, item.data, inputs.settings, job), receive, fail)
        self.changed.emit(item)

    def cancel(self, item: AnalysisItem) -> None:
        item.cancel()
        self.changed.emit(item)

    def errand(
        self,
        doing: str,
        work: Callable[[], Value],
        done: Callable[[Value], object],
        can_cancel: bool = True,
    ) -> None:
        """Read, load or write something off the UI thread, saying so meanwhile."""
        import_module("pyqtgraph")  # before the other thread starts on numpy
        errand = Errand(doing, can_cancel)

        def prepared() -> Value:
            self._import()
            return work()

        def finish(then: Callable[[Any], object], value: object) -> None:
            if errand in self.errands:
                self.errands.remove(errand)
                self.errands_changed.emit()
                then(value)

        self.errands.append(errand)
        self.errand_started.emit()
        self.errands_changed.emit()
        self.tasks.run(prepared, partial(finish, done), partial(finish, self.failed.emit))

    def cancel_errands(self) -> None:
        self.errands = [errand for errand in self.errands if not errand.can_cancel]
        self.errands_changed.emit()

    def close(self) -> None:
        self.tasks.close()
        self._rehearsal.cancel()
        for item in self.workspace.analyses:
            item.cancel()

    def _open(self, name: str, read: Callable[[], DataSet]) -> None:
        def show(data: DataSet) -> None:
            source = self.workspace.add_data(data)
            if source.entries:
                self._add(source.entries[0], source.entries[0].load(), source)
            else:
                self.restructured.emit()
                self.added.emit(source)

        self.errand(f"Opening {name}", read, show)

    def _add(
        self,
        entry: Entry,
        analysis: Analysis,
        source: DataItem | None,
        settings: Settings | None = None,
    ) -> None:
        if source and source not in self.workspace:
            return
        item = self.workspace.add_analysis(entry, analysis, source)
        if settings:
            item.fill(Inputs(settings))
        self.restructured.emit()
        self.added.emit(item)
        self.run(item)  # last, so that it does not slow the building of its page

    def _progress(self, item: AnalysisItem, run: Run, stage: str, share: float) -> None:
        run.stage, run.share = stage, share
        self.progressed.emit(item)

    def _import(self) -> None:
        # One thread at a time: two that import the same package can each see it half made.
        with self._importing:
            for name in ENGINE_MODULES:
                import_module(name)
            for entry in ENTRIES:
                entry.load()

    def _rehearse(self) -> None:
        """Start an example of each analysis, and drop it once it has something to show."""
        gc.freeze()  # libraries are never garbage, and walking them makes a collection long
        for entry in ENTRIES:
            for example in list(entry.load().examples.values())[:1]:
                with suppress(Cancelled):
                    self._rehearsal.check()
                    entry.load().start(example.data(), example.settings, self._rehearsal)
                gc.freeze()


def _stop(_partial: object) -> None:
    raise Cancelled
