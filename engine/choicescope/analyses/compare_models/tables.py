"""The tables of a comparison of models."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from choicescope.analyses.cell_words import STATUS, with_symbols
from choicescope.analyses.compare_models.classifying import Fitted, ratio_tests
from choicescope.analyses.compare_models.settings import CRITERIA, ComparisonSettings, label
from choicescope.analyses.welfare import tables
from choicescope.arrays import Floats
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.inference import LEAST_P_NOTE
from choicescope.inference.kendall import kendall
from choicescope.inference.ranks import signed_rank
from choicescope.jobs import Job
from choicescope.results import Column, Table

SAME = 1e-6  # costs that differ by less than this share are equal but for rounding
_OWN = {
    "status": STATUS,
    "at_bound": Column("At a bound"),
    "alpha": Column("α"),
    "awc": Column("AWC"),
    "rwc": Column("RWC"),
    "epsilon": Column("ε"),
    "ddor": Column("DDoR"),
    "mu": Column("μ"),
    "aic": Column("AIC", digits=4),
    "bic": Column("BIC", digits=4),
    "loglik": Column("Log-likelihood", digits=4),
    "lr": Column("LR"),
    "p_value": Column("p", digits=2),
    "tau": Column("Kendall's τ", p_value="tau_p_value"),
    "tau_p_value": Column("p of τ", digits=2),
    "median_awc": Column("Median AWC"),
    "median_rwc": Column("Median RWC"),
}


def columns_of(frame: pd.DataFrame, settings: ComparisonSettings) -> dict[str, Column]:
    found = {x: _OWN.get(x, Column(x.replace("_", " ").capitalize())) for x in map(str, frame)}
    models = settings.each()
    parameters = [item for own in models.values() for item in own.choice_model().parameters]
    labels = {name: label(own) for name, own in models.items()}
    words = {"model": labels, "against": labels}
    words["note"] = with_symbols(frame.get("note", ()), parameters)
    found |= {name: replace(found[name], words=words[name]) for name in words if name in found}
    money = found.keys() & {"awc", "epsilon", "median_awc"}
    return found | {name: replace(found[name], unit=settings.currency) for name in money}


def model_table(models: list[Fitted], own: pd.DataFrame, settings: ComparisonSettings) -> Table:
    alpha = models[0].settings.main_alpha
    common = np.all([item.subjects["loglik"].notna() for item in models], axis=0)
    frame = pd.DataFrame(
        {
            "model": item.name,
            "parameters": item.parameters,
            "classified": int((own["model"] == item.name).sum()),
            **{f"median_{name}": item.at(alpha)[name].median() for name in ("awc", "rwc")},
            **{name: item.subjects[name][common].sum() for name in ("loglik", "aic", "bic")},
            **{name: int((item.subjects["status"] == name).sum()) for name in STATUS_LABELS},
            "description": item.settings.describe_model(),
        }
        for item in models
    )
    note = (
        f"Costs are at α = {alpha:g}. Log-likelihoods, AIC and BIC are summed over the "
        f"{common.sum():,} subjects with an estimate under every model. Classified and the "
        "statuses count subjects."
    )
    return Table("models", "The models", frame, columns_of(frame, settings), (note,))


def comparison_table(models: list[Fitted], settings: ComparisonSettings, job: Job) -> Table:
    costs = {(x.name, alpha): x.at(alpha).to_records() for x in models for alpha in settings.alphas}

    def compare(pair: tuple[Fitted, Fitted]) -> list[dict[str, object]]:
        rows: list[dict[str, object]] = []
        for alpha in settings.alphas:
            job.check()
            first, second = (costs[item.name, alpha] for item in pair)
            both = ~np.isnan(first["awc"] + second["awc"])
            sound = (first["status"] == "ok") & (second["status"] == "ok")
            for sample, who in (("all", both), ("ok", sound)):
                for measure in ("awc", "rwc"):
                    names = {"model": pair[1].name, "against": pair[0].name, "alpha": alpha}
                    labels = {"sample": sample, "measure": measure.upper()}
                    rows.append(names | labels | _paired(first[measure][who], second[measure][who]))
        return rows

    found = job.map(compare, list(combinations(models, 2)), "Comparing")
    frame = pd.DataFrame(row for rows in found for row in rows)
    note = (
        "A difference is a subject's cost under Model less that under Against, and p is from "
        "Wilcoxon's two-sided signed-rank test, without the differences of 0 and with no "
        "adjustment for the number of tests. The sample ok has the subjects whose status is ok "
        f"under both models. {LEAST_P_NOTE}"
    )
    return Table(
        "comparisons", "Costs, model against model", frame, columns_of(frame, settings), (note,)
    )


def _paired(first: Floats, second: Floats) -> dict[str, float]:
    change = np.where(np.abs(second - first) > SAME * first, second - first, 0.0)
    ranks, anyone = kendall(first, second), len(first) > 0
    medians = np.median([second, first, change], axis=1) if anyone else [np.nan] * 3
    return {
        "subjects": len(first),
        **dict(zip(("median", "median_against", "median_difference"), medians, strict=True)),
        "mean_difference": change.mean() if anyone else np.nan,
        "higher": int((change > 0).sum()),
        "lower": int((change < 0).sum()),
        "p_value": signed_rank(change) if anyone else np.nan,
        "tau": ranks.tau,
        "tau_p_value": ranks.p_value,
    }


def classification_table(own: pd.DataFrame, settings: ComparisonSettings) -> Table:
    note = (
        f"Lead is how far the next model's {CRITERIA[settings.classify]} lies above this one's. "
        "Of models that tie, the first listed is taken."
    )
    if settings.classify == "lr":
        note = (
            "p is the least of the subject's p-values against the baseline, times the number of "
            f"other models. Below {settings.level:g}, that test's model is taken. {LEAST_P_NOTE}"
        )
    title = "Each subject's own model"
    return Table("subjects", title, own, columns_of(own, settings), (note,), "subject")


def fit_table(models: list[Fitted], settings: ComparisonSettings) -> Table:
    parts = []
    symbols: dict[str, str] = {}
    for item in models:
        lr, p_value = ratio_tests(models[0], item)
        parts.append(item.subjects.assign(model=item.name, lr=lr, p_value=p_value))
        symbols |= {each.name: each.label for each in item.settings.choice_model().parameters}
    first = ["subject", "model", "status", "loglik", "aic", "bic", "lr", "p_value", "ddor"]
    frame = _by_subject(parts)[[*first, *symbols, "mu", "note"]]
    columns = columns_of(frame, settings) | {name: Column(text) for name, text in symbols.items()}
    note = f"LR and p test the baseline, {models[0].label}, against models in which it is nested."
    title = "Each subject's estimates under each model"
    return Table("fits", title, frame, columns, (f"{note} {LEAST_P_NOTE}",), "subject")


def cost_table(models: list[Fitted], settings: ComparisonSettings) -> Table:
    count = len(settings.alphas)
    parts = [x.costs.assign(model=x.name).set_axis(x.costs.index // count) for x in models]
    frame = _by_subject(parts)[["subject", "model", *models[0].costs.columns[1:]]]
    title = "Each subject's costs under each model"
    return Table("costs", title, frame, columns_of(frame, settings), (tables.MEANINGS,), "subject")


def _by_subject(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def summary_table(costs: dict[str, pd.DataFrame], settings: ComparisonSettings) -> Table:
    """The welfare analysis's own summary, for each model."""
    each = {name: tables.summary_table(rows, settings.shared()) for name, rows in costs.items()}
    table = next(iter(each.values()))
    frame = pd.concat([x.frame.assign(model=name) for name, x in each.items()], ignore_index=True)
    columns = {**table.columns, "model": columns_of(frame, settings)["model"]}
    return replace(table, frame=frame[["model", *table.frame.columns]], columns=columns)
