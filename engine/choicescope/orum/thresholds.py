"""The CRRA type at which one lottery overtakes another.

The second's lead in expected utility is the integral of (F1 - F2)(x) x^-t, so it has at most as
many roots as F1 - F2 has changes of sign. At t ≥ 1 a prize of 0 has infinite disutility. The
limit as wealth goes to 0 is used, in which the lower chance of nothing wins.
"""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Bools, Floats
from choicescope.jobs import Job

LOG_OF_NOTHING = -1e9
REACH = 16.0  # roots are sought for asinh(t) within ± this
GRID = np.sinh(np.linspace(-REACH, REACH, 3201))
EQUAL_CHANCES = 1e-9


@dataclass(frozen=True, eq=False)
class Thresholds:
    """An entry a pair. Types above its cut pick the high option, and those below the other.

    Where all types agree, the cut is infinite, and the high option is the one with less variance.
    """

    cut: Floats  # NaN if the pair has no order: the lotteries are the same, or it has two roots
    second_high: Bools
    roots: Floats  # [pair, 2]: the first two, where there are several; else NaN


def crra_thresholds(prizes: Floats, chances: Floats, job: Job) -> Thresholds:
    """From [pair, side, slot] arrays, with no negative prize."""
    signed = (chances * np.array([1, -1])[:, None]).reshape(len(prizes), -1)
    amounts = prizes.reshape(len(prizes), -1)
    order = np.argsort(amounts, axis=1)
    amounts = np.take_along_axis(amounts, order, axis=1)
    lead = np.cumsum(np.take_along_axis(signed, order, axis=1), axis=1)[:, :-1]
    lead[(np.diff(amounts) == 0) | (np.abs(lead) < EQUAL_CHANCES)] = 0
    logs = np.log(amounts, out=np.full(amounts.shape, LOG_OF_NOTHING), where=amounts > 0)

    signs, steps = np.sign(lead), np.arange(lead.shape[1])
    so_far = np.take_along_axis(signs, np.maximum.accumulate(steps * (signs != 0), axis=1), axis=1)
    changes = (so_far[:, 1:] * so_far[:, :-1] < 0).sum(axis=1)
    # The highest types look only at the worst prizes.
    at_top = signs[np.arange(len(signs)), (signs != 0).argmax(axis=1)]

    def root(pairs: Bools | list[int], low: Floats, high: Floats, above: Floats) -> Floats:
        low, high, own = np.arcsinh(low), np.arcsinh(high), (lead[pairs], logs[pairs])
        for _ in range(52):
            job.check()
            middle = (low + high) / 2
            past = _lead(*own, np.sinh(middle)[:, None])[:, 0] * above > 0
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        return np.asarray(np.round(np.sinh((low + high) / 2), 11) + 0.0)

    roots = np.full((len(lead), 2), np.nan)
    for pair in np.flatnonzero(changes > 1).tolist():
        job.check()
        better = _lead(lead[[pair]], logs[[pair]], GRID[None])[0] > 0
        turns = np.flatnonzero(better[1:] != better[:-1])
        changes[pair] = len(turns)
        if len(turns) > 1:
            turns = turns[:2]
            roots[pair] = root([pair] * 2, GRID[turns], GRID[turns + 1], better[turns + 1] - 0.5)

    means = (prizes * chances).sum(axis=2, keepdims=True)
    first, second = (chances * (prizes - means) ** 2).sum(axis=2).T
    safer = np.where(np.isclose(first, second, rtol=1e-9, atol=0), at_top < 0, second < first)
    once = changes == 1
    second_high = np.where(once, at_top > 0, safer)
    cut = np.where(second_high == (at_top > 0), -np.inf, np.inf)
    ends = (np.full(once.sum(), GRID[end]) for end in (0, -1))
    cut[once] = root(once, next(ends), next(ends), at_top[once])
    cut[(changes > 1) | (at_top == 0)] = np.nan
    return Thresholds(cut, second_high, roots)


def _lead(lead: Floats, logs: Floats, types: Floats) -> Floats:
    """[pair, type]: the second lottery's lead in expected utility, up to a positive factor."""
    power = (1 - types)[..., None]
    power = np.where(power == 0, 1e-18, power)
    low, high, used = logs[:, None, :-1], logs[:, None, 1:], lead[:, None] != 0
    peak = np.where(used, np.where(power > 0, high, low) * power, -np.inf)
    scale = np.exp(peak - peak.max(axis=2, keepdims=True))
    return np.asarray((lead[:, None] * scale * -np.expm1(np.abs(power) * (low - high))).sum(axis=2))
