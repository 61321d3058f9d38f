"""A table for the clipboard: as text for a spreadsheet, or as HTML for a word processor."""

from html import escape

from choicescope.reporting.fitting import for_print
from choicescope.reporting.journal import Cell
from choicescope.reporting.tables import inert_text
from choicescope.results import Table

_FONT = "font-family:'Times New Roman',serif"
# How Excel and Calc are told that a cell is text, should this be pasted there after all.
_EXCEL_TEXT, _CALC_TEXT = r"mso-number-format:'\@'", 'sdnum="1033;0;@"'


def spreadsheet_text(table: Table, point: str = ".") -> str:
    """Cells between tabs, with numbers at full precision and no text that would run."""

    def inert(cell: object) -> object:
        return inert_text(cell) if isinstance(cell, str) else cell

    frame = table.frame.copy(deep=False)
    for name, values in table.frame.items():
        if values.dtype.kind not in "iuf":
            frame[name] = values.map(inert, na_action="ignore")
    return frame.to_csv(
        sep="\t",
        decimal=point,
        header=[inert_text(table.column(name).heading) for name in frame.columns],
        index=False,
        lineterminator="\n",
        chunksize=200,  # a chunk holds the interpreter, and so the window, until it is written
    )


def document_html(table: Table) -> str:
    """Styled cell by cell, since word processors drop the style sheet of what is pasted."""
    (printed,) = for_print([table])
    kinds = zip(printed.estimates, printed.numeric, strict=True)
    sides = ["center" if estimate else "right" if number else "left" for estimate, number in kinds]

    def row(cells: tuple[Cell, ...], rules: str, level: str = "top") -> str:
        style = f"{_FONT};font-size:10pt;padding:1pt 5pt;border:none;{rules}{_EXCEL_TEXT}"
        tags = (
            f'<td align="{side}" valign="{level}" {_CALC_TEXT} style="{style}">{_cell(cell)}</td>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(tags)}</tr>"

    ruled = "border-top:1pt solid black;border-bottom:0.5pt solid black;"
    head = row(tuple(map(Cell, printed.headings)), ruled, "bottom")
    body = [row(cells, "") for cells in printed.rows[:-1]]
    body += [row(cells, "border-bottom:1pt solid black;") for cells in printed.rows[-1:]]
    notes = f'<p style="{_FONT};font-size:9pt">Notes: {_text(" ".join(printed.notes))}</p>'
    lines = [
        '<html><head><meta charset="utf-8"></head><body>',
        f'<p style="{_FONT};font-size:11pt"><b>{_text(printed.title)}</b></p>',
        '<table cellspacing="0" cellpadding="4" style="border-collapse:collapse">',
        f"<thead>{head}</thead><tbody>",
        *body,
        f"</tbody></table>{notes * bool(printed.notes)}</body></html>",
    ]
    return "\n".join(lines)


def _cell(cell: Cell) -> str:
    stars = f"<sup>{cell.stars}</sup>" * bool(cell.stars)
    return _text(cell.text) + stars + f"<br>{cell.error}" * bool(cell.error)


def _text(text: str) -> str:
    return escape(text).replace("\n", "<br>")
