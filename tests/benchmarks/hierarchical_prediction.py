"""Hierarchical against per-subject fits, on held-out choices of real data.

    python tests/benchmarks/hierarchical_prediction.py FILE

Five folds are used twice: on all pairs, and on 25 drawn by `problem`, so that fits see 20.
"""

import sys

import numpy as np

import choicescope as cs

if __name__ == "__main__":
    frame = cs.read_lotteries(sys.argv[1]).to_frame()
    problems = np.random.default_rng(1).choice(frame["problem"].unique(), 25, replace=False)
    for model in ("eut", "rdu"):
        for name, rows in (("all", frame), ("25", frame[frame["problem"].isin(problems)])):
            settings = cs.HierarchicalSettings(model=model, alphas=0.95, folds=5)
            table = cs.estimate_hierarchical(rows, settings, cs.Job(threads=1)).table("prediction")
            print(f"{model}, {name} pairs", table[:2].round(4).to_string(), sep="\n", flush=True)
