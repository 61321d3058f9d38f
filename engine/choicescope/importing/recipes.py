"""A recipe: the steps from an experimenter's own files to a data set."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from choicescope.data.conditions import Condition
from choicescope.data.dataset import DataSet
from choicescope.errors import DataError, OutputError
from choicescope.importing import recipe_text
from choicescope.importing.budgets import OFF_THE_LINE
from choicescope.importing.cells import Cells
from choicescope.importing.formats import Pasted, Reading, Source, name_of
from choicescope.importing.problems import Problems
from choicescope.importing.sources import Sources, assign
from choicescope.importing.steps import FILE, ORDER, Gather, Join, Step
from choicescope.importing.tables import SourceTable, unused_name
from choicescope.importing.tidy import data_from, is_chance, layouts_for
from choicescope.importing.values import Label, Rest, Value, cells_of, columns_in
from choicescope.jobs import Job
from choicescope.wording import counted

MOST_MOVED = 0.1  # more choices than this share off their lines means a wrong column

# Names with a meaning in some tidy layout. A column so named is used only if the recipe says so.
_MEANINGFUL = re.compile(
    r"subject|problem|list|menu|trial|choice|chosen|alternative|rank|threshold|income|tokens|low"
    r"|high|([lr]?[ap]|price|max|x|prob)\d+"
)


@dataclass(frozen=True)
class Recipe:
    """Read the files and append them, take the `steps`, then make the tidy `columns`."""

    kind: str
    columns: dict[str, Value] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    file: str = ""  # the name of the file that it was made for
    reading: Reading = field(default_factory=Reading)
    shared_ids: bool = False  # an id is the same person in every file
    swap: Condition | None = None  # the rows in which the left lottery was shown on the right
    through_choices: bool = False  # move a budget line to a choice that rounding put off it
    currency: str = ""

    def to_text(self) -> str:
        return recipe_text.dumps(self)

    @classmethod
    def from_text(cls, text: str, name: str = "The recipe") -> "Recipe":
        return recipe_text.loads(cls, text, name)

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            # A file's name can hold a lone surrogate, which this turns into JSON's own escape.
            Path(path).write_text(self.to_text(), encoding="utf-8", errors="backslashreplace")
        except OSError as error:
            raise OutputError(f"{path} cannot be written: {error.strerror}.") from None

    def sources(self, files: Sequence[Source], known: Sequence[Path | Pasted] = ()) -> Sources:
        return assign(files, self.file, [x for x in self.steps if isinstance(x, Join)], known)

    def tables_beside(self, path: Path) -> list[Path]:
        """Where its tables to join would be, if they were kept with the recipe's own file."""
        return [path.parent / Path(x.file).name for x in self.steps if isinstance(x, Join)]


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    try:
        with Path(path).open("rb") as file:
            text = file.read(recipe_text.MOST_BYTES + 1).decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise DataError(f"The recipe {path} cannot be read: {error.strerror}.") from None
    return Recipe.from_text(text, Path(path).name)


def import_data(
    files: Source | Sequence[Source],
    recipe: Recipe | str | os.PathLike[str],
    name: str | None = None,
    job: Job | None = None,
) -> DataSet:
    """Apply a recipe, or a recipe's file, to one file or several."""
    recipe, sources = prepared(files, recipe)
    return follow(recipe, replace(sources, job=job or Job()), name)


def prepared(
    files: Source | Sequence[Source], recipe: Recipe | str | os.PathLike[str]
) -> tuple[Recipe, Sources]:
    given = [files] if isinstance(files, str | os.PathLike | pd.DataFrame | Pasted) else files
    if isinstance(recipe, Recipe):
        return recipe, recipe.sources(given)
    found = read_recipe(recipe)
    return found, found.sources(given, found.tables_beside(Path(recipe)))


def follow(recipe: Recipe, sources: Sources, name: str | None = None) -> DataSet:
    return finish(recipe, tidied(recipe, shaped(recipe, sources), sources), sources, name)


def shaped(recipe: Recipe, sources: Sources) -> SourceTable:
    """The table after the recipe's steps: a row a choice, in the user's own columns."""
    table = sources.read(sources.choices, recipe.reading)
    for step in recipe.steps:
        sources.job.check()
        table = step.apply(table, sources)
    return table


def tidied(recipe: Recipe, table: SourceTable, sources: Sources) -> SourceTable:
    """The tidy columns, and after them the others, which may be covariates."""
    problems = Problems()
    made: dict[str, Cells] = {}
    for name, value in sorted(recipe.columns.items(), key=lambda item: type(item[1]) is Rest):
        sources.job.check()
        if isinstance(value, Rest) and problems:
            continue
        with problems.gather():
            if name.lower() == "subject" and FILE in table and not recipe.shared_ids:
                own = table.adding({"subject": cells_of(value, table, made)})
                made[name] = Label((FILE, "subject"), "/").cells(own, made)
            else:
                cells = cells_of(value, table, made)
                made[name] = cells.divided() if is_chance(name) else cells
    problems.raise_any()
    made = {name: made[name] for name in recipe.columns}
    if recipe.swap:
        made = _swapped(made, recipe.swap, table)
    if recipe.currency:
        made["currency"] = Cells.repeated(recipe.currency, len(table))

    used = {column.lower() for value in recipe.columns.values() for column in columns_in(value)}
    used |= {step.into.lower() for step in recipe.steps if isinstance(step, Gather)}
    tidy = replace(table, columns={}).adding(made)
    for key, cells in table.columns.items():
        if key not in used and not key.endswith(ORDER):
            clash = key in tidy or _MEANINGFUL.fullmatch(key)
            name = unused_name(f"{cells.name} (source)" if clash else cells.name, tidy.columns)
            tidy = tidy.adding({name: cells})
    return _through_choices(tidy) if recipe.through_choices else tidy


def finish(recipe: Recipe, tidy: SourceTable, sources: Sources, name: str | None) -> DataSet:
    sources.job.check()
    data = data_from(tidy, layouts_for(recipe.kind)[0])
    sources.job.check()
    # Another file than the recipe names may be the wrong one, so it is never taken in silence.
    notes = [
        f"{name_of(sources.others[step.name])} was read in place of {step.file}."
        for step in recipe.steps
        if isinstance(step, Join) and step.file and name_of(sources.others[step.name]) != step.file
    ]
    notes += sources.unread(recipe.reading, [x for x in recipe.steps if isinstance(x, Join)])
    return replace(data, name=name or data.name, notes=(*notes, *data.notes))


def _through_choices(tidy: SourceTable) -> SourceTable:
    """Take spending as income where it is too far from it: in a few rows, not as a rule."""
    goods = [key[1:] for key in tidy.columns if re.fullmatch(r"x\d+", key)]
    spent = np.zeros(len(tidy))
    if "max1" in tidy:
        terms = {f"max{good}": tidy.numbers(f"max{good}") for good in goods}
        prices = [1 / np.where(x > 0, x, np.nan) for x in terms.values()]
    else:
        terms = {"income": tidy.numbers("income") if "income" in tidy else spent + 1}
        income = np.where(terms["income"] > 0, terms["income"], np.nan)
        prices = [tidy.numbers(f"price{good}") / income for good in goods]
    for good, price in zip(goods, prices, strict=True):
        spent += price * tidy.numbers(f"x{good}", optional=True)
    off = (np.abs(spent - 1) > OFF_THE_LINE) & (spent > 0)
    if not 0 < off.mean() <= MOST_MOVED:
        return tidy
    moved = {
        key: replace(Cells.of_numbers(x * np.where(off, spent, 1)), place=tidy["x1"].place)
        for key, x in terms.items()
    }
    note = (
        f"The budget line was moved to pass through {counted(int(off.sum()), 'choice')} that lay "
        f"over {OFF_THE_LINE:.0%} off it, costing {spent[off].min():.0%} to {spent[off].max():.0%} "
        "of income."
    )
    return tidy.adding(moved, note)


def _swapped(made: dict[str, Cells], swap: Condition, table: SourceTable) -> dict[str, Cells]:
    cells, size = table[swap.column], len(table)
    advice = "Column {column} is empty in {where}, so the sides are unknown. Fill it in."
    if "empty" not in swap.test:
        table.refuse(swap.column, cells.missing & ~made.get("choice", cells).missing, advice)
    rows = np.arange(size) + size * swap.holds(cells.texts, cells.values, cells.absent)[cells.codes]
    blank = Cells.repeated("", size)
    sided = {
        name.capitalize(): x for name, x in made.items() if re.fullmatch(r"(?i)[lr][ap]\d+", name)
    }
    swapped = {name: cells for name, cells in made.items() if name.capitalize() not in sided}
    for side, other in ("LR", "RL"):
        for slot in dict.fromkeys(name[1:] for name in sided):
            both = [sided.get(side + slot, blank), sided.get(other + slot, blank)]
            swapped[side + slot] = Cells.stacked(both).take(rows)
    return swapped
