"""Choices from budget lines, by types drawn at random."""

from dataclasses import replace

import numpy as np
import pandas as pd

from choicescope.arrays import Floats, Ints
from choicescope.data.budgets import BudgetChoices
from choicescope.orum.domains import Altruism, BudgetDomain, Risk
from choicescope_resources import resource


def paper_menus(domain_name: str) -> BudgetDomain:
    """Tables 11 and 14 of Apesteguia and Ballester (2024)."""
    menus = pd.read_csv(resource("designs", f"{domain_name}-menus.csv"))
    prices = menus[["price1", "price2"]].to_numpy()
    if domain_name == Altruism.name:
        return Altruism(prices)
    return Risk(prices, np.column_stack([menus["prob1"], 1 - menus["prob1"]]))


def personal_menus(
    domain: BudgetDomain, subjects: int, random: np.random.Generator
) -> BudgetDomain:
    """As many menus for each subject: the design's, drawn at random and with prices disturbed."""
    drawn = domain.take(random.integers(len(domain.prices), size=subjects * len(domain.prices)))
    # Good 2 gets only dearer, so that under risk state 1 still pays more.
    factors = np.exp(random.uniform([-0.3, 0], [0, 0.3], drawn.prices.shape))
    return replace(drawn, prices=drawn.prices * factors)


def menus_of(domain: BudgetDomain, values: Floats) -> Ints:
    """The menu of each of values[subject, choice], whether menus are common or personal."""
    return np.arange(values.size).reshape(values.shape) % len(domain.prices)


def draw_ranks(
    random: np.random.Generator, subjects: int, menus: int, correlation: float
) -> Floats:
    """[subject, menu]: uniform in each menu, and tied within a subject by a Gaussian copula."""
    from scipy.special import ndtr

    lasting, passing = (random.standard_normal((subjects, size)) for size in (1, menus))
    ranks: Floats = ndtr(np.sqrt(correlation) * lasting + np.sqrt(1 - correlation) * passing)
    return ranks


def logistic_types(ranks: Floats, tau: float, sigma: float) -> Floats:
    return np.asarray(tau + sigma * np.log(ranks / (1 - ranks)))


def tremble(positions: Floats, share: float, tokens: int, random: np.random.Generator) -> Floats:
    """Replace that share of the choices by any number of tokens, or any position."""
    anywhere = random.random(positions.shape)
    if tokens:
        anywhere = np.floor(anywhere * (tokens + 1)) / tokens
    return np.where(random.random(positions.shape) < share, anywhere, positions)


def budget_choices(
    domain: BudgetDomain, positions: Floats, tokens: int = 0, panel: bool = False
) -> BudgetChoices:
    """From positions[subject, menu]. Without `panel`, each choice is a different subject's."""
    person, menu = np.indices(positions.shape)[0].ravel(), menus_of(domain, positions).ravel()
    subject = person if panel else np.arange(len(menu))
    position = np.round(positions * tokens) / tokens if tokens else positions
    subjects = tuple(str(number + 1) for number in range(subject[-1] + 1))
    return BudgetChoices(
        name=f"Simulated {domain.name} budgets",
        subjects=subjects,
        subject=subject,
        row_number=np.arange(len(menu)) + 1,
        covariates=pd.DataFrame({"simulated": "yes"}, index=pd.RangeIndex(len(subjects))),
        prices=domain.prices[menu],
        income=np.ones(len(menu)),
        bundles=domain.bundles(menu, position.ravel()),
        probabilities=domain.probabilities[menu] if isinstance(domain, Risk) else None,
        tokens=np.full(len(menu), tokens),
        labels=pd.DataFrame({"menu": menu + 1}).astype("str"),
    )
