"""What stopping hopeless climbs early saves, and what it loses, against finishing every climb.

python tests/benchmarks/racing.py [SEED]
"""

import sys
import time
from pathlib import Path

import numpy as np

import choicescope as cs
from choicescope.analyses.simulate import draw_sample
from choicescope.data.pairs import group_subjects
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.search import highest, search

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain_models import DOZEN

if __name__ == "__main__":
    job = cs.Job(int(sys.argv[1]) if sys.argv[1:] else 80)
    for pairs in (20, 60):
        settings = cs.SimulationSettings(150, pairs, "rdu", gamma_sd=0.6, noise_sd=1.0)
        (group,) = group_subjects(draw_sample(settings, job)[0])
        for words in ("eut", "rdu", *(x for x in DOZEN if "tremble" not in x and "expo" not in x)):
            model = cs.WelfareSettings().named(words).choice_model()
            likelihood = Likelihood(model, model.battery(group.pairs), group.counts, job)
            values, seconds = [], []
            for race in (False, True):
                started = time.thread_time()
                found = highest(search(likelihood, race=race)).value
                seconds.append(time.thread_time() - started)
                values.append(np.minimum(found, likelihood.perfect_above))
            lost = values[0] - values[1]
            print(
                f"{pairs} pairs, {words}: {seconds[0] / seconds[1]:.1f} times as fast; "
                f"{(lost > 0.01).sum()} of {len(lost)} lose over 0.01, at worst {lost.max():.2g}"
            )
