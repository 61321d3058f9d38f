"""The axioms for choices on a line and from discrete menus."""

from dataclasses import replace
from typing import ClassVar, cast

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.jobs import Job
from choicescope.orum.axioms import Axiom, Quantiles
from choicescope.orum.domains import TIE, Discrete, Interval
from choicescope.orum.properties import Checker, Property, monotone_claims
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.shares import MOST_CELLS, Shares

POINTS = 19  # of the line, at which menus are compared besides their ends
ALL_ENDS_UP_TO = 20  # menus


class SinglePeak(Axiom):
    """An interior choice is the peak, and a corner bounds it. One peak must suit all menus."""

    name: ClassVar[str] = "Single-Peakedness"

    def choices(self, sample: Sample[Interval], rows: Ints) -> Floats:
        return np.asarray(sample.chosen[rows, 0])

    def weights(self, domain: Interval, choices: Floats) -> Floats:
        """Any point further from a menu's peak than its choice, on that side, is worse."""
        step = choices - choices[:, None]
        worse = np.where(
            step > 0, (choices < domain.high)[:, None], (choices > domain.low)[:, None]
        )
        return np.where(worse & (step != 0), 0.0, np.inf)

    def worst(self, domain: Interval, choices: Floats) -> tuple[Ints, Floats]:
        at_least = np.where(choices > domain.low, choices, -np.inf)
        at_most = np.where(choices < domain.high, choices, np.inf)
        gap = np.maximum(at_least.max(axis=1) - at_most.min(axis=1), 0)
        pairs = np.column_stack([at_most.argmin(axis=1), at_least.argmax(axis=1)])
        return np.where(gap[:, None] > 0, pairs, -1), gap

    def test(self, sample: Sample[Interval], draws: int, job: Job) -> Verdict:
        """The axiom asks for one rising distribution of peaks, which is Monotonicity."""
        if len(sample.sizes) < 2:
            raise Inapplicable("there is only one menu, whose choices cannot conflict")
        shares = Shares(_in_bins(sample))
        return shares.test(monotone_claims(shares), f"Quantile {self.name}", draws, job)

    def wording(self, panel: bool) -> str:
        return (
            "the largest z by which one menu's cumulative share exceeds another's at a point no "
            "lower, against random flips of signs" + " by subject" * panel
        )


def _in_bins(sample: Sample[Interval]) -> Sample[Discrete]:
    """Each menu cut at its ends, and at points that all menus share."""
    domain, menus = sample.domain, len(sample.sizes)
    slack = TIE * (domain.high.max() - domain.low.min())
    # A choice at the upper end may come from a peak just there, so that cut lies a hair before.
    ends = np.column_stack([domain.low, domain.high - 100 * slack])
    count = min(POINTS, MOST_CELLS // menus - 3)
    points = np.quantile(sample.chosen, np.arange(1, count + 1) / (count + 1), method="lower")
    points = np.r_[points, ends.ravel() if menus <= ALL_ENDS_UP_TO else []]
    highest = sample.type_range(sample.menu, sample.position)[1]
    cuts, place = np.full((menus, len(points) + 4), np.inf), np.empty(len(sample), np.intp)
    cuts[:, 0] = -np.inf
    for menu, (low, high) in enumerate(ends):
        own = np.unique(np.r_[low, points[(low < points) & (points < high)], high])
        if sample.tokens[menu]:  # a cut can lie only between two steps
            same = np.full(len(own), menu)
            own = np.unique(sample.type_range(same, domain.positions(same, own))[1])
            own = own[np.isfinite(own)]
        rows = slice(sample.starts[menu], sample.starts[menu] + sample.sizes[menu])
        cuts[menu, 1 : len(own) + 1], place[rows] = own, np.searchsorted(own + slack, highest[rows])
    offered = np.where(cuts[:, :-1] < np.inf, 0, -1)
    binned = Discrete(offered, offered.astype(str), cuts)
    tokens = binned.sizes - 1
    position = place / tokens[sample.menu]
    return replace(
        cast("Sample[Discrete]", sample), domain=binned, tokens=tokens, position=position
    )


class Acyclicity(Axiom):
    """A choice is better than the rest of its menu. A cycle's severity is the share of quantiles
    at which it is there."""

    name: ClassVar[str] = "Acyclicity"

    def quantiles(self, sample: Sample[Discrete]) -> tuple[Ints, Ints]:
        shares = Shares(sample)
        menu, place = (part[shares.counts > 0] for part in shares.cells)
        values, first = np.unique(shares.below(menu, place + 1), return_index=True)
        halves = np.rint(2 * sample.totals[menu[first]]).astype(np.int64)
        return np.rint(values * halves).astype(np.int64), halves

    def choices(self, sample: Sample[Discrete], rows: Ints) -> Floats:
        """[..., 3]: the place, and the quantiles between which it is picked."""
        shares, menu = Shares(sample), sample.menu[rows]
        place = sample.domain.places(menu, sample.position[rows])
        return np.stack([place, shares.below(menu, place), shares.below(menu, place + 1)], axis=-1)

    def weights(self, domain: Discrete, choices: Floats) -> Floats:
        return np.where(_beats(domain, choices), 0.0, np.inf)

    def worst(self, domain: Discrete, choices: Floats) -> tuple[Ints, Floats]:
        cycles, severity = np.full((len(choices), len(domain.cuts) + 1), -1), np.zeros(len(choices))
        for case, own in enumerate(choices):
            _, low, high = own.T
            lasting = np.minimum.outer(high, high) - np.maximum.outer(low, low)
            if cycle := _shortest_cycle(_beats(domain, own), lasting):
                cycles[case, : len(cycle)] = cycle
                severity[case] = high[cycle].min() - low[cycle].max()
        return cycles, severity

    def test(self, sample: Sample[Discrete], draws: int, job: Job) -> Verdict:
        found = self.judge(Checker(Shares(sample), draws, job), self.check(sample, job))
        if not found.test:
            raise Inapplicable(found.witness)
        return found.test

    def cases_at_once(self, menus: int) -> int:
        return max(1, 200_000 // menus**2)

    def wording(self, panel: bool) -> str:
        return (
            "the largest z by which the menus' shares imply a cycle, against random flips of signs"
            + " by subject" * panel
        )

    def judge(self, checker: Checker, found: Quantiles) -> Property:
        sample, longer = checker.shares.sample, (found.cycles >= 0).sum(axis=1) > 2
        choices = self.choices(
            sample, sample.quantile_rows(found.above[longer], found.below[longer])
        )
        cycles = [
            (cycle[cycle >= 0], own[cycle[cycle >= 0], 0].astype(np.intp))
            for cycle, own in zip(found.cycles[longer], choices, strict=True)
        ]
        return checker.acyclicity(cycles)


def _beats(domain: Discrete, choices: Floats) -> Bools:
    """[j, k]: menu j offered k's choice, and another was picked."""
    picked = domain.offered[np.arange(len(choices)), choices[:, 0].astype(np.intp)]
    distinct, which = np.unique(picked, return_inverse=True)
    menu, place = np.nonzero(np.isin(domain.offered, distinct))
    has = np.zeros((len(picked), len(distinct)), dtype=bool)
    has[menu, np.searchsorted(distinct, domain.offered[menu, place])] = True
    return np.asarray(has[:, which] & (picked[:, None] != picked))


def _shortest_cycle(edges: Bools, lasting: Floats) -> list[int]:
    """Of pairs, the one that lasts longest."""
    from scipy.sparse import csgraph, csr_array

    if (both := edges & edges.T).any():
        return list(divmod(int(np.where(both, lasting, -1).argmax()), len(edges)))
    graph = csr_array(edges)
    if csgraph.connected_components(graph, connection="strong")[0] == len(edges):
        return []
    steps, before = csgraph.shortest_path(graph, "D", unweighted=True, return_predecessors=True)
    first, last = divmod(int(np.where(edges.T, steps, np.inf).argmin()), len(edges))
    cycle = [last]
    while cycle[-1] != first:
        cycle.append(int(before[first, cycle[-1]]))
    return cycle[::-1]
