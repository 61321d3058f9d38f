"""A whole result as a folder of files."""

import os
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
) -> list[Path]:
    """Write a CSV a table, then a PNG and a PDF a figure and the report, and return their paths.

    Files of the same names are replaced, unless one is `source`, the file the data came from:
    then nothing is written.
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
    for path in paths:
        if source and source.exists() and path.exists() and path.samefile(source):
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
