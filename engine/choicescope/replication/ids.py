"""Finding subjects' ids where they should not be: in other columns, in labels and in names."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Ints
from choicescope.importing.cells import spell

Words = tuple[str, ...]

FEWEST = 5  # with fewer subjects, any column may tell them apart by chance
FEW_GROUPS = 12  # a part of the ids with no more values than this is a session or a treatment
MOST = 0.8
LIKE_NAMES = "differs for each subject, as a name does"

# A run of digits, a Chinese character, or a run of other letters.
_WORD = re.compile(r"\d+|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")


def words(text: str) -> Words:
    """So that P-017, p17 and P_17 are one."""
    return tuple(word.lstrip("0") or "0" for word in _WORD.findall(text.casefold()))


class Ids:
    """A project's ids. Those such as P017 are telling. A short number is not: 25 may be an age."""

    def __init__(self, subjects: Iterable[str]) -> None:
        spelt = {subject: words(subject) for subject in subjects}
        self.all = set(spelt.values()) - {()}
        self._telling = {own for text, own in spelt.items() if own and _is_telling(text)}
        self._lengths = set(map(len, self.all))

    def may_be_in(self, text: str) -> bool:
        return self._among(text, self.all)

    def are_in(self, text: str) -> bool:
        return self._among(text, self._telling)

    def _among(self, text: str, ids: set[Words]) -> bool:
        own = words(text)
        return any(own[at : at + size] in ids for size in self._lengths for at in range(len(own)))


def _is_telling(subject: str) -> bool:
    if any(map(str.isalpha, subject)):
        return len(subject) > 1
    return sum(map(len, words(subject))) > 4


def identifying(
    subjects: tuple[str, ...], columns: Iterable[tuple[str, "pd.Series[Any]", Ints]], ids: Ids
) -> dict[str, str]:
    """The columns that would give ids away, each with the reason.

    A column comes with its name, and for each of its values the subject's place.
    """
    own = list(map(words, subjects))
    found, parts = {}, {}
    for name, values, subject in columns:
        codes, distinct = pd.factorize(values)
        texts = list(map(spell, distinct))
        spelt = list(map(words, texts))
        given = np.unique(np.column_stack([subject, codes])[codes >= 0], axis=0).tolist()
        pairs = [(own[who], spelt[what]) for who, what in given]
        worded = values.dtype.kind not in "iuf"
        if ids.are_in(name) or (worded and any(map(ids.are_in, texts))):
            found[name] = "holds ids"
        elif len(texts) < 2:
            continue
        elif _share(_within(id_, value) for id_, value in pairs) >= MOST:
            found[name] = "holds ids"
        elif _share(_within(value, id_) for id_, value in pairs) >= MOST:
            parts[name] = pd.Series(codes).groupby(subject).max()
        elif _lists_others(pairs, set(spelt), ids, set(own)):
            found[name] = "holds ids"
        elif like_names(values, subject):
            found[name] = LIKE_NAMES
    # Household and member, or session and seat: the finest go until the rest tell nobody apart.
    for name in sorted(parts, key=lambda name: -parts[name].nunique()):
        rest = pd.DataFrame({key: parts[key] for key in parts if key not in found})
        if len(rest.drop_duplicates()) > len(subjects) / 2 or parts[name].nunique() > FEW_GROUPS:
            found[name] = "is part of the ids"
    return found


def like_names(values: "pd.Series[Any]", subject: Ints) -> bool:
    """Whether it is text that hardly any two subjects share, as addresses and remarks are too."""
    if values.dtype.kind in "biuf":
        return False
    given = (
        pd.DataFrame({"value": values.to_numpy(), "subject": subject}).dropna().drop_duplicates()
    )
    return given["value"].nunique() >= max(FEWEST, MOST * len(given))


def is_personal(labels: "pd.Series[Any]", subjects: "pd.Series[Any]", ids: Ids) -> bool:
    """Whether labels hold ids, or are each one subject's, as a file's row numbers are."""
    owners = subjects.groupby(labels).nunique().drop("", errors="ignore")
    personal = subjects.nunique() > 1 and (owners == 1).sum() >= max(len(owners) / 2, 1)
    return bool(personal) or any(ids.are_in(str(label)) for label in owners.index)


def fresh_ids(count: int, ids: Ids) -> list[str]:
    """S01, S02 and so on, or with other letters if an original id is one of these."""
    prefix = "S"
    while any((prefix.lower(), str(number + 1)) in ids.all for number in range(count)):
        prefix = f"N{prefix}"
    return [f"{prefix}{number + 1:0{len(str(count))}}" for number in range(count)]


def _lists_others(
    pairs: list[tuple[Words, Words]], values: set[Words], ids: Ids, own: set[Words]
) -> bool:
    """As a column of partners does. Ages may all be among the ids 1 to 96, but are few of them."""
    listed = values & ids.all
    if len(listed) < max(MOST * len(values), 3):
        return False
    long = min(len("".join(value)) for value in listed) > 3
    one_each = len(pairs) <= len(own)
    # Rounds 1 to 80 look like the ids 1 to 80, but nobody is their own partner.
    apart = one_each or all(id_ != value for id_, value in pairs)
    return long or (apart and len(listed) >= max(FEWEST, MOST * len(own)))


def _within(part: Words, whole: Words) -> bool:
    return bool(part) and any(whole[at : at + len(part)] == part for at in range(len(whole)))


def _share(answers: Iterable[bool]) -> float:
    return float(np.mean(list(answers)))
