"""The tables of a pooled estimation."""

import numpy as np
import pandas as pd

from choicescope.analyses.cell_words import with_symbols
from choicescope.analyses.pooled.estimates import Row
from choicescope.analyses.pooled.fitting import Fitted
from choicescope.analyses.pooled.restrictions import CONSTANT
from choicescope.analyses.pooled.settings import PooledSettings
from choicescope.analyses.pooled.units import unit_cautions
from choicescope.analyses.pooled.variables import Sample
from choicescope.inference import LEAST_P_NOTE
from choicescope.results import Column, Table
from choicescope.wording import listed

STATUS_WORDS = {
    "at_bound": "at a bound",
    "unidentified": "not identified",
    "not_converged": "not converged",
}
_COLUMNS = {
    "estimate": Column("Estimate", digits=4),
    "se": Column("SE"),
    "low": Column("95% from"),
    "high": Column("95% to"),
    "null": Column("Tested against"),
    "p_value": Column("p", digits=2),
    "df": Column("df"),
    "loglik": Column("Log-likelihood", digits=6),
    "status": Column("Status", words=STATUS_WORDS),
}


def _table(name: str, title: str, rows: list[Row], /, *notes: str, **own: Column) -> Table:
    named = _COLUMNS | own
    columns = {key: named.get(key, Column(key.capitalize())) for key in rows[0]}
    return Table(name, title, pd.DataFrame(rows), columns, tuple(filter(None, notes)))


def _parameter(columns: list[Fitted]) -> Column:
    words = {
        name: fitted.label(item.equation.name, transformed)
        for fitted in columns
        for item in fitted.coefficients
        for name, transformed in ((item.equation.name, False), (item.parameter, item.transformed))
    }
    return Column("Parameter", words=words)


def _symbols(sentences: list[str], columns: list[Fitted]) -> dict[str, str]:
    return with_symbols(sentences, [x for fitted in columns for x in fitted.model.parameters])


def error_note(sample: Sample, settings: PooledSettings) -> str:
    return f"Standard errors are clustered by {sample.cluster_name}. " + (
        "Tests and intervals use t and F, corrected for the number and leverage of the clusters."
        if settings.corrected
        else "Tests and intervals use the normal and χ²."
    )


def _base_note(columns: list[Fitted]) -> str:
    bases = {
        f"{name}={item.levels[item.base]}": None
        for fitted in columns
        for name, item in fitted.design.covariates.items()
        if item.levels and (item.levels, item.base) != (("0", "1"), 0)
    }
    return f"Base categories: {'; '.join(bases)}." if bases else ""


def side_by_side(
    columns: list[Fitted], estimates: list[list[Row]], sample: Sample, errors: str
) -> Table:
    """A column a model, as journals print them."""
    cells: dict[tuple[str, bool, str], Row] = {}
    for fitted, rows in zip(columns, estimates, strict=True):
        for item, row in zip(fitted.coefficients, rows, strict=True):
            label = fitted.label(item.equation.name, item.transformed)
            key = (item.equation.name, item.transformed, item.term.label)
            cells.setdefault(key, {"parameter": label, "term": item.term.label}).update(
                {
                    f"{x.removesuffix('_value')}_{fitted.number}": row[x]
                    for x in ("estimate", "se", "p_value")
                }
            )
    names = list(dict.fromkeys(name for name, _, _ in cells))
    order = sorted(cells, key=lambda key: (key[0] == "mu", names.index(key[0]), key[1]))
    body = [cells[key] for key in order]
    for key, row in zip(order, body, strict=True):
        if key[2] != CONSTANT:
            continue
        if not any(other[:2] == key[:2] and other != key for other in order):
            row["term"] = ""
    totals: dict[str, list[float]] = {
        "Subjects": [len(sample.choices.subjects)] * len(columns),
        "Choices": [len(sample.cluster)] * len(columns),
        "Clusters": [sample.clusters] * len(columns),
        "Log-likelihood": [x.fit.loglik if x.shown else np.nan for x in columns],
    }
    for label, values in totals.items():
        own = {f"estimate_{at}": float(value) for at, value in enumerate(values, start=1)}
        body.append({"parameter": label, "term": "", **own})

    headings = {"parameter": Column("Parameter")}
    if any(fitted.has_covariates for fitted in columns):
        headings["term"] = Column("Term")
    notes = [errors, _base_note(columns)]
    for fitted in columns:
        at, status = fitted.number, STATUS_WORDS.get(fitted.fit.status)
        title = f"{fitted.title}, {status}" if status else fitted.title
        headings[f"estimate_{at}"] = Column(title, error=f"se_{at}", p_value=f"p_{at}")
        headings[f"se_{at}"], headings[f"p_{at}"] = Column("SE"), Column("p", digits=2)
    described: dict[str, list[str]] = {}
    for fitted in columns:
        described.setdefault(fitted.settings.describe_model(), []).append(f"({fitted.number})")
    notes.append(" ".join(f"{', '.join(own)}: {text}." for text, own in described.items()))
    if ones := [
        fitted.label(item.equation.name).split()[-1]
        for fitted in columns
        for item in fitted.coefficients
        if not (item.transformed or item.term.factors) and fitted.neutral(item.equation.name) == 1
    ]:
        notes.append(f"Tested against 1, not 0: {listed(list(dict.fromkeys(ones)))}.")
    failures = [
        f"{fitted.title} is {STATUS_WORDS[fitted.fit.status]}: {'; '.join(fitted.fit.reasons)}."
        for fitted in columns
        if fitted.fit.status != "ok"
    ]
    notes += [_symbols(failures, columns).get(text, text) for text in failures]
    notes += [caution for caution, _ in unit_cautions(columns)]
    frame = pd.DataFrame({key: [row.get(key, np.nan) for row in body] for key in headings})
    return Table("comparison", "Pooled estimates", frame, headings, tuple(filter(None, notes)))


def estimate_table(columns: list[Fitted], estimates: list[list[Row]], errors: str) -> Table:
    return _table(
        "estimates",
        "Every coefficient, with its interval",
        [row for rows in estimates for row in rows],
        "Parameters are in the data's money. A number's coefficient is for one unit of it, and a "
        f"category's is against its base. {_base_note(columns)}".strip(),
        f"{errors} {LEAST_P_NOTE}",
        parameter=_parameter(columns),
    )


def wald_table(columns: list[Fitted], rows: list[Row], settings: PooledSettings) -> Table:
    of_equations = [row["hypothesis"] for row in rows if row["test"] == "equation"]
    return _table(
        "tests",
        "Wald tests",
        [{key: value for key, value in row.items() if key != "about"} for row in rows],
        "A covariate is tested in all equations at once, with its interactions.",
        "F's two degrees of freedom are under Restrictions and df." * settings.corrected,
        statistic=Column("F" if settings.corrected else "χ²"),
        test=Column("Test", words={"loss_aversion": "loss aversion"}),
        hypothesis=Column("Hypothesis", words=_symbols(of_equations, columns)),
    )


def group_table(columns: list[Fitted], rows: list[Row]) -> Table:
    return _table(
        "parameters",
        "Parameters at the mean, and by category",
        rows,
        "Each equation is averaged over the subjects, with everyone placed in the category shown, "
        "and then turned into its parameter. So a square or an interaction stands at its own mean.",
        parameter=_parameter(columns),
    )


def model_table(columns: list[Fitted], sample: Sample) -> Table:
    rows = [
        {
            "model": fitted.number,
            "name": fitted.words,
            "status": fitted.fit.status,
            "coefficients": len(fitted.coefficients),
            "loglik": fitted.fit.loglik if fitted.shown else np.nan,
            "subjects": len(sample.choices.subjects),
            "choices": len(sample.cluster),
            "clusters": sample.clusters,
            "note": "; ".join(fitted.fit.reasons),
        }
        for fitted in columns
    ]
    note = (
        "One subject's choices are not independent, so differences in log-likelihood do not give a "
        "valid test. Use the Wald tests."
    )
    return _table(
        "models",
        "Each model's fit",
        rows,
        note,
        *sample.left_out,
        name=Column("Name", words={fitted.words: fitted.name for fitted in columns}),
        note=Column("Note", words=_symbols([str(row["note"]) for row in rows], columns)),
    )
