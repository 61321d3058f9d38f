"""EUT refits against hand-written JAX, on the same resamples and one thread each.

    taskset -c 0 python tests/benchmarks/welfare_peer.py [LOTTERIES.csv]

Needs `pip install jax optimistix`, which the product does not use. `taskset` holds JAX to one core.
The peer runs one BFGS start with gamma below 1. Its compiling is not timed.
"""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import optimistix
from threadpoolctl import threadpool_limits

import choicescope as cs
from choicescope.data.pairs import group_subjects
from choicescope.estimation.bootstrap import refit, resample, starter
from choicescope.estimation.likelihood import Likelihood
from choicescope.estimation.subjects import fit_group
from choicescope.preferences.battery import Battery
from choicescope.preferences.choosing import ModelSettings

jax.config.update("jax_enable_x64", True)
SUBJECTS, DRAWS = 48, 1000


def peer(battery):
    """A function from counts [fit, 2, pair] to each fit's log-likelihood."""
    pairs, amounts = battery.pairs, battery.prizes[battery.prizes > 0]
    chances = -np.diff(pairs.chances, axis=1, append=0)
    pays = np.isclose(pairs.prizes[:, :, None] / battery.unit, amounts)
    probabilities = np.einsum("ls,lsp->lp", chances, pays)
    gaps = jnp.array(probabilities[pairs.sides[:, 1]] - probabilities[pairs.sides[:, 0]])
    logs = jnp.log(amounts)

    def loss(x, counts):
        power = jnp.exp(x[0])
        z = gaps @ jnp.exp(power * logs) * jnp.exp(x[1])
        return counts.sum(axis=0) @ jax.nn.softplus(z) - counts[1] @ z

    def fit(counts):
        solver = optimistix.BFGS(rtol=1e-4, atol=1e-4)
        found = optimistix.minimise(loss, solver, jnp.array([-0.7, 2.0]), counts, throw=False)
        return -loss(found.value, counts)

    return jax.jit(lambda counts: jax.lax.map(fit, counts, batch_size=8))


def best_time(work):
    times = []
    for _ in range(4):
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return min(times), outcome


if __name__ == "__main__":
    source = sys.argv[1] if sys.argv[1:] else cs.simulate_lotteries().table("choices")
    model, job = ModelSettings().choice_model(), cs.Job(threads=1)
    group = group_subjects(cs.read_lotteries(source))[0].only(slice(SUBJECTS))
    fit, random = fit_group(model, group, Battery(group.pairs), job), np.random.default_rng(0)
    samples = [resample(group.answers[:, :, i], DRAWS, random) for i in range(SUBJECTS)]
    counts, fits = np.concatenate(samples, axis=2), np.arange(SUBJECTS * DRAWS)

    def ours():
        found = []
        for part in np.arange(SUBJECTS).reshape(-1, 8):
            own = np.concatenate([samples[i] for i in part], axis=2)
            found.append(refit(model, fit.battery, starter(model, fit, part, job)(own), own, job))
        return np.hstack(found)

    with threadpool_limits(1):
        our_time, points = best_time(ours)
    likelihood = Likelihood(model, fit.battery, counts, job)
    our_values = likelihood.at(points, fits)[0]
    run, inputs = peer(fit.battery), jnp.array(counts.transpose(2, 0, 1), dtype=float)
    peer_time, peer_values = best_time(lambda: np.asarray(run(inputs)))
    gap = our_values - peer_values
    print(f"A fit: {1e6 * our_time / len(fits):.1f} µs, against {1e6 * peer_time / len(fits):.1f}")
    print(f"{peer_time / our_time:.1f} times as fast")
    print(f"Ours is 0.01 higher in {(gap > 0.01).mean():.2%}, lower in {(gap < -0.01).mean():.2%}")
