"""Choicescope: analyse noisy choices from economic experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

# Each name is imported when first used, so that the command and the window start at once.
_HOMES = {
    "ChoicescopeError": "errors",
    "Job": "jobs",
    "Result": "results",
    "SimulationSettings": "analyses.simulate",
    "WelfareSettings": "analyses.welfare",
    "analyse_welfare": "analyses.welfare",
    "CovariateSettings": "analyses.welfare_covariates",
    "analyse_covariates": "analyses.welfare_covariates",
    "ComparisonSettings": "analyses.compare_models",
    "compare_models": "analyses.compare_models",
    "simulate_lotteries": "analyses.simulate",
    "BudgetSimulationSettings": "analyses.simulate_budgets",
    "MenuSimulationSettings": "analyses.simulate_menus",
    "simulate_menus": "analyses.simulate_menus",
    "OrumSettings": "analyses.orum",
    "analyse_orum": "analyses.orum",
    "simulate_budgets": "analyses.simulate_budgets",
    "ConsistencySettings": "analyses.consistency",
    "analyse_consistency": "analyses.consistency",
    "check_garp": "consistency.subjects",
    "Exclusion": "data.exclusions",
    "Recipe": "importing.recipes",
    "check_data": "data.checks",
    "exclude": "data.exclusions",
    "import_data": "importing.recipes",
    "open_table": "importing.sources",
    "read_recipe": "importing.recipes",
    "read_budgets": "importing.budgets",
    "read_data": "importing.tidy",
    "read_lotteries": "importing.lotteries",
    "Project": "project",
    "open_project": "project",
    "save_figure": "reporting.figures",
    "write_result": "reporting.folder",
    "PooledSettings": "analyses.pooled",
    "estimate_pooled": "analyses.pooled",
    "HierarchicalSettings": "analyses.hierarchical",
    "estimate_hierarchical": "analyses.hierarchical",
    "PlanSettings": "analyses.plan",
    "plan_study": "analyses.plan",
    "OrumPlanSettings": "analyses.plan_orum",
    "plan_orum": "analyses.plan_orum",
    "save_table": "reporting.tables",
    "save_report": "reporting.report",
    "save_package": "replication",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from choicescope.analyses.compare_models import ComparisonSettings as ComparisonSettings
    from choicescope.analyses.compare_models import compare_models as compare_models
    from choicescope.analyses.consistency import ConsistencySettings as ConsistencySettings
    from choicescope.analyses.consistency import analyse_consistency as analyse_consistency
    from choicescope.analyses.hierarchical import HierarchicalSettings as HierarchicalSettings
    from choicescope.analyses.hierarchical import estimate_hierarchical as estimate_hierarchical
    from choicescope.analyses.orum import OrumSettings as OrumSettings
    from choicescope.analyses.orum import analyse_orum as analyse_orum
    from choicescope.analyses.plan import PlanSettings as PlanSettings
    from choicescope.analyses.plan import plan_study as plan_study
    from choicescope.analyses.plan_orum import OrumPlanSettings as OrumPlanSettings
    from choicescope.analyses.plan_orum import plan_orum as plan_orum
    from choicescope.analyses.pooled import PooledSettings as PooledSettings
    from choicescope.analyses.pooled import estimate_pooled as estimate_pooled
    from choicescope.analyses.simulate import SimulationSettings as SimulationSettings
    from choicescope.analyses.simulate import simulate_lotteries as simulate_lotteries
    from choicescope.analyses.simulate_budgets import (
        BudgetSimulationSettings as BudgetSimulationSettings,
    )
    from choicescope.analyses.simulate_budgets import simulate_budgets as simulate_budgets
    from choicescope.analyses.simulate_menus import (
        MenuSimulationSettings as MenuSimulationSettings,
    )
    from choicescope.analyses.simulate_menus import simulate_menus as simulate_menus
    from choicescope.analyses.welfare import WelfareSettings as WelfareSettings
    from choicescope.analyses.welfare import analyse_welfare as analyse_welfare
    from choicescope.analyses.welfare_covariates import CovariateSettings as CovariateSettings
    from choicescope.analyses.welfare_covariates import analyse_covariates as analyse_covariates
    from choicescope.consistency.subjects import check_garp as check_garp
    from choicescope.data.checks import check_data as check_data
    from choicescope.data.exclusions import Exclusion as Exclusion
    from choicescope.data.exclusions import exclude as exclude
    from choicescope.errors import ChoicescopeError as ChoicescopeError
    from choicescope.importing.budgets import read_budgets as read_budgets
    from choicescope.importing.lotteries import read_lotteries as read_lotteries
    from choicescope.importing.recipes import Recipe as Recipe
    from choicescope.importing.recipes import import_data as import_data
    from choicescope.importing.recipes import read_recipe as read_recipe
    from choicescope.importing.sources import open_table as open_table
    from choicescope.importing.tidy import read_data as read_data
    from choicescope.jobs import Job as Job
    from choicescope.project import Project as Project
    from choicescope.project import open_project as open_project
    from choicescope.replication import save_package as save_package
    from choicescope.reporting.figures import save_figure as save_figure
    from choicescope.reporting.folder import write_result as write_result
    from choicescope.reporting.report import save_report as save_report
    from choicescope.reporting.tables import save_table as save_table
    from choicescope.results import Result as Result


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'choicescope' has no attribute {name!r}")
    return getattr(import_module(f"choicescope.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
