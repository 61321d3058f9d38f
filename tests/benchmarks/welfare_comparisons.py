"""Size, power and coverage of the comparisons: the figures in docs/validation.md.

python tests/benchmarks/welfare_comparisons.py covariates|models|overfit|band
"""

import sys

import numpy as np
import pandas as pd

import choicescope as cs
from choicescope.analyses.compare_models.classifying import classify, fit_model
from choicescope.analyses.welfare_covariates.covariates import Covariate
from choicescope.analyses.welfare_covariates.regressions import run_regressions
from choicescope.inference import smoothing
from choicescope.inference.kendall import kendall
from choicescope.inference.ranks import kruskal_wallis, rank_sum, signed_rank
from choicescope.preferences.choosing import ModelSettings
from choicescope.simulation.lotteries import danish_design
from choicescope.simulation.populations import with_covariates

JOB = cs.Job(seed=2027, threads=1)
POOL, SAMPLES, SUBJECTS = 6000, 1000, 1000
# The shares of the paper's Table 1: sex, education, income, occupation and area.
SHARES = (
    (54, 46),
    (27, 19, 21, 9, 24),
    (23, 23, 23, 17, 14),
    (42, 12, 4, 23, 3, 6, 6, 4),
    (78, 7, 9, 6),
)


def pool():
    """Estimated costs of a large population, whose own coefficients are the truth."""
    data = with_covariates(POOL, JOB)
    settings = cs.WelfareSettings(alphas=(0.95,), bootstrap=100, interval="percentile")
    result = cs.analyse_welfare(data, settings, JOB)
    treated = data.covariates["treatment"].ne("control")
    return result.table("welfare").assign(
        treated=1.0 * treated, ddor=result.table("subjects")["ddor"]
    )


def treatment(costs):
    return Covariate("treated", costs["treated"].to_numpy(), ("0", "1"))


def covariates():
    everyone, random, rows, ranks = pool(), JOB.random("samples"), [], []
    everyone.loc[0, "awc"] = 0  # so that the Poisson regression is run
    found = run_regressions(everyone, (treatment(everyone),), cs.CovariateSettings())
    truth = {item.name: item.terms["estimate"][1] for item in found}
    print("The treatment's coefficient in the population:", truth)
    for size, shares in ((218, SHARES), (60, SHARES[:2])):
        for _ in range(SAMPLES):
            costs = everyone.iloc[np.r_[0, random.integers(POOL, size=size - 1)]]
            idle = [
                Covariate(
                    f"x{at}",
                    1.0 * random.choice(len(p), size, p=np.divide(p, sum(p))),
                    tuple(map(str, range(len(p)))),
                )
                for at, p in enumerate(shares)
            ]
            for errors in ("hc1", "hc3"):
                settings = cs.CovariateSettings(errors=errors)
                for item in run_regressions(costs, (treatment(costs), *idle), settings):
                    real, null = item.terms.iloc[1], item.terms.iloc[2:].dropna(subset="p_value")
                    rejected = null["p_value"] < 0.05
                    rows.append(
                        {
                            "subjects": size,
                            "regression": item.name,
                            "errors": errors,
                            "size": rejected.mean(),
                            "size_under_10": rejected[null["subjects"] < 10].mean(),
                            "coverage": real["low"] <= truth[item.name] <= real["high"],
                            "power": real["p_value"] < 0.05,
                        }
                    )
            awc, treated = costs["awc"].to_numpy(), costs["treated"].to_numpy() == 1
            two, five = idle[0].values, idle[1].values
            other = everyone["awc"].to_numpy()[random.integers(POOL, size=size)]
            p_values = {
                "mann_whitney": rank_sum(awc[two == 0], awc[two == 1])[1],
                "mann_whitney_power": rank_sum(awc[treated], awc[~treated])[1],
                "kruskal_wallis": kruskal_wallis([awc[five == at] for at in np.unique(five)]),
                "wilcoxon": signed_rank(awc - other),
                "wilcoxon_power": signed_rank(1.2 * awc - other),
                "kendall": kendall(awc, other).p_value,
                "kendall_power": kendall(awc, other + 0.2 * awc).p_value,
            }
            ranks.append({"subjects": size} | {key: p < 0.05 for key, p in p_values.items()})
    print(pd.DataFrame(rows).groupby(["subjects", "regression", "errors"]).mean().round(3))
    print(pd.DataFrame(ranks).groupby("subjects").mean().T.round(3))


def band():
    """How often the band holds the population's own smooth line, and its local mean."""
    data = with_covariates(5 * POOL, JOB)
    result = cs.analyse_welfare(data, cs.WelfareSettings(alphas=(0.95,), bootstrap=0), JOB)
    subjects, random = result.table("subjects"), JOB.random("samples")
    frame = result.table("welfare").assign(
        ddor=subjects["ddor"], mu=np.log(subjects["mu_rescaled"].where(subjects["mu_rescaled"] > 0))
    )
    for pair in (
        ("awc", "rwc"),
        ("ddor", "awc"),
        ("ddor", "rwc"),
        ("mu", "awc"),
        ("mu", "rwc"),
        ("mu", "ddor"),
    ):
        x, y = frame[list(pair)].dropna().to_numpy().T
        at = np.linspace(*np.quantile(x, [0.025, 0.975]), 20)
        smooth = smoothing.local_line(x, y, at)[0]
        near = np.argsort(np.abs(x - at[:, None]))[:, :600]
        local = [
            np.polyfit(x[who] - here, y[who], 1)[1] for here, who in zip(at, near, strict=True)
        ]
        samples = random.integers(len(x), size=(SAMPLES, 218))
        line, half = np.swapaxes([smoothing.local_line(x[i], y[i], at) for i in samples], 0, 1)
        print(pair, *(f"{np.mean(np.abs(line - truth) < half):.3f}" for truth in (smooth, local)))


def population(pairs, words, **fixed):
    """The simulator's default population, with some parameters the same for everyone."""
    model, design = ModelSettings().named(words).choice_model(), danish_design(pairs)
    random = JOB.random(pairs, words)
    truth = {"gamma": 0.5 + 0.3 * random.standard_normal(SUBJECTS), **fixed}
    money = 50 * np.exp(0.6 * random.standard_normal(SUBJECTS))
    mu = design.mu_for(model, model.point(design.battery, mu=1.0, **truth), money)
    point = model.point(design.battery, mu=mu, **truth)
    return design.choices(model, point, random.random((SUBJECTS, pairs)))


def models():
    truths = {
        "eut": ("eut", {}),
        "rdu, a 0.7": ("rdu", {"prelec_a": 0.7, "prelec_b": 1}),
        "rdu, a 0.5": ("rdu", {"prelec_a": 0.5, "prelec_b": 1}),
        "tremble 0.2": ("tremble", {"tremble": 0.2}),
    }
    sets = ("eut, rdu", "eut, tremble", "eut, rdu, tremble", cs.ComparisonSettings().models)
    for pairs in (60, 240):
        for label, (words, fixed) in truths.items():
            data, fits = population(pairs, words, **fixed), {}
            for text in (each for each in sets if words in each):
                each = cs.ComparisonSettings(text).each()
                fits |= {x: fit_model(data, x, each[x], JOB) for x in each.keys() - fits.keys()}
                for how in ("bic", "aic", "lr")[: 2 if "contextual" in text else 3]:
                    place = classify([fits[x] for x in each], cs.ComparisonSettings(text, how))[0]
                    shares = np.bincount(place, minlength=len(each)) / SUBJECTS
                    print(f"{pairs} choices | {label} | {text} | {how} | {shares}", flush=True)


def overfit():
    """Costs under a larger model, where the smaller one is true."""
    result = cs.compare_models(population(60, "eut"), cs.ComparisonSettings("eut, rdu"), JOB)
    print(result.table("comparisons").query("alpha == 0.95 and sample == 'all'").T)


if __name__ == "__main__":
    {"covariates": covariates, "models": models, "overfit": overfit, "band": band}[sys.argv[1]]()
