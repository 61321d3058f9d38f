"""A made-up experiment with a treatment, on the Danish battery."""

from dataclasses import replace

import pandas as pd

from choicescope.data.lotteries import LotteryChoices
from choicescope.jobs import Job
from choicescope.preferences.choosing import ModelSettings
from choicescope.simulation.lotteries import danish_design


def with_treatment(subjects: int, job: Job) -> LotteryChoices:
    """The treatment raises risk aversion by 0.2, and age raises noise.

    Subjects differ, weight probabilities in an inverse S, and have contextual noise.
    """
    random, design = job.random("treatment"), danish_design()
    people = pd.DataFrame(
        {
            "treatment": random.choice(["control", "primed"], subjects),
            "age": random.integers(18, 76, subjects),
        }
    )
    normal = random.standard_normal((3, subjects))
    model = ModelSettings().named("rdu prelec1 contextual").choice_model()
    point = model.point(
        design.battery,
        gamma=0.4 + 0.2 * (people["treatment"] == "primed") + 0.2 * normal[0],
        prelec_a=0.75 * 1.2 ** normal[1],
        mu=0.06 * 1.01 ** (people["age"] - 47) * 1.3 ** normal[2],
    )
    choices = design.choices(model, point, random.random((subjects, len(design.pair))))
    return replace(
        choices, name="A treatment, simulated", covariates=people.join(choices.covariates)
    )
