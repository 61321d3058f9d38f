"""The settings of the ORUM analysis."""

from dataclasses import dataclass

from choicescope.orum.applications import APPLICATIONS
from choicescope.settings import Settings, setting


@dataclass(frozen=True)
class OrumSettings(Settings):
    domain: str = setting(
        "auto",
        "Domain",
        "Budgets with the column prob1 are taken as risk, and others as altruism.",
        options={"auto": "From the data"} | {key: x.label for key, x in APPLICATIONS.items()},
    )
    draws: int = setting(
        999, "Draws for p-values", "For each test. 0 skips the p-values.", within=(0, 1_000_000)
    )
    trembles: bool = setting(
        True, "Allow trembles", "With tokens or discrete menus, some choices may be random."
    )
    distribution: str = setting(
        "logistic",
        "Distribution of types",
        "The Gaussian's σ is its standard deviation.",
        options={"logistic": "Logistic", "gaussian": "Gaussian"},
    )
    components: int = setting(
        1, "Most components", "Above 1, mixtures are fitted too, and BIC picks one.", within=(1, 8)
    )
    covariates: str = setting("", "Covariates in τ", "Column names, such as female, treatment.")
    sigma_covariates: str = setting("", "Covariates in σ", "They act on its log.")
    tremble_covariates: str = setting(
        "", "Covariates in trembles", "They act on the log-odds of a tremble.", rare=True
    )
    categories: str = setting(
        "",
        "Categories and their bases",
        "Such as region=Zealand, county. A column of numbers named here is a set of codes.",
        rare=True,
    )
    wealth: float = setting(
        0.0,
        "Background wealth",
        "For lotteries: added to every prize.",
        within=(0, 1e15),
        kinds=("lotteries", "discrete"),
        rare=True,
    )
    lists: str = setting(
        "whole",
        "Price lists",
        "Whether a type is drawn for a whole list, or anew for each of its rows.",
        options={"whole": "One switch, one observation", "rows": "Row by row"},
        kinds=("lotteries",),
        rare=True,
    )
    level: float = setting(
        0.05,
        "Significance level",
        "A model is rejected at a p-value this small or smaller.",
        within=(0, 1),
        exclusive=True,
        rare=True,
    )
    tokens: int = setting(
        0,
        "Tokens",
        "The steps in each budget or interval, where the data have no column tokens. At 0, "
        "any grid is found from the choices.",
        within=(0, 1_000_000),
        kinds=("budgets", "line"),
        rare=True,
    )
    utility: str = setting(
        "concave",
        "Utilities in the exact rule",
        "For risk budgets. The paper asks for strict concavity. The statistical test allows any "
        "concave utility.",
        options={"concave": "Concave", "strict": "Strictly concave", "smooth": "Concave, no kinks"},
        kinds=("budgets",),
        rare=True,
    )
    heaps: bool = setting(
        False,
        "Read heaps as rounding",
        "If choices heap on round numbers, read each as the nearest one. Tests lose power.",
        kinds=("budgets", "line"),
        rare=True,
    )
