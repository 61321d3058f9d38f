"""The data as others get them: without some columns, and perhaps under new ids."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from choicescope.analyses.plan.designs import COLUMNS, read_design
from choicescope.data.dataset import DataSet
from choicescope.data.exclusions import Exclusion, exclude, excluded_rows, facts
from choicescope.errors import DataError, SettingsError
from choicescope.importing.formats import Pasted
from choicescope.importing.tables import natural_order
from choicescope.project import DataItem
from choicescope.project.imports import exclusions_of
from choicescope.replication.ids import Ids, fresh_ids, is_personal
from choicescope.replication.survey import Secrets, Sharing, Survey
from choicescope.settings import Settings

LABELS = ("problem", "list", "menu", "trial", "alternative")


@dataclass(frozen=True, eq=False)
class Shared:
    survey: Survey
    frame: pd.DataFrame  # tidy, and before `rules`
    rules: tuple[Exclusion, ...]
    renumbered: tuple[str, ...]  # the labels that would have given ids away
    already_excluded: bool  # the frame lacks rows that no rule could name any longer
    notes: tuple[str, ...]  # those of the import that cannot quote anything withheld


def share(surveys: Sequence[Survey], sharing: Sharing, secrets: Secrets) -> list[Shared]:
    shared = [_without_columns(survey, sharing, secrets) for survey in surveys]
    if not sharing.replace_ids:
        return shared
    new = _new_ids(shared, secrets.ids)
    return [_renamed(each, new) for each in shared]


def shared_settings(settings: Settings, secrets: Secrets) -> Settings:
    """A setting may name a column that it does not use, and so run without it all the same."""
    designs: dict[str, Any] = {}
    for item in settings.declared():
        text = getattr(settings, item.name)
        if item.annotation is not str or item.options or text == item.default:
            continue
        if item.table:
            designs[item.name] = _bare_design(text, secrets)
            continue
        for column in secrets.columns:
            if re.search(rf"(?<!\w){re.escape(column)}(?!\w)", text, re.IGNORECASE):
                raise SettingsError(
                    f"{item.label} ({item.name}) names {column}, which is left out."
                )
    return replace(settings, **designs)


def _bare_design(text: str, secrets: Secrets) -> str:
    """A plan's design may have come from real data, with their ids and all their other columns."""
    design = read_design(Pasted(text, "The design"))
    frame = design.to_frame().drop(columns=["subject", *COLUMNS[design.kind][2]])
    labels = [name for name in LABELS if name in frame and secrets.new_ids]
    telling = [name for name in labels if any(map(secrets.ids.are_in, map(str, frame[name])))]
    if not (design.notes or telling):  # which would tell of a subject, or of unused columns
        return text
    frame = frame.assign(**{name: pd.factorize(frame[name])[0] + 1 for name in telling})
    return frame.to_csv(index=False, lineterminator="\n")


def _without_columns(survey: Survey, sharing: Sharing, secrets: Secrets) -> Shared:
    item, labels = survey.item, [x for x in LABELS if x in survey.needed and sharing.replace_ids]
    frame = item.whole.to_frame()
    renumbered = tuple(x for x in labels if is_personal(frame[x], frame["subject"], secrets.ids))
    data, rules = _exclusions(item, {*survey.left_out(sharing), *renumbered}, secrets)
    frame = (frame if data is item.whole else data.to_frame())[survey.included(sharing)]
    notes = tuple(filter(secrets.note, item.whole.notes))
    return Shared(survey, frame, rules, renumbered, data is not item.whole, notes)


def _exclusions(
    item: DataItem, hidden: set[str], secrets: Secrets
) -> tuple[DataSet, tuple[Exclusion, ...]]:
    """The data to share, and the rules that then give those that were analysed.

    What a rule on a hidden column excludes stays out altogether. A list of those subjects would
    tell what the column says of them.
    """
    whole = item.whole
    if whole is item.data:
        return whole, ()
    known, kept, open_rules = facts(whole), np.ones(len(whole.subject), dtype=bool), []
    for rule in exclusions_of(item):
        rows = excluded_rows(whole, rule, known)
        if rule.column.lower().removesuffix(" (covariate)") in hidden:
            kept &= ~rows
        else:
            open_rules.append((replace(rule, name=secrets.name(rule.name)), rows))
    rules = []
    for rule, rows in open_rules:
        by_id = rule.column.lower() == "subject" or any(map(secrets.ids.are_in, rule.values))
        if not (by_id and secrets.new_ids):
            rules.append(rule)
        elif who := tuple(whole.subjects[at] for at in np.unique(whole.subject[rows & kept])):
            rules.append(Exclusion("subject", "is", who, rule.name))
    data = whole if kept.all() else whole.only(kept)
    # These rules may find other rows in fewer data, or a script may have cut them by other means.
    with suppress(DataError):
        if exclude(data, rules).to_frame().equals(item.data.to_frame()):
            return data, tuple(rules)
    return item.data, ()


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


def _renamed(shared: Shared, new: dict[str, str]) -> Shared:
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
        rules.append(rule)
    return replace(shared, frame=frame, rules=tuple(rules))
