r"""Tables as booktabs LaTeX, to \input into a paper.

A short table is a float, and a long one runs over pages. A wide one is set smaller, then split.
"""

import math
import re
from collections.abc import Iterator, Sequence

from choicescope.reporting.fitting import (
    GAP,
    STAR,
    WIDEST_TEXT,
    Fitted,
    fit,
    for_print,
    shown_in,
    span,
    split,
    width,
)
from choicescope.reporting.journal import Printed
from choicescope.reporting.latex_text import definitions, escape
from choicescope.results import Table

# The ems in a line, and the lines in a float, at each size. They hold for the article class's
# small page, from 10 to 12 points.
SIZES = {"": (33.0, 30), r"\small": (35.5, 33), r"\footnotesize": (39.0, 40)}
ROOM, FLOAT_LINES = max(SIZES.values())
SHRUNK = 52.0  # a float up to this wide is scaled to the line, which is better than splitting it


def render(tables: Sequence[Table]) -> bytes:
    return latex(tables).encode()


def latex(tables: Sequence[Table]) -> str:
    body = "\n\n".join("\n".join(_table(table)) for table in for_print(tables))
    # Floats that still wait for a page would come after a long table, out of their order.
    body = body.replace("\\end{table}\n\n\\begingroup", "\\end{table}\n\n\\clearpage\n\\begingroup")
    needs = {"booktabs": True, "array": r"\arraybackslash" in body}
    needs |= {"longtable": "{longtable}" in body, "graphicx": r"\resizebox" in body}
    lines = [rf"% Needs \usepackage{{{','.join(name for name in needs if needs[name])}}}"]
    if fonts := definitions(body):
        lines.append(r"% and, for its other scripts, \usepackage{fontspec} and xelatex.")
        lines.append(r"% For other fonts, define the \in... commands below in your preamble.")
    elif re.search("[^\0-\x7f–—‘’“”…]", body):
        lines.append(r"% and, with pdflatex, \usepackage[T1]{fontenc}")
    return "\n".join([*lines, *fonts, body, ""])


def _table(table: Printed) -> Iterator[str]:
    columns = fit(table, ROOM)
    lines = _height(table, columns)
    short = lines <= FLOAT_LINES
    if short and span(columns) <= SHRUNK:
        yield from _float(table, columns, lines)
        return
    parts = split(table, columns, ROOM)
    yield r"\begingroup" + _style(max(map(span, parts)))
    yield r"\setlength{\LTcapwidth}{\linewidth}"
    for at, part in enumerate(parts):
        yield from _long(
            shown_in(table, part), part, first=not at, last=part is parts[-1], whole=short
        )
    yield r"\endgroup"


def _float(table: Printed, columns: Sequence[Fitted], lines: int) -> Iterator[str]:
    wide = span(columns) > ROOM
    yield r"\begin{table}[htbp]"
    yield r"\centering"
    yield _caption(table)
    yield r"\smallskip" + _style(span(columns), lines)
    if wide:
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{{_alignment(table, columns)}}}"
    yield from _head(table, columns)
    yield from _rows(table, columns, r"\\")
    yield r"\bottomrule"
    yield r"\end{tabular}" + "}" * wide
    if table.notes:
        yield r"\par\smallskip" + _notes(table, columns)
    yield r"\end{table}"


def _long(
    table: Printed, columns: Sequence[Fitted], first: bool, last: bool, whole: bool
) -> Iterator[str]:
    again = rf"\caption[]{{{_line(table.title)} (continued)}} \\"
    if not first:
        yield r"\addtocounter{table}{-1}"
    yield rf"\begin{{longtable}}{{{_alignment(table, columns)}}}"
    yield _caption(table) + r" \\" if first else again
    yield from (*_head(table, columns), r"\endfirsthead", again)
    yield from (*_head(table, columns), r"\endhead", r"\bottomrule", r"\endfoot")
    if last and table.notes:
        notes = rf"\makebox[0pt]{{{_notes(table, columns)}}}"  # so that it widens no column
        yield from (r"\bottomrule", r"\addlinespace")
        yield rf"\multicolumn{{{len(columns)}}}{{@{{}}c@{{}}}}{{{notes}}} \\"
        yield r"\endlastfoot"
    yield from _rows(table, columns, r"\\*" if whole else r"\\")
    yield r"\end{longtable}"


def _style(ems: float, lines: int = 0) -> str:
    fitting = (size for size, (wide, high) in SIZES.items() if ems <= wide and lines <= high)
    size = next(fitting, r"\footnotesize")
    return rf"{size}\setlength{{\tabcolsep}}{{{GAP / 2:g}em}}"


def _caption(table: Printed) -> str:
    key = re.sub(r"[^A-Za-z0-9]+", "-", table.name)
    title = _line(table.title)
    listed = f"[{key}]" * bool(definitions(title))  # a list of tables comes before the fonts do
    return rf"\caption{listed}{{{title}}}\label{{tab:{key}}}"


def _alignment(table: Printed, columns: Sequence[Fitted]) -> str:
    letters = []
    for column in columns:
        if column.wraps:
            letters.append(rf">{{\raggedright\arraybackslash}}p{{{column.width:.1f}em}}")
        elif stars := max((len(row[column.place].stars) for row in table.rows), default=0):
            room = stars * STAR + GAP * (column is not columns[-1])
            letters.append(rf"c@{{\hspace{{{room:.1f}em}}}}")
        else:
            place = column.place
            letters.append("c" if table.estimates[place] else "r" if table.numeric[place] else "l")
    return "@{}" + "".join(letters) + "@{}" * (not letters[-1].startswith("c@"))


def _head(table: Printed, columns: Sequence[Fitted]) -> Iterator[str]:
    cells = []
    for column in columns:
        place, text = column.place, r"\\".join(map(escape, column.heading))
        side = "c" if table.estimates[place] else "r" if table.numeric[place] else "l"
        stacked = rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        cells.append(stacked if len(column.heading) > 1 else text)
    yield from (r"\toprule", " & ".join(cells) + r" \\", r"\midrule")


def _rows(table: Printed, columns: Sequence[Fitted], end: str) -> Iterator[str]:
    for row in table.rows:
        cells, texts = [row[column.place] for column in columns], []
        for column, cell in zip(columns, cells, strict=True):
            write = _number if table.numeric[column.place] else _prose if column.wraps else escape
            texts.append(write(cell.text) + rf"\rlap{{$^{{{cell.stars}}}$}}" * bool(cell.stars))
        if any(cell.error for cell in cells):
            yield " & ".join(texts) + r" \\*"  # no page ends between an estimate and its error
            yield " & ".join(_number(cell.error) for cell in cells) + rf" {end}[0.4ex]"
        else:
            yield " & ".join(texts) + f" {end}"


def _notes(table: Printed, columns: Sequence[Fitted]) -> str:
    wide = r"\linewidth" if span(columns) > 28 else f"{max(span(columns), 24):.0f}em"
    text = " ".join(map(_prose, table.notes)).replace("* p $<$ ", "*~p~$<$~")
    return rf"\parbox[t]{{{wide}}}{{\footnotesize\emph{{Notes:}} {text}}}"


def _number(text: str) -> str:
    text = text.replace("−", "$-$").replace("∞", r"$\infty$").replace("$$", "")
    return re.sub(r"e([-+]\d+)", lambda found: rf"$\times10^{{{int(found[1])}}}$", text)


def _line(text: str) -> str:
    return _prose(" ".join(text.split()))


def _prose(text: str) -> str:
    """For a paragraph, in which a very long word may break anywhere."""

    def pieces(word: re.Match[str]) -> str:
        long = width(word[0]) > WIDEST_TEXT - 1
        return "\0".join(re.findall(".{1,4}", word[0])) if long else word[0]

    return escape(re.sub("[!-~]{12,}", pieces, text.strip())).replace("\0", r"\allowbreak{}")


def _height(table: Printed, columns: Sequence[Fitted]) -> int:
    """In lines, with headings and notes."""
    lines = max(len(column.heading) for column in columns)
    lines += math.ceil(sum(map(width, table.notes)) / 34)
    for row in table.rows[: FLOAT_LINES + 1]:
        lines += max(
            1
            + bool(row[column.place].error)
            + row[column.place].text.count("\n")
            + column.wraps * int(width(row[column.place].text) / column.width)
            for column in columns
        )
    return lines
