"""What a project holds. Items keep their identity through edits, which `Project` makes."""

from __future__ import annotations

import platform
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from choicescope import __version__
from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope.errors import DataError
from choicescope.jobs import DEFAULT_SEED, Job
from choicescope.project.errors import ProjectError
from choicescope.settings import Settings

if TYPE_CHECKING:
    from choicescope.data.dataset import DataSet
    from choicescope.results import Result

LIBRARIES = ("numpy", "scipy", "pandas", "numba")


@dataclass(frozen=True)
class SourceFile:
    """A file as it was when it was read. Its name has no folder, which would be private."""

    name: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> SourceFile:
        try:
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise DataError(f"{path} cannot be read: {error.strerror}.") from None


@dataclass(eq=False)
class DataItem:
    """Analyses get `data`. `whole` also has the rows that are excluded, so they can come back.

    `recipe` and `exclusions` are JSON values, which a project keeps and never looks into.
    """

    name: str
    data: DataSet
    whole: DataSet
    sources: tuple[SourceFile, ...] = ()
    recipe: Any = None
    exclusions: list[Any] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return entries_for(self.data)


def entries_for(data: DataSet) -> list[Entry]:
    """The analyses that take these data, the one to start with first."""
    found = [entry for entry in ENTRIES if data.kind in entry.kinds and entry.suits(data)]
    return sorted(found, key=lambda entry: (not entry.leads(data), entry.takes != data.kind))


@dataclass(frozen=True)
class Inputs:
    """All that a run depends on, besides its data."""

    settings: Settings
    seed: int = DEFAULT_SEED


@dataclass(frozen=True, eq=False)
class Outcome:
    """A result, and what it was made from."""

    result: Result
    inputs: Inputs
    data: DataSet | None  # None for a simulator, and where a file no longer has those data
    versions: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Order:
    """A run as it was asked for. Edits made while it waits or runs do not reach it."""

    entry: Entry
    inputs: Inputs
    data: DataSet | None

    def carry_out(self, job: Job) -> Outcome:
        return self.outcome(self.entry.load().start(self.data, self.inputs.settings, job))

    def outcome(self, result: Result) -> Outcome:
        used = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
        versions = {"choicescope": __version__, "python": platform.python_version(), **used}
        return Outcome(result, self.inputs, self.data, versions)


@dataclass(eq=False)
class AnalysisItem:
    name: str
    entry: Entry = field(repr=False)
    source: DataItem | None = field(repr=False)  # a simulator has none
    inputs: Inputs
    note: str = ""
    outcome: Outcome | None = field(default=None, repr=False)

    @property
    def data(self) -> DataSet | None:
        return self.source.data if self.source else None

    @property
    def full_name(self) -> str:
        return f"{self.source.name}: {self.name}" if self.source else self.name

    def order(self) -> Order:
        return Order(self.entry, self.inputs, self.data)

    def changes_since(self, made: Outcome | Order) -> str:
        """'data', 'settings', both, or nothing."""
        changed = {"data": made.data is not self.data, "settings": made.inputs != self.inputs}
        return " and ".join(part for part in changed if changed[part])

    @property
    def out_of_date(self) -> bool:
        return self.outcome is not None and bool(self.changes_since(self.outcome))

    @property
    def up_to_date(self) -> bool:
        return self.outcome is not None and not self.out_of_date

    @property
    def result(self) -> Result:
        """The last result, ready to export: one that is out of date says so throughout."""
        from choicescope.reporting.stale import mark_out_of_date
        from choicescope.results import Finding

        if self.outcome is None:
            raise ProjectError(f"{self.full_name} has no result yet. Run it first.")
        result = self.outcome.result
        if self.source:
            result = replace(result, data_name=self.source.name)
        if (version := self.outcome.versions.get("choicescope")) != __version__:
            made = Finding(f"This result was computed by Choicescope {version}.")
            result = replace(result, findings=(*result.findings, made))
        changes = self.changes_since(self.outcome)
        return mark_out_of_date(result, changes) if changes else result


Item = DataItem | AnalysisItem


@dataclass(eq=False)
class Contents:
    data_sets: list[DataItem] = field(default_factory=list)
    analyses: list[AnalysisItem] = field(default_factory=list)

    def __contains__(self, item: Item) -> bool:
        return item in self.data_sets or item in self.analyses

    def analyses_of(self, source: DataItem | None) -> list[AnalysisItem]:
        return [item for item in self.analyses if item.source is source]

    def detached(self) -> Contents:
        """A copy that later edits leave alone. It is instant, as data and results are shared."""
        copies = {item: replace(item) for item in self.data_sets}
        analyses = [replace(a, source=a.source and copies[a.source]) for a in self.analyses]
        return Contents(list(copies.values()), analyses)
