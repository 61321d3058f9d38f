"""Every measure of one subject, and of random choosers on the same budgets."""

import math
from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.consistency.cycles import worst_cycle
from choicescope.consistency.houtman_maks import houtman_maks
from choicescope.consistency.relations import judge, per_spending, relations
from choicescope.consistency.subjects import block_cases, choice_counts, odds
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
    choices: BudgetChoices, draws: int, effort: int, across_odds: bool, job: Job
) -> dict[int, Measured]:
    """By place in `choices.subjects`, for those with any choice."""
    counts = choice_counts(choices)
    if draws * len(counts) > MOST_CHOOSERS:
        raise SettingsError(
            f"{len(counts):,} subjects with {draws:,} random choosers each are over the limit of "
            f"{MOST_CHOOSERS:,}. Lower draws to {MOST_CHOOSERS // len(counts):,}."
        )
    chances = odds(choices)
    budgets = np.column_stack(
        [significant(choices.prices / choices.income[:, None]), choices.tokens, chances]
    )
    # An order that the file's own does not affect, for the draws and the search.
    rows = np.lexsort([*choices.bundles.T, *budgets.T, choices.subject])
    own = np.split(rows[choices.answered[rows]], np.cumsum(counts)[:-1])
    places = np.flatnonzero(counts).tolist()

    def work(place: int) -> Measured:
        rows = own[place]
        subject = _Subject(choices, rows, None if across_odds else chances[rows], job)
        values, *witnesses = subject.own_measures(effort)
        random = subject.random_measures(draws, effort // RANDOM_EFFORT)
        return Measured(values, random, budgets[rows].tobytes(), *(rows[at] for at in witnesses))

    return dict(zip(places, job.map(work, places, "Checking each subject"), strict=True))


@dataclass(frozen=True, eq=False)
class _Subject:
    choices: BudgetChoices
    rows: Ints
    groups: Ints | None  # if given, choices are compared only within these
    job: Job

    def own_measures(self, effort: int) -> tuple[Floats, Ints, Ints, Ints]:
        bundles = self.choices.bundles[self.rows][None]
        prices, related = self._reveal(bundles)
        warp, sarp, garp, ccei, (critical,) = judge(prices, bundles, related)
        lowest, removed = houtman_maks(prices, related, effort, self.job)
        (sareu_cycle,), e = self._sareu(bundles)
        cycle: Ints = np.empty(0, dtype=np.int64)
        if critical >= 0:
            cycle = worst_cycle(prices[0], bundles[0], related[0], ccei[0], critical)
        values = np.concatenate([warp, sarp, garp, ccei, lowest, removed.sum(axis=1), e])
        return values, cycle, sareu_cycle[sareu_cycle >= 0], np.flatnonzero(removed)

    def random_measures(self, draws: int, effort: int) -> Floats:
        choices, rows, job = self.choices, self.rows, self.job
        draws = math.ceil(draws * min(1, (FULL_DRAWS / len(rows)) ** 2))
        random = job.random("random choosers", choices.subjects[choices.subject[rows[0]]])
        values = np.full((draws, len(MEASURES)), np.nan)
        step = block_cases(len(rows), choices.goods)
        for start in range(0, draws, step):
            job.check()
            block = values[start : start + step]
            shares = random_shares(random, len(block), choices.tokens[rows], choices.goods)
            bundles = shares * (choices.income[rows, None] / choices.prices[rows])
            prices, related = self._reveal(bundles)
            block[:, :4] = np.column_stack(judge(prices, bundles, related)[:4])
            if searched := max(0, min(len(block), math.ceil(draws / SEARCHED) - start)):
                lowest, removed = houtman_maks(prices[:searched], related[:searched], effort, job)
                e = self._sareu(bundles[:searched])[1]
                block[:searched, 4:] = np.column_stack([lowest, removed.sum(axis=1), e])
        return values

    def _reveal(self, bundles: Floats) -> tuple[Floats, Ints]:
        prices = per_spending(self.choices.prices[self.rows], bundles)
        related = relations(prices, bundles, 1.0)
        if self.groups is not None:
            related *= self.groups[:, None] == self.groups
        return prices, related

    def _sareu(self, bundles: Floats) -> tuple[Ints, Floats]:
        prices, probabilities = self.choices.prices, self.choices.probabilities
        if probabilities is None or not has_sareu(self.choices):
            return np.empty((len(bundles), 0), dtype=np.int64), np.full(len(bundles), np.nan)
        return worst_cycles(bundles, np.log(prices[self.rows] / probabilities[self.rows]))


def random_shares(random: np.random.Generator, choosers: int, tokens: Ints, goods: int) -> Floats:
    """[chooser, budget, good]: uniform over each budget, or over the ways to split its tokens."""
    shares: Floats = random.dirichlet(np.ones(goods), (choosers, len(tokens)))
    if (whole := tokens > 0).any():
        shares[:, whole] = random.multinomial(tokens[whole], shares[:, whole]) / tokens[whole, None]
    return shares
