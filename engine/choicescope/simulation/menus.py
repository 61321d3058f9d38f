"""Choices on a line, from discrete menus and between lotteries, by types drawn at random.

Each design takes `draw(menus)`, which gives a type for each subject and menu, and which tremble.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from choicescope.arrays import Bools, Floats, Ints
from choicescope.data.discrete import DiscreteChoices
from choicescope.data.line import LineChoices
from choicescope.data.lotteries import LotteryChoices
from choicescope_resources import resource

Draw = Callable[[int], tuple[Floats, Bools]]

INTERVALS = np.array([[-0.5, 1.5], [-0.5, 0.5], [0, 1], [0.5, 1.5], [0.25, 0.75], [0, 2]])
LOCATIONS = {"a": -0.2, "b": 0.3, "c": 0.7, "d": 1.4}
STAKES = (1, 10)  # of the price lists


def _rows(name: str, people: pd.DataFrame, each: int) -> tuple[Ints, dict[str, Any]]:
    """Each row's task, and the fields of every data set."""
    subject, task = np.divmod(np.arange(len(people) * each), each)
    return task, {
        "name": f"Simulated {name}",
        "subjects": tuple(str(number + 1) for number in range(len(people))),
        "subject": subject,
        "row_number": np.arange(len(subject)) + 2,  # as in a file, beneath its header
        "covariates": people,
    }


def _labels(**columns: Any) -> pd.DataFrame:
    return pd.DataFrame(columns).astype("str")


def line(draw: Draw, people: pd.DataFrame, random: np.random.Generator) -> LineChoices:
    """Each picks the point nearest to their peak."""
    peaks, trembling = draw(len(INTERVALS))
    menu, common = _rows("choices on a line", people, len(INTERVALS))
    low, high = INTERVALS[menu].T
    choice = np.where(trembling, random.uniform(low, high), peaks.clip(low, high))
    return LineChoices(**common, labels=_labels(menu=menu + 1), low=low, high=high, choice=choice)


def subsets(draw: Draw, people: pd.DataFrame, random: np.random.Generator) -> DiscreteChoices:
    """Every menu of four alternatives on a line. Each picks the nearest to their peak."""
    names, points = tuple(LOCATIONS), np.array([*LOCATIONS.values(), np.inf])
    sets = [own for size in (2, 3, 4) for own in combinations(range(4), size)]
    peaks, trembling = draw(len(sets))
    menu, common = _rows("discrete menus", people, len(sets))
    offered = np.array([[*own, -1, -1][:4] for own in sets])[menu]
    nearest = np.abs(points[offered] - peaks[:, None]).argmin(axis=1)
    halfway = (points[offered[:, 1:]] + points[offered[:, :-1]]) / 2
    thresholds = np.pad(halfway.round(12), ((0, 0), (1, 0)), constant_values=np.nan)
    return DiscreteChoices(
        **common,
        labels=_labels(menu=np.array(["".join(names[at] for at in own) for own in sets])[menu]),
        alternatives=names,
        offered=offered,
        chosen=np.where(trembling, random.integers((offered >= 0).sum(axis=1)), nearest),
        thresholds=np.where(offered >= 0, thresholds, 0),
    )


def _design(name: str, sides: str | tuple[str]) -> tuple[Floats, Floats]:
    """[row, side, slot] prizes and probabilities."""
    frame = pd.read_csv(resource("designs", f"{name}.csv")).fillna(0)
    prizes, chances = (
        np.stack([frame.filter(regex=rf"^{side}{part}\d+$").to_numpy(float) for side in sides], 1)
        for part in "ap"
    )
    return prizes, chances


def _best(prizes: Floats, chances: Floats, types: Floats) -> Ints:
    """The lottery of [row, lottery, slot] that each row's CRRA type values most."""
    power = (1 - types.clip(-30, 30))[:, None, None]
    with np.errstate(divide="ignore"):
        utilities = np.where(chances > 0, prizes, 1) ** power / power
    return np.asarray((chances * utilities).sum(axis=2).argmax(axis=1))


def gambles(draw: Draw, people: pd.DataFrame, random: np.random.Generator) -> DiscreteChoices:
    """One choice each among Eckel and Grossman's five gambles."""
    types, trembling = draw(1)
    menu, common = _rows("Eckel-Grossman choices", people, 1)
    prizes, chances = (x.swapaxes(0, 1)[menu] for x in _design("eckel-grossman", ("",)))
    count = prizes.shape[1]
    return DiscreteChoices(
        **common,
        labels=_labels(menu=menu + 1),
        alternatives=tuple(str(at + 1) for at in range(count)),
        offered=np.tile(np.arange(count), (len(menu), 1)),
        chosen=np.where(
            trembling, random.integers(count, size=len(menu)), _best(prizes, chances, types)
        ),
        prizes=prizes,
        probabilities=chances,
    )


def pairs(draw: Draw, people: pd.DataFrame, random: np.random.Generator) -> LotteryChoices:
    """Holt and Laury's ten pairs, each answered by a type of its own."""
    prizes, chances = _design("holt-laury", "LR")
    types, trembling = draw(len(prizes))
    pair, common = _rows("lottery pairs", people, len(prizes))
    right = np.where(
        trembling, random.integers(2, size=len(pair)), _best(prizes[pair], chances[pair], types)
    )
    return LotteryChoices(
        **common,
        labels=_labels(problem=pair + 1),
        prizes=prizes[pair],
        probabilities=chances[pair],
        right=1.0 * right,
    )


def price_lists(draw: Draw, people: pd.DataFrame, random: np.random.Generator) -> LotteryChoices:
    """Holt and Laury's list at two stakes. One type answers a list, or it switches anywhere."""
    prizes, chances = _design("holt-laury", "LR")
    size = len(prizes)
    types, trembling = draw(len(STAKES))
    types, trembling = types.repeat(size), trembling.repeat(size)
    task, common = _rows("price lists", people, size * len(STAKES))
    stake, row = np.array(STAKES)[task // size], task % size
    anywhere = row >= random.integers(size + 1, size=len(task) // size).repeat(size)
    prizes, chances = prizes[row] * stake[:, None, None], chances[row]
    return LotteryChoices(
        **common,
        labels=_labels(problem=task + 1, list=[f"x{own}" for own in stake]),
        prizes=prizes,
        probabilities=chances,
        right=1.0 * np.where(trembling, anywhere, _best(prizes, chances, types)),
    )


DESIGNS = {
    "line": line,
    "subsets": subsets,
    "pairs": pairs,
    "price-list": price_lists,
    "gambles": gambles,
}
