"""Every measure of one subject, and of random choosers on the same budgets."""

import math
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.consistency.cycles import worst_cycle
from choicescope.consistency.houtman_maks import houtman_maks
from choicescope.consistency.relations import judge, per_spending, relations
from choicescope.consistency.subjects import block_cases, choice_counts
from choicescope.data.budgets import BudgetChoices, significant
from choicescope.errors import SettingsError
from choicescope.jobs import Job
from choicescope.orum.sareu import worst_cycles

MEASURES = (
    "warp_violations",
    "sarp_violations",
    "garp_violations",
    "ccei",
    "houtman_maks_low",
    "houtman_maks_high",
    "e",
)
MOST_CHOOSERS = 5_000_000  # in all: about 1 GB
FULL_DRAWS = 300  # with more choices than this, draws fall as their cost rises
SEARCHED = 10  # one random chooser in so many gets the measures that need a search
RANDOM_EFFORT = 50  # and that search has this many times less effort than a subject's


@dataclass(frozen=True, eq=False)
class Measured:
    """One subject. Choices are named by their rows in the data; NaN is 'not measured'."""

    values: Floats  # [measure]
    random: Floats  # [chooser, measure]
    design: bytes  # equal for subjects who faced the same budgets
    cycle: Ints
    sareu_cycle: Ints
    removed: Ints


def has_sareu(choices: BudgetChoices) -> bool:
    return choices.probabilities is not None and choices.goods == 2


def measure_subjects(
    choices: BudgetChoices, draws: int, effort: int, job: Job
) -> dict[int, Measured]:
    """By place in `choices.subjects`, for those with any choice."""
    counts = choice_counts(choices)
    if draws * len(counts) > MOST_CHOOSERS:
        raise SettingsError(
            f"{len(counts):,} subjects with {draws:,} random choosers each are over the limit of "
            f"{MOST_CHOOSERS:,}. Lower draws to {MOST_CHOOSERS // len(counts):,}."
        )
    terms = [choices.prices / choices.income[:, None], choices.tokens]
    if choices.probabilities is not None:
        terms.append(choices.probabilities)
    budgets = significant(np.column_stack(terms))
    # An order that the file's own does not affect, for the draws and the search.
    rows = np.lexsort([*choices.bundles.T, *budgets.T, choices.subject])
    own = np.split(rows[choices.answered[rows]], np.cumsum(counts)[:-1])
    places = np.flatnonzero(counts).tolist()

    def work(place: int) -> Measured:
        rows = own[place]
        values, *witnesses = _own_measures(choices, rows, effort, job)
        random = _random_measures(choices, rows, draws, effort // RANDOM_EFFORT, job)
        return Measured(values, random, budgets[rows].tobytes(), *(rows[at] for at in witnesses))

    return dict(zip(places, job.map(work, places, "Checking each subject"), strict=True))


def _own_measures(
    choices: BudgetChoices, rows: Ints, effort: int, job: Job
) -> tuple[Floats, Ints, Ints, Ints]:
    bundles = choices.bundles[rows][None]
    prices = per_spending(choices.prices[rows], bundles)
    related = relations(prices, bundles, 1.0)
    *verdicts, ccei, (critical,) = judge(prices, bundles, related)
    lowest, removed = houtman_maks(prices, related, effort, job)
    (sareu_cycle,), e = _sareu(choices, rows, bundles)
    cycle: Ints = np.empty(0, dtype=np.int64)
    if critical >= 0:
        cycle = worst_cycle(prices[0], bundles[0], related[0], ccei[0], critical)
    values = np.concatenate([*verdicts, ccei, lowest, removed.sum(axis=1), e])
    return values, cycle, sareu_cycle[sareu_cycle >= 0], np.flatnonzero(removed)


def _random_measures(
    choices: BudgetChoices, rows: Ints, draws: int, effort: int, job: Job
) -> Floats:
    draws = math.ceil(draws * min(1, (FULL_DRAWS / len(rows)) ** 2))
    random = job.random("random choosers", choices.subjects[choices.subject[rows[0]]])
    values = np.full((draws, len(MEASURES)), np.nan)
    step = block_cases(len(rows), choices.goods)
    for start in range(0, draws, step):
        job.check()
        block = values[start : start + step]
        shares = random_shares(random, len(block), choices.tokens[rows], choices.goods)
        bundles = shares * (choices.income[rows, None] / choices.prices[rows])
        prices = per_spending(choices.prices[rows], bundles)
        related = relations(prices, bundles, 1.0)
        block[:, :4] = np.column_stack(judge(prices, bundles, related)[:4])
        if searched := max(0, min(len(block), math.ceil(draws / SEARCHED) - start)):
            lowest, removed = houtman_maks(prices[:searched], related[:searched], effort, job)
            e = _sareu(choices, rows, bundles[:searched])[1]
            block[:searched, 4:] = np.column_stack([lowest, removed.sum(axis=1), e])
    return values


def random_shares(random: np.random.Generator, choosers: int, tokens: Ints, goods: int) -> Floats:
    """[chooser, budget, good]: uniform over each budget, or over the ways to split its tokens."""
    shares: Floats = random.dirichlet(np.ones(goods), (choosers, len(tokens)))
    if (whole := tokens > 0).any():
        shares[:, whole] = random.multinomial(tokens[whole], shares[:, whole]) / tokens[whole, None]
    return shares


def _sareu(choices: BudgetChoices, rows: Ints, bundles: Floats) -> tuple[Ints, Floats]:
    if choices.probabilities is None or not has_sareu(choices):
        return np.empty((len(bundles), 0), dtype=np.int64), np.full(len(bundles), np.nan)
    return worst_cycles(bundles, np.log(choices.prices[rows] / choices.probabilities[rows]))
