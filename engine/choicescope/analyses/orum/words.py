"""How each domain's quantities are named."""

from dataclasses import dataclass

from choicescope.orum.steps import Study


@dataclass(frozen=True)
class Words:
    utilities: str  # the nonparametric model's
    family: str
    type: str
    slope: str
    goods: tuple[str, str]
    choice: str  # the paper's scale for a choice
    corner: str
    upper: str  # the end of the menu that no type chooses
    severity: str


WORDS = {
    "risk": Words(
        utilities="any concave expected utility",
        family="CRRA",
        type="Relative risk aversion t",
        slope="φ",
        goods=("Payout in state 1", "Payout in state 2"),
        choice="Ratio of payouts r = x2 / x1",
        corner="All in state 1",
        upper="Equal payouts",
        severity="Severity e",
    ),
    "altruism": Words(
        utilities="any convex preferences",
        family="CES",
        type="Altruism t",
        slope="π",
        goods=("Payout to oneself", "Payout to the other"),
        choice="Giving v = 1 − exp(−x2 / x1)",
        corner="Kept all",
        upper="Gave all",
        severity="Share of income wasted",
    ),
}

SWAYED = "A few extreme types decide the CLA line, so it says little of the others."


def words_of(study: Study) -> Words:
    return WORDS[study.sample.domain.name]
