"""`choicescope run PROJECT`: every analysis of a project again, a folder each."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope.cli.flags import add_runner
from choicescope.cli.output import (
    check_save,
    file_options,
    print_result,
    progress,
    save,
    write_files,
)
from choicescope.errors import ChoicescopeError
from choicescope.jobs import Job
from choicescope.project import AnalysisItem, Outcome, Project, ProjectError, open_project
from choicescope.reporting.files import distinct, folder_name, prepare_folder
from choicescope.wording import listed

if TYPE_CHECKING:
    from choicescope.cli.flags import Commands


def add_command(commands: Commands) -> None:
    summary = "Run every analysis of a project again, into a folder each."
    command = add_runner(commands, "run", summary, _run, "results/PROJECT", seed=None)
    command.add_argument("project", type=Path, metavar="PROJECT", help="a .choicescope file")


def _run(options: argparse.Namespace) -> None:
    project = open_project(options.project)
    if not project.analyses:
        raise ProjectError(f"{options.project} has no analyses to run.")
    Job(threads=options.threads)  # refuses a wrong number before any folder is made
    file_options(options)  # and wrong formats
    check_save(options)
    out = options.out or Path("results", folder_name(options.project.stem))
    prepare_folder(out)
    for problem in project.problems:
        print(f"choicescope: {problem}", file=sys.stderr)
    failed = []
    names = distinct(folder_name(item.full_name) for item in project.analyses)
    for item, name in zip(project.analyses, names, strict=True):
        try:
            _run_one(project, item, options, out / name)
        except ChoicescopeError as error:
            print(f"choicescope: {item.full_name}: {error}", file=sys.stderr)
            failed.append(item.full_name)
    if saved := save(project, options):
        print(f"The project is {saved}")
    if failed:
        raise ProjectError(f"{len(failed)} of {len(project.analyses)} failed: {listed(failed)}.")


def _run_one(project: Project, item: AnalysisItem, options: argparse.Namespace, out: Path) -> None:
    project.change_settings(item, seed=options.seed)
    before, changes = item.outcome, item.changes_since(item.outcome) if item.outcome else ""
    with progress() as report:
        result = project.run(item, options.threads, report)
        files = write_files(item, out, source=options.project, **file_options(options))
    print(f"== {item.name} ==")
    print_result(result, files)
    if changes:
        print(f"The saved tables were made with other {changes}, and are not compared.")
    elif before and item.outcome:
        print(_comparison(before, item.outcome))
    print()


def _comparison(saved: Outcome, new: Outcome) -> str:
    frames = {table.name: table.frame for table in new.result.tables}
    differing = [
        table.name
        for table in saved.result.tables
        if table.name not in frames or not table.frame.equals(frames[table.name])
    ]
    if not differing:
        return "The tables equal the saved ones exactly."
    then, now = (
        ", ".join(f"{name} {version}" for name, version in outcome.versions.items())
        for outcome in (saved, new)
    )
    made = "on another machine, perhaps" if then == now else f"and these by {now}"
    return (
        f"Take care: these tables are not exactly the saved ones: {listed(differing)}. "
        f"The saved ones were made by {then}, {made}."
    )
