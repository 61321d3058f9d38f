"""The Weak Axiom of Revealed Preference, for one choice from each menu."""

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.orum.domains import TIE


def savings(bundles: Floats, prices: Floats) -> Floats:
    """[..., j, k]: the share of j's income left over if k's bundle is bought there.

    It is -∞ where the bundle is the same as j's own, or costs too much.
    """
    own, other = bundles[..., :, None, :], bundles[..., None, :, :]
    change = (own - other) * prices[:, None, :]
    saved = change[..., 0] + change[..., 1]
    differs = np.maximum(np.abs(change[..., 0]), np.abs(change[..., 1])) > 100 * TIE
    return np.where(differs & (saved >= -TIE), np.maximum(saved, 0), -np.inf)


def worst_pairs(bundles: Floats, prices: Floats) -> tuple[Ints, Floats]:
    """For each case of bundles[case, menu, good], its worst pair in conflict, or -1s.

    The severity is the share of income that must go for the conflict to end.
    """
    saved = savings(bundles, prices)
    both = np.minimum(saved, saved.swapaxes(1, 2)).reshape(len(bundles), -1)
    worst = both.max(axis=1)
    pairs = np.column_stack(np.divmod(both.argmax(axis=1), len(prices)))
    return np.where(worst[:, None] >= 0, pairs, -1), np.where(worst > TIE, worst, 0.0)
