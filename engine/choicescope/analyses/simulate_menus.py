"""Simulate ordered types on a line, on discrete menus, or on lottery tasks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, as_in
from choicescope.analyses.paragraph import Paragraph, exact
from choicescope.analyses.references import HOLT_LAURY_2002
from choicescope.analyses.simulate_budgets import BudgetSimulationSettings
from choicescope.arrays import Bools, Floats
from choicescope.data.dataset import DataSet
from choicescope.jobs import Job
from choicescope.orum.shapes import SHAPES
from choicescope.results import Column, Finding, Result, Table
from choicescope.results.methods import Methods
from choicescope.settings import Settings, setting
from choicescope.simulation.budgets import draw_ranks
from choicescope.simulation.menus import DESIGNS
from choicescope.wording import counted

DESIGN_TITLES = {
    "line": "Six intervals of a line",
    "subsets": "All menus of four alternatives",
    "pairs": "Holt-Laury pairs, one by one",
    "price-list": "Two Holt-Laury lists",
    "gambles": "One Eckel-Grossman choice",
}
TASKS = {
    "line": "a point in each of six intervals of a line",
    "subsets": "from every menu of two or more of four alternatives on a line",
    "pairs": "in each of ten lottery pairs, one by one",
    "price-list": "a switch point in each of two price lists, at one and ten times the stakes",
    "gambles": "one of five Eckel-Grossman gambles",
}


@dataclass(frozen=True)
class MenuSimulationSettings(Settings):
    design: str = setting(
        "price-list",
        "Design",
        "With lotteries, a type is a CRRA coefficient. Otherwise it is a favourite point.",
        options=DESIGN_TITLES,
    )
    subjects: int = setting(200, "Subjects", "Each faces every menu.", within=(1, 100_000))
    distribution: str = setting(
        "logistic",
        "Distribution of types",
        options={"logistic": "Logistic", "gaussian": "Gaussian"},
    )
    tau: float = setting(0.5, "Location τ", "The median type.", within=(-10, 10))
    sigma: float = setting(0.3, "Scale σ", within=(0, 10))
    trembles: float = as_in(BudgetSimulationSettings, "trembles")
    correlation: float = as_in(BudgetSimulationSettings, "correlation", when=None)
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
    labels = {item.name: item.label for item in settings.declared() if item.name in names}
    columns = {"parameter": Column("Parameter", words=labels), "value": Column("Value")}
    return Result(
        title=choices.name,
        settings=settings,
        seed=job.seed,
        methods=_methods(settings, job.seed),
        findings=(Finding(f"{choices.summary()}. No real person made them."),),
        tables=(
            Table("choices", "Simulated choices", choices.to_frame()),
            Table("truth", "True parameters", truth, columns),
        ),
    )


def _methods(settings: MenuSimulationSettings, seed: int) -> Methods:
    text, design = Paragraph(), TASKS[settings.design]
    if settings.design in ("pairs", "price-list"):
        design += f" {text.cite(HOLT_LAURY_2002)}"
    meaning = "a coefficient of constant relative risk aversion"
    if settings.design in ("line", "subsets"):
        meaning = "a favourite point on the line"
    text.say(
        f"We simulated {counted(settings.subjects, 'subject')} choosing {design}.",
        f"Each menu is answered by a type, {meaning}, drawn from a "
        f"{SHAPES[settings.distribution].name} distribution with location {exact(settings.tau)} "
        f"and scale {exact(settings.sigma)}.",
        f"With probability {exact(settings.second_share)}, a subject's location is "
        f"{exact(settings.second_tau)} instead." * bool(settings.second_share),
        f"Every other subject is treated, which adds {exact(settings.effect)} to the location."
        * bool(settings.effect),
        "A subject's types are tied across menus by a Gaussian copula with correlation "
        f"{exact(settings.correlation)}.",
        f"With probability {exact(settings.trembles)} a menu's choice is instead uniformly random."
        * bool(settings.trembles),
    )
    return text.close(seed)


ANALYSIS = Analysis(MenuSimulationSettings, simulate_menus)
ENTRY = Entry(
    "simulate-menus",
    "Simulate menus and price lists",
    "Draw choices from ordered types: on a line, from discrete menus, or in lottery tasks.",
    takes=None,
)
