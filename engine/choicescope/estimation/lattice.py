"""Evenly spread points: a rank-1 lattice with a random shift.

On a smooth function that fades toward the edges, a lattice's error falls far faster than that of
Sobol's points. So one wide lattice serves better than many narrow ones.
"""

import math
from functools import lru_cache
from itertools import count as upward

import numpy as np

from choicescope.arrays import Floats, Ints


def even_normals(least: int, size: int, random: np.random.Generator) -> Floats:
    """[point, size]: standard normals. Their number is the first prime from `least` up."""
    from scipy.special import ndtri

    count, steps = _generator(least, size)
    shares = steps[:, None] / count * np.arange(count) + random.random((size, 1))
    shares -= np.floor(shares)
    return np.asarray(ndtri(np.maximum(shares, 1e-16))).T


@lru_cache(maxsize=1024)
def _generator(least: int, size: int) -> tuple[int, Ints]:
    """The number of points, and each coordinate's step, chosen in turn for the least worst error.

    With steps and points ordered as powers of a primitive root, the errors of all steps are one
    circular correlation (Nuyens and Cools, 2006).
    """
    count = next(number for number in upward(max(least, 5)) if not _divisors(number))
    orders = _divisors(count - 1)
    root = next(base for base in upward(2) if all(pow(base, k, count) > 1 for k in orders))
    half, cycle = count // 2, np.ones(1, dtype=np.int64)  # the other half is its mirror image
    while len(cycle) < half:
        cycle = np.append(cycle, cycle * pow(root, len(cycle), count) % count)
    shares = cycle[:half] / count
    weight = min(1, 4 / size) ** 2 / 2  # with many coordinates, only a few at a time can be even
    factor = 1 + weight * 2 * np.pi**2 * (shares * shares - shares + 1 / 6)
    spectrum, product, chosen = np.fft.rfft(factor), factor, [0]
    for _ in range(size - 1):
        errors = np.fft.irfft(spectrum * np.fft.rfft(product).conj(), half)
        # Steps tie, and rounding must not decide between them.
        chosen.append(int(np.argmax(errors <= errors.min() + 1e-14 * errors.max())))
        product = product * np.roll(factor, -chosen[-1])
    return count, cycle[chosen]


def _divisors(number: int) -> list[int]:
    """All but 1 and the number itself."""
    small = [k for k in range(2, math.isqrt(number) + 1) if number % k == 0]
    return small + [number // k for k in small]
