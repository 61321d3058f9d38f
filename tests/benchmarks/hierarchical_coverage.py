"""Hierarchical against per-subject costs on simulated truth, with 20 choices a subject.

    python tests/benchmarks/hierarchical_coverage.py [MODEL [SAMPLES [SEED]]]

Each row pools SAMPLES samples of 218 subjects, or as many subjects in smaller samples. It gives
the ratio of root mean squared errors and the coverage of 95% intervals, at alpha 0.95, and how
often the population's own intervals hold its true means and SDs.
"""

import sys

import numpy as np
import pandas as pd

import choicescope as cs
from choicescope.simulation.lotteries import Design, danish_design
from choicescope.welfare.costs import CostRule, find_stakes

PAIRS = {
    "every third": lambda random: np.arange(0, 60, 3),
    "first 20": lambda random: np.arange(20),
    "last 20": lambda random: np.arange(40, 60),
    "random 20": lambda random: random.choice(60, 20, replace=False),
}
# Means and SDs of gamma, ln a, ln b and ln noise in kroner.
DEFAULT = np.array([[0.5, np.log(0.7), 0, np.log(50)], [0.3, 0.25, 0.25, 0.6]])
VARIED = np.array([[1.0, np.log(0.6), 0.2, np.log(100)], [0.6, 0.4, 0.4, 0.9]])
ALIKE = np.array([[0.2, np.log(0.9), 0, np.log(20)], [0.15, 0.1, 0.1, 0.3]])


def normal(random, shape):
    return random.standard_normal(shape)


def correlated(random, shape):
    return (normal(random, shape) + normal(random, shape[1])) / np.sqrt(2)


def two_types(random, shape):
    """Three in ten are more averse, weigh chances less and are noisier, by 4.5 within-type SDs."""
    other = (random.random(shape[1]) < 0.3) - 0.3
    return 0.9 * other / np.sqrt(0.21) + np.sqrt(0.19) * normal(random, shape)


def skewed(random, shape):
    return random.exponential(size=shape) - 1


def heavy_tails(random, shape):
    return random.standard_t(3, shape).clip(-12, 12) / np.sqrt(3)


CASES = [
    *(("default", pairs, DEFAULT, normal, 218) for pairs in PAIRS),
    ("varied and noisy", "random 20", VARIED, normal, 218),
    ("alike and careful", "random 20", ALIKE, normal, 218),
    ("correlated", "random 20", DEFAULT, correlated, 218),
    ("two types", "random 20", DEFAULT, two_types, 218),
    ("skewed", "random 20", DEFAULT, skewed, 218),
    ("heavy tails", "random 20", DEFAULT, heavy_tails, 218),
    ("default, 30 subjects", "random 20", DEFAULT, normal, 30),
]


def one_sample(settings, pairs, moments, shape, subjects, random):
    model, whole, rows = settings.choice_model(), danish_design(), PAIRS[pairs](random)
    design = Design(whole.prizes[rows], whole.probabilities[rows])
    traits = moments[0, :, None] + moments[1, :, None] * shape(random, (4, subjects))
    truth = {"gamma": traits[0], "prelec_a": np.exp(traits[1]), "prelec_b": np.exp(traits[2])}
    mu = design.mu_for(model, model.point(design.battery, mu=1.0, **truth), np.exp(traits[3]))
    point = model.point(design.battery, mu=mu, **truth)
    choices = design.choices(model, point, random.random((subjects, 20)))
    costs = find_stakes(model, design.battery, point, design.repeats).costs(CostRule(0.95))
    result = cs.estimate_hierarchical(choices, settings, cs.Job(threads=1))
    frame = result.table("welfare").assign(awc_true=costs.awc[0], rwc_true=costs.rwc[0])

    true = moments.copy()
    true[0, 3] -= np.log((design.prizes * design.probabilities).sum(axis=2).mean())
    true = true[:, [0, 3] if settings.model == "eut" else slice(None)].T.ravel()
    fitted = result.table("population").query("statistic in ('mean', 'sd')")
    frame["student"] = result.arrays["heavy_tails"][0]
    return frame, ((fitted["low"] <= true) & (true <= fitted["high"])).to_numpy()


if __name__ == "__main__":
    model, samples, seed = *sys.argv[1:], *["eut", "4", "2718"][len(sys.argv) - 1 :]
    settings = cs.HierarchicalSettings(model=model, alphas=0.95)
    print("population | pairs | RMSE ratio AWC / RWC | coverage | means and SDs held | t chosen")
    for name, pairs, moments, shape, subjects in CASES:
        random = cs.Job(int(seed)).random(model, name, pairs)
        runs = [
            one_sample(settings, pairs, moments, shape, subjects, random)
            for _ in range(int(samples) * 218 // subjects)
        ]
        frame, ratios, covered = pd.concat([frame for frame, _ in runs]), [], []
        for cost in ("awc", "rwc"):
            true = frame[f"{cost}_true"]
            own, alone = (((frame[x] - true) ** 2).mean() for x in (cost, f"{cost}_alone"))
            ratios.append(f"{np.sqrt(own / alone):.2f}")
            inside = true.between(frame[f"{cost}_low"], frame[f"{cost}_high"])
            covered.append(f"{100 * inside.mean():.1f}")
        held = np.concatenate([held for _, held in runs])
        cells = name, pairs, " / ".join(ratios), " / ".join(covered), f"{held.sum()}/{len(held)}"
        print(*cells, f"{frame['student'].mean():.0%}", sep=" | ", flush=True)
