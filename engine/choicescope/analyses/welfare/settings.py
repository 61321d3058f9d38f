"""The settings of the welfare analysis. The defaults are the paper's choices."""

from dataclasses import dataclass

from choicescope.estimation.bootstrap import RESAMPLING_LABELS
from choicescope.preferences.model import MODEL_LABELS, Model, named_model
from choicescope.settings import Settings, setting

RDU = ("model", ("rdu",))


@dataclass(frozen=True)
class WelfareSettings(Settings):
    model: str = setting(
        "eut",
        "Model",
        "CRRA utility with logit noise. RDU adds Prelec's probability weighting.",
        options=MODEL_LABELS,
    )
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
    wealth: float = setting(
        0.0,
        "Background wealth",
        "Added to every prize, and taken off the certainty equivalent again.",
        within=(0, 1e12),
        rare=True,
    )
    resampling: str = setting(
        "model", "Kind of bootstrap", "How a draw is made.", options=RESAMPLING_LABELS, rare=True
    )
    gamma_range: tuple[float, float] = setting(
        (-5.0, 5.0), "Range of γ", "Where risk aversion is sought.", within=(-20, 20), rare=True
    )
    prelec_a_range: tuple[float, float] = setting(
        (0.1, 10.0), "Range of Prelec a", "Curvature.", within=(0.01, 20), when=RDU, rare=True
    )
    prelec_b_range: tuple[float, float] = setting(
        (0.1, 10.0), "Range of Prelec b", "Elevation.", within=(0.01, 20), when=RDU, rare=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "alphas", tuple(sorted(set(self.alphas))))

    def choice_model(self) -> Model:
        return named_model(
            self.model,
            gamma=self.gamma_range,
            prelec_a=self.prelec_a_range,
            prelec_b=self.prelec_b_range,
        )

    @property
    def main_alpha(self) -> float:
        """The level that findings lead with: the paper's 0.95, or the nearest to it."""
        return min(self.alphas, key=lambda alpha: abs(alpha - 0.95))

    def in_money(self, label: str) -> str:
        return f"{label} ({self.currency or 'units of the prizes'})"
