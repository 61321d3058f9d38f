"""CPU time of a pooled fit at ten times the subjects, for each kind of design.

python tests/benchmarks/pooled_speed.py
"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np

import choicescope as cs
from choicescope.simulation.treated import with_treatment

CASES = (
    ("no covariates", "", False),
    ("a treatment", "treatment", False),
    ("a continuous covariate", "treatment, score", False),
    ("personal pairs", "", True),
    ("personal pairs and a continuous covariate", "treatment, score", True),
)


def sample(subjects, personal):
    choices, random = with_treatment(subjects, cs.Job()), np.random.default_rng(1)
    traits = choices.covariates.assign(score=random.normal(size=subjects))
    factor = random.uniform(0.95, 1.05, (len(choices.right), 1, 1)) if personal else 1
    return replace(choices, covariates=traits, prizes=choices.prizes * factor)


if __name__ == "__main__":
    cs.estimate_pooled(sample(20, False), cs.PooledSettings(model="rdu"))
    for name, covariates, personal in CASES:
        for model in ("eut", "rdu"):
            took = []
            for subjects in (500, 5000):
                settings = cs.PooledSettings(model=model, covariates=covariates, baseline=False)
                choices, started = sample(subjects, personal), time.process_time()
                result = cs.estimate_pooled(choices, settings, cs.Job(threads=1))
                took.append(time.process_time() - started)
                assert result.table("models")["status"].eq("ok").all()
            print(
                f"{model}, {name}: {took[0]:.2f} s for 500, {took[1]:.2f} s for 5,000", flush=True
            )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")
