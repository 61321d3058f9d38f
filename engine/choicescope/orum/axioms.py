"""Steps 3 and 4: each domain's axiom, applied to the choices at every quantile."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from choicescope.arrays import Bools, Floats, Ints
from choicescope.jobs import Job
from choicescope.orum import sareu, warp
from choicescope.orum.brackets import sareu_test
from choicescope.orum.crossings import warp_test
from choicescope.orum.domains import Altruism, Risk
from choicescope.orum.resampling import Verdict
from choicescope.orum.sample import Sample


@dataclass(frozen=True, eq=False)
class Quantiles:
    """A row for each distinct quantile above / below. It holds back to the row before."""

    above: Ints
    below: Ints
    cycles: Ints  # [quantile, place]: menus, padded with -1
    severity: Floats

    @property
    def values(self) -> Floats:
        return self.above / self.below

    @property
    def failed(self) -> Bools:
        return self.cycles[:, 0] >= 0

    @property
    def failed_share(self) -> float:
        return float(np.diff(self.values, prepend=0)[self.failed].sum())


class Axiom(ABC):
    """What makes one choice from each menu rationalizable."""

    name: ClassVar[str]

    @abstractmethod
    def choices(self, sample: Sample[Any], rows: Ints) -> Floats:
        """Those rows' choices, as the axiom reads them."""

    @abstractmethod
    def weights(self, domain: Any, choices: Floats) -> Floats:
        """[from, to]: the revealed-preference graph, with ∞ where there is no edge."""

    @abstractmethod
    def worst(self, domain: Any, choices: Floats) -> tuple[Ints, Floats]:
        """For each case of choices[case, menu], its worst cycle and that cycle's severity."""

    @abstractmethod
    def test(self, sample: Sample[Any], draws: int, job: Job) -> Verdict:
        """Whether the violations are more than sampling error."""

    @abstractmethod
    def wording(self, panel: bool) -> str:
        """The test's statistic and its draws, for a methods paragraph."""

    def quantiles(self, sample: Sample[Any]) -> tuple[Ints, Ints]:
        """Those at which some menu's choice is about to change."""
        return sample.all_quantiles()

    def cases_at_once(self, menus: int) -> int:
        """For `worst`, which needs a few numbers a menu for each."""
        return 50_000 // menus

    def check(self, sample: Sample[Any], job: Job) -> Quantiles:
        above, below = self.quantiles(sample)
        size = self.cases_at_once(len(sample.sizes))

        def worst(first: int) -> tuple[Ints, Floats]:
            rows = sample.quantile_rows(above[first : first + size], below[first : first + size])
            return self.worst(sample.domain, self.choices(sample, rows))

        found = job.map(worst, range(0, len(above), size), f"Checking {self.name} by quantile")
        cycles, severity = (np.concatenate(parts) for parts in zip(*found, strict=True))
        return Quantiles(above, below, cycles, severity)


@dataclass(frozen=True)
class Sareu(Axiom):
    name: ClassVar[str] = "SAREU"

    utility: str = "concave"

    def choices(self, sample: Sample[Risk], rows: Ints) -> Floats:
        """As recorded, since moving them onto the line would break ties between payouts."""
        return sample.chosen[rows]

    def weights(self, domain: Risk, choices: Floats) -> Floats:
        options = sareu.edge_options(choices, domain.costs, self.utility)
        weights: Floats = options.min(axis=(0, 1))
        return weights

    def worst(self, domain: Risk, choices: Floats) -> tuple[Ints, Floats]:
        return sareu.worst_cycles(choices, domain.costs, self.utility)

    def test(self, sample: Sample[Risk], draws: int, job: Job) -> Verdict:
        return sareu_test(sample, draws, job)

    def wording(self, panel: bool) -> str:
        return (
            "the most standard errors by which the deciles can move and still leave a violation "
            "for any concave utility, against samples from a population that only just obeys the "
            "axiom" + ", with the ranks of resampled subjects" * panel
        )


class Warp(Axiom):
    name: ClassVar[str] = "WARP"

    def choices(self, sample: Sample[Altruism], rows: Ints) -> Floats:
        """Moved onto the line, so that a rounded record does not look like waste."""
        return sample.domain.bundles(sample.menu[rows], sample.position[rows])

    def weights(self, domain: Altruism, choices: Floats) -> Floats:
        return -warp.savings(choices, domain.prices)

    def worst(self, domain: Altruism, choices: Floats) -> tuple[Ints, Floats]:
        return warp.worst_pairs(choices, domain.prices)

    def test(self, sample: Sample[Altruism], draws: int, job: Job) -> Verdict:
        return warp_test(sample, draws, job)

    def wording(self, panel: bool) -> str:
        draws = "flips of whole subjects' signs" if panel else "samples with equal shares"
        return (
            "the largest z by which two menus' shares of choices, up to the point where their "
            f"budgets meet, contradict the axiom, against {draws}"
        )
