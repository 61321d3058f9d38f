"""What a domain declares, so that the shared steps can run on it and tell of it."""

from collections.abc import Callable
from dataclasses import dataclass

from choicescope.orum.axioms import Axiom
from choicescope.orum.domains import Domain

SYMBOLS = {"tau": "τ", "sigma": "σ", "alpha": "α", "tremble": "share of trembles", "weight": "w"}


@dataclass(frozen=True)
class Words:
    """How a domain's quantities are named."""

    utilities: str  # the nonparametric model's
    family: str
    type: str
    meaning: str  # of a type, in a sentence
    severity: str
    arrows: str  # what the graph's arrows mean
    stray: str = "no type makes"  # what is so of the choices that no type makes
    # The rest are for budgets.
    slope: str = "relative price"
    goods: tuple[str, str] = ("Good 1", "Good 2")
    choice: str = "Choice v = 1 − exp(−x2 / x1)"  # the paper's scale for a choice
    corner: str = "All in good 1"
    upper: str = "All in good 2"  # the end of the menu that no type chooses


@dataclass(frozen=True)
class Application:
    """A subclass of `BudgetDomain` is offered for budgets, and one of `Interval` for a line."""

    label: str  # in the form's list of domains
    domain: type[Domain]
    axiom: Callable[[str], Axiom]  # given the setting `utility`
    words: Words
