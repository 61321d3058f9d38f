"""Writing a file so that a failure leaves either the old one or none, never half of one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from choicescope.errors import OutputError


def prepare_folder(folder: Path) -> None:
    """Make the folder if need be, and prove that it can be written to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Not tempfile, which on Windows can retry for minutes in a folder that is denied to it.
        probe = _scratch_file(folder)
        probe.touch()
        probe.unlink()
    except FileExistsError:
        raise OutputError(f"{folder} is a file, not a folder. Choose another folder.") from None
    except OSError as error:
        raise OutputError(
            f"Nothing can be written in {folder}: {error.strerror}. Choose another folder."
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file beside `path`, which takes its name once it is whole."""
    beside = _scratch_file(path.parent)
    try:
        with beside.open("xb") as file:
            yield file
        beside.replace(path)
    except OSError as error:
        raise OutputError(
            f"{path} cannot be written: {error.strerror}. If another program has it open, "
            "close it; or choose another folder."
        ) from None
    finally:
        with suppress(OSError):
            beside.unlink()


def _scratch_file(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex[:12]}.part"
