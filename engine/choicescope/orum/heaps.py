"""Heaping: some choosers keep to round numbers, and others use every step.

Nobody's habit is known, so the remedy is to read every choice as the nearest round number. That is
what the first kind chose, and what the second would have chosen. It loses power, so users opt in.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.orum.grids import FINEST_GRID, few_strays
from choicescope.orum.rounding import FEWEST_CHOICES
from choicescope.orum.sample import Menus, Sample

ROUND = np.array([1, 2, 2.5, 5])  # times a power of ten
# The share of choices that may be heaped and left alone, at a step of one standard deviation.
# Finer heaps move choices less, so more may be.
SLIGHT = 0.05
# Logs of likelihood ratios. Chance gives the first once in 1,000 times, and the second once in 40.
HEAPED, COARSER = 5.0, 2.0
EXACT = 1e-3  # of a step


@dataclass(frozen=True, eq=False)
class Scale:
    """Amounts that choosers may have had in mind: in each menu, start + position * length."""

    name: str  # with {} for an amount
    amounts: Floats  # for each row, as recorded
    start: Floats
    length: Floats
    unit: Floats | float = 0.0  # to which they were recorded


@dataclass(frozen=True, eq=False)
class Heaps(Generic[Menus]):
    sample: Sample[Menus]  # on the grid of round numbers
    step: str  # in words
    universal: bool  # all but strays keep to them, so they are the grid and no mere habit


def find_heaps(sample: Sample[Menus], scales: Sequence[Scale], meant: Bools) -> Heaps[Menus] | None:
    """`meant` marks choices that are common for a reason of their own, such as equal payouts."""
    if len(sample) < FEWEST_CHOICES:
        return None
    tokens, menu, position = sample.tokens, sample.menu, sample.position
    found = []
    for scale in scales:
        # Where menus differ, their middles are one heap that would pass for several.
        middle = (np.abs(position - 0.5) < 1e-9) & (np.ptp(scale.start + scale.length / 2) > 1e-6)
        rows = (position > 0) & (position < 1) & ~meant & ~middle
        if heaped := _coarsest(scale, tokens, menu[rows], scale.amounts[rows]):
            found.append((*heaped, scale))
    if not found:
        return None
    _, step, scale = max(found, key=lambda heaped: round(heaped[0], 6))
    # An end that is well short of a round number shares the cell of the last one before it.
    sign = np.sign(scale.length)
    first = np.ceil(sign * scale.start / step - 0.25)
    last = np.floor(sign * (scale.start + scale.length) / step + 0.25)
    ends = (sign * step * np.array([first, last]) - scale.start) / scale.length
    finer = (tokens > 0) & (tokens * step <= np.abs(scale.length) * (1 + EXACT))
    ends = np.where(finer | (last <= first), [[0], [1]], ends).T
    tokens = np.where(finer, tokens, np.maximum(last - first, 1).astype(np.int64))
    halfway = _whole(scale.amounts / step - 0.5) & ~finer[menu]
    rounded = _parted(replace(sample, tokens=tokens, ends=ends), halfway, meant)
    on_step = _whole(scale.amounts / step)[(position > 0) & (position < 1) & ~meant]
    return Heaps(
        rounded, scale.name.format(f"{step:g}"), few_strays(int((~on_step).sum()), len(on_step))
    )


def _coarsest(
    scale: Scale, tokens: Ints, menu: Ints, amounts: Floats
) -> tuple[float, float] | None:
    """The evidence for heaps, and their step. It must stand out among the multiples of each finer
    step too, or heaps on the tens would pass for heaps on the twenties."""
    longest = np.abs(scale.length).max()
    finest = np.maximum(scale.unit, np.abs(scale.length) / np.where(tokens > 0, tokens, np.inf))
    steps = np.outer(10 ** (np.floor(np.log10(longest)) + np.arange(-3, 1)), ROUND).ravel()
    steps = steps[(steps >= longest / FINEST_GRID) & (steps < longest / 2)]
    for step in steps[::-1]:
        if (evidence := _evidence(amounts / step, finest[menu] / step)) < HEAPED:
            continue
        for part in steps[(steps < step) & _whole(step / steps)]:
            rows = _whole(amounts / part)
            spacing = np.maximum(finest[menu[rows]], part) / step
            if _evidence(amounts[rows] / step, spacing) < COARSER:
                break
        else:
            return evidence, float(step)
    return None


def _evidence(counts: Floats, spacing: Floats) -> float:
    """That more are whole than if each cell's choices were spread evenly at that spacing.

    The largest heap is left out with its cell: a lone one may be a norm, or a narrow peak.
    """
    whole = _whole(counts)
    if not whole.any():
        return 0.0
    points, times = np.unique(np.round(counts[whole]), return_counts=True)
    weights = 0.5 + 0.5 * np.sign(np.round(np.abs(counts - points[times.argmax()]) - 0.5, 6))
    if not (total := weights.sum()):
        return 0.0
    share = weights @ whole / total
    chance = weights @ spacing.clip(0, 1) / total + SLIGHT * max(counts.std(), 1)
    if share <= chance:
        return 0.0
    rest = (1 - share) * np.log(max(1 - share, 1e-300) / (1 - chance))
    return float(total * (share * np.log(share / chance) + rest))


def _whole(counts: Floats) -> Bools:
    whole: Bools = np.abs(counts - np.round(counts)) < EXACT
    return whole


def _parted(sample: Sample[Menus], halfway: Bools, meant: Bools) -> Sample[Menus]:
    """Choices halfway between two round numbers go up and down in turn, by a hair."""
    first, step = (part[sample.menu] for part in sample.grid)
    counts = (sample.position - first) / step
    # A rounded record may put a choice a little off. Equal payouts must stay equal all the same.
    halfway = halfway & (~meant | (np.abs(counts % 1 - 0.5) < 1e-10))
    halfway &= (counts > 0) & (counts < sample.tokens[sample.menu])
    hair = np.where(np.cumsum(halfway) % 2, -1e-12, 1e-12)
    position = np.where(halfway, first + (np.floor(counts) + 0.5) * step + hair, sample.position)
    by = np.lexsort([sample.steps(sample.menu, position), sample.menu])
    return replace(
        sample, subject=sample.subject[by], position=position[by], chosen=sample.chosen[by]
    )
