import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from choicescope import Job, SimulationSettings, WelfareSettings, open_project, write_result
from choicescope.project import Project, ProjectError, SourceFile
from choicescope.project.history import state_of

EDITS = {
    "add data": lambda p, data, item: p.add_data(data.data),
    "add analysis": lambda p, data, item: p.add_analysis("simulate"),
    "change data": lambda p, data, item: p.change_data(data, replace(data.data), recipe=[1]),
    "change settings": lambda p, data, item: p.change_settings(item, seed=9),
    "change notes": lambda p, data, item: p.change_note(item, "For the referee"),
    "rename": lambda p, data, item: p.rename(data, "Wave 1"),
    "duplicate": lambda p, data, item: p.duplicate(data),
    "delete": lambda p, data, item: p.remove(data),
}


@pytest.mark.parametrize("name", EDITS)
def test_every_edit_is_one_step_that_can_be_undone_and_redone(project, path, name):
    before = state_of(project)
    EDITS[name](project, project.data_sets[0], project.analyses[0])
    after = state_of(project)
    assert project.modified and project.history.to_undo == name
    project.history.undo()
    assert state_of(project) == before and not project.modified
    project.history.redo()
    assert state_of(project) == after and project.modified


def test_changed_data_put_results_out_of_date_even_after_saving(project, path):
    (data,), (item,) = project.data_sets, project.analyses
    project.rename(data, "Wave 1")
    assert item.up_to_date and item.result.data_name == "Wave 1"
    project.change_data(
        data, data.data.only(data.data.subject == 0), whole=data.whole, exclusions=[{"a": 1}]
    )
    assert item.out_of_date and data.sources[0].name == "pilot.csv"
    opened = open_project(project.save())
    assert "the data have changed" in opened.analyses[0].result.findings[0].text
    (kept,) = opened.data_sets
    assert kept.exclusions == [{"a": 1}]
    assert (kept.data.subjects, kept.whole.subjects) == (("007",), ("007", "7"))
    project.history.undo()
    assert item.up_to_date and data.exclusions == []


def test_every_exported_part_says_that_it_is_out_of_date(project, tmp_path):
    (item,) = project.analyses
    assert "out_of_date" not in item.result.table("subjects")
    project.change_settings(item, WelfareSettings(model="rdu"))
    for written in write_result(item.result, tmp_path / "out"):
        if written.suffix == ".csv":
            assert pd.read_csv(written)["out_of_date"].all()
    assert "Out of date: the settings" in (tmp_path / "out" / "report.html").read_text("utf-8")
    titles = [panel.title for figure in item.result.figures for panel in figure.panels]
    assert titles and all(title.startswith("Out of date") for title in titles)
    assert item.result.settings.model == "eut"


def test_undo_brings_back_the_earlier_result_and_loses_no_later_one(project):
    (item,) = project.analyses
    first = item.outcome
    project.change_settings(item, seed=6)
    project.rename(item, "Main")
    project.run(item)
    second = item.outcome
    project.history.undo()
    assert item.outcome is second and item.name != "Main"
    project.history.undo()
    assert item.outcome is first and item.up_to_date
    project.history.redo()
    assert item.outcome is second and item.up_to_date


def test_a_run_that_ends_after_an_edit_is_not_current(project):
    (item,) = project.analyses
    order = item.order()
    project.change_settings(item, seed=6)
    item.outcome = order.carry_out(Job(order.inputs.seed))
    assert item.out_of_date


def test_edits_made_during_a_save_stay_unsaved(project, tmp_path):
    write = project.prepare_save(tmp_path / "early")
    project.remove(project.data_sets[0])
    assert len(open_project(write()).analyses) == 1 and project.modified


def test_a_series_is_one_step_and_a_failed_step_is_none(project):
    (item,) = project.analyses
    for note in ("a", "ab", "abc"):
        with project.history.step("type", series="note"):
            project.change_note(item, note)
    with pytest.raises(ProjectError), project.history.step("both"):
        project.change_note(item, "lost")
        project.rename(item, " ")
    assert item.note == "abc"
    project.history.undo()
    assert item.note == ""


def test_copies_are_apart_and_names_too(project):
    (data,), (item,) = project.data_sets, project.analyses
    copy = project.duplicate(item)
    assert copy.name == f"{item.name} (2)" and copy.up_to_date
    project.change_settings(copy, seed=8)
    twin = project.duplicate(data)
    project.change_data(data, replace(data.data), sources=[SourceFile("new.csv", b"")])
    assert [each.out_of_date for each in project.analyses] == [True, True, False, True]
    project.rename(twin, data.name)
    assert twin.name == "pilot.csv (2)"


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda p, data: p.add_analysis("wellfare", data), "no analysis 'wellfare'"),
        (
            lambda p, data: p.add_analysis("consistency", data),
            "takes budgets, and was given lotteries",
        ),
        (lambda p, data: p.add_analysis("welfare", data.data), "not in this project"),
        (lambda p, data: p.add_analysis("welfare", data, SimulationSettings()), "WelfareSettings"),
        (lambda p, data: p.change_data(data, replace(data.data), recipe={1j}), "plain JSON"),
        (lambda p, data: p.save(), "no file yet"),
    ],
)
def test_mistakes_are_named_and_change_nothing(project, mistake, words):
    before = state_of(project)
    with pytest.raises(ProjectError, match=words):
        mistake(project, project.data_sets[0])
    assert state_of(project) == before


def test_the_model_imports_nothing_heavy():
    code = "import sys, choicescope.project; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not {"numpy", "pandas"} & set(loaded.split())


@pytest.mark.parametrize(
    ("rows", "lists", "first"),
    [(1, None, "orum"), (10, "a", "orum"), (10, "ab", "welfare"), (10, None, "welfare")],
)
def test_subjects_with_one_task_each_are_not_first_fitted_one_by_one(rows, lists, first):
    frame = pd.DataFrame({"subject": [1] * rows + [2] * rows, "La1": range(2 * rows), "Lp1": 1})
    frame = frame.assign(Ra1=9, Rp1=0.5, Ra2=1, Rp2=0.5, choice="L")
    if lists:
        frame["list"] = list(lists * (2 * rows // len(lists)))
    assert Project().add_data(frame).entries[0].command == first
