"""Pages on the distribution of types: as a mixture, and across personal budgets."""

from typing import Any

import numpy as np
import pandas as pd

from choicescope.analyses.orum.figures import SHARE, merged_types, type_axis
from choicescope.analyses.orum.menu_pages import CUMULATIVE, threshold_points
from choicescope.analyses.orum.words import estimates_text, symbol, words_of
from choicescope.orum.domains import Discrete
from choicescope.orum.sample import Sample
from choicescope.orum.steps import Study
from choicescope.results import Column, Finding, Page, Table
from choicescope.results.figures import INK, MUTED, Axis, Figure, Line, Mark, Panel, Points
from choicescope.wording import counted, listed, number

BINS = 10
QUANTILES = (0.25, 0.5, 0.75)


def mixture_page(study: Study) -> Page:
    if not (found := study.mixtures) or not study.fit:
        return Page()
    best, fits = found.best, found.fits
    count = len(best.weights)
    text = f"Among mixtures of up to {len(fits)} {best.shape.name} components, BIC picks {count}"
    lead = sorted(fit.bic for fit in fits)[1] - best.bic
    text += f", by {number(lead)}"
    findings = [
        Finding(
            f"{text}: {estimates_text(best.estimates)}."
            if count > 1 and best.estimates
            else f"{text}."
        )
    ]
    if best.unknown:
        unknown = listed([symbol(name) for name in best.unknown], 30)
        findings.append(Finding(f"The data do not fix the mixture's {unknown}.", doubt=True))
    if count == len(fits):
        text = (
            "BIC picks the most components allowed. Raise Most components (components) to try more."
        )
        findings.append(Finding(text, doubt=True))
    frame = pd.DataFrame(
        [(len(fit.weights), fit.parameters, fit.loglik, fit.bic, fit is best) for fit in fits],
        columns=["components", "parameters", "loglik", "bic", "chosen"],
    )
    columns = {name: Column(name.capitalize()) for name in frame.columns}
    columns |= {"loglik": Column("Log-likelihood", digits=6), "bic": Column("BIC", digits=6)}
    note = (
        "As a subject's choices are dependent, BIC divides the log-likelihood and the number of "
        f"choices by the design effect, {number(found.design_effect)}."
    )
    notes = (note,) * study.fit.model.sample.panel
    table = Table("mixtures", "Mixtures by number of components", frame, columns, notes)

    sample: Sample[Any] = study.fit.model.sample
    x = Axis(words_of(study).type)
    alpha = best.estimates.get("alpha", (study.fit.values[2],))[0]
    types = type_axis(sample, alpha)
    data = (
        threshold_points(sample)
        if isinstance(sample.domain, Discrete)
        else merged_types(sample, alpha, types)
    )
    curves = [data, Line(types, fits[0].cdf(types), colour=MUTED, dashed=True, label="1 component")]
    panels = []
    if count > 1:
        curves.append(Line(types, best.cdf(types), colour=1, label=counted(count, "component")))
    if count > 1 and not best.unknown:
        z = (types[:, None] - best.taus) / best.sigmas
        parts = np.exp(best.shape.density(z)[0]) * best.weights / best.sigmas
        marks: list[Mark] = [
            Line(types, part, colour=(at + 2) % 6, label=f"Component {at + 1}")
            for at, part in enumerate(parts.T)
        ]
        marks.append(Line(types, parts.sum(axis=1), colour=INK, dashed=True, width=1, label="All"))
        panels.append(Panel("Components", x, Axis("Density"), tuple(marks)))
    panels.insert(0, Panel("Distribution", x, CUMULATIVE, tuple(curves)))
    caption = (
        "The curves are of types, before any trembles. Components describe choices, not persons."
    )
    figure = Figure("mixture", "The mixture of types", tuple(panels), caption)
    return Page(findings=tuple(findings), figures=(figure,), tables=(table,))


def budget_figures(study: Study) -> list[Figure]:
    """Shares below a few types, since the types themselves have a long tail."""
    if not study.independence:
        return []
    sample, words = study.sample, words_of(study)
    types = sample.domain.types(sample.menu, sample.position, study.alpha)
    if not (inside := types[np.isfinite(types) & (types > 0)]).size:
        return []
    levels = np.unique([float(f"{level:.2g}") for level in np.quantile(inside, QUANTILES)])
    panels = []
    for name in study.independence.effects:
        values = getattr(sample.domain, name)[sample.menu]
        # Equal budgets stay in one group.
        edges = np.quantile(values, np.arange(1, BINS) / BINS)
        group = np.unique(np.searchsorted(edges, values), return_inverse=True)[1]
        sizes = np.bincount(group)
        x = np.bincount(group, values) / sizes
        marks: list[Mark] = []
        for colour, level in enumerate(levels):
            y = np.bincount(group, types <= level) / sizes
            marks += [
                Line(x, y, colour=colour, label=f"t ≤ {level:g}"),
                Points(x, y, colour=colour),
            ]
        label = (
            "Wealth: the largest equal payouts" if name == "wealth" else f"Budget's {words.slope}"
        )
        panels.append(Panel("", Axis(label), SHARE, tuple(marks)))
    caption = (
        f"{words.type}, in up to {BINS} groups of budgets. Under {words.family} the "
        "lines are flat, "
        "but for sampling error and rounding."
    )
    return [Figure("budgets", "Types across budgets", tuple(panels), caption)]
