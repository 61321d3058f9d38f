"""A report of one analysis or a whole project, as one HTML page or as a PDF."""

import base64
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from choicescope import __version__
from choicescope.errors import OutputError, SettingsError
from choicescope.jobs import Job
from choicescope.project import AnalysisItem, Project
from choicescope.reporting.drawing import Drawing, draw, grid
from choicescope.reporting.figures import USUAL, convert
from choicescope.reporting.files import replacing
from choicescope.reporting.journal import printable, starred
from choicescope.reporting.outline import LONG_ABOVE, Report, Rows, outline_chapter
from choicescope.reporting.style import MOST_ROWS, PAPERS, ROWS_ALLOWED, FigureStyle
from choicescope.reporting.typesetting import picture, typeset
from choicescope.results import Result
from choicescope.results.figures import Figure
from choicescope_resources import resource

MOST_CELLS = 25_000  # each takes Typst 23 kB. Past this, long tables are cut unless asked for
TALLEST = {"a4": 9.1, "letter": 8.2}  # inches of a figure that fit a page, with its words


class Gallery:
    """Figures in one style, each drawn once however many files show it."""

    def __init__(self, style: FigureStyle = USUAL, job: Job | None = None) -> None:
        self.style, self._job = style, job or Job()
        self.drawing, self.file = cache(self._draw), cache(self._convert)

    def _draw(self, figure: Figure) -> Drawing:
        self._job.check()
        return draw(figure, self.style)

    def _convert(self, figure: Figure, suffix: str) -> bytes:
        return convert(self.drawing(figure), suffix, self.style.dpi)

    def embedded(self, figure: Figure) -> dict[str, Any]:
        """As a web page shows it."""
        png = base64.b64encode(self.file(figure, "png")).decode()
        return {"png": png, "inches": self.style.width}


def save_report(
    source: Result | AnalysisItem | Project | Report,
    path: str | os.PathLike[str],
    *,
    greyscale: bool = False,
    stars: bool = True,
    paper: str = "a4",
    most_rows: int | None = None,
    job: Job | None = None,
) -> Path:
    """Write a report as HTML or PDF, as the path's suffix says. Nothing is computed again.

    A table of more than `most_rows` rows is cut, and says so: by default 2,000 in HTML and 300 in
    a PDF. `paper` is "a4" or "letter". Without `stars`, tables have p-values in their place.
    """
    path = Path(path)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in MOST_ROWS:
        raise OutputError(f"A report's file name must end in .html or .pdf, not {path.name}.")
    if (paper := str(paper).lower()) not in PAPERS:
        raise SettingsError(f"The paper must be {' or '.join(PAPERS)}, not {paper!r}.")
    most_rows = MOST_ROWS[suffix] if most_rows is None else most_rows
    if not (isinstance(most_rows, int) and 1 <= most_rows <= ROWS_ALLOWED[suffix]):
        raise SettingsError(
            f"A table in a .{suffix} report can show from 1 to {ROWS_ALLOWED[suffix]:,} rows, "
            f"not {most_rows!r}. Export the table itself for more."
        )
    report, job = source if isinstance(source, Report) else Report.of(source), job or Job()
    chapters = [replace(each, result=starred(each.result, stars)) for each in report.chapters]
    report = replace(report, chapters=chapters)
    gallery = Gallery(FigureStyle(greyscale=greyscale), job)
    with replacing(path) as file:  # first, so that a bad place is found before the work
        if suffix == "pdf":
            file.write(report_pdf(report, gallery, most_rows, paper))
        else:
            file.write(report_html(report, gallery, most_rows))
        job.check()
    return path


def report_html(report: Report, gallery: Gallery, most_rows: int = MOST_ROWS["html"]) -> bytes:
    data = _outline(report, gallery, Rows(most_rows, most_rows))
    for figure, shown in _figures(report, data):
        shown |= gallery.embedded(figure)
    return fill("report.html", data).encode()


def report_pdf(
    report: Report, gallery: Gallery, most_rows: int = MOST_ROWS["pdf"], paper: str = "a4"
) -> bytes:
    tables = [table.frame for chapter in report.chapters for table in chapter.result.tables]
    cells = sum((t if len(t) <= most_rows else t.head(LONG_ABOVE)).size for t in tables)
    if cells > MOST_CELLS and most_rows <= MOST_ROWS["pdf"]:
        most_rows = min(most_rows, LONG_ABOVE)
    # Pages and pages of a table that is cut all the same would serve nobody.
    data = _outline(report, gallery, Rows(most_rows, min(most_rows, LONG_ABOVE))) | {"paper": paper}
    for figure, shown in _figures(report, data):
        pieces = _pieces(figure, gallery.style, TALLEST[paper])
        shown["pictures"] = [picture(gallery.drawing(piece)) for piece in pieces]
    return typeset("report.typ", data, "pdf")


def fill(template: str, data: dict[str, Any]) -> str:
    return _templates().get_template(template).render(data)


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _outline(report: Report, gallery: Gallery, rows: Rows) -> dict[str, Any]:
    several = len(report.chapters) > 1
    return {
        "title": printable(report.title),
        "chapters": [
            outline_chapter(chapter, rows, f"{number}." * several)
            for number, chapter in enumerate(report.chapters, start=1)
        ],
        "missing": [printable(line) for line in report.missing],
        "greyscale": gallery.style.greyscale,
        "version": __version__,
    }


def _figures(report: Report, data: dict[str, Any]) -> Iterator[tuple[Figure, dict[str, Any]]]:
    for chapter, outlined in zip(report.chapters, data["chapters"], strict=True):
        yield from zip(chapter.result.figures, outlined["figures"], strict=True)


def _pieces(figure: Figure, style: FigureStyle, tallest: float) -> list[Figure]:
    """A figure that is taller than a page, by whole rows of its panels."""
    rows, columns, height = grid(figure, style)
    if rows * height <= tallest:
        return [figure]
    step = columns * max(1, int(tallest / height))
    starts = range(0, len(figure.panels), step)
    return [replace(figure, panels=figure.panels[start : start + step]) for start in starts]
