"""Numbers and lists as they read in a sentence."""

import math
import re
from collections.abc import Sequence

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_NAME_BEGINS_LINE = re.compile(rf"(?m)^(?=(?:[^\w\n\u200e]|[\d_])*{_RIGHT_TO_LEFT})")
_NAME_ENDS = re.compile(rf"{_RIGHT_TO_LEFT}[ \d]*?(?=[;:,.)\]”'\"]+(?:\s|$)| [^\w\s\u200e])")


def counted(count: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, with an exponent only when far from 1; NaN is ''."""
    if math.isnan(value):
        return ""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    rounded = f"{value:.{digits - 1}e}"
    exponent = int(rounded.partition("e")[2])
    if not -4 <= exponent < 9:
        return rounded
    return f"{value:,.{max(0, digits - 1 - exponent)}f}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """'a, b and c', or the first few and how many more."""
    rest = len(names) - most  # one more name is as short as its count
    shown = [*names[:most], f"{rest:,} more"] if rest > 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def in_order(text: str) -> str:
    """English that has Arabic or Hebrew names in it, with unseen marks that keep its order.

    Else a number after such a name jumps before it, and a line that starts with one is reversed.
    """
    if text.isascii():
        return text
    return _NAME_BEGINS_LINE.sub("\u200e", _NAME_ENDS.sub("\\g<0>\u200e", text))
