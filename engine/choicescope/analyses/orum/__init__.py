"""Ordered random utility: the ten steps of Apesteguia and Ballester (2024)."""

from dataclasses import replace
from functools import partial

from choicescope.analyses.declaration import Analysis, Example, View
from choicescope.analyses.orum import findings, menus, tables
from choicescope.analyses.orum.figures import step_figures
from choicescope.analyses.orum.graph import graph_arrays, graph_detail, graph_page
from choicescope.analyses.orum.settings import OrumSettings
from choicescope.analyses.simulate_budgets import BudgetSimulationSettings, draw_budgets
from choicescope.data.budgets import BudgetChoices
from choicescope.jobs import Job
from choicescope.orum.axioms import axiom_of
from choicescope.orum.ordering import order_budgets
from choicescope.orum.steps import run_steps
from choicescope.results import Result

__all__ = ["ANALYSIS", "OrumSettings", "analyse_orum"]


def analyse_orum(
    choices: BudgetChoices, settings: OrumSettings | None = None, job: Job | None = None
) -> Result:
    """Test the three nested models on choices from budget lines, and estimate the narrowest.

    The main tables are `tests`, `estimates` and `quantiles`.
    """
    settings, job = settings or OrumSettings(), job or Job()
    domain = settings.domain
    if domain == "auto":
        domain = "altruism" if choices.probabilities is None else "risk"
    ordered = order_budgets(choices, domain, settings.tokens)
    axiom = axiom_of(domain, settings.utility)
    study = run_steps(ordered.sample, axiom, settings.trembles, settings.draws, job)

    figures = step_figures(study)
    arrays, controls = graph_arrays(study)
    if controls:
        page = graph_page(arrays, settings.utility, controls["quantile"].start)
        graph = page.figures[0]
        figures.insert(1, replace(graph, caption=f"{graph.caption} {page.findings[0].text}"))
    label = " (simulated data)" if choices.simulated else ""
    return Result(
        title=f"Ordered random utility: {domain}{label}",
        data_name=choices.name,
        settings=settings,
        seed=job.seed,
        findings=(
            *findings.verdicts(study, settings),
            *findings.estimates(study),
            *findings.describe(choices, ordered, settings),
            *findings.doubts(study, ordered, settings),
        ),
        figures=tuple(replace(figure, title=figure.title + label) for figure in figures),
        tables=(
            tables.tests_table(study, settings.draws),
            tables.estimates_table(study),
            tables.quantile_table(study, every=False),
            menus.menu_table(ordered),
            menus.corner_table(ordered),
            *tables.pair_tables(study),
            tables.quantile_table(study, every=True),
            menus.type_table(ordered, choices.subjects, study.alpha),
        ),
        arrays=arrays,
        controls=controls,
    )


def _example(domain: str) -> BudgetChoices:
    """A typical sample. With seed 1, the true model of altruism is rejected by chance."""
    return draw_budgets(BudgetSimulationSettings(domain=domain), Job(seed=2))


ANALYSIS = Analysis(
    OrumSettings,
    analyse_orum,
    views=(View("Graph by quantile", ("quantile",), graph_detail),),
    examples={
        domain: Example(partial(_example, domain), OrumSettings(domain=domain))
        for domain in ("risk", "altruism")
    },
)
