"""The tidy layouts, which are told apart by their columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from choicescope.data.dataset import DataSet
from choicescope.errors import DataError
from choicescope.importing.budgets import budgets_from
from choicescope.importing.lotteries import lotteries_from
from choicescope.importing.tables import Source, SourceTable, read_table
from choicescope.wording import listed


@dataclass(frozen=True)
class Layout:
    kind: str  # of the data set that it gives
    telltale: str  # a pattern for the names, in lower case, of columns that only it has
    needs: str  # its columns, for a message
    read: Callable[[SourceTable], DataSet]

    def matches(self, table: SourceTable) -> int:
        return sum(bool(re.fullmatch(self.telltale, name)) for name in table.columns)


LAYOUTS = (
    Layout("lotteries", r"[lr][ap]\d+", "subject, La1, Lp1, Ra1, Rp1 and choice", lotteries_from),
    Layout("budgets", r"(price|max|x)\d+", "subject, price1, price2, x1 and x2", budgets_from),
)


def read_data(source: Source, name: str | None = None, *, kind: str | None = None) -> DataSet:
    """Read a tidy file or data frame, of the given kind or else of the kind its columns show."""
    layouts = [layout for layout in LAYOUTS if kind in (None, layout.kind)]
    if not layouts:
        kinds = listed([layout.kind for layout in LAYOUTS])
        raise DataError(f"There is no kind of data called {kind!r}. The kinds are: {kinds}.")
    table = read_table(source, name)
    layout = max(layouts, key=lambda layout: layout.matches(table))
    if not layout.matches(table):
        needs = " ".join(f"Tidy {layout.kind} have {layout.needs}." for layout in layouts)
        raise DataError(
            f"{table.name} lacks the columns of tidy {kind or 'data'}. {needs} "
            f"Its columns are {listed(list(table.columns), most=20)}."
        )
    return layout.read(table)
