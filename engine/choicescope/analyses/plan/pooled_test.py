"""The pooled model's test of a treatment on gamma, to first order.

With the treatment on every parameter, each arm has a fit of its own. A small arm's estimate is
then nearly a large one's plus the mean of its subjects' influences, and the clustered test is
nearly Welch's test of those influences. So no simulated study needs a fit.
"""

import numpy as np

from choicescope.analyses.plan.pool import MOST_PRIZES, Study
from choicescope.analyses.plan.replicating import task_job
from choicescope.arrays import Floats
from choicescope.estimation.cells import Answers, Cells
from choicescope.estimation.equations import Equation, natural_scales
from choicescope.estimation.hills import Hills
from choicescope.estimation.pooled import fit_pooled
from choicescope.jobs import Job

# The share with gamma of 1 or more, where prizes of 0 keep the estimate below 1.
# Against that limit a small arm's estimate is far from linear, and often has no error at all.
MOST_AT_LIMIT = 0.2


def contributions(study: Study, choices: int, treated: bool, job: Job) -> Floats | str:
    """A value a subject, whose mean is the arm's pooled gamma. Or why there are none."""
    design, model = study.designs[choices], study.analysis.choice_model()
    count = min(study.settings.pool_size, MOST_PRIZES // design.prizes.size)
    made, truth = study.draw(choices, treated, count, job.random("pooled"))
    if design.battery.safer.any() and (truth["gamma"] >= 1).mean() > MOST_AT_LIMIT:
        return (
            "prizes of 0 hold the pooled γ below 1, and too many subjects lie above that for its "
            "power to be predicted. Background wealth would lift the limit"
        )
    job = task_job(job)
    second = np.abs(made.right - np.tile(design.swapped, count))
    answers, everyone = Answers(np.tile(design.pair, count), second), np.zeros_like(made.subject)
    equations = [Equation(*item, np.ones((1, 1))) for item in natural_scales(model).items()]
    hills = Hills(model, design.battery, answers, job)
    cells = Cells(design.battery, answers, everyone, job)
    fit = fit_pooled(hills, cells, equations, made.subject)
    if fit.sandwich is None:
        return "; ".join(fit.reasons)
    return np.asarray(fit.coefficients[0] + count * fit.sandwich.influence[:, 0])
