"""A figure's words, broken into lines by their measure in its font."""

import re

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from choicescope.reporting.journal import printable

POINTS_PER_INCH = 72
# A line may end after a space or a Chinese or Japanese letter, and within an overlong word.
_PIECE = re.compile("[\\u2e80-\\u9fff] ?|[^ \\u2e80-\\u9fff]{1,24} ?")


def wrapped(text: str, room: float, size: float) -> str:
    """`room` is in inches, and `size` in points."""
    text = " ".join(printable(text).split())
    if inches(text, size) <= room:
        return text
    lines = [""]
    for piece in _PIECE.findall(text):
        if lines[-1] and inches((lines[-1] + piece).rstrip(), size) > room:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def inches(text: str, size: float) -> float:
    font, measure = FontProperties(size=size), text_to_path.get_text_width_height_descent
    widths = (measure(line, font, False)[0] for line in text.splitlines() if line)
    return max(widths, default=0) / POINTS_PER_INCH
