"""Choices between two lotteries."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd

from choicescope.arrays import Floats
from choicescope.data.dataset import DataSet
from choicescope.wording import counted

# The share of each choice that goes to the right lottery.
CHOICE_CODES = {"L": 0.0, "R": 1.0, "I": 0.5}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LotteryChoices(DataSet):
    """A row a choice. Slots are as the user gave them: in any order, repeated or unused."""

    kind: ClassVar[str] = "lotteries"

    prizes: Floats  # [row, side, slot], left then right; 0 in an unused slot
    probabilities: Floats  # the same shape; each side sums to 1
    right: Floats  # a value of CHOICE_CODES, or NaN where the choice is missing
    labels: pd.DataFrame  # the text columns `problem` and `list`, where the source has them
    # Other columns that vary within a subject, such as a treatment. With none, it has no rows.
    varying: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def missing(self) -> int:
        return int(np.isnan(self.right).sum())

    def summary(self) -> str:
        subjects = counted(len(self.subjects), "simulated subject" if self.simulated else "subject")
        parts = [subjects, counted(len(self.right) - self.missing, "choice")]
        if indifferent := int((self.right == 0.5).sum()):
            parts[-1] += f" ({indifferent:,} indifferent)"
        if self.missing:
            parts.append(counted(self.missing, "missing choice"))
        return ", ".join(parts)

    def to_frame(self) -> pd.DataFrame:
        lotteries = {
            f"{letter}{part}{slot + 1}": values[:, side, slot]
            for side, letter in enumerate("LR")
            for slot in range(self.prizes.shape[2])
            for part, values in (("a", self.prizes), ("p", self.probabilities))
        }
        codes = {share: code for code, share in CHOICE_CODES.items()}
        parts = [
            pd.DataFrame({"subject": np.array(self.subjects, dtype=object)[self.subject]}),
            self.labels,
            pd.DataFrame({**lotteries, "choice": pd.Series(self.right).map(codes)}),
            self.covariates.iloc[self.subject].reset_index(drop=True),
            self.varying,
        ]
        return pd.concat(parts, axis=1)
