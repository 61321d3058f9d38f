"""The tables of quantiles, tests and estimates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from choicescope.analyses.orum.words import METHODS, SWAYED, symbol, words_of
from choicescope.arrays import Floats, Ints
from choicescope.orum.crossings import Crossings
from choicescope.orum.domains import Discrete, Interval
from choicescope.orum.resampling import Verdict
from choicescope.orum.steps import Study
from choicescope.results import Column, Table
from choicescope.wording import counted

TWENTIETHS = np.arange(1, 21) / 20
IMPLIED = ("quantile_d_warp", "quantile_alpha", "regularity", "centrality")  # by acyclicity
TESTS = {
    "budget_independence": "Independence of the budget",
    "anderson_darling": "Anderson-Darling",
    "dts": "DTS",
    "cramer_von_mises": "Cramér-von Mises",
    "kolmogorov_smirnov": "Kolmogorov-Smirnov",
    "likelihood_ratio": "Likelihood ratio",
}


def cycle_text(cycle: Ints, names: tuple[str, ...]) -> str:
    """'3 -> 7 -> 3', from the first menu in order."""
    menus = [int(menu) for menu in cycle if menu >= 0]
    first = menus.index(min(menus)) if menus else 0
    return " -> ".join(names[menu] for menu in [*menus[first:], *menus[: first + 1]])


def quantile_table(study: Study, every: bool) -> Table:
    frame = pd.DataFrame(columns=["quantile", "rationalizable", "cycle", "severity"])
    notes = ["The exact rule makes no allowance for sampling error, so even a true model fails it."]
    if (found := study.quantiles) and study.common:
        values: Floats = found.values if every else TWENTIETHS
        rows = np.searchsorted(found.values, values)
        longest = int((found.cycles >= 0).sum(axis=1).max())
        names = study.common.names
        cycles = found.cycles[rows, :longest]
        new = np.r_[True, (cycles[1:] != cycles[:-1]).any(axis=1)]  # most repeat the one before
        texts = [cycle_text(cycle, names) for cycle in cycles[new]]
        frame = pd.DataFrame(
            {
                "quantile": values,
                "rationalizable": ~found.failed[rows],
                "cycle": [texts[at] for at in new.cumsum() - 1],
                "severity": found.severity[rows],
            }
        )
        notes.append("A cycle lists the menus of the most severe violation.")
    else:
        notes = [f"Not computed: {study.skipped['quantiles']}."]
    columns = {
        "quantile": Column("Quantile", digits=4 if every else 2),
        "rationalizable": Column("Rationalizable"),
        "cycle": Column(
            "Cycle", words={x: x.replace(" -> ", " → ") for x in frame["cycle"].unique()}
        ),
        "severity": Column(words_of(study).severity),
    }
    name, which = ("all_quantiles", "every quantile") if every else ("quantiles", "20 quantiles")
    return Table(name, f"{study.axiom.name} at {which}", frame, columns, tuple(notes))


def tests_table(study: Study, draws: int, of_covariates: Mapping[str, Verdict]) -> Table:
    equality, goodness = study.equality, study.goodness
    own = {key: found.test for key, found in study.properties.items()}
    axiom = f"quantile_{study.axiom.name.lower().replace('-', '_')}"
    tests = (
        (axiom, "nonparametric", study.axiom_test),
        *((key, "nonparametric", own.get(key)) for key in IMPLIED),
        ("monotonicity", "semi-nonparametric", own.get("monotonicity")),
        ("budget_independence", "semi-nonparametric", study.independence),
        ("anderson_darling", "semi-nonparametric", equality and equality.anderson_darling),
        ("dts", "semi-nonparametric", equality and equality.dts),
        ("cramer_von_mises", "parametric", goodness and goodness.cramer_von_mises),
        ("kolmogorov_smirnov", "parametric", goodness and goodness.kolmogorov_smirnov),
        ("likelihood_ratio", "parametric", study.ratio),
        ("d_cla", "parametric", own.get("d_cla")),
        *((f"wald_{name}", "covariates", test) for name, test in of_covariates.items()),
    )
    frame = pd.DataFrame(
        [(name, test.statistic, test.p_value, model) for name, model, test in tests if test],
        columns=["test", "statistic", "p_value", "model"],
    )
    words = TESTS | {key: found.name for key, found in study.properties.items()}
    words |= {axiom: f"Quantile {study.axiom.name}"}
    words |= {f"wald_{name}": f"Wald: {name}" for name in of_covariates}
    columns = {
        "test": Column("Test", words=words),
        "statistic": Column("Statistic"),
        "p_value": Column("p-value"),
        "model": Column(
            "Model",
            words={"parametric": "parametric, without trembles"} if study.lacks_trembles else {},
        ),
    }
    notes = [f"From {draws:,} draws. Each model's verdict rests on the first of its tests."]
    if study.ratio:
        notes.append(
            f"The likelihood ratio is of the ML fit, with {counted(study.ratio.freedom, 'degree')} "
            "of freedom."
        )
    elif study.fit and study.goodness:
        sample = study.fit.model.sample
        interior = np.mean(
            (sample.position > 0)
            & (sample.position < 1 + (not isinstance(sample.domain, Interval)))
        )
        notes.append(
            f"The tests of fit are of the ML fit, where {interior:.0%} of choices are uncensored."
        )
    if own.get("d_cla"):
        notes.append("D-CLA is the likelihood ratio of the model without trembles.")
    if of_covariates or (study.independence and not study.independence.by_ranks):
        notes.append(
            "Tests of coefficients are Wald tests, whose p-values are from the F distribution."
        )
    return Table("tests", "Tests", frame, columns, tuple(notes))


def estimates_table(study: Study) -> Table:
    median = {} if study.median_alpha is None else {"alpha": (study.median_alpha, np.nan)}
    discrete = isinstance(study.sample.domain, Discrete)
    rounding = ", which allows for the rounding of choices" * (not discrete)
    notes = [f"ML is the default: maximum likelihood with {study.plan.shape.name} types{rounding}."]
    if not study.fit:
        notes = [f"There is no fit by maximum likelihood: {study.skipped['fit']}."]
    methods = {"ml": study.fit.estimates if study.fit else {}, "paper_ml": median}
    if study.paper_fit:
        methods["paper_ml"] = study.paper_fit.estimates | median
        notes.append(
            "Plain ML follows Apesteguia and Ballester (2024). It "
            f"{'has no trembles' if discrete else 'takes each choice as exact'}, and "
            f"leaves out choices that no type makes ({study.paper_fit.excluded:,} here)."
        )
    for method, line in (("cla", study.line), ("paper_cla", study.paper_line)):
        if line and (study.fit or not discrete):
            methods[method] = {"tau": (line.tau, np.nan), "sigma": (line.sigma, np.nan)} | median
    if discrete and "cla" in methods:
        notes.append("The CLA line runs through the cumulative shares that are neither 0 nor 1.")
    elif "cla" in methods and study.line:
        notes.append(
            "The CLA line puts choice k of N at (k − ½) / N. The pairwise one fits pairs at k / N."
        )
        notes += [SWAYED] if study.line.swayed else []
    if median:
        notes.append(
            "Plain ML and the CLA lines take α as known, at its median over pairs of menus."
        )
    if study.closest_alpha is not None:
        methods["closest"] = {"alpha": (study.closest_alpha, np.nan)}
        notes.append("The closest α is that at which menus' types differ least.")
    if study.mixtures:
        methods["mixture"] = study.mixtures.best.estimates
        notes.append("The mixture has the number of components that BIC picks, in the order of τ.")
    rows = [(method, name, *own[name]) for method, own in methods.items() for name in own]
    frame = pd.DataFrame(rows, columns=["method", "parameter", "estimate", "se"])
    words = METHODS | ({"ml": "ML without trembles"} if study.lacks_trembles else {})
    columns = {
        "method": Column("Method", words=words),
        "parameter": Column("Parameter", words={name: symbol(name) for _, name, *_ in rows}),
        "estimate": Column("Estimate", error="se"),
        "se": Column("Standard error", digits=2),
    }
    return Table("estimates", "Estimates", frame, columns, tuple(notes))


def pair_tables(study: Study) -> list[Table]:
    if not study.common:
        return []
    names, tables = np.array(study.common.names, dtype=object), []
    columns = {"menu_a": Column("Menu"), "menu_b": Column("Other menu")}
    note = "Adjusted p-values allow for the number of pairs."
    if isinstance(met := study.axiom_test, Crossings):
        frame = pd.DataFrame(
            {
                "menu_a": names[met.menus[0]],
                "menu_b": names[met.menus[1]],
                "violating_share": met.violating,
                "share_a": met.shares[0],
                "share_b": met.shares[1],
                "z": met.z,
                "p_adjusted": met.p_values,
            }
        )
        own = {
            "violating_share": Column("Share of quantiles that violate"),
            "share_a": Column("Share up to the meeting point"),
            "share_b": Column("The same in the other menu"),
            "p_adjusted": Column("Adjusted p"),
            "z": Column("z"),
        }
        rule = (
            "Only menus whose lines meet can conflict. WARP needs the first share to be at least "
            "the second. Both count rounded choices in its favour."
        )
        tables.append(
            Table("warp_pairs", "WARP by pair of menus", frame, columns | own, (rule, note))
        )
    if found := study.equality:
        frame = pd.DataFrame({"menu_a": names[found.menus[0]], "menu_b": names[found.menus[1]]})
        for at, test in enumerate(("AD", "DTS")):
            for suffix, label, values in (
                ("", test, found.statistics),
                ("_p", f"{test}: p", found.p_values),
                ("_p_adjusted", f"{test}: adjusted p", found.adjusted),
            ):
                frame[test.lower() + suffix] = values[at]
                columns = columns | {test.lower() + suffix: Column(label)}
        tables.append(
            Table("type_pairs", "Equality of types by pair of menus", frame, columns, (note,))
        )
    return tables
