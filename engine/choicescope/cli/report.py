"""`choicescope report PROJECT`: a project's saved results as one document."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope.cli.flags import add_greyscale, add_stars
from choicescope.project import AnalysisItem, Project, ProjectError, open_project
from choicescope.reporting.files import folder_name, prepare_folder
from choicescope.reporting.style import MOST_ROWS, PAPERS

if TYPE_CHECKING:
    from choicescope.cli.flags import Commands


def add_command(commands: Commands) -> None:
    summary = "Write a project's saved results as one report, in HTML or PDF."
    command = commands.add_parser("report", help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(action=_run)
    flag = command.add_argument
    flag("project", type=Path, metavar="PROJECT", help="a .choicescope file")
    flag("--out", type=Path, metavar="FILE", help=".html or .pdf (default: results/PROJECT.html)")
    flag("--analysis", metavar="NAME", help="only this one, by its name or its number, from 1")
    add_greyscale(flag)
    add_stars(flag)
    flag("--paper", type=str.lower, choices=PAPERS, default="a4", help="of a PDF (default: a4)")
    flag(
        "--most-rows",
        type=int,
        metavar="N",
        help=f"longer tables are cut (default: {MOST_ROWS['html']}, in PDF {MOST_ROWS['pdf']})",
    )


def _run(options: argparse.Namespace) -> None:
    from choicescope.reporting.report import save_report

    project = open_project(options.project)
    for problem in project.problems:
        print(f"choicescope: {problem}", file=sys.stderr)
    chosen = None if options.analysis is None else _find(project, options.analysis)
    out = options.out or Path("results")
    if out.is_dir() or not out.suffix:
        out /= f"{folder_name(options.project.stem)}.html"
    prepare_folder(out.parent)
    save_report(
        chosen or project,
        out,
        greyscale=options.greyscale,
        stars=options.stars,
        paper=options.paper,
        most_rows=options.most_rows,
    )
    for item in [chosen] if chosen else project.analyses:
        if not item.up_to_date:
            state = "is out of date" if item.outcome else "has no result"
            print(f"Take care: {item.full_name} {state}, as the report says.")
    print(f"The report is {out.resolve()}")


def _find(project: Project, name: str) -> AnalysisItem:
    numbered = list(enumerate(project.analyses, start=1))
    wanted = name.strip().casefold()
    found = [
        item
        for number, item in numbered
        if wanted in (str(number), item.name.casefold(), item.full_name.casefold())
    ]
    if len(found) != 1:
        known = "; ".join(f"{number} = {item.full_name}" for number, item in numbered) or "none"
        how_many = "More than one analysis is" if found else "No analysis is"
        raise ProjectError(f"{how_many} called {name!r}. The project has: {known}.")
    return found[0]
