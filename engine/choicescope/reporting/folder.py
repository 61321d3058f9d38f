"""A whole result as a folder of files."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from choicescope.errors import OutputError, SettingsError
from choicescope.project import AnalysisItem
from choicescope.reporting.citing import bibtex, reference_line
from choicescope.reporting.files import prepare_folder, replacing
from choicescope.reporting.journal import starred
from choicescope.reporting.ledger import keep_users_work, update_ledger
from choicescope.reporting.outline import Chapter, Report
from choicescope.reporting.style import FIGURE_FORMATS, FigureStyle
from choicescope.reporting.tables import TABLE_FORMATS, save_table
from choicescope.results import Result
from choicescope.results.methods import Methods

REPORT = "report.html"
Writers = dict[str, Callable[[Path], object]]  # by the file's name


def write_result(
    result: Result | AnalysisItem | Chapter,
    folder: str | os.PathLike[str],
    tables_only: bool = False,
    *,
    formats: str | Iterable[str] = (),
    figure_formats: str | Iterable[str] = ("png", "pdf"),
    pdf_report: bool = False,
    greyscale: bool = False,
    stars: bool = True,
    source: Path | None = None,
    inputs: Collection[bytes] = (),
) -> list[Path]:
    """Write each table and figure, the methods paragraph and the report, and return their paths.

    Tables are CSV, and also in any of `formats`, such as ("xlsx", "tex"). `figure_formats` may
    have png, pdf, svg, and csv for a figure's data. Given a project's analysis in place of its
    result, the report has its note too. Without `stars`, print has p-values in their place.

    Files of the same names are replaced, unless one is `source`, the file the data came from, or
    holds one of `inputs`, the contents of other files that were read: then nothing is written.
    One that the user has worked on is first copied to NAME.bak.
    Files that an earlier run of this analysis wrote there, of another result, are removed.
    """
    folder, chapter = Path(folder), Chapter.of(result)
    result = starred(chapter.result, stars)
    chapter = replace(chapter, result=result)
    for_tables, for_figures = chosen_formats(formats, figure_formats)
    writers: Writers = {
        f"{table.name}.{suffix}": partial(save_table, table)
        for suffix in for_tables
        for table in result.tables
    }
    if not tables_only:
        writers |= _for_print(chapter, for_figures, pdf_report, greyscale)

    def is_input(path: Path) -> bool:
        return bool(source and source.exists() and path.samefile(source)) or _holds(path, inputs)

    paths = [folder / name for name in writers]
    prepare_folder(folder)
    for path in filter(is_input, filter(Path.is_file, paths)):
        raise OutputError(
            f"{path} is the data file, and the results would replace it. Choose another folder."
        )
    keep_users_work(folder, paths)
    for path in paths:
        writers[path.name](path)
    tables = paths[: len(result.tables)]  # as CSV, which come first
    update_ledger(folder, paths, type(result.settings).__name__, _digest(result, tables), is_input)
    return paths


def chosen_formats(
    formats: str | Iterable[str], figure_formats: str | Iterable[str]
) -> tuple[list[str], list[str]]:
    """The suffixes for tables, CSV first, and for figures, from a list or as typed: 'xlsx,tex'."""

    def read(given: str | Iterable[str], known: Collection[str], kind: str) -> list[str]:
        text = given if isinstance(given, str) else " ".join(given)
        suffixes = re.findall(r"[^\s,;.]+", text.lower())
        for suffix in suffixes:
            if suffix not in known:
                raise SettingsError(
                    f"{suffix!r} is not a format for {kind}. Use any of: {', '.join(known)}."
                )
        return suffixes

    return (
        list(dict.fromkeys(["csv", *read(formats, TABLE_FORMATS, "tables")])),
        read(figure_formats, (*FIGURE_FORMATS, "csv"), "figures"),
    )


def _for_print(chapter: Chapter, suffixes: list[str], pdf_report: bool, greyscale: bool) -> Writers:
    # matplotlib and Jinja2 take longer to import than the tables take to compute.
    from choicescope.reporting.figures import save_figure
    from choicescope.reporting.report import Gallery, report_html, report_pdf

    gallery, report = Gallery(FigureStyle(greyscale=greyscale)), Report.of(chapter)
    writers: Writers = {}
    for figure in chapter.result.figures:
        for suffix in suffixes:
            if suffix == "csv":
                writers[f"{figure.name}-data.csv"] = partial(save_figure, figure)
            else:
                writers[f"{figure.name}.{suffix}"] = _writer(partial(gallery.file, figure, suffix))
    methods = chapter.result.methods
    if methods.text:
        writers["methods.txt"] = _writer(_methods_text(methods).encode)
    if methods.references:
        writers["methods.bib"] = _writer(bibtex(methods.references).encode)
    writers[REPORT] = _writer(partial(report_html, report, gallery))
    if pdf_report:
        writers["report.pdf"] = _writer(partial(report_pdf, report, gallery))
    return writers


def _writer(make: Callable[[], bytes]) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        content = make()
        with replacing(path) as file:
            file.write(content)

    return write


def _methods_text(methods: Methods) -> str:
    return "\n\n".join([methods.text, *map(reference_line, methods.references)]) + "\n"


def _digest(result: Result, tables: list[Path]) -> str:
    words = (result.title, result.data_name, result.settings, result.seed, result.findings)
    digest = hashlib.sha256(ascii(words).encode())
    for path in tables:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _holds(path: Path, contents: Collection[bytes]) -> bool:
    try:
        return path.stat().st_size in map(len, contents) and path.read_bytes() in contents
    except OSError:  # so it was not read, and writing it will say what is wrong
        return False
