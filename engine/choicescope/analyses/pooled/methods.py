"""The methods paragraph of a pooled estimation."""

from choicescope.analyses.model_methods import model_methods
from choicescope.analyses.paragraph import Paragraph, all_of
from choicescope.analyses.pooled.fitting import Fitted
from choicescope.analyses.pooled.settings import PooledSettings
from choicescope.analyses.pooled.variables import Sample
from choicescope.results.methods import Methods, Reference
from choicescope.wording import counted

BELL_MCCAFFREY_2002 = Reference(
    "bell2002",
    ("Bell, R. M.", "McCaffrey, D. F."),
    2002,
    "Bias Reduction in Standard Errors for Linear Regression with Multi-Stage Samples",
    "Survey Methodology",
    volume="28",
    pages="169-181",
)
PUSTEJOVSKY_TIPTON_2018 = Reference(
    "pustejovsky2018",
    ("Pustejovsky, J. E.", "Tipton, E."),
    2018,
    "Small-Sample Methods for Cluster-Robust Variance Estimation and Hypothesis Testing in Fixed "
    "Effects Models",
    "Journal of Business & Economic Statistics",
    volume="36",
    pages="672-683",
    doi="10.1080/07350015.2016.1247004",
)


def describe(columns: list[Fitted], sample: Sample, settings: PooledSettings) -> Methods:
    text, choices = Paragraph(), sample.choices
    subjects = counted(len(choices.subjects), "simulated " * choices.simulated + "subject")
    text.say(
        f"We estimated {counted(len(columns), 'model')} by maximum likelihood, pooling "
        f"{counted(len(sample.cluster), 'choice')} of {subjects}.",
        "An indifferent answer counts half to each lottery." * bool((choices.right == 0.5).any()),
        "Choices with a missing covariate or cluster are left out."
        * any("is missing" in line for line in sample.left_out),
    )
    each = {fitted.words: fitted.settings for fitted in columns}
    for words, own in each.items():
        if len(each) > 1:
            numbers = [f"({fitted.number})" for fitted in columns if fitted.words == words]
            verb = "Models {} are" if len(numbers) > 1 else "Model {} is"
            text.say(f"{verb.format(all_of(numbers))} as follows.")
        text.say(model_methods(own))
    for fitted in columns:
        sets: dict[str, list[str]] = {}
        for equation in fitted.fit.equations:
            terms = fitted.design.terms(equation.name)[1:]
            if effects := all_of(dict.fromkeys(" × ".join(term.effect) for term in terms)):
                symbol = fitted.label(equation.name).split()[-1]
                scale = "" if equation.scale == "linear" else f"{equation.scale} "
                sets.setdefault(effects, []).append(scale + symbol)
        if clauses := [
            f"{all_of(own)} {'are' if len(own) > 1 else 'is'} linear in {effects}"
            for effects, own in sets.items()
        ]:
            text.say(f"In model ({fitted.number}), {'; '.join(clauses)}.")
    text.say(
        "We searched a grid and climbed from several starts. Standard errors are clustered by "
        f"{sample.cluster_name} ({sample.clusters:,} clusters): the sandwich with the observed "
        "Hessian, times G/(G − 1), and the delta method for transformed parameters."
    )
    if settings.corrected:
        text.say(
            "Intervals and Wald tests correct each cluster's score for its leverage "
            f"{text.cite(BELL_MCCAFFREY_2002)}, and use t and F with the approximate degrees of "
            f"freedom of {text.by(PUSTEJOVSKY_TIPTON_2018)}, both adapted to the likelihood "
            "through each cluster's Fisher information.",
            "For the most influential clusters, a refit without the cluster replaces its score, "
            "and the degrees of freedom are capped by the kurtosis of the clusters' influence."
            * any(x.fit.sandwich.pulls != {} for x in columns if x.fit.sandwich),
        )
    else:
        text.say("Intervals and Wald tests use the normal and χ² distributions.")
    return text.close(None)
