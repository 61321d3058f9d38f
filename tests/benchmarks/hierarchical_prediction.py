"""Hierarchical against per-subject fits, on held-out choices of real data.

    python tests/benchmarks/hierarchical_prediction.py FILE [MODEL [SPLITS [POPULATION]]]

Five folds are used on all pairs, and on 25 drawn by `problem`, so that fits see 20. Each subject's
scores are averaged over SPLITS deals into folds, and errors are clustered by subject.
"""

import sys

import numpy as np

import choicescope as cs
from choicescope.analyses.hierarchical.prediction import held_out_scores, prediction_table
from choicescope.data.pairs import group_subjects

if __name__ == "__main__":
    file, model, splits, shape = *sys.argv[1:], *["eut", "5", "auto"][len(sys.argv) - 2 :]
    settings = cs.HierarchicalSettings(model=model, folds=5, population=shape)
    frame = cs.read_lotteries(file).to_frame()
    problems = np.random.default_rng(1).choice(frame["problem"].unique(), 25, replace=False)
    for name, rows in (("all", frame), ("25", frame[frame["problem"].isin(problems)])):
        choices = cs.read_lotteries(rows)
        groups, jobs = group_subjects(choices), [cs.Job(1 + x, 1) for x in range(int(splits))]
        scores = [held_out_scores(groups, choices.subjects, settings, job) for job in jobs]
        table = prediction_table(np.mean(scores, axis=0), groups, settings.folds).frame
        print(f"{name} pairs", table[:2].round(4).to_string(), sep="\n", flush=True)
