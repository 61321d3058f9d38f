"""The list of analyses: each module or package here that has a line `ENTRY = Entry(...)`.

That line is read from the source, which installers ship too. Importing an analysis takes a second,
and help and the start page must be instant.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from choicescope import analyses

if TYPE_CHECKING:
    from choicescope.analyses.declaration import Analysis
    from choicescope.data.dataset import DataSet

LONGEST_LIST = 30  # rows
# In menus and help. Any others follow, by name.
ORDER = (
    "welfare",
    "welfare-covariates",
    "compare-models",
    "pooled",
    "hierarchical",
    "simulate",
    "orum",
    "consistency",
    "simulate-budgets",
    "simulate-menus",
    "plan",
    "plan-orum",
)


@dataclass(frozen=True)
class Entry:
    command: str  # also its module here, with _ for -, which defines ANALYSIS
    title: str
    summary: str
    takes: str | None  # the kind of data set, or None for a simulator or a plan
    examples: Mapping[str, str] = field(default_factory=dict)  # each one's name and title
    also: tuple[str, ...] = ()  # other kinds that it takes, for which it is not offered first
    needs: str = ""  # one of CONDITIONS: it is offered only for such data
    first_for: str = ""  # one of CONDITIONS: for such data it is offered before all others
    plans: bool = False  # it takes no data, and unlike a simulator it makes none

    @property
    def kinds(self) -> tuple[str | None, ...]:
        return (self.takes, *self.also)

    def suits(self, data: "DataSet") -> bool:
        return not self.needs or CONDITIONS[self.needs](data)

    def leads(self, data: "DataSet") -> bool:
        return bool(self.first_for) and CONDITIONS[self.first_for](data)

    def load(self) -> "Analysis":
        module = import_module(f"choicescope.analyses.{self.command.replace('-', '_')}")
        return cast("Analysis", module.ANALYSIS)


def _one_task_each(data: "DataSet") -> bool:
    """One choice or one price list a subject, from which nobody's own noise can be told."""
    each, lists = len(data.subject) / len(data.subjects), getattr(data, "labels", {}).get("list")
    if lists is None or each > LONGEST_LIST:
        return each == 1
    return bool(lists.iloc[0]) and lists.nunique() == 1


CONDITIONS: dict[str, Callable[[Any], bool]] = {
    "probabilities": lambda data: data.probabilities is not None,
    "two goods": lambda data: data.kind != "budgets" or data.goods == 2,
    "one task each": _one_task_each,
}


def _entries() -> Iterator[Entry]:
    for folder in map(Path, analyses.__path__):
        for path in (*folder.glob("*.py"), *folder.glob("*/__init__.py")):
            if rest := path.read_text("utf-8").partition("\nENTRY = ")[2]:
                call: Any = cast(ast.Expr, ast.parse(rest, path).body[0]).value
                try:
                    named = {item.arg: ast.literal_eval(item.value) for item in call.keywords}
                    yield Entry(*map(ast.literal_eval, call.args), **named)
                except ValueError:
                    raise ValueError(f"The ENTRY of {path} can hold only literals.") from None


def _place(entry: Entry) -> tuple[int, str]:
    return (*ORDER, entry.command).index(entry.command), entry.command


ENTRIES = tuple(sorted(_entries(), key=_place))
CATALOGUE = {entry.command: entry for entry in ENTRIES}
