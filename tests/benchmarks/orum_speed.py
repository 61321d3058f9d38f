"""Time all ten steps against a plain script, as ratios in one run on one thread.

    python tests/benchmarks/orum_speed.py

Times are CPU seconds. Needs Linux or macOS, for peak memory.
"""

import contextlib
import resource
import sys
import time
from itertools import combinations

import numpy as np
from scipy import optimize, special, stats
from scipy.sparse import csgraph

import choicescope as cs
from choicescope.analyses.orum.graph import graph_detail
from choicescope.orum.domains import Altruism, Risk
from choicescope.simulation import budgets

DRAWS = 999


def seconds(work, times=1):
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times


def sample(domain, subjects, tokens=0, panel=False):
    menus = len(domain.prices)
    ranks = budgets.draw_ranks(np.random.default_rng(1), subjects, menus, 0.6 * panel)
    types = budgets.logistic_types(ranks, *((0.2, 0.2) if domain.curved else (0.6, 0.3)))
    return budgets.budget_choices(
        domain, domain.positions(np.arange(menus), types, 0.4), tokens, panel
    )


def plain_seconds(choices, menus=20):
    """Each part is timed on a sample of its repeats, and scaled up."""
    random = np.random.default_rng(1)
    x = choices.bundles.reshape(-1, menus, 2)
    costs = np.log(choices.prices / choices.probabilities)[:menus]
    with np.errstate(divide="ignore"):
        types = (costs[:, 0] - costs[:, 1]) / np.log(x[..., 1] / x[..., 0])
    by_rank = np.take_along_axis(x, types.argsort(axis=0)[..., None], axis=0)

    def bellman_ford():
        payouts = by_rank[random.integers(len(x))]
        above = payouts[:, None, :, None] > payouts[None, :, None, :]
        weights = np.where(above, costs[None, :, None, :] - costs[:, None, :, None], np.inf)
        graph = csgraph.csgraph_from_dense(weights.min(axis=(2, 3)) + 1e-9, null_value=np.inf)
        with contextlib.suppress(csgraph.NegativeCycleError):
            csgraph.bellman_ford(graph, indices=0)

    def refit():
        drawn = np.sort(random.logistic(0.6, 0.3, types.size))
        inside, corners = drawn[drawn > 0], (drawn <= 0).sum()

        def loss(point):
            z = (inside - point[0]) / np.exp(point[1])
            density = -z - 2 * np.logaddexp(0, -z) - point[1]
            return -density.sum() - corners * special.log_expit(-point[0] / np.exp(point[1]))

        tau, log_sigma = optimize.minimize(loss, [0.6, np.log(0.3)]).x
        gaps = (
            special.expit((inside - tau) / np.exp(log_sigma))
            - np.linspace(0, 1, len(drawn))[corners:]
        )
        return np.abs(gaps).max(), (gaps**2).sum()

    def distance(first, second, power):
        values, counts = np.unique(np.r_[first, second], return_counts=True)
        merged = counts.cumsum()[:-1] / counts.sum()
        a, b = (
            np.searchsorted(np.sort(own), values[:-1], "right") / len(own)
            for own in (first, second)
        )
        d = np.abs(a - b) / np.sqrt(2 * merged * (1 - merged) / counts.sum())
        return (d**power * (counts[:-1] if power == 2 else np.diff(values))).sum()

    def pair():
        for power in (2, 1):
            stats.permutation_test(
                (types[:, 0], types[:, 1]),
                lambda first, second, power=power: distance(first, second, power),
                n_resamples=DRAWS,
                alternative="greater",
            )

    return {
        "Bellman-Ford": seconds(bellman_ford, 200) * (len(x) + 9 * DRAWS),
        "minimize": seconds(refit, 30) * DRAWS,
        "permutation_test": seconds(pair, 3) * len(list(combinations(range(menus), 2))),
    }


def ours(choices, label):
    results = []
    took = seconds(lambda: results.append(cs.analyse_orum(choices, job=cs.Job(threads=1))))
    stops = results[0].controls["quantile"].values[::5]
    stop = iter(stops)
    view = seconds(lambda: graph_detail(choices, results[0], {"quantile": next(stop)}), len(stops))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    print(
        f"{label}: {took:.2f} s; graph {1000 * view:.1f} ms; peak so far {peak:.0f} MB", flush=True
    )
    return took


def unequal():
    """Menus of different sizes have a quantile for nearly every choice."""
    random = np.random.default_rng(2)
    prices = np.sort(random.uniform(0.01, 0.1, (200, 2)))
    for domain in (Risk(prices, np.full((200, 2), 0.5)), Altruism(prices)):
        choices = sample(domain, 1000)
        kept = random.random(len(choices.menu)) < random.uniform(0.2, 1, 200)[choices.menu]
        ours(choices.only(kept), f"{domain.name}, 200 x 200 to 1,000")


def main():
    risk, altruism = budgets.paper_menus("risk"), budgets.paper_menus("altruism")
    for domain in (risk, altruism):  # loads the compiled kernels
        cs.analyse_orum(sample(domain, 20), cs.OrumSettings(draws=9))
    usual = sample(risk, 480)
    took, plain = ours(usual, "risk, 20 x 480"), plain_seconds(usual)
    print("plain script:", ", ".join(f"{part} {spent:.1f} s" for part, spent in plain.items()))
    print(f"ratio: {sum(plain.values()) / took:.0f}")
    ours(sample(risk, 480, 100, True), "risk, 20 x 480, panel with 100 tokens")
    ours(sample(altruism, 480), "altruism, 20 x 480")
    prices = np.sort(np.random.default_rng(1).uniform(0.01, 0.1, (81, 2)))
    wide = Risk(prices, np.full((81, 2), 0.5))
    ours(sample(wide, 4800, 100, True), "risk, 81 x 4,800, panel with 100 tokens")
    ours(sample(Altruism(prices), 4800, 100, True), "altruism, 81 x 4,800, panel with 100 tokens")
    ours(sample(wide, 4800), "risk, 81 x 4,800")
    unequal()


if __name__ == "__main__":
    main()
