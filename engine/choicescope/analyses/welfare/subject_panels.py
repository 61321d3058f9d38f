"""The panels of one subject's figure."""

import numpy as np
import pandas as pd

from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats
from choicescope.data.lotteries import CHOICE_CODES
from choicescope.estimation.likelihood import Frame, Likelihood, block_size
from choicescope.preferences.battery import Battery
from choicescope.preferences.model import NOISELESS, Model
from choicescope.results.figures import MUTED, Axis, Line, Mark, Panel, Points, Rule, Surface
from choicescope.welfare.costs import Stakes
from choicescope.wording import number

UNIT = (-0.04, 1.04)
SURFACE_DEPTH = 10.0
LN_10 = float(np.log(10))


def choice_panel(rows: pd.DataFrame, settings: WelfareSettings) -> Panel:
    rows = rows.dropna(subset="right_probability")
    gap = (rows["right_ce"] - rows["left_ce"]).to_numpy()
    chosen = rows["choice"].map(CHOICE_CODES).to_numpy(float)
    fitted = rows["right_probability"].to_numpy()
    tips = np.array(
        [
            f"Row {row.row}: {row.left} or {row.right}. Chose {row.choice}."
            for row in rows.itertuples()
        ]
    )
    worse = (chosen - 0.5) * (fitted - 0.5) < 0
    marks = (
        Rule("x", 0, colour=MUTED),
        Points(gap, fitted, tips=tuple(tips), hollow=True, label="Fitted", colour=MUTED),
        Points(gap[~worse], chosen[~worse], tips=tuple(tips[~worse]), label="Chosen"),
        Points(
            gap[worse], chosen[worse], tips=tuple(tips[worse]), label="Chose the worse", colour=3
        ),
    )
    x = Axis(settings.in_money("Right CE minus left CE"))
    return Panel("Choices against the fit", x, Axis("Chance of choosing right", UNIT), marks)


def rho_panel(stakes: Stakes, alpha: float, epsilon: float, settings: WelfareSettings) -> Panel:
    x = np.concatenate([[0], stakes.shortfall[0]])
    rho = np.concatenate([[1 - stakes.mass.sum()], stakes.rationalized()[0]])
    marks = (Line(x, rho, steps=True), Rule("y", alpha, colour=MUTED), Rule("x", epsilon, colour=3))
    return Panel(
        f"ρ(ε) reaches α = {alpha:g} at ε = {number(epsilon)}",
        Axis(settings.in_money("Allowed loss ε")),
        Axis("Share of choices rationalized", (min(rho[0], 0.5) - 0.02, 1.02)),
        marks,
    )


def utility_panel(
    model: Model, battery: Battery, point: Floats, settings: WelfareSettings
) -> Panel:
    preferences = model.tastes(point)
    at_prizes = model.utility.values(battery.prizes[:, None], *preferences)[0][:, 0]
    offered = (battery.prizes != 0) | battery.pays_zero.any()
    prizes = battery.prizes[np.isfinite(at_prizes) & offered]
    scaled = np.linspace(prizes[0], prizes[-1], 200)
    u = model.utility.values(scaled[:, None], *preferences)[0][:, 0]
    x = scaled * battery.unit - battery.wealth
    marks = (
        Line(x[[0, -1]], np.array([0.0, 1.0]), dashed=True, width=1, colour=MUTED),
        Line(x, (u - u[0]) / (u[-1] - u[0])),
    )
    return Panel(
        "Utility", Axis(settings.in_money("Prize")), Axis("Utility, rescaled", UNIT), marks
    )


def weighting_panel(model: Model, battery: Battery, point: Floats) -> Panel:
    chances, ends = np.linspace(0, 1, 201), np.array([0.0, 1.0])
    marks = (
        Line(ends, ends, dashed=True, width=1, colour=MUTED),
        Line(chances, model.weights(chances, point)[:, 0]),
        Points(battery.chances, model.weights(battery.chances, point)[:, 0], size=5),
    )
    title = "Probability weighting" + ("" if model.weighting.parameters else ": none")
    return Panel(title, Axis("Chance of a prize or better", UNIT), Axis("Weight", UNIT), marks)


def likelihood_panels(likelihood: Likelihood, point: Floats, estimates: pd.Series) -> list[Panel]:
    """Slices through the estimate: the first parameter by noise, then the others two by two."""
    model, last = likelihood.model, len(point) - 1
    frame = Frame(likelihood, point, np.zeros(1, dtype=int))
    noiseless, centre = point[-1, 0] == NOISELESS, frame.start[:, 0]
    if last in model.free:
        centre[-1] = 7.0 if noiseless else max(centre[-1], -1.0)

    information = frame.at(frame.start)[2]
    side = 61 if len(likelihood.battery) < 1000 else 31

    def axis(i: int) -> Floats:
        if i == last:
            return np.linspace(centre[i] + 2.5, centre[i] - (6 if noiseless else 3), side)
        item, low, high = model.parameters[i], frame.low[i, 0], frame.high[i, 0]
        if item.scale == "linear" and not noiseless:
            error = np.fmax(estimates[f"{item.name}_se"], (information[i, i, 0] + 1e-9) ** -0.5)
            low, high = max(low, centre[i] - 6 * error), min(high, centre[i] + 6 * error)
        return np.linspace(low, high, side)

    def shown(i: int, values: Floats) -> Floats:
        if i == last:
            return -values / LN_10
        return values / LN_10 if model.parameters[i].scale == "log" else values

    scales = {"linear": "{}", "log": "log₁₀ of {}", "asinh": "asinh of {}, rescaled"}
    labels = [scales[item.scale].format(item.label) for item in model.parameters]
    labels.append("log₁₀ of noise μ, rescaled")
    order = [*model.free[:1], *model.free[1:][-1:], *model.free[1:-1]]
    panels = []
    for across, up in zip(order[::2], [*order, *order[:1]][1::2], strict=False):
        if across == up:
            continue
        x, y = axis(across), axis(up)
        cells = np.repeat(centre[:, None], len(x) * len(y), axis=1)
        cells[[across, up]] = np.reshape(np.meshgrid(x, y), (2, -1))
        parts = np.array_split(cells, cells.shape[1] // block_size(likelihood.battery) + 1, axis=1)
        values = np.hstack([frame.at(part, np.zeros(part.shape[1], int))[0] for part in parts])
        depth = np.maximum(values - estimates["loglik"], -SURFACE_DEPTH).reshape(side, side)
        marks: list[Mark] = [
            Surface(shown(across, x), shown(up, y), depth, label="Below the maximum")
        ]
        if not noiseless:
            at_x, at_y = (shown(i, centre[[i]]) for i in (across, up))
            marks.append(Points(at_x, at_y, tips=("The estimate",), colour=3, size=8))
        panels.append(Panel("Likelihood", Axis(labels[across]), Axis(labels[up]), tuple(marks)))
    return panels
