"""What a package would hold, known before it is made: the choices offered, and the columns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.data.dataset import DataSet
from choicescope.errors import SettingsError
from choicescope.importing.cells import spell
from choicescope.project import DataItem
from choicescope.project.items import Contents
from choicescope.replication.ids import LIKE_NAMES, Ids, identifying, like_names
from choicescope.wording import counted, listed

ALWAYS = ("simulated",)  # so that simulated data never pass for real


@dataclass(frozen=True)
class Sharing:
    """What of the data a package's maker lets others have."""

    sources: bool = False
    replace_ids: bool = False
    leave_out: frozenset[str] = frozenset()  # columns' names, in lower case
    keep: frozenset[str] = frozenset()  # those that go in though they look like names

    @property
    def withholds(self) -> bool:
        """Source files have every column and id, and a recipe can quote them. Neither may go in."""
        return self.replace_ids or bool(self.leave_out)

    @property
    def has_sources(self) -> bool:
        return self.sources and not self.withholds


@dataclass(frozen=True)
class Survey:
    """A data set's columns."""

    item: DataItem
    needed: tuple[str, ...]  # the subject, the menus and the choices
    optional: dict[str, str]  # the others, each with a few of its values
    identifying: dict[str, str]  # those of them that give ids away, each with how
    personal: tuple[str, ...]  # those that look like names, and go in only if asked for

    def left_out(self, sharing: Sharing) -> dict[str, str]:
        """Each with its reason, if that is not the maker's wish."""
        unasked = (x for x in self.personal if not (sharing.has_sources or x in sharing.keep))
        forced = dict.fromkeys(unasked, LIKE_NAMES) | (
            self.identifying if sharing.replace_ids else {}
        )
        return {
            name: forced.get(name, "")
            for name in self.optional
            if name in forced or name.lower() in sharing.leave_out
        }

    def included(self, sharing: Sharing) -> list[str]:
        out = self.left_out(sharing)
        return [*self.needed, *(name for name in self.optional if name not in out)]

    def describe(self, sharing: Sharing) -> list[str]:
        """For the package's maker alone, as it names what is withheld."""
        lines = [f"Columns included: {', '.join(self.included(sharing))}."]
        if out := self.left_out(sharing):
            names = (f"{name} ({why})" if why else name for name, why in out.items())
            lines.append(f"Columns left out: {', '.join(names)}.")
        if self.item.whole is not self.item.data:
            lines.append("Excluded subjects and rows go in too, and the script excludes them.")
        if sharing.has_sources and (names_ := [file.name for file in self.item.sources]):
            lines.append(f"Source files, whole, with every column they have: {listed(names_)}.")
        return lines


class Secrets:
    """The ids and the columns' names that a package withholds, to be kept out of its words."""

    def __init__(self, project: Contents, surveys: Iterable[Survey], sharing: Sharing) -> None:
        self.ids, self.new_ids = ids_of(project), sharing.replace_ids
        self.columns = [name for each in surveys for name in each.left_out(sharing)]
        self._columns = Ids(self.columns)  # which finds names in text, however they are written

    def name(self, name: str, otherwise: str = "") -> str:
        tells = self._columns.may_be_in(name) or (self.new_ids and self.ids.may_be_in(name))
        return otherwise if tells else name

    def note(self, text: str) -> str:
        """Free text can point to a subject in any words, so under new ids none goes in."""
        return "" if self.new_ids else self.name(text)


def survey(project: Contents) -> list[Survey]:
    ids = ids_of(project)
    return [_survey(item, ids) for item in project.data_sets]


def ids_of(project: Contents) -> Ids:
    return Ids(subject for item in project.data_sets for subject in item.whole.subjects)


def columns_named(names: str | Iterable[str], surveys: Collection[Survey]) -> frozenset[str]:
    """A name that matches nothing is an error, or a slip would publish the column."""
    known = list(dict.fromkeys(name.lower() for each in surveys for name in each.optional))
    wanted = frozenset(x.strip().lower() for x in ([names] if isinstance(names, str) else names))
    for name in sorted(wanted.difference(known)):
        needed = any(name in map(str.lower, each.needed) for each in surveys)
        why = "the analyses need it" if needed else "no data set has it"
        can = f"These can be: {listed(known, 40)}." if known else "The data have no covariates."
        raise SettingsError(
            f"The column {name!r} cannot be kept or left out at will, as {why}. {can}"
        )
    return wanted


def _survey(item: DataItem, ids: Ids) -> Survey:
    data: DataSet = item.whole
    frames = (
        (data.covariates, np.arange(len(data.subjects))),
        (getattr(data, "varying", pd.DataFrame()), data.subject),
    )
    columns = [
        (str(name), values, subject)
        for frame, subject in frames
        for name, values in frame.items()
        if name not in ALWAYS
    ]
    optional = {}
    for name, values, _ in columns:
        distinct = values.dropna().unique()
        shown = ", ".join(" ".join(spell(value).split())[:20] for value in distinct[:3])
        optional[name] = f"{counted(len(distinct), 'value')}: {shown}{', …' * (len(distinct) > 3)}"
    needed = tuple(name for name in data.to_frame().columns if name not in optional)
    personal = tuple(name for name, values, subject in columns if like_names(values, subject))
    return Survey(item, needed, optional, identifying(data.subjects, columns, ids), personal)
