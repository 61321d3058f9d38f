"""Coverage of pooled intervals, and the size and power of Wald tests, on subjects who differ.

python tests/benchmarks/pooled_coverage.py [SAMPLES] [ZHOU_HEY.csv]

Subjects have their own risk aversion and noise, and answer 30 pairs of the Danish battery. A
pooled fit estimates the one model that best describes that population, so the truth is the fit to
100,000 subjects. Both kinds of inference are taken from the same fit. With the file, only the
hard case is run: very averse subjects on 20 of its pairs, most of which have a zero prize.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import choicescope as cs
from choicescope.analyses.pooled.estimates import coefficient_rows
from choicescope.analyses.pooled.fitting import estimated_parameters, fit_all
from choicescope.analyses.pooled.terms import Design
from choicescope.analyses.pooled.variables import draw_sample
from choicescope.analyses.pooled.wald import wald_rows
from choicescope.simulation.lotteries import Design as Battery
from choicescope.simulation.lotteries import danish_design

DESIGN = danish_design(30)
RDU = cs.PooledSettings(model="rdu", weighting="prelec1").choice_model()
# Subjects, clusters, the share of clusters treated, and the treatment's effect on gamma.
CASES = [
    (10, 10, 0.5, 0.0),
    (30, 30, 0.5, 0.0),
    (30, 30, 0.17, 0.0),
    (200, 200, 0.5, 0.0),
    (120, 8, 0.5, 0.0),
    (30, 30, 0.5, 0.3),
    (200, 200, 0.5, 0.15),
]


def population(random, subjects, clusters, share, effect, curvature=1.0):
    session = np.arange(subjects) % clusters
    treated = (session < round(share * clusters)).astype(int)
    common = 0.5 * (clusters < subjects)  # of gamma's standard deviation, shared in a session
    normal = common * random.normal(size=clusters)[session]
    normal += (1 - common**2) ** 0.5 * random.normal(size=subjects)
    truth = {"gamma": 0.4 + effect * treated + 0.25 * normal, "prelec_a": curvature}
    money = 40 * np.exp(0.4 * random.normal(size=subjects))
    mu = DESIGN.mu_for(RDU, RDU.point(DESIGN.battery, mu=1.0, **truth), money)
    point = RDU.point(DESIGN.battery, mu=mu, **truth)
    choices = DESIGN.choices(RDU, point, random.random((subjects, len(DESIGN.pair))))
    return replace(choices, covariates=pd.DataFrame({"treated": treated, "session": session}))


def both_ways(choices, settings):
    models = settings.each()
    sample = draw_sample(choices, settings, estimated_parameters(models))
    designs = [Design(sample, each) for each in sample.specifications or [{}]]
    (fitted,) = fit_all(sample, designs, models, settings.scale, cs.Job(threads=1))
    return [
        (coefficient_rows(fitted, x.corrected), wald_rows(fitted, x))
        for x in (settings, replace(settings, inference="stata"))
    ]


def report(name, found):
    """[sample, kind of inference, measure], with NaN where nothing was given."""
    found = np.array(found, float)
    shares = [" / ".join(f"{x:.1%}" for x in pair) for pair in np.nanmean(found, axis=0).T]
    print(
        name, *shares, f"{np.isnan(found[:, 0]).any(axis=1).sum()} untested", sep=" | ", flush=True
    )


def rejected(p_value):
    return np.nan if np.isnan(p_value) else p_value < 0.05


def treatments(samples, random):
    gamma = cs.estimate_pooled(population(random, 100_000, 100_000, 0, 0)).table("estimates")
    gamma = gamma["estimate"][0]
    print(f"Corrected / Stata's. Covers gamma = {gamma:.3f} | rejects: on gamma | jointly")
    for subjects, clusters, share, effect in CASES:
        settings = cs.PooledSettings(
            covariates="treated", cluster="subject" if clusters == subjects else "session"
        )
        found = [
            [
                (
                    rows[0]["low"] < gamma < rows[0]["high"] if rows[0]["se"] > 0 else np.nan,
                    rejected(rows[1]["p_value"]),
                    rejected(tests[0]["p_value"]),
                )
                for rows, tests in both_ways(
                    population(random, subjects, clusters, share, effect), settings
                )
            ]
            for _ in range(samples)
        ]
        report(f"{subjects} in {clusters} clusters, {share:.0%} treated, effect {effect}", found)


def weighting(samples, random):
    """Subjects who all follow EUT, but differ, pool into a model with slight weighting."""
    settings = cs.PooledSettings(model="rdu", weighting="prelec1")
    everyone = population(random, 100_000, 100_000, 0, 0)
    pooled = cs.estimate_pooled(everyone, settings).table("estimates")["estimate"][1]
    settings = replace(settings, tests=f"prelec_a = {pooled}")
    print(f"Rejects: Prelec's a = 1 | a = {pooled:.3f}, the pooled value under EUT")
    for subjects, curvature in ((10, 1.0), (200, 1.0), (30, 0.8)):
        found = [
            [
                [rejected(test["p_value"]) for test in tests]
                for _, tests in both_ways(
                    population(random, subjects, subjects, 0, 0, curvature), settings
                )
            ]
            for _ in range(samples)
        ]
        report(f"{subjects} subjects, each with a = {curvature}", found)


def zero_prizes(samples, random, path):
    data = cs.read_lotteries(path)
    design = Battery(data.prizes[data.subject == 0], data.probabilities[data.subject == 0]).spread(
        20
    )
    settings = cs.PooledSettings(covariates="treated")

    def study(count):
        truth = {"gamma": random.normal(0.9, 0.3, count), "prelec_a": 1.0}
        money = 0.04 * design.average_prize * np.exp(0.6 * random.normal(size=count))
        mu = design.mu_for(RDU, RDU.point(design.battery, mu=1.0, **truth), money)
        point = RDU.point(design.battery, mu=mu, **truth)
        choices = design.choices(RDU, point, random.random((count, 20)))
        return replace(choices, covariates=pd.DataFrame({"treated": np.arange(count) % 2}))

    print("Corrected / Stata's. Rejects: on gamma | jointly")
    for count in (24, 50, 100):
        found = [
            [
                (rejected(rows[1]["p_value"]), rejected(tests[0]["p_value"]))
                for rows, tests in both_ways(study(count), settings)
            ]
            for _ in range(samples)
        ]
        report(f"{count} subjects", found)


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 600
    if sys.argv[2:]:
        zero_prizes(samples, np.random.default_rng(3), sys.argv[2])
    else:
        treatments(samples, np.random.default_rng(1))
        weighting(samples // 2, np.random.default_rng(2))
