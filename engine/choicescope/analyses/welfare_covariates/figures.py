"""Figure 9 of the welfare paper: coefficients with their intervals."""

import numpy as np
import pandas as pd

from choicescope.analyses.welfare_covariates.groups import in_rows, name_axis
from choicescope.analyses.welfare_covariates.regressions import Regression, term_labels
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.analyses.welfare_covariates.tables import ERRORS, WEIGHTS_DOUBT
from choicescope.results.figures import MUTED, Axis, Figure, Mark, Panel, Points, Rule, Segments
from choicescope.wording import listed, number

LEGEND = {
    "ols": "OLS",
    "weighted": "Weighted",
    "poisson": "Poisson",
    "fractional": "Fractional logit",
}
SIDES = {"AWC": "Change in ln AWC", "RWC": "Change in the log-odds of RWC"}


def coefficient_plot(
    regressions: list[Regression], settings: CovariateSettings, doubts: tuple[str, ...]
) -> Figure:
    """From regressions at one alpha, all of which were run."""
    drawn = {item.name: _scaled(item.terms) for item in regressions}
    terms = pd.concat(drawn.values()).drop_duplicates("label")
    # A level that is the base of only some regressions still stands with its covariate.
    terms = terms.iloc[np.argsort(pd.factorize(terms["covariate"])[0], kind="stable")]
    panels = []
    for part in in_rows(len(terms)):
        labels = list(terms["label"].iloc[part])
        for measure, effect in SIDES.items():
            own = {k: v for k, v in drawn.items() if (k == "fractional") == (measure == "RWC")}
            if own:
                x = Axis(effect, _limits(pd.concat(own.values())))
                title = f"{measure} at α = {settings.main_alpha:g}"
                panels.append(Panel(title, x, name_axis(labels), _marks(own, labels)))
    caption = f"Lines are 95% intervals. {ERRORS[settings.errors]} Subjects: "
    caption += f"{listed([f'{x.used.sum():,} ({LEGEND[x.name]})' for x in regressions])}."
    named = terms[(terms["base"] != "") & (terms["label"] != terms["covariate"])]
    if bases := list(dict.fromkeys(named["covariate"] + ": " + named["base"])):
        caption += f" Bases are {'; '.join(bases)}."
    if terms["sd"].notna().any():
        caption += " A number's coefficient is drawn for one standard deviation (SD) of it."
    if "weighted" in drawn:
        doubts = (WEIGHTS_DOUBT, *doubts)
    return Figure("coefficients", "Costs and covariates", tuple(panels), caption, doubts)


def _scaled(terms: pd.DataFrame) -> pd.DataFrame:
    """All but the constant, with numbers in standard deviations so that one axis suits all."""
    terms = terms.iloc[1:].copy()
    terms["label"] = term_labels(terms)
    terms.loc[terms["sd"].notna(), "label"] += " (1 SD)"
    for name in ("estimate", "low", "high"):
        terms[name] *= terms["sd"].fillna(1)
    return terms


def _limits(terms: pd.DataFrame) -> tuple[float, float]:
    ends = np.r_[0, terms[["estimate", "low", "high"]].to_numpy().ravel()]
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    room = 0.04 * (high - low) or 1
    return low - room, high + room


def _marks(drawn: dict[str, pd.DataFrame], labels: list[str]) -> tuple[Mark, ...]:
    marks: list[Mark] = [Rule("x", 0, colour=MUTED)]
    for place, (name, terms) in enumerate(drawn.items()):
        rows = terms.drop_duplicates("label").set_index("label").reindex(labels)
        shift = 0.24 * (place - (len(drawn) - 1) / 2)
        estimate, low, high = rows[["estimate", "low", "high"]].to_numpy(float).T
        y, colour = -np.arange(len(labels)) - shift, list(LEGEND).index(name)
        tips = tuple(
            f"{label}, {LEGEND[name]}: {number(x)}"
            for label, x in zip(labels, estimate, strict=True)
        )
        marks += [
            Segments(low, y, high, y, colour=colour, width=1.5),
            Points(estimate, y, tips=tips, size=5, colour=colour, label=LEGEND[name]),
        ]
    return tuple(marks)
