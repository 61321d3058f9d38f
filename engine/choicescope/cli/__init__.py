"""The `choicescope` command. Its subcommands and their flags come from the catalogue.

A subcommand's module adds its parser, and sets `action` to the function that carries it out.
Heavy imports wait inside the functions, so that `choicescope --help` is instant.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence

from choicescope import __version__
from choicescope.cli import analyses, importing, package, report, rerun, selftest
from choicescope.errors import ChoicescopeError


def process() -> int:
    """`main`, as a whole process. Collecting garbage would take a fifth of a short run's time."""
    gc.set_threshold(200_000)
    # A job holds BLAS to one thread. Left to itself, it would start one a core as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
        options.action(options)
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
    analyses.add_commands(commands, chosen)
    importing.add_command(commands)
    rerun.add_command(commands)
    report.add_command(commands)
    package.add_command(commands)
    selftest.add_command(commands)
    return parser
