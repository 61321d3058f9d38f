"""A subcommand for each analysis in the catalogue, and `example`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope.analyses.catalogue import CATALOGUE, ENTRIES
from choicescope.cli.flags import add_runner, add_settings, literal, read_settings
from choicescope.cli.importing import add_data, add_data_flags
from choicescope.cli.output import (
    check_save,
    file_options,
    print_result,
    progress,
    save,
    write_files,
)
from choicescope.errors import DataError
from choicescope.jobs import Job
from choicescope.project import AnalysisItem, Project
from choicescope.project.disk import is_project
from choicescope.reporting.files import prepare_folder

if TYPE_CHECKING:
    from choicescope.cli.flags import Commands

EXAMPLES = {name: entry for entry in ENTRIES for name in entry.examples}
EXAMPLE_DATA = "example-data.csv"


def add_commands(commands: Commands, chosen: str) -> None:
    for entry in ENTRIES:
        out = f"results/{'FILE-' if entry.takes else ''}{entry.command}"
        command = add_runner(commands, entry.command, entry.summary, _run_analysis, out)
        if entry.takes:
            command.add_argument(
                "file",
                type=Path,
                metavar="FILE",
                help=f"tidy {', '.join(filter(None, entry.kinds))}",
            )
            add_data_flags(command)
        if entry.command == chosen:
            add_settings(command, entry)
    summary = "Run an analysis on simulated data."
    add_runner(commands, "example", summary, _run_example, "results/example-NAME").add_argument(
        "name",
        nargs="?",
        choices=EXAMPLES,
        default=next(iter(EXAMPLES)),
        metavar="NAME",
        help=literal(" ".join(f"{name}: {e.examples[name]}." for name, e in EXAMPLES.items()))
        + " (default: %(default)s)",
    )


def _run_analysis(options: argparse.Namespace) -> None:
    entry, project = CATALOGUE[options.command], Project()
    settings = read_settings(entry.load().settings, options)
    path, source = None, None
    if entry.takes:
        path = options.file
        try:
            source = add_data(project, [path], options, None if entry.also else entry.takes)
        except DataError:
            if is_project(path) and path.exists():
                raise DataError(f"{path} is a project, not data. Try choicescope run.") from None
            raise
    item = project.add_analysis(entry.command, source, settings, seed=options.seed)
    folder = options.out or Path("results", (f"{path.stem}-" if path else "") + entry.command)
    _run(project, item, options, folder, path)


def _run_example(options: argparse.Namespace) -> None:
    entry, project = EXAMPLES[options.name], Project()
    example = entry.load().examples[options.name]
    source = project.add_data(example.data())
    item = project.add_analysis(entry.command, source, example.settings, seed=options.seed)
    _run(project, item, options, options.out or Path("results", f"example-{options.name}"))


def _run(
    project: Project,
    item: AnalysisItem,
    options: argparse.Namespace,
    folder: Path,
    data_file: Path | None = None,
) -> None:
    from choicescope.reporting.tables import write_csv

    Job(threads=options.threads)  # refuses a wrong number before any folder is made
    how = file_options(options)
    check_save(options, data_file)
    prepare_folder(folder)
    inputs = [file.content for file in item.source.sources] if item.source else []
    with progress() as report:
        result = project.run(item, options.threads, report)
        try:
            files = write_files(item, folder, source=data_file, inputs=inputs, **how)
        finally:  # a long run is not lost if only one of the two can be written
            saved = save(project, options)
    simulated = None if data_file else item.data
    if simulated:
        write_csv(simulated.to_frame(), folder / EXAMPLE_DATA)
        files.insert(1, f"  Data:    {EXAMPLE_DATA}")
    print_result(result, files)
    if saved:
        print(f"The project is {saved}")
