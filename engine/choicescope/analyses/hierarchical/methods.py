"""The methods paragraph of hierarchical estimation."""

import pandas as pd

from choicescope.analyses.hierarchical.settings import HierarchicalSettings
from choicescope.analyses.hierarchical.tables import noise_meaning
from choicescope.analyses.model_methods import model_methods
from choicescope.analyses.paragraph import Paragraph, all_of
from choicescope.analyses.welfare.methods import answers, costs
from choicescope.data.lotteries import LotteryChoices
from choicescope.estimation import hierarchical
from choicescope.estimation.population import LKJ_SHAPE, MEAN_SD, SPREAD_MEAN
from choicescope.estimation.shapes import NORMAL, STUDENT
from choicescope.results.methods import Methods
from choicescope.welfare import posterior
from choicescope.wording import counted


def hierarchical_methods(
    choices: LotteryChoices,
    population: hierarchical.Population,
    subjects: pd.DataFrame,
    settings: HierarchicalSettings,
    seed: int,
) -> Methods:
    text, welfare, traits = Paragraph(), settings.welfare(), population.traits
    several, lacking = len(traits) > 1, int(subjects["ddor"].isna().sum())
    priors = [
        f"normal with SD {MEAN_SD:g} for each mean (centred at "
        f"{all_of(f'{item.symbol} = {item.value(item.centre):.3g}' for item in traits)})",
        f"exponential with mean {SPREAD_MEAN:g} for each SD",
        *[f"LKJ with shape {LKJ_SHAPE:g} for the correlations"] * several,
    ]
    student = f"Student's t with {STUDENT.degrees:g} degrees of freedom"
    shape = "normal" if population.shape is NORMAL else student
    text.say(
        f"We fitted a hierarchical model of risky choice. The data hold {choices.summary()}.",
        model_methods(settings),
        noise_meaning(settings),
        *answers(choices, welfare, subjects),
        f"We left out {counted(lacking, 'subject')} with no choices that the model can explain."
        * bool(lacking),
        f"Across subjects, {all_of(item.formula for item in traits)} "
        f"{'are jointly' if several else 'is'} {shape}, and a value past a parameter's range "
        "counts as the end of that range. We estimated this distribution by maximising the "
        f"marginal likelihood, penalised by weak priors: {all_of(priors)}. Its standard errors "
        "come from the curvature at that maximum.",
        f"The rule was to take a normal population unless {student} raised the marginal "
        f"log-likelihood by more than {hierarchical.EVIDENCE:g}." * (settings.population == "auto"),
        "Integrals were taken by adaptive importance sampling on lattice points, whose number was "
        "doubled until no estimate of the population moved by more than "
        f"{hierarchical.TOLERANCE:g} standard errors, and no subject's posterior mean by more than "
        f"{posterior.TOLERANCE:g} posterior SDs.",
        costs(welfare),
        "A subject's costs are posterior means, with equal-tailed 95% intervals, and the "
        "population's median and quartiles are those of all posteriors pooled. Posteriors are "
        "averaged over the uncertainty in the population's distribution. For comparison, we also "
        "fitted each subject alone by maximum likelihood.",
        f"We compared the two by {settings.folds}-fold cross-validation over each subject's pairs."
        * bool(settings.folds),
    )
    return text.close(seed)
