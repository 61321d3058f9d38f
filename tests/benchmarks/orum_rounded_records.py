"""How often the default analysis rejects a true model whose payouts were rounded for the record.

python tests/benchmarks/orum_rounded_records.py [REPLICATIONS]
"""

import sys

import numpy as np

from choicescope import BudgetSimulationSettings, Job, OrumSettings, analyse_orum, read_budgets
from choicescope.analyses.simulate_budgets import draw_budgets
from choicescope.orum.domains import Risk
from choicescope.simulation.budgets import budget_choices


def paper(seed, **settings):
    frame = draw_budgets(BudgetSimulationSettings(subjects=80, **settings), Job(seed)).to_frame()
    return frame.drop(columns="tokens", errors="ignore")


def personal(seed):
    """50 subjects with 25 budgets each, whose intercepts are from 10 to 100."""
    random = np.random.default_rng(seed)
    ends = random.uniform(10, 100, (4000, 2)).round(1)
    domain = Risk(1 / np.sort(ends[ends.max(axis=1) > 50][:1250])[:, ::-1], np.full((1250, 2), 0.5))
    with np.errstate(invalid="ignore"):
        wanted = domain.positions(np.arange(1250), random.logistic(0.6, 0.3, 1250))
    frame = budget_choices(domain, np.nan_to_num(wanted)[None]).to_frame()
    return frame.drop(columns="menu").assign(subject=np.arange(1250) // 25)


def rounded(frame, decimals):
    return frame.round({"x1": decimals, "x2": decimals})


def worked_out(frame, decimals):
    frame = frame.round({"x2": decimals})
    return frame.assign(x1=(1 - frame["x2"] * frame["price2"]) / frame["price1"])


def converted(frame):
    return frame.assign(x1=frame["x1"] / 3, x2=frame["x2"] / 3, income=1 / 3)


DESIGNS = {
    "Not rounded": paper,
    "100 unnamed tokens, in cents": lambda seed: rounded(paper(seed, tokens=100), 2),
    "Cents, divided by 3": lambda seed: converted(rounded(paper(seed), 2)),
    "x2 in cents, and x1 worked out": lambda seed: worked_out(paper(seed), 2),
    "Personal budgets, to one decimal": lambda seed: rounded(personal(seed), 1),
    "The same, with x1 worked out": lambda seed: worked_out(personal(seed), 1),
    "Altruism with α = 0.8, to one decimal": lambda seed: rounded(
        paper(seed, domain="altruism", alpha=0.8), 1
    ),
}


def rejections(frame, seed):
    result = analyse_orum(read_budgets(frame), OrumSettings(draws=39), Job(seed, 1))
    p_values = result.table("tests").groupby("model")["p_value"].first()
    impossible = "No type makes" in result.findings[3].text
    return [p_values["semi-nonparametric"] <= 0.05, p_values["parametric"] <= 0.05, impossible]


if __name__ == "__main__":
    print(f"| Record | Equal types | CvM | A choice of probability zero |\n{'| --- ' * 4}|")
    for title, design in DESIGNS.items():
        seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
        rates = np.mean([rejections(design(seed), seed) for seed in seeds], axis=0)
        cells = (f"{rate:.2f}" for rate in rates)
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
