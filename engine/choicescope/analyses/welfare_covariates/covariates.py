"""Which columns are covariates, whether each is a number or a category, and its base."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.arrays import Bools, Floats
from choicescope.data.dataset import DataSet
from choicescope.errors import DataError, SettingsError
from choicescope.wording import counted, listed

MOST_LEVELS = 100
MOST_TERMS = 200
TREATMENTS = ("treatment", "treat", "condition", "arm", "group")
CONTROLS = ("control", "baseline")
# Limits on what is taken when no covariate is named.
USUAL_LEVELS = 12
USUAL_MISSING = 0.2
SUBJECTS_A_TERM = 5


@dataclass(frozen=True, eq=False)
class Covariate:
    name: str
    values: Floats  # a subject's number, or their place in `levels`; NaN if missing
    levels: tuple[str, ...] = ()  # none for a number
    base: int = 0

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    @property
    def terms(self) -> int:
        return max(len(self.levels) - 1, 1)

    @property
    def constant(self) -> bool:
        return len(np.unique(self.values[self.known])) < 2

    def counts(self, who: Bools) -> list[int]:
        places = self.values[who & self.known].astype(int)
        return [int(count) for count in np.bincount(places, minlength=len(self.levels))]

    def among(self, who: Bools) -> "Covariate":
        """With the commonest category as its base, if none of those subjects is in its own."""
        if not self.levels or (counts := self.counts(who))[self.base]:
            return self
        return replace(self, base=int(np.argmax(counts)))


@dataclass(frozen=True, eq=False)
class Chosen:
    covariates: tuple[Covariate, ...]
    groups: Covariate | None
    doubts: tuple[str, ...]


def choose(data: DataSet, settings: CovariateSettings) -> Chosen:
    """Settle the covariates before anything is fitted, so that a slip costs no wait."""
    frame = data.covariates
    columns = {str(name): frame[name] for name in frame if name not in ("simulated", "currency")}
    if not columns:
        raise DataError(
            f"{data.name} has no covariates. Add a column for each, such as age or treatment, "
            "with one value for all of a subject's rows. " + " ".join(data.notes)
        )
    bases = read_bases(settings.categories, columns)
    named = _names(settings.covariates, columns, "Covariates (covariates)")
    grouped = _names(settings.groups, columns, "Groups to compare (groups)")
    if len(grouped) > 1:
        raise SettingsError(f"Groups to compare (groups) takes one column, not {listed(grouped)}.")
    for name in [*grouped, *(name for name in columns if name.lower() in TREATMENTS)]:
        if name in grouped or columns[name].nunique() <= USUAL_LEVELS:
            bases.setdefault(name, "")
    every = {
        name: read_covariate(name, values, bases.get(name)) for name, values in columns.items()
    }

    for name in [*named, *grouped, *bases]:
        if len(every[name].levels) > MOST_LEVELS:
            raise DataError(
                f"{name} has {len(every[name].levels):,} categories, and the limit is "
                f"{MOST_LEVELS}.{stray_text(every[name])}"
            )
    if grouped and every[grouped[0]].constant:
        raise DataError(f"All subjects have the same {grouped[0]}, so there are no groups.")
    # What the user has mentioned is the last to be left out for want of subjects.
    order = named or list(dict.fromkeys([*bases, *every]))
    used, left_out = _usable([every[name] for name in order], set(named or bases), len(frame))
    doubts = [f"Left out, {why}: {listed(names, most=20)}." for why, names in left_out.items()]
    doubts += filter(None, (stray_text(every[name]).strip() for name in order))
    if not used:
        raise DataError(f"{data.name} has no covariate that can be used. {' '.join(doubts)}")
    if (terms := sum(item.terms for item in used)) > MOST_TERMS:
        raise DataError(f"These covariates make {terms:,} terms, and the limit is {MOST_TERMS}.")
    if not named:
        used.sort(key=lambda item: list(every).index(item.name))
    if codes := [item.name for item in used if like_codes(item)]:
        doubts.append(
            f"Taken as quantities, though they have only a few whole values: {listed(codes, 20)}. "
            "Name any that holds codes under Categories (categories)."
        )
    candidates = [
        *(every[name] for name in grouped),
        *(item for item in every.values() if item.name.lower() in TREATMENTS),
        *used,
    ]
    suited = (item for item in candidates if 1 < len(item.levels) <= MOST_LEVELS)
    return Chosen(tuple(used), next(suited, None), tuple(doubts))


def _usable(
    candidates: list[Covariate], asked: set[str], subjects: int
) -> tuple[list[Covariate], dict[str, list[str]]]:
    used: list[Covariate] = []
    left_out: dict[str, list[str]] = {}
    room = min(max(subjects // SUBJECTS_A_TERM, 1), MOST_TERMS)
    complete = np.ones(subjects, bool)
    for item in candidates:
        why, unless = "", "unless named under Covariates, "
        if item.constant:
            why = "as all subjects have the same value"
        elif item.name in asked:
            pass
        elif len(item.levels) > USUAL_LEVELS:
            why = f"{unless}as text with over {USUAL_LEVELS} different values"
        elif item.known[complete].sum() < min(complete.sum(), (1 - USUAL_MISSING) * subjects):
            why = f"{unless}as missing values would cost over {USUAL_MISSING:.0%} of subjects"
        elif used and item.terms > room:
            why = f"{unless}to keep {SUBJECTS_A_TERM} subjects a coefficient"
        if why:
            left_out.setdefault(why, []).append(item.name)
        else:
            used.append(item)
            room -= item.terms
            complete &= item.known
    return used, left_out


def read_covariate(
    name: str, column: "pd.Series[float] | pd.Series[str]", base: str | None
) -> Covariate:
    """Text, two values or a `base` make a category. Its usual base is the commonest."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan, copy=True)
        values[np.isinf(values)] = np.nan
        distinct = np.unique(values[~np.isnan(values)])
        if base is None and len(distinct) != 2:
            return Covariate(name, values)
        places = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
        item = Covariate(name, places, tuple(f"{value:.15g}" for value in distinct))
        if len(distinct) == 2 and not base:
            return item  # an indicator is measured from its 0
    else:
        texts = column.astype("str").str.strip().replace("", None)
        # Female and female are one category, under the commoner spelling.
        spellings = {str(text).casefold(): str(text) for text in texts.value_counts().index[::-1]}
        keys = sorted(spellings, key=_natural)
        place = {key: at for at, key in enumerate(keys)}
        places = texts.map(lambda text: place[text.casefold()], "ignore").to_numpy(float)
        item = Covariate(name, places, tuple(spellings[key] for key in keys))
    folded = [level.casefold() for level in item.levels]
    base = base or next((level for level in CONTROLS if level in folded), "")
    if not base:
        return replace(item, base=int(np.argmax(item.counts(item.known) or [0])))
    if base.casefold() not in folded:
        raise SettingsError(
            f"{name} has no category {base!r} to be its base. It has {listed(item.levels, 20)}."
        )
    return replace(item, base=folded.index(base.casefold()))


def _natural(text: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def like_codes(item: Covariate) -> bool:
    distinct = np.unique(item.values[item.known])
    return not item.levels and len(distinct) <= USUAL_LEVELS and not (distinct % 1).any()


def stray_text(item: Covariate) -> str:
    """A word or two among numbers make the whole column text."""
    words = [level for level in item.levels if not re.fullmatch(r"[-+\d.,]+", level)]
    if not 0 < len(words) < len(item.levels) / 2:
        return ""
    return f" To use {item.name} as a number, empty its cells that hold {listed(words)}."


def find_column(text: str, columns: Mapping[str, object]) -> str | None:
    return next((name for name in columns if name.casefold() == text.strip().casefold()), None)


def _names(text: str, columns: Mapping[str, object], setting: str) -> list[str]:
    """Commas or spaces part them, though a name may hold either."""
    pieces = [text] if find_column(text, columns) else re.split(r"[,;]", text)
    words = [word for x in pieces for word in ([x] if find_column(x, columns) else x.split())]
    if unknown := [word for word in words if not find_column(word, columns)]:
        raise SettingsError(
            f"{setting} names {counted(len(unknown), 'unknown column')}: {listed(unknown)}. A "
            "covariate has one value for all of a subject's rows, and those here are "
            f"{listed(list(columns), most=40)}."
        )
    return list(dict.fromkeys(str(find_column(word, columns)) for word in words))


def read_bases(text: str, columns: Mapping[str, object]) -> dict[str, str]:
    entries: list[str] = []
    for mark, piece in re.findall(r"(^|[,;])([^,;]*)", text):
        starts = "=" in piece or find_column(piece, columns) or not piece.strip()
        if mark == "," and "=" in entries[-1] and not starts:
            entries[-1] += mark + piece  # a comma within a category's name
        else:
            entries.append(piece)
    bases: dict[str, str] = {}
    for entry in entries:
        names, _, base = entry.partition("=")
        found = _names(names, columns, "Categories (categories)")
        bases |= dict.fromkeys(found, "") | dict.fromkeys(found[-1:], base.strip())
    return bases
