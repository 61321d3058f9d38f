"""Importing on one thread at a time: two that import the same package can each see it half made."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from choicescope.analyses.catalogue import Entry
    from choicescope.analyses.declaration import Analysis

_TURN = threading.Lock()


def load_modules(names: Iterable[str]) -> None:
    with _TURN:
        for name in names:
            import_module(name)


def load_analysis(entry: Entry) -> Analysis:
    with _TURN:
        return entry.load()
