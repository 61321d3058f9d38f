"""What the window knows of an analysis beyond its project: typing, a run, a selection. No Qt."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from choicescope.errors import SettingsError
from choicescope.jobs import DEFAULT_SEED, Job
from choicescope.project import AnalysisItem, Inputs, Outcome
from choicescope.project.items import Order
from choicescope.settings import Settings, setting

if TYPE_CHECKING:
    from choicescope.results import Result


@dataclass(frozen=True)
class _Seeding(Settings):
    seed: int = setting(
        DEFAULT_SEED, "Seed", "The same seed gives the same random draws.", within=(0, 2**32 - 1)
    )


(SEED,) = _Seeding.declared()


@dataclass(eq=False)
class Run:
    job: Job
    order: Order
    waiting: bool = True
    stage: str = "Waiting for another analysis"
    share: float = 0.0


class Live:
    def __init__(self, item: AnalysisItem) -> None:
        self.item = item
        self.declared = {each.name: each for each in (*item.inputs.settings.declared(), SEED)}
        self.typed: dict[str, str] = {}  # the text of the fields typed in, valid or not
        self._checked: tuple[object, str] = None, ""
        self.run: Run | None = None
        self.early: Outcome | None = None  # published on the way, and never saved
        self.problem = ""  # why the last run failed
        self.refused: Order | None = None  # that run
        self.picked: dict[str, Any] = {}  # the controls that the user has moved

    def text(self, name: str) -> str:
        return self.typed.get(name, self.declared[name].text(values_of(self.item.inputs)[name]))

    def read(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Each setting's last valid value, and the errors of those that apply."""
        values, errors = values_of(self.item.inputs), {}
        for name, text in self.typed.items():
            try:
                values[name] = self.declared[name].clean(text)
            except SettingsError as error:
                errors[name] = str(error)
        return values, {k: text for k, text in errors.items() if self.declared[k].applies(values)}

    def inputs(self) -> Inputs:
        """With all that is valid in what is typed, or a `SettingsError` if settings clash."""
        if not self.typed:
            return self.item.inputs
        values = self.read()[0]
        seed = values.pop(SEED.name)
        return Inputs(type(self.item.inputs.settings)(**values), seed)

    def settings_problem(self) -> str:
        """Remembered, as every part of the window asks, and some settings are slow to check."""
        asked = self.item.inputs, dict(self.typed)
        if asked != self._checked[0]:
            self._checked = asked, self._check()
        return self._checked[1]

    def _check(self) -> str:
        if errors := self.read()[1]:
            return next(iter(errors.values()))
        try:
            self.inputs()
        except SettingsError as error:
            return str(error)
        return ""

    def changes_since(self, made: Outcome | Order) -> str:
        return self.item.changes_since(made) or ("settings" if self.settings_problem() else "")

    @property
    def outcome(self) -> Outcome | None:
        """The one to show."""
        return self.early if self.early and not self.item.up_to_date else self.item.outcome

    @property
    def changes(self) -> str:
        """What has put the result on show out of date, if anything."""
        return self.changes_since(self.outcome) if self.outcome else ""

    @property
    def finished(self) -> bool:
        """Only then can it be exported: files would not say that a result is unfinished."""
        return self.outcome is not None and self.outcome is self.item.outcome

    @property
    def current(self) -> bool:
        return self.finished and not self.changes

    @property
    def state(self) -> str:
        if self.run:
            return "waiting" if self.run.waiting else "running"
        if self.problem:
            return "failed"
        if self.changes:
            return "out of date"
        return "" if self.finished else "cancelled" if self.outcome else "not run"

    def to_export(self) -> Result:
        from choicescope.reporting.stale import mark_out_of_date

        mistyped = self.changes and not self.item.out_of_date
        return mark_out_of_date(self.item.result, self.changes) if mistyped else self.item.result

    def begin(self) -> Run:
        self.cancel()
        self.run, self.problem = Run(Job(self.item.inputs.seed), self.item.order()), ""
        return self.run

    def receive(self, run: Run, outcome: Outcome, complete: bool) -> None:
        """Keep a result, unless its run was cancelled or replaced."""
        if run is not self.run:
            return
        if not complete:
            self.early = outcome
            return
        self.run = self.early = None
        if not (self.item.up_to_date and self.item.changes_since(outcome)):  # as after an undo
            self.item.outcome = outcome

    def fail(self, run: Run, problem: str) -> None:
        if run is self.run:
            self.run, self.problem, self.refused = None, problem, run.order

    def cancel(self) -> None:
        if self.run:
            self.run.job.cancel()
            self.run = None


def values_of(inputs: Inputs) -> dict[str, Any]:
    return {**vars(inputs.settings), SEED.name: inputs.seed}
