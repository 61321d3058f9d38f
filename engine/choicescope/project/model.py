"""A project: its edits, its runs and its saving, for the window, the command and the library."""

from __future__ import annotations

import json
import operator
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from choicescope.analyses.catalogue import CATALOGUE
from choicescope.jobs import DEFAULT_SEED, Job
from choicescope.project.disk import Stamp, check_target, with_suffix
from choicescope.project.errors import ProjectError
from choicescope.project.history import History, State, state_of
from choicescope.project.items import AnalysisItem, Contents, DataItem, Inputs, Item, SourceFile
from choicescope.settings import Settings

if TYPE_CHECKING:
    from choicescope.data.dataset import DataSet
    from choicescope.data.exclusions import Exclusion
    from choicescope.importing.recipes import Recipe
    from choicescope.importing.tables import Source
    from choicescope.results import Result

Some = TypeVar("Some", DataItem, AnalysisItem)
KEEP: Any = object()  # for an argument of which None is a real value


@dataclass(frozen=True)
class _Saved:
    stamp: Stamp | None
    state: State | None  # None where the file lacks work that the project has


class Project(Contents):
    """Data sets and their analyses. Every method that edits is one step of `history`."""

    def __init__(self) -> None:
        super().__init__()
        self.history = History(self)
        self.problems: tuple[str, ...] = ()  # stored results that could not be read
        self._saved = _Saved(None, [])
        self._writing = threading.Lock()

    def __repr__(self) -> str:
        names = [item.full_name for item in self.analyses]
        return f"<Project: data sets {[item.name for item in self.data_sets]}, analyses {names}>"

    def add_data(
        self,
        data: DataSet | Source,
        name: str | None = None,
        *,
        whole: DataSet | None = None,
        sources: Iterable[SourceFile] = (),
        recipe: Any = None,
        exclusions: Sequence[Any] = (),
    ) -> DataItem:
        """Add a data set, a tidy data frame, or a tidy file, which is kept as its source."""
        from choicescope.data.dataset import DataSet

        if not isinstance(data, DataSet):
            data, own = read_tidy(data, name)
            sources = (*own, *sources)
        name = _unused(name or data.name, self.data_sets)
        item = DataItem(
            name, data, whole or data, tuple(sources), _json(recipe), _json([*exclusions])
        )
        with self.history.step("add data"):
            self.data_sets.append(item)
        return item

    def import_data(
        self,
        files: Source | Sequence[Source],
        recipe: Recipe | str | os.PathLike[str],
        name: str | None = None,
    ) -> DataItem:
        """Apply a recipe, and add the data with the recipe and a copy of the files."""
        from choicescope.importing.recipes import follow, prepared
        from choicescope.project.imports import kept_with

        recipe, sources = prepared(files, recipe)
        return self.add_data(follow(recipe, sources, name), **kept_with(recipe, sources))

    def exclude(self, item: DataItem, rules: Sequence[Exclusion]) -> None:
        """Put these rules in place of the item's exclusions."""
        from choicescope.project.imports import excluding

        with self.history.step("change exclusions"):
            self.change_data(item, **excluding(item.whole, rules))

    def change_data(
        self,
        item: DataItem,
        data: DataSet,
        *,
        whole: DataSet | None = None,
        sources: Iterable[SourceFile] = KEEP,
        recipe: Any = KEEP,
        exclusions: Sequence[Any] = KEEP,
    ) -> None:
        """Replace the data, which puts their results out of date.

        `whole` is the data before exclusions, if there are any. The rest is kept unless given.
        """
        if data.kind != item.data.kind and self.analyses_of(item):
            raise ProjectError(
                f"The analyses of {item.name} need {item.data.kind}, not {data.kind}. "
                "Add these data as a new data set."
            )
        with self.history.step("change data"):
            item.data, item.whole = data, whole or data
            if sources is not KEEP:
                item.sources = tuple(sources)
            if recipe is not KEEP:
                item.recipe = _json(recipe)
            if exclusions is not KEEP:
                item.exclusions = _json(list(exclusions))

    def add_analysis(
        self,
        command: str,
        source: DataItem | None = None,
        settings: Settings | None = None,
        *,
        seed: int = DEFAULT_SEED,
        name: str | None = None,
    ) -> AnalysisItem:
        """Add an analysis by its command's name, such as 'welfare', without running it."""
        if command not in CATALOGUE:
            raise ProjectError(f"There is no analysis {command!r}. Try: {', '.join(CATALOGUE)}.")
        entry = CATALOGUE[command]
        if source is not None and source not in self.data_sets:
            raise ProjectError("Those data are not in this project. Pass what add_data returned.")
        if (kind := source.data.kind if source else None) not in entry.kinds:
            raise ProjectError(
                f"{entry.title} takes {entry.takes or 'no data'}, and was given {kind or 'none'}."
            )
        name = _unused(name or entry.title, self.analyses_of(source))
        item = AnalysisItem(name, entry, source, Inputs(entry.load().settings()))
        with self.history.step("add analysis"):
            self.analyses.append(item)
            self.reset_settings(item, settings, seed=seed)
        return item

    def reset_settings(
        self, item: AnalysisItem, settings: Settings | None = None, *, seed: int = DEFAULT_SEED
    ) -> None:
        """Start from these settings or the defaults, in the data's currency if they name none."""
        with self.history.step("change settings"):
            self.change_settings(item, settings or type(item.inputs.settings)(), seed=seed)
            chosen: Any = item.inputs.settings
            if item.data and getattr(chosen, "currency", None) == "":
                self.change_settings(item, replace(chosen, currency=item.data.currency))

    def change_settings(
        self, item: AnalysisItem, settings: Settings | None = None, *, seed: int | None = None
    ) -> None:
        kind = type(item.inputs.settings)
        if settings is not None and type(settings) is not kind:
            raise ProjectError(f"{item.name} needs {kind.__name__}, not {type(settings).__name__}.")
        seed = item.inputs.seed if seed is None else operator.index(seed)
        with self.history.step("change settings"):
            item.inputs = Inputs(settings or item.inputs.settings, seed)

    def change_note(self, item: AnalysisItem, note: str) -> None:
        with self.history.step("change notes"):
            item.note = note

    def rename(self, item: Item, name: str) -> None:
        """A name that a neighbour has gets a number."""
        others = [other for other in self._neighbours(item) if other is not item]
        with self.history.step("rename"):
            item.name = _unused(name, others)

    def duplicate(self, item: Some) -> Some:
        """A data set is copied with its analyses, and an analysis with its result."""
        copy: Any = replace(item, name=_unused(item.name, self._neighbours(item)))
        with self.history.step("duplicate"):
            if isinstance(item, AnalysisItem):
                self.analyses.insert(self.analyses.index(item) + 1, copy)
            else:
                self.data_sets.insert(self.data_sets.index(item) + 1, copy)
                self.analyses += [replace(each, source=copy) for each in self.analyses_of(item)]
        return cast(Some, copy)

    def remove(self, item: Item) -> None:
        """A data set takes its analyses with it."""
        with self.history.step("delete"):
            self.data_sets[:] = [other for other in self.data_sets if other is not item]
            self.analyses[:] = [a for a in self.analyses if item not in (a, a.source)]

    def run(
        self,
        item: AnalysisItem,
        threads: int | None = None,
        on_progress: Callable[[str, float], None] | None = None,
    ) -> Result:
        """Run an analysis with its own settings and seed, and keep the result."""
        item.outcome = item.order().carry_out(Job(item.inputs.seed, threads, on_progress))
        return item.result

    @property
    def stamp(self) -> Stamp | None:
        return self._saved.stamp

    @property
    def path(self) -> Path | None:
        return self.stamp.path if self.stamp else None

    @property
    def modified(self) -> bool:
        return state_of(self) != self._saved.state

    def stand_for(self, stamp: Stamp | None) -> None:
        """Take a recovery copy as unsaved work on another file, or on none."""
        self._saved = _Saved(stamp, None)

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Write the project, by default to its own file, and return where.

        Without `overwrite`, the only file that is replaced is its own, if nobody has changed it.
        """
        return self.prepare_save(path, overwrite=overwrite)()

    def prepare_save(
        self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False
    ) -> Callable[[], Path]:
        """The saving of the project as it is now, to be done on any thread while edits go on."""
        target = self.path if path is None else with_suffix(Path(path))
        if target is None:
            raise ProjectError("This project has no file yet. Give a path to save it to.")
        self.history.end_series()
        return partial(self._write, self.detached(), state_of(self), target, overwrite)

    def _write(self, contents: Contents, state: State, path: Path, overwrite: bool) -> Path:
        from choicescope.project.layout import write_project

        with self._writing:
            check = partial(check_target, path, self.stamp, overwrite)
            stamp = write_project(contents, path, check)
            self._saved = _Saved(stamp, state)
        return stamp.path

    def _neighbours(self, item: Item) -> Sequence[Item]:
        return self.data_sets if isinstance(item, DataItem) else self.analyses_of(item.source)


def open_project(path: str | os.PathLike[str]) -> Project:
    """Open a project with its results as saved. `problems` names any that were damaged."""
    from choicescope.project.layout import read_project

    project = Project()
    path = Path(path)
    with suppress(OSError):  # which reading will explain
        if not path.is_file() and with_suffix(path).is_file():  # as `save` named it
            path = with_suffix(path)
    stamp, project.problems = read_project(path, project)
    project._saved = _Saved(stamp, state_of(project))
    return project


def read_tidy(
    source: Source,
    name: str | None = None,
    kind: str | None = None,
    sheet: str = "",
    job: Job | None = None,
) -> tuple[DataSet, tuple[SourceFile, ...]]:
    """Tidy data, and the file to keep with them. A frame or a pipe leaves none."""
    from choicescope.importing.tidy import read_data

    data = read_data(source, name, kind=kind, sheet=sheet, job=job)
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        return data, (SourceFile.read(Path(source)),)
    return data, ()


def _unused(name: str, neighbours: Sequence[Item]) -> str:
    if not (name := " ".join(name.split())):
        raise ProjectError("A name cannot be empty.")
    taken = {item.name for item in neighbours}
    names = [name, *(f"{name} ({count})" for count in range(2, len(taken) + 2))]
    return next(candidate for candidate in names if candidate not in taken)


def _json(value: Any) -> Any:
    """A copy as a file would give it back, so that a fault shows now and not when saving."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ProjectError(f"A recipe or an exclusion must be plain JSON: {error}.") from None
