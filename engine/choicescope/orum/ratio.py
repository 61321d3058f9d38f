"""The likelihood-ratio test of a fit to discrete menus, against each menu's own frequencies.

Chi-squared tables fail where a subject makes several choices, or an alternative is rare. So
subjects are resampled, each choice is moved to what the fitted model picks at the same rank in its
menu, and the model is fitted again. For independent choices, that is the parametric bootstrap.
"""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from choicescope.arrays import Floats
from choicescope.jobs import Job
from choicescope.orum.domains import Discrete
from choicescope.orum.fit import Fit
from choicescope.orum.likelihood import Cells
from choicescope.orum.resampling import Verdict, at_least, in_blocks, p_values, resampled
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.shares import Shares

FEWEST_A_MENU = 3


@dataclass(frozen=True, eq=False)
class Ratio(Verdict):
    freedom: int


def fitted_shares(fit: Fit, sample: Sample[Discrete]) -> Floats:
    """[menu, place]: the model's chance of each alternative."""
    cuts, (tau, sigma, _, tremble) = sample.domain.cuts, fit.values
    anywhere = (sample.domain.offered >= 0) / sample.domain.sizes[:, None]
    return np.asarray(
        (1 - tremble) * np.diff(fit.shape.cdf((cuts - tau) / sigma)) + tremble * anywhere
    )


def ratio_test(fit: Fit, draws: int, job: Job) -> Ratio:
    sample = cast("Sample[Discrete]", fit.model.sample)
    if np.median(sample.totals[sample.menu]) < FEWEST_A_MENU:
        raise Inapplicable("too few choices share a menu for frequencies to be compared")
    shares, cuts = Shares(sample), sample.domain.cuts
    menu, place = shares.cells
    possible = fit.model.likelihood.trembling | (cuts[menu, place] < cuts[menu, place + 1])
    freedom = int(possible.sum()) - len(cuts) - len(fit.estimates)
    if freedom < 1:
        raise Inapplicable("the model has as many parameters as the menus have free shares")
    cells = Cells.of(sample, menu[possible], (place / sample.tokens[menu])[possible])
    model = replace(fit.model, likelihood=replace(fit.model.likelihood, cells=cells))

    def statistic(counts: Floats, loglik: Floats) -> Floats:
        totals = np.add.reduceat(counts, shares.first[:-1], axis=1)[:, menu]
        own = counts * np.log(np.where(counts > 0, counts, 1) / np.where(totals > 0, totals, 1))
        return np.asarray(np.maximum(2 * (own.sum(axis=1) - loglik), 0))

    # [made, place]: where in its menu the model puts the ranks of each alternative that was chosen.
    made = np.flatnonzero(shares.counts)
    tops = np.pad(fitted_shares(fit, sample).cumsum(axis=1), ((0, 0), (1, 0)))[menu[made]]
    low, high = (shares.below(menu[made], place[made] + step)[:, None] for step in (0, 1))
    moves = np.diff(np.clip(tops, low, high))
    moves /= moves.sum(axis=1, keepdims=True)
    source, to = np.nonzero(moves)
    target = shares.first[menu[made[source]]] + to
    observed = float(statistic(shares.counts[None], np.array([fit.loglik]))[0])

    def draw(random: np.random.Generator) -> Floats:
        times = resampled(random, sample.clusters)[sample.cluster]
        counts = np.bincount(shares.cell, times * sample.weights)[made]
        whole = np.ceil(counts).astype(np.int64)
        moved = random.multinomial(whole, moves) * (counts / np.maximum(whole, 1))[:, None]
        return np.asarray(np.bincount(target, moved[source, to], len(menu)))

    def reached(random: np.random.Generator, count: int) -> int:
        counts = np.array([draw(random) for _ in range(count)])
        start = np.repeat(fit.point[:, None], count, axis=1)
        refits = model.climb(start, counts[:, possible], 1e-4, job)
        return int(at_least(statistic(counts, refits.value), observed))

    stage = f"Testing the {fit.shape.name} model"
    total = sum(in_blocks(reached, draws, len(sample), job, stage))
    return Ratio(observed, float(p_values(total, draws)), freedom)
