"""The settings of the welfare analysis. The defaults are the paper's choices."""

from dataclasses import dataclass, fields

from numpy.typing import ArrayLike

from choicescope.estimation.bootstrap import RESAMPLING_LABELS
from choicescope.preferences.choosing import ModelSettings
from choicescope.settings import setting
from choicescope.welfare.costs import CostRule
from choicescope.welfare.intervals import INTERVAL_LABELS, IntervalPlan


@dataclass(frozen=True)
class WelfareSettings(ModelSettings):
    alphas: tuple[float, ...] = setting(
        (0.9, 0.95, 0.99),
        "Share of choices to rationalize",
        "Costs are reported at each of these levels of α.",
        within=(0, 1),
        exclusive=True,
    )
    bootstrap: int = setting(
        1000, "Bootstrap draws", "Refits of each subject; 0 skips intervals.", within=(0, 100_000)
    )
    currency: str = setting("", "Currency", "The prizes' unit, for labels only.")
    actual: bool = setting(
        False, "Cost the actual choices", "Not the choices that the fit expects.", rare=True
    )
    unbounded: bool = setting(
        False, "Unbounded AWC", "Report ε itself, not capped at each stake.", rare=True
    )
    step: float = setting(
        0.0,
        "Step of ε",
        "The paper raises ε in steps and interpolates. 0 is the exact limit.",
        within=(0, 1e12),
        rare=True,
    )
    steps: int = setting(
        100,
        "Steps in a budget",
        "For budgets with no column tokens: the splits that count as alternatives.",
        within=(1, 1000),
        kinds=("budgets",),
        rare=True,
    )
    interval: str = setting(
        "profile",
        "Kind of interval",
        "Plain percentiles cover less than they claim.",
        options=INTERVAL_LABELS,
        rare=True,
    )
    resampling: str = setting(
        "model", "Kind of bootstrap", "How a draw is made.", options=RESAMPLING_LABELS, rare=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "alphas", tuple(sorted(set(self.alphas))))

    @classmethod
    def taken_from(cls, other: object) -> "WelfareSettings":
        """With the settings that another analysis shares with this one, and no intervals."""
        names = {item.name for item in fields(cls)} & vars(other).keys()
        return cls(**{name: getattr(other, name) for name in names}, bootstrap=0)

    def rule(self, alphas: ArrayLike | None = None) -> CostRule:
        levels = self.alphas if alphas is None else alphas
        return CostRule(levels, self.actual, self.unbounded, self.step)

    def plan(self) -> IntervalPlan:
        return IntervalPlan(self.rule(), self.bootstrap, self.resampling, self.interval)

    @property
    def corrects_bias(self) -> bool:
        """A profile interval is moved toward more noise only where costs follow the fitted μ."""
        return self.choice_model().fixed_mu is None and not self.actual

    @property
    def main_alpha(self) -> float:
        """The level that findings lead with: the paper's 0.95, or the nearest to it."""
        return min(self.alphas, key=lambda alpha: abs(alpha - 0.95))

    def in_money(self, label: str) -> str:
        return f"{label} ({self.currency or 'currency units'})"
