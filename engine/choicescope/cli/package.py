"""`choicescope package PROJECT`: a replication package."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope.cli.flags import add_stars
from choicescope.cli.output import progress
from choicescope.jobs import Job
from choicescope.project import open_project
from choicescope.project.disk import check_target

if TYPE_CHECKING:
    from choicescope.cli.flags import Commands


def add_command(commands: Commands) -> None:
    summary = "Make a project's replication package: data, outputs and a script, in a zip."
    command = commands.add_parser("package", help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(action=_run)
    command.usage = "%(prog)s PROJECT [options]"  # first, or --leave-out would swallow it
    flag = command.add_argument
    flag("project", type=Path, metavar="PROJECT", help="a .choicescope file")
    flag("--out", type=Path, metavar="ZIP", help="(default: results/PROJECT-replication.zip)")
    flag("--overwrite", action="store_true", help="replace that file if it exists")
    flag("--list", action="store_true", help="only show which columns and files would go in")
    flag(
        "--sources",
        action=argparse.BooleanOptionalAction,
        default=False,
        help="include the files that the data came from, whole (default: no)",
    )
    flag(
        "--replace-ids",
        action="store_true",
        help="give subjects new ids, and leave out whatever holds the old ones",
    )
    for name, words in (
        ("--leave-out", "covariates to withhold, and with them the source files"),
        ("--keep", "columns to include though they look like names"),
    ):
        flag(name, action="extend", nargs="+", default=[], metavar="COLUMN", help=words)
    flag("--tables-only", action="store_true", help="include no figures and no reports")
    flag("--formats", default="", metavar="LIST", help="for tables besides CSV: xlsx,dta,tex,docx")
    add_stars(flag)
    flag("--threads", type=int, metavar="N", help="changes no result (default: one a core)")


def _run(options: argparse.Namespace) -> None:
    from choicescope.replication import save_package, zip_path
    from choicescope.replication.survey import Sharing, columns_named, survey

    project = open_project(options.project)
    surveys = survey(project)
    leave_out, keep = (columns_named(names, surveys) for names in (options.leave_out, options.keep))
    sharing = Sharing(options.sources, options.replace_ids, leave_out, keep)
    for each in surveys:
        print(f"{each.item.name}:", *each.describe(sharing), sep="\n  ")
    if options.list:
        return
    name = f"{options.project.stem}-replication.zip"
    out = options.out or Path("results", name)
    out = zip_path(out / name if out.is_dir() else out)
    check_target(out, None, options.overwrite, how="--overwrite")
    with progress() as report:
        package = save_package(
            project,
            out,
            **vars(sharing),
            tables_only=options.tables_only,
            formats=options.formats,
            stars=options.stars,
            overwrite=options.overwrite,
            job=Job(threads=options.threads, on_progress=report),
        )
    for caution in package.cautions:
        print(f"Take care: {caution}")
    print(f"The package is {package.path.resolve()}")
