"""Plans against brute force: whole studies from the simulators, through the real analyses.

python tests/benchmarks/planning.py costs|pooled|hierarchical|pool|errors|orum|treatment [STUDIES]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import choicescope as cs
from choicescope.analyses.plan.comparing import power_frame
from choicescope.analyses.plan.pool import fit_block, lay_out, tasks
from choicescope.analyses.plan.power import percent, root_mean_square, share
from choicescope.analyses.simulate import draw_sample
from choicescope.analyses.simulate_menus import draw_menus
from choicescope.simulation import budgets
from choicescope.simulation.lotteries import danish_design


def job(seed):
    return cs.Job(seed=seed, threads=1)


def compare(name, plan, rejections, column="power", **where):
    row = plan.table("power").query(" and ".join(f"{k} == {v!r}" for k, v in where.items())).iloc[0]
    planned = percent(row[column], row[f"{column}_se"])
    print(f"{name}: planned {planned}, brute force {percent(*share(rejections))}", flush=True)


def two_arms(seed, subjects, pairs, noise_effect=1.0, gamma_effect=0.0):
    noise = 0.04 * danish_design().average_prize
    control = cs.SimulationSettings(subjects=subjects, pairs=pairs, noise=noise)
    treated = replace(control, noise=noise * noise_effect, gamma=control.gamma + gamma_effect)
    frames, truths = [], []
    for arm, settings in enumerate((control, treated)):
        choices, truth = draw_sample(settings, job(1000 + 2 * seed + arm))
        frame = choices.to_frame().assign(treatment=["control", "treated"][arm])
        frames.append(frame.assign(subject=frame["subject"].astype(int) + arm * subjects))
        truths.append(truth)
    return pd.concat(frames), truths[0]


def costs(studies):
    plan = cs.plan_study(cs.PlanSettings(choices=(20, 60), hierarchical=0), job(1))
    settings = cs.CovariateSettings(bootstrap=0, covariates="treatment")
    for pairs in (20, 60):
        p_values, errors = [], []
        for seed in range(studies):
            frame, truth = two_arms(seed, 50, pairs, noise_effect=1.5)
            result = cs.analyse_covariates(frame, settings, job(seed))
            p_values.append(result.table("groups").groupby("measure")["overall_p_value"].first())
            errors.append(result.table("welfare")[["awc", "rwc"]][:50] - truth[["awc", "rwc"]])
        recovery = plan.table("recovery").set_index(["quantity", "choices"])
        for name in ("awc", "rwc"):
            rejections = [p[name.upper()] <= 0.05 for p in p_values]
            compare(f"{name}, {pairs}", plan, rejections, test=name, choices=pairs, subjects=50)
            planned = recovery.loc[(name, pairs), ["rmse", "rmse_se"]].tolist()
            found = root_mean_square(pd.concat(errors)[name].to_numpy())
            print(
                "  RMSE: planned {:.3g} ± {:.2g}, brute force {:.3g} ± {:.2g}".format(
                    *planned, *found
                )
            )


def pooled(studies):
    planned = cs.PlanSettings(
        choices=(20,), subjects=(15, 50), noise_effect=1, gamma_effect=0.15, hierarchical=0
    )
    plan = cs.plan_study(planned, job(1))
    settings = cs.PooledSettings(covariates="treatment", baseline=False)
    for subjects, column in ((15, "power"), (15, "size"), (50, "power")):
        rejections = []
        for seed in range(studies):
            frame, _ = two_arms(seed, subjects, 20, gamma_effect=0.15 * (column == "power"))
            tests = cs.estimate_pooled(frame, settings, job(seed)).table("tests")
            rejections.append(
                tests.set_index("hypothesis")["p_value"]["no covariate moves gamma"] <= 0.05
            )
        compare(f"{column}, {subjects}", plan, rejections, column, test="gamma", subjects=subjects)


def hierarchical(studies):
    """Also in studies smaller than the plan's, which know less of the population."""
    plan = cs.plan_study(cs.PlanSettings(choices=(20,), pool=100, noise_effect=1), job(1))
    rows = plan.table("recovery").query("estimator == 'hierarchical'").set_index("quantity")
    print("planned", rows.loc[["awc", "rwc"], ["rmse", "rmse_se"]].round(3).to_numpy().tolist())
    noise = 0.04 * danish_design().average_prize
    for subjects in (300, 25):
        settings, squares = cs.SimulationSettings(subjects=subjects, pairs=20, noise=noise), []
        for seed in range(studies if subjects == 300 else 4 * studies):
            choices, truth = draw_sample(settings, job(1000 + seed))
            found = cs.estimate_hierarchical(choices, None, job(seed)).table("welfare")
            found = found.query("alpha == 0.95")[["awc", "rwc"]].to_numpy()
            squares.append(((found - truth[["awc", "rwc"]].to_numpy()) ** 2).mean(axis=0))
        print(subjects, np.round([root_mean_square(x) for x in np.sqrt(squares).T], 3).tolist())


def errors(plans):
    """The stated Monte Carlo error of power, against its spread over seeds."""
    settings = cs.PlanSettings(
        choices=(20,), subjects=(25, 50, 100), pool=1000, hierarchical=0, gamma_effect=0.1
    )
    rows = pd.concat(cs.plan_study(settings, job(seed)).table("power") for seed in range(plans))
    print(rows.groupby(["test", "subjects"]).agg({"power": ["mean", "std"], "power_se": "mean"}))


def pool(plans):
    """Pools of 600, as under RDU, for arms of up to 200. They are cut from one large pool."""
    settings = cs.PlanSettings(choices=(20,), noise_effect=1.33, pool=600 * plans)
    study = lay_out(settings)
    fitted = pd.concat(fit_block(study, task, job(1)) for task in tasks(study))
    arms = np.array([rows["awc"] for _, rows in fitted.groupby("treated")])
    print(power_frame({("awc", 20): list(arms)}, settings, 10_000, job(1)))
    rows = pd.concat(
        power_frame({("awc", 20): list(part)}, settings, 1000, job(seed))
        for seed, part in enumerate(np.split(arms, plans, axis=1))
    )
    print(rows.groupby("subjects").agg({"power": ["mean", "std"], "power_se": "mean"}))


def orum(studies):
    """With the analysis's own 999 draws."""
    plan = cs.plan_orum(
        cs.OrumPlanSettings(subjects=(30,), effect=0, replications=2 * studies), job(1)
    )
    domain, found = budgets.paper_menus("risk"), []
    shifted = np.argsort(np.argsort(domain.slope)) % 2
    for seed in range(studies):
        ranks = budgets.draw_ranks(job(seed).random("types"), 30, 20, 0.6)
        types = budgets.logistic_types(ranks, 0.6, 0.3) + 0.1 * shifted
        positions = domain.positions(budgets.menus_of(domain, types), types)
        choices = budgets.budget_choices(domain, positions, panel=True)
        tests = cs.analyse_orum(choices, None, job(seed)).table("tests")
        found.append(tests.set_index("test")["p_value"] <= 0.05)
    rejected = pd.DataFrame(found)
    for model, test in (
        ("nonparametric", "quantile_sareu"),
        ("semi-nonparametric", "anderson_darling"),
        ("parametric", "cramer_von_mises"),
    ):
        compare(model, plan, rejected[test], test=model)


def treatment(studies):
    planned = cs.OrumPlanSettings(
        design="price-list", subjects=(60,), departure="none", replications=2 * studies
    )
    plan, rejections = cs.plan_orum(planned, job(1)), []
    truth = cs.MenuSimulationSettings(subjects=60, tau=0.6, effect=0.25)
    settings = cs.OrumSettings(draws=0, covariates="treatment")
    for seed in range(studies):
        tests = cs.analyse_orum(draw_menus(truth, job(seed)), settings, job(seed)).table("tests")
        rejections.append(tests.set_index("test")["p_value"]["wald_treatment"] <= 0.05)
    compare("treatment", plan, rejections, test="treatment")


if __name__ == "__main__":
    check = {x.__name__: x for x in (costs, pooled, hierarchical, pool, errors, orum, treatment)}[
        sys.argv[1]
    ]
    check(int(sys.argv[2]) if sys.argv[2:] else 30 if check is errors else 300)
