"""The tidy layouts, which are told apart by their columns."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from choicescope.data.dataset import DataSet
from choicescope.errors import DataError
from choicescope.importing.budgets import budgets_from
from choicescope.importing.discrete import discrete_from
from choicescope.importing.formats import Reading, name_of, read_grid
from choicescope.importing.line import line_from
from choicescope.importing.lotteries import lotteries_from
from choicescope.importing.problems import ImportProblems, Problem, Problems, problems_in
from choicescope.importing.tables import Source, SourceTable, named_table
from choicescope.jobs import Job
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
    Layout("line", r"low|high", "subject, low, high and choice", line_from),
    Layout("discrete", r"alternative|chosen", "subject, menu, alternative, chosen", discrete_from),
)


def read_data(
    source: Source,
    name: str | None = None,
    *,
    kind: str | None = None,
    sheet: str = "",
    job: Job | None = None,
) -> DataSet:
    """Read a tidy file or data frame, of the given kind or else of the kind its columns show.

    Of a workbook it reads `sheet`, or else the first sheet that is tidy.
    """
    name, job = name or name_of(source), job or Job()
    layouts = layouts_for(kind)
    first = read_grid(source, name, Reading(sheet), job)
    others = [part for part in first.parts if part != first.part and not sheet]
    grid = first
    if first.format in ("Workbook", "R"):
        for part in others:
            if is_tidy(grid.header or [], kind):
                break
            with suppress(DataError):  # an empty sheet, say
                grid = read_grid(source, name, Reading(part), job)
        grid = grid if is_tidy(grid.header or [], kind) else first
    table = named_table(grid, source, name, Reading())
    if others:
        unread = listed([part for part in grid.parts if part != grid.part])
        table = table.adding({}, f"Only {grid.part} was read from {name}, not {unread}.")
    layout = max(layouts, key=lambda layout: layout.matches(table))
    if not layout.matches(table):
        needs = "; ".join(f"{layout.needs} ({layout.kind})" for layout in layouts)
        raise DataError(
            f"{table.name} lacks the columns of tidy {kind or 'data'}: {needs}. "
            f"Its columns are {listed(list(table.columns), most=20)}. "
            "The import wizard takes other layouts."
        )
    job.check()
    return data_from(table, layout)


def layouts_for(kind: str | None) -> list[Layout]:
    layouts = [layout for layout in LAYOUTS if kind in (None, layout.kind)]
    if not layouts:
        kinds = listed([layout.kind for layout in LAYOUTS])
        raise DataError(f"There is no kind of data called {kind!r}. The kinds are: {kinds}.")
    return layouts


def is_tidy(header: Sequence[str], kind: str | None = None) -> bool:
    """Whether the names, at least, are those of a tidy layout."""
    names = [name.lower() for name in header]
    return "subject" in names and any(
        re.fullmatch(layout.telltale, name) for layout in layouts_for(kind) for name in names
    )


def is_chance(column: str) -> bool:
    return bool(re.fullmatch(r"(?i)([lr]?p|prob)\d+", column))


def data_from(table: SourceTable, layout: Layout) -> DataSet:
    """Read the table in that layout, or tell all that is wrong with it, each with its cell."""
    columns = {key: x.divided() if is_chance(key) else x for key, x in table.columns.items()}
    table = replace(table, columns=columns)
    try:
        return layout.read(table)
    except DataError as error:
        problems = Problems(problems_in(error))
    if not problems[0].place and table.named:
        words = [word for word in re.findall(r"\w+", problems[0].text.lower()) if word in table]
        column = next((word for word in words if re.fullmatch(layout.telltale, word)), "subject")
        if words and problems[0].text.lower().startswith(f"column {words[0]} "):
            column = words[0]
        problems[0] = Problem(problems[0].text, table[column].place(table.named[-1]))
    # A layout stops at its first fault, so the other cells are looked over here.
    told = {problem.place for problem in problems}
    more = Problems()
    for column in table.columns:
        if re.fullmatch(layout.telltale, column) and column[-1].isdigit():
            with more.gather():
                table.check_numbers(table[column].name or column, optional=True)
    raise ImportProblems([*problems, *(each for each in more if each.place not in told)])
