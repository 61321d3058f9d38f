"""The settings of a pooled estimation: its own, then those of the choice model."""

import re
from dataclasses import dataclass, field, fields, replace

from choicescope.analyses.pooled.restrictions import read_restrictions
from choicescope.errors import SettingsError
from choicescope.preferences.choosing import PARTS, ModelSettings
from choicescope.settings import Settings, setting

MOST_MODELS = 8
SCALES = {"logs": "Logs, such as ln μ", "levels": "Levels, such as μ"}
INFERENCE = {"corrected": "Corrected for few clusters", "stata": "As Stata: z and χ²"}
_SHARED = {item.name: item.metadata for item in fields(ModelSettings)}


@dataclass(frozen=True)
class _Own(Settings):
    covariates: str = setting(
        "",
        "Covariates",
        "Columns of your data. “female, age” go on every parameter, and “gamma: female*age; "
        "mu: treatment” on those named. A | between two sets fits each.",
    )
    categories: str = setting(
        "",
        "Categories and their bases",
        "Such as region=Zealand, county. A column of numbers named here is a set of codes.",
        rare=True,
    )
    cluster: str = setting("subject", "Cluster errors by", "Or a column such as session.")
    models: str = setting(
        "",
        "Models side by side",
        "Commas part them: eut, rdu, rdu tk contextual. What the words leave out is as set below.",
    )
    tests: str = setting(
        "",
        "Restrictions to test",
        "Such as gamma = 0.5; gamma[female] = 0, mu[female] = 0. A semicolon starts another test.",
    )
    baseline: bool = setting(
        True, "Also fit without covariates", "In a column of its own.", rare=True
    )
    scale: str = setting(
        "logs",
        "Equations of positive parameters",
        "What is linear in the covariates, for μ, weighting, loss aversion and the tremble.",
        options=SCALES,
        rare=True,
    )
    inference: str = setting(
        "corrected",
        "Tests and intervals",
        "Standard errors are Stata's either way. Its tests reject too often with few clusters.",
        options=INFERENCE,
        rare=True,
    )


@dataclass(frozen=True)
class PooledSettings(ModelSettings, _Own):
    model: str = field(
        default=ModelSettings.model,
        metadata={**_SHARED["model"], "label": "Model, unless named above"},
    )
    # Always on show, since a model named under `models` takes it whatever `model` is.
    weighting: str = field(
        default=ModelSettings.weighting,
        metadata={
            **_SHARED["weighting"],
            "when": None,
            "label": "Default weighting of RDU and CPT",
            "help": "Of probabilities. EUT has none.",
        },
    )

    def __post_init__(self) -> None:
        Settings.__post_init__(self)  # each model checks itself
        self.each()
        read_restrictions(self.tests)

    @property
    def corrected(self) -> bool:
        return self.inference == "corrected"

    def each(self) -> dict[str, ModelSettings]:
        """Every choice model, by the words that name it."""
        shared = {item.name: getattr(self, item.name) for item in fields(ModelSettings)}
        text = re.sub(r"\s*(=|\.\.)\s*", r"\1", self.models.lower())
        names = [" ".join(piece.split()) for piece in re.split(r"[,;]", text) if piece.strip()]
        if not names:
            return {self.model: ModelSettings(**shared)}
        if len(names) > MOST_MODELS:
            raise SettingsError(f"Models side by side (models) takes at most {MOST_MODELS}.")
        plain = ModelSettings(**{key: shared[key] for key in (*PARTS, "tremble", "gamma_range")})
        entries = {key: _entries(shared[key]) for key in ("fix", "ranges")}
        unused = {name for own in entries.values() for name in own}
        found: dict[str, ModelSettings] = {}
        for name in names:
            try:
                one = _named(replace(plain, wealth=self.wealth), name.split(), entries)
            except SettingsError as error:
                raise SettingsError(
                    f"Models side by side (models) holds {name!r}. {error}"
                ) from None
            if one in found.values():
                raise SettingsError(f"Models side by side (models) has the model {name} twice.")
            unused -= parameter_names(one)
            found[name] = one
        if unused:
            raise SettingsError(f"None of the models has a parameter {min(unused)}.")
        return found


def parameter_names(settings: ModelSettings) -> set[str]:
    return {"mu", *(item.name for item in settings.choice_model().parameters)}


def _entries(text: str) -> dict[str, str]:
    """Such as {'gamma': 'gamma=0.5'}. The model that takes an entry checks it."""
    words = re.findall(r"[^\s,;]+", re.sub(r"\s*(=|\.\.)\s*", r"\1", text.lower()))
    return {word.partition("=")[0]: word for word in words}


def _named(
    base: ModelSettings, words: list[str], entries: dict[str, dict[str, str]]
) -> ModelSettings:
    """A word such as gamma=0 fixes a parameter, and tremble=0..0.3 gives a range."""
    parts = [word for word in words if "=" not in word]
    said = base.named(" ".join(parts))
    kept = {key: getattr(base, key) for key, known in PARTS.items() if not set(parts) & set(known)}
    if "weighting" not in kept and base.model == "eut":
        kept.pop("model", None)  # a weighting function alone means RDU
    named = replace(said, **kept, tremble=said.tremble or base.tremble)
    own, has = _entries(" ".join(set(words) - set(parts))), parameter_names(named)
    texts = {
        key: [word for name, word in given.items() if name in has and name not in own]
        + sorted(word for word in own.values() if (".." in word) == (key == "ranges"))
        for key, given in entries.items()
    }
    return replace(named, fix=" ".join(texts["fix"]), ranges=" ".join(texts["ranges"]))
