"""Where everything stands in a project file, and how older files are brought up to date."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from choicescope import __version__
from choicescope.analyses.catalogue import CATALOGUE, Entry
from choicescope.data.dataset import DataSet
from choicescope.errors import SettingsError
from choicescope.project.archive import Reader, Writer
from choicescope.project.disk import Stamp
from choicescope.project.errors import ProjectError
from choicescope.project.items import AnalysisItem, Contents, DataItem, Inputs, Outcome, SourceFile
from choicescope.project.loading import load_analysis
from choicescope.project.soundness import check_data_set, check_result
from choicescope.project.values import Packer, Unknown, Unpacker
from choicescope.reporting.files import replacing
from choicescope.results import Result
from choicescope.settings import Settings

Value = TypeVar("Value")
Document = dict[str, Any]

FORMAT = "choicescope-project"
INDEX = "project.json"
# The first turns a JSON member of format 1, given its name, into one of format 2, and so on.
MIGRATIONS: list[Callable[[str, Document], Document]] = []


def format_version() -> int:
    return len(MIGRATIONS) + 1


def write_project(contents: Contents, path: Path, check: Callable[[], None] | None = None) -> Stamp:
    """`check` may refuse. It is asked last, when the least time is left for the file to change."""
    with replacing(path.resolve(), durable=True) as file:
        with Writer(file) as archive:
            index = {
                "format": FORMAT,
                "format_version": format_version(),
                "written_by": __version__,
                "data_sets": [
                    _write_data(archive, f"data/{number}", item)
                    for number, item in enumerate(contents.data_sets, 1)
                ],
                "analyses": [
                    _write_analysis(archive, f"results/{number}", item, contents)
                    for number, item in enumerate(contents.analyses, 1)
                ],
            }
            archive.put_json(INDEX, index)
            archive.check()
        stamp = Stamp.of(path, file)
        if check:
            check()
    return stamp


def _write_data(archive: Writer, folder: str, item: DataItem) -> Document:
    sources = []
    for number, source in enumerate(item.sources, 1):
        plain = re.sub(r"[^A-Za-z0-9.]+", "-", source.name)[-80:]
        # A source's own .json must not pass for one of the project's, which have a lower limit.
        member = f"{folder}/sources/{number}-{plain}{'.txt' * plain.endswith('.json')}"
        sources.append({"name": source.name, "member": archive.put(member, source.content)})
    pack = Packer(archive, folder).pack
    excluding = item.whole is not item.data
    return {
        "name": item.name,
        "data": archive.put_json(f"{folder}/data.json", pack(item.data)),
        "whole": archive.put_json(f"{folder}/whole.json", pack(item.whole)) if excluding else None,
        "sources": sources,
        "recipe": item.recipe,
        "exclusions": item.exclusions,
    }


def _write_analysis(
    archive: Writer, folder: str, item: AnalysisItem, contents: Contents
) -> Document:
    member = None
    if outcome := item.outcome:
        stored = {
            "settings": asdict(outcome.inputs.settings),
            "seed": outcome.inputs.seed,
            "data_changed": outcome.data is not item.data,
            "versions": dict(outcome.versions),
            "result": Packer(archive, folder).pack(replace(outcome.result, settings=None)),
        }
        member = archive.put_json(f"{folder}/result.json", stored)
    return {
        "name": item.name,
        "analysis": item.entry.command,
        "data_set": contents.data_sets.index(item.source) + 1 if item.source else None,
        "settings": asdict(item.inputs.settings),
        "seed": item.inputs.seed,
        "note": item.note,
        "result": member,
    }


def read_project(path: Path, into: Contents) -> tuple[Stamp, tuple[str, ...]]:
    """Fill `into`. Returns the file's stamp, and a sentence for each result that was damaged."""
    try:
        with path.open("rb") as file, _archive(file) as archive:
            problems = _Reading(archive).fill(into)
            return Stamp.of(path, file), problems
    except ProjectError as error:
        reason = str(error)
    except OSError as error:
        reason = f"{error.strerror}."
    except MemoryError:
        reason = "There is not enough memory for it."
    except Exception as error:  # zipfile, zlib, json and numpy each have their own, unlisted
        reason = f"It is damaged ({_detail(error)}). Try a backup."
    raise ProjectError(f"{path} cannot be opened. {reason}")


def _archive(file: BinaryIO) -> Reader:
    start = file.read(2)
    try:
        return Reader(file)
    except zipfile.BadZipFile:
        reasons = {b"": "It is empty.", b"PK": "It is cut off or damaged. Try a backup."}
        raise ProjectError(reasons.get(start, "It is not a Choicescope project.")) from None


class _Reading:
    def __init__(self, archive: Reader) -> None:
        self._archive, self._unpack = archive, Unpacker(archive).unpack
        self._problems: list[str] = []
        archive.check()
        index = archive.get_json(INDEX) if INDEX in archive.namelist() else None
        if not isinstance(index, dict) or index.get("format") != FORMAT:
            raise ProjectError("It is not a Choicescope project.")
        self._version, self._writer = _part(index, "format_version", int), index.get("written_by")
        if self._version < 1:
            raise ValueError(f"there is no format {self._version}")
        if self._version > format_version():
            raise ProjectError(
                f"It was saved by a newer Choicescope ({self._writer}), in format {self._version}, "
                f"and this one ({__version__}) reads up to format {format_version()}. Update it."
            )

    def fill(self, into: Contents) -> tuple[str, ...]:
        index = self._document(INDEX)
        try:
            into.data_sets += map(self._data, _part(index, "data_sets", list))
            sources = dict(enumerate(into.data_sets, 1))
            into.analyses += [self._analysis(a, sources) for a in _part(index, "analyses", list)]
        except Unknown as error:
            raise ProjectError(
                f"This Choicescope ({__version__}) does not know {error}. The file was saved by "
                f"version {self._writer}: open it with that or a later one."
            ) from None
        return tuple(self._problems)

    def _document(self, name: str) -> Document:
        document: Document = self._archive.get_json(name)
        for migrate in MIGRATIONS[self._version - 1 :]:
            document = migrate(name, document)
        return document

    def _data_set(self, member: str) -> DataSet:
        data = self._unpack(self._document(member))
        if not isinstance(data, DataSet):
            raise ValueError(f"{member} is not a data set")
        check_data_set(data)
        return data

    def _data(self, stored: Document) -> DataItem:
        data = self._data_set(stored["data"])
        whole = self._data_set(stored["whole"]) if stored["whole"] else data
        sources = tuple(
            SourceFile(_part(source, "name", str), self._archive.get(source["member"]))
            for source in stored["sources"]
        )
        name, exclusions = _part(stored, "name", str), _part(stored, "exclusions", list)
        return DataItem(name, data, whole, sources, stored["recipe"], exclusions)

    def _analysis(self, stored: Document, sources: dict[int, DataItem]) -> AnalysisItem:
        name = _part(stored, "name", str)
        if stored["analysis"] not in CATALOGUE:
            raise Unknown(f"the analysis {stored['analysis']!r}")
        entry = CATALOGUE[stored["analysis"]]
        source = None if stored["data_set"] is None else sources[stored["data_set"]]
        if (source.data.kind if source else None) not in entry.kinds:
            raise ValueError(f"{name} has the wrong kind of data")
        try:
            inputs = _inputs(entry, stored)
        except SettingsError as error:
            raise ProjectError(f"A setting of its analysis {name!r} is invalid: {error}") from None
        item = AnalysisItem(name, entry, source, inputs, _part(stored, "note", str))
        try:
            item.outcome = self._outcome(stored["result"], item) if stored["result"] else None
        except (ProjectError, MemoryError):  # the result is sound, and the next save would lose it
            raise
        except Exception as error:
            self._problems.append(
                f"The saved result of {item.full_name} is damaged ({_detail(error)}). "
                "Its data and settings are whole: run it again."
            )
        return item

    def _outcome(self, member: str, item: AnalysisItem) -> Outcome:
        stored = self._document(member)
        inputs = _inputs(item.entry, stored)
        result = replace(self._unpack(stored["result"]), settings=inputs.settings)
        if not isinstance(result, Result):
            raise ValueError(f"{member} is not a result")
        check_result(result)
        data = None if stored["data_changed"] else item.data
        return Outcome(result, inputs, data, _part(stored, "versions", dict))


def _inputs(entry: Entry, stored: Document) -> Inputs:
    """A setting that the file lacks is newer than the file, and takes its default."""
    kind: type[Settings] = load_analysis(entry).settings
    values = _part(stored, "settings", dict)
    if extra := values.keys() - {item.name for item in kind.declared()}:
        raise Unknown(f"the setting {min(extra)!r} of the analysis {entry.command!r}")
    return Inputs(kind(**values), _part(stored, "seed", int))


def _part(stored: Document, key: str, kind: type[Value]) -> Value:
    value = stored[key]
    if not isinstance(value, kind):
        raise ValueError(f"{key} is of the wrong type")
    return value


def _detail(error: Exception) -> str:
    text = f"not found: {error}" if isinstance(error, KeyError) else str(error)
    return text[:200] or "a part is cut short"
