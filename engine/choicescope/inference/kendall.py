"""Kendall's rank correlation. scipy.stats has it too, but takes longer to import than a fit."""

import math
from typing import NamedTuple

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.inference import LEAST_P

MOST_EXACT = 33  # observations for which an untied sample's p-value is exact


class Correlation(NamedTuple):
    tau: float
    p_value: float
    agreement: float  # the share of untied pairs that both variables put in the same order


def kendall(x: Floats, y: Floats) -> Correlation:
    """Tau-b and its two-sided p-value; NaN if either variable is constant."""
    n = len(x)
    (x_rank, x_ties), (y_rank, y_ties) = _ranks(x), _ranks(y)
    if min(len(x_ties), len(y_ties)) < 2:
        return Correlation(math.nan, math.nan, math.nan)
    joint = np.sort(x_rank * n + y_rank)
    pairs = n * (n - 1) / 2
    x_tied, y_tied, both_tied = (float(t @ (t - 1)) / 2 for t in (x_ties, y_ties, _ranks(joint)[1]))
    untied, discordant = pairs - x_tied - y_tied + both_tied, _inversions(joint % n)
    score = untied - 2 * discordant

    if untied == pairs and n <= MOST_EXACT:
        chances = np.ones(1)  # of each number of discordant pairs, in a random order
        for size in range(2, n + 1):
            chances = np.convolve(chances, np.full(size, 1 / size))
        p_value = 2 * chances[: min(discordant, int(pairs) - discordant) + 1].sum()
    else:
        ties = (x_ties, y_ties)
        spread = 2 * pairs * (2 * n + 5) - sum(t @ ((t - 1) * (2 * t + 5)) for t in ties)
        triples = math.prod(t @ ((t - 1) * (t - 2)) for t in ties)
        variance = spread / 18 + x_tied * y_tied / pairs + triples / (18 * pairs * (n - 2))
        p_value = math.erfc(abs(score) / math.sqrt(2 * variance))
    return Correlation(
        score / math.sqrt((pairs - x_tied) * (pairs - y_tied)),
        min(max(float(p_value), LEAST_P), 1.0),
        1 - discordant / untied,
    )


def _ranks(values: Floats | Ints) -> tuple[Ints, Floats]:
    """Each value's place among the distinct ones, and how often each of those occurs."""
    _, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ranks, counts.astype(float)


def _inversions(ranks: Ints) -> int:
    """Pairs in falling order, counted as a merge sort would: between the halves of each block."""
    n, places, total = len(ranks), np.arange(len(ranks)), 0
    for level in range((n - 1).bit_length()):
        block, late = places >> (level + 1), (places >> level) & 1 == 1
        keys = block * n + ranks
        not_above = np.searchsorted(np.sort(keys[~late]), keys[late], side="right")
        total += int((((block[late] + 1) << level) - not_above).sum())
    return total
