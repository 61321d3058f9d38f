"""The files that are written: a project, and exports."""

from dataclasses import replace
from pathlib import Path

from choicescope.project import Project, open_project
from choicescope.project.items import Contents
from choicescope.selftest.answers import summarise
from choicescope.selftest.errors import SelfTestError
from choicescope.wording import counted

STARTS = {
    **{".png": b"\x89PNG", ".pdf": b"%PDF", ".svg": b"<?xml", ".html": b"<!doctype html"},
    **{".xlsx": b"PK", ".docx": b"PK", ".zip": b"PK", ".dta": b"<stata_dta>"},
}


def check_project(project: Project, folder: Path) -> None:
    again = open_project(project.save(folder / "Étude à deux"))
    if again.problems:
        raise SelfTestError(" ".join(again.problems))
    for saved, read in zip(project.analyses, again.analyses, strict=True):
        if saved.outcome and summarise(saved.result) != summarise(read.result):
            raise SelfTestError(f"{saved.full_name} came back with other figures.")


def check_exports(project: Project, folder: Path) -> str:
    """Every result's tables, one result in every format, and a replication package."""
    from choicescope.replication import save_package
    from choicescope.reporting.folder import write_result
    from choicescope.reporting.tables import TABLE_FORMATS

    results = [item.result for item in project.analyses if item.outcome]
    drawn = next((result for result in results if result.figures), None)
    if drawn is None:
        raise SelfTestError("There is no result with figures to export.")
    paths = []
    for place, result in enumerate(results, start=1):
        paths += write_result(result, folder / f"export-{place}", tables_only=True)
    paths += write_result(
        replace(drawn, figures=drawn.figures[:2]),
        folder / "export-all",
        formats=TABLE_FORMATS,
        figure_formats=("png", "pdf", "svg"),
        pdf_report=True,
    )
    first = Contents(project.data_sets[:1], project.analyses[:1])
    paths.append(folder / "replication.zip")
    save_package(first, paths[-1], replace_ids=True, tables_only=True)
    for path in paths:
        content = path.read_bytes().lower()
        if not content or not content.startswith(STARTS.get(path.suffix, b"").lower()):
            raise SelfTestError(f"{path.name} is not a {path.suffix} file.")
    return counted(len(paths), "file")
