"""What subcommands print and save."""

import argparse
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from choicescope.errors import OutputError, SettingsError
from choicescope.project import AnalysisItem, Project
from choicescope.project.disk import check_target, with_suffix
from choicescope.reporting.files import prepare_folder
from choicescope.wording import listed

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


def file_options(options: argparse.Namespace) -> dict[str, Any]:
    """The flags that `write_result` takes, checked before the work."""
    from choicescope.reporting.folder import chosen_formats

    for name in ("figure_formats", "pdf_report", "greyscale"):
        if options.tables_only and getattr(options, name):
            raise SettingsError(f"--{name.replace('_', '-')} applies only without --tables-only.")
    formats, figure_formats = chosen_formats(options.formats, options.figure_formats or "png,pdf")
    flags = {name: getattr(options, name) for name in ("tables_only", "pdf_report", "greyscale")}
    return flags | {"formats": formats, "figure_formats": figure_formats, "stars": options.stars}


def write_files(item: AnalysisItem, folder: Path, **how: Any) -> list[str]:
    """Write an analysis's files, and return the lines that tell of them."""
    from choicescope.reporting.folder import REPORT, write_result
    from choicescope.reporting.ledger import read_ledger

    before, copies = read_ledger(folder), set(folder.glob("*.bak"))
    paths = write_result(item, folder, **how)
    after, result = read_ledger(folder), item.result
    lines = [f"Files are in {folder.resolve()}"]
    for title, parts, suffixes in (
        ("Tables:", result.tables, how["formats"]),
        ("Figures:", () if how["tables_only"] else result.figures, how["figure_formats"]),
    ):
        endings = ["-data.csv" if title == "Figures:" and s == "csv" else f".{s}" for s in suffixes]
        if parts and endings:
            others = f" (and as {listed(endings[1:])})" if endings[1:] else ""
            lines.append(f"  {title:<8} {', '.join(p.name + endings[0] for p in parts)}{others}")
    for title, names in (
        ("Methods:", [path.name for path in paths if path.suffix in (".txt", ".bib")]),
        ("Report:", [path.name for path in paths if path.stem == "report"]),
    ):
        lines += [f"  {title:<8} {', '.join(names)}"] * bool(names)

    if removed := [path.name for path in before if path not in after]:
        lines.append(f"Removed, as they showed an earlier run: {listed(removed)}.")
    if kept := sorted(path.name for path in set(folder.glob("*.bak")) - copies):
        lines.append(f"Your own versions of replaced files are kept as {listed(kept, len(kept))}.")
    current = {after[path].result for path in paths}
    if (folder / REPORT).exists() and folder / REPORT not in after:
        lines.append(f"Take care: {REPORT} and the figures in that folder are from an earlier run.")
    if left := [path.name for path, entry in after.items() if entry.result not in current]:
        lines.append(f"Take care: that folder also has files of an earlier run: {listed(left)}.")
    return lines


def print_result(result: "Result", files: list[str]) -> None:
    print(f"{result.title}: {result.data_name}" if result.data_name else result.title, end="\n\n")
    lines = [f"Take care: {item.text}" if item.doubt else item.text for item in result.findings]
    # The window has the data's other notes on a page of their own.
    told = {item.text for item in result.findings}
    lines += [note for note in result.sample[1:] if note not in told]
    for line in lines:
        print(textwrap.fill(line, 100, subsequent_indent="  ") if sys.stdout.isatty() else line)
    print("", *files, sep="\n")
