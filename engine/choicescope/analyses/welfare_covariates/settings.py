"""The settings of the analysis of covariates: its own, then those of the welfare analysis."""

from dataclasses import dataclass

from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.settings import Settings, setting

ERRORS = {"hc3": "HC3", "hc1": "As Stata's vce(robust)"}


@dataclass(frozen=True)
class _Own(Settings):
    covariates: str = setting(
        "", "Covariates", "Column names, such as female, age. Empty takes all that can be used."
    )
    categories: str = setting(
        "",
        "Categories and their bases",
        "Such as region=Zealand, county. A column of numbers named here is a set of codes.",
    )
    groups: str = setting(
        "", "Groups to compare", "One column. Empty takes treatment, or the first category."
    )
    sample: str = setting(
        "all",
        "Subjects",
        "Whose costs are analysed.",
        options={"all": "All with an estimate", "ok": "Those with status ok"},
    )
    errors: str = setting(
        "hc3",
        "Robust errors",
        "Stata's are too small where a category has few subjects.",
        options=ERRORS,
    )


@dataclass(frozen=True)
class CovariateSettings(WelfareSettings, _Own):
    alphas: tuple[float, ...] = setting(
        (0.95,),
        "Share of choices to rationalize",
        "Regressions are run at each of these levels of α.",
        within=(0, 1),
        exclusive=True,
    )
