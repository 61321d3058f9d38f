"""Work off the UI thread, whose outcome comes back on it."""

import gc
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from choicescope.errors import ChoicescopeError

Value = TypeVar("Value")

TURN = 0.008  # seconds of work on the UI thread before the event loop has its turn


def explain(error: BaseException) -> str:
    """An error in words for the user."""
    if isinstance(error, ChoicescopeError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Choicescope met an unexpected error ({type(error).__name__}: {error})."


class Tasks(QObject):
    """A thread a task. `work` must not touch a widget; `done` and `failed` may."""

    _posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._waiting: dict[threading.Thread, tuple[Callable[[Any], object], ...]] = {}
        self._closed, self._in_turns = False, 0
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._in_turns)

    def run(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], object],
        failed: Callable[[str], object],
    ) -> None:
        def attempt() -> None:
            try:
                self.post(partial(self._finish, thread, True, work()))
            except Exception as error:
                self.post(partial(self._finish, thread, False, explain(error)))

        thread = threading.Thread(target=attempt)
        # Held here, so that the last reference to a widget never dies on the other thread.
        self._waiting[thread] = (done, failed)
        thread.start()

    def run_once_painted(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], object],
        failed: Callable[[str], object],
    ) -> None:
        """Let the window first show what has just changed. Painting calls into Python hundreds of
        times, and beside a busy thread each call waits. Closing drops the work."""
        self.in_turns(iter(()), partial(self.run, work, done, failed))

    def in_turns(self, steps: Iterator[None], done: Callable[[], object]) -> None:
        """For work that only the UI thread may do."""

        def turn() -> None:
            self._in_turns -= 1
            end = time.perf_counter() + TURN
            if self._closed:
                return
            if any(time.perf_counter() > end for _ in steps):
                self.in_turns(steps, done)
            else:
                done()

        self._in_turns += 1
        QTimer.singleShot(1, self, turn)

    def post(self, call: Callable[[], object]) -> None:
        """Have the UI thread make a call. Safe from any thread."""
        if not self._closed:
            self._calls.put(call)
            self._posted.emit()

    def close(self) -> None:
        """Deliver nothing more."""
        self._closed = True

    def join(self) -> None:
        for thread in list(self._waiting):
            thread.join()

    def _deliver(self) -> None:
        call = self._calls.get()
        if not self._closed:
            call()

    def _finish(self, thread: threading.Thread, succeeded: bool, value: object) -> None:
        done, failed = self._waiting.pop(thread)
        (done if succeeded else failed)(value)


class Latest(QObject):
    """Does one piece of work at a time, and of those asked for meanwhile only the last."""

    done = Signal(object)
    failed = Signal(str)

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._next: Callable[[], object] | None = None
        self.busy = False

    def ask(self, work: Callable[[], object]) -> None:
        self._next = work
        if not self.busy:
            self._advance()

    def _advance(self) -> None:
        work, self._next = self._next, None
        self.busy = work is not None
        if work:
            self._tasks.run(work, partial(self._finish, True), partial(self._finish, False))

    def _finish(self, succeeded: bool, value: Any) -> None:
        if isValid(self):  # its page may have been removed
            self._advance()
            (self.done if succeeded else self.failed).emit(value)


class Collector(QObject):
    """Sets the interpreter up for a window that shares it with busy threads.

    Python collects garbage on whichever thread allocates, and a Qt object destroyed off the UI
    thread can crash. So collection is done here, and the long full one only in a lull.
    """

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self._quiet_ticks = 0
        # Painting calls into Python hundreds of times, and each call may wait this long.
        sys.setswitchinterval(0.0002)
        gc.disable()
        timer = QTimer(self)
        timer.timeout.connect(self._collect)
        timer.start(100)

    def _collect(self) -> None:
        young, middle, old = gc.get_count()
        self._quiet_ticks = 0 if self._tasks.busy else self._quiet_ticks + 1
        if old > 10 and self._quiet_ticks > 50:
            gc.collect()
        elif young > 700:
            gc.collect(1 if middle > 1 else 0)
