"""What every analysis of data does on the way in and on the way out."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import update_wrapper
from typing import Any, Protocol, TypeVar

import pandas as pd

from choicescope.analyses.catalogue import CATALOGUE
from choicescope.data.dataset import DataSet
from choicescope.errors import DataError, SettingsError
from choicescope.jobs import Job
from choicescope.results import Finding, Result
from choicescope.settings import Settings

Own = TypeVar("Own", bound=Settings, contravariant=True)
Declared = TypeVar("Declared", bound=Settings)


class Analyse(Protocol[Own]):
    def __call__(
        self, choices: DataSet | pd.DataFrame, settings: Own | None = None, job: Job | None = None
    ) -> Result: ...


def analysis(
    command: str, declared: type[Own]
) -> Callable[[Callable[[Any, Own, Job], Result]], Analyse[Own]]:
    """Turn `work(choices, settings, job)` into the library's call for that catalogue entry.

    The call also takes a tidy data frame, and has defaults. Its result names the data, and tells
    what was left out of them.
    """

    def decorate(work: Callable[[Any, Own, Job], Result]) -> Analyse[Own]:
        def analyse(
            choices: DataSet | pd.DataFrame, settings: Own | None = None, job: Job | None = None
        ) -> Result:
            settings = checked(settings, declared, work.__name__)
            data, job = _data(choices, command), copy(job or Job())  # cancelled with the caller's
            if publish := job.on_partial:
                job.on_partial = lambda partial: publish(_with_sample(partial, data))
            return _with_sample(work(data, settings, job), data)

        update_wrapper(analyse, work, ("__module__", "__name__", "__qualname__", "__doc__"))
        del analyse.__wrapped__  # type: ignore[attr-defined]  # so that help() shows the defaults
        return analyse

    return decorate


def checked(settings: Declared | None, declared: type[Declared], taker: str) -> Declared:
    """The settings given, or else the defaults."""
    if not isinstance(settings, declared | None):
        raise SettingsError(f"{taker} takes {declared.__name__}, not {type(settings).__name__}.")
    return settings or declared()


def _data(choices: DataSet | pd.DataFrame, command: str) -> DataSet:
    entry = CATALOGUE[command]
    if isinstance(choices, pd.DataFrame):
        from choicescope.importing.tidy import read_data

        choices = read_data(choices, kind=None if entry.also else entry.takes)
    if not isinstance(choices, DataSet):
        raise DataError(
            f"{entry.title} takes a data set or a tidy data frame, not {type(choices).__name__}. "
            "To read a file, use read_data."
        )
    if choices.kind not in entry.kinds:
        kinds = " or ".join(filter(None, entry.kinds))
        raise DataError(f"{entry.title} takes {kinds}, and {choices.name} holds {choices.kind}.")
    return choices


def _with_sample(result: Result, data: DataSet) -> Result:
    return replace(
        result,
        data_name=data.name,
        sample=(data.summary(), *data.notes),
        findings=(*result.findings, *(Finding(note, doubt=True) for note in data.doubts)),
    )
