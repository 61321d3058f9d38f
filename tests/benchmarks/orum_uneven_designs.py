"""The size of the tests between menus, in designs that are not balanced or not exchangeable.

python tests/benchmarks/orum_uneven_designs.py [REPLICATIONS]
"""

import sys
from dataclasses import replace

import numpy as np
from orum_size_and_power import CORRELATION, DRAWS, LEVEL, MENUS, against_axiom, chosen
from scipy.special import ndtr

from choicescope.jobs import Job
from choicescope.orum.axioms import Sareu, Warp
from choicescope.orum.equality import equality_test
from choicescope.orum.ordering import order_budgets
from choicescope.simulation.budgets import budget_choices, draw_ranks, paper_menus

RISK, ALTRUISM = paper_menus("risk"), paper_menus("altruism")
PERSON, ODD = np.arange(80)[:, None], MENUS % 2 == 1
DESIGNS = {
    "unequal": "Independent, 8 or 80 choices a menu",
    "blocks": "Groups of 20 and 60 subjects, with 10 menus each",
    "missing": "Panel, with 20% or 90% of choices made",
    "chain": "Panel, with correlation 0.9 between neighbouring menus, fading",
}


def p_values(design, job):
    random, panel = job.random(design), design != "unequal"
    ranks = draw_ranks(random, len(PERSON), len(MENUS), CORRELATION * panel)
    if design == "chain":
        normal = random.standard_normal(ranks.shape)
        for menu in MENUS[1:]:
            normal[:, menu] = 0.9 * normal[:, menu - 1] + np.sqrt(0.19) * normal[:, menu]
        ranks = ndtr(normal)
    made = {
        "unequal": np.where(ODD, 80, 8) > PERSON,
        "blocks": (PERSON < 20) != ODD,
        "missing": random.random(ranks.shape) < np.where(ODD, 0.9, 0.2),
        "chain": ranks > 0,
    }[design]

    def sample(domain, positions):
        choices = budget_choices(domain, positions, panel=panel)
        bundles = np.where(made.reshape(-1, 1), choices.bundles, np.nan)
        return order_budgets(replace(choices, bundles=bundles), domain.name).sample

    axioms = [
        axiom.test(sample(domain, against_axiom(domain, ranks, False)), DRAWS, job).p_value
        for axiom, domain in ((Sareu(), RISK), (Warp(), ALTRUISM))
    ]
    found = equality_test(sample(RISK, chosen(RISK, ranks)), 0, DRAWS, job)
    return [*axioms, found.anderson_darling.p_value, found.dts.p_value, *found.adjusted.min(axis=1)]


if __name__ == "__main__":
    print(f"| Design | SAREU | WARP | AD | DTS | AD any pair | DTS any pair |\n{'| --- ' * 7}|")
    for name, title in DESIGNS.items():
        seeds = range(int(sys.argv[1]) if sys.argv[1:] else 200)
        rates = (np.array([p_values(name, Job(seed, 1)) for seed in seeds]) <= LEVEL).mean(axis=0)
        print(f"| {title} | {' | '.join(f'{rate:.3f}' for rate in rates)} |")
