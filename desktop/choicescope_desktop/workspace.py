"""The open data sets and their analyses, as plain state. Nothing here knows of Qt."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope.errors import SettingsError
from choicescope.jobs import DEFAULT_SEED, Job
from choicescope.settings import Setting, Settings, setting

if TYPE_CHECKING:
    from choicescope.analyses.declaration import Analysis
    from choicescope.data.dataset import DataSet
    from choicescope.results import Result


@dataclass(frozen=True)
class _Seeding(Settings):
    seed: int = setting(
        DEFAULT_SEED, "Seed", "The same seed gives the same random draws.", within=(0, 2**32 - 1)
    )


(SEED,) = _Seeding.declared()


@dataclass(frozen=True)
class Inputs:
    """All that a run depends on, besides its data."""

    settings: Settings
    seed: int = DEFAULT_SEED


@dataclass(eq=False)
class Run:
    """A job under way, with the inputs that it started from."""

    job: Job
    inputs: Inputs
    stage: str = "Starting"
    share: float = 0.0


@dataclass(frozen=True)
class Outcome:
    result: Result
    inputs: Inputs
    complete: bool  # else it was published on the way


@dataclass(eq=False)
class DataItem:
    name: str
    data: DataSet

    @property
    def entries(self) -> list[Entry]:
        """The analyses that take this kind of data."""
        return [entry for entry in ENTRIES if entry.takes == self.data.kind]


@dataclass(eq=False)
class AnalysisItem:
    name: str
    entry: Entry
    analysis: Analysis
    source: DataItem | None  # a simulator has none
    declared: list[Setting] = field(init=False)
    typed: dict[str, str] = field(default_factory=dict)  # each setting's text, valid or not
    run: Run | None = None
    outcome: Outcome | None = None
    problem: str = ""  # why the last run failed
    picked: dict[str, Any] = field(default_factory=dict)  # the controls that the user has moved

    def __post_init__(self) -> None:
        self.declared = [*self.analysis.settings.declared(), SEED]
        self.fill(Inputs(self.analysis.settings()))

    @property
    def data(self) -> DataSet | None:
        return self.source.data if self.source else None

    def fill(self, inputs: Inputs) -> None:
        values = {**vars(inputs.settings), SEED.name: inputs.seed}
        self.typed = {item.name: item.text(values[item.name]) for item in self.declared}

    def read(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Each setting's value (its default if unreadable), and the errors of those that apply."""
        values, errors = {}, {}
        for item in self.declared:
            try:
                values[item.name] = item.clean(self.typed[item.name])
            except SettingsError as error:
                values[item.name], errors[item.name] = item.default, str(error)
        applying = {item.name for item in self.declared if item.applies(values)}
        return values, {name: text for name, text in errors.items() if name in applying}

    def inputs(self) -> Inputs:
        """What is typed, or a `SettingsError`."""
        values, errors = self.read()
        if errors:
            raise SettingsError(next(iter(errors.values())))
        seed = values.pop(SEED.name)
        return Inputs(self.analysis.settings(**values), seed)

    def settings_problem(self) -> str:
        try:
            self.inputs()
        except SettingsError as error:
            return str(error)
        return ""

    def matches(self, inputs: Inputs) -> bool:
        try:
            return self.inputs() == inputs
        except SettingsError:
            return False

    @property
    def out_of_date(self) -> bool:
        return self.outcome is not None and not self.matches(self.outcome.inputs)

    @property
    def exportable(self) -> bool:
        """Files would not say that a result is unfinished, or not that of the settings shown."""
        return self.outcome is not None and self.outcome.complete and not self.out_of_date

    def begin(self, job: Job, inputs: Inputs) -> Run:
        self.cancel()
        self.run, self.problem = Run(job, inputs), ""
        return self.run

    def receive(self, run: Run, result: Result, complete: bool) -> None:
        """Keep a result, unless its run was cancelled or replaced."""
        if run is not self.run:
            return
        if complete:
            self.outcome, self.run = Outcome(result, run.inputs, complete), None
        elif not (self.outcome and self.outcome.complete and self.outcome.inputs == run.inputs):
            self.outcome = Outcome(result, run.inputs, complete)

    def fail(self, run: Run, problem: str) -> None:
        if run is self.run:
            self.run, self.problem = None, problem

    def cancel(self) -> None:
        if self.run:
            self.run.job.cancel()
            self.run = None


Item = DataItem | AnalysisItem


@dataclass
class Workspace:
    data_sets: list[DataItem] = field(default_factory=list)
    analyses: list[AnalysisItem] = field(default_factory=list)

    def __contains__(self, item: Item) -> bool:
        return item in self.data_sets or item in self.analyses

    def analyses_of(self, source: DataItem | None) -> list[AnalysisItem]:
        return [item for item in self.analyses if item.source is source]

    def add_data(self, data: DataSet) -> DataItem:
        item = DataItem(_unused(data.name, [other.name for other in self.data_sets]), data)
        self.data_sets.append(item)
        return item

    def add_analysis(
        self, entry: Entry, analysis: Analysis, source: DataItem | None
    ) -> AnalysisItem:
        name = _unused(entry.title, [other.name for other in self.analyses_of(source)])
        item = AnalysisItem(name, entry, analysis, source)
        self.analyses.append(item)
        return item

    def remove(self, item: Item) -> None:
        """A data set takes its analyses with it."""
        if isinstance(item, AnalysisItem):
            item.cancel()
            self.analyses.remove(item)
            return
        for analysis in self.analyses_of(item):
            self.remove(analysis)
        self.data_sets.remove(item)


def _unused(name: str, taken: list[str]) -> str:
    names = [name, *(f"{name} ({count})" for count in range(2, len(taken) + 2))]
    return next(candidate for candidate in names if candidate not in taken)
