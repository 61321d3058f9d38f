"""Choosing a model by name: the settings that every analysis of a choice model shares."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from choicescope.errors import SettingsError
from choicescope.preferences.model import Model
from choicescope.preferences.noise import NOISES, probit
from choicescope.preferences.parameters import printed_names
from choicescope.preferences.utility import UTILITIES, LossAverse
from choicescope.preferences.weighting import WEIGHTINGS
from choicescope.settings import Settings, setting
from choicescope.wording import listed

MODELS = {
    "eut": "Expected utility (EUT)",
    "rdu": "Rank-dependent utility (RDU)",
    "cpt": "Prospect theory (CPT)",
}
LINKS = {"logit": None, "probit": probit}
PARTS: dict[str, Collection[str]] = {
    "model": MODELS,
    "utility": UTILITIES,
    "weighting": WEIGHTINGS,
    "noise": NOISES,
    "link": LINKS,
}

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"


def _options(labels: dict[str, str]) -> dict[str, str]:
    return {
        key: "None" if text == "no" else text[0].upper() + text[1:] for key, text in labels.items()
    }


@dataclass(frozen=True)
class ModelSettings(Settings):
    """The defaults are the welfare paper's model."""

    model: str = setting(
        "eut", "Model", "RDU adds probability weighting, and CPT also losses.", options=MODELS
    )
    utility: str = setting(
        "crra",
        "Utility",
        "Expo-power contains the other two, and is often weakly identified.",
        options=_options({key: label for key, (label, _) in UTILITIES.items()}),
    )
    weighting: str = setting(
        "prelec2",
        "Probability weighting",
        "Of the chance of a prize or better.",
        options=_options({key: label for key, (label, _) in WEIGHTINGS.items()}),
        when=("model", ("rdu", "cpt")),
    )
    noise: str = setting(
        "fechner",
        "Noise",
        "On utilities, on money, on utilities within each pair's range, or on their ratio.",
        options=_options({key: label for key, (label, _) in NOISES.items()}),
    )
    link: str = setting(
        "logit",
        "Link",
        "The noise's distribution.",
        options={k: k.title() for k in LINKS},
        rare=True,
    )
    tremble: bool = setting(False, "Tremble", "Some choices are coin flips.", rare=True)
    wealth: float = setting(
        0.0,
        "Background wealth",
        "Added to every prize, and taken off the certainty equivalent again.",
        within=(0, 1e12),
        rare=True,
    )
    fix: str = setting("", "Fixed parameters", "Such as gamma=0.5, prelec_b=1.", rare=True)
    gamma_range: tuple[float, float] = setting(
        (-5.0, 5.0),
        "Range of γ",
        "Where risk aversion is sought.",
        within=(-20, 20),
        when=("utility", ("crra",)),
        rare=True,
    )
    ranges: str = setting("", "Other ranges", "Such as prelec_a=0.2..5, tremble=0..0.3.", rare=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.choice_model()

    def named(self, words: str) -> Self:
        """These settings with the model that the words name, such as 'rdu tk contextual'."""
        known = {word: name for name, table in PARTS.items() for word in table}
        chosen: dict[str, str | bool] = {name: next(iter(table)) for name, table in PARTS.items()}
        chosen["tremble"], seen = False, set()
        for word in words.lower().split():
            name = "tremble" if word == "tremble" else known.get(word)
            if name is None or name in seen:
                raise SettingsError(
                    f"The model {words.strip()!r} cannot have the word {word!r}. Use at most one "
                    f"from each of: {'; '.join(map(', '.join, PARTS.values()))}; tremble."
                )
            seen.add(name)
            chosen[name] = name == "tremble" or word
        if "weighting" in seen and "model" not in seen:
            chosen["model"] = "rdu"
        elif "weighting" in seen and chosen["model"] == "eut":
            raise SettingsError(f"The model {words.strip()!r} is EUT, which has no weighting.")
        return replace(self, **chosen)  # type: ignore[arg-type]

    def describe_model(self) -> str:
        parts = [f"{UTILITIES[self.utility][0]} utility"]
        if self.model != "eut":
            parts.append(f"{WEIGHTINGS[self.weighting][0]} weighting")
        parts.append(f"{self.link} {NOISES[self.noise][0]} noise")
        parts += ["a tremble"] * self.tremble
        parts += [f"{name} fixed at {low:g}" for name, (low, _) in self.printed("fix").items()]
        return f"{MODELS[self.model]} with {listed(parts, most=20)}"

    def printed(self, name: str) -> dict[str, tuple[float, float]]:
        """What the setting `fix` or `ranges` holds, by the parameters' names in print."""
        names = printed_names(self.choice_model().parameters)
        return {names[key]: ends for key, ends in self._read(name).items()}

    def choice_model(self) -> Model:
        """The model, or a `SettingsError` that says why these settings have no meaning."""
        if self.model == "cpt" and self.noise == "luce":
            raise SettingsError("Luce's ratio needs positive utilities, and losses have none.")
        if self.model == "cpt" and self.wealth:
            raise SettingsError(
                "Prospect theory measures gains and losses from 0: it takes no background wealth."
            )
        utility = UTILITIES[self.utility][1]
        model = Model(
            LossAverse(utility) if self.model == "cpt" else utility,
            WEIGHTINGS["none" if self.model == "eut" else self.weighting][1],
            NOISES[self.noise][1],
            LINKS[self.link],
            self.tremble,
        )
        ranges, fixed = self._read("ranges"), self._read("fix")
        allowed = {item.name: item.allowed for item in model.parameters}
        for name, (low, high) in ranges.items():
            if name in ("gamma", "mu") or low >= high:
                raise SettingsError(
                    f"Other ranges (ranges) cannot hold {name}={low:g}..{high:g}. Put the lower "
                    "end first; gamma has a setting of its own, and mu has no range."
                )
        ranges = ({"gamma": self.gamma_range} if "gamma" in allowed else {}) | ranges | fixed
        # A fixed value is in the data's money, where no size is unusual.
        allowed |= {
            item.name: (-1e6, 1e6)
            for item in model.parameters
            if item.per_money and item.name in fixed
        }
        allowed["mu"] = (1e-100, 1e100)
        for name, (low, high) in ranges.items():
            if name not in allowed:
                raise SettingsError(
                    f"This model has no parameter {name}. It has {listed(list(allowed), most=20)}."
                )
            if not allowed[name][0] <= low <= high <= allowed[name][1]:
                raise SettingsError(
                    f"{name} must lie from {allowed[name][0]:g} to {allowed[name][1]:g}."
                )
        first = model.parameters[0].name
        if first in ranges and ranges[first][0] >= model.ceiling:
            raise SettingsError(
                f"This model needs a utility that rises from u(0) = 0, so {first} must be below 1."
            )
        return replace(model, ranges=ranges)

    def _read(self, name: str) -> dict[str, tuple[float, float]]:
        if not (text := getattr(self, name).lower()):
            return {}
        value = rf"({_NUMBER})" + (rf"\s*\.\.\s*({_NUMBER})" if name == "ranges" else "()")
        entry = rf"\s*([a-z_]+)\s*=\s*{value}\s*(?:[,;]|\s|$)"
        found = re.findall(entry, text)
        ranges = {key: (float(low), float(high or low)) for key, low, high in found}
        if re.sub(entry, "", text).strip() or len(ranges) < len(found):
            item = next(item for item in self.declared() if item.name == name)
            raise SettingsError(f"{item.label} ({name}) cannot be read from {text!r}. {item.help}")
        return ranges
