"""The size and power of every ORUM test, and the coverage of the default fit's intervals.

    python tests/benchmarks/orum_size_and_power.py size|power [REPLICATIONS]

Samples are drawn on the paper's 20 menus. Each test has 99 draws, at which 0.05 is attainable.
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
from scipy.special import ndtri

from choicescope.jobs import Job
from choicescope.orum.equality import closest_alpha, equality_test
from choicescope.orum.fit import fit_types
from choicescope.orum.goodness import goodness_test
from choicescope.orum.ordering import order_budgets
from choicescope.orum.steps import axiom_of
from choicescope.simulation.budgets import budget_choices, draw_ranks, logistic_types, paper_menus

DRAWS, LEVEL, ALPHA, CORRELATION = 99, 0.05, 0.4, 0.6
TRUTH = {"risk": (0.6, 0.3), "altruism": (0.2, 0.2)}
MENUS = np.arange(20)


def chosen(domain, ranks, shift=0.0, normal=False):
    """By the paper's model, with types higher by `shift` sigmas in every other menu."""
    tau, sigma = TRUTH[domain.name]
    types = logistic_types(ranks, tau, sigma)
    if normal:
        types = tau + sigma * np.pi / np.sqrt(3) * ndtri(ranks)
    return domain.positions(MENUS, types + shift * sigma * (MENUS % 2), ALPHA)


def against_axiom(domain, ranks, violated):
    """On the axiom's boundary, or past it."""
    if domain.name == "altruism":
        spent = np.exp(ndtri(ranks)) * domain.slope ** (1.15 if violated else 1)
        return spent / (1 + spent)
    if violated:
        return chosen(domain, ranks, shift=1)
    return ranks * (1 / domain.prices.sum(axis=1)).min() * domain.prices[:, 1]


def replicate(domain, size, panel, tokens, power, job):
    """Whether each test rejects, and whether each interval covers."""
    ranks = draw_ranks(job.random("ranks"), size, len(MENUS), CORRELATION * panel)

    def sample(positions):
        return order_budgets(budget_choices(domain, positions, tokens, panel), domain.name).sample

    axiom = axiom_of(domain.name).test(sample(against_axiom(domain, ranks, power)), DRAWS, job)
    shifted = sample(chosen(domain, ranks, shift=power / 2))
    alpha = closest_alpha(shifted, [], job) if domain.curved else 0
    equality = equality_test(shifted, alpha, DRAWS, job)
    shaped = sample(chosen(domain, ranks, normal=True)) if power else shifted
    fit = fit_types(shaped, job, trembles=bool(tokens))
    goodness = goodness_test(fit, DRAWS, job)
    p_values = {
        "Axiom": axiom.p_value,
        "AD": equality.anderson_darling.p_value,
        "DTS": equality.dts.p_value,
        "AD any pair": equality.adjusted[0].min(),
        "DTS any pair": equality.adjusted[1].min(),
        "KS": goodness.kolmogorov_smirnov.p_value,
        "CvM": goodness.cramer_von_mises.p_value,
    }
    outcomes = {name: int(p <= LEVEL) for name, p in p_values.items()}
    if not power:
        outcomes["AD one pair"], outcomes["DTS one pair"] = (equality.p_values <= LEVEL).mean(
            axis=1
        )
    for name, true in zip(("tau", "sigma", "alpha"), (*TRUTH[domain.name], ALPHA), strict=True):
        if not power and name in fit.estimates:
            estimate, error = fit.estimates[name]
            outcomes[name] = int(abs(estimate - true) <= 1.96 * error)
    return outcomes


def main(power, replications):
    for name in TRUTH:
        domain, heading = paper_menus(name), True
        for size, panel, tokens in product((20, 80, 480), (False, True), (0, 100, 20)):
            totals = Counter()
            for number in range(replications):
                seed = Job().random(name, size, panel, tokens, number).integers(2**31)
                totals.update(replicate(domain, size, panel, tokens, power, Job(seed, threads=1)))
            if heading:
                print(f"\n{name}\n\n| N | Sample | Tokens | {' | '.join(totals)} |")
                print("| --- " * (3 + len(totals)) + "|")
                heading = False
            rates = " | ".join(f"{count / replications:.3f}" for count in totals.values())
            design = "panel" if panel else "independent"
            print(f"| {size} | {design} | {tokens or 'none'} | {rates} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1] == "power", int(sys.argv[2]) if sys.argv[2:] else 400)
