"""Figures 4 to 6 of the welfare paper."""

from dataclasses import replace

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.results.figures import (
    INK,
    MUTED,
    Axis,
    Band,
    Bars,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Segments,
)
from choicescope.welfare.costs import Stakes
from choicescope.wording import counted, number

MOST_ROWS = 4  # of distributions
CURVE_ALPHAS = np.arange(500, 1000, 5) / 1000


def _axis(measure: str, settings: WelfareSettings) -> Axis:
    if measure == "awc":
        return Axis(settings.in_money("AWC"))
    return Axis("RWC (share of the stake)", limits=(-0.02, 1.02))


def distributions(
    costs: pd.DataFrame, settings: WelfareSettings, doubts: tuple[str, ...] = ()
) -> Figure:
    costs = costs.dropna(subset="awc")
    alphas = costs["alpha"].unique()
    shown = alphas[np.unique(np.linspace(0, len(alphas) - 1, MOST_ROWS).round().astype(int))]
    panels = []
    for alpha in shown:
        for measure in ("awc", "rwc"):
            top = 1.0 if measure == "rwc" else float(costs["awc"].max()) or 1.0
            values = costs[measure].to_numpy()[costs["alpha"].to_numpy() == alpha]
            bins = int(np.clip(2 * np.sqrt(len(values)), 8, 60))
            heights, edges = np.histogram(values, bins, (0, top), density=True)
            marks: list[Mark] = [Bars(edges, heights, colour=5)]
            if values.std() > 1e-9 * top:
                marks.append(density(values, top, mirror_top=measure == "rwc"))
            marks.append(Rule("x", float(np.median(values)), colour=INK))
            title = f"{measure.upper()} at α = {alpha:g}: median {number(np.median(values))}"
            panels.append(Panel(title, _axis(measure, settings), Axis("Density"), tuple(marks)))
    caption = (
        "Bars count subjects, the curve is a Gaussian kernel density, reflected where the measure "
        "ends, and the dashed line is the median."
    )
    if len(shown) < len(alphas):
        caption += f" {len(shown)} of the {len(alphas)} levels of α are shown."
    return Figure("distributions", "How costs are distributed", tuple(panels), caption, doubts)


def density(values: Floats, top: float, mirror_top: bool) -> Line:
    quartiles = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(ddof=1), (quartiles[1] - quartiles[0]) / 1.34 or np.inf)
    width = max(0.9 * spread * len(values) ** -0.2, top / 200)  # Silverman's rule
    counts, edges = np.histogram(values, 400, (0, top))
    images = np.concatenate([counts[::-1], counts, counts[::-1] * mirror_top])
    kernel = np.exp(-0.5 * (np.arange(-400, 401) * edges[1] / width) ** 2)
    heights = np.convolve(images, kernel, "valid") / (len(values) * width * np.sqrt(2 * np.pi))
    return Line((edges[1:] + edges[:-1]) / 2, heights)


def ranked(
    costs: pd.DataFrame, settings: WelfareSettings, note: str, doubts: tuple[str, ...] = ()
) -> Figure:
    """From the rows of one alpha."""
    alpha = costs["alpha"].iloc[0]
    costs = costs.dropna(subset="awc")
    ids, status = costs["subject"].to_numpy(), costs["status"].to_numpy()
    panels = []
    for measure in ("awc", "rwc"):
        values, low, high = (costs[measure + end].to_numpy() for end in ("", "_low", "_high"))
        rank = 100 * (np.argsort(np.argsort(values, kind="stable")) + 0.5) / len(values)
        marks: list[Mark] = []
        if not np.isnan(low).all():
            marks.append(Segments(low, rank, high, rank, colour=MUTED, opacity=0.6))
        for colour, name in enumerate(STATUS_LABELS):
            if (who := status == name).any():
                names = tuple(ids[who])
                tips = tuple(
                    f"Subject {subject}: {measure.upper()} {number(value)}"
                    for subject, value in zip(names, values[who], strict=True)
                )
                label = STATUS_LABELS[name] if (status != "ok").any() else ""
                marks.append(
                    Points(
                        values[who],
                        rank[who],
                        "subject",
                        names,
                        tips,
                        size=5,
                        label=label,
                        colour=colour,
                    )
                )
        y = Axis("Percentile rank", limits=(-2, 102))
        title = f"{measure.upper()} at α = {alpha:g}"
        x = _axis(measure, settings)
        if measure == "awc" and (reach := 1.5 * values.max()) and (high > reach).any():
            x, cut = replace(x, limits=(-0.02 * reach, reach)), int((high > reach).sum())
            note += f" The AWC axis ends before {counted(cut, 'interval')} do{'es' * (cut == 1)}."
        panels.append(Panel(title, x, y, tuple(marks)))
    caption = f"A point is a subject, from the lowest cost up. {note}".strip()
    return Figure("ranked", "Each subject's costs", tuple(panels), caption, doubts)


def cost_curves(stakes: Stakes, settings: WelfareSettings) -> Floats:
    """[awc or rwc, quantile, alpha]: the 5th, 25th, 50th, 75th and 95th percentiles."""
    costs = stakes.costs(settings.rule(CURVE_ALPHAS))
    fitted = stakes.share.any(axis=1)
    levels = [0.05, 0.25, 0.5, 0.75, 0.95]
    return np.array(
        [np.quantile(cost[:, fitted], levels, axis=1) for cost in (costs.awc, costs.rwc)]
    )


def against_alpha(curves: Floats, settings: WelfareSettings, at: float | None = None) -> Figure:
    panels = []
    for measure, (p5, p25, median, p75, p95) in zip(("awc", "rwc"), curves, strict=True):
        marks = (
            Band(CURVE_ALPHAS, p25, p75, label="Middle half"),
            Line(CURVE_ALPHAS, p5, dashed=True, width=1, label="5% and 95%"),
            Line(CURVE_ALPHAS, p95, dashed=True, width=1),
            Line(CURVE_ALPHAS, median, label="Median"),
            *([] if at is None else [Rule("x", at, colour=INK)]),
        )
        x = Axis("Share of choices to rationalize, α", limits=(0.5, 1))
        panels.append(Panel(measure.upper(), x, _axis(measure, settings), marks))
    caption = "Quantiles are taken over subjects, at each level of α."
    return Figure("costs-by-alpha", "How costs grow with α", tuple(panels), caption)
