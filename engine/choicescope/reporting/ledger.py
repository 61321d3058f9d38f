"""Which files in a folder an analysis wrote, so that a later run tells them from the user's."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from choicescope.errors import OutputError
from choicescope.reporting.files import replacing
from choicescope.reporting.style import FIGURE_FORMATS
from choicescope.reporting.tables import TABLE_FORMATS

LEDGER = ".choicescope-files.json"
_SUFFIXES = {*TABLE_FORMATS, *FIGURE_FORMATS}
_NAMES = {"methods.txt", "methods.bib", "report.html"}
_FOR_EDITING = {".txt", ".bib", ".tex", ".docx", ".xlsx", ".svg"}


class Entry(NamedTuple):
    analysis: str
    result: str  # a digest of the result that the file shows
    content: str  # a digest of the file as it was written


def read_ledger(folder: Path) -> dict[Path, Entry]:
    """Only files that an analysis can have written. A damaged ledger lists none, which is safe."""
    try:
        listed = json.loads((folder / LEDGER).read_bytes())
        return {
            path: Entry(*map(str, listed[path.name]))
            for path in sorted(folder.iterdir())
            if path.name in listed
            and (path.suffix[1:] in _SUFFIXES or path.name in _NAMES)
            and path.is_file()
            and not path.is_symlink()
        }
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def keep_users_work(folder: Path, paths: Iterable[Path]) -> None:
    """Copy to NAME.bak each file that is about to be replaced, if the user has worked on it.

    That is one changed since it was written, or one of a kind that people write and that no run
    is known to have.
    """
    entries = read_ledger(folder)
    for path in filter(Path.is_file, paths):
        try:
            entry = entries.get(path)
            if not (_digest(path) != entry.content if entry else path.suffix in _FOR_EDITING):
                continue
            content = path.read_bytes()
            names = (f"{path.name}{f'.{n}' * (n > 1)}.bak" for n in count(1))
            places = map(folder.joinpath, names)
            copy = next(
                each for each in places if not each.exists() or each.read_bytes() == content
            )
        except OSError as error:
            raise OutputError(
                f"{path} cannot be read, and so is not replaced: {error.strerror}. If another "
                "program has it open, close it; or choose another folder."
            ) from None
        with replacing(copy) as file:
            file.write(content)
        with suppress(OSError):  # a private file's copy is private too
            shutil.copymode(path, copy)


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
