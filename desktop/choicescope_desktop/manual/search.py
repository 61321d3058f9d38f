"""Finding the sections that hold every word of a query."""

import html
import math
import re
from dataclasses import dataclass

from choicescope_desktop.manual import pages

MOST_HITS = 30
MOST_WORDS = 12
BEFORE, SNIPPET = 30, 120  # characters


@dataclass(frozen=True)
class Hit:
    place: str
    title: str
    snippet: str  # HTML, with the query's words in bold


def patterns(query: str) -> list[str]:
    """Each matches from the start of a word, so that `tremble` finds trembles."""
    words = [word.strip("\"'“”?,.") for word in query.split()[:MOST_WORDS]]
    return [r"(?<![^\W_])" + re.escape(word) for word in words if word]


def search(query: str) -> list[Hit]:
    wanted = [re.compile(pattern, re.IGNORECASE) for pattern in patterns(query)]
    if not wanted:
        return []
    found = []
    for name in pages.names():
        page = pages.read(name)
        for section in page.sections if name != pages.CONTENTS else ():
            text = " · ".join(section.passages)
            own = [
                4 * bool(word.search(section.heading)) + math.log1p(len(word.findall(text)))
                for word in wanted
            ]
            titled = [2 * bool(word.search(page.title)) for word in wanted]
            if any(own) and all(map(max, own, titled)):
                title = " › ".join(dict.fromkeys([page.title, section.heading]))
                found.append((sum(own) + sum(titled), section.place, title, text))
    found.sort(key=lambda each: -each[0])
    return [
        Hit(place, title, _snippet(text, wanted)) for _, place, title, text in found[:MOST_HITS]
    ]


def _snippet(text: str, wanted: list[re.Pattern[str]]) -> str:
    """The stretch that has most of the words."""
    text = " ".join(text.split())
    anything = re.compile(f"({'|'.join(word.pattern for word in wanted)})", re.IGNORECASE)
    starts = [text.rfind(" ", 0, max(0, x.start() - BEFORE)) + 1 for x in anything.finditer(text)]
    start = max(
        starts or [0], key=lambda at: sum(bool(x.search(text, at, at + SNIPPET)) for x in wanted)
    )
    end = text.find(" ", start + SNIPPET)
    shown = "… " * bool(start) + (text[start:] if end < 0 else f"{text[start:end]} …")
    parts = map(html.escape, anything.split(shown))
    return "".join(f"<b>{part}</b>" if at % 2 else part for at, part in enumerate(parts))
