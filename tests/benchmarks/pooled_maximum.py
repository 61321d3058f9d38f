"""Pooled maxima against the best of many scipy searches on an independent likelihood.

python tests/benchmarks/pooled_maximum.py LOTTERIES.csv

Small pools are the hard case. Each is split in two by a covariate on every parameter, so its
maximum is the sum of its halves' own.
"""

import sys
from pathlib import Path

import numpy as np

import choicescope as cs

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain_models import PlainModel

MODELS = ("eut", "rdu", "eut expo-power", "rdu tk contextual", "rdu power cara ce", "eut tremble")
POOLS, STARTS = 4, 6

if __name__ == "__main__":
    frame, random = cs.read_lotteries(sys.argv[1]).to_frame(), np.random.default_rng(1)
    for words in MODELS:
        gaps, statuses = [], []
        settings = cs.PooledSettings(covariates="half").named(words)
        names = [item.name for item in settings.choice_model().parameters]
        for _ in range(POOLS):
            who = random.choice(frame["subject"].unique(), 6, replace=False)
            pool = frame[frame["subject"].isin(who)]
            data = cs.read_lotteries(pool.assign(half=pool["subject"].isin(who[:3]).astype(int)))
            models = cs.estimate_pooled(data, settings).table("models")
            half = data.covariates["half"].to_numpy()[data.subject]
            whole, *halves = (
                PlainModel(
                    words,
                    data.prizes[rows] / data.prizes.max(),
                    data.probabilities[rows],
                    data.right[rows],
                ).best_of(STARTS, names, random)
                for rows in (half >= 0, half == 0, half == 1)
            )
            gaps += list(models["loglik"] - [whole, sum(halves)])
            statuses += list(models["status"])
        print(
            f"{words}: {sum(gap < -0.01 for gap in gaps)} of {len(gaps)} lower by over 0.01, and "
            f"{sum(gap > 0.01 for gap in gaps)} higher;",
            ", ".join(f"{statuses.count(x)} {x}" for x in sorted(set(statuses))),
            flush=True,
        )
