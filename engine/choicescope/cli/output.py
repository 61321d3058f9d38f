"""What subcommands print and save."""

import argparse
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope.errors import OutputError, SettingsError
from choicescope.project import Project
from choicescope.project.disk import check_target, with_suffix
from choicescope.reporting.files import prepare_folder

if TYPE_CHECKING:
    from choicescope.results import Result


def check_save(options: argparse.Namespace, source: Path | None = None) -> None:
    """Find out before the work whether --save can be done. `source` is the data file."""
    if not options.save:
        if options.overwrite:
            raise SettingsError("--overwrite applies only with --save.")
        return
    path = with_suffix(options.save)
    if source and path.exists() and path.samefile(source):
        raise OutputError(f"{path} is the data file. Choose another name for the project.")
    check_target(path, None, options.overwrite, how="--overwrite")
    prepare_folder(path.parent)


def save(project: Project, options: argparse.Namespace) -> Path | None:
    return project.save(options.save, overwrite=options.overwrite) if options.save else None


@contextmanager
def progress() -> Iterator[Callable[[str, float], None] | None]:
    """One line that is written over and then wiped, and only where a person is watching."""
    if not sys.stderr.isatty():
        yield None
        return

    def show(text: str) -> None:
        print(f"\r{text:<70.70}\r", end="", file=sys.stderr, flush=True)

    try:
        yield lambda stage, share: show(f"{stage}: {share:.0%}")
    finally:
        show("")


def print_result(result: "Result", folder: Path, paths: list[Path]) -> None:
    from choicescope.reporting.folder import REPORT

    print(f"{result.title}: {result.data_name}" if result.data_name else result.title, end="\n\n")
    lines = [f"Take care: {item.text}" if item.doubt else item.text for item in result.findings]
    for line in lines:
        print(textwrap.fill(line, 100, subsequent_indent="  ") if sys.stdout.isatty() else line)
    print(f"\nFiles are in {folder.resolve()}")
    for title, suffix in (("Tables:", ".csv"), ("Figures:", ".png"), ("Report:", ".html")):
        if names := [path.name for path in paths if path.suffix == suffix]:
            print(f"  {title:<8} {', '.join(names)}{' (and as PDF)' * (suffix == '.png')}")
    if (report := folder / REPORT).exists() and report not in paths:
        print(f"Take care: {REPORT} and the figures in that folder are from an earlier run.")
