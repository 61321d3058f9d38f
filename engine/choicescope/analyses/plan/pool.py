"""One large pool of simulated subjects, each fitted as the welfare analysis would fit them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from choicescope.analyses.plan.designs import naming_nobody, read_design, typed
from choicescope.analyses.plan.power import MOST_SIZES
from choicescope.analyses.plan.replicating import task_job
from choicescope.analyses.plan.settings import BATTERIES, MOST_CHOICES, PlanSettings
from choicescope.analyses.welfare.inputs import prepare
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.pairs import group_subjects
from choicescope.errors import DataError, SettingsError
from choicescope.estimation.identification import identifies, require_identified
from choicescope.estimation.subjects import fit_group
from choicescope.importing.sources import design_path
from choicescope.jobs import Job
from choicescope.results import Column, Table
from choicescope.simulation.lotteries import Design, spread_rows
from choicescope.welfare.costs import Costs, find_stakes
from choicescope.welfare.posterior import fit_hierarchy

BLOCK, SLOW_BLOCK = 250, 100  # the most subjects in a task, with one parameter and with more
FEWEST_CHOICES = 10  # that are tried unasked
MOST_OUTCOMES = 20  # of a lottery
MOST_PRIZES = 4_000_000  # in the data of subjects who are fitted together


@dataclass(frozen=True, eq=False)
class Study:
    """The battery, and what of it a subject answers with each number of choices."""

    settings: PlanSettings
    analysis: WelfareSettings
    name: str
    whole: Design
    designs: dict[int, Design]
    notes: tuple[str, ...]

    @property
    def block(self) -> int:
        most = BLOCK if self.settings.parameters == 1 else SLOW_BLOCK
        return min(most, 100 * BLOCK // max(self.designs))

    def draw(
        self, choices: int, treated: bool, count: int, random: np.random.Generator
    ) -> tuple[LotteryChoices, dict[str, Floats]]:
        """Subjects' choices, and their true parameters and costs.

        Equal streams give the same people in either arm, with the same luck in each choice.
        """
        settings, design = self.settings, self.designs[choices]
        model, normal = self.analysis.choice_model(), random.standard_normal((5, count))
        population = {
            "gamma": settings.gamma
            + settings.gamma_sd * normal[0]
            + settings.gamma_effect * treated,
            "prelec_a": settings.prelec_a * np.exp(settings.prelec_sd * normal[1]),
            "prelec_b": settings.prelec_b * np.exp(settings.prelec_sd * normal[2]),
            "loss_aversion": settings.loss_aversion * np.exp(settings.loss_aversion_sd * normal[3]),
        }
        truth = {x.name: population[x.name].clip(x.low, x.high) for x in model.parameters}
        noise = settings.noise * np.exp(settings.noise_sd * normal[4])
        noise *= settings.noise_effect**treated
        mu = noise * self.mu_of_a_percent(model.point(design.battery, mu=1.0, **truth))
        point = model.point(design.battery, mu=mu, **truth)
        costs = find_stakes(model, design.battery, point, design.repeats).costs(
            self.analysis.rule()
        )
        made = design.choices(model, point, random.random((choices, count)).T)
        return made, truth | {"noise": noise} | _by_name(costs)

    def mu_of_a_percent(self, point: Floats) -> Floats:
        """Of the whole battery's average prize, so that fewer choices leave people as they are."""
        money = np.array(self.whole.average_prize / 100)
        return self.whole.mu_for(self.analysis.choice_model(), point, money)


def lay_out(settings: PlanSettings) -> Study:
    """Whatever is wrong with the battery is told before anything is simulated."""
    own, analysis = bool(settings.pairs), settings.analysis()
    source = typed(settings.pairs, "Your battery") if own else design_path(settings.battery)
    pairs = read_design(source, ("lotteries",))
    assert isinstance(pairs, LotteryChoices)
    if len(pairs.right) > MOST_CHOICES or pairs.prizes.shape[2] > MOST_OUTCOMES:
        raise DataError(
            f"Your battery has {len(pairs.right):,} pairs of up to {pairs.prizes.shape[2]} "
            f"outcomes. The limits are {MOST_CHOICES:,} pairs and {MOST_OUTCOMES} outcomes."
        )
    with naming_nobody():
        prepare(replace(pairs, right=np.zeros_like(pairs.right)), analysis)
    whole = Design(pairs.prizes, pairs.probabilities, analysis.wealth)
    _require_identified(analysis, whole)
    counts = _counts(settings, whole)
    settings.check_work(counts)
    designs = {count: whole.spread(count) for count in counts}
    if settings.hierarchical > (most := MOST_PRIZES // designs[counts[-1]].prizes.size):
        raise SettingsError(
            f"With {counts[-1]:,} choices from this battery, Subjects in the hierarchical fit "
            f"(hierarchical) must be at most {most:,}."
        )
    for count, design in designs.items():
        _require_identified(analysis, design, f"Choices a subject (choices) holds {count}. ")
    name = "Your battery" if own else BATTERIES[settings.battery]
    return Study(settings, analysis, name, whole, designs, pairs.notes * own)


def _counts(settings: PlanSettings, whole: Design) -> tuple[int, ...]:
    """The numbers of choices. One's own battery is always tried whole."""
    size, model = len(whole.pair), settings.analysis().choice_model()
    counts = {count or size for count in settings.choices} | ({size} if settings.pairs else set())
    if 0 in settings.choices:
        thirds = (count for count in (size // 3, 2 * size // 3) if count >= FEWEST_CHOICES)
        counts |= {count for count in thirds if identifies(model, whole.spread(count).battery)}
    if len(counts) > (most := MOST_SIZES["choices"]):
        raise SettingsError(
            f"Choices a subject (choices) must be at most {most} numbers, counting the {size} of "
            "the whole battery."
        )
    return tuple(sorted(counts))


def _require_identified(analysis: WelfareSettings, design: Design, opening: str = "") -> None:
    try:
        require_identified(analysis.choice_model(), [design.battery])
    except DataError as error:
        text = str(error).replace("Fix loss_aversion at 1", "Use the model RDU")
        raise DataError(opening + text) from None


def pairs_table(study: Study) -> Table:
    """Which pairs each number of choices stands for."""
    size = len(study.whole.pair)
    asked = {
        f"asked_{count}": np.bincount(spread_rows(size, count), minlength=size)
        for count in study.designs
    }
    columns = {"pair": Column("Pair"), "left": Column("Left"), "right": Column("Right")}
    columns |= {f"asked_{count}": Column(f"With {count} choices") for count in study.designs}

    def side(at: int) -> list[str]:
        return [
            " or ".join(f"{a:.10g} ({100 * p:.4g}%)" for a, p in zip(*each, strict=True) if p)
            for each in zip(
                study.whole.prizes[:, at], study.whole.probabilities[:, at], strict=True
            )
        ]

    frame = pd.DataFrame({"pair": np.arange(size) + 1, "left": side(0), "right": side(1), **asked})
    note = "The times that a subject answers each pair. Other pairs would give other results."
    return Table("pairs", "The pairs asked", frame, columns, (note,))


def tasks(study: Study) -> list[tuple[int, int, bool]]:
    """The first subject, the number of choices, and whether treated."""
    return [
        (first, choices, treated)
        for first in range(0, study.settings.pool_size, study.block)
        for choices in study.designs
        for treated in (False, True)[: 1 + study.settings.treated]
    ]


def fit_block(study: Study, task: tuple[int, int, bool], job: Job) -> pd.DataFrame:
    """A row a subject, with each quantity's estimate under its name, and `true_` before it."""
    first, choices, treated = task
    count, model = min(study.block, study.settings.pool_size - first), study.analysis.choice_model()
    made, truth = study.draw(choices, treated, count, job.random("pool", first))
    (group,), battery = group_subjects(made), study.designs[choices].battery
    fit = fit_group(model, group, battery, job)
    fitted = {name: fit.columns[name] for name in ("status", *truth) if name in fit.columns}
    with np.errstate(all="ignore"):
        fitted["noise"] = np.asarray(fit.columns["mu"]) / study.mu_of_a_percent(fit.point)
    costs = find_stakes(model, battery, fit.point, group.repeats).costs(study.analysis.rule())
    return _frame(choices, fitted | _by_name(costs), truth).assign(treated=treated)


def fit_together(study: Study, choices: int, job: Job) -> pd.DataFrame | str:
    """The same for one untreated study under the hierarchical estimator, or why that failed."""
    analysis, count = study.analysis, study.settings.hierarchical
    made, truth = study.draw(choices, False, count, job.random("hierarchical"))
    model, groups = analysis.choice_model(), group_subjects(made)
    try:
        found = fit_hierarchy(model, groups, analysis.rule(), task_job(job), analysis.wealth)
    except DataError as error:
        return str(error)
    # Its trait `noise` is on another scale.
    means = {name: found.posteriors[name].mean.ravel() for name in truth if name != "noise"}
    return _frame(choices, means, truth)


def _frame(choices: int, fitted: Mapping[str, Any], truth: dict[str, Floats]) -> pd.DataFrame:
    return pd.DataFrame({"choices": choices, **fitted, **{f"true_{x}": truth[x] for x in truth}})


def _by_name(costs: Costs) -> dict[str, Floats]:
    return {"ddor": costs.ddor, "awc": costs.awc[0], "rwc": costs.rwc[0]}
