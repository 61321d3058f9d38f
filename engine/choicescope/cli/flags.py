"""The flags that subcommands share, and those that come from an analysis's settings."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from choicescope.analyses.catalogue import Entry
from choicescope.errors import SettingsError
from choicescope.jobs import DEFAULT_SEED
from choicescope.settings import Setting, Settings

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_runner(
    commands: Commands,
    name: str,
    summary: str,
    action: Callable[[argparse.Namespace], None],
    out: str,
    seed: int | None = DEFAULT_SEED,
) -> argparse.ArgumentParser:
    """A subcommand that runs analyses and writes their results."""
    # No abbreviations: a script must still run when a later release adds a flag.
    command = commands.add_parser(
        name, help=literal(summary), description=summary, allow_abbrev=False
    )
    command.set_defaults(action=action)
    flag = command.add_argument
    flag("--out", type=Path, metavar="DIR", help=f"folder for the files (default: {out})")
    flag("--tables-only", action="store_true", help="write no figures and no report")
    flag("--seed", type=int, default=seed, metavar="N", help=f"(default: {seed or 'as saved'})")
    flag("--threads", type=int, metavar="N", help="changes no result (default: one a core)")
    flag("--save", type=Path, metavar="PROJECT", help="also save it all as a .choicescope file")
    flag("--overwrite", action="store_true", help="let --save replace an existing project")
    flag = command.add_argument_group("files").add_argument
    flag("--formats", default="", metavar="LIST", help="tables also as any of xlsx,dta,tex,docx")
    flag(
        "--figure-formats",
        metavar="LIST",
        help="figures as any of png,pdf,svg, and csv for their data (default: png,pdf)",
    )
    flag("--pdf-report", action="store_true", help="write report.pdf as well as report.html")
    add_greyscale(flag)
    add_stars(flag)
    return command


def add_greyscale(flag: Callable[..., object]) -> None:
    flag("--greyscale", action="store_true", help="tell series apart by pattern, not by colour")


def add_stars(flag: Callable[..., object]) -> None:
    flag("--no-stars", dest="stars", action="store_false", help="print p-values in place of stars")


def add_settings(command: argparse.ArgumentParser, entry: Entry) -> None:
    # By its own pattern, argparse takes -5,5 and -1e-3 for flags.
    command._negative_number_matcher = re.compile(r"-\.?\d")
    groups = [command.add_argument_group(title) for title in ("settings", "rarer settings")]
    for item in entry.load().settings.declared():
        how: dict[str, Any] = {"metavar": {int: "N", str: "NAME"}.get(item.annotation, "X")}
        if item.annotation is bool:
            how = {"action": argparse.BooleanOptionalAction}
        elif item.is_sequence:
            how["nargs"] = "+"
        elif item.table:
            how = {"type": Path, "metavar": "FILE"}
        groups[item.rare].add_argument(
            _flag(item.name), dest=f"setting {item.name}", help=literal(_help(item)), **how
        )
    if entry.takes:
        command.usage = "%(prog)s FILE [options]"  # first, or a list of numbers would swallow it


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def literal(text: str) -> str:
    return text.replace("%", "%%")


def _condition(when: tuple[str, tuple[Any, ...]]) -> str:
    name, values = when
    return " or ".join(
        _flag(name if value else f"no_{name}")
        if isinstance(value, bool)
        else (f"{_flag(name)} {value}" if value != "" else f"no {_flag(name)}")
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


def read_settings(kind: type[Settings], options: argparse.Namespace) -> Settings:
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
