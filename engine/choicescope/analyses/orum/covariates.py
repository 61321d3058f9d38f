"""The page on covariates: which terms they make, their coefficients, and their tests."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from choicescope.analyses.orum.offers import shortened
from choicescope.analyses.orum.settings import OrumSettings
from choicescope.analyses.orum.words import p_text
from choicescope.analyses.welfare_covariates.covariates import Covariate, choose
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.arrays import Floats, Ints
from choicescope.data.dataset import DataSet
from choicescope.inference.regression import independent
from choicescope.jobs import Job
from choicescope.orum.covariates import CONSTANT, EQUATIONS, Regression, regress
from choicescope.orum.fit import Fit, fit_types
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable
from choicescope.orum.steps import Study
from choicescope.results import Column, Finding, Page, Table
from choicescope.results.figures import MUTED, Axis, Figure, Panel, Points, Rule, Segments
from choicescope.wording import counted, listed, number

TITLES = {"tau": "τ", "log_sigma": "log σ", "tremble": "the log-odds of a tremble"}
FEW_SUBJECTS = 10  # in a category
MOST_TOLD = 6
MOST_DRAWN = 20


@dataclass(frozen=True, eq=False)
class Term:
    covariate: str
    level: str  # empty for a quantity
    values: Floats  # a subject's, or NaN
    # It or its base is one subject, whose scores sum to 0 at the maximum and so show no variance.
    lone: bool = False

    @property
    def name(self) -> str:
        name = f"{self.covariate} = {self.level}" if self.level else self.covariate
        return f"{name} (covariate)" if name == CONSTANT else name


@dataclass(frozen=True, eq=False)
class Wanted:
    equations: dict[str, list[Covariate]]
    doubts: tuple[str, ...]


def choose_covariates(data: DataSet, settings: OrumSettings) -> Wanted:
    """Settled before anything is fitted, so that a slip costs no wait."""
    typed = settings.covariates, settings.sigma_covariates, settings.tremble_covariates
    chosen = {
        equation: choose(data, CovariateSettings(covariates=names, categories=settings.categories))
        for equation, names in zip(EQUATIONS, typed, strict=True)
        if names.strip(",; ")
    }
    doubts = dict.fromkeys(doubt for own in chosen.values() for doubt in own.doubts)
    return Wanted({key: list(own.covariates) for key, own in chosen.items()}, tuple(doubts))


def covariate_page(study: Study, wanted: Wanted, job: Job) -> tuple[Page, dict[str, Verdict]]:
    """Also the Wald test of each covariate, in all equations together."""
    if not wanted.equations:
        return Page(), {}
    doubts = list(wanted.doubts)
    try:
        fit = _complete_fit(study, wanted, doubts, job)
        subject = fit.model.sample.subject
        terms = {key: _terms(own, subject, doubts) for key, own in wanted.equations.items()}
        values = {key: {x.name: x.values[subject] for x in own} for key, own in terms.items()}
        found = regress(fit, values, job)
    except Inapplicable as reason:
        doubts.append(f"No fit with covariates: {reason}.")
        return Page(findings=tuple(Finding(text, doubt=True) for text in doubts)), {}

    by_name = {term.name: term for own in terms.values() for term in own}
    people = np.unique(subject)
    owners = np.array([by_name[x].covariate if x in by_name else "" for _, x in found.names])
    alone = [term in by_name and by_name[term].lone for _, term in found.names]
    found = replace(found, se=np.where(alone, np.nan, found.se))
    tests = {
        name: found.wald(owners == name) for name in dict.fromkeys(filter(None, owners.tolist()))
    }
    if unknown := [
        f"{term} in {TITLES.get(equation, equation)}"
        for (equation, term), value in zip(found.names, found.estimate, strict=True)
        if np.isnan(value)
    ]:
        doubts.append(
            f"The data do not fix these coefficients: {listed(unknown, 20)}. There is separation, "
            "as when a group all choose alike, or too few thresholds."
        )
    findings = [*_findings(found), *(Finding(text, doubt=True) for text in dict.fromkeys(doubts))]
    page = Page(
        findings=tuple(findings), figures=_figures(found), tables=(_table(found, len(people)),)
    )
    return page, {name: test for name, test in tests.items() if test}


def _complete_fit(study: Study, wanted: Wanted, doubts: list[str], job: Job) -> Fit:
    """The plain fit to the subjects who have every covariate."""
    if not (fit := study.fit):
        raise Inapplicable(study.skipped["fit"])
    sample = fit.model.sample
    known = np.all([item.known for own in wanted.equations.values() for item in own], axis=0)
    if (rows := known[sample.subject]).all():
        return fit
    if not rows.any():
        raise Inapplicable("no subject has a value of every covariate")
    gone = counted(len(np.unique(sample.subject[~rows])), "subject")
    doubts.append(f"Left out of the fit with covariates, for a missing value: {gone}.")
    return fit_types(sample.keep(rows), job, fit.model.likelihood.trembling, shape=fit.shape)


def _terms(covariates: list[Covariate], subject: Ints, doubts: list[str]) -> list[Term]:
    who = np.isin(np.arange(len(covariates[0].values)), subject)
    terms = []
    for item in (item.among(who) for item in covariates):
        counts = item.counts(who) if item.levels else []
        terms += [Term(item.name, "", item.values)] * (not item.levels) + [
            Term(item.name, level, 1.0 * (item.values == at), 1 in (counts[at], counts[item.base]))
            for at, level in enumerate(item.levels)
            if at != item.base and counts[at]
        ]
        if few := [x for x, n in zip(item.levels, counts, strict=True) if 0 < n < FEW_SUBJECTS]:
            doubts.append(
                f"Errors may be too small, as under {FEW_SUBJECTS} subjects have "
                f"{item.name} = {listed(few)}."
            )
        if item.levels and sum(map(bool, counts)) < 2:
            doubts.append(f"Left out, as the subjects in the fit all have one value: {item.name}.")
    columns = [term.values[who] - term.values[who].mean() for term in terms]
    kept = independent(np.column_stack([np.ones(who.sum()), *columns]))[1:]
    if not kept.all():
        names = listed([term.name for term, own in zip(terms, kept, strict=True) if not own], 20)
        doubts.append(f"Left out, as the other terms determine them: {names}.")
    return [term for term, own in zip(terms, kept, strict=True) if own]


def _findings(found: Regression) -> list[Finding]:
    findings, margins, p_values = [], found.margin, found.p_values
    few = np.isnan(found.influence).all()
    errors = "no intervals, as there are too few subjects" if few else "95% intervals"
    for equation, title in TITLES.items():
        parts = []
        for at in _effects(found, equation):
            value, margin = found.estimate[at], margins[at]
            interval = (
                f" ({number(value - margin)} to {number(value + margin)}{p_text(p_values[at], 0)})"
            )
            parts.append(f"{found.names[at][1]}: {number(value)}{interval * bool(margin > 0)}")
        if parts:
            more = [f"{len(parts) - MOST_TOLD} more in the table"] * (len(parts) > MOST_TOLD)
            told = "; ".join([*parts[:MOST_TOLD], *more])
            findings.append(Finding(f"Effects on {title}, with {errors}. {told}."))
    return findings


def _effects(found: Regression, equation: str) -> list[int]:
    return [
        at
        for at, (own, term) in enumerate(found.names)
        if own == equation and term != CONSTANT and not np.isnan(found.estimate[at])
    ]


def _table(found: Regression, subjects: int) -> Table:
    frame = pd.DataFrame(found.names, columns=["parameter", "term"]).assign(
        estimate=found.estimate,
        se=found.se,
        low=found.estimate - found.margin,
        high=found.estimate + found.margin,
        p_value=found.p_values,
    )
    labels = ("Parameter", "Term", "Estimate", "Standard error", "95% from", "95% to", "p-value")
    columns = {name: Column(label) for name, label in zip(frame.columns, labels, strict=True)}
    columns["parameter"] = Column("Parameter", words=TITLES | {"tremble": "trembles"})
    columns["estimate"] = Column("Estimate", error="se", p_value="p_value")
    notes = (
        f"{counted(subjects, 'subject')}, and a log-likelihood of {found.loglik:,.2f}. Errors are "
        f"robust, with {counted(found.clusters, 'cluster')}. A category is set against its base.",
        "A constant is the parameter where every term is 0. Other terms of trembles act on "
        "their log-odds. A row is empty where the data do not fix it.",
    )
    return Table("covariates", "Coefficients of covariates", frame, columns, notes)


def _figures(found: Regression) -> tuple[Figure, ...]:
    panels = []
    for equation, title in TITLES.items():
        if rows := [at for at in _effects(found, equation) if found.se[at] > 0][:MOST_DRAWN]:
            y, x, margin = (
                -np.arange(len(rows), dtype=float),
                found.estimate[rows],
                found.margin[rows],
            )
            names = [found.names[at][1] for at in rows]
            marks = (
                Rule("x", 0, colour=MUTED),
                Segments(x - margin, y, x + margin, y, width=2),
                Points(
                    x,
                    y,
                    size=8,
                    tips=tuple(f"{n}: {number(v)}" for n, v in zip(names, x, strict=True)),
                ),
            )
            ticks = tuple(
                (at, shortened(name, 24)) for at, name in zip(y.tolist(), names, strict=True)
            )
            low, high = min((x - margin).min(), 0), max((x + margin).max(), 0)
            across = Axis(f"Effect on {title}", (low - (high - low) / 12, high + (high - low) / 12))
            panels.append(Panel("", across, Axis("", (0.4 - len(rows), 0.6), ticks), marks))
    caption = (
        f"With 95% intervals, from errors clustered by subject. At most {MOST_DRAWN} "
        "terms are drawn."
    )
    return (
        (Figure("covariates", "Effects of covariates", tuple(panels), caption),) if panels else ()
    )
