"""The methods paragraph of the analysis of covariates."""

from choicescope.analyses.paragraph import Paragraph, all_of, clauses, exact
from choicescope.analyses.welfare.methods import estimation, intervals
from choicescope.analyses.welfare_covariates.covariates import Chosen
from choicescope.analyses.welfare_covariates.regressions import Regression, term_labels
from choicescope.analyses.welfare_covariates.settings import CovariateSettings
from choicescope.data.lotteries import LotteryChoices
from choicescope.results import Page, Result
from choicescope.results.methods import Methods, Reference
from choicescope.welfare.intervals import ERROR_DRAWS
from choicescope.wording import counted

FITS = {
    "ols": "ln AWC by least squares",
    "weighted": "ln AWC by weighted least squares",
    "poisson": "AWC by Poisson quasi-likelihood",
    "fractional": "RWC by fractional logit",
}
HOLM_1979 = Reference(
    "holm1979",
    ("Holm, S.",),
    1979,
    "A Simple Sequentially Rejective Multiple Test Procedure",
    "Scandinavian Journal of Statistics",
    volume="6",
    pages="65-70",
)
MACKINNON_WHITE_1985 = Reference(
    "mackinnon1985",
    ("MacKinnon, J. G.", "White, H."),
    1985,
    "Some Heteroskedasticity-Consistent Covariance Matrix Estimators with Improved Finite Sample "
    "Properties",
    "Journal of Econometrics",
    volume="29",
    pages="305-325",
)
PAPKE_WOOLDRIDGE_1996 = Reference(
    "papke1996",
    ("Papke, L. E.", "Wooldridge, J. M."),
    1996,
    "Econometric Methods for Fractional Response Variables with an Application to 401(k) Plan "
    "Participation Rates",
    "Journal of Applied Econometrics",
    volume="11",
    pages="619-632",
)


def covariate_methods(
    choices: LotteryChoices,
    fitted: Result,
    regressions: list[Regression],
    groups: Page,
    chosen: Chosen,
) -> Methods:
    """`fitted` is the welfare analysis's result, and `regressions` are those at every alpha."""
    text, settings, subjects = Paragraph(), fitted.settings, fitted.table("subjects")
    text.say(estimation(choices, settings, subjects))
    if drawn := fitted.table("welfare")["awc_low"].notna().any():
        text.say(*intervals(settings, subjects))
    if settings.sample == "ok":
        text.say("What follows uses only subjects with an informative fit at an interior maximum.")
    if run := [item for item in regressions if not item.failure]:
        _regressions(text, run, chosen, settings)
    else:
        text.say("The data allowed no regression of costs on covariates.")
    if chosen.groups and groups.tables:
        frame = groups.table("groups")
        base = frame.loc[frame["p_value"].isna(), "group"].iloc[0]
        text.say(
            f"We compared costs by {chosen.groups.name}, against the group {base}, with two-sided "
            "Mann-Whitney tests that keep costs of 0."
        )
        if frame["group"].nunique() > 2:
            text.say(
                f"These are adjusted for the number of groups {text.cite(HOLM_1979)}, and all "
                "groups are tested together by Kruskal-Wallis."
            )
    return text.close(fitted.seed if drawn else None)


def _regressions(
    text: Paragraph, run: list[Regression], chosen: Chosen, settings: CovariateSettings
) -> None:
    alpha = min({item.alpha for item in run}, key=lambda own: abs(own - settings.main_alpha))
    main = [item for item in run if item.alpha == alpha]
    terms = [
        f"{item.name} (categories, with the base {item.levels[item.among(main[-1].used).base]})"
        if item.levels
        else item.name
        for item in chosen.covariates
    ]
    text.say(f"We regressed costs on {all_of(terms)}.")
    if omitted := term_labels(main[-1].terms[main[-1].terms["estimate"].isna()]):
        text.say(f"We omitted {all_of(omitted)}, as constant or collinear with earlier terms.")
    fits = []
    for name in dict.fromkeys(item.name for item in run):
        own = next(item for item in [*main, *run] if item.name == name)
        sample = counted(int(own.used.sum()), "subject")
        sample += f" at α = {exact(own.alpha)}" * (len(settings.alphas) > 1)
        sample += f", without {own.describe_sample()}" * bool(own.left_out)
        source = f" {text.cite(PAPKE_WOOLDRIDGE_1996)}" if name == "fractional" else ""
        fits.append(f"{FITS[name]}{source}, on {sample}")
    text.say(f"We fitted {clauses(fits)}.")
    if any(item.name == "weighted" for item in run):
        text.say(
            "A weight is the squared ratio of AWC to its standard error over "
            f"{min(settings.bootstrap, ERROR_DRAWS):,} of the refits."
        )
    if settings.errors == "hc3":
        errors = f"HC3 {text.cite(MACKINNON_WHITE_1985)}, with tests from Student's t"
    else:
        errors = (
            "the sandwich times n/(n − k) with Student's t for least squares, and times "
            "n/(n − 1) with the normal otherwise"
        )
    text.say(
        f"Standard errors are robust to heteroskedasticity, and not clustered: {errors}. Tests of "
        "coefficients are two-sided, and not adjusted for their number."
    )
