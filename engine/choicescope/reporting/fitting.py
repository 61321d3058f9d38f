"""Fitting a printed table to a page: how wide its columns are, and where to split it.

Widths are in ems, and a little generous for the serif faces that manuscripts use.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from choicescope.errors import OutputError
from choicescope.reporting.journal import Cell, Printed, set_table
from choicescope.results import Table

GAP = 0.9  # between columns
STAR = 0.42
WIDEST_TEXT = 15.0  # a longer text wraps
MOST_CELLS = 500_000

_NARROW = dict.fromkeys(" .,:;'!|ijl", 0.3) | dict.fromkeys("()[]ftrsI-", 0.41)
_BROAD = dict.fromkeys("mw%&#+−<>=", 0.84) | dict.fromkeys("MW@", 1.05)


@dataclass(frozen=True)
class Fitted:
    """A column on the page."""

    place: int  # in the printed table
    heading: tuple[str, ...]  # its lines
    width: float
    wraps: bool


def for_print(tables: Sequence[Table]) -> list[Printed]:
    if (cells := sum(table.frame.size for table in tables)) > MOST_CELLS:
        raise OutputError(
            f"That is {cells:,} cells, and at most {MOST_CELLS:,} are set for print. "
            "Choose CSV, Excel or Stata, or a smaller table."
        )
    if empty := [table.name for table in tables if table.frame.columns.empty]:
        raise OutputError(f"The table {empty[0]} has no columns.")
    return [set_table(table) for table in tables]


def fit(table: Printed, room: float) -> list[Fitted]:
    """Texts wrap, and headings fold further, only as far as `room` asks."""
    columns: list[Fitted] = []
    cells = [_widest([row[at] for row in table.rows]) for at in range(len(table.headings))]
    for text, heading in ((room / 1.5, 12.0), (WIDEST_TEXT * 1.4, 7.0), (WIDEST_TEXT, 4.5)):
        columns = [_column(table, at, own, text, heading) for at, own in enumerate(cells)]
        if span(columns) <= room:
            break
    return columns


def span(columns: Sequence[Fitted]) -> float:
    return sum(column.width + GAP for column in columns) - GAP


def split(table: Printed, columns: Sequence[Fitted], room: float) -> list[list[Fitted]]:
    """The fewest parts that fit, of like widths. Each repeats the columns that name a row."""
    keys = list(columns[: _naming(table, columns, room)])

    def parts_within(limit: float) -> list[list[Fitted]]:
        parts = [list(keys)]
        for column in columns[len(keys) :]:
            if span([*parts[-1], column]) > limit and len(parts[-1]) > len(keys):
                parts.append(list(keys))
            parts[-1].append(column)
        return parts

    tries = [parts_within(room * share / 100) for share in range(100, 49, -2)]
    return [parts for parts in tries if len(parts) == len(tries[0])][-1]


def shown_in(table: Printed, part: Sequence[Fitted]) -> Printed:
    """Without the rows whose estimates are all in other parts."""
    every = [place for place, estimate in enumerate(table.estimates) if estimate]
    if not every or part[-1].place not in every:
        return table
    own = [column.place for column in part if column.place >= every[0]]

    def filled(row: Sequence[Cell], places: list[int]) -> bool:
        return any(row[place].text for place in places)

    rows = (row for row in table.rows if filled(row, own) or not filled(row, every))
    return replace(table, rows=tuple(rows))


def width(text: str) -> float:
    return max(sum(map(_sign_width, line)) for line in text.split("\n"))


def scripts(text: str) -> Iterator[tuple[str, str]]:
    """The text in runs, each with its script: 'Arabic', 'Chinese' and so on, or '' for the rest.

    Spaces, digits and signs between two words of one script belong to it, to keep their order.
    """
    runs = [(script, "".join(signs)) for script, signs in groupby(text, _script)]
    for at in range(1, len(runs) - 1):
        between = not any(sign.isalpha() or sign == "\n" for sign in runs[at][1])
        if between and not runs[at][0] and runs[at - 1][0] == runs[at + 1][0]:
            runs[at] = (runs[at - 1][0], runs[at][1])
    for script, group in groupby(runs, lambda run: run[0]):
        yield script, "".join(part for _, part in group)


def runs_leftward(text: str) -> bool:
    return any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in text)


def _widest(cells: Sequence[Cell]) -> float:
    """Stars hang outside a centred estimate."""
    texts = {text for cell in cells for text in (cell.text, cell.error)}
    stars = max((len(cell.stars) for cell in cells), default=0)
    return max(map(width, texts), default=0) + stars * STAR


def _column(table: Printed, place: int, cells: float, text: float, heading: float) -> Fitted:
    wraps = not table.numeric[place] and cells > text
    own = text if wraps else cells
    lines = _folded(table.headings[place], max(own, heading))
    broken = not table.numeric[place] and any("\n" in row[place].text for row in table.rows)
    return Fitted(place, lines, max(own, *map(width, lines), 1.0), wraps or broken)


def _folded(heading: str, room: float) -> tuple[str, ...]:
    lines = [""]
    for word in heading.split():
        if lines[-1] and width(f"{lines[-1]} {word}") > room:
            lines.append("")
        lines[-1] += " " * bool(lines[-1])
        for sign in word:
            if width(lines[-1] + sign) > max(room, WIDEST_TEXT):
                lines.append("")
            lines[-1] += sign
    return tuple(lines)


def _naming(table: Printed, columns: Sequence[Fitted], room: float) -> int:
    """How many of the first columns name a row, such as a subject and a method."""
    count, rows = 1, table.rows
    while count < min(len(columns) - 1, 3) and len({x[:count] for x in rows}) < len(rows):
        measured = table.numeric[count] and len({x[count] for x in rows}) > len(rows) / 2
        if measured or table.estimates[count] or span(columns[: count + 1]) > room * 0.6:
            break
        count += 1
    return count


@cache
def _sign_width(sign: str) -> float:
    if unicodedata.combining(sign):
        return 0
    if sign.isascii() or sign == "−":
        usual = 0.76 if sign.isupper() else 0.5 if sign.isdigit() else 0.53
        return _NARROW.get(sign) or _BROAD.get(sign, usual)
    return 1.0 if unicodedata.east_asian_width(sign) in "WF" or not sign.isalpha() else 0.68


@cache
def _script(sign: str) -> str:
    first = unicodedata.name(sign, "").partition(" ")[0].partition("-")[0]
    if first in ("CJK", "IDEOGRAPHIC", "FULLWIDTH", "HIRAGANA", "KATAKANA", "HANGUL") or (
        "\u3000" <= sign <= "\u303f"
    ):
        return "Chinese"  # whose fonts also have the Japanese and Korean letters
    return first.capitalize() if first in _SCRIPTS else ""


_SCRIPTS = (
    *("ARABIC", "ARMENIAN", "BENGALI", "CYRILLIC", "DEVANAGARI", "ETHIOPIC", "GEORGIAN", "GREEK"),
    *("GUJARATI", "GURMUKHI", "HEBREW", "KANNADA", "KHMER", "LAO", "MALAYALAM", "MYANMAR"),
    *("SINHALA", "TAMIL", "TELUGU", "THAI"),
)
