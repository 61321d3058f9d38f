"""The manual's Markdown, parsed. Nothing here needs Qt.

A *place* is a page's file name with an optional anchor, as in a link: `welfare.md#intervals`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from choicescope_resources import resource

CONTENTS = "README.md"
MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass
class Section:
    """A heading, and the text down to the next one."""

    place: str
    heading: str
    passages: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    tokens: list[Token]
    sections: list[Section]
    references: dict[str, str]  # what each `[label]: place` defines, by its label in capitals

    @property
    def title(self) -> str:
        return self.sections[0].heading


def folder() -> Path:
    """A wheel or an installer has the pages among the resources. A clone has them at its top."""
    shipped = resource("docs")
    return shipped if shipped.is_dir() else resource().parents[1] / "docs"


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.name for path in folder().glob("*.md")))


@cache
def read(name: str) -> Page:
    return parse(name, (folder() / name).read_text(encoding="utf-8"))


def parse(name: str, text: str) -> Page:
    found: dict[str, dict[str, dict[str, str]]] = {"references": {}}
    tokens = MARKDOWN.parse(text, found)
    sections: list[Section] = []
    anchors: Counter[str] = Counter()
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            anchor = re.sub(r"[^\w\- ]", "", plain(following).lower()).replace(" ", "-")  # GitHub's
            anchors[anchor] += 1
            anchor += f"-{anchors[anchor] - 1}" * (anchors[anchor] > 1)
            token.meta["anchor"] = anchor
            sections.append(Section(f"{name}#{anchor}", plain(following)))
        elif sections and following.type in ("inline", "fence"):
            sections[-1].passages.append(plain(following))
    references = {key: unquote(each["href"]) for key, each in found["references"].items()}
    return Page(tokens, sections, references)


def plain(token: Token) -> str:
    if token.children:
        return "".join(map(plain, token.children))
    if token.type == "html_inline":
        return {"<sub>": "_", "<sup>": "^"}.get(token.content, "")
    return " " if token.type in ("softbreak", "hardbreak") else token.content


def contents() -> dict[str, list[tuple[str, str]]]:
    """Each heading of the contents page, with the title and place of each link under it."""
    groups: dict[str, list[tuple[str, str]]] = {}
    links: list[tuple[str, str]] = []
    for before, token in pairwise(read(CONTENTS).tokens):
        if before.type == "heading_open" and before.tag == "h2":
            links = groups.setdefault(plain(token), [])
        for link, text in pairwise(token.children or ()):
            if link.type == "link_open":
                links.append((text.content, str(link.attrs["href"])))
    return groups


def place_for(topics: list[str]) -> str:
    """Where the contents page sends the first of these topics that it knows."""
    known = read(CONTENTS).references
    return next((known[topic.upper()] for topic in topics if topic.upper() in known), CONTENTS)
