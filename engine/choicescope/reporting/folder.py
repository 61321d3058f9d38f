"""A whole result as a folder of files."""

import os
from collections.abc import Collection
from pathlib import Path

from choicescope.errors import OutputError
from choicescope.reporting.files import prepare_folder, replacing
from choicescope.reporting.tables import write_csv
from choicescope.results import Result

REPORT = "report.html"


def write_result(
    result: Result,
    folder: str | os.PathLike[str],
    tables_only: bool = False,
    *,
    source: Path | None = None,
    inputs: Collection[bytes] = (),
) -> list[Path]:
    """Write a CSV a table, then a PNG and a PDF a figure and the report, and return their paths.

    Files of the same names are replaced, unless one is `source`, the file the data came from, or
    holds one of `inputs`, the contents of other files that were read: then nothing is written.
    """
    folder = Path(folder)
    tables = {folder / f"{table.name}.csv": table for table in result.tables}
    figures = () if tables_only else result.figures
    paths = [
        *tables,
        *(folder / f"{figure.name}.{suffix}" for figure in figures for suffix in ("png", "pdf")),
        *([] if tables_only else [folder / REPORT]),
    ]
    prepare_folder(folder)
    for path in filter(Path.is_file, paths):
        if (source and source.exists() and path.samefile(source)) or _holds(path, inputs):
            raise OutputError(
                f"{path} is the data file, and the results would replace it. Choose another folder."
            )

    for path, table in tables.items():
        write_csv(table.frame, path)
    if not tables_only:
        # matplotlib and Jinja2 take longer to import than the tables take to compute.
        from choicescope.reporting.figures import render
        from choicescope.reporting.report import report_html

        pictures = {}
        for figure in figures:
            rendered = render(figure, "png", "pdf")
            pictures[figure.name] = rendered["png"]
            for suffix, content in rendered.items():
                with replacing(folder / f"{figure.name}.{suffix}") as file:
                    file.write(content)
        with replacing(folder / REPORT) as file:
            file.write(report_html(result, pictures).encode())
    return paths


def _holds(path: Path, contents: Collection[bytes]) -> bool:
    try:
        return path.stat().st_size in map(len, contents) and path.read_bytes() in contents
    except OSError:  # so it was not read, and writing it will say what is wrong
        return False
