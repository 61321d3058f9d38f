"""A pooled likelihood, in which each parameter, or its log, is linear in covariates.

As in a Stata script, equations are for parameters in the data's money. A *position* holds the
coordinates in which the search climbs, and the coefficients are a linear map of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.cells import Cells
from choicescope.preferences.model import Model

Scale = Literal["linear", "ln", "logit"]

LOG_PRECISION = (-300.0, 300.0)  # in the battery's unit; no square of it overflows
STIFFNESS = 100.0  # for each choice: how hard a parameter is pushed back into its range
MOST_GAIN = 0.01  # in log-likelihood, from leaving a range


@dataclass(frozen=True, eq=False)
class Equation:
    name: str  # the parameter's
    scale: Scale
    design: Floats  # [profile, term]: independent columns, the first of them 1

    def value(self, linear: Floats) -> Floats:
        if self.scale == "linear":
            return linear
        with np.errstate(over="ignore"):
            return np.exp(linear) if self.scale == "ln" else 1 / (1 + np.exp(-linear))

    def linear(self, value: Floats) -> Floats:
        if self.scale == "linear":
            return value
        return np.log(value if self.scale == "ln" else value / (1 - value))

    def slope(self, value: Floats) -> Floats:
        """Of `value` by `linear`, at that value."""
        if self.scale == "linear":
            return np.ones_like(value)
        return value if self.scale == "ln" else value * (1 - value)


def natural_scales(model: Model) -> dict[str, Scale]:
    """For each estimated parameter, the scale on which any number is a possible value."""
    scales: dict[str, Scale] = {
        item.name: "logit" if item.name == "tremble" else "ln" if item.scale == "log" else "linear"
        for item in model.parameters
        if item.free
    }
    return scales | ({"mu": "ln"} if model.fixed_mu is None else {})


@dataclass(frozen=True, eq=False)
class _LeastSquares:
    whiten: Floats  # [term, white term]: to terms that are uncorrelated and of one size
    weights: Floats  # [profile, white term]: from values to the coefficients of those

    @classmethod
    def of(cls, design: Floats, root: Floats) -> "_LeastSquares":
        """`root` [profile, 1] is the square root of each profile's share."""
        if design.shape[1] == 1:  # the constant is white already
            return cls(np.ones((1, 1)), root**2)
        basis, triangle = np.linalg.qr(design * root)
        signs = np.sign(triangle.diagonal())
        return cls(np.linalg.inv(triangle) * signs, basis * signs * root)


class Surface:
    """`typical` holds a value of each parameter, which sets the size of a step in it."""

    def __init__(
        self,
        model: Model,
        cells: Cells,
        equations: Sequence[Equation],
        typical: Mapping[str, float],
    ) -> None:
        self.model, self.cells, self.equations = model, cells, equations
        self.ends = np.vstack([model.bounds(), LOG_PRECISION])
        self.fixed = {item.name: item.low for item in model.parameters if not item.free}
        if model.fixed_mu is not None:
            self.fixed["mu"] = model.fixed_mu
        natural = natural_scales(model)
        self.positive = np.array([item.scale != natural[item.name] for item in equations])
        tastes = [np.array(typical[item.name]) for item in model.utility.parameters]
        per_money = {
            item.name: model.utility.rescaled(
                cells.battery.unit, *tastes[:at], np.array(1.0), *tastes[at + 1 :]
            )[at]
            for at, item in enumerate(model.utility.parameters)
            if item.per_money
        }
        self.sizes = np.array(
            [
                typical[item.name] if positive else per_money.get(item.name, 1.0)
                for item, positive in zip(equations, self.positive, strict=True)
            ]
        )
        edges = np.cumsum([0, *(item.design.shape[1] for item in equations)])
        self.spans = [slice(*edges[at : at + 2]) for at in range(len(equations))]
        root = np.sqrt(cells.choices / cells.choices.sum())[:, None]
        self._least_squares = [_LeastSquares.of(item.design, root) for item in equations]
        self.to_coefficients, self.loadings = self._coordinates(edges[-1], root)
        # [equation, move]: none, then a step up in each equation, then a step down.
        size = len(equations)
        self._moves = np.eye(size, 2 * size + 1, 1) - np.eye(size, 2 * size + 1, size + 1)

    def _coordinates(self, count: int, root: Floats) -> tuple[Floats, Floats]:
        """[coefficient, coordinate], and each equation's values [equation, profile, coordinate].

        Terms are made uncorrelated and of one size. And mu's unit moves with risk aversion, so
        its coordinates are measured from where that alone would take it.
        """
        mapping = np.zeros((count, count))
        for fit, span, size in zip(self._least_squares, self.spans, self.sizes, strict=True):
            mapping[span, span] = size * fit.whiten
        first, last = self.equations[0], self.equations[-1]
        if first.name == self.model.parameters[0].name and (last.name, last.scale) == ("mu", "ln"):
            slope = self.model.log_unit(self.cells.battery, np.zeros(1))[1]
            own = mapping[self.spans[-1], self.spans[-1]]
            moved = first.design @ mapping[self.spans[0]] * root
            mapping[self.spans[-1]] += slope * own @ (last.design @ own * root).T @ moved
        pairs = zip(self.equations, self.spans, strict=True)
        return mapping, np.array([item.design @ mapping[span] for item, span in pairs])

    def linear(self, position: Floats) -> Floats:
        """[equation, trial, profile], from positions [coordinate, trial]."""
        return np.asarray((self.loadings @ position).swapaxes(1, 2))

    def nearest(self, values: Mapping[str, Floats]) -> Floats:
        """The positions that come closest to parameters [trial, profile], by least squares."""
        coefficients = []
        for item, fit in zip(self.equations, self._least_squares, strict=True):
            value = values[item.name]
            if item.scale == "logit":  # from 0, a tremble's log-odds could never climb
                value = np.clip(value, 1e-4, 1 - 1e-4)
            coefficients.append(fit.whiten @ (item.linear(value) @ fit.weights).T)
        return np.asarray(np.linalg.solve(self.to_coefficients, np.vstack(coefficients)))

    def values(self, linear: Floats) -> dict[str, Floats]:
        own = {x.name: x.value(row) for x, row in zip(self.equations, linear, strict=True)}
        return {name: np.full(linear.shape[1:], x) for name, x in self.fixed.items()} | own

    def points(self, linear: Floats) -> tuple[Floats, Floats]:
        """The model's points [row, ...], perhaps out of range, and slopes [row, equation, ...].

        The map is smooth and nearly linear, so differences give its slopes to ten digits, and no
        family needs to say how its parameters change with the currency.
        """
        steps, size = 1e-5 * self.steps(linear), len(linear)
        values = self.values(linear[:, None] + self._moves[:, :, None, None] * steps[:, None])
        points = self.model.point(self.cells.battery, **values)
        return points[:, 0], (points[:, 1 : size + 1] - points[:, size + 1 :]) / (2 * steps)

    def steps(self, linear: Floats) -> Floats:
        """A long step for each value. One that must be positive is measured against itself."""
        return np.where(self.positive[:, None, None], linear, self.sizes[:, None, None])

    def by_profile(
        self, linear: Floats, samples: Ints | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """Values [trial, profile], then their gradients and information by each equation.

        Past the end of a range the likelihood is carried on by its tangent, less a steep penalty.
        So the climb stays smooth, and a maximum at a bound shows as a hair beyond it.
        """
        with np.errstate(all="ignore"):  # a trial may make a positive parameter negative
            points, slopes = self.points(linear)
            possible = np.isfinite(slopes).all(axis=(0, 1))
            low, high = self.ends.T[:, :, None, None]
            inside = np.clip(np.where(possible, points, 0.0), low, high)
            value, gradient, information = self.cells.score(self.model, inside, samples)
            if (excess := points - inside).any():
                choices = self.cells.choices
                stiffness = STIFFNESS * choices + gradient**2 * (
                    choices.sum() / choices / MOST_GAIN / 2
                )
                value += ((gradient - stiffness * excess / 2) * excess).sum(axis=0)
                gradient -= stiffness * excess
                np.einsum("iitp->itp", information)[:] += stiffness * (excess != 0)
            information = np.einsum("ijtp,jbtp->ibtp", information, slopes)
            return (
                np.where(possible, value, -np.inf),
                np.einsum("iatp,itp->atp", slopes, gradient),
                np.einsum("iatp,ibtp->abtp", slopes, information),
            )

    def at(self, position: Floats, samples: Ints | None = None) -> tuple[Floats, Floats, Floats]:
        """An objective for `maximise`. `samples` is as for `Cells.score`."""
        value, gradient, information = self.by_profile(self.linear(position), samples)
        with np.errstate(all="ignore"):
            gradient = (gradient @ self.loadings).sum(axis=0).T
            matrices = [self.summed(information[:, :, at]) for at in range(len(value))]
        value = np.where(np.isfinite(gradient).all(axis=0), value.sum(axis=1), -np.inf)
        return value, np.ascontiguousarray(gradient), np.stack(matrices, axis=2)

    def summed(self, matrices: Floats) -> Floats:
        """From [equation, equation, profile] to [coordinate, coordinate]."""
        count = self.loadings.shape[2]
        half = matrices.transpose(2, 0, 1) @ self.loadings.swapaxes(0, 1)
        return np.asarray(
            self.loadings.swapaxes(0, 1).reshape(-1, count).T @ half.reshape(-1, count)
        )

    def hessian(self, position: Floats) -> Floats:
        """Minus the slope of the exact gradient. Its cost does not grow with the covariates."""
        linear = self.linear(position[:, None])
        steps, size = 1e-5 * self.steps(linear), len(linear)
        gradient = self.by_profile(linear + self._moves[:, 1:, None] * steps)[1]
        found = self.summed((gradient[:, size:] - gradient[:, :size]) / (2 * steps.swapaxes(0, 1)))
        return (found + found.T) / 2
