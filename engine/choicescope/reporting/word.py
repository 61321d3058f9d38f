"""Tables as a Word document, ruled as journals rule them, on upright A4 pages."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt

from choicescope.reporting.fitting import (
    GAP,
    STAR,
    Fitted,
    fit,
    for_print,
    runs_leftward,
    scripts,
    shown_in,
    span,
    split,
)
from choicescope.reporting.journal import Cell, Printed
from choicescope.results import Table

LINE = 451  # points between the margins
SIZES = (10, 9, 8)  # points; a table too wide for the last is split
KEPT_ROWS = 20  # a table of no more rows stays on one page
_ROWS_AT_ONCE = 200


def render(tables: Sequence[Table]) -> bytes:
    document = _document()
    for number, table in enumerate(for_print(tables), 1):
        columns = fit(table, LINE / SIZES[1] - GAP)
        parts = split(table, columns, LINE / SIZES[-1] - GAP)
        widest = max(map(span, parts)) + GAP
        size = next((size for size in SIZES if widest * size <= LINE), SIZES[-1])
        label = f"Table {number}. " * (len(tables) > 1)
        for at, part in enumerate(parts):
            _add_text(document, f"{label}{table.title}{' (continued)' * bool(at)}", "TableTitle")
            noted = bool(table.notes) and part is parts[-1]
            _add_table(document, shown_in(table, part), part, size, noted)
        _add_text(document, " ".join(["Notes:", *table.notes]) * bool(table.notes), "TableNotes")
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _document() -> Any:
    document: Any = docx.Document()
    about = document.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(72)
    styles = {"Table Title": (11, 14, 4), "Table Notes": (9, 4, 10)}
    for name, (size, before, after) in (styles | {f"Cell {x}": (x, 1, 1) for x in SIZES}).items():
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size = "Times New Roman", Pt(size)
        style.element.rPr.append(parse_xml(f'<w:szCs {nsdecls("w")} w:val="{2 * size}"/>'))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    title = document.styles["Table Title"]
    title.font.bold = title.paragraph_format.keep_with_next = True
    return document


def _add_text(document: Any, text: str, style: str) -> None:
    paragraph = f'<w:p {nsdecls("w")}><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{_runs(text)}</w:p>'
    document.element.body.sectPr.addprevious(parse_xml(paragraph))


def _add_table(
    document: Any, table: Printed, columns: Sequence[Fitted], size: int, noted: bool
) -> None:
    """Written as XML, since python-docx takes time in the square of a table's size to fill it."""
    twips = [round((column.width + GAP) * size * 20) for column in columns]
    rules = "".join(f'<w:{side} w:val="single" w:sz="8"/>' for side in ("top", "bottom"))
    margin = round(GAP / 2 * size * 20) - 10
    margins = "".join(f'<w:{side} w:w="{margin}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{each}"/>' for each in twips)
    element = parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
        f'<w:tblBorders>{rules}</w:tblBorders><w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid></w:tbl>"
    )
    document.element.body.sectPr.addprevious(element)

    def row(cells: Sequence[Cell], head: bool, keep: bool) -> str:
        ruled = '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders>'
        extra = f'{ruled}<w:vAlign w:val="bottom"/>' * head
        parts = [
            f'<w:tc><w:tcPr><w:tcW w:w="{wide}" w:type="dxa"/>{extra}</w:tcPr>'
            f"{_cell(table, column.place, cells[column.place], size, keep)}</w:tc>"
            for column, wide in zip(columns, twips, strict=True)
        ]
        kind = "<w:cantSplit/>" + "<w:tblHeader/>" * head
        return f"<w:tr><w:trPr>{kind}</w:trPr>{''.join(parts)}</w:tr>"

    rows = [row([Cell(heading) for heading in table.headings], head=True, keep=True)]
    for at, cells in enumerate(table.rows, 1):
        keep = len(table.rows) <= KEPT_ROWS if at < len(table.rows) else noted
        rows.append(row(cells, head=False, keep=keep))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = "".join(rows[start : start + _ROWS_AT_ONCE])
        element.extend(list(parse_xml(f"<w:tbl {nsdecls('w')}>{some}</w:tbl>")))


def _cell(table: Printed, place: int, cell: Cell, size: int, keep: bool) -> str:
    side = "center" if table.estimates[place] else "right" if table.numeric[place] else "left"

    def paragraph(runs: str, indent: int = 0) -> str:
        layout = f'<w:pStyle w:val="Cell{size}"/>' + "<w:keepNext/>" * keep
        layout += f'<w:ind w:left="{indent}"/>' * bool(indent) + f'<w:jc w:val="{side}"/>'
        return f"<w:p><w:pPr>{layout}</w:pPr>{runs}</w:p>"

    # An indent as wide as the stars keeps the estimate itself over its error.
    stars = _run(cell.stars, '<w:vertAlign w:val="superscript"/>') * bool(cell.stars)
    indent = round(len(cell.stars) * STAR * 0.75 * size * 20)
    beneath = paragraph(_runs(cell.error)) if cell.error else ""
    return paragraph(_runs(cell.text) + stars, indent) + beneath


def _runs(text: str) -> str:
    """Word orders the words of Arabic or Hebrew rightly only in a run that is marked so."""
    if text.isascii() or not runs_leftward(text):
        return _run(text)
    return "".join(_run(run, "<w:rtl/>" * runs_leftward(run)) for _, run in scripts(text))


def _run(text: str, style: str = "") -> str:
    breaks = {"\n": "<w:br/>", "\t": "<w:tab/>"}
    parts = (
        breaks.get(part) or f'<w:t xml:space="preserve">{escape(part)}</w:t>'
        for part in re.split("([\n\t])", text)
    )
    return f"<w:r>{f'<w:rPr>{style}</w:rPr>' * bool(style)}{''.join(parts)}</w:r>"
