"""The list of analyses. It imports none of them, so that help and the start page are instant."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from choicescope.analyses.declaration import Analysis
    from choicescope.data.dataset import DataSet

LONGEST_LIST = 30  # rows


@dataclass(frozen=True)
class Entry:
    command: str  # also its module here, with _ for -, which defines ANALYSIS
    title: str
    summary: str
    takes: str | None  # the kind of data set, or None for a simulator or a plan
    examples: Mapping[str, str] = field(default_factory=dict)  # each one's name and title
    also: tuple[str, ...] = ()  # other kinds that it takes, for which it is not offered first
    suits: Callable[[Any], bool] = lambda data: True  # whether to offer it for these very data
    leads: Callable[[Any], bool] = lambda data: False  # whether to offer it before all others
    plans: bool = False  # it takes no data, and unlike a simulator it makes none

    @property
    def kinds(self) -> tuple[str | None, ...]:
        return (self.takes, *self.also)

    def load(self) -> "Analysis":
        module = import_module(f"choicescope.analyses.{self.command.replace('-', '_')}")
        return cast("Analysis", module.ANALYSIS)


def _one_task_each(data: "DataSet") -> bool:
    """One choice or one price list a subject, from which nobody's own noise can be told."""
    each, lists = len(data.subject) / len(data.subjects), getattr(data, "labels", {}).get("list")
    if lists is None or each > LONGEST_LIST:
        return each == 1
    return bool(lists.iloc[0]) and lists.nunique() == 1


ENTRIES = (
    Entry(
        "welfare",
        "Welfare costs of noise",
        "Fit each subject's choices under risk, and put a money value on their noise.",
        takes="lotteries",
        examples={"welfare": "Welfare costs: 218 simulated subjects on the Danish battery"},
        also=("budgets", "discrete"),
        suits=lambda data: data.probabilities is not None,
    ),
    Entry(
        "welfare-covariates",
        "Welfare costs by covariate",
        "Regress the costs of noise on subjects' traits, and compare treatments.",
        takes="lotteries",
        examples={"covariates": "Costs by covariate: simulated subjects with simulated traits"},
    ),
    Entry(
        "compare-models",
        "Compare choice models",
        "Set costs under several models side by side, and classify each subject.",
        takes="lotteries",
        examples={"models": "Comparing models: 120 simulated subjects, EUT or RDU"},
    ),
    Entry(
        "pooled",
        "Pooled estimation",
        "Fit one model to all choices, with covariates and errors clustered by subject.",
        takes="lotteries",
        examples={"pooled": "Pooled estimation: simulated subjects with a treatment"},
    ),
    Entry(
        "hierarchical",
        "Hierarchical estimation",
        "Fit the population, and let it sharpen each subject's parameters and costs.",
        takes="lotteries",
        examples={"hierarchical": "Hierarchical costs: 218 simulated subjects, 20 choices each"},
    ),
    Entry(
        "simulate",
        "Simulate lottery choices",
        "Draw lottery choices from known preferences, on the Danish battery.",
        takes=None,
    ),
    Entry(
        "orum",
        "Ordered random utility",
        "Test three nested models of ordered types, on budgets, lines, menus or price lists.",
        takes="budgets",
        examples={
            "risk": "Ordered random utility: simulated choices under risk",
            "altruism": "Ordered random utility: simulated giving",
            "line": "Ordered random utility: simulated choices on a line",
            "menus": "Ordered random utility: simulated discrete menus",
            "price-list": "Ordered random utility: simulated Holt-Laury lists",
            "gaussian": "Gaussian types: simulated lottery pairs",
            "mixture": "A mixture of types: simulated choices on a line",
            "treatment": "A treatment's effect: simulated Eckel-Grossman choices",
            "random-budgets": "Ordered random utility: simulated random budgets",
        },
        also=("line", "discrete", "lotteries"),
        suits=lambda data: data.kind != "budgets" or data.goods == 2,
        leads=_one_task_each,
    ),
    Entry(
        "consistency",
        "Consistency of choices",
        "Check each subject's budget choices for GARP, against random choosers.",
        takes="budgets",
        examples={"consistency": "Consistency: 200 simulated subjects on random budgets"},
    ),
    Entry(
        "simulate-budgets",
        "Simulate budget choices",
        "Draw choices from logistic types, on the risk or altruism menus of the ORUM paper.",
        takes=None,
    ),
    Entry(
        "simulate-menus",
        "Simulate menus and price lists",
        "Draw choices from ordered types: on a line, from discrete menus, or in lottery tasks.",
        takes=None,
    ),
    Entry(
        "plan",
        "Plan a lottery study",
        "See how well a battery recovers preferences and costs, and a treatment's power.",
        takes=None,
        plans=True,
    ),
    Entry(
        "plan-orum",
        "Plan a study of ordered types",
        "See the size and power of the ORUM tests on your menus, and of a treatment.",
        takes=None,
        plans=True,
    ),
)
CATALOGUE = {entry.command: entry for entry in ENTRIES}
