"""What the consistency analysis found, in words."""

import math

import pandas as pd

from choicescope.analyses.consistency.sample import Sample, mean, passing, unsettled
from choicescope.analyses.consistency.settings import ConsistencySettings
from choicescope.consistency.measures import FULL_DRAWS
from choicescope.consistency.subjects import odds
from choicescope.data.budgets import BudgetChoices
from choicescope.results import Finding
from choicescope.wording import counted, listed, number

LOW_POWER = 0.5


def percent(share: float) -> str:
    """Never rounded to all or to none."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{share:.{math.ceil(-math.log10(105 * min(share, 1 - share)))}%}"
    return f"{share:.0%}"


def index(ccei: float) -> str:
    """A CCEI, with the digits that it takes to tell it from 1."""
    return f"{ccei:.{max(3, math.ceil(-math.log10(1 - ccei)))}f}" if ccei < 1 else "1"


def headline(choices: BudgetChoices, sample: Sample) -> tuple[Finding, ...]:
    people, random = sample.people, sample.random
    texts = [
        f"GARP holds for {_passing(people['garp_violations'])}. The mean CCEI is "
        f"{index(people['ccei'].mean())}, and the median {index(people['ccei'].median())}.",
        f"For GARP to hold, {_removed(people)} of a subject's choices must be removed on average "
        "(Houtman-Maks).",
    ]
    if len(random):
        texts.append(
            f"Of {counted(len(random), 'random chooser')} on the same budgets, "
            f"{percent(1 - passing(random['garp_violations']))} violate GARP: the design's power. "
            f"Their mean CCEI is {index(mean(random['ccei']))}, and their mean Houtman-Maks "
            f"{_removed(random)}."
        )
    if sample.risk:
        against = (
            f", against {number(mean(random['e']))} for random choosers" if len(random) else ""
        )
        texts.append(
            f"Risk-averse expected utility (SAREU) fits {_passing(people['e'])}. The mean "
            f"severity e is {number(people['e'].mean())}{against}."
        )
    texts.append(f"From {choices.summary()}, with spending taken as income.")
    return tuple(map(Finding, texts))


def _passing(violations: pd.Series) -> str:
    passed = violations == 0
    return f"{passed.sum():,} of {counted(len(passed), 'subject')} ({percent(passed.mean())})"


def _removed(choosers: pd.DataFrame) -> str:
    low, high = (number(mean(choosers[f"houtman_maks_{end}"])) for end in ("low", "high"))
    return low if low == high else f"between {low} and {high}"


def bounds_doubts(subjects: pd.DataFrame, sample: Sample) -> tuple[str, ...]:
    texts = []
    if (open_cases := unsettled(sample.people)).any():
        who = subjects.iloc[sample.people.index[open_cases]]
        texts.append(
            f"Houtman-Maks was not settled within the effort for {_named(who)}, so only its lower "
            "and upper bounds are given. Raise the effort to narrow them."
        )
    if count := int(unsettled(sample.random).sum()):
        texts.append(
            f"Houtman-Maks has only bounds for {count:,} of the "
            f"{counted(sample.random['houtman_maks_low'].count(), 'random chooser')} searched."
        )
    return tuple(texts)


def odds_note(choices: BudgetChoices, settings: ConsistencySettings) -> tuple[str, ...]:
    if pd.Series(odds(choices)).groupby(choices.subject).nunique().max() == 1:
        return ()
    if not settings.across_odds:
        return ("Only choices with the same probabilities are compared, except by SAREU.",)
    return (
        "Probabilities differ between a subject's budgets. GARP takes no account of them, so even "
        "expected utility can violate it. Turn off 'Compare across probabilities' (across_odds) "
        "to compare like with like.",
    )


def doubts(
    choices: BudgetChoices, subjects: pd.DataFrame, sample: Sample, settings: ConsistencySettings
) -> tuple[Finding, ...]:
    counts = subjects["choices"]
    kinds = {
        "With no choice, and so in no summary": counts == 0,
        "With one choice, which cannot violate GARP": counts == 1,
        f"Missing choices ({subjects['missing'].sum():,}) are left out": subjects["missing"] > 0,
    }
    kinds["Violating GARP only through ties, and so with a CCEI of 1"] = (
        subjects["garp_violations"].fillna(0) > 0
    ) & (subjects["ccei"] == 1)
    if settings.draws:
        weak = f"On budgets where under {LOW_POWER:.0%} of random choosers violate GARP"
        kinds[f"{weak}, so that passing says little"] = (subjects["power"] < LOW_POWER) & (
            counts > 1
        )
        drawn = sample.random.groupby(level=0).size().reindex(subjects.index)
        kinds[
            f"With over {FULL_DRAWS} choices, and so as few as "
            f"{counted(int(drawn.min()), 'random chooser')} each"
        ] = drawn < settings.draws
    texts = [
        *odds_note(choices, settings),
        *bounds_doubts(subjects, sample),
        *(f"{kind}: {_named(subjects[who])}." for kind, who in kinds.items() if who.any()),
    ]
    if settings.draws and (sample.random["ccei"] == 1).all():
        texts.append("Every random chooser has a CCEI of 1: on these budgets it measures nothing.")
    if choices.probabilities is not None and not sample.risk:
        texts.append(f"SAREU and e are given for two states only; these data have {choices.goods}.")
    return tuple(Finding(text, doubt=True) for text in texts)


def _named(subjects: pd.DataFrame) -> str:
    return f"{counted(len(subjects), 'subject')} ({listed(list(subjects['subject']))})"
