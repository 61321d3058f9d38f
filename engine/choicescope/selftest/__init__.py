"""Checks that an install works: its window, every format, every analysis, projects and exports."""

import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter

from choicescope.errors import ChoicescopeError
from choicescope.project import Project
from choicescope.selftest import answers, files, formats, window
from choicescope.selftest.cases import cases


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    remark: str
    seconds: float


def run_checks(folder: Path, with_window: bool = True) -> Iterator[Check]:
    """Work in an empty folder. A check that fails does not stop the others."""
    if with_window:  # first, so that its times are those of a start with nothing prepared
        yield _check("Window", partial(window.check, folder))
    for name in formats.sample_names():
        yield _check(f"Read {name}", partial(formats.check, name))
    project = Project()
    for case in cases():
        yield _check(f"Run {case.name}", partial(answers.check, case, project))
    yield _check("Save and reopen a project", partial(files.check_project, project, folder))
    yield _check("Export", partial(files.check_exports, project, folder))


def _check(name: str, work: Callable[[], str | None]) -> Check:
    start = perf_counter()
    try:
        passed, remark = True, work() or ""
    except ChoicescopeError as error:
        passed, remark = False, str(error)
    except Exception:  # a broken install fails in any way, and the place is what a report needs
        passed, remark = False, traceback.format_exc(limit=-3)
    return Check(name, passed, remark, perf_counter() - start)
