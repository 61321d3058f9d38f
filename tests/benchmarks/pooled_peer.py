"""Pooled estimates against statsmodels' generic likelihood model: digits and CPU time.

python tests/benchmarks/pooled_peer.py ANDERSEN.dta

Ours is the whole library call, with its global search, tests, tables and figures' data. The peer
is one BFGS run from one start, and its clustered covariance. "Estimation alone" is our part that
does that job: from the choices, by the global search, to coefficients and their covariance.
The sides take turns, as a machine's speed drifts, and each figure is the median of those rounds.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import choicescope as cs
from choicescope.analyses.pooled.fitting import estimated_parameters, fit_all
from choicescope.analyses.pooled.terms import Design
from choicescope.analyses.pooled.variables import draw_sample
from choicescope_resources import resource

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain_pooled import PlainPooled, as_reported, designs_of

TRAITS = ["female", "young", "middle", "old"]


def timed(work, times):
    took = []
    for _ in range(times):
        started = time.process_time()
        found = work()
        took.append(time.process_time() - started)
    return found, min(took)


def estimate_alone(choices, settings):
    models = settings.each()
    sample = draw_sample(choices, settings, estimated_parameters(models))
    designs = [Design(sample, each) for each in sample.specifications or [{}]]
    return fit_all(sample, designs, models, settings.scale, cs.Job())


if __name__ == "__main__":
    threadpool_limits(1)
    choices = cs.import_data([sys.argv[1]], resource("recipes", "andersen.recipe.json"))
    frame = choices.to_frame()
    for model, count in (("eut", 2), ("rdu", 4)):
        for names in ([], TRAITS[:1], TRAITS):
            settings = cs.PooledSettings(model=model, covariates=" ".join(names), baseline=False)
            designs = designs_of(frame, [names] * count)
            peer = PlainPooled(frame, designs)
            rounds = []
            for _ in range(3 if names[1:] else 9):
                result, ours = timed(partial(cs.estimate_pooled, choices, settings), 5)
                _, alone = timed(partial(estimate_alone, choices, settings), 5)
                (params, _, loglik), theirs = timed(peer.clustered, 1 if names[1:] else 3)
                rounds.append([ours, alone, theirs, theirs / ours, theirs / alone])
            ours, alone, theirs, ratio, ratio_alone = np.median(rounds, axis=0)
            estimates, errors = as_reported(designs, params, peer.refined(params))
            table = result.table("estimates")
            print(
                f"{model}, {len(names)} covariates: {1000 * ours:.1f} ms "
                f"against {1000 * theirs:.0f}, "
                f"{ratio:.1f} times as fast. "
                f"Estimation alone: {1000 * alone:.1f} ms, {ratio_alone:.1f} times. "
                "Largest gaps: "
                f"estimates {np.abs(table['estimate'] - estimates).max():.0e}, "
                f"errors {np.abs(table['se'] / errors - 1).max():.0e} (relative), "
                f"log-likelihood {result.table('models')['loglik'][0] - loglik:.0e}",
                flush=True,
            )
