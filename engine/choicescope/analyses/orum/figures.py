"""The figures of steps 2 and 4 to 10."""

from typing import Any

import numpy as np

from choicescope.analyses.orum.words import SWAYED, words_of
from choicescope.arrays import Floats, Ints
from choicescope.orum.descriptive import LogOdds
from choicescope.orum.domains import BudgetDomain, Interval, Risk
from choicescope.orum.goodness import GRID
from choicescope.orum.pooling import pool
from choicescope.orum.sample import Sample
from choicescope.orum.steps import Study
from choicescope.results.figures import (
    INK,
    MUTED,
    Axis,
    Bars,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
)
from choicescope.wording import number

SHARE = Axis("Share of choices", (0, 1.02))
MOST_STEPS = 400  # in one curve
NAMED_MENUS = 4
CLA_CHOICES = 5  # a menu, as in the paper


def step_figures(study: Study) -> list[Figure]:
    """For budgets, or for a line."""
    makers = [_by_menu, _alphas, _pairs, _corners, _log_odds, _fit]
    if isinstance(study.sample.domain, Interval):
        makers = [_by_interval, _pairs, _log_odds, _fit]
    return [figure for make in makers if (figure := make(study))]


def _spread(count: int, most: int) -> Ints:
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def _cdf(values: Floats, end: float, start: float = 0) -> tuple[Floats, Floats]:
    """The steps of the empirical CDF, from `start` to `end`."""
    shown = np.sort(values[values <= end])
    kept = shown[_spread(len(shown), MOST_STEPS)]
    x = np.concatenate([[start], kept, [end]])
    return x, np.searchsorted(shown, x, side="right") / len(values)


def _curves(
    sample: Sample[BudgetDomain], values: Floats, end: float, slope: str
) -> tuple[Mark, ...]:
    curves = [_cdf(own, end) for own in np.split(values, sample.starts[1:])]
    slopes = zip(sample.names, sample.domain.slope, strict=True)
    return menu_curves(curves, [f"Menu {name}, {slope} = {number(own)}" for name, own in slopes])


def menu_curves(curves: list[tuple[Floats, Floats]], labels: list[str]) -> tuple[Mark, ...]:
    """Every menu in grey, and a few from across their order in colour."""
    named = _spread(len(curves), NAMED_MENUS)
    marks = [
        Line(curves[menu][0], curves[menu][1], steps=True, colour=colour, label=labels[menu])
        for colour, menu in enumerate(named)
    ]
    if rest := [curve for menu, curve in enumerate(curves) if menu not in named]:
        x, y = (np.concatenate([np.r_[curve[axis], np.nan] for curve in rest]) for axis in (0, 1))
        marks.insert(0, Line(x, y, steps=True, width=0.5, colour=MUTED, label="Other menus"))
    return tuple(marks)


def _reach(types: Floats) -> float:
    """How far an axis of types runs: past most of them, but not out to the few extreme ones."""
    inside = types[np.isfinite(types) & (types > 0)]
    if not len(inside):
        return 1.0
    return float(min(1.05 * inside.max(), 3 * np.quantile(inside, 0.75)))


def type_axis(sample: Sample[Any], alpha: float) -> Floats:
    """Types at which to draw a distribution."""
    if isinstance(sample.domain, BudgetDomain):
        return np.linspace(0, _reach(sample.domain.types(sample.menu, sample.position, alpha)), 200)
    ends = np.concatenate(sample.type_range(sample.menu, sample.position))
    low, high = np.quantile(ends[np.isfinite(ends)], [0, 1])
    return np.linspace(low - (high - low) / 20, high + (high - low) / 20, 200)


def merged_types(sample: Sample[Any], alpha: float, x: Floats) -> Line:
    """With censoring that differs between menus, as on a line, it is Turnbull's estimate."""
    if isinstance(sample.domain, BudgetDomain):
        types = sample.domain.types(sample.menu, sample.position, alpha)
        return Line(*_cdf(types, x[-1]), steps=True, label="Induced types")
    rows, run = sample.distinct
    merged = pool(*sample.type_range(sample.menu[rows], sample.position[rows]), np.bincount(run))
    kept = _spread(len(merged.bounds), MOST_STEPS)
    return Line(merged.bounds[kept], merged.shares[kept], label="Peaks, allowing for corners")


def _by_interval(study: Study) -> Figure | None:
    if not (sample := study.common):
        return None
    ends = list(zip(sample.domain.low, sample.domain.high, strict=True))
    chosen = np.split(sample.chosen[:, 0], sample.starts[1:])
    # The last step would be the jump to 1, which says nothing of where the peaks lie.
    curves = [
        _cdf(np.where(own < high, own, np.inf), high, low)
        for own, (low, high) in zip(chosen, ends, strict=True)
    ]
    labels = [
        f"Menu {name}, {x[0]:g} to {x[1]:g}" for name, x in zip(sample.names, ends, strict=True)
    ]
    panel = Panel("", Axis("Choice"), SHARE, menu_curves(curves, labels))
    caption = (
        "Steps 2, 5 and 7. With single peaks, the curves are parts of one rising curve. "
        "Each starts "
        "at the share in its lower corner, and ends short of 1 by the share in its upper."
    )
    return Figure("distributions", "Cumulative distributions by menu", (panel,), caption)


def _choice_scale(sample: Sample[BudgetDomain]) -> Floats:
    ratios = sample.domain.ratios(sample.menu, sample.position)
    return np.round(ratios, 9) if isinstance(sample.domain, Risk) else -np.expm1(-ratios)


def _at_alpha(study: Study, alpha: float | None) -> str:
    return f", at α = {number(alpha or 0)}" if study.sample.domain.curved else ""


def _by_menu(study: Study) -> Figure | None:
    if not (sample := study.common):
        return None
    words = words_of(study)
    types = sample.domain.types(sample.menu, sample.position, study.alpha)
    end = _reach(types)
    panels = (
        Panel(
            "Choices",
            Axis(words.choice),
            SHARE,
            _curves(sample, _choice_scale(sample), 1.02, words.slope),
        ),
        Panel(
            f"Induced types{_at_alpha(study, study.alpha)}",
            Axis(words.type),
            SHARE,
            _curves(sample, types, end, words.slope),
        ),
    )
    caption = (
        f"Steps 2 and 5. Under {words.family}, the curves of types coincide but for sampling error "
        "and rounding. A curve ends below 1 where choices lie beyond the axis."
    )
    return Figure("distributions", "Cumulative distributions by menu", panels, caption)


def _histogram(values: Floats, edges: Floats) -> Bars:
    return Bars(edges, np.histogram(values, edges)[0] / len(values))


def _alphas(study: Study) -> Figure | None:
    if study.alphas is None or study.median_alpha is None:
        return None
    low, high = np.quantile(study.alphas, [0.25, 0.75])
    margin = max(2 * (high - low), 0.05)
    edges = np.linspace(low - margin, high + margin, 41)
    marks = (
        _histogram(study.alphas, edges),
        Rule("x", study.median_alpha, colour=INK, label=f"Median, {number(study.median_alpha)}"),
    )
    outside = int(((study.alphas < edges[0]) | (study.alphas > edges[-1])).sum())
    caption = (
        "Step 4. One value for each pair of menus at the quantiles 0.4, 0.6, 0.8 and 1, where both "
        f"choices are interior. Beyond the axis: {outside:,} of {len(study.alphas):,}."
    )
    panel = Panel("", Axis("CES curvature α"), Axis("Share of values"), marks)
    return Figure("alpha", "Curvature implied by pairs of menus", (panel,), caption)


def _pairs(study: Study) -> Figure | None:
    if not study.equality or np.isnan(study.equality.p_values).any():
        return None
    edges = np.linspace(0, 1, 21)
    panels = tuple(
        Panel(
            f"{test}: median p = {number(np.median(p_values), 2)}",
            Axis("p-value, not adjusted", (0, 1)),
            Axis("Share of pairs"),
            (
                _histogram(p_values - 1e-12, edges),
                Rule("y", 0.05, colour=INK, label="Expected if types are equal"),
            ),
        )
        for test, p_values in zip(("Anderson-Darling", "DTS"), study.equality.p_values, strict=True)
    )
    caption = "Step 6. Among many pairs, some have small p-values by chance."
    return Figure("pairs", "Tests of equal types, by pair of menus", panels, caption)


def _corners(study: Study) -> Figure | None:
    if not (sample := study.common):
        return None
    words, slope = words_of(study), sample.domain.slope
    types = sample.domain.types(sample.menu, sample.position)
    ticks = tuple(
        (float(np.log(at)), f"{at:g}")
        for at in np.outer(10.0 ** np.arange(-2, 4), [1, 2, 5]).ravel()
        if slope.min() / 1.3 <= at <= slope.max() * 1.3
    )
    beyond = "Equal, or more in state 2" if isinstance(sample.domain, Risk) else words.upper
    panels = []
    for title, rows in ((words.corner, sample.position == 0), (beyond, np.isinf(types))):
        shares = np.bincount(sample.menu, rows) / sample.sizes
        tips = tuple(
            f"Menu {name}: {share:.1%}" for name, share in zip(sample.names, shares, strict=True)
        )
        top = max(1.15 * shares.max(), 0.1)
        y = Axis(SHARE.label, (-0.04 * top, top))
        x = Axis(
            f"Menu's {words.slope} (log scale)",
            ticks=ticks or ((np.log(slope[0]), number(slope[0])),),
        )
        panels.append(Panel(title, x, y, (Points(np.log(slope), shares, tips=tips),)))
    caption = (
        "Step 7. The model puts the same share at the corner in every menu, and none at the other "
        "end. Rounding to tokens adds to both."
    )
    return Figure("corners", "Corner Extremeness", tuple(panels), caption)


def _pair_sums(line: LogOdds) -> Floats:
    """[type or log-odds, pair]: sums over pairs among a few evenly ranked choices of each menu."""
    both, sums = np.array([line.types, line.log_odds]), []
    for rows in np.split(np.arange(len(line.menu)), np.flatnonzero(np.diff(line.menu)) + 1):
        picked = np.unique(rows[(2 * np.arange(CLA_CHOICES) + 1) * len(rows) // (2 * CLA_CHOICES)])
        first, second = np.triu_indices(len(picked), int(len(picked) > 1))
        sums.append(both[:, picked[first]] + both[:, picked[second]])
    return np.hstack(sums)


def _log_odds(study: Study) -> Figure | None:
    if not (line := study.line):
        return None
    types, log_odds = _pair_sums(line)
    budgets, shape = isinstance(study.sample.domain, BudgetDomain), study.plan.shape
    shown = types <= (_reach(types) if budgets else np.inf)
    ends = np.array([0 if budgets else types.min(), types[shown].max()])
    label = f"Line through all interior choices: τ = {number(line.tau)}, σ = {number(line.sigma)}"
    marks = (
        Points(types[shown], log_odds[shown], size=4, label="Two choices from one menu"),
        Line(ends, (ends - 2 * line.tau) / line.sigma, colour=1, label=label),
    )
    x = Axis(f"Sum of types{_at_alpha(study, study.median_alpha)}")
    caption = (
        f"Step 8. Pairs among {CLA_CHOICES} evenly ranked interior choices a menu. "
        f"{shape.name.capitalize()} types put them on one line, with slope 1 / σ, that "
        "crosses zero at 2τ."
    )
    if not shown.all():
        caption += f" Beyond the axis: {(~shown).sum():,} of {len(shown):,}."
    panel = Panel("", x, Axis(f"Sum of cumulative {shape.link}"), marks)
    doubts = (SWAYED,) if line.swayed else ()
    return Figure("cla", "Cumulative Log-odds Additivity", (panel,), caption, doubts)


def _fit(study: Study) -> Figure | None:
    if not study.fit or not study.goodness:
        return None
    sample, (tau, sigma, alpha, _) = study.fit.model.sample, study.fit.values
    x, shape = type_axis(sample, alpha), study.fit.shape
    merged = (
        merged_types(sample, alpha, x),
        Line(x, shape.cdf((x - tau) / sigma), colour=1, dashed=True, label=f"Fitted {shape.name}"),
    )
    left = (
        "takes them as exact" if isinstance(sample.domain, BudgetDomain) else "allows for corners"
    )
    trembles = "tremble" in study.fit.estimates
    allowed = "rounding and trembles" if trembles else "any rounding"
    against = (
        Line(GRID, study.goodness.observed, label="Data"),
        Line(GRID, GRID, colour=1, dashed=True, label="A perfect fit"),
    )
    panels = (
        Panel(
            f"All menus merged{_at_alpha(study, alpha)}", Axis(words_of(study).type), SHARE, merged
        ),
        Panel(
            "Data against the model", Axis("The model's cumulative share", (0, 1)), SHARE, against
        ),
    )
    caption = (
        f"Steps 6, 9 and 10, for the choices that the fit uses. The left panel {left}. "
        f"The right allows for {allowed}, and the tests of fit measure its gap."
    )
    return Figure("fit", f"The {shape.name} fit", panels, caption)
