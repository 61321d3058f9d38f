"""PDF and PNG, by Typst. A template gets all its words as JSON, so none is ever read as markup."""

import html
import json
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import matplotlib as mpl
import typst

from choicescope.errors import OutputError
from choicescope.reporting.journal import printable
from choicescope_resources import resource

if TYPE_CHECKING:
    from choicescope.reporting.drawing import Drawing

# Past Latin, Greek, Cyrillic and symbols, which the fonts that ship with the app have.
_OTHER_SCRIPT = re.compile("[^\x00-\u052f\u1d00-\u2bff]")
# Typst holds all its work on a document until ten more have been made, some 300 MB for a
# project's report. So empty ones follow any document of many letters.
REMEMBERED, LARGE = 11, 200_000
_TEXT = re.compile(r"<text ([^>]*)>([^<]*)</text>")
_NUMBER = re.compile(r"-?[\d.]+")


def typeset(template: str, data: object, kind: Literal["pdf", "png"], dpi: int = 144) -> bytes:
    source = b"".join(resource("templates", name).read_bytes() for name in ("common.typ", template))
    words = json.dumps(data, ensure_ascii=False)
    fonts = _fonts(bool(_OTHER_SCRIPT.search(words)))
    try:
        made = typst.compile(
            source, font_paths=fonts, format=kind, ppi=dpi, sys_inputs={"data": words}
        )
    except typst.TypstError as error:
        raise OutputError(f"The {kind.upper()} cannot be made: {error.message}.") from None
    if len(words) > LARGE:
        for _ in range(REMEMBERED):
            typst.compile(b"", font_paths=fonts, format="pdf")
    return made


def picture(drawing: "Drawing") -> dict[str, Any]:
    """A drawing as the templates take it, with its words apart from its shapes.

    Typst sets any script, but within an SVG it garbles a line that needs more than one font.
    """
    return {
        "width": drawing.width,
        "height": drawing.height,
        "shapes": _TEXT.sub("", drawing.svg),
        "words": [_placed(*found) for found in _TEXT.findall(drawing.svg)],
    }


def _placed(attributes: str, text: str) -> dict[str, Any]:
    """matplotlib writes `rotate(angle x y)`, or `translate(x y)` and any `rotate(angle)`."""
    style, moves = (
        html.unescape(re.findall(f'{name}="([^"]*)"', attributes)[0])
        for name in ("style", "transform")
    )
    look = dict(part.split(": ", 1) for part in style.split("; "))
    numbers = [float(number) for number in _NUMBER.findall(moves)]
    angle, x, y = numbers if moves.startswith("rotate") else (sum(numbers[2:]), *numbers[:2])
    return {
        "text": printable(html.unescape(text)),
        "x": x,
        "y": y,
        "angle": angle,
        "size": float(look["font-size"].removesuffix("px")),
        "anchor": look.get("text-anchor", "start"),
        "colour": look.get("fill", "#000000"),
    }


@cache
def _fonts(with_system: bool) -> typst.Fonts:
    """The system's only where needed: listing them stalls the window, and they vary by machine."""
    return typst.Fonts(with_system, font_paths=[Path(mpl.get_data_path(), "fonts", "ttf")])
