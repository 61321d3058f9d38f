"""The queue of analyses. One runs at a time, since each takes every core."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from choicescope.project import Outcome
from choicescope_desktop.live import Live, Run
from choicescope_desktop.tasks import Tasks

PROGRESS_PAUSE = 0.1  # seconds between reports of one stage


class Runs(QObject):
    changed = Signal(object)
    progressed = Signal(object)

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self._waiting: deque[tuple[Live, Run]] = deque()
        self._busy = False

    def add(self, live: Live) -> None:
        self._waiting.append((live, live.begin()))
        self._advance()
        self.changed.emit(live)

    def _advance(self) -> None:
        while self._waiting and not self._busy:
            live, run = self._waiting.popleft()
            if run is live.run:
                self._start(live, run)

    def _start(self, live: Live, run: Run) -> None:
        reported = ("", 0.0)

        def report(stage: str, share: float) -> None:
            nonlocal reported
            if stage != reported[0] or time.monotonic() > reported[1] + PROGRESS_PAUSE:
                reported = (stage, time.monotonic())
                self._tasks.post(partial(progress, stage, share))

        def progress(stage: str, share: float) -> None:
            run.stage, run.share = stage, share
            self.progressed.emit(live)

        def show_early(outcome: Outcome) -> None:
            live.receive(run, outcome, complete=False)
            self.changed.emit(live)

        def end(record: Callable[[], None]) -> None:
            record()
            self._busy = False
            self._advance()
            self.changed.emit(live)

        self._busy, run.waiting, run.stage = True, False, "Starting"
        run.job.on_progress = report
        run.job.on_partial = lambda r: self._tasks.post(partial(show_early, run.order.outcome(r)))
        self._tasks.run_once_painted(
            partial(run.order.carry_out, run.job),
            lambda outcome: end(partial(live.receive, run, outcome, complete=True)),
            lambda problem: end(partial(live.fail, run, problem)),
        )
        self.changed.emit(live)
