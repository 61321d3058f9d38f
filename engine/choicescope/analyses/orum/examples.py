"""An example of each part, on simulated choices."""

from functools import partial
from typing import Any

from choicescope.analyses.declaration import Example
from choicescope.analyses.orum.settings import OrumSettings
from choicescope.analyses.simulate_budgets import BudgetSimulationSettings, draw_budgets
from choicescope.analyses.simulate_menus import MenuSimulationSettings, draw_menus
from choicescope.data.dataset import DataSet
from choicescope.jobs import Job


def _budgets(seed: int = 2, **settings: Any) -> DataSet:
    """A typical sample. With seed 1, the true model of altruism is rejected by chance."""
    return draw_budgets(BudgetSimulationSettings(**settings), Job(seed))


def _menus(**settings: Any) -> DataSet:
    return draw_menus(MenuSimulationSettings(**settings), Job(seed=2))


EXAMPLES = {
    "risk": Example(partial(_budgets, domain="risk"), OrumSettings(domain="risk")),
    "altruism": Example(partial(_budgets, domain="altruism"), OrumSettings(domain="altruism")),
    "line": Example(partial(_menus, design="line"), OrumSettings()),
    "menus": Example(partial(_menus, design="subsets"), OrumSettings()),
    "price-list": Example(partial(_menus, design="price-list", trembles=0.1), OrumSettings()),
    "gaussian": Example(
        partial(_menus, design="pairs", distribution="gaussian", trembles=0.05),
        OrumSettings(distribution="gaussian"),
    ),
    "mixture": Example(
        partial(_menus, design="line", sigma=0.1, tau=0.2, second_share=0.4),
        OrumSettings(components=3),
    ),
    "treatment": Example(
        partial(_menus, design="gambles", subjects=600, sigma=0.2, effect=0.25),
        OrumSettings(covariates="treatment", sigma_covariates="treatment"),
    ),
    "random-budgets": Example(
        partial(_budgets, seed=3, subjects=100, panel=True, personal=True), OrumSettings()
    ),
}
