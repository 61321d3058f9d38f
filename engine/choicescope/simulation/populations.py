"""Made-up populations on the Danish battery, for the examples that compare subjects or models."""

from dataclasses import replace

import numpy as np
import pandas as pd

from choicescope.arrays import Floats
from choicescope.data.lotteries import LotteryChoices
from choicescope.jobs import Job
from choicescope.preferences.choosing import ModelSettings
from choicescope.simulation.lotteries import danish_design


def with_covariates(subjects: int, job: Job) -> LotteryChoices:
    """Noise rises with age and haste, and falls with college. Sex and region do nothing."""
    random = job.random("covariates")
    people = pd.DataFrame(
        {
            "treatment": random.choice(["control", "time limit"], subjects),
            "female": random.integers(0, 2, subjects),
            "age": random.integers(18, 76, subjects),
            "education": random.choice(["school", "vocational", "college"], subjects),
            "region": random.choice(["capital", "north", "south"], subjects, p=[0.6, 0.2, 0.2]),
        }
    )
    shift = (
        0.4 * (people["treatment"] == "time limit")
        + 0.012 * (people["age"] - 47)
        - 0.4 * (people["education"] == "college")
    )
    return _draw("eut", shift.to_numpy(), {}, people, "Covariates, simulated", job)


def with_two_types(subjects: int, job: Job) -> LotteryChoices:
    """Every other subject weights probabilities in an inverse S. The rest follow EUT."""
    weighs = np.arange(subjects) % 2 == 1
    shapes = {"prelec_a": np.where(weighs, 0.5, 1.0), "prelec_b": np.ones(subjects)}
    people = pd.DataFrame({"true_model": np.where(weighs, "rdu", "eut")})
    return _draw("rdu", np.full(subjects, -0.7), shapes, people, "EUT and RDU, simulated", job)


def _draw(
    words: str, shift: Floats, shapes: dict[str, Floats], people: pd.DataFrame, name: str, job: Job
) -> LotteryChoices:
    """As the simulator's default population, with `shift` added to the log of each one's noise."""
    model, design = ModelSettings().named(words).choice_model(), danish_design()
    normal = job.random("preferences").standard_normal((2, len(people)))
    truth = {"gamma": 0.5 + 0.3 * normal[0], **shapes}
    money = 50 * np.exp(shift + 0.5 * normal[1])
    mu = design.mu_for(model, model.point(design.battery, mu=1.0, **truth), money)
    uniforms = job.random("choices").random((len(people), len(design.pair)))
    choices = design.choices(model, model.point(design.battery, mu=mu, **truth), uniforms)
    return replace(choices, name=name, covariates=people.join(choices.covariates))
