"""What to look at before analysing: gaps, repeats, and choices that suggest a mistake."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import BudgetChoices
from choicescope.data.dataset import DataSet
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.line import LineChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope.data.menus import MenuChoices
from choicescope.data.pairs import canonical_pairs
from choicescope.results import Finding, Page, Table
from choicescope.wording import counted, listed

ROUNDING = 0.02  # payouts within this share of each other count as equal

CHOICES, MISSING, DUPLICATES = "choices", "missing choices", "duplicate rows"
DOMINATED, ONE_SIDE, SWITCHING = "dominated choices", "always one side", "multiple switching"


@dataclass(frozen=True, eq=False)
class Checks:
    """Arrays have an entry for each row of the data."""

    answered: Bools
    duplicate: Bools  # the row repeats an earlier one exactly
    menu: Ints
    against: Bools | None = None  # the choice is dominated
    along: Bools | None = None  # it could have been, and went the other way
    by_subject: dict[str, Ints | Bools] = field(default_factory=dict)


def run_checks(data: DataSet) -> Checks:
    if isinstance(data, LotteryChoices):
        return _lotteries(data)
    if isinstance(data, BudgetChoices):
        return _budgets(data)
    if isinstance(data, LineChoices | DiscreteChoices):
        choice = data.choice if isinstance(data, LineChoices) else data.chosen
        return Checks(data.answered, _repeats(data, data.offer, choice), data.menu)
    raise NotImplementedError(f"There are no checks for {data.kind}.")


def subject_table(data: DataSet, checks: Checks) -> pd.DataFrame:
    flags = {CHOICES: checks.answered, MISSING: ~checks.answered, DUPLICATES: checks.duplicate}
    if checks.against is not None:
        flags[DOMINATED] = checks.against
    counts = {name: _per_subject(data, rows) for name, rows in flags.items()}
    return pd.DataFrame({"subject": list(data.subjects), **counts, **checks.by_subject})


def check_data(data: DataSet) -> Page:
    """The checks in words, and the counts by subject and by menu."""
    checks = run_checks(data)
    subjects = subject_table(data, checks)
    tables = (
        Table("subjects", "By subject", subjects),
        Table("menus", "By menu", _menu_table(data, checks)),
    )
    return Page(findings=tuple(_findings(data, checks, subjects)), tables=tables)


def _findings(data: DataSet, checks: Checks, subjects: pd.DataFrame) -> list[Finding]:
    def who(column: str) -> str:
        names = subjects["subject"][subjects[column] > 0].tolist()
        return f"{counted(len(names), 'subject')} ({listed(names, 5)})"

    found = [Finding(f"{data.summary()}.")]
    if checks.against is not None and checks.along is not None:
        against, along = int(checks.against.sum()), int(checks.along.sum())
        could = counted(against + along, "choice")
        share = f"of the {could} where dominance applies, {against:,} went against it"
        if against > along:
            advice = "Check which code means which side, and which column is which."
            text = f"The coding is probably reversed: {share}. {advice}"
            found.append(Finding(text, doubt=True))
        elif against:
            found.append(Finding(f"{share.capitalize()}, by {who(DOMINATED)}."))
        elif along:
            found.append(Finding("No choice goes against dominance."))
        elif isinstance(data, LotteryChoices):
            found.append(Finding("No lottery dominates its pair, so the coding cannot be checked."))
    fewest, most = subjects[CHOICES].min(), subjects[CHOICES].max()
    each = counted(most, "choice") if fewest == most else f"from {fewest:,} to {most:,} choices"
    found.append(Finding(f"Each subject made {each}."))
    if not checks.answered.all():
        found.append(Finding(f"The choice is missing in {data.where(~checks.answered)}.", True))
    if checks.duplicate.any():
        text = f"An earlier row is repeated exactly in {data.where(checks.duplicate)}. "
        found.append(Finding(text + "That is fine if the design repeats a menu.", doubt=True))
    for column, what in (
        (ONE_SIDE, "Always on the same side"),
        (SWITCHING, "Switching more than once in a price list"),
    ):
        if column == SWITCHING and _lists_of_one(data):
            text = "Every price list has one row, so switching cannot be checked. A list's name "
            found.append(Finding(text + "should be the same in all its rows.", doubt=True))
        elif column in subjects:
            found.append(Finding(f"{what}: {who(column) if subjects[column].any() else 'nobody'}."))
    return found


def _lists_of_one(data: DataSet) -> bool:
    if not isinstance(data, LotteryChoices) or "list" not in data.labels:
        return False
    rows = data.labels[["list"]].assign(subject=data.subject)[data.labels["list"] != ""]
    return bool(len(rows)) and not rows.duplicated().any()


def _per_subject(data: DataSet, rows: Bools) -> Ints:
    return np.bincount(data.subject[rows], minlength=len(data.subjects))


def _always(data: DataSet, answered: Bools, sides: list[Bools]) -> Bools:
    made = _per_subject(data, answered)
    return np.asarray((made > 1) & np.any([_per_subject(data, x) == made for x in sides], axis=0))


def _repeats(
    data: LotteryChoices | BudgetChoices | MenuChoices, *keys: Floats | Ints | Bools
) -> Bools:
    frame = pd.DataFrame(dict(enumerate((data.subject, *keys)))).join(data.labels)
    return frame.duplicated().to_numpy()


def _lotteries(data: LotteryChoices) -> Checks:
    _, pair, swapped = canonical_pairs(data.prizes, data.probabilities)
    first = np.unique(pair, return_index=True)[1]
    better = _dominant(data.prizes[first], data.probabilities[first])[pair]
    better = np.where(swapped == swapped[first][pair], better, -better)
    agreement = better * (data.right - 0.5)
    answered = ~np.isnan(data.right)
    by_subject: dict[str, Ints | Bools] = {
        ONE_SIDE: _always(data, answered, [data.right == 0, data.right == 1])
    }
    if "list" in data.labels:
        by_subject[SWITCHING] = _switching(data)
    duplicate = _repeats(data, pair, swapped, data.right)
    return Checks(answered, duplicate, pair, agreement < 0, agreement > 0, by_subject)


def _dominant(prizes: Floats, probabilities: Floats) -> Ints:
    """1 where the right lottery dominates to first order, -1 where the left does, else 0."""
    signed = (probabilities * np.array([-1, 1])[:, None]).reshape(len(prizes), -1)
    amounts = prizes.reshape(len(prizes), -1)
    order = np.argsort(-amounts, axis=1)
    amounts = np.take_along_axis(amounts, order, axis=1)
    # The right lottery's lead in the chance of each amount or more.
    lead = np.cumsum(np.take_along_axis(signed, order, axis=1), axis=1)[:, :-1]
    lead[amounts[:, :-1] == amounts[:, 1:]] = 0
    return np.asarray((lead > 1e-9).any(axis=1).astype(np.intp) - (lead < -1e-9).any(axis=1))


def _switching(data: LotteryChoices) -> Ints:
    """Each subject's lists with several switches. A file need not keep a list's order, so its
    rows are put in the order of the right lottery's lead in expected value."""
    means = (data.prizes * data.probabilities).sum(axis=2)
    lists = pd.factorize(data.labels["list"])[0]
    rows = np.flatnonzero(np.isin(data.right, (0, 1)) & data.labels["list"].ne("").to_numpy())
    own = data.subject * (lists.max() + 1) + lists
    lead = np.round(means[:, 1] - means[:, 0], 9)
    rows = rows[np.lexsort((data.right[rows], lead[rows], own[rows]))]
    switched = rows[1:][(np.diff(own[rows]) == 0) & (np.diff(data.right[rows]) != 0)]
    _, first, times = np.unique(own[switched], return_index=True, return_counts=True)
    return np.bincount(data.subject[switched[first[times > 1]]], minlength=len(data.subjects))


def _budgets(data: BudgetChoices) -> Checks:
    bundles, answered = data.bundles, data.answered
    alone = answered & ((bundles > 0).sum(axis=1) == 1)
    one_side = _always(data, answered, [alone & (amounts > 0) for amounts in bundles.T])
    against = along = None
    if data.probabilities is not None and data.goods == 2:
        # More should go to a state that is both no dearer and no less likely than the other.
        cheaper = np.sign(np.round(data.prices[:, 1] / data.prices[:, 0] - 1, 9))
        likelier = np.sign(np.round(data.probabilities[:, 0] - 0.5, 9))
        lean = bundles[:, 0] - bundles[:, 1]
        agreement = np.sign(cheaper + likelier) * lean
        margin = ROUNDING * bundles.max(axis=1)
        against, along = agreement < -margin, agreement > margin
    duplicate = _repeats(data, data.menu, *bundles.T)
    return Checks(answered, duplicate, data.menu, against, along, {ONE_SIDE: one_side})


def _menu_table(data: DataSet, checks: Checks) -> pd.DataFrame:
    menu = checks.menu
    first = np.sort(np.unique(menu, return_index=True)[1])
    terms = data.only(np.isin(np.arange(len(menu)), first)).to_frame()
    if isinstance(data, DiscreteChoices):  # whose tidy table has a row for each alternative
        terms = (
            data.labels.iloc[first].reset_index(drop=True).assign(alternatives=data.sizes[first])
        )
    own = ["subject", "trial", "choice", *data.covariates, *terms.filter(regex=r"^x\d+$")]
    terms = terms.drop(columns=own, errors="ignore")
    flags = {CHOICES: checks.answered, MISSING: ~checks.answered, DOMINATED: checks.against}
    counts = {
        name: np.bincount(menu[rows], minlength=len(first))[menu[first]]
        for name, rows in flags.items()
        if rows is not None
    }
    return pd.concat([pd.DataFrame(counts), terms], axis=1)
