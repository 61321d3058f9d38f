"""Step 6: whether types have one distribution in all menus, by Anderson-Darling and DTS.

Menus round choices differently, and that alone must not tell them apart. So a rounded choice is
spread over its range of types as the merged distribution is, and a permuted choice is rounded
again by the menu that it moves to.
"""

from dataclasses import dataclass

import numpy as np

from choicescope.arrays import Floats, Ints, kernel
from choicescope.data.budgets import significant
from choicescope.jobs import Job
from choicescope.orum.domains import Domain
from choicescope.orum.pooling import pool
from choicescope.orum.resampling import Verdict, at_least, in_blocks, p_values, signs
from choicescope.orum.sample import Inapplicable, Sample

CUTS = 128  # the most types at which menus are compared
LEVELS = 1024  # ranges of types are placed to within one part in this many of the distribution
TAIL_CHOICES = 3
LOG_POWERS = (-4.0, 4.0)  # the range searched for log(1 - alpha)
FEW_TOKENS = 20
CLEARLY_WORSE = 2  # about the 5% point of Anderson-Darling for two menus


@dataclass(frozen=True, eq=False)
class Equality:
    """Arrays are [statistic, pair], with Anderson-Darling first and DTS second."""

    anderson_darling: Verdict
    dts: Verdict
    menus: Ints  # [2, pair]
    statistics: Floats
    p_values: Floats
    adjusted: Floats  # for the number of pairs, by the largest statistic of each draw


def equality_test(sample: Sample[Domain], alpha: float, draws: int, job: Job) -> Equality:
    """Independent samples are permuted. In a panel, whole subjects' signs are flipped, which
    allows any dependence between menus."""
    ruler = _Ruler(sample, alpha)
    observed = ruler.observed()
    overall = ruler.overall(observed)
    size = len(sample) + 4 * observed.size

    def reached(random: np.random.Generator, count: int) -> Ints:
        simulated = ruler.simulated(random, count)
        largest = (simulated / ruler.scales).max(axis=2, keepdims=True)
        counts = [
            at_least(ruler.overall(simulated), overall)[:, None],
            at_least(simulated, observed),
            at_least(largest, observed / ruler.scales),
        ]
        return np.hstack(counts).astype(np.int32)

    pairs = observed.shape[1]
    none = np.zeros((2, 1 + 2 * pairs), dtype=np.int32)
    p = p_values(sum(in_blocks(reached, draws, size, job, "Comparing menus"), none), draws)
    first, second = (Verdict(float(overall[at]), float(p[at, 0])) for at in range(2))
    return Equality(first, second, ruler.pairs, observed, p[:, 1 : 1 + pairs], p[:, 1 + pairs :])


def closest_alpha(sample: Sample[Domain], guesses: list[float], job: Job) -> float:
    """The curvature at which menus differ least.

    Testing there errs on the model's side, and assumes nothing of the distribution of types.
    """
    distances: dict[float, float] = {}

    def best_of(log_powers: Floats) -> float:
        for log_power in map(float, np.clip(log_powers, *LOG_POWERS)):
            job.check()
            if log_power not in distances:
                distances[log_power] = _distance(sample, 1 - np.exp(log_power))
        return min(distances, key=distances.__getitem__)

    # With few tokens the distance has many dips, and a wide scan can step over the deepest.
    coarse = ((sample.tokens > 0) & (sample.tokens < FEW_TOKENS)).any()
    scan = np.linspace(*LOG_POWERS, 33 if coarse else 9)
    best = best_of(np.r_[np.log1p(-np.array(guesses)), scan])
    for halvings in range(1, 11):
        best = best_of(best + np.array([-1, 1]) / 2**halvings)
    return float(1 - np.exp(best))


def stands_out(sample: Sample[Domain], alpha: float) -> bool:
    """Whether menus differ clearly more at both ends of the search. If not, the closest alpha
    serves the test, but estimates nothing."""
    at_ends = min(_distance(sample, 1 - np.exp(end)) for end in LOG_POWERS)
    return at_ends > _distance(sample, alpha) + CLEARLY_WORSE


def _distance(sample: Sample[Domain], alpha: float) -> float:
    ruler = _Ruler(sample, alpha)
    return float(ruler.overall(ruler.observed())[0])


class _Ruler:
    """Measures the distances between menus. Types are known by their level in the merged CDF."""

    def __init__(self, sample: Sample[Domain], alpha: float) -> None:
        def ranges(menu: Ints, position: Floats) -> list[Floats]:
            return [significant(end) for end in sample.type_range(menu, position, alpha)]

        rows, run = sample.distinct
        low, high = ranges(sample.menu[rows], sample.position[rows])
        if not np.isfinite(np.r_[low, high]).any():
            raise Inapplicable("no choice has a finite type")
        merged = pool(low, high, np.bincount(run))
        rising = (np.diff(merged.shares, prepend=0) > 1e-9) & (merged.shares < 1 - 1e-9)
        cuts = np.flatnonzero(rising)
        # Where all ranges share a type, the only cuts are what the pooling has yet to empty.
        if not len(cuts) or ((low < high.min()) | (high == high.min())).all():
            raise Inapplicable("all choices could come from one type")
        if len(cuts) > CUTS:
            wanted = np.searchsorted(merged.shares[cuts], np.arange(1, CUTS + 1) / (CUTS + 1))
            cuts = cuts[np.unique(np.minimum(wanted, len(cuts) - 1))]
        types, self.shares = merged.bounds[cuts], merged.shares[cuts]
        rounded = sample.tokens.any() or sample.unit.any()
        levels = np.unique(np.r_[self.shares, np.linspace(0, 1, 1 + (LEVELS if rounded else 1))])

        self.last = np.searchsorted(levels, merged(high))[run]
        self.first = np.minimum(np.searchsorted(levels, merged(low))[run] + 1, self.last)

        # A menu's CDF is known only at the ends of its cells. Between them it is interpolated.
        menu, cut = np.indices((len(sample.sizes), len(cuts)))
        low, high = ranges(menu, sample.domain.positions(menu, types[cut], alpha))
        self.left, self.right = (
            np.searchsorted(levels, np.where(low == high, self.shares, merged(end)))
            for end in (low, high)
        )
        width = np.maximum(levels[self.right] - levels[self.left], 1e-300)
        self.along = np.clip((self.shares - levels[self.left]) / width, 0, 1)

        variance = self.shares * (1 - self.shares)
        self.by_mass = np.diff(self.shares, prepend=0) / variance
        self.by_gap = np.diff(types, append=merged.bounds[-1]) / np.sqrt(variance)
        if sample.panel and sample.tokens.any():
            # DTS stresses the upper tail. A coarse menu's curve there is the merged one, and sign
            # flips would take a finer menu's chance lack of any choice for a difference.
            self.by_gap *= (1 - self.shares) * sample.sizes.min() >= TAIL_CHOICES
        self.sample, self.levels = sample, len(levels)
        self.pairs = np.array(np.triu_indices(len(sample.sizes), 1))
        sizes = sample.sizes[self.pairs]
        self.factors = np.array([sizes.sum(axis=0) ** 2 / 2, np.sqrt(sizes.sum(axis=0) / 2)])
        # Pairs are made comparable by their sizes alone. A scale taken from the draws would
        # magnify a coarse menu's tiny, one-sided departures in the tails.
        self.scales = self.factors * (1 / sizes).sum(axis=0) ** np.array([[1], [0.5]])
        # Anderson-Darling's k-sample statistic is this weighted sum. DTS takes the mean.
        k_sample = sizes.prod(axis=0) / len(sample) / self.factors[0]
        self.weights = np.array([k_sample, np.full_like(k_sample, 1 / len(k_sample))])

    def observed(self) -> Floats:
        distances: Floats = self._measure(self.last[None], np.ones((1, self.sample.clusters)))[0]
        return distances

    def simulated(self, random: np.random.Generator, count: int) -> Floats:
        if self.sample.panel:
            return self._measure(self.last[None], signs(random, count, self.sample.clusters))
        places = random.integers(self.first, self.last + 1)
        shuffled = np.array([random.permutation(places) for _ in range(count)])
        return self._measure(shuffled, np.ones((1, len(places))))

    def overall(self, distances: Floats) -> Floats:
        total: Floats = (distances * self.weights).sum(axis=-1)
        return total

    def _measure(self, places: Ints, flips: Floats) -> Floats:
        """[draw, statistic, pair]."""
        sample = self.sample
        rows = (places, flips, sample.cluster, sample.sizes)
        curves = _curves(*rows, self.levels, self.left, self.right, self.along, self.shares)
        return np.asarray(_distances(curves, self.by_mass, self.by_gap) * self.factors)


@kernel
def _curves(
    places: Ints,
    flips: Floats,
    cluster: Ints,
    sizes: Ints,
    levels: int,
    left: Ints,
    right: Ints,
    along: Floats,
    shares: Floats,
) -> Floats:
    """[menu, cut, draw]: each menu's CDF less the merged one. A single draw's input serves all."""
    draws = max(len(places), len(flips))
    curves, below = np.empty((len(sizes), len(shares), draws)), np.empty(levels)
    start = 0
    for menu, size in enumerate(sizes):
        for draw in range(draws):
            place, flip = places[draw % len(places)], flips[draw % len(flips)]
            below[:] = 0.0
            for row in range(start, start + size):
                below[place[row]] += flip[cluster[row]]
            for level in range(1, levels):
                below[level] += below[level - 1]
            for cut in range(len(shares)):
                low, high = below[left[menu, cut]], below[right[menu, cut]]
                count = low + along[menu, cut] * (high - low)
                curves[menu, cut, draw] = (count - shares[cut] * below[-1]) / size
        start += size
    return curves


@kernel
def _distances(curves: Floats, by_mass: Floats, by_gap: Floats) -> Floats:
    menus, cuts, draws = curves.shape
    distances = np.empty((draws, 2, menus * (menus - 1) // 2))
    squares, areas = np.empty(draws), np.empty(draws)
    pair = 0
    for first in range(menus):
        for second in range(first + 1, menus):
            squares[:], areas[:] = 0.0, 0.0
            for cut in range(cuts):
                mass, gap = by_mass[cut], by_gap[cut]
                for draw in range(draws):
                    apart = abs(curves[first, cut, draw] - curves[second, cut, draw])
                    squares[draw] += mass * apart * apart
                    areas[draw] += gap * apart
            distances[:, 0, pair], distances[:, 1, pair] = squares, areas
            pair += 1
    return distances
