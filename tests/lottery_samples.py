"""Small lottery data sets for tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

import choicescope as cs
from choicescope.data.pairs import canonical_pairs
from choicescope.preferences.battery import Battery
from choicescope.preferences.choosing import ModelSettings

SURE_OR_EVEN = [([(10, 1)], [(0, 0.5), (top, 0.5)]) for top in (30, 24, 12)]


def named_model(words, **settings):
    return replace(ModelSettings().named(words), **settings).choice_model()


def slots(pairs):
    """[prize or probability, pair, side, slot] from (left, right) lists of (prize, probability)."""
    width = max(len(side) for pair in pairs for side in pair)
    padded = [[[*side, *[(0, 0)] * (width - len(side))] for side in pair] for pair in pairs]
    return np.moveaxis(np.array(padded, dtype=float), 3, 0)


def battery_of(pairs, wealth=0.0):
    return Battery(canonical_pairs(*slots(pairs))[0], wealth)


def frame_of(pairs, **answers):
    """A subject a keyword, with a letter a pair; a dot is a missing choice."""
    prizes, probabilities = slots(pairs)
    lotteries = {
        f"{letter}{part}{slot + 1}": values[:, side, slot]
        for side, letter in enumerate("LR")
        for part, values in (("a", prizes), ("p", probabilities))
        for slot in range(prizes.shape[2])
    }
    frames = [
        pd.DataFrame({"subject": name, **lotteries, "choice": [c.strip(".") for c in letters]})
        for name, letters in answers.items()
    ]
    return pd.concat(frames, ignore_index=True)


def simulated(seed=1, **settings):
    return cs.simulate_lotteries(cs.SimulationSettings(**settings), cs.Job(seed))


def analyse(frame, job=None, **settings):
    settings = cs.WelfareSettings(**{"bootstrap": 0, **settings})
    return cs.analyse_welfare(cs.read_lotteries(frame), settings, job)


def random_pairs(random, count, outcomes=3, prizes=(0, 5, 10, 20, 35, 50)):
    def lottery():
        chances = random.multinomial(20, np.ones(outcomes) / outcomes) / 20
        return list(zip(random.choice(prizes, outcomes), chances, strict=True))

    return [(lottery(), lottery()) for _ in range(count)]
