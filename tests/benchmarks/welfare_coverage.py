"""How often nominal 95% intervals hold the truth, on the paper's battery.

    python tests/benchmarks/welfare_coverage.py [SUBJECTS]

The population is the simulator's default one. The figures go into `welfare.intervals.COVERAGE`.
"""

import sys

import choicescope as cs

SEED = 20

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    for model in ("eut", "rdu"):
        sample = cs.simulate_lotteries(cs.SimulationSettings(count, model=model), cs.Job(SEED))
        choices, truth = cs.read_lotteries(sample.table("choices")), sample.table("truth")
        for how in ("model", "pairs"):
            settings = cs.WelfareSettings(model=model, alphas=0.95, resampling=how)
            result = cs.analyse_welfare(choices, settings)
            costs, subjects = result.table("welfare"), result.table("subjects")
            for name in ("awc", "rwc"):
                above, below = (
                    truth[name] > costs[f"{name}_high"],
                    truth[name] < costs[f"{name}_low"],
                )
                print(
                    f"{model}, {how}, {name}: covers {1 - (above | below).mean():.1%}; truth is "
                    f"above in {above.mean():.1%} and below in {below.mean():.1%}",
                    flush=True,
                )
        for name in ("gamma", "prelec_a", "prelec_b")[: 3 if model == "rdu" else 1]:
            z = ((subjects[name] - truth[name]) / subjects[f"{name}_se"])[
                subjects["status"] == "ok"
            ]
            print(
                f"{model}, {name} within 1.96 standard errors: {(z.abs() < 1.96).mean():.1%} of ok"
            )
