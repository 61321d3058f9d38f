"""Simulate ordered types on a line, on discrete menus, or on lottery tasks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.declaration import Analysis
from choicescope.arrays import Bools, Floats
from choicescope.data.dataset import DataSet
from choicescope.jobs import Job
from choicescope.orum.shapes import SHAPES
from choicescope.results import Column, Finding, Result, Table
from choicescope.settings import Settings, setting
from choicescope.simulation.budgets import draw_ranks
from choicescope.simulation.menus import DESIGNS


@dataclass(frozen=True)
class MenuSimulationSettings(Settings):
    design: str = setting(
        "price-list",
        "Design",
        "With lotteries, a type is a CRRA coefficient. Otherwise it is a favourite point.",
        options={
            "line": "Six intervals of a line",
            "subsets": "All menus of four alternatives",
            "pairs": "Holt-Laury pairs, one by one",
            "price-list": "Two Holt-Laury lists",
            "gambles": "One Eckel-Grossman choice",
        },
    )
    subjects: int = setting(200, "Subjects", "Each faces every menu.", within=(1, 100_000))
    distribution: str = setting(
        "logistic",
        "Distribution of types",
        options={"logistic": "Logistic", "gaussian": "Gaussian"},
    )
    tau: float = setting(0.5, "Location τ", "The median type.", within=(-10, 10))
    sigma: float = setting(0.3, "Scale σ", within=(0, 10))
    trembles: float = setting(0.0, "Trembles", "The share of random choices.", within=(0, 1))
    correlation: float = setting(
        0.6,
        "Correlation of a subject's types",
        "Between menus. At 1, each subject keeps one type.",
        within=(0, 1),
    )
    effect: float = setting(
        0.0, "Treatment's effect on τ", "Every other subject is treated.", within=(-10, 10)
    )
    second_share: float = setting(
        0.0, "Share of a second component", "Of subjects, for a mixture.", within=(0, 1)
    )
    second_tau: float = setting(1.0, "The second component's τ", within=(-10, 10), rare=True)


def draw_menus(settings: MenuSimulationSettings, job: Job) -> DataSet:
    count = settings.subjects
    treated = np.arange(count) % 2
    second = job.random("components").random(count) < settings.second_share
    taus = np.where(second, settings.second_tau, settings.tau) + settings.effect * treated

    def draw(menus: int) -> tuple[Floats, Bools]:
        ranks = draw_ranks(job.random("types"), count, menus, settings.correlation)
        types = taus[:, None] + settings.sigma * SHAPES[settings.distribution].quantile(ranks)
        return types.ravel(), job.random("trembling").random(types.size) < settings.trembles

    people = pd.DataFrame(
        {"treatment": np.where(treated, "treated", "control"), "simulated": "yes"}
    )
    return DESIGNS[settings.design](draw, people, job.random("trembles"))


def simulate_menus(
    settings: MenuSimulationSettings | None = None, job: Job | None = None
) -> Result:
    """Draw a sample. The table `choices` is a tidy file, and `truth` its parameters."""
    settings, job = settings or MenuSimulationSettings(), job or Job()
    choices = draw_menus(settings, job)
    names = [
        "tau",
        "sigma",
        "trembles",
        "effect",
        *["second_share", "second_tau"] * bool(settings.second_share),
    ]
    truth = pd.DataFrame({"parameter": names, "value": [getattr(settings, x) for x in names]})
    columns = {"parameter": Column("Parameter"), "value": Column("Value")}
    return Result(
        title=choices.name,
        settings=settings,
        seed=job.seed,
        findings=(Finding(f"{choices.summary()}. No real person made them."),),
        tables=(
            Table("choices", "Simulated choices", choices.to_frame()),
            Table("truth", "True parameters", truth, columns),
        ),
    )


ANALYSIS = Analysis(MenuSimulationSettings, simulate_menus)
