"""Quasi-random points that some subjects share, and their likelihood there: one matrix product.

One wide lattice covers the population, and serves everyone whose posterior it can resolve. A sharp
or far-out posterior also gets a small lattice of its own, placed by a guess at it.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.lattice import even_normals
from choicescope.estimation.likelihood import block_size
from choicescope.estimation.multinomial import choice_rule
from choicescope.estimation.population import normal_of, points_at
from choicescope.estimation.shapes import Shape, coefficients, powers, products
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.preferences.noise import SURE

GUESS_SHARE = 3 / 4  # of the points, if every chooser needs their own
RESOLVED = 16  # effective points of the population's lattice that make a chooser's own needless
CELLS = 1 << 17  # rows times points in a block that stays in the cache


@dataclass(frozen=True, eq=False)
class Batch:
    """Choosers on one battery. Subjects who made the very same choices are one chooser."""

    battery: Battery
    repeats: Ints  # [pair]
    counts: Floats  # [2, pair, chooser]
    choosers: Ints  # their numbers among all choosers
    copies: Ints  # how many subjects each stands for
    means: Floats  # [chooser, trait]: a guess at the posterior
    covariances: Floats  # [chooser, trait, trait]
    rarity: Floats  # [chooser]: points of the population's lattice for each effective one

    def only(self, kept: Ints | Bools | slice) -> "Batch":
        names = ("choosers", "copies", "means", "covariances", "rarity")
        own = {name: getattr(self, name)[kept] for name in names}
        return replace(self, counts=self.counts[:, :, kept], **own)

    def split(self, most: int) -> list["Batch"]:
        parts = np.array_split(np.arange(len(self.copies)), -(-len(self.copies) // most))
        return [self.only(part) for part in parts]

    def random(self, job: Job, *keys: object) -> np.random.Generator:
        """A stream that the order of the data's rows and subjects cannot change."""
        digest = hashlib.sha256(self.counts.tobytes() + self.battery.pairs.sides.tobytes())
        return job.random(digest.hexdigest(), *keys)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Weights are for the population with the `reference` log density, and tilt to any other.

    The last row of `weights` is a chooser who made no choices, so it is the population itself.
    Dividing by its sum cancels most of the error of integration where choices say little.
    """

    batch: Batch
    traits: Floats  # [trait, point]
    shape: Shape  # of the populations to tilt to
    reference: Floats  # [point]
    crowding: Floats  # [point]: the density of points, over that of one from the wide lattice
    weights: Floats  # [chooser and one more, point], at most 1
    log_scales: Floats  # what each row of weights was divided by
    job: Job

    @property
    def signed_copies(self) -> Floats:
        return np.append(self.batch.copies, -float(self.batch.copies.sum()))

    def _tilts(self, populations: Floats, part: slice) -> Floats:
        """[population, point], each up to a factor that is the same in every part."""
        size = len(self.traits)
        logs = self.shape.log_density(populations @ powers(self.traits[:, part]), size)
        logs -= self.reference[part]
        return np.asarray(np.exp(np.clip(logs, -300, 300, out=logs), out=logs))

    def _parts(self, rows: int) -> Iterator[slice]:
        size = max(256, CELLS // max(rows, len(self.weights)))
        for at in range(0, len(self.reference), size):
            self.job.check()
            yield slice(at, at + size)

    def _totals(self, populations: Floats) -> Floats:
        """[chooser and one more, population]"""
        totals = np.zeros((len(self.weights), len(populations)))
        for part in self._parts(len(populations)):
            totals += self.weights[:, part].astype(float) @ self._tilts(populations, part).T
        return totals

    def logliks(self, populations: Floats) -> Floats:
        """[population]: the marginal log-likelihood of the batch."""
        logs = np.log(self._totals(populations)) + self.log_scales[:, None]
        return np.asarray(self.signed_copies @ logs)

    def slopes(self, population: Floats) -> tuple[float, Floats, Floats]:
        """That log-likelihood, with its gradient and Hessian by one population's coefficients."""
        terms, copies, size = powers(self.traits), self.signed_copies, len(self.traits)
        closeness = population @ terms
        tilt = np.exp(np.clip(self.shape.log_density(closeness, size) - self.reference, -300, 300))
        slope, bend = self.shape.slopes(closeness, size)
        tilted, parts = np.vstack([tilt, terms * (tilt * slope)]), list(self._parts(1))
        sums = np.sum([self.weights[:, at].astype(float) @ tilted[:, at].T for at in parts], axis=0)
        totals, means = sums[:, 0], sums[:, 1:] / sums[:, :1]
        pooled = np.hstack([(copies / totals) @ self.weights[:, at].astype(float) for at in parts])
        hessian = (terms * (tilt * bend * pooled)) @ terms.T - (means.T * copies) @ means
        return float((np.log(totals) + self.log_scales) @ copies), copies @ means, hessian

    def posterior(self, populations: Floats, shares: Floats) -> Floats:
        """[chooser, point]: weights that sum to 1, averaged over populations in those shares."""
        scales, mixed = shares / self._totals(populations)[:-1], self.weights[:-1].astype(float)
        for part in self._parts(len(populations)):
            mixed[:, part] *= scales @ self._tilts(populations, part)
        return mixed

    def learn(self, posterior: Floats) -> Batch:
        """The batch with better guesses. One that few points support only narrows a little."""
        size = len(self.traits)
        moments = np.empty((len(posterior), size + 1, size + 1))
        first, second = products(size)
        moments[:, first, second] = moments[:, second, first] = posterior @ powers(self.traits).T
        means = moments[:, 0, 1:]
        found = moments[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
        doubt = (size / (size + effective(posterior)))[:, None, None]
        covariances = (1 - doubt) * found + doubt * self.batch.covariances / 2
        rarity = np.einsum("ij,ij,j->i", posterior, posterior, self.crowding)
        return replace(self.batch, means=means, covariances=covariances, rarity=rarity)


def effective(weights: Floats) -> Floats:
    """How many equal weights each row is worth. Rows sum to 1."""
    return np.asarray(1 / np.einsum("...j,...j->...", weights, weights))


def scatter(
    model: Model,
    batch: Batch,
    shape: Shape,
    description: Floats,
    count: int,
    job: Job,
    key: object,
    support: float = RESOLVED,
) -> Cloud:
    """About `count` points for the batch, in that population. Each `key` gives fresh ones.

    Choosers who would get fewer than `support` effective points from the wide lattice, or far
    fewer than from a share of their own, get that share.
    """
    mean, factor = normal_of(description)
    choosers, size = batch.means.shape
    (widths, shares), (own_widths, own_shares) = map(
        np.transpose, (shape.cover, shape.subject_cover)
    )
    sharp = np.flatnonzero(count / batch.rarity < max(support, count / choosers / 3))
    # Each further trait multiplies the share of a wide lattice that is wasted.
    widths, own = widths ** min(1, 4 / size) ** 0.5, GUESS_SHARE * count / choosers
    means = np.vstack([*[mean] * len(widths), *[batch.means[sharp]] * len(own_widths)])
    guesses = np.multiply.outer(own_widths, np.linalg.cholesky(batch.covariances[sharp]))
    factors = np.vstack([np.multiply.outer(widths, factor), *guesses])
    wanted = np.append((count - own * len(sharp)) * shares, own * own_shares.repeat(len(sharp)))
    random = batch.random(job, key)
    normals = [even_normals(int(least), size, random) for least in wanted]
    parts = zip(means, factors, normals, strict=True)
    traits = np.hstack([centre[:, None] + root @ part.T for centre, root, part in parts])

    sizes, wide = np.array([len(part) for part in normals]), slice(len(widths))
    mixture, heights = coefficients(means, factors), sizes / np.linalg.det(factors)
    reference = shape.log_density(coefficients(mean, factor) @ powers(traits), size)
    point, rule = points_at(model, batch.battery, traits), choice_rule(batch.battery)
    choices = batch.counts.reshape(-1, choosers).T.astype(float)
    logs, crowding = np.empty((choosers + 1, sizes.sum()), np.float32), np.empty(sizes.sum())
    for part in blocks(batch.battery, traits.shape[1]):
        job.check()
        odds = np.clip(model.odds(batch.battery, point[:, part]), -SURE, SURE)
        bells = np.exp(np.maximum(mixture @ powers(traits[:, part]), -100))
        density = heights @ bells
        crowding[part] = sizes[wide].sum() * density / (heights[wide] @ bells[wide])
        logs[-1, part] = unchosen = reference[part] - np.log(density)
        logs[:-1, part] = choices @ rule.log_chances(odds.T).T + unchosen
    log_scales = logs.max(axis=1)
    logs -= log_scales[:, None]
    felt = logs > -80  # any floor would come to count, under a much wider population
    weights = np.exp(np.maximum(logs, -80, out=logs), out=logs)
    weights *= felt
    return Cloud(batch, traits, shape, reference, crowding, weights, log_scales.astype(float), job)


def blocks(battery: Battery, count: int) -> list[slice]:
    """Parts of `count` points whose arrays stay in the cache."""
    size = min(block_size(battery), 1024)
    return [slice(at, at + size) for at in range(0, count, size)]
