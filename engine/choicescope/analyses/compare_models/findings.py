"""What a comparison of models found, in words."""

import pandas as pd

from choicescope.analyses.compare_models.classifying import Fitted
from choicescope.analyses.compare_models.settings import CRITERIA, ComparisonSettings
from choicescope.analyses.welfare.findings import money
from choicescope.estimation.subjects import STATUS_LABELS
from choicescope.inference import p_words
from choicescope.results import Finding
from choicescope.wording import counted, listed

CLOSE = 2  # a lead in AIC or BIC below this is commonly read as slight


def baseline(base: Fitted) -> Finding:
    alpha = base.settings.main_alpha
    return Finding(
        f"Under the baseline, {base.label}, {_medians(base.at(alpha), base)}, to rationalize "
        f"{100 * alpha:g}% of choices."
    )


def compared(models: list[Fitted], comparisons: pd.DataFrame) -> list[Finding]:
    base, settings = models[0], models[0].settings
    rows = comparisons[
        (comparisons["against"] == base.name)
        & (comparisons["alpha"] == settings.main_alpha)
        & (comparisons["sample"] == "all")
        & (comparisons["subjects"] > 0)
    ]
    found, labels = [baseline(base)], {item.name: item.label for item in models}
    for name, own in rows.groupby("model", sort=False):
        awc, rwc = own.to_dict("records")
        text = (
            f"Under {labels[str(name)]}, they are {money(awc['median'], settings)} and "
            f"{rwc['median']:.0%}. "
            f"AWC is higher for {counted(awc['higher'], 'subject')} and lower for {awc['lower']:,} "
            f"(Wilcoxon {p_words(awc['p_value'])}), and RWC for {rwc['higher']:,} and "
            f"{rwc['lower']:,} ({p_words(rwc['p_value'])})."
        )
        if own["tau"].notna().all():
            text += f" Kendall's τ with the baseline is {awc['tau']:.2f} and {rwc['tau']:.2f}."
        found.append(Finding(text))
    if larger := [item.label for item in models if item.parameters > base.parameters]:
        text = (
            f"With more parameters, {listed(larger)} can take some noise for preference, so costs "
            "can differ significantly even where the baseline is true."
        )
        found.append(Finding(text, doubt=True))
    return found


def _medians(costs: pd.DataFrame, base: Fitted) -> str:
    awc = money(costs["awc"].median(), base.settings)
    return f"median AWC is {awc} a choice and median RWC {costs['rwc'].median():.0%}"


def classified(
    models: list[Fitted], own: pd.DataFrame, costs: pd.DataFrame, settings: ComparisonSettings
) -> list[Finding]:
    counts = [f"{(own['model'] == item.name).sum():,} as {item.label}" for item in models]
    how = CRITERIA[settings.classify]
    if settings.classify == "lr":
        how = f"The likelihood-ratio test, at the {100 * settings.level:g}% level,"
    main = costs[costs["alpha"] == models[0].settings.main_alpha]
    found = [
        Finding(
            f"{how} classifies {listed(counts, most=len(counts))}. Under each subject's own "
            f"model, {_medians(main, models[0])}."
        )
    ]
    kinds = {"With no estimate under any model, and so not classified": own["model"] == ""}
    if "lead" in own:
        kinds[f"Classified narrowly, by a lead in {how} of under {CLOSE}"] = own["lead"] < CLOSE
    kinds["With a status other than ok under their own model"] = own["loglik"].notna() & (
        own["status"] != "ok"
    )
    return found + [
        Finding(
            f"{kind}: {counted(int(who.sum()), 'subject')} ({listed(list(own['subject'][who]))}).",
            doubt=True,
        )
        for kind, who in kinds.items()
        if who.any()
    ]


def weak_fits(models: list[Fitted]) -> list[Finding]:
    found = []
    for item in models:
        status = item.subjects["status"].map(STATUS_LABELS)
        status = status.where(item.subjects["loglik"].notna(), "with no estimate")
        counts = status[status != "ok"].value_counts()
        if parts := [f"{count:,} {name}" for name, count in counts.items()]:
            found.append(f"{item.label} has {listed(parts)}")
    text = f"Doubtful fits are marked, and never replaced by another model's: {'; '.join(found)}."
    return [Finding(text, doubt=True)] if found else []
