"""Compare each subject's maximum with the best of 40 scipy searches.

python tests/benchmarks/global_maximum.py [--dozen] [LOTTERIES.csv ...]

With --dozen it takes twelve models that between them use every family for gains.
"""

import sys
from pathlib import Path

import numpy as np

import choicescope as cs

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain import PlainSubject
from plain_models import DOZEN, PlainModel


def searched(choices, place, words, random):
    if words in ("eut", "rdu"):
        return PlainSubject.of(choices, place).best_of(40, words, random)
    rows = choices.subject == place
    prizes = choices.prizes[rows] / np.abs(choices.prizes[rows]).max()
    plain = PlainModel(words, prizes, choices.probabilities[rows], choices.right[rows])
    names = [item.name for item in cs.WelfareSettings().named(words).choice_model().parameters]
    return plain.best_of(40, names, random)


def compare(choices, models):
    found = {}
    for words in models:
        result = cs.analyse_welfare(choices, cs.WelfareSettings(bootstrap=0).named(words))
        found[words] = ours = result.table("subjects")["loglik"].to_numpy()
        random = np.random.default_rng(0)
        gap = ours - [searched(choices, place, words, random) for place in range(len(ours))]
        print(
            f"{choices.name}, {words}: of {len(gap)} subjects, {(gap < -0.01).sum()} are more than "
            f"0.01 below the search and {(gap > 0.01).sum()} above; worst gap {gap.min():.2g}",
            flush=True,
        )
    if "rdu" in found:
        print(f"  least gain of RDU over EUT: {(found['rdu'] - found['eut']).min():.2g}")


if __name__ == "__main__":
    models = DOZEN if "--dozen" in sys.argv else ("eut", "rdu")
    paths = [path for path in sys.argv[1:] if path != "--dozen"]
    for path in paths:
        compare(cs.read_lotteries(path), models)
    if not paths:
        settings = cs.SimulationSettings(model="rdu", gamma_sd=0.6, noise_sd=1.0)
        frame = cs.simulate_lotteries(settings, cs.Job(seed=7)).table("choices")
        compare(cs.read_lotteries(frame, name="simulated"), models)
