"""How many starts the plain script needs to find the maxima that `compare-models` finds.

python tests/benchmarks/script_starts.py [LOTTERIES.csv]
"""

import sys
import time

import numpy as np
import shapes
from plain_scripts import STARTS, PlainSubject, bfgs, lean_loss

import choicescope as cs

COUNTS = (1, 2, 3, 5, 10)

if __name__ == "__main__":
    choices = cs.read_lotteries(sys.argv[1] if sys.argv[1:] else shapes.danish(218))
    cs.compare_models(choices)
    started = time.perf_counter()
    fits = cs.compare_models(choices).table("fits")
    ours, random, runs = time.perf_counter() - started, np.random.default_rng(0), []
    for fit in fits.itertuples():
        subject = PlainSubject.of(choices, choices.subjects.index(fit.subject))
        loss, first = lean_loss(subject, 2 * subject.right - 1, fit.model), STARTS[fit.model]
        starts = [first, *random.normal(first, 1, (COUNTS[-1] - 1, len(first)))]
        runs.append([bfgs(loss, start) for start in starts])
    losses, seconds = np.transpose(runs, (2, 0, 1))
    for count in COUNTS:
        found = -np.fmin.reduce(losses[:, :count], axis=1, initial=np.inf)
        missed, took = (found < fits["loglik"] - 0.01).sum(), seconds[:, :count].sum()
        print(
            f"{count} starts: {missed} of {len(fits)} fits are over 0.01 below ours, "
            f"in {took:.1f} s, which is {took / ours:.1f} times as long"
        )
