"""The works that several analyses cite. A work that one analysis cites stands beside it."""

from choicescope import __version__
from choicescope.results.methods import Reference

CHOICESCOPE = Reference(
    f"choicescope-{__version__}",
    ("The Choicescope contributors",),
    2027,
    f"Choicescope, version {__version__}",
    "Computer software",
    kind="misc",
)

ALEKSEEV_2019 = Reference(
    "alekseev2019",
    ("Alekseev, Aleksandr", "Harrison, Glenn W.", "Lau, Morten", "Ross, Don"),
    2019,
    "Deciphering the Noise: The Welfare Costs of Noisy Behavior",
    "Working paper",
    kind="unpublished",
)
ANDERSEN_2008 = Reference(
    "andersen2008",
    ("Andersen, S.", "Harrison, G. W.", "Lau, M. I.", "Rutström, E. E."),
    2008,
    "Eliciting Risk and Time Preferences",
    "Econometrica",
    volume="76",
    pages="583-618",
)
APESTEGUIA_BALLESTER_2024 = Reference(
    "apesteguia2024",
    ("Apesteguia, Jose", "Ballester, Miguel A."),
    2024,
    "Testable Implications of Parametric Assumptions in Ordered Random Utility Models",
    "Working paper",
    kind="unpublished",
)
HARLESS_CAMERER_1994 = Reference(
    "harless1994",
    ("Harless, D. W.", "Camerer, C. F."),
    1994,
    "The Predictive Utility of Generalized Expected Utility Theories",
    "Econometrica",
    volume="62",
    pages="1251-1289",
)
HEY_ORME_1994 = Reference(
    "hey1994",
    ("Hey, J. D.", "Orme, C."),
    1994,
    "Investigating Generalizations of Expected Utility Theory Using Experimental Data",
    "Econometrica",
    volume="62",
    pages="1291-1326",
)
HOLT_LAURY_2002 = Reference(
    "holt2002",
    ("Holt, C. A.", "Laury, S. K."),
    2002,
    "Risk Aversion and Incentive Effects",
    "American Economic Review",
    volume="92",
    pages="1644-1655",
)
LUCE_1959 = Reference(
    "luce1959",
    ("Luce, R. D.",),
    1959,
    "Individual Choice Behavior: A Theoretical Analysis",
    "Wiley",
    kind="book",
)
PRELEC_1998 = Reference(
    "prelec1998",
    ("Prelec, D.",),
    1998,
    "The Probability Weighting Function",
    "Econometrica",
    volume="66",
    pages="497-527",
)
QUIGGIN_1982 = Reference(
    "quiggin1982",
    ("Quiggin, J.",),
    1982,
    "A Theory of Anticipated Utility",
    "Journal of Economic Behavior & Organization",
    volume="3",
    pages="323-343",
)
SAHA_1993 = Reference(
    "saha1993",
    ("Saha, A.",),
    1993,
    "Expo-Power Utility: A ‘Flexible’ Form for Absolute and Relative Risk Aversion",
    "American Journal of Agricultural Economics",
    volume="75",
    pages="905-913",
)
TVERSKY_KAHNEMAN_1992 = Reference(
    "tversky1992",
    ("Tversky, A.", "Kahneman, D."),
    1992,
    "Advances in Prospect Theory: Cumulative Representation of Uncertainty",
    "Journal of Risk and Uncertainty",
    volume="5",
    pages="297-323",
    doi="10.1007/BF00122574",
)
WILCOX_2011 = Reference(
    "wilcox2011",
    ("Wilcox, N. T.",),
    2011,
    "Stochastically More Risk Averse: A Contextual Theory of Stochastic Discrete Choice Under Risk",
    "Journal of Econometrics",
    volume="162",
    pages="89-104",
)
ECHENIQUE_2023 = Reference(
    "echenique2023",
    ("Echenique, F.", "Imai, T.", "Saito, K."),
    2023,
    "Approximate Expected Utility Rationalization",
    "Journal of the European Economic Association",
    volume="21",
    pages="1821-1864",
)
KUBLER_2014 = Reference(
    "kubler2014",
    ("Kubler, F.", "Selden, L.", "Wei, X."),
    2014,
    "Asset Demand Based Tests of Expected Utility Maximization",
    "American Economic Review",
    volume="104",
    pages="3459-3480",
)
SCHWARZ_1978 = Reference(
    "schwarz1978",
    ("Schwarz, G.",),
    1978,
    "Estimating the Dimension of a Model",
    "Annals of Statistics",
    volume="6",
    pages="461-464",
)
