"""The methods paragraph of a comparison of models."""

from choicescope.analyses.compare_models.classifying import Fitted
from choicescope.analyses.compare_models.nesting import Nesting, nesting
from choicescope.analyses.compare_models.settings import ComparisonSettings
from choicescope.analyses.model_methods import model_changes, model_methods
from choicescope.analyses.paragraph import Paragraph, all_of, exact, size_of
from choicescope.analyses.references import SCHWARZ_1978
from choicescope.analyses.welfare.methods import answers, costs
from choicescope.data.lotteries import LotteryChoices
from choicescope.results.methods import Methods, Reference

AKAIKE_1974 = Reference(
    "akaike1974",
    ("Akaike, H.",),
    1974,
    "A New Look at the Statistical Model Identification",
    "IEEE Transactions on Automatic Control",
    volume="19",
    pages="716-723",
)
SELF_LIANG_1987 = Reference(
    "self1987",
    ("Self, S. G.", "Liang, K.-Y."),
    1987,
    "Asymptotic Properties of Maximum Likelihood Estimators and Likelihood Ratio Tests under "
    "Nonstandard Conditions",
    "Journal of the American Statistical Association",
    volume="82",
    pages="605-610",
)


def comparison_methods(
    choices: LotteryChoices, models: list[Fitted], settings: ComparisonSettings
) -> Methods:
    text, (base, *others) = Paragraph(), models
    text.say(
        f"We fitted {len(models)} models of risky choice to each subject by maximum likelihood, "
        "starting from the best points of a grid.",
        size_of(choices),
        f"The baseline is {base.label}.",
        model_methods(base.settings),
    )
    for item in others:
        text.say(model_changes(item.label, item.settings, base.settings))
    text.say(
        *answers(choices, base.settings, base.subjects),
        "A weak fit keeps its own estimate, and is never replaced by another model's.",
        costs(base.settings),
        "We compared costs between models by two-sided Wilcoxon signed-rank tests, without "
        "differences of 0 or adjustment for the number of tests, and by Kendall's tau-b: for all "
        "subjects with both estimates, and for those with an informative interior maximum in both.",
    )
    if settings.classify == "lr":
        shared = f", divided by {len(others)} for the number of tests" * (len(others) > 1)
        text.say(
            "We classified each subject by likelihood-ratio tests of the baseline, taking the "
            f"model with the least p-value if that is below {exact(settings.level)}{shared}, and "
            "otherwise the baseline."
        )
    else:
        criterion = (
            f"AIC {text.cite(AKAIKE_1974)}"
            if settings.classify == "aic"
            else f"BIC {text.cite(SCHWARZ_1978)}, with their number of choices as the sample size"
        )
        text.say(
            f"We classified each subject by the lowest {criterion}. A tie goes to the model named "
            "first."
        )
    nested = {item.label: nesting(base.settings, item.settings) for item in others}
    if edge := [name for name, x in nested.items() if isinstance(x, Nesting) and x.on_boundary]:
        text.say(
            f"The baseline lies on the boundary of {all_of(edge)}, so there the likelihood ratio "
            f"is referred to an even mixture of two chi-squares {text.cite(SELF_LIANG_1987)}."
        )
    return text.close(None)
