"""A model of risky choice, worded for a methods paragraph."""

from choicescope.analyses import references as works
from choicescope.analyses.paragraph import Paragraph, all_of, exact
from choicescope.preferences.choosing import ModelSettings
from choicescope.preferences.noise import NOISES
from choicescope.preferences.utility import UTILITIES
from choicescope.preferences.weighting import WEIGHTINGS
from choicescope.results.methods import Methods

# A family that is not here is described with no citation.
SOURCES = {
    "rdu": works.QUIGGIN_1982,
    "cpt": works.TVERSKY_KAHNEMAN_1992,
    "expo-power": works.SAHA_1993,
    "prelec2": works.PRELEC_1998,
    "prelec1": works.PRELEC_1998,
    "tk": works.TVERSKY_KAHNEMAN_1992,
    "fechner": works.HEY_ORME_1994,
    "contextual": works.WILCOX_2011,
    "luce": works.LUCE_1959,
}
THEORIES = {
    "eut": "expected utility",
    "rdu": "rank-dependent utility",
    "cpt": "cumulative prospect theory",
}
INDICES = {
    "fechner": "utility",
    "ce": "certainty equivalent",
    "contextual": "utility, as a share of the utility range of the prizes on offer",
    "luce": "the logarithm of utility",
}
ABSENT = {"tremble": "There is no tremble.", "fixed": "No parameter is fixed."}


def model_methods(settings: ModelSettings, *, menus: bool = False, ranges: bool = True) -> Methods:
    """Whole sentences on preferences, noise and fixed parameters, which say nothing of fitting.

    `menus` is for choices among many alternatives. `ranges` adds where the free parameters lie.
    """
    text = Paragraph()
    text.say(*_sentences(settings, menus, ranges).values())
    return text.so_far()


def model_changes(name: str, settings: ModelSettings, base: ModelSettings) -> Methods:
    """How a model differs from one that has just been described."""
    own, known = _sentences(settings), _sentences(base)
    said = [part for topic, part in own.items() if part != known.get(topic)]
    text = Paragraph()
    text.say(f"The model {name} differs from the baseline as follows.", *said)
    text.say(*(ABSENT[topic] for topic in ABSENT if topic in known and topic not in own))
    return text.so_far()


def _sentences(
    settings: ModelSettings, menus: bool = False, ranges: bool = True
) -> dict[str, Methods]:
    """By topic, each with the works that it cites."""
    said: dict[str, Methods] = {}
    text = Paragraph()

    def say(topic: str, sentence: str) -> None:
        nonlocal text
        text.say(sentence)
        said[topic], text = text.so_far(), Paragraph()

    def sourced(key: str, words: str) -> str:
        if (named := (UTILITIES | WEIGHTINGS).get(key)) and named[1].formula:
            words += f", {named[1].formula}"
        return f"{words} {text.cite(SOURCES[key])}" if key in SOURCES else words

    forms = sourced(settings.utility, f"{UTILITIES[settings.utility][0]} utility")
    if settings.model != "eut":
        weighting = f"{WEIGHTINGS[settings.weighting][0]} probability weighting"
        forms += f", and {sourced(settings.weighting, weighting)}"
    theory = sourced(settings.model, THEORIES[settings.model])
    say("preferences", f"Preferences follow {theory} with {forms}.")
    if settings.model == "cpt":
        say(
            "losses",
            "The reference point is zero, gains and losses share their curvature and weighting, "
            "and the utility of a loss is multiplied by λ.",
        )
    model = settings.choice_model()
    if settings.wealth and model.utility.shift_free and not model.noise.needs_positive:
        say(
            "wealth", "Background wealth changes no preference under this utility, and is left out."
        )
    elif settings.wealth:
        say("wealth", f"Background wealth of {exact(settings.wealth)} is added to every prize.")

    noise = sourced(settings.noise, f"{NOISES[settings.noise][0]} noise")
    rule = "a multinomial logit in" if menus else f"a {settings.link} in the difference in"
    index = INDICES.get(settings.noise, "value")
    say("noise", f"Choices have {noise}: they follow {rule} {index}, with scale μ.")
    if settings.tremble:
        source = text.cite(works.HARLESS_CAMERER_1994)
        say("tremble", f"With probability ω a choice is instead made at random {source}.")

    fixed = [f"{item.symbol} = {exact(item.low)}" for item in model.parameters if not item.free]
    if model.fixed_mu is not None:
        fixed.append(f"μ = {exact(model.fixed_mu)}")
    if fixed:
        say("fixed", f"We fixed {all_of(fixed)}.")
    bounds = [
        f"{item.symbol} to [{exact(item.low)}, {exact(item.high)}]"
        + " (for money in units of the largest prize)" * item.per_money
        for item in model.parameters
        if item.free
    ]
    if bounds and ranges:
        say("ranges", f"We restricted {all_of(bounds)}.")
    return said
