"""The shapes that a population can have: normal, or Student's t for one with far-out members.

Both have a mean and a covariance, and a density that depends only on the *closeness* of a point:
minus half its squared distance from the mean, in SDs. Closeness is linear in the point's `powers`,
so many densities at many points are one matrix product.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from choicescope.arrays import Floats, Ints


@dataclass(frozen=True)
class Shape:
    label: str
    degrees: float  # of freedom
    # Normals that together cover the population, and one subject's posterior: each one's width,
    # and its share of the points. Extra width keeps weights in the tails small.
    cover: tuple[tuple[float, float], ...]
    subject_cover: tuple[tuple[float, float], ...]

    def log_density(self, closeness: Floats, size: int) -> Floats:
        """Of `size` traits, up to a constant that depends on the covariance."""
        if self.degrees == np.inf:
            return closeness
        return np.asarray(-(self.degrees + size) / 2 * np.log(self.degrees / 2 - 1 - closeness))

    def slopes(self, closeness: Floats, size: int) -> tuple[Floats | float, Floats | float]:
        """The density's first and second derivatives by closeness, as shares of the density."""
        if self.degrees == np.inf:
            return 1.0, 1.0
        first = (self.degrees + size) / (self.degrees - 2 - 2 * closeness)
        return first, first**2 * (1 + 2 / (self.degrees + size))

    def density(self, distance: Floats) -> Floats:
        """Of one trait, at that many SDs from its mean, and per SD."""
        from scipy.special import beta

        bell = np.exp(self.log_density(-(distance**2) / 2, 1) - self.log_density(np.zeros(1), 1))
        if self.degrees == np.inf:
            return np.asarray(bell / math.sqrt(math.tau))
        return np.asarray(bell / (beta(0.5, self.degrees / 2) * math.sqrt(self.degrees - 2)))

    def share_below(self, distance: Floats) -> Floats:
        """The same trait's distribution function."""
        from scipy.special import stdtr

        return np.asarray(stdtr(self.degrees, distance / math.sqrt(1 - 2 / self.degrees)))


NORMAL = Shape("normal", np.inf, ((2.0, 1),), ((1.3, 1),))
# Four degrees of freedom, the usual choice for robustness: samples say too little to estimate them.
STUDENT = Shape(
    "Student's t", 4, ((0.9, 3 / 8), (2.0, 3 / 8), (5.0, 1 / 4)), ((1.1, 0.7), (2.2, 0.3))
)
SHAPES = {"normal": NORMAL, "t": STUDENT}


@cache
def products(size: int) -> tuple[Ints, Ints]:
    """The two factors of each of the `powers`: 0 stands for 1, and i for the trait before i."""
    first, second = np.triu_indices(size + 1)
    return first, second


def powers(traits: Floats) -> Floats:
    """[power, point]: 1, each trait, and their products."""
    rows, (first, second) = np.vstack([np.ones(traits.shape[1]), traits]), products(len(traits))
    found: Floats = rows[first]
    found *= rows[second]
    return found


def coefficients(means: Floats, factor: Floats) -> Floats:
    """[..., power]: of closeness, from means and Cholesky factors of the covariance."""
    inverse = np.linalg.inv(factor)
    whitening = np.concatenate([-inverse @ means[..., None], inverse], axis=-1)
    first, second = products(means.shape[-1])
    squares = (whitening.mT @ whitening)[..., first, second]
    return np.asarray(squares * np.where(first == second, -0.5, -1))
