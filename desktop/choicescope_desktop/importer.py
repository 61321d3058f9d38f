"""Getting data into the project: a tidy file at once, and anything else through the wizard."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from choicescope.errors import DataError
from choicescope.importing.extensions import EXTENSIONS
from choicescope.jobs import Job
from choicescope.project import DataItem, SourceFile, read_tidy
from choicescope.wording import listed
from choicescope_desktop.controller import Controller, load_first_analysis
from choicescope_desktop.tasks import Tasks

if TYPE_CHECKING:
    from choicescope.data.dataset import DataSet
    from choicescope.importing.formats import Pasted
    from choicescope.importing.recipes import Recipe
    from choicescope_desktop.wizard.dialog import Imported, ImportWizard

    Tidy = tuple[DataSet, tuple[SourceFile, ...]]

TABLES = f"Tables ({' '.join(f'*.{each}' for each in EXTENSIONS.split())});;All files (*)"
RECIPES = "Recipes (*.json);;All files (*)"

Tell = Callable[[str], object]


def choose_files(parent: QWidget, folder: str = "") -> list[Path]:
    return list(map(Path, QFileDialog.getOpenFileNames(parent, "Import data", folder, TABLES)[0]))


def save_recipe(parent: QWidget, tasks: Tasks, recipe: Recipe, saved: Tell, failed: Tell) -> None:
    name = f"{Path(recipe.file or 'import').stem}.recipe.json"
    if path := QFileDialog.getSaveFileName(parent, "Save the recipe", name, RECIPES)[0]:
        tasks.run(partial(recipe.save, path), lambda _: saved(f"Saved {Path(path).name}."), failed)


class Importer(QObject):
    def __init__(self, window: QWidget, controller: Controller) -> None:
        super().__init__(window)
        self._window, self._controller = window, controller
        self.wizards: list[ImportWizard] = []

    def choose(self) -> None:
        self.open(choose_files(self._window, self._controller.folder))

    def paste(self) -> None:
        def pasted() -> Pasted:
            from choicescope.importing.formats import Pasted

            return Pasted(text)

        if (text := QApplication.clipboard().text()).strip():
            self._controller.errand("Pasting", pasted, lambda table: self._open([table]))
        else:
            self._controller.failed.emit("Nothing is copied. Copy cells in a spreadsheet first.")

    def open(self, paths: Sequence[Path]) -> None:
        """A recipe among the files is applied to the others."""
        if not paths:
            return
        self._controller.folder = str(paths[0].parent)
        recipes = [path for path in paths if path.suffix.lower() == ".json"][:1]
        files = [path for path in paths if path not in recipes]
        if not recipes:
            self._open(files)
            return

        def read() -> Recipe:
            from choicescope.importing.recipes import read_recipe

            return read_recipe(recipes[0])

        def apply(recipe: Recipe) -> None:
            self._follow(recipe, files, recipe.tables_beside(recipes[0]))

        self._controller.errand(f"Opening {recipes[0].name}", read, apply)

    def again(self, item: DataItem) -> None:
        """Import new files by the recipe of a data set."""
        from choicescope.project.imports import copies_of, recipe_of

        if files := choose_files(self._window, self._controller.folder):
            self._follow(recipe_of(item), files, copies_of(item))

    def revise(self, item: DataItem) -> None:
        """Open the wizard on a data set's own files, with its answers. It makes a new data set."""
        from choicescope.project.imports import copies_of, recipe_of
        from choicescope_desktop.wizard.answers import COLUMNS

        self._wizard(copies_of(item), recipe_of(item)).go(COLUMNS)

    def start_wizard(self) -> None:
        self._controller.errand("Opening the wizard", lambda: None, lambda _: self._wizard([]))

    def close(self) -> None:
        for wizard in list(self.wizards):
            wizard.reject()

    def _open(self, files: Sequence[Path | Pasted]) -> None:
        def add(found: Mapping[Path | Pasted, Tidy | None] | None) -> None:
            if found is None:
                self._wizard(files)
                return
            for file, tidy in found.items():
                if tidy:
                    self._controller.add_data(tidy[0], sources=tidy[1])
                else:
                    self._wizard([file], faulty=True)

        job, names = Job(), listed([file.name for file in files], 3)
        self._controller.errand(f"Opening {names}", partial(_tidy, files, job), add, job=job)

    def _follow(
        self, recipe: Recipe, files: Sequence[Path], known: Sequence[Path | Pasted]
    ) -> None:
        def work() -> tuple[DataSet, dict[str, Any]] | None:
            from choicescope.importing.recipes import follow
            from choicescope.project.imports import kept_with

            try:
                sources = replace(recipe.sources(files, known), job=job)
                return follow(recipe, sources), kept_with(recipe, sources)
            except DataError:
                return None  # the wizard lists the problems, and shows their cells

        def add(found: tuple[DataSet, dict[str, Any]] | None) -> None:
            if found:
                self._controller.add_data(found[0], analyse=False, **found[1])
            else:
                self._wizard(files, recipe, known)

        job = Job()
        self._controller.errand("Importing", work, add, job=job)

    def _wizard(
        self,
        files: Sequence[Path | Pasted],
        recipe: Recipe | None = None,
        known: Sequence[Path | Pasted] = (),
        faulty: bool = False,
    ) -> ImportWizard:
        from choicescope_desktop.wizard.answers import COLUMNS
        from choicescope_desktop.wizard.dialog import ImportWizard

        wizard = ImportWizard(self._window, self._controller.tasks, files, recipe, known)
        if faulty:
            wizard.go(COLUMNS)
        self.wizards.append(wizard)
        wizard.imported.connect(self._add)
        wizard.finished.connect(lambda: self.wizards.remove(wizard))
        wizard.finished.connect(wizard.deleteLater)
        wizard.show()
        return wizard

    def _add(self, imported: Imported) -> None:
        from choicescope.project.imports import kept_with

        def add(kept: dict[str, Any]) -> None:
            self._controller.add_data(imported.data, analyse=False, **kept)

        work = partial(kept_with, imported.recipe, imported.sources)
        self._controller.errand("Importing", work, add, can_cancel=False)


def _tidy(files: Sequence[Path | Pasted], job: Job) -> dict[Path | Pasted, Tidy | None] | None:
    """If all the files are meant to be tidy, the data of each that has no fault."""
    from choicescope.importing.sources import open_table
    from choicescope.importing.tidy import is_tidy

    found: dict[Path | Pasted, Tidy | None] = dict.fromkeys(files)
    for file in files:
        try:
            top = open_table(file, job=job, most_rows=200)
        except DataError:
            return None  # the wizard says why, and can be told how to read it
        meant = is_tidy(top.table.names)
        if meant or (top.format in ("Workbook", "R") and top.parts[1:]):
            with suppress(DataError):
                found[file] = tidy = read_tidy(file, job=job)
                load_first_analysis(tidy[0])
        if not (meant or found[file]):
            return None
    return found
