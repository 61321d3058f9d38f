"""The settings of a comparison of models. The default set is that of the paper's Appendix A."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from choicescope.analyses.compare_models.nesting import nesting
from choicescope.analyses.declaration import as_in
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.errors import SettingsError
from choicescope.preferences.choosing import ModelSettings
from choicescope.preferences.noise import NOISES
from choicescope.preferences.utility import UTILITIES
from choicescope.preferences.weighting import WEIGHTINGS
from choicescope.settings import Settings, setting

MOST_MODELS = 16
CRITERIA = {"bic": "BIC", "aic": "AIC", "lr": "Likelihood ratio"}


def label(model: ModelSettings) -> str:
    """A model's name in a sentence, with what is not the default: 'RDU (probit, tremble)'."""
    usual = ModelSettings()
    families: dict[str, Mapping[str, tuple[str, object]]] = {
        "utility": UTILITIES,
        "weighting": WEIGHTINGS,
        "noise": NOISES,
    }
    parts = [
        f"{family[getattr(model, part)][0]} {part}"
        for part, family in families.items()
        if getattr(model, part) != getattr(usual, part)
    ]
    parts += [model.link] * (model.link != usual.link) + ["tremble"] * model.tremble
    parts += [f"{name} = {low:g}" for name, (low, _) in model.printed("fix").items()]
    parts += [f"{name} from {a:g} to {b:g}" for name, (a, b) in model.printed("ranges").items()]
    return model.model.upper() + f" ({', '.join(parts)})" * bool(parts)


@dataclass(frozen=True)
class ComparisonSettings(Settings):
    models: str = setting(
        "eut, rdu, expo-power, contextual",
        "Models",
        "Each in words, such as rdu tk contextual tremble. The first is the baseline.",
    )
    classify: str = setting(
        "bic",
        "Classify subjects by",
        "The likelihood ratio needs the baseline to be nested in every other model.",
        options=CRITERIA,
    )
    level: float = setting(
        0.05,
        "Level of the test",
        "For each subject, shared among the models tested.",
        within=(0, 0.5),
        exclusive=True,
        when=("classify", ("lr",)),
    )
    alphas: tuple[float, ...] = as_in(WelfareSettings, "alphas")
    currency: str = as_in(WelfareSettings, "currency")
    wealth: float = as_in(WelfareSettings, "wealth")
    gamma_range: tuple[float, float] = as_in(WelfareSettings, "gamma_range", when=None)
    actual: bool = as_in(WelfareSettings, "actual")
    unbounded: bool = as_in(WelfareSettings, "unbounded")
    step: float = as_in(WelfareSettings, "step")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "alphas", self.shared().alphas)
        (first, base), *others = self.each().items()
        for name, other in others if self.classify == "lr" else ():
            if isinstance(why := nesting(base, other), str):
                raise SettingsError(
                    f"A likelihood-ratio test needs the baseline, {first}, to be nested in {name}, "
                    f"but {why}. Classify by bic or aic, or change Models (models)."
                )

    def shared(self) -> WelfareSettings:
        return WelfareSettings.taken_from(self)

    def each(self) -> dict[str, WelfareSettings]:
        """The welfare analysis of each model, by the words that name it."""
        text = re.sub(r"\s*(=|\.\.)\s*", r"\1", self.models.lower())
        names = [" ".join(piece.split()) for piece in re.split(r"[,;]", text) if piece.strip()]
        if not 2 <= len(names) <= MOST_MODELS:
            raise SettingsError(
                f"Models (models) must name from 2 to {MOST_MODELS} models, with commas between "
                "them, such as: eut, rdu tk, rdu contextual."
            )
        found: dict[str, WelfareSettings] = {}
        for name in names:
            try:
                settings = self._named(name.split())
            except SettingsError as error:
                raise SettingsError(f"Models (models) holds {name!r}. {error}") from None
            for earlier, other in found.items():
                if other == settings:
                    raise SettingsError(
                        f"Models (models) has one model twice: {earlier} and {name}."
                    )
            found[name] = settings
        return found

    def _named(self, words: list[str]) -> WelfareSettings:
        """A word such as gamma=0 fixes a parameter, and tremble=0..0.3 gives a range."""
        named = self.shared().named(" ".join(word for word in words if "=" not in word))
        return replace(
            named,
            fix=" ".join(word for word in words if "=" in word and ".." not in word),
            ranges=" ".join(word for word in words if "=" in word and ".." in word),
        )
