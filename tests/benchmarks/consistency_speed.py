"""GARP and the CCEI against prefgraph, then the whole analysis on 10,000 choices.

    python tests/benchmarks/consistency_speed.py [--threads N] [BUDGETS.csv]

The comparison needs `pip install prefgraph`, which the product does not use. Each side gets its
data in its own form beforehand, and the best of several calls counts.
"""

import argparse
import os
import resource
import time
from functools import partial

import numpy as np

import choicescope as cs
from choicescope.simulation.random_budgets import random_budgets

# Subjects, budgets and goods.
SHAPES = [(400, 25, 2), (200, 50, 3), (100, 100, 5), (50, 200, 2), (50, 200, 3), (50, 200, 10)]
SHAPES += [(10, 1000, 2), (10, 1000, 3), (1, 10_000, 2), (1, 10_000, 3)]


def best_time(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return min(times), outcome


def simulated(*shape):
    return random_budgets(np.random.default_rng(0), *shape)


def compare(choices, job):
    from prefgraph.engine import Engine

    own = [choices.subject == place for place in range(len(choices.subjects))]
    users = [(choices.prices[rows], choices.bundles[rows]) for rows in own]
    ours, found = best_time(lambda: cs.check_garp(choices, job), 7)
    theirs, peer = best_time(lambda: Engine(metrics=["garp", "ccei"]).analyze_arrays(users), 7)
    gap = np.abs(found["ccei"] - [one.ccei for one in peer])
    verdicts = (found["garp_violations"] == 0) != [one.is_garp for one in peer]
    print(f"{choices.summary()}: {ours:.4f} s against {theirs:.4f} s, {theirs / ours:.1f} times")
    print(f"  verdicts differ for {verdicts.sum()} subjects, and CCEIs by {gap.max():.1e} at most")


def whole(choices, job, **settings):
    work = partial(cs.analyse_consistency, choices, cs.ConsistencySettings(**settings), job)
    seconds, result = best_time(work, 1)
    unsettled = result.table("subjects")["houtman_maks"].isna().sum()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB
    print(f"{choices.summary()} {settings or ''}: {seconds:.2f} s, {unsettled} unsettled", end="")
    print(f", peak so far {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("file", nargs="?")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    job = cs.Job(threads=arguments.threads)
    survey = cs.read_budgets(arguments.file) if arguments.file else simulated(1182, 25)
    for choices in (survey, simulated(200, 200), simulated(200, 200, 5)):
        compare(choices, job)
    for goods in (2, 3):
        cs.analyse_consistency(simulated(2, 60, goods))  # loads the compiled code
    whole(survey, job, draws=0)
    whole(survey, job)
    for shape in SHAPES:
        whole(simulated(*shape), job)
