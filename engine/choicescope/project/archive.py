"""The zip under a project: members of JSON, arrays and bytes. None is ever unpacked to disk."""

import io
import json
import re
import zipfile
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from choicescope.errors import OutputError
from choicescope.project.errors import ProjectError

MOST_BYTES = 4 * 2**30  # unpacked, in all
MOST_JSON_BYTES = 256 * 2**20  # in one member, as parsing takes many times its size
MOST_MEMBERS = 200_000
TOO_LARGE = (
    f"a project holds at most {MOST_BYTES // 2**30} GB unpacked, in {MOST_MEMBERS:,} members, "
    f"and {MOST_JSON_BYTES // 2**20} MB in one JSON member"
)
_ESCAPES = re.compile(r"^/|[\\:\x00-\x1f]|(^|/)\.\.(/|$)")


def _too_large(members: list[zipfile.ZipInfo]) -> bool:
    return (
        len(members) > MOST_MEMBERS
        or sum(member.file_size for member in members) > MOST_BYTES
        or any(m.file_size > MOST_JSON_BYTES for m in members if m.filename.endswith(".json"))
    )


class Writer(zipfile.ZipFile):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, "w")

    def put(self, name: str, content: bytes) -> str:
        member = zipfile.ZipInfo(name)  # with no date, so that equal projects are equal files
        member.external_attr = 0o644 << 16
        self.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
        return name

    def put_json(self, name: str, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=1)
        # A file's name can hold a lone surrogate, which this turns into JSON's own escape.
        return self.put(name, text.encode(errors="backslashreplace"))

    def put_array(self, name: str, array: NDArray[Any]) -> str:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        return self.put(name, buffer.getvalue())

    def check(self) -> None:
        """Never write what could not be opened."""
        if _too_large(self.infolist()):
            raise OutputError(f"This is too large to save: {TOO_LARGE}. Delete part of it.")


class Reader(zipfile.ZipFile):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self._unpacked = 0

    def check(self) -> None:
        if _too_large(self.infolist()):
            raise ProjectError(f"It is too large: {TOO_LARGE}.")
        seen = set()
        for name in self.namelist():
            if _ESCAPES.search(name) or name in seen:
                raise ProjectError(f"It has a member with an unsafe or repeated name, {name!r}.")
            seen.add(name)

    def get(self, name: str) -> bytes:
        member = self.getinfo(name)
        self._unpacked += member.file_size  # one member could be named many times
        if self._unpacked > MOST_BYTES:
            raise ProjectError(f"It is too large: {TOO_LARGE}.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed by an unknown method")
        with self.open(member) as file:
            # Given no length, zipfile unpacks far past the size that the member declares.
            return file.read(member.file_size + 1)

    def get_json(self, name: str) -> Any:
        if not name.endswith(".json"):
            raise ValueError(f"{name} is not JSON")
        return json.loads(self.get(name), parse_constant=_refuse)

    def get_array(self, name: str) -> NDArray[Any]:
        array = np.load(io.BytesIO(self.get(name)), allow_pickle=False)
        if not isinstance(array, np.ndarray):
            raise ValueError(f"{name} is not an array")
        return array


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is not JSON")  # and could not be saved again
