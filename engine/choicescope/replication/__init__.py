"""Replication packages: a project as a zip of data, outputs and the script that makes them."""

import os
import time
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from choicescope.errors import OutputError
from choicescope.jobs import Job
from choicescope.project import Project, ProjectError, open_project
from choicescope.project.disk import check_target
from choicescope.project.items import Contents
from choicescope.project.layout import write_project
from choicescope.replication.documents import PROJECT, readme, script
from choicescope.replication.staging import StagedAnalysis, StagedData, stage_analysis, stage_data
from choicescope.replication.survey import Secrets, Sharing, Survey, columns_named, survey
from choicescope.replication.withholding import share
from choicescope.reporting.files import distinct, folder_name, prepare_folder, replacing
from choicescope.reporting.folder import chosen_formats
from choicescope.reporting.tables import csv_bytes
from choicescope.wording import listed

LONGEST_NAME = 60  # of a folder, since Windows unpacks no path of over 260 characters


@dataclass(frozen=True)
class Package:
    path: Path
    contents: dict[str, list[str]]  # for each data set, in words, what went in
    cautions: tuple[str, ...]  # where its outputs are not the results that the project shows


def save_package(
    project: Project | Contents | str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    sources: bool = False,
    replace_ids: bool = False,
    leave_out: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    tables_only: bool = False,
    formats: str | Iterable[str] = (),
    stars: bool = True,
    overwrite: bool = False,
    job: Job | None = None,
) -> Package:
    """Write a project, or a project's file, as a replication package. The project is unchanged.

    Every analysis is run again on the package's own data, with its current settings and seed.
    `sources` adds the original files, whole. `leave_out` names covariates; with any, or with
    `replace_ids`, source files and recipes stay out. So does a column that looks like names, unless
    it is in `keep`. Tables are CSV, and also in any of `formats`, such as ("tex", "xlsx").
    """
    if not isinstance(project, Contents):
        project = open_project(project)
    if not project.analyses:
        raise ProjectError("The project has no analyses, so there is nothing to replicate.")
    path, job = zip_path(Path(path)), job or Job()
    surveys = survey(project)
    sharing = Sharing(
        sources, replace_ids, columns_named(leave_out, surveys), columns_named(keep, surveys)
    )
    formats = chosen_formats(formats, ())[0][1:]
    files = {"tables_only": tables_only, "formats": formats, "stars": stars}
    check_target(path, None, overwrite)
    prepare_folder(path.parent)
    try:
        with TemporaryDirectory(prefix="choicescope-", ignore_cleanup_errors=True) as scratch:
            root, start = Path(scratch), time.perf_counter()
            data_sets, analyses = _stage(root, project, surveys, sharing, files, job)
            texts = {
                "README.md": readme(
                    path.stem, data_sets, analyses, sharing, time.perf_counter() - start
                ),
                "replicate.py": script(data_sets, analyses, files),
            }
            _pack(root, texts, path, overwrite, job)
    except OSError as error:
        raise OutputError(f"The package cannot be put together: {error.strerror}.") from None
    contents = {each.item.name: each.describe(sharing) for each in surveys}
    return Package(path, contents, tuple(_cautions(analyses, sharing)))


def zip_path(path: Path) -> Path:
    """The suffix is added, never swapped in, so that a package cannot land on a project."""
    return path if path.suffix.lower() == ".zip" else Path(f"{path}.zip")


def _stage(
    root: Path,
    project: Contents,
    surveys: Sequence[Survey],
    sharing: Sharing,
    files: Mapping[str, Any],
    job: Job,
) -> tuple[list[StagedData], list[StagedAnalysis]]:
    secrets = Secrets(project, surveys, sharing)
    names = distinct(
        (secrets.name(x.name, x.data.kind.capitalize()) for x in project.data_sets), " "
    )
    stems = distinct((folder_name(_bare(name)) for name in names), longest=LONGEST_NAME // 2)
    staged = {}
    for shared, name, stem in zip(share(surveys, sharing, secrets), names, stems, strict=True):
        job.check()
        staged[shared.survey.item] = stage_data(root, shared, name, stem, sharing, secrets)

    prefix: dict[Any, str] = dict(zip(staged, stems, strict=True)) if len(staged) > 1 else {}
    wanted = (
        folder_name(f"{prefix.get(item.source, '')} {secrets.name(item.name, item.entry.title)}")
        for item in project.analyses
    )
    analyses = []
    for item, folder in zip(project.analyses, distinct(wanted, longest=LONGEST_NAME), strict=True):
        source = staged[item.source] if item.source else None
        analyses.append(stage_analysis(root, item, folder, source, secrets, files, job))
    own = Contents([each.own for each in staged.values()], [each.own for each in analyses])
    write_project(own, root / PROJECT)
    return list(staged.values()), analyses


def _bare(name: str) -> str:
    """Without the suffix of the file that the data set was named after."""
    stem, _, suffix = name.rpartition(".")
    return stem if stem and suffix.isalpha() and len(suffix) < 6 else name


def _pack(root: Path, texts: dict[str, str], path: Path, overwrite: bool, job: Job) -> None:
    for name, text in texts.items():
        (root / name).write_bytes(text.encode())
    top = folder_name(path.stem)[:LONGEST_NAME]
    with replacing(path) as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for part in sorted(root.rglob("*")):
                job.check()
                if part.is_file() and not part.name.startswith("."):  # a folder's own record
                    archive.write(part, f"{top}/{part.relative_to(root).as_posix()}")
        job.check()
        check_target(path, None, overwrite)  # again, as the analyses may have taken an hour


def _cautions(analyses: Sequence[StagedAnalysis], sharing: Sharing) -> Iterator[str]:
    if sharing.replace_ids:
        yield (
            "Random draws follow the subjects' ids, so intervals and p-values in the package "
            "differ by chance from the project's. Quote the package's."
        )
    if due := [each.item.full_name for each in analyses if not each.item.up_to_date]:
        yield f"Not run, or out of date; their current settings were used: {listed(due)}."
    for each in analyses:
        out = list(each.source.shared.survey.left_out(sharing)) if each.source else []
        if differing := _differing(each, out, sharing.replace_ids):
            why = "columns are left out" if out else "they were made by another build"
            yield (
                f"These tables of {each.item.full_name} differ from the project's, "
                f"probably as {why}: {listed(differing)}."
            )


def _differing(analysis: StagedAnalysis, left_out: list[str], new_ids: bool) -> list[str]:
    """Under new ids only a table's length can be compared, which still shows a lost covariate."""
    if not (analysis.item.outcome and analysis.item.up_to_date):
        return []
    saved = analysis.item.outcome.result.tables
    old, new = (
        {
            table.name: len(table.frame)
            if new_ids
            else csv_bytes(table.frame.drop(columns=left_out, errors="ignore"))
            for table in tables
        }
        for tables in (saved, analysis.outcome.result.tables)
    )
    return [name for name in old if old[name] != new.get(name)]
