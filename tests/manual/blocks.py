"""The manual's pages, with the README, and what stands in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from choicescope_desktop.manual.pages import parse

ROOT = Path(__file__).parents[2]
PATHS = {path.relative_to(ROOT).as_posix(): path for path in sorted(ROOT.glob("docs/*.md"))}
PATHS["README.md"] = ROOT / "README.md"
PAGES = {name: parse(path.name, path.read_text("utf-8")) for name, path in PATHS.items()}


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    line: int
    file: str  # the name under which it is saved, if it shows a file
    excuse: str  # why it is not run


def blocks(page):
    for before, token in zip([None, *page.tokens], page.tokens, strict=False):
        if token.type == "fence":
            language, _, file = token.info.partition(" title=")
            excuse = re.match(r"<!-- not run: (.+) -->", before.content)
            yield Block(language, token.content, token.map[0] + 1, file, excuse and excuse[1])


def inline(page):
    return [child for token in page.tokens for child in token.children or ()]
