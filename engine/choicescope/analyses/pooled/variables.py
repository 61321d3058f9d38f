"""Which covariates stand in which equation, and the sample that has them all."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from choicescope.analyses.pooled.settings import PooledSettings
from choicescope.analyses.welfare_covariates.covariates import (
    MOST_LEVELS,
    TREATMENTS,
    USUAL_LEVELS,
    Covariate,
    find_column,
    like_codes,
    read_bases,
    read_covariate,
    stray_text,
)
from choicescope.arrays import Bools, Ints
from choicescope.data.lotteries import LotteryChoices
from choicescope.errors import DataError, SettingsError
from choicescope.estimation.cells import renumbered
from choicescope.wording import counted, listed

MOST_FACTORS = 3  # in one interaction
MOST_SPECIFICATIONS = 6

Effect = tuple[str, ...]  # a covariate, or those whose product is an interaction
Specification = Mapping[str, tuple[Effect, ...]]  # by parameter


@dataclass(frozen=True, eq=False)
class Sample:
    """Covariates here have a value a choice."""

    choices: LotteryChoices
    specifications: tuple[Specification, ...]
    covariates: Mapping[str, Covariate]
    cluster: Ints
    cluster_name: str
    cluster_labels: tuple[str, ...]
    left_out: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def clusters(self) -> int:
        return len(self.cluster_labels)


def draw_sample(
    data: LotteryChoices, settings: PooledSettings, parameters: Collection[str]
) -> Sample:
    """One sample serves every column, so that they can be compared."""
    columns = _Columns(data)
    texts = [text for text in settings.covariates.split("|") if text.strip()]
    if len(texts) > MOST_SPECIFICATIONS:
        raise SettingsError(f"Covariates (covariates) takes at most {MOST_SPECIFICATIONS} sets.")
    specifications = [_specification(text, columns, parameters) for text in texts]
    used = dict.fromkeys(
        name for each in specifications for own in each.values() for x in own for name in x
    )
    bases = dict.fromkeys(columns.prefixed["i"], "")
    if settings.categories:
        bases |= read_bases(settings.categories, columns.frames)
    if both := [name for name in columns.prefixed["c"] if name in bases]:
        raise SettingsError(f"{both[0]} is named both as a number and as a category.")
    for name in used.keys() - columns.prefixed["c"]:
        if name.lower() in TREATMENTS and columns.frames[name][name].nunique() <= USUAL_LEVELS:
            bases.setdefault(name, "")
    covariates = {name: columns.read(name, bases.get(name)) for name in used}
    for item in covariates.values():
        if len(item.levels) > MOST_LEVELS:
            raise DataError(
                f"{item.name} has {len(item.levels):,} categories, and the limit is "
                f"{MOST_LEVELS}.{stray_text(item)}"
            )

    cluster, labels, cluster_name, needed = data.subject, data.subjects, "subject", dict(covariates)
    if settings.cluster.casefold() not in ("", "subject"):
        cluster_name = columns.find(settings.cluster, "Cluster errors by (cluster)")
        item = needed[cluster_name] = columns.read(cluster_name, "")
        cluster, labels = np.nan_to_num(item.values).astype(int), item.levels
    rows, left_out = _complete(data, needed)
    present, cluster = renumbered(cluster[rows])
    if not cluster.any():
        raise DataError(
            f"The sample has only one {cluster_name}, and clustered errors need at least two "
            "clusters. For one subject, use the welfare analysis."
        )
    choices = data if rows.all() else data.only(rows)
    covariates = {name: replace(x, values=x.values[rows]) for name, x in covariates.items()}
    doubts = [
        *_category_doubts(covariates, columns.prefixed["c"]),
        *_splits(choices, cluster, cluster_name),
    ]
    return Sample(
        choices,
        tuple(specifications),
        {name: item.among(item.known) for name, item in covariates.items()},
        cluster,
        cluster_name,
        tuple(labels[at] for at in present.tolist()),
        left_out,
        tuple(doubts),
    )


class _Columns:
    """The data's covariates, and its columns that vary within a subject."""

    def __init__(self, data: LotteryChoices) -> None:
        self.data = data
        self.prefixed: dict[str, list[str]] = {"i": [], "c": []}  # as Stata's codes and numbers

    @cached_property
    def frames(self) -> dict[str, pd.DataFrame]:
        frames = (self.data.covariates, self.data.varying, self.data.labels)
        return {str(name): frame for frame in frames for name in frame}

    def find(self, text: str, setting: str) -> str:
        if (name := find_column(text, self.frames)) is None:
            names = [name for name in self.frames if name not in ("simulated", "currency")]
            raise SettingsError(
                f"{setting} names an unknown column: {text.strip()}. "
                + (f"Those here are {listed(names, 40)}." if names else "These data have none.")
                + "".join(f" {note}" for note in self.data.notes)
            )
        return name

    def read(self, name: str, base: str | None) -> Covariate:
        column = self.frames[name][name]
        item = read_covariate(name, column, base)
        if name in self.prefixed["c"] and item.levels and base is None:
            if not pd.api.types.is_numeric_dtype(column):
                raise SettingsError(f"c.{name} needs numbers, and it has text.{stray_text(item)}")
            item = Covariate(name, np.where(item.known, column.to_numpy(float), np.nan))
        elif not base and "0" in item.levels:
            item = replace(item, base=item.levels.index("0"))
        if self.frames[name] is self.data.covariates:
            return replace(item, values=item.values[self.data.subject])
        return item

    def effects(self, text: str) -> Iterator[Effect]:
        """Commas or spaces part them. An interaction brings its parts with it."""
        for piece in [text] if find_column(text, self.frames) else text.split(","):
            whole = all(self._bare(x) for x in self._factors(piece))
            for word in [piece] if whole else re.sub(r"\s*([*#])\s*", r"\1", piece).split():
                names = []
                for factor in self._factors(word):
                    if not factor.strip():
                        raise SettingsError(
                            f"The interaction {word} needs a covariate on each side."
                        )
                    names.append(self._bare(factor) or self.find(factor, "Covariates (covariates)"))
                    for letter, own in self.prefixed.items():
                        if factor.strip().casefold() == f"{letter}.{names[-1].casefold()}":
                            own.append(names[-1])
                if len(names) > MOST_FACTORS:
                    raise SettingsError(
                        f"An interaction takes at most {MOST_FACTORS} covariates: {word.strip()}."
                    )
                for size in range(len(names)):
                    yield from combinations(names, size + 1)

    def _factors(self, text: str) -> list[str]:
        return [text] if find_column(text, self.frames) else re.split(r"\*|##?", text)

    def _bare(self, text: str) -> str | None:
        """Stata's prefixes i. and c. are allowed."""
        return find_column(text, self.frames) or find_column(
            re.sub(r"^\s*[icIC]\.", "", text), self.frames
        )


def _specification(text: str, columns: _Columns, parameters: Collection[str]) -> Specification:
    one = rf"(?:ln_?|logit_?)?(?:{'|'.join(parameters)})"
    heading = re.compile(rf"(?<![^\s,])((?:{one}[\s,]+){{0,9}}{one})\s*:", re.IGNORECASE)
    found: dict[str, dict[Effect, Effect]] = {name: {} for name in parameters}
    for clause in text.split(";"):
        parts = ["", *heading.split(clause)]
        for names, listing in zip(parts[::2], parts[1::2], strict=True):
            if ":" in listing and not any(":" in name for name in columns.frames):
                raise SettingsError(
                    f"Covariates (covariates) has an equation for {listing.split(':')[0].strip()}, "
                    f"which is no estimated parameter. Those are {listed(list(parameters), 20)}."
                )
            words = re.findall(r"\w+", names.lower())
            for effect in columns.effects(listing):
                for name in [re.sub(r"^(ln|logit)_?", "", word) for word in words] or parameters:
                    found[name].setdefault(tuple(sorted(effect)), effect)
    return {name: tuple(sorted(own.values(), key=len)) for name, own in found.items()}


def _complete(
    data: LotteryChoices, needed: Mapping[str, Covariate]
) -> tuple[Bools, tuple[str, ...]]:
    answered = ~np.isnan(data.right)
    if not answered.any():
        raise DataError("Every choice is missing.")
    rows, left_out = answered.copy(), []
    if data.missing:
        left_out.append(f"Left out, with no answer: {data.where(~answered)}.")
    for name, item in needed.items():
        if (lacking := answered & ~item.known).any():
            who = [data.subjects[at] for at in np.unique(data.subject[lacking])]
            left_out.append(
                f"Left out of every model, as {name} is missing: "
                f"{counted(int(lacking.sum()), 'choice')} of {counted(len(who), 'subject')} "
                f"({listed(who)})."
            )
            rows &= item.known
    if not rows.any():
        raise DataError(f"No choice has a value of every covariate. {' '.join(left_out)}")
    if len(silent := np.flatnonzero(np.bincount(data.subject, answered) == 0)):
        who = [data.subjects[at] for at in silent]
        left_out.append(
            f"Left out, with no choice: {counted(len(who), 'subject')} ({listed(who)})."
        )
    return rows, tuple(left_out)


def _category_doubts(covariates: Mapping[str, Covariate], numbers: list[str]) -> Iterator[str]:
    for name, item in covariates.items():
        if item.levels:
            counts = item.counts(item.known)
            if empty := [x for x, count in zip(item.levels, counts, strict=True) if not count]:
                yield f"Empty in this sample, and so left out of {name}: {listed(empty, 20)}."
        if stray := stray_text(item).strip():
            yield stray
    if codes := [
        name
        for name, item in covariates.items()
        if not (item.levels or name in numbers) and like_codes(item) and not item.constant
    ]:
        yield (
            f"Taken as quantities, though they have only a few whole values: {listed(codes, 20)}. "
            "Name any that holds codes under Categories (categories)."
        )


def _splits(choices: LotteryChoices, cluster: Ints, name: str) -> Iterator[str]:
    if name != "subject" and pd.Series(cluster).groupby(choices.subject).nunique().max() > 1:
        yield (
            f"Clustering by {name} splits subjects, so the errors ignore that one person's choices "
            "are alike. They are probably too small."
        )
