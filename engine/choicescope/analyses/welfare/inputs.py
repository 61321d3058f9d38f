"""Each kind of data that the welfare analysis takes: its checks, and its subjects in groups."""

from dataclasses import dataclass

import numpy as np

from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Bools, Ints
from choicescope.data.budgets import BudgetChoices
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.offers import Offers, budget_offers, discrete_offers
from choicescope.data.pairs import Group, group_subjects
from choicescope.errors import DataError, SettingsError
from choicescope.preferences.choosing import ModelSettings

MenuChoices = BudgetChoices | DiscreteChoices
Choices = LotteryChoices | MenuChoices

MOST_PAIRS = 5000  # distinct pairs of one subject
MOST_ALTERNATIVES = (50_000, 4_000_000)  # in one subject's distinct menus, and in everyone's
PRIZES = (1e-9, 1e15)  # the smallest and largest positive prize, wealth included
WIDEST_PRIZE_RATIO = 1e12
LIMITS = (
    f"Positive prizes must lie from {PRIZES[0]:g} to {PRIZES[1]:g}, and within a factor "
    f"of {WIDEST_PRIZE_RATIO:g} of each other."
)


@dataclass(frozen=True, eq=False)
class Inputs:
    groups: list[Group]
    answered: Bools  # [row]
    indifferent: Bools


def prepare(choices: Choices, settings: WelfareSettings) -> Inputs:
    answered = ~np.isnan(choices.right) if isinstance(choices, LotteryChoices) else choices.answered
    if not answered.any():
        raise DataError("Every choice is missing.")
    if isinstance(choices, LotteryChoices):
        check_prizes(choices, settings)
        groups = group_subjects(choices)
        widest = max(groups, key=lambda group: len(group.repeats))
        _check_size(choices, widest.subjects[0], len(widest.repeats), MOST_PAIRS, "distinct pairs")
        return Inputs(groups, answered, choices.right == 0.5)

    if settings.link != "logit" or settings.tremble:
        raise SettingsError("Menus of many alternatives take the logit link, and no tremble.")
    if isinstance(choices, BudgetChoices):
        _check_budgets(choices, settings)
    else:
        check_prizes(choices, settings)
    offers = offers_of(choices, settings)
    subject = choices.subject[offers.rows]
    own = np.unique(np.column_stack([subject, offers.menu]), axis=0)
    sizes = np.bincount(own[:, 0], offers.sizes[own[:, 1]]).astype(int)
    _check_size(choices, sizes.argmax(), sizes.max(), MOST_ALTERNATIVES[0], "alternatives")
    if offers.sizes.sum() > MOST_ALTERNATIVES[1]:
        raise DataError(
            f"The distinct menus hold {offers.sizes.sum():,} alternatives, and the limit is "
            f"{MOST_ALTERNATIVES[1]:,}. Use fewer steps in a budget (steps), or fewer subjects."
        )
    return Inputs(offers.groups(subject), answered, np.zeros_like(answered))


def offers_of(choices: MenuChoices, settings: WelfareSettings, only: int | None = None) -> Offers:
    rows = choices.answered & (True if only is None else choices.subject == only)
    if isinstance(choices, DiscreteChoices):
        return discrete_offers(choices, np.flatnonzero(rows))
    return budget_offers(choices, np.flatnonzero(rows), settings.steps)


def group_of(choices: Choices, settings: WelfareSettings, place: int) -> Group:
    """One subject alone."""
    if isinstance(choices, LotteryChoices):
        return group_subjects(choices, place)[0]
    offers = offers_of(choices, settings, place)
    return offers.groups(choices.subject[offers.rows])[0]


def _check_size(choices: Choices, place: Ints | np.intp, size: int, most: int, what: str) -> None:
    if size > most:
        raise DataError(
            f"Subject {choices.subjects[int(place)]} has {size:,} {what}, and the limit is "
            f"{most:,}. Check the column subject."
        )


def _check_budgets(choices: BudgetChoices, settings: WelfareSettings) -> None:
    if choices.probabilities is None or choices.goods != 2:
        raise DataError(
            "Welfare costs need budgets over the payouts of two states, with a column prob1."
        )
    tops = choices.income[:, None] / choices.prices + settings.wealth
    smallest = 1000 * max(PRIZES[0], tops.max() / WIDEST_PRIZE_RATIO)
    if (wrong := ((tops > PRIZES[1]) | (tops < smallest)).sum(axis=1) > 0).any():
        raise DataError(f"A budget is too large or too small in {choices.where(wrong)}. {LIMITS}")


def check_prizes(choices: LotteryChoices | DiscreteChoices, settings: ModelSettings) -> None:
    prizes, probabilities = choices.prizes, choices.probabilities
    if prizes is None or probabilities is None:
        raise DataError(
            "Welfare costs need each alternative's lottery, in columns a1, p1 and so on."
        )
    model, wealth = settings.choice_model(), settings.wealth
    totals = np.where(probabilities > 0, prizes + wealth, 0.0)

    def refuse(cells: Bools, problem: str, advice: str) -> None:
        if cells.any():
            row, side, slot = np.argwhere(cells)[0]
            letter = "LR"[side] if isinstance(choices, LotteryChoices) else ""
            raise DataError(
                f"{problem} in {choices.where(cells.sum(axis=(1, 2)) > 0)}: column "
                f"{letter}a{slot + 1} holds {prizes[row, side, slot]:g}. {advice}"
            )

    refuse(
        (totals < 0) & (not model.losses),
        "A prize is negative" + (", even with background wealth," if wealth else ""),
        "Use prospect theory (model cpt), set background wealth (wealth) to at least "
        f"{wealth - totals.min():g}, or correct the prizes.",
    )
    if model.noise.needs_positive:
        refuse(
            (totals.sum(axis=2, keepdims=True) == 0) & (probabilities > 0),
            "A lottery pays nothing for sure",
            "Luce's ratio needs positive utilities: add background wealth, or use another noise.",
        )
    totals = np.abs(totals)
    smallest = max(PRIZES[0], totals.max() / WIDEST_PRIZE_RATIO)
    refuse(totals > PRIZES[1], "A prize is too large", LIMITS)
    refuse((totals > 0) & (totals < smallest), "A prize is too small", LIMITS)
