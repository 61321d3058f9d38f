"""Which file a project may be saved to."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from choicescope.errors import OutputError
from choicescope.project.errors import WouldOverwrite

SUFFIX = ".choicescope"


@dataclass(frozen=True)
class Stamp:
    """A file as last read or written. By content, as USB sticks and sync tools blur times."""

    path: Path
    digest: str

    @classmethod
    def of(cls, path: Path, file: Any) -> "Stamp":
        file.seek(0)
        return cls(path.resolve(), hashlib.file_digest(file, "sha256").hexdigest())


def is_project(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def with_suffix(path: Path) -> Path:
    """Added, never swapped in, so that saving cannot land on a data file."""
    return path if is_project(path) else Path(f"{path}{SUFFIX}")


def check_target(
    path: Path, own: Stamp | None, overwrite: bool, how: str = "overwrite=True"
) -> None:
    """Refuse to replace anything unasked but the project's own file, unchanged."""
    advice = f"Choose another name, or replace it with {how}."
    try:
        if not path.exists():
            return
        if not path.is_file():
            raise OutputError(f"{path} is not a file. Choose another name.")
        if not os.access(path, os.W_OK):  # a rename would replace it all the same
            raise OutputError(f"{path} is read-only. Choose another name.")
        if overwrite:
            return
        if own is None or own.path != path.resolve():
            raise WouldOverwrite(f"{path} already exists.", advice)
        with path.open("rb") as file:
            if Stamp.of(path, file) != own:
                reason = f"{path} has been changed by someone else since it was opened or saved."
                raise WouldOverwrite(reason, advice)
    except OSError as error:
        raise OutputError(
            f"{path} cannot be replaced: {error.strerror}. If another program has it open, "
            "close it; or choose another name."
        ) from None
