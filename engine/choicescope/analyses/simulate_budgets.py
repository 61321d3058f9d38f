"""Simulate choices on the ORUM paper's menus."""

from dataclasses import dataclass

import pandas as pd

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis
from choicescope.analyses.paragraph import Paragraph, exact
from choicescope.analyses.references import APESTEGUIA_BALLESTER_2024
from choicescope.data.budgets import BudgetChoices
from choicescope.jobs import Job
from choicescope.orum.application import SYMBOLS
from choicescope.results import Column, Finding, Result, Table
from choicescope.results.methods import Methods
from choicescope.settings import Settings, setting
from choicescope.simulation import budgets
from choicescope.wording import counted

RISK, ALTRUISM = (("domain", (name,)) for name in ("risk", "altruism"))


@dataclass(frozen=True)
class BudgetSimulationSettings(Settings):
    domain: str = setting(
        "risk",
        "Domain",
        "Each has the paper's 20 menus.",
        options={"risk": "Risk", "altruism": "Altruism"},
    )
    subjects: int = setting(
        160, "Subjects a menu", "The paper has 20, 80, 160 and 480.", within=(1, 50_000)
    )
    risk_tau: float = setting(
        0.6, "Median risk aversion τ", "Types are logistic.", within=(-10, 10), when=RISK
    )
    risk_sigma: float = setting(0.3, "Scale σ", "Of risk aversion.", within=(0, 10), when=RISK)
    altruism_tau: float = setting(
        0.2, "Median altruism τ", "Types are logistic.", within=(-10, 10), when=ALTRUISM
    )
    altruism_sigma: float = setting(0.2, "Scale σ", "Of altruism.", within=(0, 10), when=ALTRUISM)
    alpha: float = setting(
        0.4, "CES curvature α", "The same for all types.", within=(-10, 0.9), when=ALTRUISM
    )
    tokens: int = setting(
        0, "Tokens", "The steps in each budget. 0 allows any split.", within=(0, 1_000_000)
    )
    trembles: float = setting(0.0, "Trembles", "The share of random choices.", within=(0, 1))
    panel: bool = setting(False, "Panel", "The same subjects face every menu.")
    correlation: float = setting(
        0.6,
        "Correlation of a subject's types",
        "Between menus. At 1, each subject keeps one type.",
        within=(0, 1),
        when=("panel", (True,)),
    )

    personal: bool = setting(
        False, "Random budgets", "Each choice has a budget of its own, near one of the paper's."
    )

    def truth(self) -> dict[str, float]:
        if self.domain == "risk":
            return {"tau": self.risk_tau, "sigma": self.risk_sigma, "tremble": self.trembles}
        return {
            "tau": self.altruism_tau,
            "sigma": self.altruism_sigma,
            "alpha": self.alpha,
            "tremble": self.trembles,
        }


def draw_budgets(settings: BudgetSimulationSettings, job: Job) -> BudgetChoices:
    domain, truth = budgets.paper_menus(settings.domain), settings.truth()
    menus, correlation = len(domain.prices), settings.correlation * settings.panel
    ranks = budgets.draw_ranks(job.random("types"), settings.subjects, menus, correlation)
    types = budgets.logistic_types(ranks, truth["tau"], truth["sigma"])
    if settings.personal:
        domain = budgets.personal_menus(domain, settings.subjects, job.random("budgets"))
    wanted = domain.positions(budgets.menus_of(domain, types), types, settings.alpha)
    made = budgets.tremble(wanted, settings.trembles, settings.tokens, job.random("trembles"))
    return budgets.budget_choices(domain, made, settings.tokens, settings.panel)


def simulate_budgets(
    settings: BudgetSimulationSettings | None = None, job: Job | None = None
) -> Result:
    """Draw a sample. The table `choices` is a tidy budget file, and `truth` its parameters."""
    settings, job = settings or BudgetSimulationSettings(), job or Job()
    choices = draw_budgets(settings, job)
    truth = pd.DataFrame(settings.truth().items(), columns=["parameter", "value"])
    columns = {"parameter": Column("Parameter", words=SYMBOLS), "value": Column("Value")}
    return Result(
        title="Simulated budget choices",
        settings=settings,
        seed=job.seed,
        methods=_methods(settings, job.seed),
        findings=(
            Finding(
                f"{choices.summary()}, on the {settings.domain} design of Apesteguia and "
                "Ballester (2024). No real person made them."
            ),
        ),
        tables=(
            Table("choices", "Simulated choices", choices.to_frame()),
            Table("truth", "True parameters", truth, columns),
        ),
    )


def _methods(settings: BudgetSimulationSettings, seed: int) -> Methods:
    text, truth = Paragraph(), settings.truth()
    meaning = "a coefficient of constant relative risk aversion"
    if settings.domain == "altruism":
        meaning = f"the weight on the other in a CES utility with α = {exact(settings.alpha)}"
    text.say(
        f"We simulated {counted(20 * settings.subjects, 'choice')} on the 20 {settings.domain} "
        f"menus of {text.by(APESTEGUIA_BALLESTER_2024)}.",
        "Each choice has a budget of its own: one of those menus at random, with the first price "
        "lowered and the second raised by factors whose logs are uniform from 0 to 0.3."
        * settings.personal,
        f"Each choice is the best for a type, {meaning}, drawn from a logistic distribution with "
        f"location {exact(truth['tau'])} and scale {exact(truth['sigma'])}.",
        f"Each of {counted(settings.subjects, 'subject')} makes 20 choices, with types tied by a "
        f"Gaussian copula with correlation {exact(settings.correlation)}."
        if settings.panel
        else "Types are independent, and each choice is a different subject's.",
        f"With probability {exact(settings.trembles)} a choice is instead uniformly random."
        * bool(settings.trembles),
        f"Choices are rounded to splits of {counted(settings.tokens, 'token')}."
        * bool(settings.tokens),
    )
    return text.close(seed)


ANALYSIS = Analysis(BudgetSimulationSettings, simulate_budgets)
ENTRY = Entry(
    "simulate-budgets",
    "Simulate budget choices",
    "Draw choices from logistic types, on the risk or altruism menus of the ORUM paper.",
    takes=None,
)
