"""The welfare analysis's methods paragraph, in parts that its relatives share."""

import numpy as np
import pandas as pd

from choicescope.analyses.model_methods import model_methods
from choicescope.analyses.paragraph import Paragraph, all_of, clauses, exact, size_of
from choicescope.analyses.references import ALEKSEEV_2019
from choicescope.analyses.welfare.inputs import Choices
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.data.budgets import BudgetChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope.estimation.subjects import COIN_LEVEL
from choicescope.results import Page
from choicescope.results.methods import Methods
from choicescope.wording import counted


def welfare_methods(choices: Choices, settings: WelfareSettings, page: Page, seed: int) -> Methods:
    """`page` has the result's tables."""
    text, subjects = Paragraph(), page.table("subjects")
    text.say(estimation(choices, settings, subjects))
    drawn = page.table("welfare")["awc_low"].notna().any()
    text.say(*intervals(settings, subjects) if drawn else ["We computed no intervals for costs."])
    if page.table("relations")["tau"].notna().any():
        text.say(
            f"We relate the measures across subjects at α = {exact(settings.main_alpha)} by "
            "Kendall's tau-b, with two-sided tests. For this, μ is rescaled to money in units of "
            "each subject's largest prize."
        )
    return text.close(seed if drawn else None)


def estimation(choices: Choices, settings: WelfareSettings, subjects: pd.DataFrame) -> Methods:
    """The data, the model, the fits and the costs."""
    text = Paragraph()
    text.say(
        "We fitted a model of risky choice to each subject by maximum likelihood, starting from "
        "the best points of a grid.",
        size_of(choices),
        model_methods(settings, menus=not isinstance(choices, LotteryChoices)),
        *answers(choices, settings, subjects),
        "Standard errors of the parameters come from the observed information.",
        *_statuses(subjects),
        costs(settings),
    )
    return text.so_far()


def answers(choices: Choices, settings: WelfareSettings, subjects: pd.DataFrame) -> list[str]:
    """How the answers were read."""
    said = []
    if isinstance(choices, BudgetChoices):
        tokens = choices.tokens[choices.answered]
        grids = ["its tokens"] * bool(tokens.any())
        grids += [counted(settings.steps, "equal step")] * (not tokens.all())
        said.append(
            f"A budget's alternatives are the splits of {', or else of '.join(grids)}, and a "
            "choice counts as the nearest split."
        )
    if _takes_limit(choices, settings):
        said.append(
            "From γ = 1 up we take u(0) to be minus infinity, so that an alternative that can pay "
            "nothing has a certainty equivalent of 0."
        )
    if subjects["indifferent"].any():
        said.append("An indifferent answer counts half to each lottery.")
    if subjects["missing"].any():
        said.append("Missing choices are left out.")
    return said


def _takes_limit(choices: Choices, settings: WelfareSettings) -> bool:
    """Whether the formula for utility has no value at some prize, for a gamma that is allowed."""
    model = settings.choice_model()
    if settings.wealth or model.parameters[0].high < model.utility.zero_limit:
        return False
    if isinstance(choices, BudgetChoices):  # whose corners pay nothing in one state
        return True
    return bool(np.any((choices.prizes == 0) & (choices.probabilities != 0)))


def _statuses(subjects: pd.DataFrame) -> list[str]:
    fitted = subjects["loglik"].notna()
    counts = subjects.loc[fitted, "status"].value_counts()
    kinds = {
        "perfect": "whose choices are predicted perfectly, so that their costs are 0",
        "at_bound": "with a parameter at a bound",
        "uninformative": "whose parameters are not identified, or whose fit is no better than "
        f"random choice by a likelihood-ratio test at the {COIN_LEVEL:.0%} level",
    }
    parts = [
        f"{counted(counts[x], 'subject')} {words}" for x, words in kinds.items() if x in counts
    ]
    said = [f"The fits include {clauses(parts)}."] * bool(parts)
    if lacking := int((~fitted).sum()):
        said.append(f"We left out {counted(lacking, 'subject')} with no estimate.")
    return said


def costs(settings: WelfareSettings) -> Methods:
    text = Paragraph()
    share = "the choices made" if settings.actual else "the choices that the fit predicts"
    found = "We computed ε exactly, rather than by the original's steps and interpolation."
    if settings.step:
        found = f"We raised ε in steps of {exact(settings.step)}, and interpolated."
    absolute = "ε itself" if settings.unbounded else "the mean over choices of min(ε, stake)"
    text.say(
        f"Following {text.by(ALEKSEEV_2019)}, ε is the least shortfall from the best certainty "
        f"equivalent that must be tolerated to rationalize a share α of {share}, for "
        f"α = {all_of(map(exact, settings.alphas))}.",
        found,
        "A choice's stake is the gap between its best and worst certainty equivalents. The "
        f"absolute welfare cost (AWC) is {absolute}, the relative welfare cost (RWC) is the mean "
        "of min(ε/stake, 1), and the default degree of rationalizability (DDoR) is the share "
        "rationalized at ε = 0.",
        f"Amounts are in {settings.currency}." if settings.currency else "",
    )
    return text.so_far()


def _bootstrap(settings: WelfareSettings, subjects: pd.DataFrame) -> str:
    source = "simulated from their fitted model"
    if settings.resampling == "pairs":
        source = "drawn with replacement from their own choices"
    said = (
        f"We refitted each subject on {counted(settings.bootstrap, 'bootstrap sample')} {source}."
    )
    if (subjects["mu_rescaled"] == 0).any():
        said += (
            " Where a fit has no noise at all, samples were instead simulated from the noisiest "
            "model under which the choices keep a twentieth of their likelihood."
        )
    return said


def intervals(settings: WelfareSettings, subjects: pd.DataFrame) -> list[str]:
    said = [_bootstrap(settings, subjects)]
    noiseless = int((subjects["mu_rescaled"] == 0).sum())
    from_zero = ". Where a fit has no noise at all, the interval starts at 0" * bool(noiseless)
    if settings.interval == "percentile":
        return [*said, f"Nominal 95% intervals for costs are the refits' percentiles{from_zero}."]
    shifted = (
        ", shifted toward more noise by the median bias of the refits" * settings.corrects_bias
    )
    said.append(
        "A nominal 95% interval for a cost is its range over the parameters whose log-likelihood "
        f"is within 1.92 of the maximum{shifted}."
    )
    if noiseless:
        said.append(
            f"For {counted(noiseless, 'subject')} with μ = 0, it is a percentile interval, widened "
            f"to hold the estimate{from_zero}."
        )
    return said
