"""A page as the subset of HTML that Qt's text widgets lay out."""

import html
from collections.abc import Sequence
from dataclasses import asdict
from string import Template
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from choicescope_desktop.manual.pages import MARKDOWN, Page, plain
from choicescope_desktop.theme import Theme

SHORT_CELL = 12  # characters
SHEET = Template("""
h1, h2, h3 { font-weight: 600; margin-top: 22px; margin-bottom: 6px; }
h1 { font-size: xx-large; margin-top: 0; }
h2 { font-size: x-large; }
h3 { font-size: large; }
p { margin-top: 8px; margin-bottom: 8px; }
li { margin-bottom: 4px; }
a { color: $accent; }
code, pre { font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: small; }
code { background-color: $side; }
pre { white-space: pre-wrap; margin: 0; }
blockquote { margin-left: 28px; }
table { border-collapse: collapse; margin-top: 8px; margin-bottom: 8px; }
th, td { border-bottom: 1px solid $line; padding: 5px 6px; }
th { background-color: $side; font-weight: 600; }
.short { white-space: nowrap; }
td.code { background-color: $side; border: none; padding: 10px; }
""")


def style_sheet(theme: Theme) -> str:
    return SHEET.substitute(asdict(theme))


def as_html(page: Page) -> str:
    return _Renderer().render(page.tokens, MARKDOWN.options, {})


class _Renderer(RendererHTML):
    """Each method renders the tokens of its name."""

    def heading_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return f'<{tokens[idx].tag}><a name="{tokens[idx].meta["anchor"]}"></a>'

    def fence(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        """In a table, as Qt pads only cells."""
        code = html.escape(tokens[idx].content.rstrip("\n").expandtabs(9))
        return f'<table width="100%"><tr><td class="code"><pre>{code}</pre></td></tr></table>'

    def td_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        """Qt would squeeze a wide table by breaking its words and numbers."""
        kind = "short" if len(plain(tokens[idx + 1])) <= SHORT_CELL else "long"
        return f'<{tokens[idx].tag} align="left" class="{kind}">'

    def th_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return self.td_open(tokens, idx)
