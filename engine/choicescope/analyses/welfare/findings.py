"""What the welfare analysis found, in words."""

import pandas as pd

from choicescope.analyses.welfare.inputs import Choices
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.data.dataset import DataSet
from choicescope.estimation.subjects import COIN_LEVEL, STATUS_LABELS
from choicescope.results import Finding
from choicescope.welfare.intervals import COVERAGE
from choicescope.wording import counted, listed, number


def marked(title: str, data: DataSet) -> str:
    return title + data.title_suffix


def money(amount: float, settings: WelfareSettings) -> str:
    return f"{number(amount)} {settings.currency or 'currency units'}"


def headline(costs: pd.DataFrame, settings: WelfareSettings) -> tuple[Finding, ...]:
    """From the rows of one alpha."""
    awc, rwc, ok = costs["awc"], costs["rwc"], costs[costs["status"] == "ok"]
    lead = (
        f"Median cost: {money(awc.median(), settings)} a choice, {rwc.median():.0%} of what was "
        f"at stake, to rationalize {100 * costs['alpha'].iloc[0]:g}% of choices."
    )
    spread = (
        "For the middle half of subjects, the absolute welfare cost (AWC) is from "
        f"{number(float(awc.quantile(0.25)))} to "
        f"{money(float(awc.quantile(0.75)), settings)}, and the relative one (RWC) "
        f"from {rwc.quantile(0.25):.0%} to "
        f"{rwc.quantile(0.75):.0%}."
    )
    if 0 < len(ok) < awc.count():
        spread += (
            f" Among the {len(ok):,} with a sound fit (status ok), the medians are "
            f"{money(ok['awc'].median(), settings)} and {ok['rwc'].median():.0%}."
        )
    return (Finding(lead), Finding(spread)) if awc.count() > 1 else (Finding(lead),)


def describe(
    choices: Choices, subjects: pd.DataFrame, settings: WelfareSettings
) -> tuple[Finding, ...]:
    picks = "picked" if settings.actual else "is expected to pick"
    best = "better lottery" if choices.kind == "lotteries" else "best alternative"
    found = [
        Finding(
            f"The median subject {picks} the {best} in "
            f"{subjects['ddor'].median():.0%} of choices (DDoR)." + _medians(subjects, settings)
        ),
        Finding(f"{settings.describe_model()}, fitted to each subject: {choices.summary()}."),
        *map(Finding, _variants(settings)),
        *(Finding(text, doubt=True) for text in doubts(subjects)),
    ]
    if missing := subjects["missing"].sum():
        text = (
            f"Missing choices are left out of fits and costs: {missing:,}, from "
            f"{_named(subjects[subjects['missing'] > 0])}."
        )
        found.append(Finding(text, doubt=True))
    return tuple(found)


def _medians(subjects: pd.DataFrame, settings: WelfareSettings) -> str:
    model = settings.choice_model()
    leading = model.parameters[model.leading]
    middles = (subjects[f"{leading.name}_low"] + subjects[f"{leading.name}_high"]) / 2
    filled = subjects.fillna({leading.name: middles})
    medians = [
        f"{item.label[0].lower()}{item.label[1:]} = {number(filled[item.name].median())}"
        for item in model.parameters
        if item.free and filled[item.name].count()
    ]
    text = f" Median estimates: {listed(medians)}." if medians else ""
    if medians and middles.count():
        text += f" A perfect subject counts at the middle of their range of {leading.symbol}"
        text += ", and not in the other medians." if len(medians) > 1 else "."
    return text


def _variants(settings: WelfareSettings) -> list[str]:
    variants = {
        "costs are those of the choices made": settings.actual,
        "AWC is ε itself, not capped at the stakes": settings.unbounded,
        f"ε is raised in steps of {settings.step:g} and interpolated": settings.step,
        f"background wealth is {settings.wealth:g}": settings.wealth,
    }
    used = [text for text, on in variants.items() if on]
    return [f"Here {'; '.join(used)}."] if used else []


def doubts(subjects: pd.DataFrame) -> list[str]:
    status, fitted = subjects["status"], subjects["loglik"].notna()
    kinds = {
        "Perfectly consistent, so with costs of 0": status == "perfect",
        "With a parameter at a bound": status == "at_bound",
        f"Uninformative (no better than coin flips at the {COIN_LEVEL:.0%} level, or a flat "
        "likelihood), so with unreliable costs": (status == "uninformative") & fitted,
        "With no estimate, and so in no summary": ~fitted,
    }
    return [f"{kind}: {_named(subjects[who])}." for kind, who in kinds.items() if who.any()]


def status_doubt(subjects: pd.DataFrame) -> tuple[str, ...]:
    """The same in brief, to stand beside a figure."""
    counts = (
        subjects.loc[subjects["loglik"].notna(), "status"]
        .value_counts()
        .drop("ok", errors="ignore")
    )
    parts = [f"{count:,} {STATUS_LABELS[str(status)]}" for status, count in sorted(counts.items())]
    return (f"Includes subjects with a doubtful fit: {listed(parts)}.",) if parts else ()


def interval_note(choices: Choices, settings: WelfareSettings) -> str:
    profile = "bias-corrected " * settings.corrects_bias + "profile-likelihood"
    kind = {"profile": profile, "percentile": "percentile"}
    how = {"model": "from the fitted model", "pairs": "of the subject's own choices"}
    note = (
        f"Intervals are nominal 95% {kind[settings.interval]} intervals, with "
        f"{counted(settings.bootstrap, 'draw')} {how[settings.resampling]}."
    )
    measured = WelfareSettings(model=settings.model)
    same = settings.describe_model() == measured.describe_model() and choices.kind == "lotteries"
    coverage = COVERAGE.get((settings.model, settings.interval, settings.resampling))
    if not (coverage and same and settings.rule(0.95) == measured.rule(0.95)):
        return f"{note} Their coverage has not been measured for this case."
    return (
        f"{note} In simulations on the paper's battery, with 1,000 draws, they held the true AWC "
        f"at α = 0.95 for {coverage[0]:.0%} of subjects, and the true RWC for {coverage[1]:.0%}."
    )


def _named(subjects: pd.DataFrame) -> str:
    return f"{counted(len(subjects), 'subject')} ({listed(list(subjects['subject']))})"
