"""The settings of the ORUM analysis."""

from dataclasses import dataclass

from choicescope.settings import Settings, setting


@dataclass(frozen=True)
class OrumSettings(Settings):
    domain: str = setting(
        "auto",
        "Domain",
        "Data with the column prob1 are taken as risk, and others as altruism.",
        options={"auto": "From the data", "risk": "Risk", "altruism": "Altruism"},
    )
    draws: int = setting(
        999, "Draws for p-values", "For each test. 0 skips the p-values.", within=(0, 1_000_000)
    )
    trembles: bool = setting(
        True, "Allow trembles", "With tokens, the default fit lets some choices be random."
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
        "The steps in each budget, where the data have no column tokens. At 0, a grid is used "
        "only if all choices lie on one.",
        within=(0, 1_000_000),
        rare=True,
    )
    utility: str = setting(
        "concave",
        "Utilities in the exact rule",
        "For risk. The paper asks for strict concavity. The statistical test allows any concave "
        "utility.",
        options={"concave": "Concave", "strict": "Strictly concave", "smooth": "Concave, no kinks"},
        rare=True,
    )
