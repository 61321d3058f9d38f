"""The paper's steps, in order. One that cannot apply says why, and the others still run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from choicescope.arrays import Floats
from choicescope.jobs import Job
from choicescope.orum.axioms import Axiom, Quantiles
from choicescope.orum.descriptive import LogOdds, log_odds_line, pairwise_alphas
from choicescope.orum.domains import TIE, BudgetDomain
from choicescope.orum.equality import Equality, closest_alpha, equality_test
from choicescope.orum.fit import Fit, fit_logistic
from choicescope.orum.goodness import Goodness, goodness_test
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable, Sample

MOST_MENUS = 200  # the pairs of menus grow with the square
FEWEST_TO_TEST = 3
SHARED_ENOUGH = 10  # among personal budgets, a menu with this many choices is a common one


@dataclass
class Study:
    """What each step found. A step that did not apply is None, with its reason in `skipped`."""

    axiom: Axiom
    sample: Sample[BudgetDomain]  # the choices that say something of type
    common: Sample[BudgetDomain] | None = None  # those in menus that several subjects faced
    quantiles: Quantiles | None = None
    axiom_test: Verdict | None = None
    alphas: Floats | None = None
    closest_alpha: float | None = None
    equality: Equality | None = None
    line: LogOdds | None = None
    paper_line: LogOdds | None = None
    fit: Fit | None = None
    paper_fit: Fit | None = None
    goodness: Goodness | None = None
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def median_alpha(self) -> float | None:
        return None if self.alphas is None else float(np.median(self.alphas))

    @property
    def alpha(self) -> float:
        """The curvature at which menus' types are compared and shown."""
        if self.closest_alpha is not None:
            return self.closest_alpha
        return float(self.fit.values[2]) if self.fit else 0.0

    @property
    def prices_vary(self) -> bool:
        return bool(np.ptp(np.log(self.sample.domain.slope)) > TIE)

    @contextmanager
    def step(self, *names: str) -> Iterator[None]:
        try:
            yield
        except Inapplicable as reason:
            self.skipped |= {name: str(reason) for name in names if getattr(self, name) is None}


def run_steps(
    everything: Sample[BudgetDomain], axiom: Axiom, trembles: bool, draws: int, job: Job
) -> Study:
    sample = everything.keep(everything.domain.informative[everything.menu])
    study = Study(axiom, sample)
    if trembles and len(sample) and sample.tokens.all():
        try:
            study.fit = fit_logistic(sample, job, trembles=True)
        except Inapplicable as reason:
            study.skipped["trembles"] = str(reason)
    with study.step("fit", "goodness"):
        study.fit = study.fit or fit_logistic(_some(sample), job)
        study.goodness = goodness_test(study.fit, draws, job)
    with study.step("common", "quantiles", "axiom_test", "equality", "line", "alphas"):
        study.common = common_menus(_some(sample))
        _by_menu(study, study.common, draws, job)
    with study.step("paper_fit"):
        alpha = _paper_alpha(study)
        study.paper_fit = fit_logistic(_some(sample).at_face_value(), job, alpha=alpha)
    return study


def common_menus(sample: Sample[BudgetDomain]) -> Sample[BudgetDomain]:
    """The menus that have quantiles. A lone subject's choices are each their own."""
    sizes = sample.sizes[sample.menu]
    if sample.subjects > 1 and len(sample) > SHARED_ENOUGH:
        kept = sizes >= (2 if np.median(sizes) >= 3 else SHARED_ENOUGH)
        if sample.sizes.min() < 2 or len(sample.sizes) > MOST_MENUS:
            sample = sample.keep(kept)
    if not len(sample):
        raise Inapplicable("budgets differ between subjects, so menus have no quantiles")
    if len(sample.sizes) > MOST_MENUS:
        raise Inapplicable(f"there are {len(sample.sizes):,} menus, and the limit is {MOST_MENUS}")
    return sample


def _by_menu(study: Study, sample: Sample[BudgetDomain], draws: int, job: Job) -> None:
    study.quantiles = study.axiom.check(sample, job)
    with study.step("axiom_test"):
        study.axiom_test = study.axiom.test(_testable(sample), draws, job)
    if sample.domain.curved:
        with study.step("alphas"):
            study.alphas = pairwise_alphas(sample)
    with study.step("equality"):
        if len(_testable(sample).sizes) < 2:
            raise Inapplicable("there is only one menu to compare")
        if sample.domain.curved and study.prices_vary:
            median = study.median_alpha
            guesses = [] if median is None or median >= 1 else [median]
            study.closest_alpha = closest_alpha(sample, guesses, job)
        study.equality = equality_test(sample, study.alpha, draws, job)
    with study.step("line"):
        study.line = log_odds_line(sample, _paper_alpha(study))
        study.paper_line = log_odds_line(sample, _paper_alpha(study), as_paper=True)


def _some(sample: Sample[BudgetDomain]) -> Sample[BudgetDomain]:
    if not len(sample):
        raise Inapplicable("every menu has φ = 1, where all risk-averse types choose alike")
    return sample


def _testable(sample: Sample[BudgetDomain]) -> Sample[BudgetDomain]:
    if sample.sizes.max() < FEWEST_TO_TEST:
        raise Inapplicable(f"no menu has the {FEWEST_TO_TEST} choices that a test needs at least")
    return sample


def _paper_alpha(study: Study) -> float:
    if not study.sample.domain.curved:
        return 0.0
    if study.median_alpha is None:
        raise Inapplicable(study.skipped["alphas"])
    if study.median_alpha > 1 - 1e-3:
        raise Inapplicable("the median α is 1 or more, which no CES utility has")
    return study.median_alpha
