"""The tidy layout of choices on a line: subject, low, high, choice."""

import numpy as np

from choicescope.data.line import LineChoices
from choicescope.importing.tables import SourceTable

LARGEST = 1e50  # sums of squares of such numbers stay within a float
SLACK = 1e-6  # of the menu's length: single precision can put a choice at an end just past it


def line_from(table: SourceTable) -> LineChoices:
    table.require("subject", "low", "high", "choice")
    common = table.common_fields(["low", "high", "choice", "menu"])
    low, high = table.numbers("low"), table.numbers("high")
    choice = table.numbers("choice", optional=True)
    for column, values in (("low", low), ("high", high)):
        limit = f"Column {{column}} holds {{cell}} in {{where}}. The limit is ±{LARGEST}."
        table.refuse(column, np.abs(values) > LARGEST, limit)
    table.refuse(
        "high",
        high <= low,
        "Column high holds {cell}, which is not above low, in {where}. A menu runs from low up "
        "to high.",
    )
    slack = SLACK * (high - low)
    outside = (choice < low - slack) | (choice > high + slack)
    first = np.argmax(outside)
    table.refuse(
        "choice",
        outside,
        f"The choice {{cell}} is not in its menu, from {low[first]:.10g} to {high[first]:.10g}, "
        "in {where}. Correct it, or leave a missing choice empty.",
    )
    return LineChoices(
        **common, low=low, high=high, choice=choice.clip(low, high), labels=table.labels("menu")
    )
