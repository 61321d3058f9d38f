"""Table 1 of the welfare paper, and the regressions' tables."""

from typing import Any

import numpy as np
import pandas as pd

from choicescope.analyses.welfare_covariates.covariates import Covariate
from choicescope.analyses.welfare_covariates.regressions import Regression, term_labels
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.inference import LEAST_P_NOTE
from choicescope.results import Column, Table

ERRORS = {
    "hc3": "Standard errors are robust (HC3), with Student's t on n - k degrees of freedom.",
    "hc1": "Standard errors are robust as in Stata's vce(robust): HC1 with Student's t for OLS, "
    "and otherwise the sandwich times n / (n - 1), with the normal.",
}
WEIGHTS_DOUBT = (
    "The weights depend on the costs themselves, so weighted OLS does not estimate the same thing "
    "as OLS, and can understate an effect."
)

HEADINGS = {
    "ols": "ln AWC, OLS",
    "weighted": "ln AWC, weighted",
    "poisson": "AWC, Poisson",
    "fractional": "RWC, fractional logit",
}
REGRESSION = Column("Regression", words=HEADINGS)


def _columns(frame: pd.DataFrame, **own: Column) -> dict[str, Column]:
    return {str(x): Column(str(x).replace("_", " ").capitalize()) for x in frame} | own


def sample_table(
    costs: pd.DataFrame, covariates: tuple[Covariate, ...], settings: CovariateSettings
) -> Table:
    """From the sample's rows at one alpha, indexed by each subject's place in the data."""
    rows: list[dict[str, Any]] = []
    for item in covariates:
        values = pd.Series(item.values[costs.index], costs.index)
        common = {"covariate": item.name, "missing": int(values.isna().sum())}
        if not item.levels:
            spread = {"mean": values.mean(), "sd": values.std()}
            rows.append(common | {"level": "", "subjects": values.count(), **spread})
        for place, level in enumerate(item.levels):
            who = costs[values == place]
            share = len(who) / values.count() if values.count() else np.nan
            medians = {f"median_{name}": who[name].median() for name in ("awc", "rwc")}
            rows.append(common | {"level": level, "subjects": len(who), "mean": share, **medians})
    names = ["covariate", "level", "subjects", "missing", "mean", "sd", "median_awc", "median_rwc"]
    frame = pd.DataFrame(rows, columns=names)
    columns = _columns(
        frame,
        mean=Column("Mean or share"),
        sd=Column("SD"),
        median_awc=Column("Median AWC", settings.currency),
        median_rwc=Column("Median RWC"),
    )
    who_is = "with status ok" if settings.sample == "ok" else "with an estimate"
    note = (
        f"The {len(costs):,} subjects {who_is}. Means and shares leave out missing values. Costs "
        f"are at α = {settings.main_alpha:g}."
    )
    return Table("sample", "The sample by covariate", frame, columns, (note,))


def coefficient_table(regressions: list[Regression], settings: CovariateSettings) -> Table:
    names = ["regression", "alpha", "covariate", "level", "base", "subjects"]
    names += ["estimate", "se", "low", "high", "p_value", "note"]
    parts = [x.terms.assign(regression=x.name, alpha=x.alpha) for x in regressions if not x.failure]
    frame = pd.concat(parts, ignore_index=True)[names] if parts else pd.DataFrame(columns=names)
    columns = _columns(
        frame,
        regression=REGRESSION,
        alpha=Column("α"),
        estimate=Column("Estimate", error="se", p_value="p_value"),
        se=Column("SE"),
        low=Column("95% from"),
        high=Column("95% to"),
        p_value=Column("p", digits=2),
    )
    notes = (
        "A category's coefficient is against its base, and a number's is for one unit. Those of "
        "OLS, weighted or not, are changes in mean ln AWC, those of Poisson in ln of mean AWC, and "
        "those of the fractional logit in the log-odds of mean RWC.",
        f"{ERRORS[settings.errors]} {LEAST_P_NOTE}",
    )
    return Table("coefficients", "Regression coefficients", frame, columns, notes)


def side_by_side_table(regressions: list[Regression], settings: CovariateSettings) -> Table:
    """A column a regression, from those at one alpha that were run."""
    parts, columns = [], {"term": Column("Term")}
    for item in regressions:
        terms = item.terms.iloc[1:]
        labels = [
            label if label == name else f"{label} (against {base})"
            for label, name, base in zip(
                term_labels(terms), terms["covariate"], terms["base"], strict=True
            )
        ]
        name, error, p_value = item.name, f"{item.name}_se", f"{item.name}_p_value"
        own = item.terms[["estimate", "se", "p_value"]].set_axis([name, error, p_value], axis=1)
        # The last rows belong to no covariate, whatever one may be called.
        own.index = pd.MultiIndex.from_arrays([["", *terms["covariate"]], ["Constant", *labels]])
        own.loc[("", "Subjects"), name] = item.used.sum()
        own.loc[("", "R²"), name] = item.r_squared
        parts.append(own)
        columns[name] = Column(HEADINGS[name], error=error, p_value=p_value)
        columns |= {error: Column("SE", digits=2), p_value: Column("p", digits=2)}
    frame = pd.concat(parts, axis=1, sort=False)
    owners = frame.index.get_level_values(0)
    frame = frame.iloc[np.lexsort([pd.factorize(owners)[0], owners == ""])]
    frame = frame.droplevel(0).rename_axis("term").reset_index()
    title = f"Regressions of costs at α = {settings.main_alpha:g}"
    notes = (ERRORS[settings.errors], *[WEIGHTS_DOUBT] * ("weighted" in frame))
    return Table("side_by_side", title, frame, columns, notes)


def regression_table(regressions: list[Regression]) -> Table:
    frame = pd.DataFrame(
        {
            "regression": item.name,
            "alpha": item.alpha,
            "subjects": int(item.used.sum()),
            "r_squared": item.r_squared,
            "adjusted_r_squared": item.adjusted,
            "left_out": item.describe_sample(),
            "note": f"not run: {item.failure}" if item.failure else "",
        }
        for item in regressions
    )
    columns = _columns(
        frame,
        regression=REGRESSION,
        alpha=Column("α"),
        r_squared=Column("R²"),
        adjusted_r_squared=Column("Adjusted R²"),
    )
    note = (
        "A weight is the inverse squared standard error of ln AWC: the bootstrap's for AWC, "
        f"divided by AWC. {WEIGHTS_DOUBT}"
    ) * bool(frame["regression"].eq("weighted").any())
    return Table(
        "regressions", "Each regression's sample and fit", frame, columns, (note,) * bool(note)
    )
