"""The plan in words: what it found, what to doubt, and how it was made."""

import pandas as pd

from choicescope.analyses import references as works
from choicescope.analyses.model_methods import model_methods
from choicescope.analyses.paragraph import Paragraph, all_of, exact
from choicescope.analyses.plan.needed import needs_by_choices
from choicescope.analyses.plan.pool import Study
from choicescope.analyses.plan.power import ERROR_WORDS, mean_size, percent
from choicescope.analyses.plan.recovery import ESTIMATORS
from choicescope.analyses.plan.settings import POOL_TO_ARM, POOLS, PlanSettings
from choicescope.analyses.welfare.findings import money
from choicescope.results.methods import Methods
from choicescope.wording import counted, number

FEW_SOUND = 0.8
COMPARED = {"awc": "AWC", "rwc": "RWC", "gamma": "γ in the pooled model"}
SPELLED = {"awc": "absolute welfare costs (AWC)", "rwc": "relative welfare costs (RWC)"}


def treatment(settings: PlanSettings) -> str:
    shift = f"{'raises' if settings.gamma_effect > 0 else 'lowers'} γ by"
    return all_of(
        [f"multiplies noise by {exact(settings.noise_effect)}"] * (settings.noise_effect != 1)
        + [f"{shift} {exact(abs(settings.gamma_effect))}"] * (settings.gamma_effect != 0)
    )


def on_power(power: pd.DataFrame, settings: PlanSettings) -> list[str]:
    """The measure with the more power leads."""
    said: list[str] = []
    means = power.groupby("test")["power"].mean().dropna().sort_values(ascending=False)
    for test in map(str, means.index):
        needs = needs_by_choices(power, test, settings, "subjects an arm", "choice")
        what = SPELLED.get(test, COMPARED[test])
        opening = "Comparing" if said else f"If a treatment {treatment(settings)}, then comparing"
        said.append(f"{opening} {what} at {settings.target:.0%} power needs {needs}.")
    sizes = all_of(
        f"{percent(*mean_size(rows))} for {COMPARED[str(test)]}"
        for test, rows in power.groupby("test", sort=False)
    )
    return [
        *(said or ["The treatment is set to have no effect, so there is no power to give."]),
        f"Size: with no effect, tests at the {100 * settings.level:g}% level reject in {sizes}. "
        + ERROR_WORDS,
    ]


def on_effect(pool: pd.DataFrame, settings: PlanSettings) -> list[str]:
    """What the treatment does to the true costs, by which to judge whether it is plausible."""
    if not settings.treated:
        return []
    most, analysis = pool["choices"].max(), settings.analysis()
    arms = pool[pool["choices"] == most].groupby("treated")
    awc = [money(value, analysis) for value in arms["true_awc"].median()]
    rwc = [number(value, 2) for value in arms["true_rwc"].median()]
    return [
        f"With {most} choices, the treatment takes the true median AWC from {awc[0]} to {awc[1]}, "
        f"and RWC from {rwc[0]} to {rwc[1]}."
    ]


def on_recovery(recovery: pd.DataFrame, settings: PlanSettings) -> list[str]:
    said, counts = [], recovery["choices"].unique()
    for choices in dict.fromkeys([counts[-1], counts[0]]):
        own = recovery[recovery["choices"] == choices]
        alone, together = (
            own[own["estimator"] == name].set_index("quantity") for name in ESTIMATORS
        )
        error = alone["median_error"]
        parts = [f"{number(error['gamma'], 2)} in γ"] * pd.notna(error["gamma"]) + [
            f"{money(error['awc'], settings.analysis())} in AWC",
            f"{number(error['rwc'], 2)} in RWC",
        ]
        text = f"With {choices} choices, a subject's own fit is typically off by {all_of(parts)}."
        if len(together):
            before, after, spread = (
                [number(values[name], 2) for name in ("awc", "rwc")]
                for values in (alone["rmse"], together["rmse"], alone["true_sd"])
            )
            text += (
                f" Hierarchical estimation on {settings.hierarchical:,} subjects takes the root "
                f"mean squared error of AWC from {before[0]} to {after[0]}, and of RWC from "
                f"{before[1]} to {after[1]}. Giving everyone the mean would miss by {spread[0]} "
                f"and {spread[1]}."
            )
        said.append(text)
    return said


def describe(study: Study, subjects: int) -> str:
    analysis, whole = study.analysis, study.whole
    noise = money(whole.average_prize * study.settings.noise / 100, analysis)
    return (
        f"{study.name} has {counted(len(whole.pair), 'pair')}, and median noise on it is {noise}. "
        f"{analysis.describe_model()}, both true and fitted, for {subjects:,} simulated subjects "
        "an arm."
    ) + " Fewer choices are pairs spread evenly over the battery: see The pairs asked." * (
        min(study.designs) < len(whole.pair)
    )


def doubts(study: Study, statuses: pd.DataFrame, subjects: int) -> list[str]:
    settings, size, said = study.settings, len(study.whole.pair), list(study.notes)
    if repeating := [str(count) for count in study.designs if count > size]:
        said.append(
            f"With {all_of(repeating)} choices, the {size} pairs repeat. Each is answered afresh, "
            "so the plan is too hopeful if people recall their answers."
        )
    sound = statuses[(statuses["status"] == "ok") & (statuses["share"] < FEW_SOUND)]
    if len(sound):
        shares = all_of(
            f"{percent(value, error)} with {choices:.0f} choices"
            for choices, value, error in sound[["choices", "share", "share_se"]].to_numpy()
        )
        said.append(
            "Many subjects' own fits would be at a bound, perfect or uninformative. The share that "
            f"is none of these is {shares}."
        )
    enough = max(POOLS[0], POOL_TO_ARM * settings.subjects[-1])
    if subjects == settings.pool_size < enough and settings.treated:
        said.append(
            f"Studies are drawn from only {subjects:,} simulated subjects, so power is rough. "
            f"Before you quote it, raise Simulated subjects (pool) to {enough:,} or more."
        )
    return said


def methods(study: Study, subjects: int, replications: int, seed: int) -> Methods:
    settings, text = study.settings, Paragraph()
    battery = f"a battery of {counted(len(study.whole.pair), 'pair')} of lotteries"
    if not settings.pairs:
        source = {"danish-battery": works.ALEKSEEV_2019, "holt-laury": works.HOLT_LAURY_2002}
        battery += f" {text.cite(source[settings.battery])}"
    logs = [("noise", f"{exact(settings.noise)}% of the average prize", settings.noise_sd)]
    for item in study.analysis.choice_model().parameters[1:]:
        spread = settings.loss_aversion_sd if item.name == "loss_aversion" else settings.prelec_sd
        logs.append((item.symbol, exact(getattr(settings, item.name)), spread))
    text.say(
        f"We simulated {subjects:,} subjects making {all_of(map(str, study.designs))} choices, "
        f"spread evenly over {battery}.",
        model_methods(settings.analysis()),
        f"In the population γ is normal, with mean {exact(settings.gamma)} and standard deviation "
        f"{exact(settings.gamma_sd)}, and "
        + all_of(
            f"{name} is lognormal with median {median} and log standard deviation {exact(spread)}"
            for name, median, spread in logs
        )
        + ". Parameters are drawn independently and held to their ranges. Noise is the money whose "
        "utility, at the average prize, is μ.",
        "Each subject was fitted by maximum likelihood, and given their absolute and relative "
        f"welfare costs at α = {exact(settings.alpha)} {text.cite(works.ALEKSEEV_2019)}.",
        (
            f"We also fitted a hierarchical model to one study of {settings.hierarchical:,} "
            "subjects for each number of choices."
        )
        * bool(settings.hierarchical),
        f"The same subjects were simulated again under a treatment that {treatment(settings)}."
        * settings.treated,
        f"For each sample size we drew {replications:,} studies of two independent arms from the "
        "fitted subjects, and compared their costs by a two-sided Mann-Whitney test at the "
        f"{100 * settings.level:g}% level. For size, both arms were untreated.",
        (
            "For γ we fitted the pooled model to each arm, and approximated its clustered test by "
            "Welch's test of the drawn subjects' influences on the estimate."
        )
        * bool(settings.gamma_effect),
        "The number of subjects needed was interpolated between the sample sizes "
        f"{all_of(f'{count:,}' for count in settings.subjects)}. "
        * (settings.treated and len(settings.subjects) > 1)
        + "The Monte Carlo errors of power count both the studies and the pool of subjects."
        * settings.treated,
    )
    return text.close(seed)
