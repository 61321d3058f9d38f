"""The settings of hierarchical estimation. The default model is the welfare paper's."""

from dataclasses import dataclass

from choicescope.analyses.declaration import as_in
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.errors import SettingsError
from choicescope.estimation.shapes import SHAPES
from choicescope.preferences.choosing import ModelSettings
from choicescope.settings import setting


@dataclass(frozen=True)
class HierarchicalSettings(ModelSettings):
    alphas: tuple[float, ...] = as_in(WelfareSettings, "alphas")
    currency: str = as_in(WelfareSettings, "currency")
    folds: int = setting(
        0,
        "Folds for prediction",
        "Compare with the per-subject fit on held-out choices. 5 is usual; 0 skips it.",
        within=(0, 20),
    )
    unbounded: bool = as_in(WelfareSettings, "unbounded")
    step: float = as_in(WelfareSettings, "step")
    population: str = setting(
        "auto",
        "Shape of the population",
        "Student's t allows for a few subjects far from the rest.",
        options={"auto": "normal, unless t fits better"} | {x: SHAPES[x].label for x in SHAPES},
        rare=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "alphas", self.welfare().alphas)
        if self.folds == 1:
            raise SettingsError(
                "Folds for prediction (folds) must be 0, or at least 2: one fold would hold out "
                "every choice."
            )

    def welfare(self) -> WelfareSettings:
        """The same model and costs, for each subject alone."""
        return WelfareSettings.taken_from(self)
