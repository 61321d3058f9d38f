"""The paper's steps, in order. One that cannot apply says why, and the others still run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from choicescope.arrays import Floats
from choicescope.jobs import Job
from choicescope.orum.applications import APPLICATIONS
from choicescope.orum.axioms import Axiom, Quantiles
from choicescope.orum.descriptive import LogOdds, log_odds_line, pairwise_alphas, threshold_line
from choicescope.orum.domains import TIE, BudgetDomain, Discrete
from choicescope.orum.equality import Equality, closest_alpha, equality_test, stands_out
from choicescope.orum.fit import Fit, fit_types
from choicescope.orum.goodness import Goodness, goodness_test
from choicescope.orum.independence import Independence, independence_test
from choicescope.orum.menu_axioms import Acyclicity
from choicescope.orum.mixture import Mixtures, fit_mixtures
from choicescope.orum.properties import Checker, Property
from choicescope.orum.ratio import Ratio, ratio_test
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Inapplicable, Sample
from choicescope.orum.shapes import LOGISTIC, Shape
from choicescope.orum.shares import Shares
from choicescope.wording import counted, listed

MOST_MENUS = 200  # the pairs of menus grow with the square
FEWEST_TO_TEST = 3
SHARED_ENOUGH = 10  # among personal budgets, a menu with this many choices is a common one
NO_THRESHOLDS = "ranks give no thresholds, so the choices do not put types on a scale"


def axiom_of(domain_name: str, utility: str = "concave") -> Axiom:
    return APPLICATIONS[domain_name].axiom(utility)


@dataclass(frozen=True)
class Plan:
    trembles: bool
    draws: int
    shape: Shape = LOGISTIC
    components: int = 1  # the most in a mixture


@dataclass
class Study:
    """What each step found. A step that did not apply is None, with its reason in `skipped`."""

    axiom: Axiom
    plan: Plan
    sample: Sample[Any]  # the choices that say something of type
    common: Sample[Any] | None = None  # those in menus that several subjects faced
    quantiles: Quantiles | None = None
    axiom_test: Verdict | None = None
    alphas: Floats | None = None
    closest_alpha: float | None = None  # if the data single it out
    equality: Equality | None = None
    line: LogOdds | None = None
    paper_line: LogOdds | None = None
    fit: Fit | None = None
    paper_fit: Fit | None = None
    goodness: Goodness | None = None
    mixtures: Mixtures | None = None
    independence: Independence | None = None  # in place of `equality`, for personal budgets
    # Discrete menus have Monotonicity in place of `equality`, and `ratio` in place of `goodness`.
    properties: dict[str, Property] = field(default_factory=dict)
    ratio: Ratio | None = None
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def median_alpha(self) -> float | None:
        return None if self.alphas is None else float(np.median(self.alphas))

    @property
    def alpha(self) -> float:
        """The curvature at which menus' types are shown."""
        if self.closest_alpha is not None:
            return self.closest_alpha
        return float(self.fit.values[2]) if self.fit else 0.0

    @property
    def prices_vary(self) -> bool:
        return bool(np.ptp(np.log(self.sample.domain.slope)) > TIE)

    @property
    def deciding(self) -> list[Verdict | None]:
        """The test on which each model's verdict rests."""
        equal = self.equality.anderson_darling if self.equality else None
        if "monotonicity" in self.properties:
            equal = self.properties["monotonicity"].test
        return [
            self.axiom_test,
            self.independence or equal,
            self.goodness.cramer_von_mises if self.goodness else self.ratio,
        ]

    @property
    def impossible(self) -> tuple[bool, bool, bool]:
        """For each model, whether some choice has no chance under it, which rejects it outright."""
        stray = self.properties.get("monotonicity")
        return False, bool(stray and stray.certain), bool(self.fit and self.fit.excluded)

    @property
    def lacks_trembles(self) -> bool:
        """They were asked for, and the fit is without them. It is a special case of the model that
        was asked for, so its rejection says nothing against that one."""
        return bool(self.fit) and "trembles" in self.skipped

    @contextmanager
    def step(self, *names: str) -> Iterator[None]:
        try:
            yield
        except Inapplicable as reason:
            self.skipped |= {name: str(reason) for name in names if getattr(self, name) is None}


def fit_step(everything: Sample[Any], axiom: Axiom, plan: Plan, job: Job) -> Study:
    """A study with only its fit."""
    sample = everything.keep(everything.domain.informative[everything.menu])
    study = Study(axiom, plan, sample)
    fit = partial(fit_types, job=job, shape=plan.shape)
    with study.step("fit", "goodness", "ratio"):
        if plan.trembles and _typed(sample).tokens.all():
            try:
                study.fit = fit(sample, trembles=True)
            except Inapplicable as reason:
                study.skipped["trembles"] = f"with them {reason}"
        elif plan.trembles and sample.tokens.any():
            without = [sample.names[menu] for menu in np.flatnonzero(sample.tokens == 0)]
            study.skipped["trembles"] = (
                "they need tokens in every menu, and there are none in "
                f"{counted(len(without), 'menu')} ({listed(without, 5)})"
            )
        study.fit = study.fit or fit(_typed(sample))
    return study


def run_steps(everything: Sample[Any], axiom: Axiom, plan: Plan, job: Job) -> Study:
    study = fit_step(everything, axiom, plan, job)
    sample, discrete = study.sample, isinstance(study.sample.domain, Discrete)
    with study.step("goodness", "ratio"):
        if study.fit and discrete:
            study.ratio = ratio_test(study.fit, plan.draws, job)
        elif study.fit:
            study.goodness = goodness_test(study.fit, plan.draws, job)
    if study.fit and plan.components > 1:
        study.mixtures = fit_mixtures(study.fit, plan.components, job)
    with study.step("common", "quantiles", "axiom_test", "equality", "line", "alphas"):
        study.common = common_menus(_some(sample))
        study.quantiles = axiom.check(study.common, job)
        if not discrete:
            _by_menu(study, study.common, plan.draws, job)
    if isinstance(sample.domain, BudgetDomain) and len(sample) > 2 * len(study.common or ()):
        with study.step("independence"):
            study.independence = independence_test(sample, study.fit, plan.draws, job)
    with study.step("paper_fit"):
        alpha = _paper_alpha(study)
        plain = _typed(sample if discrete else sample.at_face_value())
        study.paper_fit = fit_types(plain, job, alpha=alpha, shape=plan.shape)
    if isinstance(axiom, Acyclicity) and study.common and study.quantiles:
        _by_discrete_menu(study, partial(axiom.judge, found=study.quantiles), study.common, job)
    return study


def common_menus(sample: Sample[Any]) -> Sample[Any]:
    """The menus that have quantiles. A lone subject's choices are each their own."""
    sizes = sample.sizes[sample.menu]
    if sample.subjects > 1 and len(sample) > SHARED_ENOUGH:
        kept = sizes >= (2 if np.median(sizes) >= 3 else SHARED_ENOUGH)
        if sample.sizes.min() < 2 or len(sample.sizes) > MOST_MENUS:
            sample = sample.keep(kept)
    if not len(sample):
        raise Inapplicable(
            f"{sample.domain.noun} differ between subjects, so menus have no quantiles"
        )
    if len(sample.sizes) > MOST_MENUS:
        raise Inapplicable(f"there are {len(sample.sizes):,} menus, and the limit is {MOST_MENUS}")
    return sample


def _by_menu(study: Study, sample: Sample[Any], draws: int, job: Job) -> None:
    with study.step("axiom_test"):
        study.axiom_test = study.axiom.test(_testable(sample), draws, job)
    if sample.domain.curved:
        with study.step("alphas"):
            study.alphas = pairwise_alphas(sample)
    with study.step("equality"):
        if len(_testable(sample).sizes) < 2:
            raise Inapplicable("there is only one menu to compare")
        alpha = study.alpha
        if sample.domain.curved and study.prices_vary:
            median = study.median_alpha
            guesses = [] if median is None or median >= 1 else [median]
            alpha = closest_alpha(sample, guesses, job)
            study.closest_alpha = alpha if stands_out(sample, alpha) else None
        study.equality = equality_test(sample, alpha, draws, job)
    with study.step("line"):
        line = partial(log_odds_line, sample, _paper_alpha(study), shape=study.plan.shape)
        study.line = line()
        study.paper_line = line(as_paper=True)


def _by_discrete_menu(
    study: Study, acyclicity: Callable[[Checker], Property], sample: Sample[Discrete], job: Job
) -> None:
    plan, enough = study.plan, sample.sizes.max() >= FEWEST_TO_TEST
    checker = Checker(Shares(sample), plan.draws, job, testable=enough)

    def additivity() -> Property:
        """Its test is that of the fit without trembles."""
        test = None
        if study.fit and not study.fit.model.likelihood.trembling:
            test = study.ratio
        elif study.paper_fit:
            with suppress(Inapplicable):
                test = ratio_test(study.paper_fit, plan.draws, job)
        return checker.additivity(plan.shape, test)

    for key, name, check in (
        ("quantile_acyclicity", "Quantile Acyclicity", partial(acyclicity, checker)),
        ("quantile_d_warp", "Quantile D-WARP", partial(checker.warp, nested=False)),
        ("quantile_alpha", "Quantile α", partial(checker.warp, nested=True)),
        ("regularity", "Regularity", checker.regularity),
        ("centrality", "Centrality", checker.centrality),
        ("monotonicity", "Monotonicity", checker.monotonicity),
        ("d_cla", "D-CLA", additivity),
    ):
        try:
            if key in ("monotonicity", "d_cla"):
                _typed(sample)
            study.properties[key] = check()
        except Inapplicable as reason:
            study.properties[key] = Property(name, None, str(reason))
    for step, key in (("axiom_test", "quantile_acyclicity"), ("equality", "monotonicity")):
        with study.step(step):
            if (found := study.properties[key]).holds is None or (found.certain and not found.test):
                raise Inapplicable(found.witness)
            _testable(sample)
    study.axiom_test = study.properties["quantile_acyclicity"].test
    with study.step("line"):
        study.line = threshold_line(_typed(sample), plan.shape)


def _typed(sample: Sample[Any]) -> Sample[Any]:
    if isinstance(sample.domain, Discrete) and not sample.domain.has_thresholds:
        raise Inapplicable(NO_THRESHOLDS)
    return _some(sample)


def _some(sample: Sample[Any]) -> Sample[Any]:
    if not len(sample):
        raise Inapplicable("every menu has φ = 1, where all risk-averse types choose alike")
    return sample


def _testable(sample: Sample[Any]) -> Sample[Any]:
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
