"""Figures as files."""

import os
import struct
import zlib
from pathlib import Path

from choicescope.errors import OutputError
from choicescope.reporting.drawing import Drawing, draw
from choicescope.reporting.figure_data import figure_table
from choicescope.reporting.files import replacing
from choicescope.reporting.style import FIGURE_FORMATS, MOST_PIXELS, FigureStyle
from choicescope.reporting.tables import TABLE_FORMATS, save_table
from choicescope.reporting.typesetting import picture, typeset
from choicescope.results.figures import Figure

USUAL = FigureStyle()


def save_figure(
    figure: Figure,
    path: str | os.PathLike[str],
    *,
    width: float = USUAL.width,
    height: float | None = None,
    greyscale: bool = False,
    dpi: int = USUAL.dpi,
) -> Path:
    """Write a figure as PNG, PDF or SVG, or its data as a table, as the path's suffix says.

    Sizes are in inches. With no `height`, it is as tall as suits its panels.
    """
    if not isinstance(figure, Figure):
        raise OutputError(
            f"save_figure takes a figure, such as result.figures[0], not {type(figure).__name__}."
        )
    path, style = Path(path), FigureStyle(width, height, greyscale, dpi)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix in TABLE_FORMATS:
        return save_table(figure_table(figure), path)
    if suffix not in FIGURE_FORMATS:
        raise OutputError(
            "A figure's file name must end in .png, .pdf or .svg, or for its data in .csv, .xlsx "
            f"or .dta, not {path.name}."
        )
    content = render(figure, suffix, style)
    with replacing(path) as file:
        file.write(content)
    return path


def render(figure: Figure, suffix: str, style: FigureStyle = USUAL) -> bytes:
    return convert(draw(figure, style), suffix, style.dpi)


def convert(drawing: Drawing, suffix: str, dpi: int = USUAL.dpi) -> bytes:
    if suffix == "svg":
        return drawing.svg.encode()
    if suffix == "pdf":
        return typeset("figure.typ", picture(drawing), "pdf")
    across, down = round(drawing.width * dpi), round(drawing.height * dpi)
    if across * down > MOST_PIXELS:
        raise OutputError(
            f"A PNG of {across:,} by {down:,} dots is too large. Choose fewer dots an inch, or PDF."
        )
    return _with_size(typeset("figure.typ", picture(drawing), "png", dpi), dpi)


def _with_size(png: bytes, dpi: int) -> bytes:
    """Add the chunk `pHYs` after the header, by which Word and LaTeX know its size in print."""
    a_metre = round(dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", a_metre, a_metre, 1)
    return png[:33] + struct.pack(">I", 9) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]
