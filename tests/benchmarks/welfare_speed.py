"""Time the welfare analysis against a scipy loop, as ratios in one run.

    python tests/benchmarks/welfare_speed.py

Needs Linux or macOS, for peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import choicescope as cs

sys.path.insert(0, str(Path(__file__).parents[1]))
from plain import PlainSubject

COMMAND = Path(sys.executable).with_name("choicescope")
SUBJECTS, DRAWS = 218, 1000


def scipy_seconds(choices, model, fits=218):
    """One BFGS run a fit, on a lean vectorised likelihood, and no costs."""
    result = cs.analyse_welfare(choices, cs.WelfareSettings(bootstrap=0))
    estimates, random, total = result.table("subjects"), np.random.default_rng(0), 0.0
    for place in range(fits):
        subject = PlainSubject.of(choices, place)
        chances = expit(subject.index(estimates["gamma"][place], estimates["mu"][place]))
        sign = np.where(random.random(len(chances)) < chances, 1, -1)
        prizes = np.maximum(subject.prizes / subject.unit, 1e-12)
        logs = -np.log(np.clip(subject.cumulative, 1e-300, 1))

        def loss(x, subject=subject, prizes=prizes, logs=logs, sign=sign):
            weights = subject.probabilities
            if model == "rdu":
                weights = np.diff(np.exp(-np.exp(x[3]) * logs ** np.exp(x[2])), axis=2, prepend=0)
            value = (weights * prizes ** (1 - x[0])).sum(axis=2) / (1 - x[0])
            return -log_expit(sign * (value[:, 1] - value[:, 0]) / np.exp(x[1])).sum()

        started = time.perf_counter()
        with np.errstate(all="ignore"):
            minimize(loss, [0.3, -3.0] + [0.0] * 2 * (model == "rdu"), method="BFGS")
        total += time.perf_counter() - started
    return total / fits


def process(path, *flags, repeats=3, **environment):
    """Seconds, CPU seconds and peak megabytes of the whole command: the median run."""
    runs = []
    for _ in range(repeats):
        arguments = [COMMAND, "welfare", path, "--out", path.with_suffix(""), *flags]
        started = time.perf_counter()
        child = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=os.environ | environment)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        runs.append((time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes))
    return sorted(runs)[repeats // 2]


def report(label, run, plain=None):
    ratio = f", {plain / run[0]:,.0f} times the scipy loop" if plain else ""
    print(
        f"{label}: {run[0]:.2f} s, {run[1] / run[0]:.1f} cores, {run[2]:.0f} MB{ratio}", flush=True
    )


def write_sample(path, subjects, personal=False):
    frame = cs.simulate_lotteries(cs.SimulationSettings(subjects=subjects), cs.Job(5)).table(
        "choices"
    )
    if personal:
        prizes = frame.filter(regex="^[LR]a").columns
        frame[prizes] *= np.random.default_rng(0).uniform(0.98, 1.02, (len(frame), 1))
    frame.to_csv(path, index=False)
    return path


def main(folder):
    usual = write_sample(folder / "usual.csv", SUBJECTS)
    choices = cs.read_lotteries(usual)
    cache = str(folder / "cache")
    report(
        "EUT, first run, compiling",
        process(usual, "--tables-only", repeats=1, NUMBA_CACHE_DIR=cache),
    )
    for model in ("eut", "rdu"):
        each = scipy_seconds(choices, model)
        plain, name = each * SUBJECTS * (DRAWS + 1), model.upper()
        print(f"{name}, scipy: {1000 * each:.2f} ms a fit, {plain:,.0f} s in all")
        report(f"{name}, command", run := process(usual, "--tables-only", "--model", model), plain)
        started = time.perf_counter()
        cs.analyse_welfare(choices, cs.WelfareSettings(model=model))
        took = time.perf_counter() - started
        print(f"{name}, library: {took:.2f} s, {plain / took:,.0f} times the scipy loop")
        if model == "eut":
            report("EUT, one thread", process(usual, "--tables-only", "--threads", "1"), plain)
            report("EUT, with figures", process(usual), plain)
            personal = write_sample(folder / "personal.csv", SUBJECTS, personal=True)
            report("EUT, every subject their own pairs", process(personal, "--tables-only"), plain)
            large = process(write_sample(folder / "large.csv", 10 * SUBJECTS), "--tables-only")
            report(f"EUT, ten times the subjects ({large[0] / run[0]:.1f} times as long)", large)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
