"""Following the answers so far, as far as they go. This runs off the UI thread."""

from dataclasses import dataclass, field, replace

from choicescope.data.checks import check_data
from choicescope.data.dataset import DataSet
from choicescope.importing import recipes
from choicescope.importing.formats import Reading, Source
from choicescope.importing.problems import Problems
from choicescope.importing.recipes import Recipe
from choicescope.importing.sources import Opened, Sources
from choicescope.importing.steps import ORDER, Gather, Join, Keep, Step
from choicescope.importing.tables import SourceTable
from choicescope.importing.values import Codes
from choicescope.results import Finding


@dataclass(frozen=True, eq=False)
class Request:
    files: list[tuple[Source, Reading]]
    recipe: Recipe
    sources: Sources
    unmatched: list[Join] = field(default_factory=list)  # to be read, but not yet joined
    saved: bool = False  # the recipe's steps are in their order already


@dataclass(eq=False)
class Progress:
    """Each stage that could be reached, and what stopped the next."""

    request: Request
    recipe: Recipe
    opened: list[Opened | None] = field(default_factory=list)
    first: SourceTable | None = None  # the choices' files, appended
    joined: dict[str, SourceTable] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)  # of every column met on the way
    latest: SourceTable | None = None  # after the steps that could be taken
    shaped: SourceTable | None = None
    tidy: SourceTable | None = None
    data: DataSet | None = None
    findings: tuple[Finding, ...] = ()
    problems: Problems = field(default_factory=Problems)

    @property
    def tidy_as_it_is(self) -> bool:
        """Every column plays the part that its name gives it in a tidy file."""
        columns = self.recipe.columns.items()
        named = {name: x.column if isinstance(x, Codes) else x for name, x in columns}
        own = all(str(value).lower() == name.lower() for name, value in named.items())
        return own and not self.recipe.steps


def work_out(request: Request) -> Progress:
    done, sources = Progress(request, request.recipe), request.sources
    for source, reading in request.files:
        done.opened.append(None)
        with done.problems.gather():
            done.opened[-1] = sources.shelf.open(source, reading, sources.job)
    if done.problems or not sources.choices:
        return done
    with done.problems.gather():
        done.shaped = _shape(done, sources)
        if done.recipe.columns:
            done.tidy = recipes.tidied(done.recipe, done.shaped, sources)
            done.data = recipes.finish(done.recipe, done.tidy, sources, None)
            done.findings = check_data(done.data).findings
    return done


def _shape(done: Progress, sources: Sources) -> SourceTable:
    """Take each step as soon as its columns are there, so that nobody is asked for an order."""
    table = done.first = done.latest = sources.read(sources.choices, done.recipe.reading)
    done.names = table.names
    saved, waiting = done.request.saved, list(done.recipe.steps)
    for step in (*waiting, *done.request.unmatched):
        if isinstance(step, Join):
            done.joined[step.name] = sources.joined(step)
    if not saved:
        waiting.sort(key=_urgency)
    taken = []
    while waiting:
        sources.job.check()
        step = next((x for x in waiting if saved or _ready(x, table)), waiting[0])
        waiting.remove(step)
        table = done.latest = step.apply(table, sources)
        done.names = list(dict.fromkeys([*done.names, *table.names]))
        taken.append(step)
    done.recipe = replace(done.recipe, steps=tuple(taken))
    return table


def _urgency(step: Step) -> int:
    if isinstance(step, Join):
        return 0 if ORDER in step.on else 2
    return 1 if isinstance(step, Keep) else 3


def _ready(step: Step, table: SourceTable) -> bool:
    if isinstance(step, Gather):
        return True
    return all(name in table for name in (step.on if isinstance(step, Join) else [step.column]))
