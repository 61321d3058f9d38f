"""The settings of the consistency analysis."""

from dataclasses import dataclass

from choicescope.settings import Settings, setting


@dataclass(frozen=True)
class ConsistencySettings(Settings):
    draws: int = setting(
        100,
        "Random choosers a subject",
        "Each picks at random on that subject's budgets; 0 skips them.",
        within=(0, 10_000),
    )
    across_odds: bool = setting(
        False,
        "Compare across probabilities",
        "Under risk. If off, only choices with the same probabilities can contradict each other.",
    )
    effort: int = setting(
        500,
        "Houtman-Maks effort",
        "Thousands of search steps a choice, with three or more goods. Two need no search.",
        within=(1, 10_000_000),
        rare=True,
    )
