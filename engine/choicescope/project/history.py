"""Undo and redo, by remembering every item's fields. No edit needs an inverse of its own."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from choicescope.project.items import AnalysisItem, Contents, DataItem, Item

MOST_STEPS = 200

# Data and results are immutable and compare by identity, so a state is cheap to take and compare.
State = list[tuple[Item, dict[str, Any]]]


def state_of(contents: Contents) -> State:
    items: list[Item] = [*contents.data_sets, *contents.analyses]
    return [(item, dict(vars(item))) for item in items]


class History:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._past: deque[tuple[str, State]] = deque(maxlen=MOST_STEPS)
        self._future: deque[tuple[str, State]] = deque()
        self._open = False
        self._series: object = None

    @property
    def to_undo(self) -> str:
        """The name of the step that `undo` would take back, if any."""
        return self._past[-1][0] if self._past else ""

    @property
    def to_redo(self) -> str:
        return self._future[-1][0] if self._future else ""

    @contextmanager
    def step(self, name: str, series: object = None) -> Iterator[None]:
        """Make the edits inside one step, or none of them if one fails.

        Steps in a row of the same `series`, such as keystrokes in one field, become one.
        """
        if self._open:
            yield
            return
        before, self._open = state_of(self._contents), True
        try:
            yield
        except BaseException:
            self._restore(before)
            raise
        finally:
            self._open = False
        if state_of(self._contents) != before:
            if series is None or series != self._series:
                self._past.append((name, before))
            self._series = series
            self._future.clear()

    def end_series(self) -> None:
        self._series = None

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, start: deque[tuple[str, State]], end: deque[tuple[str, State]]) -> None:
        if start:
            name, state = start.pop()
            end.append((name, state_of(self._contents)))
            self._restore(state)
            self.end_series()

    def _restore(self, state: State) -> None:
        analyses = [item for item, _ in state if isinstance(item, AnalysisItem)]
        latest = [item.outcome for item in analyses]
        for item, fields in state:
            vars(item).update(fields)
        self._contents.data_sets[:] = [item for item, _ in state if isinstance(item, DataItem)]
        self._contents.analyses[:] = analyses
        # A run is no edit: its result stays, unless only the earlier one suits what is restored.
        for item, outcome in zip(analyses, latest, strict=True):
            if outcome and not (item.up_to_date and item.changes_since(outcome)):
                item.outcome = outcome
