"""Draws in blocks, and the p-values that they give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.jobs import Job

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class Verdict:
    """A test's outcome. The p-value is NaN without draws."""

    statistic: float
    p_value: float


def in_blocks(
    work: Callable[[np.random.Generator, int], Outcome], draws: int, size: int, job: Job, stage: str
) -> list[Outcome]:
    """Call `work(random, count)` until `draws` are made. One draw holds about `size` numbers."""
    block = int(np.clip(2_000_000 // size, 4, 64))
    return job.map(
        lambda first: work(job.random("orum", stage, first), min(block, draws - first)),
        range(0, draws, block),
        stage,
    )


def at_least(simulated: Floats, observed: Floats | float) -> Ints:
    """How many draws, along the first axis, reach the observed value. Ties count."""
    count: Ints = (simulated >= observed - 1e-9 * np.abs(observed) - 1e-12).sum(axis=0)
    return count


def p_values(reached: Ints | int, draws: int) -> Floats:
    """The data count as one more draw, so that a p-value is never 0."""
    return np.asarray((1 + reached) / (1 + draws) * (1 if draws else np.nan))


def resampled(random: np.random.Generator, clusters: int) -> Ints:
    """How often each cluster turns up in one bootstrap sample."""
    return np.bincount(random.integers(clusters, size=clusters), minlength=clusters)


def signs(random: np.random.Generator, draws: int, clusters: int) -> Floats:
    return random.integers(2, size=(draws, clusters)) * 2.0 - 1
