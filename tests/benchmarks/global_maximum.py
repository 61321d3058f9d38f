"""Compare each subject's maximum with the best of 40 scipy searches.

python tests/benchmarks/global_maximum.py [LOTTERIES.csv ...]
"""

import sys
from pathlib import Path

import numpy as np

import choicescope as cs

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain import PlainSubject


def compare(choices):
    found = {}
    for model in ("eut", "rdu"):
        result = cs.analyse_welfare(choices, cs.WelfareSettings(model=model, bootstrap=0))
        found[model] = ours = result.table("subjects")["loglik"].to_numpy()
        random = np.random.default_rng(0)
        searched = [
            PlainSubject.of(choices, i).best_of(40, model, random) for i in range(len(ours))
        ]
        gap = ours - searched
        print(
            f"{choices.name}, {model}: of {len(gap)} subjects, {(gap < -0.01).sum()} are more than "
            f"0.01 below the search and {(gap > 0.01).sum()} above; worst gap {gap.min():.2g}",
            flush=True,
        )
    print(f"  least gain of RDU over EUT: {(found['rdu'] - found['eut']).min():.2g}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        compare(cs.read_lotteries(path))
    if not sys.argv[1:]:
        settings = cs.SimulationSettings(model="rdu", gamma_sd=0.6, noise_sd=1.0)
        frame = cs.simulate_lotteries(settings, cs.Job(seed=7)).table("choices")
        compare(cs.read_lotteries(frame, name="simulated"))
