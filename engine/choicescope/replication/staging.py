"""Laying a package out in a folder. Its outputs are made from its own files, as its script does."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from choicescope.data.dataset import DataSet
from choicescope.data.exclusions import exclude
from choicescope.errors import Cancelled, ChoicescopeError, DataError
from choicescope.importing.recipes import import_data
from choicescope.importing.tidy import read_data
from choicescope.jobs import Job
from choicescope.project import AnalysisItem, Outcome, SourceFile
from choicescope.project.imports import recipe_of
from choicescope.project.items import Order
from choicescope.project.loading import load_analysis
from choicescope.replication.survey import Sharing
from choicescope.replication.withholding import Shared
from choicescope.reporting.files import distinct, folder_name
from choicescope.reporting.folder import write_result
from choicescope.reporting.tables import TABLE_FORMATS, inert_text, save_table

SHEET = "choices"
_OTHERS = {"report": "Findings, figures and tables", "methods": "The methods, and their references"}


@dataclass(frozen=True, eq=False)
class StagedData:
    """Paths are from the package's folder, with / between their parts."""

    shared: Shared
    name: str
    tidy: str
    sheet: str  # of `tidy`, if that is a workbook
    sources: tuple[str, ...]
    recipe: str
    imported: bool  # the script starts from the sources, and not from `tidy`
    data: DataSet  # as the analyses get it


@dataclass(frozen=True, eq=False)
class StagedAnalysis:
    item: AnalysisItem
    name: str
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


def stage_data(root: Path, shared: Shared, name: str, stem: str, sharing: Sharing) -> StagedData:
    item = shared.survey.item
    # In CSV, a text such as =SUM(A1) gains an apostrophe, and would not read back as it was.
    sheet = SHEET if _has_formulas(shared.frame) else ""
    tidy = f"data/{stem}.{'xlsx' if sheet else 'csv'}"
    (root / "data").mkdir(exist_ok=True)
    save_table(shared.frame, root / tidy, SHEET)
    data = read_data(root / tidy, name, kind=item.data.kind, sheet=sheet)

    sources = _source_paths(item.sources if sharing.has_sources else (), stem)
    for path, source in zip(sources, item.sources, strict=False):
        _put(root / path, source.content)
    recipe = f"recipes/{stem}.recipe.json" * (item.recipe is not None and not sharing.withholds)
    if recipe:
        _put(root / recipe, recipe_of(item).to_text().encode())
    imported = _imported(root, sources, recipe, name, shared.frame) if sources and recipe else None

    data = exclude(imported or data, shared.rules)
    if _size(data) != _size(item.data):
        raise DataError(
            f"{item.name} does not read back from the package as it is: {data.summary()}, "
            f"in place of {item.data.summary()}. Import it again from its files."
        )
    return StagedData(shared, name, tidy, sheet, sources, recipe, imported is not None, data)


def stage_analysis(
    root: Path,
    item: AnalysisItem,
    name: str,
    folder: str,
    source: StagedData | None,
    tables_only: bool,
    formats: Sequence[str],
    job: Job,
) -> StagedAnalysis:
    own = copy(job)  # cancelled with the caller's
    own.seed, own.on_partial = item.inputs.seed, None
    load_analysis(item.entry)
    try:
        outcome = Order(item.entry, item.inputs, source.data if source else None).carry_out(own)
    except Cancelled:
        raise
    except ChoicescopeError as error:
        raise type(error)(
            f"{item.full_name} cannot be run on the package's data. {error} "
            "Change or delete that analysis, or leave out fewer columns."
        ) from None
    job.check()
    paths = write_result(outcome.result, root / "outputs" / folder, tables_only, formats=formats)
    settings = {"analysis": item.entry.command, "seed": own.seed, **asdict(item.inputs)}
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    _put(root / "settings" / f"{folder}.json", text.encode())
    return StagedAnalysis(item, name, folder, source, outcome, tuple(x.name for x in paths))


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
