"""A copy of unsaved work, which a crash leaves behind for the next start."""

import json
import threading
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject

from choicescope.project import SUFFIX, Project, open_project
from choicescope.project.disk import Stamp
from choicescope.project.items import Contents
from choicescope.reporting.files import prepare_folder, replacing
from choicescope_desktop.controller import Controller
from choicescope_desktop.memory import home
from choicescope_desktop.tasks import Latest
from choicescope_desktop.widgets import delay

DELAY = 2000  # milliseconds from a change to its copy


class Copy:
    """A folder with an ordinary project file, and a note of the file that it stands for.

    The window that writes it holds its lock, so another window does not take it for a leftover.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or home() / "recovery" / uuid.uuid4().hex
        self.path, self._origin = self._folder / f"copy{SUFFIX}", self._folder / "origin.json"
        self._lock = QLockFile(f"{self._folder}.lock")
        self._lock.setStaleLockTime(0)  # stale only once its process is gone
        self._turn = threading.Lock()
        self._retired = False

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def write(self, contents: Contents, stamp: Stamp | None) -> None:
        from choicescope.project.layout import write_project

        with self._turn:
            if self._retired:
                return
            prepare_folder(self._folder)
            self.claim()
            write_project(contents, self.path)
            with replacing(self._origin, durable=True) as file:
                file.write(json.dumps(stamp and [str(stamp.path), stamp.digest]).encode())

    def origin(self) -> Stamp | None:
        try:
            path, digest = json.loads(self._origin.read_bytes())
            return Stamp(Path(path), digest)
        except (OSError, ValueError, TypeError):
            return None

    def open(self) -> Project:
        project = open_project(self.path)
        project.stand_for(self.origin())
        return project

    def delete(self, for_good: bool = False) -> None:
        with self._turn:
            self._retired |= for_good
            with suppress(OSError):
                for file in self._folder.iterdir():
                    file.unlink()
                self._folder.rmdir()
            self.release()


def leftover() -> Copy | None:
    """The latest copy that no open window holds, claimed."""
    with suppress(OSError):  # another window may be deleting its own
        paths = (home() / "recovery").glob(f"*/copy{SUFFIX}")
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
            if (copy := Copy(path.parent)).claim():
                return copy
    return None


class Autosave(QObject):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._controller = controller
        self.copy = Copy()
        self._kept = self._warned = False
        self._latest = Latest(controller.tasks, self)
        self._latest.failed.connect(self._warn)
        self._timer = delay(self, DELAY)
        self._timer.timeout.connect(self._write)
        controller.edited.connect(self._follow)

    def start_over(self, recovered: Copy | None = None) -> None:
        """The work is saved or given up. A `recovered` copy stays, as the next work's own."""
        self._timer.stop()
        retire = partial(self.copy.delete, for_good=True)
        self._controller.tasks.run(retire, lambda _: None, self._controller.failed.emit)
        self.copy, self._kept = recovered or Copy(), recovered is not None

    def _follow(self) -> None:
        if not self._controller.project.modified:
            self._timer.stop()
            if self._kept:
                self._kept = False
                self._latest.ask(self.copy.delete)
        elif not self._timer.isActive():  # never put off, or steady typing would have no copy
            self._timer.start()

    def _write(self) -> None:
        project, self._kept = self._controller.project, True
        self._latest.ask(partial(self.copy.write, project.detached(), project.stamp))

    def _warn(self, problem: str) -> None:
        if not self._warned:
            self._warned = True
            self._controller.failed.emit(f"No recovery copy can be kept, so save often. {problem}")
