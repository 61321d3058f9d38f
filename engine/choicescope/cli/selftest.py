"""`choicescope self-test`: check that this install works."""

from __future__ import annotations

import argparse
import platform
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from choicescope import __version__
from choicescope.errors import OutputError
from choicescope.reporting.files import prepare_folder
from choicescope.wording import listed

if TYPE_CHECKING:
    from choicescope.cli.flags import Commands


def add_command(commands: Commands) -> None:
    summary = "Check this install: the window, every format and analysis, projects and exports."
    command = commands.add_parser(
        "self-test", help=summary, description=summary, allow_abbrev=False
    )
    command.set_defaults(action=_run)
    flag = command.add_argument
    flag("--out", type=Path, metavar="DIR", help="keep its files and pictures in this new folder")
    flag("--no-window", action="store_true", help="leave the window out, as on a server")


def _run(options: argparse.Namespace) -> None:
    if options.out:
        prepare_folder(options.out)
        if any(options.out.iterdir()):
            raise OutputError(f"{options.out} has files in it. Choose a new or empty folder.")
        _report(options.out.resolve(), not options.no_window)
        return
    try:
        scratch = tempfile.TemporaryDirectory(prefix="choicescope-", ignore_cleanup_errors=True)
    except OSError:
        raise OutputError("No temporary folder can be written. Name a folder with --out.") from None
    with scratch as folder:
        _report(Path(folder), not options.no_window)


def _report(folder: Path, with_window: bool) -> None:
    from choicescope.selftest import run_checks
    from choicescope.selftest.errors import SelfTestError

    print(f"Choicescope {__version__} on {platform.platform()}", flush=True)
    checks = []
    for check in run_checks(folder, with_window):
        checks.append(check)
        line = f"{'ok' if check.passed else 'FAILED':<7}{check.name:<36}{check.seconds:5.1f} s"
        print(f"{line}  {check.remark}".rstrip(), flush=True)
    if failed := [check.name for check in checks if not check.passed]:
        raise SelfTestError(f"{len(failed)} of {len(checks)} checks failed: {listed(failed)}.")
    print(f"All {len(checks)} checks passed.")
