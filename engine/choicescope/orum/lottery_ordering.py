"""Lottery pairs and price lists as discrete menus. A list is one menu, of its switch points."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.pairs import canonical_pairs
from choicescope.errors import DataError
from choicescope.jobs import Job
from choicescope.orum.domains import Discrete, Gambles
from choicescope.orum.menu_ordering import (
    Menu,
    crra_notes,
    discrete_sample,
    left_out,
    no_order,
    with_wealth,
)
from choicescope.orum.ordering import Ordered
from choicescope.orum.thresholds import crra_thresholds
from choicescope.wording import counted


def order_lotteries(
    choices: LotteryChoices, wealth: float, whole_lists: bool, job: Job
) -> Ordered[Discrete]:
    """Indifference counts half to each side."""
    if choices.missing == len(choices.right):
        raise DataError(f"{choices.name} has no choices: column choice is empty.")
    answered = ~np.isnan(choices.right)
    # Subjects keep their numbers, even if some have no choice.
    choices = replace(
        choices.only(answered), subjects=choices.subjects, subject=choices.subject[answered]
    )
    pairs, pair, swapped = canonical_pairs(choices.prizes, choices.probabilities)
    chances = -np.diff(pairs.chances, append=0)
    prizes = with_wealth(choices.name, pairs.prizes, chances, wealth)
    found = crra_thresholds(prizes[pairs.sides], chances[pairs.sides], job)
    texts = list(map(_lottery_text, pairs.prizes.tolist(), chances.tolist()))
    problems = _labels(choices, "problem")

    kept = ~np.isnan(found.cut[pair])
    rows_of = np.unique(pair, return_index=True)[1]
    faults = [
        f"in row {choices.row_number[rows_of[at]]}, {texts[pairs.sides[at, 0]]} and "
        f"{texts[pairs.sides[at, 1]]} {no_order(found, at)}"
        for at in np.flatnonzero(np.isnan(found.cut)).tolist()
    ]
    doubts = left_out(choices.name, faults, kept, "pair")
    notes = crra_notes(prizes, chances, wealth)
    high = np.where(swapped != found.second_high[pair], choices.right, 1 - choices.right)
    lists = _labels(choices, "list")
    in_list = kept & (lists != "") & whole_lists

    # Each observation has its lowest and highest place, which are one unless it is split.
    alone = np.flatnonzero(kept & ~in_list)
    used = np.unique(pair[alone])
    used = used[np.argsort(found.cut[used], kind="stable")]
    number_of = np.zeros(len(found.cut), np.intp)
    number_of[used] = np.arange(len(used))
    menu = number_of[pair[alone]]
    sides = np.where(found.second_high[:, None], pairs.sides, pairs.sides[:, ::-1])
    menus = [
        Menu(name, sides[at], [texts[side] for side in sides[at]], found.cut[[at]])
        for name, at in zip(_pair_names(problems[alone], menu), used, strict=True)
    ]
    parts = [np.column_stack([menu, choices.subject[alone], high[alone] == 1, high[alone] > 0])]

    if in_list.any():
        own = choices.subject[in_list], lists[in_list], pair[in_list], high[in_list]
        made, observed, several = _price_lists(*own, found.cut, len(texts), job)
        observed[:, 0] += len(menus)
        menus, parts = menus + made, [*parts, observed]
        notes += (f"A price list is one observation, its switch point: {len(observed):,} in all.",)
        if several:
            doubts += (
                f"No one switch gives the answers in {several:,} of "
                f"{counted(len(observed), 'price list')}. "
                "Each counts as the switch that changes the fewest answers, or half each to the "
                "lowest and highest of those. Price lists (lists) set to rows takes every answer "
                "as it is.",
            )
    if (choices.right == 0.5).any():
        notes += ("Indifference counts half to each side.",)
    menu, subject, lowest, highest = np.concatenate(parts).T
    split = lowest != highest
    twice = np.r_[np.arange(len(menu)), np.flatnonzero(split)]
    place = np.r_[lowest, highest[split]]
    sample = discrete_sample(Gambles, menus, menu[twice], subject[twice], place, split[twice])
    return Ordered(sample, notes=notes, doubts=doubts)


def _price_lists(
    subject: Ints, labels: NDArray[Any], pair: Ints, high: Floats, cut: Floats, taken: int, job: Job
) -> tuple[list[Menu], Ints, int]:
    """The lists as menus, [observation, (menu, subject, lowest, highest)], and how many switch
    more than once. Alternatives are numbered from `taken`."""
    label, names = pd.factorize(labels, sort=True)
    order = np.lexsort([high, pair, cut[pair], label, subject])
    # All lists at once: a loop over thousands would hold the interpreter, and stall the window.
    own = _runs(subject[order], label[order])[0]
    sitting = _sittings(own, pair[order])
    again = np.lexsort([sitting, own])
    order, (observation, firsts) = order[again], _runs(own[again], sitting[again])
    lowest, highest, changed = _switches(observation, cut[pair[order]], high[order])
    asked, bounds = pair[order].tolist(), pairwise([*firsts.tolist(), len(order)])
    keys = [
        (name, *asked[start:end])
        for name, (start, end) in zip(label[order[firsts]].tolist(), bounds, strict=True)
    ]
    job.check()

    distinct = sorted(set(keys))
    versions, seen = Counter(key[0] for key in distinct), Counter[int]()
    menus, first_of = [], dict[tuple[int, ...], int]()
    for which, *rows_in in distinct:
        seen[which] += 1
        cuts, repeats = np.unique(cut[rows_in], return_counts=True)
        first = first_of.setdefault(tuple(rows_in), taken)
        taken += len(cuts) + 1
        name = f"{names[which]}{f' ({seen[which]})' * (versions[which] > 1)}"
        texts = [f"{count} safer" for count in np.r_[0, np.cumsum(repeats)]]
        menus.append(Menu(name, first + np.arange(len(cuts) + 1), texts, cuts))
    number_of = {key: at for at, key in enumerate(distinct)}
    table = np.column_stack(
        [[number_of[key] for key in keys], subject[order[firsts]], lowest, highest]
    )
    return menus, table, int(changed.sum())


def _runs(*keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """Each row's run of equal keys, and each run's first row."""
    new = np.r_[True, np.any([key[1:] != key[:-1] for key in keys], axis=0)]
    return new.cumsum() - 1, np.flatnonzero(new)


def _sittings(own: Ints, pair: Ints) -> Ints:
    """A list whose pairs all come k times was answered k times. Each pair's answers are sorted,
    so dealing them out in turn gives back single switches whatever the file's order."""
    run, firsts = _runs(own, pair)
    counts, starts = np.bincount(run), _runs(own[firsts])[1]
    most = np.maximum.reduceat(counts, starts)
    times = np.where(np.minimum.reduceat(counts, starts) == most, most, 1)
    return np.asarray((np.arange(len(own)) - firsts[run]) % times[own])


def _switches(observation: Ints, cuts: Floats, high: Floats) -> tuple[Ints, Ints, Bools]:
    """For each list, the lowest and highest switch that changes the fewest answers, and whether
    it changes any. A type above the first k cuts takes the high option in just those rows."""
    step, firsts = _runs(observation, cuts)
    whose, starts = _runs(observation[firsts])
    place = np.arange(len(firsts)) - starts[whose] + 1
    # The answers that a switch there changes, less those that a switch at 0 does.
    more = np.bincount(step, 1 - 2 * high)
    total = more.cumsum()
    wrong = total - (total - more)[starts][whose]
    least = np.minimum(np.minimum.reduceat(wrong, starts), 0)
    best = wrong == least[whose]
    lowest = np.minimum.reduceat(np.where(best, place, len(place)), starts) * (least < 0)
    highest = np.maximum.reduceat(place * best, starts)
    return lowest, highest, least + np.bincount(observation, high == 1) > 0


def _labels(choices: LotteryChoices, column: str) -> NDArray[Any]:
    blank = np.full(len(choices.right), "", dtype=object)
    return choices.labels[column].to_numpy(object) if column in choices.labels else blank


def _pair_names(labels: NDArray[Any], menu: Ints) -> list[str]:
    """The data's own, if each stands for one pair. Else pairs are numbered by threshold."""
    both = pd.DataFrame({"menu": menu, "label": labels}).drop_duplicates()
    if both["label"].eq("").any() or both["label"].duplicated().any():
        return [str(at + 1) for at in range(menu.max() + 1)]
    return [str(name) for name in both.groupby("menu")["label"].min()]


def _lottery_text(prizes: list[float], chances: list[float]) -> str:
    outcomes = [
        (prize, chance) for prize, chance in zip(prizes, chances, strict=True) if chance > 0
    ]
    if len(outcomes) == 1:
        return f"{outcomes[0][0]:g} for sure"
    parts = [f"{prize:g} at {100 * chance:.4g}%" for prize, chance in outcomes[:6]]
    return f"({', '.join(parts)}{', ...' * (len(outcomes) > 6)})"
