"""Quasi-random points that some subjects share, and their likelihood there: one matrix product.

The points come from a mixture: the population, and a guess at each subject's posterior. Vague
posteriors overlap, so each uses everyone's points, and a sharp one still has its own.
"""

import hashlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.likelihood import block_size
from choicescope.estimation.multinomial import choice_rule
from choicescope.estimation.population import normal_of, points_at
from choicescope.estimation.shapes import Shape, coefficients, powers, products
from choicescope.jobs import Job
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope.preferences.noise import SURE

GUESS_SHARE = 3 / 4  # of the points; the rest come from the population
BITS = 30
DRAWS_AT_ONCE = 32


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

    def only(self, kept: Ints | Bools | slice) -> "Batch":
        names = ("choosers", "copies", "means", "covariances")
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
    weights: Floats  # [chooser and one more, point], at most 1
    log_scales: Floats  # what each row of weights was divided by

    @property
    def signed_copies(self) -> Floats:
        return np.append(self.batch.copies, -float(self.batch.copies.sum()))

    def tilts(self, closeness: Floats) -> Floats:
        """[population, point], each up to a factor."""
        logs = self.shape.log_density(closeness, len(self.traits)) - self.reference
        logs -= logs.max(axis=1, keepdims=True)
        return np.asarray(np.exp(np.maximum(logs, -500, out=logs), out=logs))

    def logliks(self, populations: Floats) -> Floats:
        """[population]: the marginal log-likelihood of the batch."""
        weights, terms = self.weights.astype(float), powers(self.traits)
        sums = np.vstack([self.tilts(part @ terms) @ weights.T for part in _parts(populations)])
        return np.asarray((np.log(sums) + self.log_scales) @ self.signed_copies)

    def slopes(self, population: Floats) -> tuple[float, Floats, Floats]:
        """That log-likelihood, with its gradient and Hessian by one population's coefficients."""
        weights, terms, copies = self.weights.astype(float), powers(self.traits), self.signed_copies
        closeness = population @ terms
        [tilt], (slope, bend) = (
            self.tilts(closeness[None]),
            self.shape.slopes(closeness, len(self.traits)),
        )
        totals = weights @ tilt
        means = weights @ (terms * (tilt * slope)).T / totals[:, None]
        curved = terms * (tilt * bend * ((copies / totals) @ weights))
        hessian = curved @ terms.T - (means.T * copies) @ means
        return float((np.log(totals) + self.log_scales) @ copies), copies @ means, hessian

    def posterior(self, populations: Floats, shares: Floats) -> Floats:
        """[chooser, point]: weights that sum to 1, averaged over populations in those shares."""
        weights, terms = self.weights[:-1].astype(float), powers(self.traits)
        mixed = np.zeros_like(weights)
        for part, own in zip(_parts(populations), _parts(shares), strict=True):
            tilts = self.tilts(part @ terms)
            mixed += (own / (weights @ tilts.T)) @ tilts
        mixed *= weights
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
        return replace(self.batch, means=means, covariances=covariances)


def effective(weights: Floats) -> Floats:
    """How many equal weights each row is worth. Rows sum to 1."""
    return np.asarray(1 / np.einsum("...j,...j->...", weights, weights))


def _parts(populations: Floats) -> Iterator[Floats]:
    for at in range(0, len(populations), DRAWS_AT_ONCE):
        yield populations[at : at + DRAWS_AT_ONCE]


def scatter(
    model: Model, batch: Batch, shape: Shape, description: Floats, count: int, job: Job, key: object
) -> Cloud:
    """About `count` points for the batch, in that population. Each `key` gives fresh ones."""
    mean, factor = normal_of(description)
    choosers, size = batch.means.shape
    (widths, shares), (own_widths, own_shares) = map(
        np.transpose, (shape.cover, shape.subject_cover)
    )
    means = np.vstack([*[batch.means] * len(own_widths), *[mean] * len(widths)])
    guesses = np.multiply.outer(own_widths, np.linalg.cholesky(batch.covariances))
    factors = np.vstack([*guesses, np.multiply.outer(widths, factor)])
    own_shares = own_shares.repeat(choosers) * GUESS_SHARE / choosers
    shares = np.append(own_shares, (1 - GUESS_SHARE) * shares)
    sizes = np.ceil(count * shares).astype(int)
    normals = even_normals(int(sizes.sum()), size, batch.random(job, key))
    parts = zip(means, factors, np.split(normals, np.cumsum(sizes)[:-1]), strict=True)
    traits = np.vstack([centre + part @ root.T for centre, root, part in parts]).T.copy()

    mixture, heights = coefficients(means, factors), sizes / np.linalg.det(factors)
    reference = shape.log_density(coefficients(mean, factor) @ powers(traits), size)
    point, rule = points_at(model, batch.battery, traits), choice_rule(batch.battery)
    choices = batch.counts.reshape(-1, choosers).T.astype(float)
    logs = np.zeros((choosers + 1, traits.shape[1]))
    for part in blocks(batch.battery, traits.shape[1]):
        job.check()
        odds = np.clip(model.odds(batch.battery, point[:, part]), -SURE, SURE)
        logs[:-1, part] = choices @ rule.log_chances(odds.T).T
        density = heights @ np.exp(np.maximum(mixture @ powers(traits[:, part]), -100))
        logs[:, part] += reference[part] - np.log(density)
    log_scales = logs.max(axis=1)
    logs -= log_scales[:, None]
    weights = np.exp(np.maximum(logs, -80), dtype=np.float32)
    weights *= logs > -80  # any floor would come to count, under a much wider population
    return Cloud(batch, traits, shape, reference, weights, log_scales)


def blocks(battery: Battery, count: int) -> list[slice]:
    """Parts of `count` points whose arrays stay in the cache."""
    size = min(block_size(battery), 1024)
    return [slice(at, at + size) for at in range(0, count, size)]


def even_normals(count: int, size: int, random: np.random.Generator) -> Floats:
    """[point, size]: Sobol's sequence with a random digital shift, as standard normals.

    Any run of its points is evenly spread, so each part of a mixture can take the next few.
    """
    from scipy.special import ndtri

    with _SOBOL_LOCK:
        digits = _sobol(size, count.bit_length())[:count]
    return np.asarray(ndtri(((digits ^ random.integers(1 << BITS, size=size)) + 0.5) / 2**BITS))


_SOBOL_LOCK = threading.Lock()  # scipy fills a shared table on first use


@cache
def _sobol(size: int, power: int) -> Ints:
    from scipy.stats.qmc import Sobol

    return np.asarray(Sobol(size, bits=BITS, seed=0).random_base2(power) * 2**BITS, np.int32)
