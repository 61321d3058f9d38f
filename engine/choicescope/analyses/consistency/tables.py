"""The tables of the consistency analysis."""

import numpy as np
import pandas as pd

from choicescope.analyses.consistency.sample import Sample, mean, passing, unsettled, weighted
from choicescope.results import Column, Table

LABELS = {
    "warp_violations": "WARP violations",
    "sarp_violations": "SARP violations",
    "garp_violations": "GARP violations",
    "ccei": "CCEI",
    "houtman_maks": "Houtman-Maks",
    "houtman_maks_low": "Houtman-Maks at least",
    "houtman_maks_high": "Houtman-Maks at most",
    "sareu": "SAREU holds",
    "e": "e",
    "power": "Power",
    "random_ccei": "Random CCEI",
    "random_houtman_maks": "Random Houtman-Maks",
    "random_e": "Random e",
    "ccei_p_value": "p of CCEI",
}
QUANTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}
MEANINGS = (
    "The CCEI is the largest share of each budget at which GARP holds; it can be 1 where a "
    "violation rests on a tie. Houtman-Maks is the fewest choices to remove for GARP to hold."
)
MEANING_OF_E = (
    "e is the least error that reconciles the choices with risk-averse expected utility: the odds "
    "of the states may be misjudged by a factor of 1 + e between choices."
)


def axiom_table(sample: Sample) -> Table:
    rows = []
    for axiom, measure in sample.axioms.items():
        passed = sample.people[measure] == 0
        row = {"axiom": axiom, "subjects": len(passed), "passing": int(passed.sum())}
        row["share"] = passed.mean()
        if len(sample.random):
            chance = passing(sample.random[measure])
            row["random_choosers"] = sample.random[measure].count()
            row |= {"power": 1 - chance, "predictive_success": passed.mean() - chance}
        rows.append(row)
    frame = pd.DataFrame(rows)
    columns = {
        name: Column(name.replace("_", " ").capitalize(), digits=4) for name in frame.columns
    }
    note = (
        "Power is the share of random choosers who fail. Predictive success is Selten's measure: "
        "the share of subjects who pass, less that of random choosers."
    )
    notes = (note,) if len(sample.random) else ()
    return Table("axioms", "Who satisfies each axiom", frame, columns, notes)


def summary_table(sample: Sample) -> Table:
    """Houtman-Maks is given as its two bounds, for a group in which any is unsettled."""
    rows = []
    for measure in ("ccei", "houtman_maks", *sample.axioms.values()):
        for group, choosers in sample.groups.items():
            names = {measure: measure}
            if measure == "houtman_maks":
                bounds = {f"{measure}_{end}": f"{measure}_{end}" for end in ("low", "high")}
                names = bounds if unsettled(choosers).any() else {measure: f"{measure}_low"}
            rows += [
                {"measure": LABELS[name], "choosers": group, **_statistics(choosers[column])}
                for name, column in names.items()
            ]
    frame = pd.DataFrame(rows)
    columns = {name: Column(name.capitalize()) for name in frame.columns} | {"sd": Column("SD")}
    notes = (MEANINGS, MEANING_OF_E) if sample.risk else (MEANINGS,)
    return Table("summary", "Summary of the measures", frame, columns, notes)


def _statistics(measured: pd.Series) -> dict[str, float]:
    (values, weights), centre = weighted(measured), mean(measured)
    levels = list(QUANTILES.values())
    # Weights are needed only where subjects have unequal numbers of random choosers.
    if np.ptp(weights):
        quantiles = np.quantile(values, levels, weights=weights, method="inverted_cdf")
    else:
        quantiles = np.quantile(values, levels)
    sd = np.sqrt(np.cov(values, aweights=weights)) if len(values) > 1 else np.nan
    found = dict(zip(QUANTILES, quantiles, strict=True))
    return {"count": len(values), "mean": centre, "sd": float(sd), **found}


def subject_table(frame: pd.DataFrame, sample: Sample) -> Table:
    columns = {name: Column(name.capitalize(), digits=6) for name in frame.columns}
    columns |= {
        name: Column(label, digits=4 if name == "ccei" else 3)
        for name, label in LABELS.items()
        if name in frame
    }
    notes = [
        "GARP and SARP violations count the direct preferences that some chain of preferences "
        "contradicts. WARP violations count pairs of choices, once each.",
    ]
    if len(sample.random):
        notes.append(
            "Power and the random columns are means over random choosers on the subject's own "
            "budgets. p is the chance that such a chooser reaches the subject's CCEI."
        )
    return Table("subjects", "Each subject's consistency", frame, columns, tuple(notes), "subject")
