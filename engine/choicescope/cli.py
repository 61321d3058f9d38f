"""The `choicescope` command. Its subcommands and their flags come from the catalogue.

Heavy imports wait inside the functions, so that `choicescope --help` is instant.
"""

import argparse
import gc
import io
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from choicescope import __version__
from choicescope.analyses.catalogue import CATALOGUE, ENTRIES, Entry
from choicescope.errors import ChoicescopeError, SettingsError
from choicescope.jobs import DEFAULT_SEED, Job
from choicescope.settings import Setting, Settings

if TYPE_CHECKING:
    from choicescope.results import Result

EXAMPLES = {name: entry for entry in ENTRIES for name in entry.examples}


def process() -> int:
    """`main`, as a whole process. Collecting garbage would take a fifth of a short run's time."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()  # so that the collection at exit has nothing to look at
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # some consoles have no Greek
    try:
        options = _parser(arguments[0] if arguments else "").parse_args(arguments)
        (_run_example if options.command == "example" else _run_analysis)(options)
        sys.stdout.flush()
    except ChoicescopeError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _fail("Cancelled.", status=130)
    except MemoryError:
        return _fail("There is not enough memory. Try fewer --threads, or fewer draws.")
    except BrokenPipeError:  # as after `| head`: the files are written, and nobody is reading
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        return _fail(
            f"This is a fault in Choicescope {__version__}: {error!r}. "
            "For the details to report, set PYTHONDEVMODE=1 and run it again."
        )
    return 0


def _fail(message: str, status: int = 1) -> int:
    print(f"choicescope: {message}", file=sys.stderr)
    return status


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen subcommand gets its settings' flags, as that imports its analysis."""
    parser = argparse.ArgumentParser(
        prog="choicescope",
        description="Analyse noisy choices from economic experiments.",
        epilog="For a command's options: choicescope COMMAND --help. The window: choicescope-app.",
    )
    parser.add_argument("--version", action="version", version=f"Choicescope {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(name: str, summary: str, out: str) -> argparse.ArgumentParser:
        # No abbreviations: a script must still run when a later release adds a flag.
        command = commands.add_parser(
            name, help=_literal(summary), description=summary, allow_abbrev=False
        )
        flag = command.add_argument
        flag("--out", type=Path, metavar="DIR", help=f"folder for the files (default: {out})")
        flag("--tables-only", action="store_true", help="write no figures and no report")
        flag("--seed", type=int, default=DEFAULT_SEED, metavar="N", help="(default: %(default)s)")
        flag("--threads", type=int, metavar="N", help="changes no result (default: one a core)")
        return command

    for entry in ENTRIES:
        out = f"results/{'FILE-' if entry.takes else ''}{entry.command}"
        command = add(entry.command, entry.summary, out)
        if entry.takes:
            command.add_argument("file", type=Path, metavar="FILE", help=f"tidy {entry.takes}, CSV")
        if entry.command == chosen:
            _add_settings(command, entry)
    add("example", "Run an analysis on simulated data.", "results/example-NAME").add_argument(
        "name",
        nargs="?",
        choices=EXAMPLES,
        default=next(iter(EXAMPLES)),
        metavar="NAME",
        help=_literal(" ".join(f"{name}: {e.examples[name]}." for name, e in EXAMPLES.items()))
        + " (default: %(default)s)",
    )
    return parser


def _add_settings(command: argparse.ArgumentParser, entry: Entry) -> None:
    # By its own pattern, argparse takes -5,5 and -1e-3 for flags.
    command._negative_number_matcher = re.compile(r"-\.?\d")
    groups = [command.add_argument_group(title) for title in ("settings", "rarer settings")]
    for item in entry.load().settings.declared():
        how: dict[str, Any] = {"metavar": {int: "N", str: "NAME"}.get(item.annotation, "X")}
        if item.annotation is bool:
            how = {"action": argparse.BooleanOptionalAction}
        elif item.is_sequence:
            how["nargs"] = "+"
        groups[item.rare].add_argument(
            _flag(item.name), dest=f"setting {item.name}", help=_literal(_help(item)), **how
        )
    if entry.takes:
        command.usage = "%(prog)s FILE [options]"  # first, or a list of numbers would swallow it


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _literal(text: str) -> str:
    return text.replace("%", "%%")


def _condition(when: tuple[str, tuple[Any, ...]]) -> str:
    name, values = when
    return " or ".join(
        _flag(name if value else f"no_{name}")
        if isinstance(value, bool)
        else f"{_flag(name)} {value}"
        for value in values
    )


def _help(item: Setting) -> str:
    sentences = [item.label, item.help]
    if item.is_range:
        sentences.append("Two numbers, the lower first")
    if item.options:
        sentences.append("One of: " + "; ".join(f"{k} = {v}" for k, v in item.options.items()))
    if item.when:
        sentences.append(f"Only with {_condition(item.when)}")
    text = " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)
    return f"{text} (default: {item.text(item.default) or 'none'})"


def _settings(kind: type[Settings], options: argparse.Namespace) -> Settings:
    given = {
        item.name: " ".join(value) if item.is_sequence else value
        for item in kind.declared()
        if (value := getattr(options, f"setting {item.name}")) is not None
    }
    settings = kind(**given)
    for item in kind.declared():
        if item.name in given and item.when and not item.applies(asdict(settings)):
            raise SettingsError(f"{_flag(item.name)} applies only with {_condition(item.when)}.")
    return settings


def _run_analysis(options: argparse.Namespace) -> None:
    from choicescope.importing.tidy import read_data
    from choicescope.reporting.files import prepare_folder
    from choicescope.reporting.folder import write_result

    entry = CATALOGUE[options.command]
    analysis = entry.load()
    settings = _settings(analysis.settings, options)
    source = options.file if entry.takes else None
    data = read_data(source, kind=entry.takes) if source else None
    folder = options.out or Path("results", (f"{source.stem}-" if source else "") + entry.command)
    with _progress() as report:
        job = Job(options.seed, options.threads, report)
        prepare_folder(folder)
        result = analysis.start(data, settings, job)
        paths = write_result(result, folder, options.tables_only, source=source)
    _print_result(result, data.notes if data else (), folder, paths)


def _run_example(options: argparse.Namespace) -> None:
    from choicescope.reporting.files import prepare_folder
    from choicescope.reporting.folder import write_result
    from choicescope.reporting.tables import write_csv

    analysis = EXAMPLES[options.name].load()
    example = analysis.examples[options.name]
    folder = options.out or Path("results", f"example-{options.name}")
    with _progress() as report:
        job = Job(options.seed, options.threads, report)
        prepare_folder(folder)
        data = example.data()
        result = analysis.start(data, example.settings, job)
        paths = write_result(result, folder, options.tables_only)
        data_path = folder / "example-data.csv"
        write_csv(data.to_frame(), data_path)
    _print_result(result, data.notes, folder, paths)
    print(f"  Data:    {data_path.name}")


@contextmanager
def _progress() -> Iterator[Callable[[str, float], None] | None]:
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


def _print_result(result: "Result", notes: Sequence[str], folder: Path, paths: list[Path]) -> None:
    print(f"{result.title}: {result.data_name}" if result.data_name else result.title, end="\n\n")
    lines = [f"Take care: {item.text}" if item.doubt else item.text for item in result.findings]
    lines += [note for note in notes if not any(note in line for line in lines)]
    for line in lines:
        print(textwrap.fill(line, 100, subsequent_indent="  ") if sys.stdout.isatty() else line)
    print(f"\nFiles are in {folder.resolve()}")
    for title, suffix in (("Tables:", ".csv"), ("Figures:", ".png"), ("Report:", ".html")):
        if names := [path.name for path in paths if path.suffix == suffix]:
            print(f"  {title:<8} {', '.join(names)}{' (and as PDF)' * (suffix == '.png')}")
