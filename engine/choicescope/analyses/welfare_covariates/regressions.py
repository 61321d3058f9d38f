"""The regressions of section 3.7 of the welfare paper, each with its own sample."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from choicescope.analyses.welfare_covariates.covariates import Covariate
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.arrays import Bools, Floats
from choicescope.errors import DataError
from choicescope.inference.regression import Family, independent, regress, separated
from choicescope.wording import counted, listed

TITLES = {
    "ols": "OLS of ln AWC",
    "weighted": "Weighted OLS of ln AWC",
    "poisson": "Poisson regression of AWC",
    "fractional": "Fractional logit of RWC",
}
FAMILIES: dict[str, Family] = {"poisson": "poisson", "fractional": "fractional"}
CONSTANT = "(constant)"
FEW = 5  # subjects in a category


@dataclass(eq=False)
class Regression:
    name: str
    alpha: float
    used: Bools  # [subject]
    left_out: dict[str, int] = field(default_factory=dict)  # subjects, by the first reason
    terms: pd.DataFrame = field(default_factory=pd.DataFrame)  # empty if it could not be run
    failure: str = ""
    r_squared: float = np.nan
    adjusted: float = np.nan

    def leave_out(self, who: Bools, why: str) -> None:
        if count := int((who & self.used).sum()):
            self.left_out[why] = count
            self.used = self.used & ~who

    def describe_sample(self) -> str:
        return listed([f"{count:,} {why}" for why, count in self.left_out.items()])


def run_regressions(
    costs: pd.DataFrame, covariates: tuple[Covariate, ...], settings: CovariateSettings
) -> list[Regression]:
    """From the rows of one alpha, a row a subject."""
    awc, rwc, se = (costs[name].to_numpy(float) for name in ("awc", "rwc", "awc_se"))
    with np.errstate(divide="ignore", invalid="ignore"):
        log_awc = np.log(awc)
        precision = (awc / se) ** 2  # the delta method: ln AWC has the standard error se / AWC
    names = ["ols", *["weighted"] * bool((se > 0).any()), *["poisson"] * bool((awc == 0).any())]
    found = []
    for name in (*names, "fractional"):
        item = Regression(name, float(costs["alpha"].iloc[0]), np.ones(len(awc), bool))
        item.leave_out(np.isnan(awc), "with no estimate")
        if settings.sample == "ok":
            item.leave_out((costs["status"] != "ok").to_numpy(), "whose status is not ok")
        item.leave_out(~np.all([x.known for x in covariates], axis=0), "with a missing covariate")
        if name not in FAMILIES:
            item.leave_out(awc == 0, "with an AWC of 0")
        if name == "weighted":
            item.leave_out(~(se > 1e-9 * awc), "with no standard error above 0")
        outcome = {"poisson": awc, "fractional": rwc}.get(name, log_awc)
        weights = precision if name == "weighted" else np.ones(len(awc))
        try:
            _estimate(item, outcome, weights, covariates, settings.errors)
        except DataError as error:
            item.failure = str(error)
        found.append(item)
    return found


def _estimate(
    item: Regression,
    outcome: Floats,
    weights: Floats,
    covariates: tuple[Covariate, ...],
    errors: str,
) -> None:
    family = FAMILIES.get(item.name, "linear")
    terms, design = _design(covariates, outcome, item.used)
    apart = np.zeros(len(outcome), bool)
    apart[item.used] = separated(family, outcome[item.used], design)
    if apart.any():
        item.leave_out(apart, "whose covariates predict an extreme cost exactly")
        terms, design = _design(covariates, outcome, item.used)
    outcome, weights = outcome[item.used], weights[item.used] / weights[item.used].mean()
    found, fitted = regress(family, outcome, design, weights, errors)
    estimated = pd.DataFrame(vars(found), index=terms.index[terms["note"] == ""])
    terms.loc[estimated.index[estimated["se"].isna()], "note"] = "rests on a single subject"
    item.terms = terms.join(estimated)
    if family == "linear":
        total = weights @ (outcome - np.average(outcome, weights=weights)) ** 2
        item.r_squared = float(1 - weights @ (outcome - fitted) ** 2 / total)
        item.adjusted = 1 - (1 - item.r_squared) * (len(design) - 1) / (
            len(design) - len(estimated)
        )


def _design(
    covariates: tuple[Covariate, ...], outcome: Floats, used: Bools
) -> tuple[pd.DataFrame, Floats]:
    """Every term, with a note on each that is omitted, and a column for each of the others."""
    count = int(used.sum())
    if count < 3:
        raise DataError(f"it has {counted(count, 'subject')}")
    if np.ptp(outcome[used]) < 1e-12 * np.abs(outcome[used]).max() + 1e-300:
        raise DataError("all its subjects have the same cost")
    rows = [(CONSTANT, "", "", count, np.nan)]
    columns: list[Floats] = [np.ones(count)]
    for item in (each.among(used) for each in covariates):
        values = item.values[used]
        if not item.levels:
            rows.append((item.name, "", "", count, values.std(ddof=1)))
            columns.append(values)
        for place, level in enumerate(item.levels):
            if place != item.base:
                columns.append(1.0 * (values == place))
                rows.append(
                    (item.name, level, item.levels[item.base], int(columns[-1].sum()), np.nan)
                )
    design = np.column_stack(columns)
    kept = independent(design)
    if count <= kept.sum():
        raise DataError(f"it has {count:,} subjects for {len(rows):,} coefficients")
    terms = pd.DataFrame(rows, columns=["covariate", "level", "base", "subjects", "sd"])
    why = np.where(np.ptp(design, axis=0) > 0, "collinear with earlier terms", "does not vary")
    terms["note"] = np.where(kept, "", why)
    return terms, design[:, kept]


def term_labels(terms: pd.DataFrame) -> list[str]:
    """An indicator goes by its bare name."""
    return [
        name if (level, base) in (("", ""), ("1", "0")) else f"{name}: {level}"
        for name, level, base in zip(terms["covariate"], terms["level"], terms["base"], strict=True)
    ]
