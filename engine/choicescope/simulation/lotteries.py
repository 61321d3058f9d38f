"""Lottery choices drawn from known preferences."""

import numpy as np
import pandas as pd

from choicescope.arrays import Floats, Ints
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.pairs import canonical_pairs
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import Model
from choicescope_resources import resource


def spread_rows(size: int, count: int) -> Ints:
    """So many of `size` rows, taken evenly from the first on."""
    return np.arange(count) * size // count


class Design:
    """Pairs as subjects see them: prizes and probabilities by [pair, side, slot]."""

    def __init__(self, prizes: Floats, probabilities: Floats, wealth: float = 0.0) -> None:
        self.prizes, self.probabilities = prizes, probabilities
        pairs, self.pair, self.swapped = canonical_pairs(prizes, probabilities)
        self.battery = Battery(pairs, wealth)
        self.repeats = np.bincount(self.pair)

    @property
    def average_prize(self) -> float:
        """A loss counts by its size."""
        return float((np.abs(self.prizes) * self.probabilities).sum(axis=2).mean())

    def spread(self, pairs: int) -> "Design":
        """So many pairs, taken evenly. Past the design's own number, they repeat."""
        rows = spread_rows(len(self.prizes), pairs)
        return Design(self.prizes[rows], self.probabilities[rows], self.battery.wealth)

    def mu_for(self, model: Model, point: Floats, money: Floats) -> Floats:
        """The mu that equals the utility of `money`, on top of the design's average prize."""
        average = self.average_prize + self.battery.wealth
        preferences = model.tastes(point)
        u = model.utility.values(average + np.array([[-0.005], [0.005]]) * average, *preferences)[0]
        return np.asarray(money * (u[1] - u[0]) / (0.01 * average))

    def choices(self, model: Model, point: Floats, uniforms: Floats) -> LotteryChoices:
        """A subject a column of `point`, who picks the right lottery if uniform < its chance."""
        chances = model.probabilities(self.battery, point)[self.pair].T
        right = uniforms < np.where(self.swapped, 1 - chances, chances)
        subjects, pairs = right.shape
        return LotteryChoices(
            name="Simulated lottery choices",
            subjects=tuple(str(number + 1) for number in range(subjects)),
            subject=np.repeat(np.arange(subjects), pairs),
            row_number=np.arange(right.size) + 2,
            covariates=pd.DataFrame({"simulated": ["yes"] * subjects}),
            prizes=np.tile(self.prizes, (subjects, 1, 1)),
            probabilities=np.tile(self.probabilities, (subjects, 1, 1)),
            right=right.ravel().astype(float),
            labels=pd.DataFrame({"problem": [str(j + 1) for j in range(pairs)] * subjects}),
        )


def danish_design(pairs: int = 60) -> Design:
    """Table C.1 of Alekseev, Harrison, Lau and Ross (2019), in kroner.

    Other numbers of pairs are spread evenly over it, and so repeat beyond 60.
    """
    table = pd.read_csv(resource("designs", "danish-battery.csv"))
    prizes, probabilities = (
        np.stack([table.filter(regex=f"^{side}{part}").to_numpy(float) for side in "LR"], axis=1)
        for part in "ap"
    )
    return Design(prizes, probabilities).spread(pairs)
