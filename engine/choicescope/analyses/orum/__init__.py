"""Ordered random utility: the ten steps of Apesteguia and Ballester (2024)."""

from dataclasses import replace
from typing import Any

from choicescope.analyses.catalogue import Entry
from choicescope.analyses.declaration import Analysis, View
from choicescope.analyses.entrance import analysis
from choicescope.analyses.orum import findings, menu_pages, menus, tables
from choicescope.analyses.orum.covariates import choose_covariates, covariate_page
from choicescope.analyses.orum.examples import EXAMPLES
from choicescope.analyses.orum.figures import step_figures
from choicescope.analyses.orum.graph import graph_arrays, graph_detail, graph_page
from choicescope.analyses.orum.methods import orum_methods
from choicescope.analyses.orum.populations import budget_figures, mixture_page
from choicescope.analyses.orum.settings import OrumSettings
from choicescope.data.budgets import BudgetChoices
from choicescope.data.dataset import DataSet
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.line import LineChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope.errors import SettingsError
from choicescope.jobs import Job
from choicescope.orum.applications import APPLICATIONS
from choicescope.orum.domains import BudgetDomain, Discrete, Interval
from choicescope.orum.lottery_ordering import order_lotteries
from choicescope.orum.menu_ordering import order_discrete, order_line
from choicescope.orum.ordering import Ordered, order_budgets
from choicescope.orum.shapes import SHAPES
from choicescope.orum.steps import Plan, axiom_of, run_steps
from choicescope.results import Result
from choicescope.wording import listed

__all__ = ["ANALYSIS", "OrumSettings", "analyse_orum"]


@analysis("orum", OrumSettings)
def analyse_orum(choices: DataSet, settings: OrumSettings, job: Job) -> Result:
    """Test the three nested models, and estimate the narrowest. The choices are from budgets, a
    line, discrete menus or lottery pairs.

    The main tables are `tests`, `estimates` and `quantiles`.
    """
    covariates = choose_covariates(choices, settings)
    ordered = _order(choices, settings, job)
    if settings.heaps:
        ordered = ordered.rounded(always=True)
    domain = ordered.sample.domain
    plan = Plan(
        settings.trembles, settings.draws, SHAPES[settings.distribution], settings.components
    )
    study = run_steps(ordered.sample, axiom_of(domain.name, settings.utility), plan, job)
    mixture = mixture_page(study)
    effects, wald_tests = covariate_page(study, covariates, job)

    figures = menu_pages.figures(study) if isinstance(domain, Discrete) else step_figures(study)
    arrays, controls = graph_arrays(study)
    if controls and (study.axiom_test or controls["quantile"].flagged or not study.properties):
        page = graph_page(arrays, settings.utility, controls["quantile"].start)
        graph = page.figures[0]
        figures.insert(1, replace(graph, caption=f"{graph.caption} {page.findings[0].text}"))
    figures = [*effects.figures, *mixture.figures, *budget_figures(study), *figures]
    if isinstance(domain, BudgetDomain):
        by_menu = [menus.menu_table(ordered), menus.corner_table(ordered)]
        types = menus.type_table(ordered, choices.subjects, study.alpha)
    else:
        by_menu = [menu_pages.menu_table(study)]
        types = menu_pages.type_table(study, choices.subjects)
    label = choices.title_suffix
    return Result(
        title=f"Ordered random utility: {domain.name}{label}",
        settings=settings,
        seed=job.seed,
        findings=(
            *findings.verdicts(study, settings),
            *findings.estimates(study),
            *mixture.findings,
            *effects.findings,
            *findings.describe(choices, ordered, settings),
            *findings.doubts(study, ordered, settings),
        ),
        figures=tuple(replace(figure, title=figure.title + label) for figure in figures),
        tables=(
            tables.tests_table(study, settings.draws, wald_tests),
            tables.estimates_table(study),
            *effects.tables,
            *mixture.tables,
            *menu_pages.property_tables(study, settings.level),
            tables.quantile_table(study, every=False),
            *by_menu,
            *tables.pair_tables(study),
            tables.quantile_table(study, every=True),
            types,
        ),
        methods=orum_methods(choices, ordered, study, effects, settings, job.seed),
        arrays=arrays,
        controls=controls,
    )


def _order(choices: DataSet, settings: OrumSettings, job: Job) -> Ordered[Any]:
    def domain(*fitting: str) -> str:
        if settings.domain not in ("auto", *fitting):
            raise SettingsError(
                f"Domain (domain) is {settings.domain}, which does not suit {choices.name}. Leave "
                f"it at auto, or use one that does: {listed(fitting)}."
            )
        return fitting[0] if settings.domain == "auto" else settings.domain

    def kinds_of(base: type, usual: str) -> list[str]:
        names = (name for name, item in APPLICATIONS.items() if issubclass(item.domain, base))
        return list(dict.fromkeys([usual, *names]))

    if isinstance(choices, BudgetChoices):
        usual = "altruism" if choices.probabilities is None else "risk"
        return order_budgets(choices, domain(*kinds_of(BudgetDomain, usual)), settings.tokens)
    if isinstance(choices, LineChoices):
        return order_line(choices, settings.tokens, domain(*kinds_of(Interval, "line")))
    if isinstance(choices, DiscreteChoices):
        domain("discrete", *(() if choices.prizes is None else ("lotteries", "risk")))
        return order_discrete(choices, settings.wealth, job)
    assert isinstance(choices, LotteryChoices)
    domain("lotteries", "discrete", "risk")
    return order_lotteries(choices, settings.wealth, settings.lists == "whole", job)


ANALYSIS = Analysis(
    OrumSettings,
    analyse_orum,
    views=(View("Graph by quantile", ("quantile",), graph_detail),),
    examples=EXAMPLES,
)
ENTRY = Entry(
    "orum",
    "Ordered random utility",
    "Test three nested models of ordered types, on budgets, lines, menus or price lists.",
    takes="budgets",
    examples={
        "risk": "Ordered random utility: simulated choices under risk",
        "altruism": "Ordered random utility: simulated giving",
        "line": "Ordered random utility: simulated choices on a line",
        "menus": "Ordered random utility: simulated discrete menus",
        "price-list": "Ordered random utility: simulated Holt-Laury lists",
        "gaussian": "Gaussian types: simulated lottery pairs",
        "mixture": "A mixture of types: simulated choices on a line",
        "treatment": "A treatment's effect: simulated Eckel-Grossman choices",
        "random-budgets": "Ordered random utility: simulated random budgets",
    },
    also=("line", "discrete", "lotteries"),
    needs="two goods",
    first_for="one task each",
)
