"""Coefficients, fitted against observed shares, and the fitted functions."""

from collections.abc import Iterator

import numpy as np

from choicescope.analyses.pooled.estimates import Row
from choicescope.analyses.pooled.fitting import Fitted
from choicescope.analyses.welfare_covariates.groups import in_rows, name_axis
from choicescope.arrays import Bools, Floats
from choicescope.data.pairs import Pairs
from choicescope.results.figures import (
    MUTED,
    PALETTE,
    Axis,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Segments,
)
from choicescope.wording import counted, number

MOST_POINTS = 300
LEAST_ANSWERS = 8  # of the average pair, for its share to say anything
BINS = 20
SHARES = (-0.03, 1.03)
CHANCES = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2  # closer where weighting is steep


def coefficient_plot(
    columns: list[Fitted], estimates: list[list[Row]], errors: str
) -> Iterator[Figure]:
    """A panel an equation. Numbers are drawn for one standard deviation, so one axis suits all."""
    drawn: dict[str, dict[Fitted, dict[str, Floats]]] = {}
    for fitted, rows in zip(columns, estimates, strict=True):
        for item, row in zip(fitted.coefficients, rows, strict=True):
            if item.term.factors and fitted.fit.status == "ok":
                design = fitted.design
                numbers = [design.values[x] for x, level in item.term.factors if level is None]
                size = np.prod([np.cov(x, aweights=design.shares, ddof=0) ** 0.5 for x in numbers])
                label = item.term.label + " (1 SD)" * bool(numbers)
                panel = drawn.setdefault(fitted.label(item.equation.name, item.transformed), {})
                values = size * np.array([row["estimate"], row["low"], row["high"]])
                panel.setdefault(fitted, {})[label] = values
    colours = list(dict.fromkeys(fitted for own in drawn.values() for fitted in own))
    panels = []
    for title, models in sorted(drawn.items(), key=lambda entry: entry[0].endswith("μ")):
        every = list(dict.fromkeys(label for own in models.values() for label in own))
        ends = np.r_[0, *(values for own in models.values() for values in own.values())]
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        room = 0.05 * (high - low) or 1
        for labels in ([every[at] for at in part] for part in in_rows(len(every))):
            marks: list[Mark] = [Rule("x", 0, colour=MUTED)]
            for place, (fitted, own) in enumerate(models.items()):
                x, left, right = np.array([own.get(label, [np.nan] * 3) for label in labels]).T
                shift = min(0.2, 0.7 / len(models)) * (place - (len(models) - 1) / 2)
                y, colour = -np.arange(len(labels)) - shift, colours.index(fitted) % len(PALETTE)
                tips = tuple(
                    f"{a}, {fitted.title}: {number(b)}" for a, b in zip(labels, x, strict=True)
                )
                name = fitted.title if len(colours) > 1 else ""
                marks.append(Segments(left, y, right, y, colour=colour, width=1.5))
                marks.append(Points(x, y, tips=tips, colour=colour, label=name))
            axis = Axis("Coefficient", (low - room, high + room))
            panels.append(Panel(title, axis, name_axis(labels), tuple(marks)))
    if panels:
        caption = (
            "Lines are 95% intervals. A number's coefficient is drawn for one standard deviation "
            f"(SD) of it. {errors}"
        )
        yield Figure("coefficients", "Covariates' coefficients", tuple(panels), caption)


def fit_plot(columns: list[Fitted]) -> Figure:
    answers, pairs = columns[0].answers, columns[0].battery.pairs
    flipped = _first_is_riskier(pairs)[answers.pair]
    observed = np.where(flipped, 1 - answers.second, answers.second)
    by_pair = len(pairs.sides) <= min(MOST_POINTS, len(observed) / LEAST_ANSWERS)
    panels = []
    for place, fitted in enumerate(columns):
        chances = np.where(flipped, 1 - fitted.fit.chances, fitted.fit.chances)
        group = answers.pair
        if not by_pair:
            edges = np.quantile(chances, np.arange(1, BINS) / BINS)
            group = np.unique(np.searchsorted(edges, chances), return_inverse=True)[1]
        sizes = np.bincount(group)
        x, y = np.bincount(group, chances) / sizes, np.bincount(group, observed) / sizes
        tips = tuple(
            f"{counted(size, 'choice')}: fitted {a:.0%}, observed {b:.0%}"
            for size, a, b in zip(sizes.tolist(), x.tolist(), y.tolist(), strict=True)
        )
        marks = (_diagonal(), Points(x, y, tips=tips, colour=place % len(PALETTE)))
        axes = Axis("Fitted share", SHARES), Axis("Observed share", SHARES)
        panels.append(Panel(_title(fitted), *axes, marks))
    caption = "The share choosing the lottery with the larger variance. A point is " + (
        "a pair." if by_pair else f"one of up to {BINS} groups of choices, by their fitted chance."
    )
    return Figure("fit", "Fitted and observed choices", tuple(panels), caption)


def function_plot(columns: list[Fitted], currency: str) -> Figure:
    """A line a model, or for a single model a line a category of its first covariate."""
    lines = [(fitted, _title(fitted), dict[str, float]()) for fitted in columns]
    if len(columns) == 1 and (groups := list(columns[0].groups())):
        own = [(columns[0], f"{x}={level}", held) for x, level, held in groups if x == groups[0][0]]
        lines = own if len(own) <= len(PALETTE) else lines
    utilities: list[Mark] = []
    weights: list[Mark] = [_diagonal()]
    # Utility may start from minus infinity, and all lines must start together.
    points = [(fitted, _point(fitted, held)) for fitted, _, held in lines]
    positive = any(_ruinous(*each) for each in points)
    for place, (fitted, point) in enumerate(points):
        model, battery, label = fitted.model, fitted.battery, lines[place][1]
        offered = battery.pairs.prizes[np.isfinite(battery.pairs.prizes)]
        low = offered[offered > offered.min()].min() if positive else offered.min()
        money = np.linspace(low, offered.max(), 101)
        u = model.utility.values(
            (money[:, None] + battery.wealth) / battery.unit, *model.tastes(point)
        )[0][:, 0]
        u = u / np.abs(u).max() if battery.has_losses else (u - u[0]) / (u[-1] - u[0] or 1)
        colour, label = place % len(PALETTE), label if len(lines) > 1 else ""
        utilities.append(Line(money, u, label=label, colour=colour))
        if model.weighting.parameters:
            weights.append(
                Line(CHANCES, model.weights(CHANCES, point)[:, 0], label=label, colour=colour)
            )
    prizes = Axis(f"Prize ({currency})" if currency else "Prize")
    panels = [Panel("Utility", prizes, Axis("Utility, rescaled"), tuple(utilities))]
    if len(weights) > 1:
        axes = Axis("Chance of a prize or better", SHARES), Axis("Weight", SHARES)
        panels.append(Panel("Probability weighting", *axes, tuple(weights)))
    caption = "Over the prizes on offer" + (
        ", at the mean covariates." if any(x.has_covariates for x in columns) else "."
    )
    return Figure("functions", "The fitted functions", tuple(panels), caption)


def _point(fitted: Fitted, held: dict[str, float]) -> Floats:
    model, linear = fitted.model, fitted.at_means(held) @ fitted.fit.coefficients
    values = {item.name: item.low for item in model.parameters} | {
        item.name: float(item.value(x))
        for item, x in zip(fitted.fit.equations, linear, strict=True)
    }
    with np.errstate(invalid="ignore"):
        point = model.point(fitted.battery, **(values | {"mu": 1.0}))
    point[:-1] = np.clip(point[:-1], *model.bounds().T[:, :, None])
    return point


def _ruinous(fitted: Fitted, point: Floats) -> bool:
    return bool(fitted.battery.pays_zero.any() and point[0, 0] >= fitted.model.utility.zero_limit)


def _title(fitted: Fitted) -> str:
    return fitted.title + ", at a bound" * (fitted.fit.status == "at_bound")


def _diagonal() -> Line:
    return Line(np.array([0.0, 1]), np.array([0.0, 1]), dashed=True, width=1, colour=MUTED)


def _first_is_riskier(pairs: Pairs) -> Bools:
    prizes = np.where(np.isfinite(pairs.prizes), pairs.prizes, 0.0)
    chances = -np.diff(pairs.chances, axis=1, append=0)
    means = (prizes * chances).sum(axis=1, keepdims=True)
    first, second = (chances * (prizes - means) ** 2).sum(axis=1)[pairs.sides.T]
    return np.asarray(first > second)
