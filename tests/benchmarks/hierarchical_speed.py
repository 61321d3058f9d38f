"""Hierarchical estimation against a plain Metropolis sampler, in CPU time and in its answers.

    python tests/benchmarks/hierarchical_speed.py [SWEEPS]

Both fit the simulator's 218 subjects with 20 choices each. Gaps are in posterior SDs, as the root
mean square over subjects. The gap between the sampler's two halves shows its own error.
"""

import sys
import time
from pathlib import Path

import numpy as np

import choicescope as cs
from choicescope.analyses.simulate import draw_sample
from choicescope.data.pairs import group_subjects
from choicescope.welfare.costs import CostRule
from choicescope.welfare.posterior import fit_hierarchy

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain_hierarchy import PlainHierarchy


def ours(model, subjects=218):
    choices = draw_sample(cs.SimulationSettings(subjects, 20, model), cs.Job(2))[0]
    chosen, start = cs.HierarchicalSettings(model=model).choice_model(), time.process_time()
    found = fit_hierarchy(chosen, group_subjects(choices), CostRule(0.95), cs.Job(threads=1))
    return choices, found.posteriors, time.process_time() - start


def gap(one, other, sd):
    return f"{np.sqrt(np.mean(((one - other) / sd) ** 2)):.3f}"


if __name__ == "__main__":
    sweeps = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    ours("eut", 10)  # loads the kernels
    for model, size in (("eut", 2), ("rdu", 4)):
        choices, posteriors, seconds = ours(model)
        plain, start = PlainHierarchy(choices, size), time.process_time()
        _, traits = plain.sample(sweeps, np.random.default_rng(0))
        _, awc, rwc = np.moveaxis([plain.costs(own) for own in traits[::5]], 1, 0)
        ratio = (time.process_time() - start) / seconds
        print(f"{model}: {sweeps:,} sweeps take {ratio:.0f} times as long")
        for name, draws in (("gamma", traits[:, :, 0]), ("awc", awc), ("rwc", rwc)):
            own, sd = posteriors[name], draws.std(axis=0)
            halves = [half.mean(axis=0) for half in np.array_split(draws, 2)]
            ends = np.quantile(draws, [0.025, 0.975], axis=0)
            print(
                f"  {name}: means {gap(own.mean, draws.mean(axis=0), sd)}, interval ends "
                f"{gap(np.vstack([own.low, own.high]), ends, sd)}; halves {gap(*halves, sd)}"
            )
        print(f"  ten times the subjects take {ours(model, 2180)[2] / seconds:.1f} times as long")
