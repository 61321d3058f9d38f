import json
import sys
from dataclasses import replace

import pandas as pd
import pytest

from choicescope import selftest
from choicescope.analyses.catalogue import CATALOGUE, ENTRIES
from choicescope.cli import main
from choicescope.project import Project
from choicescope.results import Result, Table
from choicescope.selftest import answers, formats, window
from choicescope.selftest.cases import MOST_SUBJECTS, Case, cases
from choicescope.selftest.errors import SelfTestError

REMAKE = "If the change is meant, run: python packaging/remake_answers.py"


def test_the_whole_self_test_passes(tmp_path, capsys):
    status = main(["self-test", "--out", str(tmp_path)])
    lines = capsys.readouterr().out.splitlines()
    assert status == 0, "\n".join([*(x for x in lines if not x.startswith("ok")), REMAKE])
    for name in ("Window", "Export", *(f"Run {entry.command}" for entry in ENTRIES)):
        assert any(line.startswith(f"ok     {name} ") for line in lines)
    assert (tmp_path / "window.png").stat().st_size > 10_000


def test_every_analysis_has_a_stored_answer_and_no_other_does():
    assert set(answers.load()) == {case.name for case in cases()}, REMAKE


def test_every_format_has_a_sample_and_no_other_does():
    shipped = {path.name for path in formats.FOLDER.glob("[!.]*")}
    assert shipped == set(formats.sample_names()), "See tests/selftest/make_samples.py"


def test_failures_are_named_and_stop_nothing_else(monkeypatch, capsys):
    stored = answers.load()
    stored["simulate"]["truth.gamma"][2] *= 1.01
    del stored["simulate-budgets"]
    monkeypatch.setattr(answers, "load", lambda: stored)
    monkeypatch.setattr(formats, "TABLE", formats.TABLE.replace(12.5, 12.6))
    monkeypatch.setattr(formats, "sample_names", lambda: ["table.dta"])
    monkeypatch.setattr(selftest, "cases", lambda: [Case(CATALOGUE["simulate"])])
    assert main(["self-test", "--no-window"]) == 1
    out, err = capsys.readouterr()
    assert "truth.gamma gives" in out
    assert "ok     Save and reopen" in out
    assert "3 of 4 checks failed: Read table.dta, Run simulate and Export" in err
    with pytest.raises(SelfTestError, match="no stored answer"):
        answers.check(Case(CATALOGUE["simulate-budgets"]), Project())


def test_an_analysis_with_no_example_borrows_data():
    project = Project()
    Case(replace(CATALOGUE["consistency"], examples={})).run(project)
    assert project.data_sets[0].data.kind == "budgets"
    assert len(project.data_sets[0].data.subjects) == MOST_SUBJECTS


@pytest.mark.parametrize(
    ("values", "same"),
    [
        ([1.00001, -2.0, 3.0], True),
        ([1.02, -2.0, 3.0], False),
        ([1.0, 2.0, 3.0], False),
        ([3.0, -2.0, 1.0], False),
        ([1.0, -2.0, None], False),
        (["1", "-2", "3"], False),
    ],
)
def test_what_counts_as_the_same_answer(values, same):
    def answer(column):
        table = Table("t", "T", pd.DataFrame({"x": column}))
        result = Result(title="", settings=None, seed=1, tables=(table,))
        return json.loads(json.dumps(answers.summarise(result)))

    assert (not answers.differences(answer([1.0, -2.0, 3.0]), answer(values))) == same


@pytest.mark.skipif(sys.platform == "win32", reason="Qt would wait on a message box")
def test_a_window_that_cannot_open_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "absent")
    with pytest.raises(SelfTestError, match="stopped with status"):
        window.check(tmp_path)


def test_a_folder_with_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "figure.svg").write_text("mine")
    assert main(["self-test", "--out", str(tmp_path)]) == 1
    assert "new or empty folder" in capsys.readouterr().err
    assert (tmp_path / "figure.svg").read_text() == "mine"
