"""Choices of a bundle of goods from a linear budget."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.dataset import DataSet
from choicescope.wording import counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BudgetChoices(DataSet):
    """A row a choice. Under risk the goods are payouts in states; in giving, good 1 is oneself."""

    kind: ClassVar[str] = "budgets"

    prices: Floats  # [row, good]
    income: Floats
    bundles: Floats  # [row, good]; all NaN where the choice is missing
    probabilities: Floats | None  # [row, good], under risk
    tokens: Ints  # the steps in each budget, or 0 where any split is allowed
    labels: pd.DataFrame  # the text column `menu`, where the source has it

    @property
    def goods(self) -> int:
        return int(self.prices.shape[1])

    @property
    def answered(self) -> Bools:
        answered: Bools = ~np.isnan(self.bundles[:, 0])
        return answered

    @cached_property
    def budget(self) -> Ints:
        """For each row, a number that it shares with the rows that offer the very same."""
        terms = [self.prices / self.income[:, None], self.tokens]
        if self.probabilities is not None:
            terms.append(self.probabilities)
        frame = pd.DataFrame(significant(np.column_stack(terms)))
        return frame.groupby(list(frame.columns)).ngroup().to_numpy()

    @cached_property
    def menus_named(self) -> bool:
        return labels_name_menus(self.labels, self.budget, self.subject)

    @cached_property
    def menu(self) -> Ints:
        """For each row, its menu's number: by label if they name menus, and else by budget."""
        if self.menus_named:
            return pd.factorize(self.labels["menu"], sort=True)[0]
        return self.budget

    def summary(self) -> str:
        parts = [
            counted(len(self.subjects), "simulated subject" if self.simulated else "subject"),
            counted(int(self.answered.sum()), "choice"),
            counted(int(self.menu.max()) + 1, "menu"),
        ]
        if self.goods > 2:
            parts.append(counted(self.goods, "good"))
        if missing := int((~self.answered).sum()):
            parts.append(counted(missing, "missing choice"))
        return ", ".join(parts)

    def to_frame(self) -> pd.DataFrame:
        def numbered(stem: str, values: Floats) -> dict[str, Floats]:
            return {f"{stem}{good + 1}": column for good, column in enumerate(values.T)}

        columns = {**numbered("price", self.prices), "income": self.income}
        if self.probabilities is not None:
            columns |= numbered("prob", self.probabilities[:, :-1])
        budgets = pd.DataFrame(columns | numbered("x", self.bundles))
        if self.tokens.any():
            budgets["tokens"] = self.tokens
        parts = [
            pd.DataFrame({"subject": np.array(self.subjects, dtype=object)[self.subject]}),
            self.labels,
            budgets,
            self.covariates.iloc[self.subject].reset_index(drop=True),
        ]
        return pd.concat(parts, axis=1)


def labels_name_menus(labels: pd.DataFrame, offer: Ints, subject: Ints) -> bool:
    """Whether each label stands for one offer. The number of a shuffled round does not, and
    the ids of rows or trials would hide the offers that subjects have in common."""
    if "menu" not in labels or labels["menu"].fillna("").eq("").any():
        return False
    label = pd.factorize(labels["menu"])[0]

    def varies(values: Ints, within: Ints) -> bool:
        return bool(pd.Series(values).groupby(within).nunique().max() > 1)

    return not varies(offer, label) and (varies(subject, label) or not varies(subject, offer))


def significant(values: Floats, bits: int = 30) -> Floats:
    """Rounded, by default to nine digits, so that arithmetic's last bits do not break a tie."""
    fraction, exponent = np.frexp(values)
    rounded: Floats = np.ldexp(np.round(fraction * 2**bits), exponent - bits)
    return rounded
