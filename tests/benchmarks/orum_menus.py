"""Size, power and coverage on a line, on discrete menus and on random budgets.

    python tests/benchmarks/orum_menus.py PART REPLICATIONS

PART is menus, power, cycle, budgets, covariates or mixtures. Each test has 99 draws.
"""

import sys
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from choicescope import BudgetSimulationSettings, Job, MenuSimulationSettings, OrumSettings
from choicescope.analyses.orum import _order
from choicescope.analyses.simulate_budgets import draw_budgets
from choicescope.analyses.simulate_menus import draw_menus
from choicescope.orum.covariates import regress
from choicescope.orum.domains import Discrete
from choicescope.orum.fit import fit_types
from choicescope.orum.independence import independence_test
from choicescope.orum.menu_axioms import Acyclicity
from choicescope.orum.menu_ordering import Menu, discrete_sample
from choicescope.orum.mixture import fit_mixtures
from choicescope.orum.sample import Inapplicable
from choicescope.orum.shapes import SHAPES
from choicescope.orum.steps import Plan, axiom_of, run_steps
from choicescope.simulation import budgets
from choicescope.simulation.menus import DESIGNS

DRAWS, LEVEL, TAU, SIGMA, CORRELATION = 99, 0.05, 0.5, 0.3, 0.6


class Serial(Job):
    """Starting threads would take longer than these small samples do."""

    def map(self, work, items, stage):
        return [work(item) for item in items]


def ordered(data, job):
    return _order(data, OrumSettings(), job).sample


def menus(job, design, size, panel, truth):
    """`shifted` has types higher by sigma in every other menu."""
    shape = SHAPES["gaussian" if truth == "gaussian" else "logistic"]

    def draw(count):
        ranks = budgets.draw_ranks(job.random("types"), size, count, CORRELATION * panel)
        types = TAU + SIGMA * (
            shape.quantile(ranks) + (truth == "shifted") * (np.arange(count) % 2)
        )
        if truth == "uniform":
            types = TAU + SIGMA * np.pi * (2 * ranks - 1)
        return types.ravel(), job.random("trembling").random(types.size) < 0.1 * (
            truth == "trembles"
        )

    sample = ordered(DESIGNS[design](draw, pd.DataFrame(index=range(size)), job.random()), job)
    sample = sample if panel else replace(sample, subject=np.arange(len(sample)))
    plan = Plan(truth == "trembles", DRAWS, shape)
    study = run_steps(sample, axiom_of(sample.domain.name), plan, job)
    tests = {"Axiom": study.axiom_test}
    tests |= {
        x.name: x.test
        for key, x in study.properties.items()
        if key not in ("quantile_acyclicity", "d_cla")
    }
    tests["AD"] = study.equality and study.equality.anderson_darling
    tests["Fit"] = study.ratio or (study.goodness and study.goodness.cramer_von_mises)
    outcomes = {name: test.p_value <= LEVEL for name, test in tests.items() if test}
    if study.fit and truth not in ("shifted", "uniform"):
        for name, true in (("tau", TAU), ("sigma", SIGMA)):
            estimate, error = study.fit.estimates[name]
            outcomes[name] = abs(estimate - true) <= 1.96 * error
    return outcomes


def cycle(job, size, panel, gap):
    """Menus xy, yz and xz. Quantiles between xz's share and the others' have a cycle of three."""
    sets = ([0, 1], [1, 2], [0, 2])
    three = [Menu(str(own), np.array(own), ["low", "high"], np.array([np.nan])) for own in sets]
    ranks = budgets.draw_ranks(job.random("types"), size, 3, CORRELATION * panel)
    subject, menu = (index.ravel() for index in np.indices(ranks.shape))
    place = (ranks > [0.5, 0.5, 0.5 - gap]).ravel().astype(int)
    sample = discrete_sample(
        Discrete, three, menu, subject if panel else np.arange(len(menu)), place
    )
    return {"Acyclicity": Acyclicity().test(sample, DRAWS, job).p_value <= LEVEL}


def personal(job, domain, recorded, shift):
    """50 subjects with 20 budgets each. Types move by `shift` sigmas a deviation of log wealth."""
    tau, sigma = (0.6, 0.3) if domain == "risk" else (0.2, 0.2)
    own = budgets.personal_menus(budgets.paper_menus(domain), 50, job.random("budgets"))
    ranks = budgets.draw_ranks(job.random("types"), 50, 20, CORRELATION)
    wealth = np.log(own.wealth).reshape(ranks.shape)
    types = (
        budgets.logistic_types(ranks, tau, sigma)
        + shift * sigma * (wealth - wealth.mean()) / wealth.std()
    )
    tokens = 100 * (recorded == "100 tokens")
    data = budgets.budget_choices(
        own, own.positions(budgets.menus_of(own, types), types, 0.4), tokens, True
    )
    if recorded == "2 decimals":
        data = replace(data, bundles=data.bundles.round(2))
    sample = ordered(data, job)
    fit = fit_types(sample, job, trembles=bool(tokens))
    estimate, error = fit.estimates["tau"]
    rejects = independence_test(sample, fit, DRAWS, job).p_value <= LEVEL
    return {"Independence": rejects, "tau": abs(estimate - tau) <= 1.96 * error}


def covariates(job, design, size):
    """Every other subject's tau is 0.1 higher. A second covariate, a quantity, has no effect."""
    if design in ("risk", "altruism"):
        domain, (tau, sigma) = (
            budgets.paper_menus(design),
            (0.6, 0.3) if design == "risk" else (0.2, 0.2),
        )
        ranks = budgets.draw_ranks(job.random("types"), size, 20, CORRELATION)
        types = budgets.logistic_types(ranks, tau, sigma) + 0.1 * (np.arange(size) % 2)[:, None]
        data = budgets.budget_choices(
            domain, domain.positions(np.arange(20), types, 0.4), 100, True
        )
    else:
        data = draw_menus(MenuSimulationSettings(design=design, subjects=size, effect=0.1), job)
    fit = fit_types(ordered(data, job), job)
    subject = fit.model.sample.subject
    terms = {"treated": subject % 2.0, "age": job.random("age").normal(40, 10, size)[subject]}
    found = regress(fit, {"tau": terms, "log_sigma": terms}, job)
    truth = {(equation, term): 0.0 for equation in ("tau", "log_sigma") for term in terms}
    truth["tau", "treated"] = 0.1
    outcomes = {
        f"{term} in {equation}": abs(found.estimate[at] - truth[equation, term]) <= found.margin[at]
        for at, (equation, term) in enumerate(found.names)
        if term in terms and found.se[at] > 0
    }
    for name in terms:
        if test := found.wald(np.array([term == name for _, term in found.names])):
            outcomes[f"Wald, {name}"] = test.p_value <= LEVEL
    return outcomes


def mixtures(job, design, correlation, components):
    """200 subjects. Two components have sigma 0.15, tau 0.2 and 1, and weights 0.6 and 0.4."""
    two = {"tau": 0.2, "sigma": 0.15, "second_share": 0.4} if components == 2 else {}
    if design == "risk":
        data = draw_budgets(
            BudgetSimulationSettings(subjects=200, tokens=20, panel=True, correlation=correlation),
            job,
        )
    else:
        data = draw_menus(
            MenuSimulationSettings(design=design, correlation=correlation, **two), job
        )
    best = fit_mixtures(fit_types(ordered(data, job), job), 3, job).best
    outcomes = {"Right number": len(best.weights) == components}
    for name, true in (("tau_1", 0.2), ("sigma_1", 0.15), ("weight_1", 0.6)):
        if two and len(best.weights) == 2 and name in best.estimates:
            outcomes[name] = abs(best.estimates[name][0] - true) <= 1.96 * best.estimates[name][1]
    return outcomes


SAMPLES = ((30, False), (30, True), (200, False), (200, True))
PARTS = {
    "menus": (
        menus,
        [
            *(
                (design, *own, "logistic")
                for design in ("line", "subsets", "pairs", "price-list")
                for own in SAMPLES
            ),
            ("gambles", 200, False, "logistic"),
            *product(("line", "subsets"), [200], [True], ["gaussian"]),
            *product(("pairs", "price-list"), [200], [True], ["trembles"]),
        ],
    ),
    "power": (
        menus,
        [
            *product(("line", "subsets", "price-list"), (30, 200), [True], ["shifted"]),
            *product(("line", "subsets", "price-list"), [200], [True], ["uniform"]),
        ],
    ),
    "cycle": (cycle, [(*own, gap) for gap in (0, 0.2) for own in SAMPLES]),
    "budgets": (
        personal,
        [
            (*own, shift)
            for shift in (0, 0.15)
            for own in (
                ("risk", "exact"),
                ("risk", "2 decimals"),
                ("risk", "100 tokens"),
                ("altruism", "exact"),
            )
        ],
    ),
    "covariates": (
        covariates,
        [
            *product(("line", "subsets", "price-list", "risk", "altruism"), (40, 200)),
            ("gambles", 200),
        ],
    ),
    "mixtures": (mixtures, [*product(("line", "price-list"), (0.6, 1), (1, 2)), ("risk", 1, 1)]),
}


def main(part, replications):
    """A rate is among the samples that gave it, whose number is shown if it is not all."""
    replicate, cases = PARTS[part]
    for case in cases:
        hits, tried = Counter(), Counter()
        for number in range(replications):
            job = Serial(Job().random(part, case, number).integers(2**31), threads=1)
            try:
                outcomes = replicate(job, *case)
            except Inapplicable:
                continue
            hits.update({name: int(hit) for name, hit in outcomes.items()})
            tried.update(list(outcomes))
        rates = (f"{x} {hits[x] / n:.3f}{f' ({n})' * (n < replications)}" for x, n in tried.items())
        print(case, "; ".join(rates), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
