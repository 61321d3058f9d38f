"""A small run of every analysis in the catalogue, cut from its examples."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from choicescope.analyses.catalogue import ENTRIES, Entry
from choicescope.analyses.declaration import first_selection
from choicescope.data.dataset import DataSet
from choicescope.project import Project
from choicescope.results import Result
from choicescope.selftest.errors import SelfTestError
from choicescope.settings import Settings

MOST_SUBJECTS = 40
MOST_OF_A_COUNT = 40  # draws, bootstrap samples, simulated subjects and the like


@dataclass(frozen=True)
class Case:
    entry: Entry
    example: str = ""  # without one, the defaults, on any example's data that suit

    @property
    def name(self) -> str:
        return f"{self.entry.command} {self.example}" if self.example else self.entry.command

    def run(self, project: Project) -> Result:
        """Add the analysis to the project, run it, and work out each of its views."""
        analysis = self.entry.load()
        data: DataSet | None
        if self.example:
            example = analysis.examples[self.example]
            data, settings = fewer_subjects(example.data()), example.settings
        else:
            data, settings = self._borrowed_data(), analysis.settings()
        source = project.add_data(data) if data else None
        item = project.add_analysis(self.entry.command, source, smaller_counts(settings))
        result = project.run(item)
        for view in analysis.views:
            if view.offered(result):
                view.detail(data, result, first_selection(result))
        return result

    def _borrowed_data(self) -> DataSet | None:
        if self.entry.takes is None:
            return None
        for other in ENTRIES:
            for example in other.load().examples.values():
                data = example.data()
                if data.kind in self.entry.kinds and self.entry.suits(data):
                    return fewer_subjects(data)
        raise SelfTestError(f"No example has data for {self.entry.command}. Declare one.")


def cases() -> list[Case]:
    return [Case(entry, name) for entry in ENTRIES for name in entry.examples or [""]]


def fewer_subjects(data: DataSet) -> DataSet:
    """Taken evenly, since an example may list one treatment or type after another."""
    kept = np.arange(MOST_SUBJECTS) * len(data.subjects) // MOST_SUBJECTS
    return data.only(np.isin(data.subject, kept))


def smaller_counts(settings: Settings) -> Settings:
    cut: dict[str, Any] = {}
    for item in settings.declared():
        if item.annotation == tuple[int, ...]:  # sizes to try, of which the first will do
            cut[item.name] = getattr(settings, item.name)[:1]
        elif item.annotation is int:
            least = int(item.within[0]) + item.exclusive if item.within else 0
            cut[item.name] = min(getattr(settings, item.name), max(least, MOST_OF_A_COUNT))
    return replace(settings, **cut)
