"""The paper's Tables 2 to 10, against the mean and 95% range of fresh samples on its design.

python tests/benchmarks/orum_paper_tables.py [REPLICATIONS]
"""

import sys

import numpy as np

from choicescope import BudgetSimulationSettings, Job
from choicescope.analyses.simulate_budgets import draw_budgets
from choicescope.orum.axioms import Sareu, Warp
from choicescope.orum.descriptive import log_odds_line, pairwise_alphas
from choicescope.orum.fit import fit_types
from choicescope.orum.goodness import goodness_test
from choicescope.orum.ordering import order_budgets

SIZES = (20, 80, 160, 480)
PAPER = {
    "risk": {
        "2: quantiles that fail": (17, 11, 8, 6),
        "3: CLA τ": (0.503, np.nan, 0.611, 0.603),  # illegible in our copy at N = 80
        "3: CLA σ": (0.382, 0.305, 0.300, 0.301),
        "4: ML τ": (0.567, 0.605, 0.606, 0.606),
        "4: ML σ": (0.323, 0.315, 0.308, 0.305),
        "5: KS": (0.596, 0.486, 0.484, 0.430),
        "5: CvM": (0.068, 0.041, 0.031, 0.036),
    },
    "altruism": {
        "6: pairs that fail": (3, 2, 0, 0),
        "7: median α": (0.456, 0.415, 0.393, 0.397),
        "8: CLA τ": (0.215, 0.227, 0.198, 0.198),
        "8: CLA σ": (0.259, 0.199, 0.202, 0.192),
        "9: ML τ": (0.272, 0.228, 0.205, 0.199),
        "9: ML σ": (0.211, np.nan, 0.198, 0.197),  # likewise
        "10: KS": (0.595, 0.461, 0.472, 0.382),
        "10: CvM": (0.049, 0.042, 0.025, 0.013),
    },
}


def figures(domain, size, job):
    choices = draw_budgets(BudgetSimulationSettings(domain=domain, subjects=size), job)
    sample, alpha = order_budgets(choices, domain).sample, 0
    if domain == "risk":
        first = [Sareu().check(sample, job).failed[size // 20 - 1 :: size // 20].sum()]
    else:
        alpha = np.median(pairwise_alphas(sample))
        first = [(Warp().test(sample, 0, job).violating > 0).sum(), alpha]
    line, fit = log_odds_line(sample, alpha, as_paper=True), fit_types(sample, job, alpha=alpha)
    found = goodness_test(fit, 0, job)
    statistics = found.kolmogorov_smirnov.statistic, found.cramer_von_mises.statistic
    return [*first, line.tau, line.sigma, *fit.values[:2], *statistics]


def main(replications):
    print(f"| Table | {' | '.join(f'N = {size}' for size in SIZES)} |\n{'| --- ' * 5}|")
    for domain, rows in PAPER.items():
        ours = np.array(
            [
                [figures(domain, size, Job(seed, 1)) for size in SIZES]
                for seed in range(replications)
            ]
        )
        for (name, printed), drawn in zip(rows.items(), ours.T, strict=True):
            cells = []
            for value, own in zip(printed, drawn, strict=True):
                low, high = np.quantile(own, [0.025, 0.975])
                paper = "?" if np.isnan(value) else f"{value:g}" + " †" * (not low <= value <= high)
                cells.append(f"{own.mean():.{1 if 'fail' in name else 3}f} ({paper})")
            print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
