"""Writing a file so that a failure leaves either the old one or none, never half of one."""

import os
import re
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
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
def replacing(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """A file beside `path`, which takes its name once it is whole.

    A `durable` one is on the disk itself before that, and so outlasts a power cut.
    """
    beside = _scratch_file(path.parent)
    try:
        with beside.open("x+b") as file:
            with suppress(OSError):  # a private file stays private, where the disk has modes
                shutil.copymode(path, beside)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        beside.replace(path)
        if durable:
            _flush_folder(path.parent)
    except OSError as error:
        raise OutputError(
            f"{path} cannot be written: {error.strerror}. If another program has it open, "
            "close it; or choose another folder."
        ) from None
    finally:
        with suppress(OSError):
            beside.unlink()


def folder_name(text: str) -> str:
    """A user's words as one name that every system takes."""
    name = re.sub(r"\W+", "-", text).encode()[:120].decode(errors="ignore").strip("-")
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]|", name, re.IGNORECASE)
    return f"{name}-result".lstrip("-") if reserved else name


def distinct(
    names: Iterable[str], between: str = "-", longest: int = 200, taken: Iterable[str] = ()
) -> list[str]:
    """The names, numbered where they would be one to a disk that ignores case and accents' form."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold()

    seen, found = set(map(key, taken)), []
    for wanted in names:
        name, number = wanted[:longest], 1
        while key(name) in seen:
            number += 1
            end = f"{between}{number}"
            name = wanted[: longest - len(end)] + end
        seen.add(key(name))
        found.append(name)
    return found


def _flush_folder(folder: Path) -> None:
    """Make a rename last. Windows and some network disks cannot open or flush a folder."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _scratch_file(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex[:12]}.part"
