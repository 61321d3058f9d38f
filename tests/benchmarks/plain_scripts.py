"""How long the script that users would write takes, for each analysis.

Each function takes the data and the settings. It times a sample of the script's repeats, and
scales that up to seconds for the whole job.
"""

import sys
import time
from pathlib import Path

import numpy as np
from orum_speed import plain_seconds
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax

import choicescope as cs

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain import PlainSubject
from plain_hierarchy import PlainHierarchy
from plain_pooled import PlainPooled, designs_of

SAMPLE = 100  # subjects


# Where the script starts: risk aversion, the log of mu, and any further parameters.
STARTS = {
    "eut": [0.3, -3.0],
    "contextual": [0.3, -3.0],
    "expo-power": [0.3, -3.0, 0.1],
    "rdu": [0.3, -3.0, 0.0, 0.0],
}


def lean_loss(subject, sign, model):
    """Minus the log-likelihood, vectorised. `sign` is 1 where the right lottery was chosen."""
    prizes = np.maximum(subject.prizes / subject.unit, 1e-12)
    logs = -np.log(np.clip(subject.cumulative, 1e-300, 1))
    offered = np.where(subject.probabilities > 0, prizes, np.nan)
    best, worst = np.nanmax(offered, axis=(1, 2)), np.nanmin(offered, axis=(1, 2))

    def loss(x):
        weights, power, mu = subject.probabilities, 1 - x[0], np.exp(x[1])
        if model == "rdu":
            weights = np.diff(np.exp(-np.exp(x[3]) * logs ** np.exp(x[2])), axis=2, prepend=0)
        if model == "expo-power":
            value = (weights * np.expm1(-x[2] * prizes**power)).sum(axis=2) / -x[2]
        else:
            value = (weights * prizes**power).sum(axis=2) / power
        if model == "contextual":
            mu = mu * (best**power - worst**power) / power
        return -log_expit(sign * (value[:, 1] - value[:, 0]) / mu).sum()

    return loss


def bfgs(loss, start):
    """The least loss found, and the seconds taken."""
    started = time.perf_counter()
    with np.errstate(all="ignore"):
        found = minimize(loss, start, method="BFGS")
    return found.fun, time.perf_counter() - started


def scipy_fit(choices, model):
    """One BFGS run on redrawn choices, and no costs."""
    choices = choices.only(choices.subject < SAMPLE)
    fits = len(choices.subjects)
    result = cs.analyse_welfare(choices, cs.WelfareSettings(bootstrap=0))
    estimates, random, total = result.table("subjects"), np.random.default_rng(0), 0.0
    for place in range(fits):
        subject = PlainSubject.of(choices, place)
        chances = expit(subject.index(estimates["gamma"][place], estimates["mu"][place]))
        sign = np.where(random.random(len(chances)) < chances, 1, -1)
        total += bfgs(lean_loss(subject, sign, model), STARTS[model])[1]
    return total / fits


def welfare(choices, settings):
    fits = len(choices.subjects) * (settings.bootstrap + 1)
    return fits * scipy_fit(choices, settings.model)


def welfare_on_budgets(choices, settings):
    """The same, with each budget's splits as the alternatives of a multinomial logit."""
    shares, sample, total = np.linspace(0, 1, settings.steps + 1), min(len(choices.subjects), 20), 0
    for place in range(sample):
        rows = choices.subject == place
        tops = choices.income[rows, None] / choices.prices[rows]
        prizes = np.maximum(tops[:, :, None] / tops.max() * [1 - shares, shares], 1e-12)
        chosen = np.rint(choices.bundles[rows, 1] / tops[:, 1] * settings.steps).astype(int)

        def loss(x, prizes=prizes, chosen=chosen, chances=choices.probabilities[rows, :, None]):
            index = (chances * prizes ** (1 - x[0])).sum(axis=1) / (1 - x[0]) / np.exp(x[1])
            return -log_softmax(index, axis=1)[np.arange(len(chosen)), chosen].sum()

        total += bfgs(loss, STARTS["eut"])[1]
    return total / sample * len(choices.subjects) * (settings.bootstrap + 1)


def compare_models(choices, settings):
    return len(choices.subjects) * sum(scipy_fit(choices, model) for model in settings.each())


def pooled(choices, settings):
    """statsmodels' generic likelihood model, with clustered errors."""
    frame, started = choices.to_frame(), time.perf_counter()
    equations = [settings.covariates.split()] * (2 if settings.model == "eut" else 4)
    PlainPooled(frame, designs_of(frame, equations)).clustered()
    return time.perf_counter() - started


def hierarchical(choices, settings):
    """10,000 sweeps of a vectorised Metropolis sampler, and costs at every fifth."""
    sampler, started = (
        PlainHierarchy(choices, 2 if settings.model == "eut" else 4),
        time.perf_counter(),
    )
    _, traits = sampler.sample(50, np.random.default_rng(0))
    for own in traits[::5]:
        sampler.costs(own)
    return (time.perf_counter() - started) * 10_000 / 50


def orum(choices, settings):
    return sum(plain_seconds(choices, len(np.unique(choices.prices, axis=0))).values())


def consistency(choices, settings):
    """The CCEI alone, by bisection over Warshall's closure, for subjects and random choosers."""
    sample, started = min(len(choices.subjects), 10), time.perf_counter()
    for place in range(sample):
        rows = choices.subject == place
        costs = choices.prices[rows] @ choices.bundles[rows].T
        shares, low, high = costs / costs.diagonal()[:, None], 0.0, 1.0
        while high - low > 1e-4:
            level = (low + high) / 2
            reach = shares <= level
            for via in range(len(reach)):
                reach |= reach[:, via, None] & reach[via]
            low, high = (low, level) if (reach & (level > shares.T)).any() else (level, high)
    each = (time.perf_counter() - started) / sample
    return each * len(choices.subjects) * (settings.draws + 1)
