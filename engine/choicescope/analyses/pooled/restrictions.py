"""Linear restrictions as users type them, such as 2*gamma[female] - gamma[age] = 0.5."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from choicescope.errors import SettingsError

CONSTANT = "constant"
MOST_CHARACTERS = 5000
_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_PIECE = re.compile(
    rf"\s*(?P<sign>[-+])?\s*(?:(?P<factor>{_NUMBER})\s*(?:\*\s*(?=[a-z]))?)?"
    r"(?:(?P<name>[a-z_]+)\s*(?:\[(?P<term>[^\]]*)\])?)?\s*"
)


@dataclass(frozen=True)
class Restriction:
    """The weighted sum of the coefficients, each named (parameter, term), equals `value`."""

    weights: dict[tuple[str, str], float]
    value: float


def read_restrictions(text: str) -> dict[str, list[Restriction]]:
    """Each test, by its text, with the restrictions that it makes jointly."""
    if len(text) > MOST_CHARACTERS:
        raise SettingsError(f"Restrictions to test (tests) takes {MOST_CHARACTERS:,} characters.")
    return {
        test.strip(): [item for chain in _split(test, ",&") for item in _chain(chain)]
        for test in _split(text, ";")
    }


def term_key(term: str) -> str:
    return "".join(term.casefold().split())


def _split(text: str, marks: str) -> list[str]:
    """At those marks, but not within brackets."""
    return [x for x in re.findall(rf"(?:\[[^\]]*\]|[^{marks}])+", text) if x.strip()]


def _chain(text: str) -> list[Restriction]:
    """a = b = c is two restrictions. A lone expression equals 0."""
    sides = [_side(side, text) for side in _split(text, "=")]
    if text.strip().startswith("=") or text.strip().endswith("="):
        raise _unreadable(text)
    found = []
    for left, right in zip(sides, sides[1:] or [{}], strict=False):
        gaps = {key: left.get(key, 0.0) - right.get(key, 0.0) for key in left | right}
        value = -gaps.pop(("", CONSTANT), 0.0)
        if not any(gaps.values()) or not all(map(math.isfinite, [value, *gaps.values()])):
            raise _unreadable(text)
        found.append(Restriction({key: gap for key, gap in gaps.items() if gap}, value))
    return found


def _side(text: str, whole: str) -> dict[tuple[str, str], float]:
    weights: dict[tuple[str, str], float] = defaultdict(float)
    text, at = text.casefold().replace("−", "-"), 0
    while at < len(text):
        piece = _PIECE.match(text, at)
        if not piece or not (piece["factor"] or piece["name"]) or (at and not piece["sign"]):
            raise _unreadable(whole)
        key = (piece["name"] or "", term_key(piece["term"] or CONSTANT))
        weights[key] += float(piece["factor"] or 1) * (-1 if piece["sign"] == "-" else 1)
        at = piece.end()
    return weights


def _unreadable(text: str) -> SettingsError:
    return SettingsError(
        f"Restrictions to test (tests) cannot be read at {text.strip()!r}. Write sums of "
        "coefficients, with a point for decimals, such as gamma = 0.5 or "
        "gamma[female] + 2*gamma[age] = 0."
    )
