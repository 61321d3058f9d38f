"""A figure's words, broken into lines by their measure in its font."""

import re
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from choicescope.reporting.journal import printable
from choicescope.wording import in_order

POINTS_PER_INCH = 72
TITLE, LABEL, LEGEND = 9, 8, 7.5  # sizes of type, in points
LINE = 1.2 * LABEL / POINTS_PER_INCH  # inches from one line of a label to the next
# A line may end after a space, an underscore, an equals sign, or a Chinese or Japanese letter.
_PIECE = re.compile("[\\u2e80-\\u9fff] ?|[^ \\u2e80-\\u9fff][^ _=\\u2e80-\\u9fff]*[_=]? ?")


def wrapped(text: str, room: float, size: float) -> str:
    """`room` is in inches, and `size` in points."""
    text = " ".join(printable(text).split())
    if inches(text, size) <= room:
        return in_order(text)
    lines = [""]
    for piece in _PIECE.findall(text):
        # Only a word that is longer than a line is broken anywhere.
        for part in piece if inches(piece.rstrip(), size) > room else [piece]:
            if lines[-1] and inches((lines[-1] + part).rstrip(), size) > room and part != " ":
                lines.append("")
            lines[-1] += part
    return in_order("\n".join(line.rstrip() for line in lines))


@lru_cache(maxsize=4096)
def inches(text: str, size: float) -> float:
    font, measure = FontProperties(size=size), text_to_path.get_text_width_height_descent
    widths = (measure(line, font, False)[0] for line in text.splitlines() if line)
    return max(widths, default=0) / POINTS_PER_INCH
