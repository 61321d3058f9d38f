"""The planned menus, ordered as the ORUM analysis orders them, and studies drawn on them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from choicescope.analyses.plan.designs import naming_nobody, read_design, typed
from choicescope.analyses.plan_orum.settings import DESIGNS, OrumPlanSettings
from choicescope.analyses.simulate_menus import MenuSimulationSettings, draw_menus
from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import BudgetChoices
from choicescope.data.dataset import DataSet
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.line import LineChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope.errors import DataError, SettingsError
from choicescope.importing.sources import design_path
from choicescope.jobs import Job
from choicescope.orum.domains import BudgetDomain, Discrete, Risk
from choicescope.orum.lottery_ordering import order_lotteries
from choicescope.orum.menu_ordering import order_discrete, order_line
from choicescope.orum.ordering import Ordered, order_budgets
from choicescope.orum.sample import Sample
from choicescope.orum.shapes import SHAPES
from choicescope.orum.steps import MOST_MENUS
from choicescope.preferences.weighting import OneParameterPrelec
from choicescope.simulation.budgets import draw_ranks, tremble
from choicescope.simulation.lotteries import spread_rows
from choicescope.wording import counted, listed

MOST_IN_A_STUDY = 100_000  # choices
MOST_SIMULATED = 100_000_000  # choices, in all the studies of one kind
LOGISTIC_SD = math.pi / math.sqrt(3)


@dataclass(frozen=True, eq=False)
class Menus:
    """A sample stands for a design here: it has a row for each choice of one subject."""

    name: str
    whole: Sample[Any]
    designs: dict[int, Sample[Any]]  # by their number of menus
    notes: tuple[str, ...]


def lay_out(settings: OrumPlanSettings, job: Job) -> Menus:
    """Whatever is wrong with the menus is told before anything is simulated."""
    if settings.menus:
        design = read_design(typed(settings.menus, "Your table of menus"))
    elif settings.design in ("risk", "altruism"):
        design = read_design(design_path(f"{settings.design}-menus"))
    else:
        design = draw_menus(MenuSimulationSettings(settings.design, subjects=1), Job())
    with naming_nobody():
        ordered = _order(design, settings, job)
    # The other doubts are about the stand-in choices, which may also have been split in halves.
    notes = [*design.notes, *(text for text in ordered.doubts if text.startswith("Left out"))]
    sample = ordered.sample
    menu = np.repeat(np.arange(len(sample.names)), sample.totals.astype(int))
    blank = np.zeros(len(menu))
    whole = replace(sample, menu=menu, subject=0 * menu, position=blank, chosen=blank, halved=None)
    if not (telling := whole.domain.informative).any():
        raise DataError("Every menu has φ = 1, where all risk-averse types choose alike.")
    if fair := [name for name, kept in zip(whole.names, telling, strict=True) if not kept]:
        notes.append(
            f"Left out, as at φ = 1 all risk-averse types choose alike: menu {listed(fair)}."
        )
    whole = whole.keep(telling[whole.menu])
    size = len(whole.names)
    _check(whole, settings)
    designs = {
        count: whole.keep(np.isin(whole.menu, spread_rows(size, count)))
        for count in sorted({count or size for count in settings.choices})
    }
    choices = [len(design) for design in designs.values()]
    if max(choices) * settings.subjects[-1] > MOST_IN_A_STUDY:
        raise SettingsError(f"Subjects times menus must be at most {MOST_IN_A_STUDY:,}.")
    if sum(choices) * sum(settings.subjects) * settings.replications > MOST_SIMULATED:
        raise SettingsError(
            "Simulated studies (replications) times the sums of subjects and of menus must be at "
            f"most {MOST_SIMULATED:,}."
        )
    name = "Your own menus" if settings.menus else DESIGNS[settings.design]
    return Menus(name, whole, designs, tuple(notes))


def _order(design: DataSet, settings: OrumPlanSettings, job: Job) -> Ordered[Any]:
    """Only menus with a choice are ordered, so each gets one. It must not pass for rounding."""
    rows = np.zeros(len(design.subject), dtype=np.intp)
    if isinstance(design, LotteryChoices):
        return order_lotteries(replace(design, right=1.0 * rows), settings.wealth, True, job)
    if isinstance(design, DiscreteChoices):
        return order_discrete(replace(design, chosen=rows), settings.wealth, job)
    share = (1 + Job().random("design").random(len(rows))) / 3
    if isinstance(design, LineChoices):
        inside = design.low + share * (design.high - design.low)
        return order_line(replace(design, choice=inside), settings.tokens)
    assert isinstance(design, BudgetChoices)
    bundles = np.column_stack([share, 1 - share]) * design.income[:, None] / design.prices
    domain = "altruism" if design.probabilities is None else "risk"
    return order_budgets(replace(design, bundles=bundles), domain, settings.tokens)


def _check(whole: Sample[Any], settings: OrumPlanSettings) -> None:
    size = len(whole.names)
    if size > MOST_MENUS:
        raise DataError(f"There are {size:,} menus, and the limit is {MOST_MENUS}.")
    if isinstance(whole.domain, Discrete) and not whole.domain.has_thresholds:
        raise DataError(
            "Ranks do not say what a type would choose. Give each alternative's threshold, or its "
            "lottery in a1, p1, a2, p2 and so on."
        )
    if settings.choices[-1] > size:
        raise SettingsError(
            f"Menus to use (choices) holds {settings.choices[-1]}, and the design has only "
            f"{counted(size, 'menu')}."
        )
    if settings.departure == "weighting" and not isinstance(whole.domain, Risk):
        raise SettingsError(
            "Weighted probabilities are simulated only on risk budgets. Choose another "
            "departure from the model (departure)."
        )


def draw_study(
    design: Sample[Any],
    subjects: int,
    settings: OrumPlanSettings,
    random: np.random.Generator,
    departure: str = "none",
    effect: float = 0.0,
) -> tuple[Sample[Any], Bools]:
    """The study, and for each subject's number whether they are treated: every other one is."""
    domain, shape = design.domain, (subjects, len(design))
    menu, person = np.broadcast_to(design.menu, shape), np.indices(shape)[0]
    ranks = draw_ranks(random, *shape, settings.correlation * settings.panel)
    gaussian = departure == "gaussian"
    standard = SHAPES["gaussian" if gaussian else "logistic"].quantile(ranks)
    types = settings.tau + settings.sigma * LOGISTIC_SD**gaussian * standard + effect * (person % 2)
    if departure == "shift":
        types += settings.shift * (menu % 2)
    elif departure == "mixture":
        upper = random.random((subjects, 1) if settings.panel else shape) < 0.5
        types += settings.gap * (upper - 0.5)
    if departure == "weighting":
        position = _weighted(domain, menu, types, settings.prelec_a)
    else:
        position = domain.positions(menu, types, settings.alpha)
    for row, tokens in enumerate(design.tokens[design.menu].tolist()):
        if departure == "trembles":
            position[:, row] = tremble(position[:, row], settings.trembles, tokens, random)
        if tokens:
            position[:, row] = np.round(position[:, row] * tokens) / tokens

    subject = person.ravel() if settings.panel else np.arange(person.size)
    order = np.lexsort([position.ravel(), menu.ravel()])
    menu, position = menu.ravel()[order], position.ravel()[order]
    if isinstance(domain, BudgetDomain):
        chosen = domain.bundles(menu, position)
    else:
        recorded = domain.places if isinstance(domain, Discrete) else domain.types
        chosen = 1.0 * recorded(menu, position)[:, None]
    sample = replace(design, menu=menu, subject=subject[order], position=position, chosen=chosen)
    return sample, (np.arange(subjects) if settings.panel else person.ravel()) % 2 == 1


def _weighted(domain: Risk, menu: Ints, types: Floats, curvature: float) -> Floats:
    """Rank-dependent types weight the state that pays more, so there is a kink at equal payouts."""
    weights = OneParameterPrelec().values(domain.probabilities, np.array(curvature))[0]
    with np.errstate(over="ignore"):
        first, second = (
            replace(domain, probabilities=np.column_stack([own, 1 - own])).positions(menu, types)
            for own in (weights[:, 0], 1 - weights[:, 1])
        )
    equal = domain.equal[menu]
    return np.where(first < equal, first, np.maximum(second, equal))
