"""What choices on a line and from discrete menus have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.budgets import labels_name_menus, significant
from choicescope.data.dataset import DataSet
from choicescope.wording import counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MenuChoices(DataSet):
    labels: pd.DataFrame  # the text columns `menu` and `trial`, where the source has them

    @property
    @abstractmethod
    def answered(self) -> Bools:
        """The rows whose choice is not missing."""

    @property
    @abstractmethod
    def terms(self) -> Floats:
        """[row, ...]: finite numbers that say what was on offer."""

    @cached_property
    def offer(self) -> Ints:
        """For each row, a number that it shares with the rows that offer the very same."""
        terms = np.ascontiguousarray(significant(self.terms) + 0.0)  # -0 is 0
        # Most rows repeat, and rows sort far quicker as bytes than as numbers.
        _, first, kind = np.unique(terms.view(f"V{terms[0].nbytes}").ravel(), True, True)
        return np.unique(terms[first], axis=0, return_inverse=True)[1][kind]

    @cached_property
    def menus_named(self) -> bool:
        return labels_name_menus(self.labels, self.offer, self.subject)

    @cached_property
    def menu(self) -> Ints:
        """For each row, its menu's number: by label if they name menus, and else by offer."""
        return pd.factorize(self.labels["menu"], sort=True)[0] if self.menus_named else self.offer

    def summary(self) -> str:
        parts = [
            counted(len(self.subjects), "simulated subject" if self.simulated else "subject"),
            counted(int(self.answered.sum()), "choice"),
            counted(int(self.menu.max()) + 1, "menu"),
        ]
        if missing := int((~self.answered).sum()):
            parts.append(counted(missing, "missing choice"))
        return ", ".join(parts)

    def _tidy(self, own: pd.DataFrame, rows: Ints) -> pd.DataFrame:
        """The layout's own columns, which are about those rows, among the common ones."""
        subject = self.subject[rows]
        parts = [
            pd.DataFrame({"subject": np.array(self.subjects, dtype=object)[subject]}),
            self.labels.iloc[rows].reset_index(drop=True),
            own,
            self.covariates.iloc[subject].reset_index(drop=True),
        ]
        return pd.concat(parts, axis=1)
