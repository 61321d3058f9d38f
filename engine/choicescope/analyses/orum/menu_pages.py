"""The tables for a line and for discrete menus, and the figures for discrete menus."""

import numpy as np
import pandas as pd

from choicescope.analyses.orum.figures import type_axis
from choicescope.analyses.orum.offers import menu_axis
from choicescope.analyses.orum.words import sentence, words_of
from choicescope.arrays import Floats
from choicescope.orum.domains import Discrete, Interval
from choicescope.orum.properties import Property
from choicescope.orum.ratio import fitted_shares
from choicescope.orum.sample import Sample
from choicescope.orum.shares import Shares
from choicescope.orum.steps import Study
from choicescope.results import Column, Table
from choicescope.results.figures import PALETTE, Axis, Figure, Line, Mark, Panel, Points, Segments
from choicescope.wording import number

MOST_POINTS = 2_000
MOST_BARS = 40
CUMULATIVE = Axis("Cumulative share of choices", (-0.02, 1.02))


def property_tables(study: Study, level: float) -> list[Table]:
    def verdict(found: Property) -> str:
        if found.holds is None:
            return "does not apply"
        if found.holds:
            return "holds"
        if found.certain or (found.test and found.test.p_value <= level):
            return "violated"
        tested = (
            found.test and not np.isnan(found.test.p_value) and level * (study.plan.draws + 1) >= 1
        )
        return "within sampling error" if tested else "fails, not tested"

    rows = [
        (
            x.name,
            verdict(x),
            x.test.p_value if x.test else np.nan,
            sentence(x.witness) if x.holds is None else x.witness,
        )
        for x in study.properties.values()
    ]
    frame = pd.DataFrame(rows, columns=["property", "verdict", "p_value", "witness"])
    columns = {name: Column(name.capitalize()) for name in frame.columns} | {
        "p_value": Column("p-value")
    }
    note = (
        "A witness is the clearest failure in the sample. It is a violation only if its test "
        "rejects, or if the model gives the choice no chance at all."
    )
    return [Table("properties", "Properties", frame, columns, (note,))] if rows else []


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def menu_table(study: Study) -> Table:
    sample = study.sample
    if isinstance(domain := sample.domain, Interval):
        own = {
            "order": np.arange(len(sample.names)) + 1,
            "menu": sample.names,
            "low": domain.low,
            "high": domain.high,
            "choices": sample.sizes,
        }
        for name, end in (("at_low", 0), ("at_high", 1)):
            own[name] = np.bincount(sample.menu, sample.position == end) / sample.sizes
        frame = pd.DataFrame(own)
        columns = {name: Column(name.replace("_", " ").capitalize()) for name in frame.columns}
        columns |= {name: Column(columns[name].label, "share") for name in ("at_low", "at_high")}
        note = "Corner Extremeness asks for some choices at both ends of every menu."
        return Table("menus", "Menus and their corners", frame, columns, (note,))

    shares = Shares(sample)
    menu, place = shares.cells
    frame = pd.DataFrame(
        {
            "order": menu + 1,
            "menu": np.array(sample.names, dtype=object)[menu],
            "alternative": domain.labels[menu, place].astype(object),
            "choices": shares.counts,
            "share": shares.counts / sample.totals[menu],
            "cumulative_share": shares.below(menu, place + 1),
        }
    )
    notes: tuple[str, ...] = ()
    if domain.has_thresholds:
        low, high = sample.type_range(menu, place / sample.tokens[menu])
        frame = frame.assign(
            lowest_type=_finite(low), highest_type=_finite(high), optimal=low < np.inf
        )
        notes = ("An empty type is no bound. An optimal alternative is one that some type picks.",)
    if study.fit:
        frame["fitted_share"] = fitted_shares(study.fit, sample)[menu, place]
    columns = {name: Column(name.replace("_", " ").capitalize()) for name in frame.columns}
    return Table("menus", "Ordered menus and their shares", frame, columns, notes)


def type_table(study: Study, subjects: tuple[str, ...]) -> Table:
    sample = study.sample
    discrete, chosen = isinstance(sample.domain, Discrete), sample.chosen[:, 0]
    frame = pd.DataFrame(
        {
            "menu": np.array(sample.names, dtype=object)[sample.menu],
            "subject": np.array(subjects, dtype=object)[sample.subject],
            "choice": sample.domain.labels.astype(object)[sample.menu, chosen.astype(int)]
            if discrete
            else chosen,
        }
    )
    if not discrete or sample.domain.has_thresholds:
        low, high = sample.type_range(sample.menu, sample.position)
        frame = frame.assign(lowest_type=_finite(low), highest_type=_finite(high))
    if sample.weights.min() < 1:
        frame["weight"] = sample.weights
    columns = {name: Column(name.replace("_", " ").capitalize()) for name in frame.columns}
    note = "An empty type is no bound. Both are empty where every type, or none, makes the choice."
    return Table("types", "Ordered choices and their types", frame, columns, (note,))


def figures(study: Study) -> list[Figure]:
    made = (_thresholds(study), _shares(study.common) if study.common else None)
    return [figure for figure in made if figure]


def threshold_points(sample: Sample[Discrete]) -> Points:
    shares = Shares(sample)
    menu, place, types = shares.thresholds
    kept = slice(None, None, len(menu) // MOST_POINTS + 1)
    menu, place, types = menu[kept], place[kept], types[kept]
    below = shares.below(menu, place)
    tips = tuple(
        f"Menu {sample.names[own]}: {part:.1%} of {sample.totals[own]:g} below {number(cut)}"
        for own, part, cut in zip(menu, below, types, strict=True)
    )
    return Points(types, below, tips=tips, label="A menu's threshold")


def _thresholds(study: Study) -> Figure | None:
    sample, shape, x = study.sample, study.plan.shape, Axis(words_of(study).type)
    if not np.isfinite(sample.domain.cuts).any():
        return None
    marks: list[Mark] = [threshold_points(sample)]
    if fit := study.fit:
        types, (tau, sigma, _, _) = type_axis(sample, 0), fit.values
        label = f"Fitted {shape.name}{', before trembles' * bool(fit.values[3])}"
        marks.append(Line(types, shape.cdf((types - tau) / sigma), colour=1, label=label))
    panels = [Panel("Monotonicity", x, CUMULATIVE, tuple(marks))]
    caption = "With any distribution of types the points rise, but for sampling error."
    if line := study.line:
        ends = line.types[[0, -1]]
        marks = [
            Points(line.types, line.log_odds, label="Shares between 0 and 1"),
            Line(ends, (ends - line.tau) / line.sigma, colour=1, label="Least squares"),
        ]
        panels.append(Panel("D-CLA", x, Axis(f"Cumulative {shape.link}"), tuple(marks)))
        caption += f" With {shape.name} types and no trembles, their {shape.link} lie on a line."
    return Figure("thresholds", "Cumulative shares at each threshold", tuple(panels), caption)


def _shares(sample: Sample[Discrete]) -> Figure | None:
    if len(sample.names) > MOST_BARS:
        return None
    shares, domain = Shares(sample), sample.domain
    menu, place = (part[shares.counts > 0] for part in shares.cells)
    low, high, labels = (
        shares.below(menu, place),
        shares.below(menu, place + 1),
        domain.labels[menu, place],
    )
    named = len(set(labels)) <= len(PALETTE) and max(map(len, labels)) <= 20
    keys = labels if named else place % len(PALETTE)
    middles = {key: (low + high)[keys == key].mean() for key in np.unique(keys)}
    marks = []
    for colour, key in enumerate(sorted(middles, key=middles.__getitem__) if named else middles):
        own = np.flatnonzero(keys == key)
        tips = tuple(
            f"{labels[at]}: {high[at] - low[at]:.1%} of menu {sample.names[menu[at]]}" for at in own
        )
        y, label = -menu[own].astype(float), str(key) * named
        width = float(np.clip(120 / len(sample.names), 3, 16))
        marks.append(
            Segments(low[own], y, high[own], y, tips=tips, colour=colour, width=width, label=label)
        )
    x = Axis("Quantile", (0, 1), tuple((at / 4, f"{at / 4:g}") for at in range(5)))
    caption = (
        "Each bar runs through its menu in the order of types. A vertical line meets "
        "one quantile's choices."
    )
    panel = Panel("", x, menu_axis(list(sample.names)), tuple(marks))
    return Figure("distributions", "Choices by quantile", (panel,), caption)
