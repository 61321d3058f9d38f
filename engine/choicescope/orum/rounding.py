"""How coarsely choices from budgets were made or recorded, as far as they themselves show."""

import numpy as np

from choicescope.arrays import Bools, Floats

MOST_DECIMALS = 8
FEWEST_CHOICES = 10  # fewer may be a worked example, typed in round numbers
FEWEST_MULTIPLES = 10
STRAYS = 0.02  # the share of payouts that may be off their step, as if typed by hand
NEAR = 0.02  # of a token or a step: room for single precision, and for rounded prices


def recorded_unit(amounts: Floats) -> float:
    """0.01 if amounts were written to the cent, and so on; 0 if they were not rounded."""
    for decimals in range(MOST_DECIMALS + 1):
        if amounts.any() and np.allclose(amounts, np.round(amounts, decimals), rtol=1e-13, atol=0):
            return 10.0**-decimals
    return 0.0


def payout_units(chosen: Floats, swapped: Bools) -> Floats:
    """[row, good]: the step to which each payout was rounded, or 0 if it was not.

    Mildly risk-averse types want tiny payouts, and a rounded record shows those as corners.
    One payout may have been rounded, and the other worked out from the budget.
    """
    if len(chosen) < FEWEST_CHOICES:
        return np.zeros_like(chosen)
    inside = (chosen > 0).all(axis=1)
    as_given = np.where(swapped[:, None], chosen[:, ::-1], chosen)
    by_column = np.array([_step(column) for column in as_given[inside].T])
    by_good = np.array([_step(column) for column in chosen[inside].T])
    units = np.maximum(np.where(swapped[:, None], by_column[::-1], by_column), by_good)
    return np.asarray(np.maximum(units, recorded_unit(chosen)))


def position_units(units: Floats, prices: Floats) -> Floats:
    """The same as a share of income. Good 2 sets it, unless good 1 is the coarser."""
    steps = units * prices
    return np.where(units[:, 0] > 1.5 * units[:, 1], steps[:, 0], steps[:, 1])


def _step(amounts: Floats) -> float:
    """The largest step of which nearly all are multiples. In another currency it is no decimal."""
    gaps = np.diff(np.unique(amounts), prepend=0)
    finest = 1e-10 * amounts.max(initial=0)
    if len(gaps := gaps[gaps > finest]) < FEWEST_MULTIPLES:
        return recorded_unit(amounts)
    amounts = thinned(np.sort(amounts), 1000)
    usual = np.quantile(gaps, [0, 0.05, 0.25, 0.5], method="lower")
    guesses = np.r_[np.outer(usual, 1 / np.arange(1, 7)).ravel(), 0.1 ** np.arange(MOST_DECIMALS)]
    for guess in np.unique(guesses[guesses > finest])[::-1]:
        step = _refined(guess, amounts)
        counts = np.round(amounts / step)
        off = np.abs(amounts / step - counts) > NEAR
        multiples = counts[~off & (counts > 0)]
        if len(np.unique(multiples)) >= FEWEST_MULTIPLES and off.sum() <= STRAYS * len(multiples):
            return step
    return 0.0


def _refined(step: float, rising: Floats) -> float:
    """A gap's error grows with each multiple, so ever larger amounts correct it in turn."""
    for reach in 30.0 ** np.arange(1, 6):
        first, last = np.searchsorted(rising, [step / 2, step * reach], side="right")
        if len(largest := rising[first:last][-25:]):
            step = float(
                np.sort(largest / np.maximum(np.round(largest / step), 1))[len(largest) // 2]
            )
    return step


def thinned(values: Floats, most: int) -> Floats:
    return values[:: -(-len(values) // most)]
