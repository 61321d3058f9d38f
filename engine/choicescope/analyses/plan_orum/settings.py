"""The settings of a plan for a study of ordered types."""

from dataclasses import dataclass

from choicescope.analyses.declaration import as_in
from choicescope.analyses.orum.settings import OrumSettings
from choicescope.analyses.plan.designs import design_text
from choicescope.analyses.plan.power import PowerSettings
from choicescope.analyses.simulate_budgets import BudgetSimulationSettings
from choicescope.analyses.simulate_menus import DESIGN_TITLES
from choicescope.orum.steps import MOST_MENUS
from choicescope.settings import Settings, setting

DESIGNS = {
    "risk": "The ORUM paper's risk menus",
    "altruism": "The ORUM paper's altruism menus",
    **DESIGN_TITLES,
}
DEPARTURES = {
    "shift": "Types differ between menus",
    "mixture": "Two groups of types",
    "gaussian": "Gaussian types",
    "trembles": "Some choices are random",
    "weighting": "Probabilities are weighted",
    "none": "None: size only",
}


@dataclass(frozen=True)
class _Own(Settings):
    menus: str = setting(
        "",
        "Your own menus",
        "A row a menu, under names such as price1, price2, prob1, or low, high. Any tidy layout "
        "serves, with or without choices.",
        table=design_text,
    )
    design: str = setting("risk", "Or ready menus", options=DESIGNS, when=("menus", ("",)))
    subjects: tuple[int, ...] = setting(
        (30, 60, 120),
        "Subjects",
        "The sizes to try. A treatment goes to half of them.",
        within=(10, 5000),
    )
    choices: tuple[int, ...] = setting(
        (0,),
        "Menus to use",
        "The numbers to try, taken evenly. 0 is all of them.",
        within=(0, MOST_MENUS),
    )
    departure: str = setting(
        "shift", "Departure from the model", "What the tests should find.", options=DEPARTURES
    )
    shift: float = setting(
        0.1,
        "Shift of types",
        "Added in every other menu.",
        within=(-1e6, 1e6),
        when=("departure", ("shift",)),
    )
    gap: float = setting(
        1.0,
        "Gap between the groups",
        "Each is half the subjects, and has the scale σ.",
        within=(0, 1e6),
        when=("departure", ("mixture",)),
    )
    trembles: float = setting(
        0.05, "Share of random choices", within=(0, 1), when=("departure", ("trembles",))
    )
    prelec_a: float = setting(
        0.9,
        "Prelec a",
        "For risk budgets. Below 1 is an inverse S.",
        within=(0.1, 1),
        when=("departure", ("weighting",)),
    )
    effect: float = setting(0.25, "Treatment's effect on τ", "0 is none.", within=(-1e6, 1e6))
    tau: float = setting(
        0.6, "Median type τ", "Types, such as risk aversion, are logistic.", within=(-1e6, 1e6)
    )
    sigma: float = setting(
        0.3, "Scale σ", "Their standard deviation is 1.81 σ.", within=(0, 1e6), exclusive=True
    )
    panel: bool = setting(
        True, "Panel", "Everyone faces every menu. If not, each menu has its own subjects."
    )
    correlation: float = as_in(BudgetSimulationSettings, "correlation")
    tokens: int = setting(
        0,
        "Tokens",
        "The steps in a budget or interval that states none. 0 allows any choice.",
        within=(0, 1_000_000),
    )
    replications: int = setting(
        60,
        "Simulated studies",
        "For each point of a curve. Four times as many halve the error.",
        within=(2, 10_000),
    )
    alpha: float = as_in(
        BudgetSimulationSettings, "alpha", help="For altruism.", when=None, rare=True
    )
    wealth: float = as_in(OrumSettings, "wealth", kinds=())


@dataclass(frozen=True)
class OrumPlanSettings(PowerSettings, _Own):
    pass
