"""Time a dozen models' bootstraps against a scipy loop over the same likelihood.

python tests/benchmarks/model_speed.py [LOTTERIES.csv]

The scipy loop makes one BFGS run a fit, and no costs. Ours is the whole library call.
"""

import resource
import sys
import time
from pathlib import Path

from scipy.optimize import minimize

import choicescope as cs

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain_models import DOZEN, PlainModel

SAMPLE = 24  # scipy fits that are timed
STARTS = {"gamma": 0.3, "cara_a": 0.5, "expo_r": 0.3, "expo_a": 0.5, "tremble": 0.05}

if __name__ == "__main__":
    source = sys.argv[1] if sys.argv[1:] else cs.simulate_lotteries().table("choices")
    choices = cs.read_lotteries(source)
    cs.analyse_welfare(choices, cs.WelfareSettings(bootstrap=2, link="probit"))
    for words in DOZEN:
        settings = cs.WelfareSettings().named(words)
        names = [item.name for item in settings.choice_model().parameters]
        started = time.perf_counter()
        for place in range(SAMPLE):
            rows = choices.subject == place
            prizes = choices.prizes[rows] / choices.prizes.max()
            plain = PlainModel(words, prizes, choices.probabilities[rows], choices.right[rows])
            minimize(
                plain.loss(names), [*(STARTS.get(name, 1) for name in names), -3], method="BFGS"
            )
        each, started = (time.perf_counter() - started) / SAMPLE, time.perf_counter()
        cs.analyse_welfare(choices, settings)
        took = time.perf_counter() - started
        ratio = each * len(choices.subjects) * (settings.bootstrap + 1) / took
        print(
            f"{words}: {took:.1f} s, {ratio:.0f} times scipy at {1000 * each:.1f} ms a fit",
            flush=True,
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")
