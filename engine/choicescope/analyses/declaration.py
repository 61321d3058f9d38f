"""What an analysis declares. The form, the flags, the pages and the files derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from choicescope.data.dataset import DataSet
from choicescope.jobs import Job
from choicescope.results import Page, Picker, Result, Selection
from choicescope.settings import Settings


@dataclass(frozen=True)
class View:
    """A further page of a result, which follows some of its controls.

    `detail(data, result, selection)` is pure and quick: it never refits. A view is offered
    only for results that have all its `controls`.
    """

    title: str
    controls: tuple[str, ...]
    detail: Callable[[Any, Result, Selection], Page]

    def offered(self, result: Result) -> bool:
        return all(key in result.controls for key in self.controls)


@dataclass(frozen=True)
class Example:
    """Simulated data, and the settings with which to analyse it."""

    data: Callable[[], DataSet]
    settings: Settings


@dataclass(frozen=True)
class Analysis:
    """`run` takes the data set if the catalogue names a kind for it, the settings and a job.

    A simulator takes no data, and its result has a table `choices` in a tidy layout.
    """

    settings: type[Settings]
    run: Callable[..., Result]
    views: tuple[View, ...] = ()
    examples: Mapping[str, Example] = field(default_factory=dict)

    def start(self, data: DataSet | None, settings: Settings, job: Job) -> Result:
        return self.run(settings, job) if data is None else self.run(data, settings, job)


def as_in(other: type[Settings], name: str, **changes: Any) -> Any:
    """Another analysis's setting, with `changes` to the arguments of its `setting(...)`."""
    own = next(item for item in fields(other) if item.name == name)
    return field(default=own.default, metadata={**own.metadata, **changes})


def first_selection(result: Result) -> dict[str, Any]:
    """Where each of a result's controls starts."""
    return {
        key: control.values[0] if isinstance(control, Picker) else control.start
        for key, control in result.controls.items()
    }
