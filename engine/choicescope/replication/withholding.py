"""The data as others get them: without some columns, and perhaps under new ids."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from choicescope.data.exclusions import Exclusion, excluded_rows, facts
from choicescope.importing.tables import natural_order
from choicescope.project.imports import exclusions_of
from choicescope.replication.ids import Ids, fresh_ids, is_personal
from choicescope.replication.survey import Sharing, Survey

LABELS = ("problem", "list", "menu", "trial", "alternative")


@dataclass(frozen=True, eq=False)
class Shared:
    survey: Survey
    frame: pd.DataFrame  # tidy, and before `rules`
    rules: tuple[Exclusion, ...]
    renumbered: tuple[str, ...]  # the labels that would have given ids away
    already_excluded: bool  # the frame lacks rows that no rule could name any longer


def share(surveys: Sequence[Survey], sharing: Sharing, ids: Ids) -> list[Shared]:
    shared = [_without_columns(survey, sharing, ids) for survey in surveys]
    if not sharing.replace_ids:
        return shared
    new = _new_ids(shared, ids)
    return [_renamed(each, new, ids) for each in shared]


def _without_columns(survey: Survey, sharing: Sharing, ids: Ids) -> Shared:
    """A rule that tests something withheld gives way to a list of the subjects that it excluded."""
    whole, columns = survey.item.whole, survey.included(sharing)
    frame = whole.to_frame()
    labels = [name for name in LABELS if name in survey.needed and sharing.replace_ids]
    renumbered = tuple(x for x in labels if is_personal(frame[x], frame["subject"], ids))
    hidden = {*survey.left_out(sharing), *renumbered, *["subject"] * sharing.replace_ids}
    applied = Shared(survey, survey.item.data.to_frame()[columns], (), renumbered, True)
    if whole is survey.item.data:
        return replace(applied, already_excluded=False)

    rules, known, gone = [], facts(whole), np.zeros(len(whole.subject), dtype=bool)
    for rule in exclusions_of(survey.item):
        rows = excluded_rows(whole, rule, known)
        gone |= rows
        quotes_ids = sharing.replace_ids and any(map(ids.are_in, rule.values))
        if rule.column.lower().removesuffix(" (covariate)") not in hidden and not quotes_ids:
            rules.append(rule)
        elif rows.any():
            who = np.unique(whole.subject[rows])
            if (np.isin(whole.subject, who) != rows).any():
                return applied
            # The rule's name might say what the withheld column said of them.
            name = rule.name if rule.column.lower() == "subject" else ""
            rules.append(Exclusion("subject", "is", tuple(whole.subjects[x] for x in who), name))
    if (~gone).sum() != len(survey.item.data.subject):  # a script cut the data by other means
        return applied
    return Shared(survey, frame[columns], tuple(rules), renumbered, False)


def _new_ids(shared: Sequence[Shared], ids: Ids) -> dict[str, str]:
    """In the order of a digest of all that the package says of each subject.

    The order so tells nothing of the old ids, and making the package again gives the same draws.
    An id that two data sets share is taken for one person.
    """
    digests: dict[str, Any] = defaultdict(hashlib.sha256)
    for place, each in enumerate(shared):
        public = each.frame.drop(columns=["subject", *each.renumbered])
        rows = pd.util.hash_pandas_object(public, index=False).to_numpy()
        lists = [set(rule.values) for rule in each.rules if rule.column == "subject"]
        for subject, own in each.frame.groupby("subject").indices.items():
            facts_ = repr([place, *(subject in names for names in lists)]).encode()
            digests[str(subject)].update(facts_ + rows[own].tobytes())
    order = sorted(digests, key=lambda subject: digests[subject].digest())
    return dict(zip(order, fresh_ids(len(order), ids), strict=True))


def _renamed(shared: Shared, new: dict[str, str], ids: Ids) -> Shared:
    frame = shared.frame.assign(subject=shared.frame["subject"].map(new))
    frame = frame.sort_values("subject", kind="stable", ignore_index=True)
    for column in shared.renumbered:
        first = frame.drop_duplicates(column)
        keys = zip(first["subject"], map(natural_order, first[column]), first[column], strict=True)
        labels = [label for _, _, label in sorted(keys) if label]
        numbers = {label: str(number) for number, label in enumerate(labels, 1)}
        frame[column] = frame[column].map(numbers | {"": ""})
    rules = []
    for rule in shared.rules:
        if rule.column == "subject":
            rule = replace(rule, values=tuple(sorted(new[subject] for subject in rule.values)))
        rules.append(replace(rule, name="") if ids.may_be_in(rule.name) else rule)
    return replace(shared, frame=frame, rules=tuple(rules))
