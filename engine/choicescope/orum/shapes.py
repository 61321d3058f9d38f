"""The shapes that a distribution of types can take, at location 0 and scale 1."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from choicescope.arrays import Floats


class Shape(ABC):
    name: ClassVar[str]
    link: ClassVar[str]  # what its quantiles are called

    @abstractmethod
    def cdf(self, z: Floats) -> Floats: ...

    @abstractmethod
    def quantile(self, share: Floats) -> Floats: ...

    @abstractmethod
    def density(self, z: Floats) -> tuple[Floats, Floats]:
        """Its log, and minus that log's slope."""

    @abstractmethod
    def chance(self, low: Floats, high: Floats, location: Floats) -> tuple[Floats, Floats, Floats]:
        """The log of the chance of a range, and its slopes in the range's two ends."""


class Logistic(Shape):
    name = "logistic"
    link = "log-odds"

    def cdf(self, z: Floats) -> Floats:
        return np.asarray(0.5 + 0.5 * np.tanh(z / 2))

    def quantile(self, share: Floats) -> Floats:
        return np.log(share / (1 - share))

    def density(self, z: Floats) -> tuple[Floats, Floats]:
        pull = np.tanh(z / 2)
        return 2 * np.log1p(np.abs(pull)) - np.abs(z) - np.log(4), pull

    def chance(self, low: Floats, high: Floats, location: Floats) -> tuple[Floats, Floats, Floats]:
        """Λ(b) - Λ(a) is Λ(b) Λ(-a) (1 - exp(a - b)), which stays exact far into the tails."""
        above, below = (
            np.minimum(z, 0) - np.log1p(np.exp(-np.abs(z)))
            for z in (location - low, high - location)
        )
        between = -np.expm1(low - high)
        narrowness = (1 - between) / between
        value = above + below + np.log(between)
        return value, np.expm1(above) - narrowness, narrowness - np.expm1(below)


class Gaussian(Shape):
    name = "Gaussian"
    link = "probits"

    def cdf(self, z: Floats) -> Floats:
        from scipy.special import ndtr

        return np.asarray(ndtr(z))

    def quantile(self, share: Floats) -> Floats:
        from scipy.special import ndtri

        return np.asarray(ndtri(share))

    def density(self, z: Floats) -> tuple[Floats, Floats]:
        return -(z**2 + np.log(2 * np.pi)) / 2, z

    def chance(self, low: Floats, high: Floats, location: Floats) -> tuple[Floats, Floats, Floats]:
        from scipy.special import log_ndtr

        # The limits keep squares finite, and differ so that no range closes up.
        low, high = np.clip(low - location, -2e4, 1e4), np.clip(high - location, -1e4, 2e4)
        # The lower tail is the exact one, so a range in the upper is mirrored.
        near, far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
        value = near + np.log(-np.expm1(far - near))
        at_low, at_high = (np.exp(self.density(end)[0] - value) for end in (low, high))
        return value, -at_low, at_high


LOGISTIC = Logistic()
SHAPES = {shape.name.lower(): shape for shape in (LOGISTIC, Gaussian())}
