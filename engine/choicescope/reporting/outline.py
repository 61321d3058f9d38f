"""What a report says, as plain text and lists. The HTML, the PDF and notebooks only set it."""

import heapq
import platform
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple, Self

from choicescope import __version__
from choicescope.errors import OutputError
from choicescope.project import AnalysisItem, Project
from choicescope.project.items import LIBRARIES
from choicescope.reporting.citing import bibtex, reference_line
from choicescope.reporting.journal import Cell, printable, set_table
from choicescope.results import Page, Result, Table
from choicescope.results.figures import Figure
from choicescope.wording import in_order

LONG_ABOVE = 40  # rows. Such a table goes to the end of a report, where it is in nobody's way
MOST_KEYS = 3
MOST_LINES = 100  # of a setting that is a table
NO_METHODS = (
    "This result has no methods paragraph. If it was saved by an earlier release, run the "
    "analysis again to get one."
)
PROGRAMS = {"choicescope": "Choicescope", "python": "Python"}


class Rows(NamedTuple):
    """A table of up to `whole` rows is shown in full, and of a longer one the `first` rows."""

    whole: int
    first: int


@dataclass(frozen=True)
class Chapter:
    """One analysis in a report, with what its project knows besides the result."""

    result: Result
    name: str = ""
    note: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)
    kind: str | None = None  # of its data, on which some settings depend

    @classmethod
    def of(cls, source: "Result | AnalysisItem | Self") -> Self:
        if isinstance(source, AnalysisItem):
            own_name = "" if source.name == source.entry.title else source.name
            versions = source.outcome.versions if source.outcome else {}
            kind = source.data.kind if source.data else None
            return cls(source.result, own_name, source.note, versions, kind)
        return cls(source) if isinstance(source, Result) else source


@dataclass(frozen=True)
class Report:
    title: str
    chapters: Sequence[Chapter]
    missing: Sequence[str] = ()  # a sentence for each analysis that has no result to report

    @classmethod
    def of(
        cls,
        source: Result | AnalysisItem | Chapter | Project,
        chapter_of: Callable[[AnalysisItem], Chapter] = Chapter.of,
    ) -> Self:
        if isinstance(source, Project):
            chapters = [chapter_of(item) for item in source.analyses if item.outcome]
            if not chapters:
                raise OutputError("The project has no results to report. Run an analysis first.")
            missing = [
                f"{item.full_name} has no result, and is not in this report."
                for item in source.analyses
                if not item.outcome
            ]
            return cls(source.path.stem if source.path else "Untitled project", chapters, missing)
        if not isinstance(source, Result | AnalysisItem | Chapter):
            given = type(source).__name__
            raise OutputError(f"A report is of a result, an analysis or a project, not {given}.")
        chapter = Chapter.of(source)
        return cls(
            ": ".join(filter(None, [chapter.result.title, chapter.result.data_name])), [chapter]
        )


def outline_chapter(chapter: Chapter, rows: Rows, prefix: str = "") -> dict[str, Any]:
    """`prefix` goes before the numbers of its figures and tables: Figure 2.1."""
    result = chapter.result
    # The data's notes are among the findings too, and a report has a section for them.
    findings = tuple(item for item in result.findings if item.text not in result.sample)
    tables = tuple(sorted(result.tables, key=lambda table: len(table.frame) > LONG_ABOVE))
    page = outline_page(
        Page(findings=findings, figures=result.figures, tables=tables), rows, prefix
    )
    data = f"Data: {result.data_name}" if result.data_name else ""
    methods = result.methods
    return page | {
        "title": printable(result.title),
        "subtitle": _sentence(" · ".join(filter(None, [chapter.name, data]))),
        "data": printable(result.data_name),
        "note": printable(chapter.note.strip()),
        "sample": [_sentence(line) for line in result.sample],
        "tables": [table for table in page["tables"] if not table["long"]],
        "appendix": [table for table in page["tables"] if table["long"]],
        "methods": _sentence(methods.text) or NO_METHODS,
        "references": [reference_line(reference) for reference in methods.references],
        "bibtex": bibtex(methods.references),
        "settings": [
            (name, _sentence(value) or "left empty") for name, value in _settings(chapter)
        ],
    }


def outline_page(page: Page, rows: Rows, prefix: str = "") -> dict[str, Any]:
    def numbers() -> Iterator[str]:
        return (f"{prefix}{number}" for number in count(1))

    return {
        "findings": [{"text": _sentence(item.text), "doubt": item.doubt} for item in page.findings],
        "figures": list(map(_figure, page.figures, numbers())),
        "tables": [_table(*pair, rows) for pair in zip(page.tables, numbers(), strict=False)],
    }


def _sentence(text: str) -> str:
    return in_order(printable(text))


def _figure(figure: Figure, number: str) -> dict[str, Any]:
    return {
        "number": number,
        "title": _sentence(figure.title),
        "caption": _sentence(figure.caption),
        "doubts": [_sentence(doubt) for doubt in figure.doubts],
    }


def _table(table: Table, number: str, rows: Rows) -> dict[str, Any]:
    length = len(table.frame)
    shown = rows.first if length > rows.whole else length
    printed = set_table(replace(table, frame=table.frame.head(shown)))
    columns = [
        {
            "heading": heading,
            "numeric": printed.numeric[place],
            "estimate": printed.estimates[place],
            "longest": _longest([row[place] for row in printed.rows]),
        }
        for place, heading in enumerate(printed.headings)
    ]
    cut = f"The first {shown:,} of {length:,} rows. The exported table, {table.name}.csv, has all."
    return {
        "number": number,
        "title": in_order(printed.title),
        "columns": columns,
        "rows": printed.rows,
        "letters": sum(map(_letters, printed.headings, zip(*printed.rows, strict=True))),
        "keys": _keys(printed.rows),
        "notes": [_sentence(note) for note in printed.notes],
        "length": length,
        "long": length > LONG_ABOVE,
        "cut": cut if length > shown else "",
    }


def _longest(cells: list[Cell]) -> list[str]:
    """The few texts by which a page measures a column."""
    texts = dict.fromkeys(text for cell in cells for text in (cell.text, cell.error[:-1]))
    return heapq.nlargest(5, texts, key=lambda text: len(text.encode()))


def _letters(heading: str, cells: Sequence[Cell]) -> int:
    """Roughly how wide a column is in a web page, where headings and long texts wrap."""
    texts = [
        *heading.split(),
        *(max(cell.text, cell.error, key=len) + cell.stars for cell in cells),
    ]
    return 2 + min(30, max(map(len, texts)))


def _keys(rows: tuple[tuple[Cell, ...], ...]) -> int:
    """How many of the first columns tell the rows apart. A table split by columns repeats them."""
    enough = (n for n in range(1, MOST_KEYS) if len({row[:n] for row in rows}) == len(rows))
    return next(enough, MOST_KEYS)


def _settings(chapter: Chapter) -> Iterator[tuple[str, str]]:
    result = chapter.result
    values = asdict(result.settings)
    for item in result.settings.declared():
        if item.applies(values, chapter.kind):
            value = values[item.name]
            text = (item.options or {}).get(value, item.text(value))
            lines = len(text.splitlines())
            yield item.label, f"A table of {lines:,} lines" if lines > MOST_LINES else text
    yield "Seed", str(result.seed)
    # A bare result does not say what computed it, so only what wrote the report is known.
    loaded = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    here = {"choicescope": __version__, "python": platform.python_version(), **loaded}
    versions = (chapter.versions or here).items()
    yield (
        "Computed with" if chapter.versions else "Written with",
        ", ".join(f"{PROGRAMS.get(name, name)} {version}" for name, version in versions),
    )
