"""How often nominal 95% intervals hold the truth, on the paper's battery.

    python tests/benchmarks/welfare_coverage.py [SUBJECTS [SEED]]

The population is the simulator's default one. The figures go into `welfare.intervals.COVERAGE`.
Two candidates that the product does not offer are measured too, on the same draws.
"""

import sys

import numpy as np
from scipy.special import ndtr, ndtri

import choicescope as cs
from choicescope.analyses.simulate import draw_sample
from choicescope.analyses.welfare.sample import fit_sample
from choicescope.welfare.intervals import split_refits


def candidates(refits, ids, how):
    """Each kind's [low or high, awc or rwc, member]."""
    points, drawn = refits.draw(ids, 1000, how, 1000)
    quiet, fitted = refits.fit.quiet[refits.members], refits.fit.point[:, refits.members, None]
    estimate, drawn = refits.costs(fitted)[:, 0], np.sort(drawn[:, 0])
    percentile = np.quantile(drawn, [0.025, 0.975], axis=2)
    percentile[0][:, quiet] = 0
    below = ndtri(((drawn < estimate) + (drawn == estimate) / 2).mean(axis=2).clip(5e-4, 1 - 5e-4))
    ranks = [np.rint(999 * ndtr(2 * below + z)).astype(int)[..., None] for z in (-1.96, 1.96)]
    found = {
        "profile": refits.profile(points, refits.bias(points))[:, :, 0],
        "percentile": percentile,
        "uncorrected profile": refits.profile(points, np.zeros(len(quiet)))[:, :, 0],
        "bias-corrected percentile": [np.take_along_axis(drawn, at, 2)[..., 0] for at in ranks],
    }
    return {kind: np.where(quiet, percentile, ends) for kind, ends in found.items()}


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:], *["2000", "31"][len(sys.argv) - 1 :]])
    for model in ("eut", "rdu"):
        job, settings = cs.Job(seed), cs.WelfareSettings(model=model, alphas=0.95)
        choices, truth = draw_sample(cs.SimulationSettings(count, model=model), job)
        sample, costs = fit_sample(choices, settings, job), truth[["awc", "rwc"]].to_numpy().T
        tasks = split_refits(settings.choice_model(), sample.fits, settings.plan(), job)
        for how in ("model", "pairs"):
            parts = job.map(lambda task: candidates(task, choices.subjects, how), tasks, "")  # noqa: B023
            for kind in parts[0]:
                low, high = np.concatenate([part[kind] for part in parts], axis=2)
                awc, rwc = ((low <= costs) & (costs <= high)).mean(axis=1)
                print(f"{model}, {kind}, {how}: AWC {awc:.1%}, RWC {rwc:.1%}", flush=True)
        ok = sample.estimates[sample.estimates["status"] == "ok"]
        for name in ("gamma", "prelec_a", "prelec_b")[: 3 if model == "rdu" else 1]:
            z = (ok[name] - truth[name][ok.index]) / ok[f"{name}_se"]
            print(f"{model}, {name} within 1.96 standard errors: {(z.abs() < 1.96).mean():.1%}")
