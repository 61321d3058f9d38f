"""The measures of all subjects and of their random choosers, as frames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.subject_rows import with_covariates
from choicescope.arrays import Floats, Ints
from choicescope.consistency.measures import MEASURES, Measured, has_sareu
from choicescope.consistency.subjects import choice_counts
from choicescope.data.budgets import BudgetChoices
from choicescope.orum.domains import TIE

CCEI_EDGES = np.linspace(0, 1, 51)
COUNTS = [*MEASURES[:3], "houtman_maks", "houtman_maks_low", "houtman_maks_high"]


@dataclass(frozen=True, eq=False)
class Sample:
    """`people` and `random` have a row a chooser, indexed by the subject's place."""

    people: pd.DataFrame
    random: pd.DataFrame
    design: pd.Series  # a number shared by subjects who faced the same budgets
    risk: bool

    @property
    def groups(self) -> dict[str, pd.DataFrame]:
        return {"subjects": self.people} | ({"random": self.random} if len(self.random) else {})

    @property
    def axioms(self) -> dict[str, str]:
        """Each axiom, and the measure that is 0 where it holds."""
        counted = {name: f"{name.lower()}_violations" for name in ("WARP", "SARP", "GARP")}
        return counted | ({"SAREU": "e"} if self.risk else {})


def collect(choices: BudgetChoices, measured: dict[int, Measured]) -> Sample:
    counts = choice_counts(choices)

    def frame(parts: list[Floats]) -> pd.DataFrame:
        places = np.repeat(list(measured), [len(part) for part in parts])
        found = pd.DataFrame(np.vstack(parts), index=places, columns=list(MEASURES))
        return found.assign(choices=counts[places])

    designs = pd.Series({place: one.design for place, one in measured.items()})
    return Sample(
        frame([one.values[None] for one in measured.values()]),
        frame([one.random for one in measured.values()]),
        pd.Series(designs.factorize()[0], index=designs.index),
        has_sareu(choices),
    )


def unsettled(choosers: pd.DataFrame) -> pd.Series:
    return choosers["houtman_maks_low"] < choosers["houtman_maks_high"]


def weighted(values: pd.Series) -> tuple[Floats, Floats]:
    """The measured values, rising, with weights by which each subject's budgets count equally."""
    values = values.dropna().sort_values(kind="stable")
    places = values.index.to_numpy()
    draws = np.bincount(places)
    return values.to_numpy(dtype=float), 1 / (draws[places] * np.count_nonzero(draws))


def mean(values: pd.Series) -> float:
    return float(values.groupby(level=0).mean().mean())


def passing(values: pd.Series) -> float:
    return mean(values.dropna() == 0)


def subject_frame(choices: BudgetChoices, sample: Sample) -> pd.DataFrame:
    """A row a subject. Those who made no choice have empty cells."""
    people = sample.people
    found = people[list(MEASURES[:-1])].copy()
    found.insert(4, "houtman_maks", people["houtman_maks_low"].mask(unsettled(people)))
    if sample.risk:
        found = found.assign(sareu=(people["e"] == 0).astype("boolean"), e=people["e"])
    if len(sample.random):
        found = found.join(_benchmarks(sample))
    frame = found.reindex(range(len(choices.subjects))).astype(dict.fromkeys(COUNTS, "Int64"))
    if choices.goods == 2:
        frame = frame.drop(columns=COUNTS[-2:])
    for name in ("ccei", "garp_violations"):
        frame.insert(0, name, frame.pop(name))
    frame.insert(0, "choices", choice_counts(choices))
    frame.insert(0, "subject", choices.subjects)
    frame["missing"] = np.bincount(choices.subject[~choices.answered], minlength=len(frame))
    return with_covariates(frame, choices.covariates)


def _benchmarks(sample: Sample) -> pd.DataFrame:
    """Subjects with the same budgets share their random choosers."""
    random, design = sample.random, sample.design.to_numpy()
    pool = sample.design.loc[random.index].to_numpy()
    columns = {
        "power": random["garp_violations"] > 0,
        "random_ccei": random["ccei"],
        "random_houtman_maks": random["houtman_maks_low"],
        **({"random_e": random["e"]} if sample.risk else {}),
    }
    means = pd.DataFrame({name: values.groupby(pool).mean() for name, values in columns.items()})
    means.loc[unsettled(random).groupby(pool).any(), "random_houtman_maks"] = np.nan
    drawn = random["ccei"].to_numpy()
    pools = np.split(drawn[np.lexsort([drawn, pool])], np.bincount(pool).cumsum())
    p_values = [
        (1 + len(pools[at]) - np.searchsorted(pools[at], ccei - TIE)) / (1 + len(pools[at]))
        for at, ccei in zip(design, sample.people["ccei"], strict=True)
    ]
    return means.iloc[design].set_axis(sample.people.index).assign(ccei_p_value=p_values)


def view_arrays(
    choices: BudgetChoices, measured: dict[int, Measured], sample: Sample
) -> dict[str, Ints]:
    """For each row, its place from 1 in each witness, or 0; and each design's random CCEIs."""
    arrays: dict[str, Ints] = {}
    for name in ("cycle", "sareu_cycle", "removed"):
        arrays[name] = np.zeros(len(choices.subject), dtype=np.int32)
        for one in measured.values():
            rows = getattr(one, name)
            arrays[name][rows] = np.arange(len(rows)) + 1
    design = sample.design.reindex(range(len(choices.subjects)), fill_value=-1).to_numpy()
    counts = np.histogram2d(
        design[sample.random.index],
        sample.random["ccei"].to_numpy(),
        [np.arange(design.max() + 2, dtype=float), CCEI_EDGES],
    )[0]
    return arrays | {"design": design, "random_ccei_counts": counts.astype(np.int32)}
