"""Simulate lottery choices on the welfare paper's battery."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis
from choicescope.analyses.model_methods import model_methods
from choicescope.analyses.paragraph import Paragraph, exact
from choicescope.analyses.references import ALEKSEEV_2019
from choicescope.data.lotteries import LotteryChoices
from choicescope.errors import SettingsError
from choicescope.jobs import Job
from choicescope.preferences.choosing import MODELS, ModelSettings
from choicescope.results import Column, Finding, Result, Table
from choicescope.results.methods import Methods
from choicescope.settings import Settings, setting
from choicescope.simulation.lotteries import danish_design
from choicescope.welfare.costs import CostRule, find_stakes
from choicescope.wording import counted

MOST_CHOICES = 1_000_000
RDU = ("model", ("rdu",))


@dataclass(frozen=True)
class SimulationSettings(Settings):
    subjects: int = setting(218, "Subjects", "The paper has 218.", within=(1, 50_000))
    pairs: int = setting(
        60, "Choices a subject", "Spread over the paper's 60 pairs.", within=(1, 6000)
    )
    model: str = setting(
        "eut",
        "Model",
        "The true preferences.",
        options={key: MODELS[key] for key in ("eut", "rdu")},
    )
    gamma: float = setting(0.5, "Mean risk aversion γ", "γ is normal.", within=(-5, 5))
    gamma_sd: float = setting(0.3, "Spread of γ", "Its standard deviation.", within=(0, 2))
    noise: float = setting(
        50.0,
        "Median noise, in DKK",
        "μ is the utility of this much money, at the average prize.",
        within=(0, 1e6),
    )
    noise_sd: float = setting(
        0.6, "Spread of noise", "The standard deviation of its log.", within=(0, 3)
    )
    prelec_a: float = setting(
        0.7, "Median Prelec a", "Below 1 is an inverse S.", within=(0.1, 10), when=RDU
    )
    prelec_b: float = setting(
        1.0, "Median Prelec b", "Above 1 is pessimism.", within=(0.1, 10), when=RDU
    )
    prelec_sd: float = setting(
        0.25, "Spread of a and b", "The standard deviation of their logs.", within=(0, 1), when=RDU
    )


def draw_sample(settings: SimulationSettings, job: Job) -> tuple[LotteryChoices, pd.DataFrame]:
    """The choices, and each subject's true parameters with their costs at alpha 0.95."""
    if settings.subjects * settings.pairs > MOST_CHOICES:
        raise SettingsError(f"Subjects times choices must be at most {MOST_CHOICES:,}.")
    model, design = ModelSettings(settings.model).choice_model(), danish_design(settings.pairs)
    normal = job.random("preferences").standard_normal((settings.subjects, 4)).T
    population = {
        "gamma": settings.gamma + settings.gamma_sd * normal[0],
        "prelec_a": settings.prelec_a * np.exp(settings.prelec_sd * normal[1]),
        "prelec_b": settings.prelec_b * np.exp(settings.prelec_sd * normal[2]),
    }
    truth = {item.name: population[item.name] for item in model.parameters}
    money = settings.noise * np.exp(settings.noise_sd * normal[3])
    truth["mu"] = design.mu_for(model, model.point(design.battery, mu=1.0, **truth), money)
    point = model.point(design.battery, **truth)
    uniforms = job.random("choices").random((settings.subjects, settings.pairs))
    choices = design.choices(model, point, uniforms)
    costs = find_stakes(model, design.battery, point, design.repeats).costs(CostRule(0.95))
    truth |= {"ddor": costs.ddor, "awc": costs.awc[0], "rwc": costs.rwc[0]}
    return choices, pd.DataFrame({"subject": choices.subjects, **truth})


def simulate_lotteries(
    settings: SimulationSettings | None = None, job: Job | None = None
) -> Result:
    """Draw a sample. The table `choices` is tidy lottery data, and `truth` lies behind it."""
    settings, job = settings or SimulationSettings(), job or Job()
    choices, truth = draw_sample(settings, job)
    columns = {
        item.name: Column(item.label)
        for item in ModelSettings(settings.model).choice_model().parameters
    }
    columns |= {"subject": Column("Subject"), "mu": Column("Noise μ"), "ddor": Column("DDoR")}
    columns |= {"awc": Column("AWC", "DKK"), "rwc": Column("RWC")}
    return Result(
        title="Simulated lottery choices",
        settings=settings,
        seed=job.seed,
        methods=_methods(settings, job.seed),
        findings=(
            Finding(
                f"{choices.summary()}, on the Danish battery of Alekseev, Harrison, Lau and "
                "Ross (2019). No real person made them."
            ),
        ),
        tables=(
            Table("choices", "Simulated choices", choices.to_frame()),
            Table(
                "truth", "True parameters and costs", truth, columns, ("Costs are at α = 0.95.",)
            ),
        ),
    )


def _methods(settings: SimulationSettings, seed: int) -> Methods:
    text = Paragraph()
    among = "on an evenly spaced part of" if settings.pairs < 60 else "spread evenly over"
    text.say(
        f"We simulated {counted(settings.subjects, 'subject')}, each making "
        f"{counted(settings.pairs, 'choice')} {among} the 60 lottery pairs of "
        f"{text.by(ALEKSEEV_2019)}, in DKK. Ten of those pairs are reconstructed from the "
        "design's pattern.",
        model_methods(ModelSettings(settings.model), ranges=False),
        f"Across subjects, γ is normal with mean {exact(settings.gamma)} and standard deviation "
        f"{exact(settings.gamma_sd)}.",
        f"The weighting's a and b are log-normal, with medians {exact(settings.prelec_a)} and "
        f"{exact(settings.prelec_b)} and a log standard deviation of {exact(settings.prelec_sd)}."
        * (settings.model == "rdu"),
        "A subject's μ is their marginal utility at the design's average prize, times a log-normal "
        f"sum of money with median {exact(settings.noise)} DKK and log standard deviation "
        f"{exact(settings.noise_sd)}. All these are drawn independently.",
    )
    return text.close(seed)


ANALYSIS = Analysis(SimulationSettings, simulate_lotteries)
ENTRY = Entry(
    "simulate",
    "Simulate lottery choices",
    "Draw lottery choices from known preferences, on the Danish battery.",
    takes=None,
)
