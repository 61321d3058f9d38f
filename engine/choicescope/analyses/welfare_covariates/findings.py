"""What the regressions found, in words."""

import numpy as np

from choicescope.analyses.welfare_covariates.covariates import Covariate
from choicescope.analyses.welfare_covariates.regressions import FEW, TITLES, Regression, term_labels
from choicescope.results import Finding
from choicescope.wording import counted, listed

LEVEL = 0.05


def headline(regressions: list[Regression]) -> list[Finding]:
    """The paper's two regressions lead. The others are there to be set beside them."""
    found = []
    for item in regressions:
        if item.failure or item.name not in ("ols", "fractional"):
            continue
        terms = item.terms.iloc[1:].dropna(subset="p_value")
        clear = terms[terms["p_value"] < LEVEL].sort_values("p_value")
        signs = [
            f"{label} ({'higher' if estimate > 0 else 'lower'})"
            for label, estimate in zip(term_labels(clear), clear["estimate"], strict=True)
        ]
        some = f"{len(clear)} of {counted(len(terms), 'coefficient')}"
        text = (
            f"{TITLES[item.name]} at α = {item.alpha:g}, on {item.used.sum():,} subjects: "
            f"{some if signs else 'no coefficient'} differ{'s' * (len(clear) < 2)} "
            f"from 0 at the {LEVEL:.0%} level"
        )
        text += f": {listed(signs)}." if signs else "."
        if signs and len(terms) >= 10:
            text += f" Chance alone would give about {LEVEL * len(terms):.1f}."
        if item.name == "ols":
            text += f" R² is {item.r_squared:.2f}, or {item.adjusted:.2f} adjusted."
        found.append(Finding(text))
    return found


def doubts(regressions: list[Regression], covariates: tuple[Covariate, ...]) -> list[str]:
    """Each is said once, with the regressions of which it is true."""
    said: dict[str, list[str]] = {}
    for item in regressions:
        for text in _doubts(item, covariates):
            said.setdefault(text, []).append(TITLES[item.name])
    return [
        f"{'Every regression' if len(titles) == len(regressions) else listed(titles)}: {text}."
        for text, titles in said.items()
    ]


def _doubts(item: Regression, covariates: tuple[Covariate, ...]) -> list[str]:
    found = []
    for why, count in item.left_out.items():
        text = f"without {counted(count, 'subject')} {why}"
        if "missing" in why:
            gaps = [f"{x.name} for {(~x.known).sum():,}" for x in covariates if not x.known.all()]
            text += f" ({listed(gaps)})"
        elif "AWC of 0" in why:
            text += ", which has no logarithm. Poisson regression, RWC and the groups keep them"
        found.append(text)
    if item.failure:
        return [*found, f"not run, as {item.failure}"]
    terms, labels = item.terms, np.array(term_labels(item.terms))
    for note in terms["note"].unique():
        if note:
            what = "no standard error" if "single" in note else "no coefficient"
            found.append(f"{what} for {listed(list(labels[terms['note'] == note]))} ({note})")
    rare = []
    for covariate in (x for x in covariates if x.levels):
        name, levels, base = covariate.name, covariate.levels, covariate.among(item.used).base
        if base != covariate.base:
            found.append(
                f"the base of {name} is {levels[base]}, as {levels[covariate.base]} has no subjects"
            )
        counts = zip(levels, covariate.counts(item.used), strict=True)
        rare += [f"{name}: {level}" for level, count in counts if 1 < count < FEW]
    if rare:
        found.append(
            f"intervals are unreliable for a category of under {FEW} subjects ({listed(rare)})"
        )
    return found
