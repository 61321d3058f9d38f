"""People publish printed tables, so those show words and symbols. Files keep the bare names."""

import re

import pytest
from python_calamine import CalamineWorkbook

import choicescope as cs
from choicescope.selftest.cases import cases
from printed_words import code_names


# Simulators and plans have no examples. test_round_trip.py, which runs them anyway, checks those.
@pytest.mark.parametrize("case", [x for x in cases() if x.example], ids=lambda case: case.name)
def test_no_table_prints_a_name_from_the_code(case):
    case.run(project := cs.Project())
    assert not code_names(project.analyses[0])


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
