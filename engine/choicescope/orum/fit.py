"""Step 9: maximum likelihood, with standard errors clustered by subject."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from choicescope.arrays import Floats, Ints
from choicescope.estimation.maximiser import Maxima, maximise
from choicescope.jobs import Job
from choicescope.orum.domains import Domain
from choicescope.orum.likelihood import LOCATION, POWER, SCALE, TREMBLE, Cells, Likelihood
from choicescope.orum.sample import Inapplicable, Sample

LOWEST = np.array([-200.0, -25.0, -5.0, 1e-9])
HIGHEST = np.array([2000.0, 25.0, 4.0, 0.999])
PARAMETERS = ("tau", "sigma", "alpha", "tremble")


@dataclass(frozen=True, eq=False)
class Model:
    """A likelihood on a sample, within bounds. Equal bounds fix a parameter."""

    sample: Sample[Domain]
    likelihood: Likelihood
    low: Floats
    high: Floats

    def counts(self, times: Ints | None = None) -> Floats:
        """The choices in each cell, if each cluster is taken so many times."""
        weights = None if times is None else times[self.sample.cluster]
        return np.bincount(self.sample.distinct[1], weights).astype(float)

    def climb(self, start: Floats, counts: Floats, tolerance: float, job: Job) -> Maxima:
        """From start[parameter, fit], with counts[fit, cell]."""
        weights = counts.take(self.likelihood.order, axis=1)

        def objective(point: Floats, fits: Ints) -> tuple[Floats, Floats, Floats]:
            job.check()
            return self.likelihood.totals(point, weights[fits])

        bounds = self.low[:, None], self.high[:, None]
        block = max(1, 30_000 // weights.shape[1])
        return maximise(objective, start, *bounds, tolerance=tolerance, block=block)


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    point: Floats
    loglik: float
    estimates: dict[str, tuple[float, float]]  # each parameter that was fitted, and its error
    excluded: int  # choices that no type makes, where there are no trembles to explain them

    @property
    def values(self) -> Floats:
        """In the order of PARAMETERS."""
        return _natural(self.point)


def fit_logistic(
    sample: Sample[Domain], job: Job, trembles: bool = False, alpha: float | None = None
) -> Fit:
    """Trembles need tokens in every menu. `alpha` fixes the curvature."""
    lowest, highest = sample.type_range(sample.menu, sample.position)
    if not np.isfinite(lowest + np.where(np.isfinite(lowest), highest, 0)).any():
        raise Inapplicable("no choice is interior, so the types' location and scale are unknown")
    possible = trembles | (lowest < np.inf)
    sample = sample.keep(possible)
    rows = sample.distinct[0]
    cells = Cells.of(sample, sample.menu[rows], sample.position[rows])
    low, high = LOWEST.copy(), HIGHEST.copy()
    if alpha is not None or not sample.domain.curved:
        low[POWER] = high[POWER] = np.log1p(-(alpha or 0))
    if not trembles:
        low[TREMBLE] = high[TREMBLE] = 0
    model = Model(sample, Likelihood(cells, trembles), low, high)

    starts, counts = _starts(model), model.counts()[None]
    climbs = job.map(lambda at: model.climb(at[:, None], counts, 1e-11, job), starts, "Fitting")
    best = max(climbs, key=lambda climb: climb.value[0])
    point = best.point[:, 0]
    free = (low < point) & (point < high)
    if low[POWER] < high[POWER] and not free[POWER]:
        limit = "-∞" if point[POWER] > 0 else "1"
        raise Inapplicable(f"the likelihood keeps rising as α goes to {limit}")
    if not best.converged[0] or not free[:POWER].all():
        raise Inapplicable("the likelihood has no maximum, so the data do not fix the parameters")
    values, errors = _natural(point), _errors(model, point, np.flatnonzero(free))
    estimates = {
        name: (float(values[at]), float(errors[at]))
        for at, name in enumerate(PARAMETERS)
        if low[at] < high[at]
    }
    return Fit(model, point, float(best.value[0]), estimates, int((~possible).sum()))


def _natural(point: Floats) -> Floats:
    sigma, tremble = np.exp(point[SCALE]), point[TREMBLE] * (point[TREMBLE] > LOWEST[TREMBLE])
    return np.array([point[LOCATION] * sigma, sigma, -np.expm1(point[POWER]), tremble])


def _starts(model: Model) -> list[Floats]:
    """Trembles and curvature can give several peaks, so each gets a few starts."""
    sample = model.sample
    powers, shares = (
        np.unique(np.clip(values, model.low[at], model.high[at]))
        for at, values in ((POWER, [-1.0, 0.5]), (TREMBLE, [0.02, 0.4]))
    )
    starts = []
    for power, share in product(powers, shares):
        types = sample.domain.types(sample.menu, sample.position, -np.expm1(power))
        types = types[np.isfinite(types)]
        middle = np.median(types)
        apart = np.abs(types - middle)
        # Without trembles, the few far types decide the scale. With them, the near ones may.
        usual = np.quantile(apart, 0.5 if share > 0.1 else 0.85) if share else 0
        spread = usual or apart.mean() or 1.0
        starts.append(np.array([middle / spread, np.log(spread), power, share]))
    return starts


def _errors(model: Model, point: Floats, free: Ints) -> Floats:
    """The sandwich estimate. A parameter at a bound has no standard error."""
    sample, likelihood = model.sample, model.likelihood
    steps = 1e-5 * np.where(free == TREMBLE, point[TREMBLE], 1)
    moves = np.eye(4)[:, free] * steps
    counts = model.counts()[None, likelihood.order]
    up, down = (likelihood.totals(point[:, None] + way * moves, counts)[1] for way in (1, -1))
    curvature = (down - up)[free] / (2 * steps)
    curvature = (curvature + curvature.T) / 2
    if not np.isfinite(curvature).all() or np.linalg.eigvalsh(curvature)[0] < 1e-4:
        raise Inapplicable("the likelihood is flat, so the data do not fix the parameters")

    with np.errstate(over="ignore"):
        scores = likelihood.terms(point[:, None])[1][0, free]
    by_row = scores[:, np.argsort(likelihood.order)[sample.distinct[1]]]
    by_cluster = np.array([np.bincount(sample.cluster, score) for score in by_row])
    tau, sigma, alpha, _ = _natural(point)
    slopes = np.diag([sigma, sigma, alpha - 1, 1])
    slopes[LOCATION, SCALE] = tau
    influence = slopes[:, free] @ np.linalg.solve(curvature, by_cluster)
    variance = (influence**2).sum(axis=1) * sample.clusters / max(sample.clusters - 1, 1)
    return np.where(np.isin(np.arange(4), free), np.sqrt(variance), np.nan)
