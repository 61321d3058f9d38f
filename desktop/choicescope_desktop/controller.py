"""Everything the user can do to the project. Widgets call this, and follow its signals."""

from __future__ import annotations

import gc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope.errors import Cancelled, SettingsError
from choicescope.jobs import Job
from choicescope.project import AnalysisItem, DataItem, Item, Project, read_tidy
from choicescope.project.history import state_of
from choicescope.project.items import entries_for
from choicescope.project.loading import load_analysis, load_modules
from choicescope_desktop.live import Live
from choicescope_desktop.runs import Runs
from choicescope_desktop.tasks import Tasks
from choicescope_desktop.warming import load_pages, load_plotting

if TYPE_CHECKING:
    from choicescope.data.dataset import DataSet
    from choicescope.results import Result
    from choicescope.settings import Settings

Value = TypeVar("Value")

# What files and pages need. An analysis is loaded only when it is asked for.
ENGINE_MODULES = (
    "choicescope.analyses.declaration",
    "choicescope.data.checks",
    "choicescope.project.imports",
    "choicescope.project.layout",
    "choicescope.reporting.stale",
    "choicescope.reporting.tables",
)


@dataclass(frozen=True, eq=False)
class Errand:
    """Work under way that is not an analysis. Cancelling drops its outcome."""

    doing: str
    can_cancel: bool
    job: Job | None  # by which the work itself is stopped


class Controller(QObject):
    edited = Signal()  # anything in the project, or whether it is saved
    restructured = Signal(object)  # items, names or data; with the item to show next, if any
    changed = Signal(object)  # a `Live`, whose settings, run or outcome changed
    progressed = Signal(object)  # only how far its run has come
    errand_started = Signal()
    errands_changed = Signal()
    succeeded = Signal(str)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project()
        self.tasks = Tasks(self)
        self._lives: dict[AnalysisItem, Live] = {}
        self._runs = Runs(self.tasks)
        self._runs.changed.connect(self._announce)
        self._runs.progressed.connect(self.progressed)
        self.errands: list[Errand] = []
        self.folder = ""  # where file dialogs start
        self._rehearsal = Job(threads=1, on_partial=_stop)

    def warm_up(self) -> None:
        """Get ready for the likeliest first result while the user reads the start page."""

        def engine() -> None:
            tasks.run(partial(load_modules, ENGINE_MODULES), pages, self.failed.emit)

        def pages(_: None) -> None:
            tasks.in_turns(load_pages(), rehearse)

        def rehearse() -> None:
            tasks.run(self._rehearse, lambda _: None, self.failed.emit)

        tasks = self.tasks
        tasks.in_turns(load_plotting(), engine)

    def live(self, item: AnalysisItem) -> Live:
        if item not in self._lives:
            self._lives[item] = Live(item)
        return self._lives[item]

    def take(self, project: Project) -> None:
        """Put another project in this one's place."""
        self.project = project
        items: list[Item] = [*project.analyses, *project.data_sets]
        self.restructure(items[0] if items else None)

    def restructure(self, show: Item | None = None) -> None:
        """Have the window follow any edit of `project`."""
        for item in [item for item in self._lives if item not in self.project]:
            self._lives.pop(item).cancel()
        self.restructured.emit(show)
        for live in list(self._lives.values()):
            self.changed.emit(live)
        self.edited.emit()

    def open_simulated(self, result: Result) -> None:
        def read() -> DataSet:
            data, _ = read_tidy(result.table("choices"), f"Simulation with seed {result.seed}")
            load_first_analysis(data)
            return data

        self.errand("Opening the simulated choices", read, self.add_data)

    def open_example(self, entry: Entry, name: str) -> None:
        def load() -> tuple[DataSet, Settings]:
            example = load_analysis(entry).examples[name]
            return example.data(), example.settings

        def show(loaded: tuple[DataSet, Settings]) -> None:
            with self.project.history.step("open example"):
                source = self.project.add_data(loaded[0])
                item = self.project.add_analysis(entry.command, source, loaded[1])
            self._present(item)

        self.errand("Opening the example", load, show)

    def add_data(self, data: DataSet, analyse: bool = True, **kept: Any) -> DataItem:
        """Add data, as `Project.add_data` does, and start the first analysis that takes them."""
        with self.project.history.step("add data"):
            source = self.project.add_data(data, **kept)
            entries = source.entries[:1] if analyse else []
            first = [self.project.add_analysis(entry.command, source) for entry in entries]
        self._present(first[0] if first else source)
        return source

    def change_data(self, item: DataItem, data: DataSet, **kept: Any) -> None:
        self.project.change_data(item, data, **kept)
        self.restructure()

    def add_analysis(self, entry: Entry, source: DataItem | None) -> None:
        def add(_: object) -> None:
            if source is None or source in self.project:
                self._present(self.project.add_analysis(entry.command, source))

        self.errand(f"Opening {entry.title}", partial(load_analysis, entry), add)

    def rename(self, item: Item, name: str) -> None:
        self.project.rename(item, name)
        self.restructure()

    def duplicate(self, item: Any) -> None:
        self.restructure(self.project.duplicate(item))

    def remove(self, item: Item) -> None:
        self.project.remove(item)
        self.restructure()

    def undo(self) -> None:
        self._travel(self.project.history.undo)

    def redo(self) -> None:
        self._travel(self.project.history.redo)

    def edit(self, live: Live, name: str, text: str) -> None:
        live.typed[name] = text
        declared = live.declared[name]
        typing = None if declared.options or declared.annotation is bool else (live, name)
        # The form shows a clash, and the project keeps the last settings that had none.
        with suppress(SettingsError), self.project.history.step("change settings", typing):
            inputs = live.inputs()
            self.project.change_settings(live.item, inputs.settings, seed=inputs.seed)
        self._announce(live)

    def edit_note(self, live: Live, text: str) -> None:
        with self.project.history.step("change notes", live):
            self.project.change_note(live.item, text)
        self.edited.emit()

    def reset(self, live: Live) -> None:
        live.typed.clear()
        self.project.reset_settings(live.item)
        self._announce(live)

    def run(self, live: Live) -> None:
        if not live.settings_problem():  # which the form shows
            self._rehearsal.cancel()
            self.project.history.end_series()
            self._runs.add(live)

    def due(self) -> list[Live]:
        """The analyses that lack a current result, are not getting one, and might get one."""
        return [
            live
            for live in map(self.live, self.project.analyses)
            if not live.item.up_to_date
            and not live.settings_problem()
            and (not live.run or live.changes_since(live.run.order))
            and not (live.problem and live.refused and not live.changes_since(live.refused))
        ]

    def run_due(self) -> None:
        for live in self.due():
            self.run(live)

    def cancel(self, live: Live) -> None:
        live.cancel()
        self._announce(live)

    def errand(
        self,
        doing: str,
        work: Callable[[], Value],
        done: Callable[[Value], object],
        can_cancel: bool = True,
        job: Job | None = None,
    ) -> None:
        """Read, load or write something off the UI thread, saying so meanwhile."""
        import_module("pyqtgraph")  # before the other thread starts on numpy
        errand = Errand(doing, can_cancel, job)

        def prepared() -> Value:
            load_modules(ENGINE_MODULES)
            return work()

        def finish(then: Callable[[Any], object], value: object) -> None:
            if errand in self.errands:
                self.errands.remove(errand)
                self.errands_changed.emit()
                then(value)

        self.errands.append(errand)
        self.errand_started.emit()
        self.errands_changed.emit()
        start = self.tasks.run_once_painted if can_cancel else self.tasks.run
        start(prepared, partial(finish, done), partial(finish, self.failed.emit))

    def cancel_errands(self) -> None:
        for errand in self.errands:
            if errand.job:
                errand.job.cancel()
        self.errands = [errand for errand in self.errands if not errand.can_cancel]
        self.errands_changed.emit()

    def close(self) -> None:
        self.tasks.close()
        self.cancel_errands()
        self._rehearsal.cancel()
        for live in self._lives.values():
            live.cancel()

    def _announce(self, live: Live) -> None:
        self.changed.emit(live)
        self.edited.emit()

    def _present(self, item: Item) -> None:
        self.restructure(item)
        if isinstance(item, AnalysisItem):
            self.run(self.live(item))  # last, so that it does not slow the building of its page

    def _travel(self, move: Callable[[], None]) -> None:
        """Undo or redo, and show what that touched."""
        before = dict(state_of(self.project))
        move()
        for live in self._lives.values():
            if live.item in before and live.item.inputs != before[live.item]["inputs"]:
                live.typed.clear()
                live.problem = ""
        touched = [item for item, now in state_of(self.project) if before.get(item) != now]
        self.restructure(touched[0] if touched else None)

    def _rehearse(self) -> None:
        """Start the first example, and drop it once it has something to show.

        That starts numba, which takes longer than any one analysis's own kernels do to load.
        """
        with suppress(Cancelled):
            self._rehearsal.check()
            analysis = load_analysis(ENTRIES[0])
            example = next(iter(analysis.examples.values()))
            analysis.start(example.data(), example.settings, self._rehearsal)
        gc.freeze()  # libraries are never garbage, and walking them makes a collection long


def load_first_analysis(data: DataSet) -> None:
    """For the errand that reads data, so that `add_data` imports nothing on the UI thread."""
    for entry in entries_for(data)[:1]:
        load_analysis(entry)


def _stop(_partial: object) -> None:
    raise Cancelled
