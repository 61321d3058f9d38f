"""Figures 7 and 8 of the welfare paper: the measures against each other, and against noise."""

import math

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Bools, Floats
from choicescope.inference import LEAST_P_NOTE, p_words, smoothing
from choicescope.inference.kendall import Correlation, kendall
from choicescope.results import Column, Finding, Page, Table
from choicescope.results.figures import INK, Axis, Band, Figure, Line, Mark, Panel, Points
from choicescope.wording import counted, listed

SYMBOLS = {"awc": "AWC", "rwc": "RWC", "ddor": "DDoR", "mu": "noise"}
# On the paper's scale, a change of currency would move each subject's μ by a different factor.
COLUMNS = {"mu": "mu_rescaled"}
MEASURES = (("awc", "rwc"), ("ddor", "awc"), ("ddor", "rwc"))  # x, then y
NOISE = (("mu", "awc"), ("mu", "rwc"), ("mu", "ddor"))
FEWEST = 3  # subjects
FAR_OUT = 3  # interquartile ranges beyond a quartile: Tukey's outer fence
LINE_POINTS = 40


def relations(subjects: pd.DataFrame, costs: pd.DataFrame, settings: WelfareSettings) -> Page:
    """From the table `subjects`, and the same subjects' rows of `welfare` at one alpha."""
    fitted = costs["awc"].notna().to_numpy()
    values = {
        name: (costs if name in ("awc", "rwc") else subjects)[COLUMNS.get(name, name)].to_numpy(
            float
        )[fitted]
        for name in SYMBOLS
    }
    ids, alpha = costs["subject"].to_numpy()[fitted], float(costs["alpha"].iloc[0])
    found = {(x, y): kendall(values[x], values[y]) for x, y in (*MEASURES, *NOISE)}
    table = _table(found, alpha, len(ids))
    if len(ids) < FEWEST:
        return Page(tables=(table,))

    axes = {
        "awc": Axis(settings.in_money("AWC")),
        "rwc": Axis("RWC", limits=(-0.02, 1.02)),
        "ddor": Axis("DDoR"),
        "mu": Axis("Noise, ln of rescaled μ"),
    }
    with np.errstate(divide="ignore"):
        drawn = values | {"mu": np.log(values["mu"])}

    def panels(pairs: tuple[tuple[str, str], ...], who: Bools) -> tuple[Panel, ...]:
        names = tuple(ids[who])
        return tuple(
            Panel(
                _title(found[x, y]),
                axes[x],
                axes[y],
                _marks(drawn[x][who], drawn[y][who], y, names),
            )
            for x, y in pairs
        )

    caption = f"A point is a subject, with costs at α = {alpha:g}, and τ is Kendall's tau-b."
    if len(ids) >= smoothing.FEWEST:
        caption += (
            " The line is a local linear regression. Its pointwise 95% band allows for sampling "
            "error, but not for bends that smoothing misses."
        )
    everyone = np.ones(len(ids), bool)
    title = "The measures against each other"
    figures = [Figure("relations", title, panels(MEASURES, everyone), caption, columns=3)]
    shown, doubts = _drawable(drawn["mu"], ids)
    if len(np.unique(drawn["mu"][shown])) > 1:
        caption += " μ is for money measured in the subject's largest prize."
        title = "The measures against noise"
        figures.append(Figure("noise", title, panels(NOISE, shown), caption, doubts, columns=3))
    return Page(findings=_findings(found), figures=tuple(figures), tables=(table,))


def _drawable(log_mu: Floats, ids: np.ndarray) -> tuple[Bools, tuple[str, ...]]:
    """Who fits on an axis of ln mu, and a sentence on those who do not."""
    shown = np.isfinite(log_mu)
    if shown.any():
        low, high = np.quantile(log_mu[shown], [0.25, 0.75])
        reach = FAR_OUT * (high - low) or np.inf
        shown &= (log_mu >= low - reach) & (log_mu <= high + reach)
    zero = np.isneginf(log_mu)
    parts = [
        f"{counted(int(who.sum()), 'subject')} with {why} ({listed(list(ids[who]))})"
        for why, who in (("μ = 0", zero), ("a μ far from all others", ~shown & ~zero))
        if who.any()
    ]
    return shown, (f"Counted in τ, but not drawn: {listed(parts)}.",) if parts else ()


def _marks(x: Floats, y: Floats, measure: str, names: tuple[str, ...]) -> tuple[Mark, ...]:
    points = Points(x, y, "subject", names, size=4 if len(x) < 1000 else 2, colour=5)
    if len(x) < smoothing.FEWEST:
        return (points,)
    # The line stops short of the few points at each end, where it would rest on them alone.
    low, high = np.quantile(x, [0.025, 0.975])
    at = np.linspace(low, high, LINE_POINTS)
    line, half = smoothing.local_line(x, y, at)
    if np.isnan(line).all():
        return (points,)
    low, line, high = np.clip(
        [line - half, line, line + half], 0, np.inf if measure == "awc" else 1
    )
    known = ~np.isnan(line)
    band = Band(at[known], low[known], high[known], colour=INK)
    return points, band, Line(at[known], line[known], colour=INK, width=1.5)


def _title(found: Correlation) -> str:
    if math.isnan(found.tau):
        return "No τ: all are tied"
    return f"τ = {found.tau:.2f}, {p_words(found.p_value)}"


def _findings(found: dict[tuple[str, str], Correlation]) -> tuple[Finding, ...]:
    parts = [
        f"{found[x, y].tau:.2f} between {SYMBOLS[y]} and {SYMBOLS[x]}"
        for x, y in (("awc", "rwc"), ("ddor", "rwc"), ("mu", "awc"))
        if not math.isnan(found[x, y].tau)
    ]
    return (Finding(f"Across subjects, Kendall's τ is {listed(parts)}."),) if parts else ()


def _table(found: dict[tuple[str, str], Correlation], alpha: float, count: int) -> Table:
    frame = pd.DataFrame(
        [(SYMBOLS[y], SYMBOLS[x], alpha, count, *item) for (x, y), item in found.items()],
        columns=["measure", "against", "alpha", "subjects", *Correlation._fields],
    )
    columns = {
        "measure": Column("Measure"),
        "against": Column("Against"),
        "alpha": Column("α", digits=len(f"{alpha:g}".lstrip("0."))),
        "subjects": Column("Subjects"),
        "tau": Column("Kendall's τ", p_value="p_value"),
        "p_value": Column("p", digits=2),
        "agreement": Column("Same order"),
    }
    note = (
        "Tau-b over all subjects with an estimate, with a two-sided test. Same order is the share "
        "of untied pairs of subjects that both measures rank alike. All four come from one fit, "
        f"so their errors are shared, and are part of τ. {LEAST_P_NOTE}"
    )
    return Table("relations", "Rank correlations between the measures", frame, columns, (note,))
