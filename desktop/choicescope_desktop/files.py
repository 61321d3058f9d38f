"""New, Open, Save and recovery, with the questions that keep work from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDateTime, QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from choicescope.project import SUFFIX, Project, WouldOverwrite, open_project
from choicescope.project.disk import is_project
from choicescope.project.history import state_of
from choicescope.reporting.files import folder_name
from choicescope.wording import listed
from choicescope_desktop import memory
from choicescope_desktop.controller import Controller
from choicescope_desktop.dialogs import Action, ask
from choicescope_desktop.importer import Importer
from choicescope_desktop.recovery import Autosave, Copy, leftover
from choicescope_desktop.tasks import explain

PROJECTS = f"Choicescope projects (*{SUFFIX})"


class Files(QObject):
    recent_changed = Signal()

    def __init__(self, window: QWidget, controller: Controller) -> None:
        super().__init__(window)
        self._window, self._controller = window, controller
        self.autosave = Autosave(controller)
        self.importer = Importer(window, controller)
        self.saving, self._saves = False, 0
        self._after_saving: list[Action] = []

    @property
    def name(self) -> str:
        path = self._controller.project.path
        return path.stem if path else "Untitled"

    def start(self, paths: list[Path]) -> None:
        """Offer what a crash left, or else open the files that the program was started on."""
        self._offer_recovery(otherwise=partial(self.open, paths))

    def new(self) -> None:
        self.leave(partial(self._take, Project()))

    def choose_project(self) -> None:
        kinds, folder = f"{PROJECTS};;All files (*)", self._controller.folder
        if name := QFileDialog.getOpenFileName(self._window, "Open project", folder, kinds)[0]:
            self.open_project(Path(name))

    def open(self, paths: list[Path]) -> None:
        """A project takes the open one's place, and data join it."""
        if project := next(filter(is_project, paths), None):
            self.open_project(project)
            if others := listed([path.name for path in paths if path is not project]):
                self._controller.failed.emit(f"A project opens alone. Not opened: {others}.")
            return
        self.importer.open(paths)

    def open_project(self, path: Path) -> None:
        self.leave(partial(self._load, f"Opening {path.name}", partial(open_project, path)))

    def clear_recent(self) -> None:
        memory.clear_recent()
        self.recent_changed.emit()

    def leave(self, then: Action) -> None:
        """Go on once the work is saved or given up."""
        if self.saving:
            self._after_saving.append(partial(self.leave, then))
        elif not self._controller.project.modified:
            then()
        else:
            ask(
                self._window,
                f"Save the changes to {self.name}?\n\nThey will be lost if you do not.",
                ("Save", partial(self.save, partial(self.leave, then))),
                ("Don't save", then),
            )

    def save(self, then: Action | None = None) -> None:
        if self.saving:  # perhaps under a new name
            self._after_saving.append(partial(self.save, then))
        elif self._controller.project.path:
            self._write(None, then)
        else:
            self.save_as(then)

    def save_as(self, then: Action | None = None) -> None:
        project = self._controller.project
        dialog = QFileDialog(self._window, "Save project", self._controller.folder, PROJECTS)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(SUFFIX[1:])
        if project.data_sets and not project.path:
            dialog.selectFile(folder_name(project.data_sets[0].name.removesuffix(".csv")) + SUFFIX)
        else:
            dialog.selectFile(self.name + SUFFIX)

        def chosen(name: str) -> None:
            # The dialog has asked about replacing that name, but not one with the suffix added.
            self._write(Path(name), then, overwrite=is_project(Path(name)))

        dialog.fileSelected.connect(chosen)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _offer_recovery(self, otherwise: Action) -> None:
        if not (copy := leftover()):
            otherwise()
            return

        def discard() -> None:
            copy.delete()
            self._offer_recovery(otherwise)

        def later() -> None:
            copy.release()
            otherwise()

        name = origin.path.name if (origin := copy.origin()) else "an untitled project"
        time = QDateTime.fromSecsSinceEpoch(int(copy.path.stat().st_mtime))
        ask(
            self._window,
            f"Choicescope stopped with unsaved work in {name}."
            f"\n\nA recovery copy was kept on {time.toString('d MMMM yyyy')} at "
            f"{time.toString('HH:mm')}. Recovering it changes no saved file.",
            ("Recover", partial(self.leave, partial(self._load, "Recovering", copy.open, copy))),
            ("Discard it", discard),
            ("Ask next time", later),
        )

    def _load(self, doing: str, read: Callable[[], Project], copy: Copy | None = None) -> None:
        given_up, saves = state_of(self._controller.project), self._saves

        def take(project: Project) -> None:
            if self._saves == saves:
                self._take(project, copy)
            else:  # perhaps to the very file that was read
                self._load(doing, read, copy)

        def show(project: Project) -> None:
            if state_of(self._controller.project) == given_up and not self.saving:
                take(project)
            else:  # there has been more work while the file was read
                self.leave(partial(take, project))

        self._controller.errand(doing, read, show)

    def _take(self, project: Project, recovered: Copy | None = None) -> None:
        self.autosave.start_over(recovered)
        self._controller.take(project)
        if project.path:
            self._remember(project.path)
        for problem in project.problems:
            self._controller.failed.emit(problem)

    def _write(self, path: Path | None, then: Action | None, overwrite: bool = False) -> None:
        """One at a time. What was asked for meanwhile follows, unless the save fails."""
        if self.saving:
            self._after_saving.append(partial(self._write, path, then, overwrite))
            return
        write = self._controller.project.prepare_save(path, overwrite=overwrite)

        def attempt() -> Path | WouldOverwrite | str:
            try:
                return write()
            except WouldOverwrite as error:
                return error
            except Exception as error:
                return explain(error)

        def finish(outcome: Path | WouldOverwrite | str) -> None:
            waiting, self._after_saving, self.saving = self._after_saving, [], False
            elsewhere = ("Save as…", partial(self.save_as, then))
            if isinstance(outcome, WouldOverwrite):
                text = f"{outcome.reason}\n\nReplacing it loses what it holds now."
                replace = ("Replace", partial(self._write, path, then, True))
                ask(self._window, text, elsewhere, replace)
            elif isinstance(outcome, str):
                text = f"The project was not saved. Your work is still open.\n\n{outcome}"
                ask(self._window, text, elsewhere)
            else:
                self._remember(outcome)
                self._controller.edited.emit()
                for action in filter(None, (then, *waiting)):
                    action()

        self.saving, self._saves = True, self._saves + 1
        self._controller.errand("Saving", attempt, finish, can_cancel=False)

    def _remember(self, path: Path) -> None:
        self._controller.folder = str(path.parent)
        memory.note_recent(path)
        self.recent_changed.emit()
