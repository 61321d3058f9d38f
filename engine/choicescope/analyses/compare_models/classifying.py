"""Each model's fit to each subject, and the model that each subject is assigned."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from choicescope.analyses.compare_models.nesting import nesting
from choicescope.analyses.compare_models.settings import ComparisonSettings, label
from choicescope.analyses.welfare import tables
from choicescope.analyses.welfare.sample import fit_sample
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.arrays import Floats, Ints
from choicescope.data.lotteries import LotteryChoices
from choicescope.errors import DataError
from choicescope.jobs import Job

TIE = 1e-4  # log-likelihoods this close are equal, as far as the search can tell
COSTS = ["subject", "alpha", "epsilon", "awc", "rwc", "status"]


@dataclass(frozen=True, eq=False)
class Fitted:
    name: str  # as typed, which is how tables have it
    settings: WelfareSettings
    subjects: pd.DataFrame  # a row a subject, with AIC and BIC
    costs: pd.DataFrame  # a row a subject and alpha

    @property
    def label(self) -> str:
        return label(self.settings)

    @property
    def parameters(self) -> int:
        return len(self.settings.choice_model().free)

    def at(self, alpha: float) -> pd.DataFrame:
        return self.costs[self.costs["alpha"] == alpha].reset_index(drop=True)


def fit_model(choices: LotteryChoices, name: str, settings: WelfareSettings, job: Job) -> Fitted:
    try:
        sample = fit_sample(choices, settings, job)
    except DataError as error:
        raise DataError(f"Under the model {name!r} of Models (models): {error}") from None
    found, count = sample.stakes.costs(settings.rule()), len(settings.choice_model().free)
    subjects = tables.subject_frame(sample.estimates, found.ddor, pd.DataFrame())
    subjects["aic"] = 2 * count - 2 * subjects["loglik"]
    subjects["bic"] = count * np.log(subjects["choices"].clip(lower=1)) - 2 * subjects["loglik"]
    costs = tables.cost_frame(subjects, settings.alphas, found, None)[COSTS]
    return Fitted(name, settings, subjects, costs)


def ratio_tests(base: Fitted, other: Fitted) -> tuple[Floats, Floats]:
    """Each subject's statistic and p-value against the baseline; NaN if it is not nested."""
    nested = nesting(base.settings, other.settings)
    # Choices that the baseline gives no chance at all have no estimate under it.
    gain = (other.subjects["loglik"] - base.subjects["loglik"].fillna(-np.inf)).to_numpy()
    if isinstance(nested, str):
        return np.full_like(gain, np.nan), np.full_like(gain, np.nan)
    statistic = np.where(gain < TIE, 0.0, 2 * gain)
    return statistic, nested.p_values(statistic)


def classify(models: list[Fitted], settings: ComparisonSettings) -> tuple[Ints, Floats]:
    """Each subject's place among the models, or -1, and the evidence for it.

    The evidence is the lead over the next model's criterion, or the least p-value after
    Bonferroni's adjustment. A fit's status plays no part.
    """
    if settings.classify == "lr":
        p_values = np.array([ratio_tests(models[0], other)[1] for other in models[1:]])
        p_values = np.nan_to_num(p_values, nan=1.0)
        evidence = np.minimum(p_values.min(axis=0) * len(p_values), 1)
        place = np.where(evidence < settings.level, p_values.argmin(axis=0) + 1, 0)
    else:
        scores = np.array([item.subjects[settings.classify].fillna(np.inf) for item in models])
        place = (scores <= scores.min(axis=0) + 2 * TIE).argmax(axis=0)  # the first, of equals
        best, second = np.sort(scores, axis=0)[:2]
        with np.errstate(invalid="ignore"):
            evidence = np.where(second - best <= 2 * TIE, 0.0, second - best)
    fitted = np.any([item.subjects["loglik"].notna() for item in models], axis=0)
    return np.where(fitted, place, -1), np.where(fitted, evidence, np.nan)


def own_rows(frames: list[pd.DataFrame], names: list[str], place: Ints) -> pd.DataFrame:
    """Each subject's rows from the frame of their own model, which a column `model` names."""
    count = len(frames[0])
    place = np.repeat(place, count // len(place))
    own = pd.concat(frames).take(np.maximum(place, 0) * count + np.arange(count))
    own = own.reset_index(drop=True)
    own.insert(1, "model", np.array([*names, ""])[place])
    return own
