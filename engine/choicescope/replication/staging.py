"""Laying a package out in a folder. Its outputs are made from its own files, as its script does."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from choicescope.data.dataset import DataSet
from choicescope.errors import Cancelled, ChoicescopeError, DataError
from choicescope.importing.recipes import import_data
from choicescope.importing.tidy import read_data
from choicescope.jobs import Job
from choicescope.project import AnalysisItem, DataItem, Outcome, SourceFile
from choicescope.project.imports import excluding, recipe_of
from choicescope.project.items import Inputs
from choicescope.project.loading import load_analysis
from choicescope.replication.survey import Secrets, Sharing
from choicescope.replication.withholding import Shared, shared_settings
from choicescope.reporting.files import distinct, folder_name
from choicescope.reporting.folder import write_result
from choicescope.reporting.tables import TABLE_FORMATS, inert_text, save_table

SHEET = "choices"
_OTHERS = {"report": "Findings, figures and tables", "methods": "The methods, and their references"}


@dataclass(frozen=True, eq=False)
class StagedData:
    """Paths are from the package's folder, with / between their parts."""

    shared: Shared
    own: DataItem  # as the package has it
    tidy: str
    sheet: str  # of `tidy`, if that is a workbook
    sources: tuple[str, ...]
    recipe: str
    imported: bool  # the script starts from the sources, and not from `tidy`


@dataclass(frozen=True, eq=False)
class StagedAnalysis:
    item: AnalysisItem
    own: AnalysisItem  # as the package has it
    folder: str  # within outputs
    source: StagedData | None
    outcome: Outcome
    files: tuple[str, ...]

    def listing(self) -> list[tuple[list[str], str]]:
        """Its files, with the formats of one thing together, and what that is."""
        result, groups = self.outcome.result, defaultdict(list)
        tables = {table.name: f"Table: {table.title}" for table in result.tables}
        figures = {figure.name: f"Figure: {figure.title}" for figure in result.figures}
        for file in self.files:
            stem, _, suffix = file.rpartition(".")
            titles = _OTHERS | (tables if suffix in TABLE_FORMATS else figures)
            groups[titles.get(stem, "")].append(file)
        return [(files, title) for title, files in groups.items()]


def stage_data(
    root: Path, shared: Shared, name: str, stem: str, sharing: Sharing, secrets: Secrets
) -> StagedData:
    item = shared.survey.item
    # In CSV, a text such as =SUM(A1) gains an apostrophe, and would not read back as it was.
    sheet = SHEET if _has_formulas(shared.frame) else ""
    tidy = f"data/{stem}.{'xlsx' if sheet else 'csv'}"
    (root / "data").mkdir(exist_ok=True)
    save_table(shared.frame, root / tidy, SHEET)
    whole = read_data(root / tidy, name, kind=item.data.kind, sheet=sheet)

    sources = _source_paths(item.sources if sharing.has_sources else (), stem)
    for path, source in zip(sources, item.sources, strict=False):
        _put(root / path, source.content)
    steps = "" if item.recipe is None or sharing.withholds else recipe_of(item).to_text()
    if recipe := f"recipes/{stem}.recipe.json" * bool(secrets.note(steps)):
        _put(root / recipe, steps.encode())
    imported = _imported(root, sources, recipe, name, shared.frame) if sources and recipe else None

    own = DataItem(name, **excluding(imported or whole, shared.rules))
    if _size(own.data) != _size(item.data):
        raise DataError(
            f"{item.name} does not read back from the package as it is: {own.data.summary()}, "
            f"in place of {item.data.summary()}. Import it again from its files."
        )
    return StagedData(shared, own, tidy, sheet, sources, recipe, imported is not None)


def stage_analysis(
    root: Path,
    item: AnalysisItem,
    folder: str,
    source: StagedData | None,
    secrets: Secrets,
    files: Mapping[str, Any],
    job: Job,
) -> StagedAnalysis:
    """`files` has the options of `write_result`."""
    job = copy(job)  # cancelled with the caller's
    job.seed, job.on_partial = item.inputs.seed, None
    load_analysis(item.entry)
    name, note = secrets.name(item.name, item.entry.title), secrets.note(item.note)
    try:
        inputs = Inputs(shared_settings(item.inputs.settings, secrets), job.seed)
        own = AnalysisItem(name, item.entry, source.own if source else None, inputs, note)
        outcome = own.outcome = own.order().carry_out(job)
    except Cancelled:
        raise
    except ChoicescopeError as error:
        raise type(error)(
            f"{item.full_name} cannot be run on the package's data. {error} "
            "Change or delete that analysis, or leave out fewer columns."
        ) from None
    job.check()
    paths = write_result(outcome.result, root / "outputs" / folder, **files)
    settings = {"analysis": item.entry.command, "seed": job.seed, **asdict(inputs)}
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    _put(root / "settings" / f"{folder}.json", text.encode())
    return StagedAnalysis(item, own, folder, source, outcome, tuple(x.name for x in paths))


def _imported(
    root: Path, sources: Sequence[str], recipe: str, name: str, frame: pd.DataFrame
) -> DataSet | None:
    """The data by their recipe, if it still gives them: it may need a frame or a folder's name."""
    try:
        data = import_data([root / source for source in sources], root / recipe, name)
    except DataError:
        return None
    return data if data.to_frame().equals(frame) else None


def _source_paths(sources: Sequence[SourceFile], stem: str) -> tuple[str, ...]:
    """Under their own names if every system takes them, since recipes and ids go by those."""
    names = []
    for source in sources:
        first, dot, rest = source.name.partition(".")
        plain = not re.search(r'[<>:"/\\|?*\x00-\x1f]|[. ]$', source.name) and len(source.name) < 80
        if not plain or folder_name(first).endswith("result") != first.endswith("result"):
            first, rest = folder_name(first), folder_name(rest)[-20:] if dot else ""
        names.append(first + dot + rest)
    apart = distinct(names) != names
    return tuple(f"sources/{stem}/{f'{at}/' * apart}{name}" for at, name in enumerate(names, 1))


def _has_formulas(frame: pd.DataFrame) -> bool:
    texts = [*frame.columns]
    for _, values in frame.select_dtypes(exclude=["number", "bool"]).items():
        texts += map(str, values.dropna().unique())
    return any(inert_text(text) != text for text in texts)


def _size(data: DataSet) -> tuple[int, int]:
    return len(data.subjects), len(data.subject)


def _put(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
