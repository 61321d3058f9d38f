"""A saved recipe as the wizard's answers, and what those answers then do differently."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from choicescope.errors import DataError
from choicescope.importing.formats import Pasted
from choicescope.importing.recipes import Recipe
from choicescope.importing.steps import Join
from choicescope.wording import listed
from choicescope_desktop.wizard.files import File, FilesPage
from choicescope_desktop.wizard.rows import RowsPage

_OTHERS = {
    "kind": "the task",
    "reading": "how the files are read",
    "shared_ids": "whether an id is one person",
    "swap": "the sides",
    "through_choices": "moving budget lines",
    "currency": "the currency",
}


def put_tables(
    recipe: Recipe, known: Sequence[Path | Pasted], files: FilesPage, rows: RowsPage
) -> None:
    joined = {}
    with suppress(DataError):  # there is no file of choices yet
        sources = recipe.sources([file.source for file in files.files], known)
        for step in recipe.steps:
            if isinstance(step, Join) and not (step.design or step.rows):
                source = sources.others.get(step.name) if step.file else sources.choices[0]
                if isinstance(source, Path | Pasted):
                    joined[step.name] = File(source, step.reading, choices=False, stated=True)
        main = [x for x in dict.fromkeys(sources.choices) if isinstance(x, Path | Pasted)]
        files.put([*(File(x, recipe.reading, stated=True) for x in main), *joined.values()])
    rows.put(recipe, joined)


def differences(saved: Recipe, now: Recipe) -> str:
    """By the user's doing, or as the wizard has no question for all that a recipe can say."""
    parts = [words for key, words in _OTHERS.items() if getattr(saved, key) != getattr(now, key)]
    if _steps(saved) != _steps(now):
        parts.append("the rows")
    names = {**saved.columns, **now.columns}
    parts += [name for name in names if saved.columns.get(name) != now.columns.get(name)]
    return f"These answers differ from the saved recipe in {listed(parts, 12)}." if parts else ""


def _steps(recipe: Recipe) -> list[object]:
    """Without the names of files, which change from one session to the next."""
    return [{**vars(step), "file": ""} for step in recipe.steps]
