"""The methods paragraph of the consistency analysis."""

import pandas as pd

from choicescope.analyses.consistency.sample import Sample, unsettled
from choicescope.analyses.consistency.settings import ConsistencySettings
from choicescope.analyses.paragraph import Paragraph, size_of
from choicescope.analyses.references import ECHENIQUE_2023, KUBLER_2014
from choicescope.consistency.measures import FULL_DRAWS, RANDOM_EFFORT, SEARCHED
from choicescope.consistency.subjects import odds
from choicescope.data.budgets import BudgetChoices
from choicescope.results.methods import Methods, Reference
from choicescope.wording import counted

AFRIAT_1972 = Reference(
    "afriat1972",
    ("Afriat, S. N.",),
    1972,
    "Efficiency Estimation of Production Functions",
    "International Economic Review",
    volume="13",
    pages="568-598",
)
BRONARS_1987 = Reference(
    "bronars1987",
    ("Bronars, S. G.",),
    1987,
    "The Power of Nonparametric Tests of Preference Maximization",
    "Econometrica",
    volume="55",
    pages="693-698",
)
HOUTMAN_MAKS_1985 = Reference(
    "houtman1985",
    ("Houtman, M.", "Maks, J. A. H."),
    1985,
    "Determining All Maximal Data Subsets Consistent with Revealed Preference",
    "Kwantitatieve Methoden",
    volume="19",
    pages="89-104",
)
SELTEN_1991 = Reference(
    "selten1991",
    ("Selten, R.",),
    1991,
    "Properties of a Measure of Predictive Success",
    "Mathematical Social Sciences",
    volume="21",
    pages="153-167",
)
VARIAN_1982 = Reference(
    "varian1982",
    ("Varian, H. R.",),
    1982,
    "The Nonparametric Approach to Demand Analysis",
    "Econometrica",
    volume="50",
    pages="945-973",
)


def consistency_methods(
    choices: BudgetChoices, sample: Sample, settings: ConsistencySettings, seed: int
) -> Methods:
    text = Paragraph()
    text.say(
        "We checked each subject's choices against the weak, strong and generalised axioms of "
        f"revealed preference, WARP, SARP and GARP {text.cite(VARIAN_1982)}.",
        size_of(choices),
        "We took spending as income, and amounts as recorded.",
        "Missing choices are left out." * (not choices.answered.all()),
    )
    if pd.Series(odds(choices)).groupby(choices.subject).nunique().max() > 1:
        text.say(
            "These axioms compare all of a subject's choices, though their probabilities differ."
            if settings.across_odds
            else "These axioms compare only choices that had the same probabilities."
        )
    text.say(
        f"We computed the critical cost efficiency index (CCEI) of {text.by(AFRIAT_1972)} exactly, "
        f"and the index of {text.by(HOUTMAN_MAKS_1985)} as the fewest choices to remove for GARP "
        "to hold.",
        _search(choices, sample, settings),
    )
    if sample.risk:
        text.say(
            "We also checked all of a subject's choices against the strong axiom of revealed "
            f"expected utility {text.cite(KUBLER_2014)}, for a concave utility, and measured "
            f"departures by the minimal e of {text.by(ECHENIQUE_2023)}."
        )
    if not len(sample.random):
        text.say("We simulated no random choosers.")
        return text.close(None)
    splits = ", or among the splits of its tokens where it has them" * bool(choices.tokens.any())
    text.say(
        f"For power {text.cite(BRONARS_1987)} and predictive success {text.cite(SELTEN_1991)}, we "
        f"simulated {counted(settings.draws, 'random chooser')} for each subject, who pick "
        f"uniformly on each of that subject's budgets{splits}.",
        f"A subject with n > {FULL_DRAWS} choices has ({FULL_DRAWS}/n)² times as many."
        * bool(sample.people["choices"].max() > FULL_DRAWS),
        "Subjects who faced the same budgets share their choosers."
        * bool(sample.design.duplicated().any()),
        f"The Houtman-Maks index{' and e rest' if sample.risk else ' rests'} on one chooser in "
        f"{SEARCHED}{f', with 1/{RANDOM_EFFORT} of the search steps' * (choices.goods > 2)}.",
    )
    return text.close(seed)


def _search(choices: BudgetChoices, sample: Sample, settings: ConsistencySettings) -> str:
    if choices.goods == 2:
        return "With two goods, that is exact too."
    outcome = "proved the minimum for every subject"
    if stopped := int(unsettled(sample.people).sum()):
        outcome = f"stopped early for {counted(stopped, 'subject')}, for whom we report bounds"
    return (
        f"A branch-and-bound search of up to {1000 * settings.effort:,} steps a choice {outcome}."
    )
