"""A result as one HTML page that needs no other file."""

import base64
from collections.abc import Mapping
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import jinja2

from choicescope import __version__
from choicescope.results import Result, Table

MOST_ROWS_SHOWN = 2_000  # a browser crawls through more; the CSV has them all
FOLDED_ABOVE = 30


def report_html(result: Result, pictures: Mapping[str, bytes]) -> str:
    """`pictures` holds each figure's PNG, by its name."""
    source = files("choicescope_resources") / "templates" / "report.html"
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(source.read_text(encoding="utf-8")).render(
        result=result,
        pictures={name: base64.b64encode(png).decode() for name, png in pictures.items()},
        tables=[_shown(table) for table in result.tables],
        settings=_settings(result),
        version=__version__,
    )


def _shown(table: Table) -> dict[str, Any]:
    frame = table.frame.head(MOST_ROWS_SHOWN)
    columns = [table.column(name) for name in frame.columns]
    cells = [map(table.column(name).show, frame[name]) for name in frame.columns]
    return {
        "table": table,
        "headings": [column.heading for column in columns],
        "numeric": [dtype.kind in "iuf" for dtype in frame.dtypes],
        "rows": list(zip(*cells, strict=True)),
        "length": len(table.frame),
        "folded": len(table.frame) > FOLDED_ABOVE,
    }


def _settings(result: Result) -> list[tuple[str, str]]:
    values = asdict(result.settings)
    return [
        (item.label, (item.options or {}).get(values[item.name], item.text(values[item.name])))
        for item in result.settings.declared()
        if item.applies(values)
    ]
