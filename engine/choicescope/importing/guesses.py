"""What the wizard fills in. Each is shown to the user, and none is the meaning of a code."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from choicescope.importing.steps import FILE, ORDER
from choicescope.importing.tables import SourceTable

_OPTION = "(?:option|lottery|gamble)?"
_SIDE = {"L": f"{_OPTION}(?:l|left|a|x|safe)", "R": f"{_OPTION}(?:r|right|b|y|risky)"}
_PRIZE = "(?:v?prize|pay(?:off|out)?|amount|outcome)"
_CHANCE = "(?:p|pr|(?:row)?prob(?:ability)?|chance)"
# For each tidy column, patterns for a name without its punctuation, the likeliest first.
_NAMES = {
    "subject": (
        "subject|subjectid|participantcode|participant|participantid|respondent|respondentid",
        "responseid",
        "id|subj|sid|pid|userid|person|parentkey|key|instanceid",
    ),
    "problem": ("problem|pair|question|item|gamble",),
    "list": ("list|pricelist|mpl",),
    "menu": ("menu|budget|problem",),
    "choice": ("choices|chosen|chose", "choice|decision|answer", "response|.*choice|column"),
    "switch": (".*switch.*|(?:number|num|n)safe.*|safechoices",),
    "picked": ("eg|pick(?:ed)?|choice|chosen|decision|answer",),
    "alternative": ("alternative|option|gamble",),
    "income": ("income|endowment",),
    "tokens": ("steps",),
    "low": ("min(?:imum)?|lo|lowe(?:r|st)(?:bound|end|limit)?",),
    "high": ("max(?:imum)?|hi|(?:upper|highest)(?:bound|end|limit)?",),
    "prob1": ("prob1|p1|prob|probability|px",),
}
for _number, _axis in ("1x", "2y"):
    _NAMES |= {
        f"x{_number}": (
            f"x{_number}|{_axis}c|{_axis}|{'own|self|hold' if _axis == 'x' else 'other|pass'}",
        ),
        f"max{_number}": (
            f"(?:max|point|intercept)(?:{_number}|{_axis})|{_axis}(?:max|intercept)",
        ),
        f"price{_number}": (f"price(?:{_number}|{_axis})",),
        f"rate{_number}": (f"(?:rate|value)(?:{_number}|{_axis})",),
    }


def guess_column(names: Sequence[str], role: str) -> str:
    """The column that plays a role such as `subject`, `La1` or `max2`, or ''."""
    patterns: Sequence[str] = _NAMES.get(role, ())
    if found := re.fullmatch(r"([LR])([ap])(\d+)", role):
        side, slot = _SIDE[found[1]], found[3]
        word = _PRIZE if found[2] == "a" else _CHANCE
        patterns = [f"{word}{side}{slot}|{side}{word}{slot}|{word}{slot}{side}"]
        if found[2] == "a":
            patterns.append(f"{side}{slot}")
            if slot in ("1", "2"):
                patterns.append(f"{side}{'high' if slot == '1' else 'low'}")
        elif slot == "1":
            patterns += [f"{word}{side}|{side}{word}"]
            patterns.append(f"{word}a?1?")
    # oTree and ODK put the model or the group before a name.
    bare = {name: re.sub(r"^player\.|^.*: |[\W_]", "", name.lower()) for name in names}
    for pattern in (re.escape(role.lower()), *patterns) if role != "choice" else patterns:
        for name in names:
            if re.fullmatch(pattern, bare[name]):
                return name
    return ""


def chances_are_unclear(table: SourceTable) -> bool:
    """Columns such as probA and probB that always sum to 1 may be of the two lotteries, but more
    often they are of the two prizes in each."""
    left, right = (guess_column(table.names, role) for role in ("Lp1", "Rp1"))
    if not left or not right or left == right or "1" in right:
        return False
    sums = (table[left].numbers + table[right].numbers)[:10_000]
    sums = sums[sums > 0]
    return bool(len(sums)) and np.allclose(sums, guess_scale(table, left), rtol=1e-3)


def guess_task(table: SourceTable) -> str:
    """`pairs`, `switch`, `budgets`, `pick` or `line`; or '' if the names do not tell."""
    names = [*table.names, *guess_stacks(table)]
    if "eg" in table or guess_column(names, "alternative") == "alternative":
        return "pick"
    ends = guess_column(names, "low") and guess_column(names, "high")
    if (
        ends
        and not guess_column(names, "La1")
        and ("low" in table or guess_column(names, "choice"))
    ):
        return "line"
    if any(guess_column(names, role) for role in ("max1", "price1", "rate1")):
        return "budgets"
    if guess_column(names, "choice") or guess_column(names, "La1"):
        return "pairs"
    return "switch" if guess_column(names, "switch") else ""


def families(names: Sequence[str]) -> dict[str, list[str]]:
    """Columns whose names differ only in their last number, by their pattern."""
    found = defaultdict(list)
    for name in names:
        if parts := re.fullmatch(r"([^#*]*[^\d#*])\d+([^\d#*]*)", name):
            found[f"{parts[1]}#{parts[2]}"].append(name)
    return {pattern: members for pattern, members in found.items() if len(members) > 1}


def guess_stacks(table: SourceTable) -> list[str]:
    """The patterns of a wide table's repeated columns."""
    subject = guess_column(table.names, "subject")
    if subject and len(table[subject].texts) <= len(table) / 2:
        return []
    found = families(table.names)
    if "column #" in found:  # with no header, only a table of nothing but a few codes
        codes = {text for name in found["column #"] for text in islice(table[name].texts, 5)}
        return ["column #"] * (len(codes) <= 4)
    most = max([3, *map(len, found.values())])
    return [x for x in found if len(found[x]) == most and not re.fullmatch("(?i)[lr]?[ap]#", x)]


def guess_key(table: SourceTable, other: SourceTable, many: bool = False) -> tuple[str, str] | None:
    """The columns by which another table's rows match the choices."""
    if "parent_key" in table and "key" in other:  # a repeat group of ODK or SurveyCTO
        return table["parent_key"].name, other["key"].name
    shared = [name for name in other.names if name in table and name not in (ORDER, FILE)]
    subjects = guess_column(table.names, "subject"), guess_column(other.names, "subject")
    pairs = [(table[name].name, name) for name in shared] + [subjects] * all(subjects)
    for own, theirs in pairs:
        single = many or len(other[theirs].texts) == len(other)
        if single and not set(other[theirs].texts).isdisjoint(table[own].texts):
            return own, theirs
    return (ORDER, ORDER) if len(table) == len(other) else None


def guess_choices(tables: Sequence[SourceTable]) -> list[bool]:
    """Which of the tables hold choices, to be appended. The others are to be joined."""
    main = max(tables, key=lambda x: ("parent_key" in x, len(x) * len(x.columns)))
    return [are_alike(main, table) for table in tables]


def are_alike(one: SourceTable, other: SourceTable) -> bool:
    own, theirs = one.columns.keys(), other.columns.keys()
    return len(own & theirs) > 0.7 * len(own | theirs)


def guess_scale(table: SourceTable, column: str) -> int:
    """What a column of probabilities is out of: 1, 10, 100 or 1000."""
    values = table[column].numbers[:10_000]
    values = values[values > 0]
    # Not the largest, or one slip of the finger would rescale every row.
    high = np.quantile(values, 0.75, method="lower") if len(values) else 0
    return next((scale for scale in (1, 10, 100, 1000) if high <= scale), 1)
