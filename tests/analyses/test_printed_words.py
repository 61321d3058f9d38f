"""People publish printed tables, so those show words and symbols. Files keep the bare names."""

import re
from dataclasses import replace

import pytest
from python_calamine import CalamineWorkbook

import choicescope as cs
from choicescope.analyses.declaration import first_selection
from choicescope.reporting.journal import set_table
from choicescope.selftest.cases import cases

CODE = re.compile(
    r"\w+_\w+|->|\b(gamma|mu|tau|sigma|alpha|epsilon|ml|cla|dts|ols|eut|rdu|cpt|awc|rwc|ddor)\b"
)


def printed_texts(table, users_own):
    table = replace(table, frame=table.frame.drop(columns=users_own, errors="ignore"))
    printed = set_table(table)
    cells = {cell.text for row in printed.rows for cell in row}
    return {printed.title, *printed.headings, *printed.notes, *cells}


@pytest.mark.parametrize("case", cases(), ids=lambda case: case.name)
def test_no_table_prints_a_name_from_the_code(case):
    project = cs.Project()
    result = case.run(project)
    (item,) = project.analyses
    views = [view for view in case.entry.load().views if view.offered(result)]
    pages = [result, *(view.detail(item.data, result, first_selection(result)) for view in views)]
    users_own = list(item.data.covariates) if item.data else []
    found = {
        (table.name, text)
        for page in pages
        for table in page.tables
        if item.data or table.name != "choices"  # a simulator's is a data file
        for text in printed_texts(table, users_own)
        if CODE.search(text)
    }
    assert not found


def test_files_of_data_keep_the_names_and_a_project_keeps_the_words(tmp_path):
    project = cs.Project()
    data = project.add_data(
        cs.simulate_budgets(cs.BudgetSimulationSettings(subjects=8)).table("choices")
    )
    project.run(project.add_analysis("orum", data, cs.OrumSettings(draws=19)))
    result = cs.open_project(project.save(tmp_path / "study")).analyses[0].result
    csv, tex = (
        cs.save_table(result, tmp_path / f"estimates.{kind}", "estimates").read_text("utf-8")
        for kind in ("csv", "tex")
    )
    assert "paper_ml,tau," in csv
    notes = CalamineWorkbook.from_path(cs.save_table(result, tmp_path / "all.xlsx"))
    notes = notes.get_sheet_by_name("Notes", load_merged_cells=False).to_python()
    assert ["method = paper_ml", "Plain ML"] in notes
    assert re.search(r"Plain ML *& *\$\\tau\$", tex)
