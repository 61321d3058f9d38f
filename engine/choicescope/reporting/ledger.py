"""Which files in a folder an analysis wrote, so that a later run can clear those it outdates."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from choicescope.reporting.files import replacing

LEDGER = ".choicescope-files.json"


class Entry(NamedTuple):
    analysis: str
    result: str  # a digest of the result that the file shows
    content: str  # a digest of the file as it was written


def read_ledger(folder: Path) -> dict[Path, Entry]:
    """Only files that are in the folder itself. A damaged ledger lists none, which is safe."""
    try:
        listed = json.loads((folder / LEDGER).read_bytes())
        present = [path for path in sorted(folder.iterdir()) if path.name in listed]
        return {path: Entry(*listed[path.name]) for path in present}
    except (OSError, ValueError, TypeError):
        return {}


def update_ledger(
    folder: Path, written: Sequence[Path], analysis: str, result: str, keep: Callable[[Path], bool]
) -> None:
    """Note what was written, and remove what this analysis wrote of another result.

    A file that has been edited since is the user's own, and stays.
    """
    entries = read_ledger(folder)
    entries |= {path: Entry(analysis, result, _digest(path)) for path in written}
    for path, entry in list(entries.items()):
        if entry.analysis == analysis and entry.result != result and not keep(path):
            with suppress(OSError):  # it stays listed, and so is named as left over
                if _digest(path) == entry.content:
                    path.unlink()
                    del entries[path]
    with replacing(folder / LEDGER) as file:
        listed = {path.name: entry for path, entry in entries.items()}
        file.write(json.dumps(listed, sort_keys=True).encode())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
