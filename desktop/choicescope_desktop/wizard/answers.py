"""From the answers on the wizard's pages to the work that they ask for."""

from dataclasses import replace

from choicescope.importing.formats import name_of
from choicescope.importing.recipes import Recipe
from choicescope.importing.sources import Sources
from choicescope_desktop.wizard.columns import Form
from choicescope_desktop.wizard.fields import Unanswered
from choicescope_desktop.wizard.files import FilesPage
from choicescope_desktop.wizard.rows import RowsPage
from choicescope_desktop.wizard.working import Request

FILES, TASK, ROWS, COLUMNS, CHECK = range(5)
TITLES = ("Files", "Task", "Rows", "Columns", "Check")

Waiting = list[tuple[int, str]]  # what is still to be answered, and on which page


def gather(
    files: FilesPage, task: str, rows: RowsPage, form: Form | None, waiting: Waiting
) -> Request:
    """As much of a recipe as there are answers for. What it lacks is added to `waiting`."""
    if not (main := files.choices):
        waiting.append((FILES, "Add a file that holds the choices."))
    if not task:
        waiting.append((TASK, "Say what subjects did."))
    open_: list[str] = []
    steps, unmatched = rows.steps(main, open_)
    waiting += [(ROWS, text) for text in open_]
    recipe, open_ = Recipe("", steps=tuple(steps)), []
    if main:
        recipe = replace(recipe, file=name_of(main[0].source), reading=main[0].reading)
    try:
        recipe = form.recipe(recipe, open_) if form else recipe
    except Unanswered as question:
        open_.insert(0, str(question))
    waiting += [(COLUMNS, text) for text in open_]
    others = {card.name: card.file.source for card in rows.cards if card.file}
    sources = Sources([file.source for file in main], dict(others))
    return Request(
        [(file.source, file.reading) for file in files.files], recipe, sources, unmatched
    )
