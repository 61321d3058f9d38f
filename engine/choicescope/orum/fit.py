"""Step 9: maximum likelihood, with standard errors clustered by subject."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.estimation.maximiser import Maxima, maximise
from choicescope.jobs import Job
from choicescope.orum.domains import BudgetDomain, Domain, levels_of
from choicescope.orum.likelihood import LOCATION, POWER, SCALE, TREMBLE, Cells, Likelihood
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.sandwich import IDLE, Gradient, curvature_at, flat_directions, influences
from choicescope.orum.shapes import LOGISTIC, Shape
from choicescope.wording import counted

LOWEST = np.array([-200.0, -25.0, -5.0, 1e-9])
HIGHEST = np.array([2000.0, 25.0, 4.0, 0.999])
MANY_CELLS = 20_000
PARAMETERS = ("tau", "sigma", "alpha", "tremble")


@dataclass(frozen=True, eq=False)
class Model:
    """A likelihood on a sample, within bounds. Equal bounds fix a parameter."""

    sample: Sample[Domain]
    likelihood: Likelihood
    low: Floats
    high: Floats

    @property
    def too_few(self) -> str:
        """Why the variance of the estimates is unknown, if it is. The clusters' scores sum to
        zero, so it takes more clusters than parameters."""
        sample, parameters = self.sample, int((self.low < self.high).sum())
        if sample.clusters > parameters:
            return ""
        have = counted(sample.clusters, "subject" if sample.panel else "choice")
        return f"{have} cannot show the sampling error of {parameters} parameters"

    def counts(self, times: Ints | None = None) -> Floats:
        """The choices in each cell, if each cluster is taken so many times."""
        weights = self.sample.weights * (1 if times is None else times[self.sample.cluster])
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
        return np.asarray(_natural(self.point) + np.array([self.model.sample.origin, 0, 0, 0]))

    @property
    def shape(self) -> Shape:
        return self.model.likelihood.shape

    def starter(self) -> Callable[[Floats], Floats]:
        """A function from resampled counts[fit, cell] to where their refits should start.

        With many cells, a Newton step from this fit mostly lands within a climb's tolerance, and
        costs one product where the climb takes three passes. With few it may overshoot.
        """
        model, point = self.model, self.point[:, None]
        counts, free = model.counts(), (model.low < self.point) & (self.point < model.high)
        pulls = np.zeros((len(point), len(counts)))
        if len(counts) >= MANY_CELLS:
            pulls[free] = np.linalg.solve(
                _curvature(model, self.point, free), _scores(model, self.point, free)
            )
        return lambda drawn: point + pulls @ (drawn - counts).T


def fit_types(
    sample: Sample[Domain],
    job: Job,
    trembles: bool = False,
    alpha: float | None = None,
    shape: Shape = LOGISTIC,
) -> Fit:
    """Trembles need tokens in every menu. `alpha` fixes the curvature."""
    lowest, highest = sample.type_range(sample.menu, sample.position)
    _check_identified(sample.domain, lowest, highest)
    possible = trembles | (lowest < np.inf)
    excluded = int(np.ceil(sample.weights[~possible].sum()))
    sample = sample.keep(possible)
    rows = sample.distinct[0]
    cells = Cells.of(sample, sample.menu[rows], sample.position[rows])
    low, high = LOWEST.copy(), HIGHEST.copy()
    if alpha is not None or not sample.domain.curved:
        low[POWER] = high[POWER] = np.log1p(-(alpha or 0))
    if not trembles:
        low[TREMBLE] = high[TREMBLE] = 0
    model = Model(sample, Likelihood(cells, trembles, shape), low, high)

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
    values, errors = _natural(point), _errors(model, point, free)
    values[LOCATION] += sample.origin
    estimates = {
        name: (float(values[at]), float(errors[at]))
        for at, name in enumerate(PARAMETERS)
        if low[at] < high[at]
    }
    return Fit(model, point, float(best.value[0]), estimates, excluded)


def _check_identified(domain: Domain, lowest: Floats, highest: Floats) -> None:
    if isinstance(domain, BudgetDomain):
        if not (np.isfinite(lowest) & np.isfinite(highest)).any():
            raise Inapplicable(
                "no choice is interior, so the types' location and scale are unknown"
            )
        return
    ends = np.r_[lowest, highest]
    if not levels_of(ends[np.isfinite(ends)]).any():
        raise Inapplicable(
            "the choices turn on one threshold at most, which cannot fix both location and scale"
        )
    possible = lowest < np.inf
    if lowest[possible].max() <= highest.min():
        raise Inapplicable(
            "there is separation: one type could make the choices, so the likelihood keeps rising "
            "as σ goes to 0"
        )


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
        types = types[np.isfinite(types)] - sample.origin
        middle = np.median(types)
        apart = np.abs(types - middle)
        # Without trembles, the few far types decide the scale. With them, the near ones may.
        usual = np.quantile(apart, 0.5 if share > 0.1 else 0.85) if share else 0
        spread = usual or apart.mean() or 1.0
        starts.append(np.array([middle / spread, np.log(spread), power, share]))
    return starts


def _gradient(model: Model) -> Gradient:
    counts = model.counts()[None, model.likelihood.order]
    return lambda points: model.likelihood.totals(points, counts)[1]


def _curvature(model: Model, point: Floats, free: Bools) -> Floats:
    steps = 1e-5 * np.array([1, 1, 1, max(point[TREMBLE], 1e-3)])
    return curvature_at(_gradient(model), point, steps, free)


def _scores(model: Model, point: Floats, free: Bools) -> Floats:
    """[free parameter, cell], with cells in the order of `Model.counts`."""
    with np.errstate(over="ignore"):
        scores = model.likelihood.terms(point[:, None])[1][0, np.flatnonzero(free)]
    return np.asarray(scores[:, np.argsort(model.likelihood.order)])


def _errors(model: Model, point: Floats, free: Bools) -> Floats:
    """The sandwich estimate. A parameter at a bound has no standard error."""
    sample, gradient = model.sample, _gradient(model)
    # A ridge can end at a bound, and then the share of trembles is no more 0 than anything else.
    loose = free | ((model.low < model.high) & (np.abs(gradient(point[:, None])[:, 0]) < IDLE))
    curvature = _curvature(model, point, loose)
    if flat_directions(curvature).size:
        raise Inapplicable("the likelihood is flat, so the data do not fix the parameters")
    if model.too_few:
        return np.full(4, np.nan)

    by_row = _scores(model, point, free)[:, sample.distinct[1]]
    tau, sigma, alpha, _ = _natural(point)
    slopes = np.diag([sigma, sigma, alpha - 1, 1])
    slopes[LOCATION, SCALE] = tau
    curvature = curvature[np.ix_(free[loose], free[loose])]
    influence = slopes[:, free] @ influences(sample, curvature, by_row)
    errors = np.linalg.norm(influence, axis=1)
    # Two values, equally common, give every choice the same score, and so a sandwich of 0.
    plain = np.einsum("ij,ji->i", slopes[:, free], np.linalg.solve(curvature, slopes[:, free].T))
    return np.where(free & (errors**2 > 1e-8 * np.abs(plain)), errors, np.nan)
