"""`choicescope import`, and the flags with which an analysis takes its data."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope.cli.output import check_save, save
from choicescope.errors import OutputError, SettingsError
from choicescope.project import DataItem, Project, read_tidy
from choicescope.reporting.files import prepare_folder

if TYPE_CHECKING:
    from choicescope.cli.flags import Commands


def add_command(commands: Commands) -> None:
    summary = "Apply a recipe to your own files, check the data, and write them as a tidy table."
    command = commands.add_parser("import", help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(action=_run)
    flag = command.add_argument
    flag("files", type=Path, nargs="+", metavar="FILE", help="the choices, and any tables to join")
    flag("--out", type=Path, metavar="CSV", help="the tidy table (default: results/FILE-tidy.csv)")
    flag("--save", type=Path, metavar="PROJECT", help="also save it all as a .choicescope file")
    flag("--overwrite", action="store_true", help="let --save replace an existing project")
    add_data_flags(command)


def add_data_flags(command: argparse.ArgumentParser) -> None:
    flag = command.add_argument_group("data").add_argument
    flag("--recipe", type=Path, help="as saved by the import wizard, for data that are not tidy")
    flag("--sheet", default="", metavar="NAME", help="of a workbook (default: the first tidy one)")
    flag(
        "--exclude",
        action="append",
        default=[],
        metavar="RULE",
        help="such as 'dominated choices is above 2' or 'subject is 7; 12'; may be repeated",
    )


def add_data(
    project: Project, files: Sequence[Path], options: argparse.Namespace, kind: str | None = None
) -> DataItem:
    from choicescope.data.exclusions import Exclusion

    rules = [Exclusion.from_text(text) for text in options.exclude]
    if options.recipe:
        if options.sheet:
            raise SettingsError("--sheet applies only without --recipe, which names its own.")
        item = project.import_data(files, options.recipe)
    elif len(files) > 1:
        raise SettingsError("Several files need a --recipe. The import wizard saves one.")
    else:
        data, sources = read_tidy(files[0], kind=kind, sheet=options.sheet)
        item = project.add_data(data, sources=sources)
    if rules:
        project.exclude(item, rules)
    return item


def _run(options: argparse.Namespace) -> None:
    from choicescope.data.checks import check_data
    from choicescope.reporting.tables import write_csv

    out = options.out or Path("results", f"{options.files[0].stem}-tidy.csv")
    if out.is_dir() or not out.suffix:
        out /= f"{options.files[0].stem}-tidy.csv"
    project = Project()
    item = add_data(project, options.files, options)
    for path in options.files:
        check_save(options, path)
    given = [*options.files, *[options.recipe] * bool(options.recipe)]
    if out.exists() and (
        any(map(out.samefile, given)) or out.read_bytes() in [x.content for x in item.sources]
    ):
        raise OutputError(f"{out} is one of the files that were read. Choose another --out.")
    prepare_folder(out.parent)
    write_csv(item.data.to_frame(), out)
    for finding in check_data(item.data).findings:
        print(f"Take care: {finding.text}" if finding.doubt else finding.text)
    print(*item.data.notes, f"\nThe tidy table is {out.resolve()}", sep="\n")
    if saved := save(project, options):
        print(f"The project is {saved}")
