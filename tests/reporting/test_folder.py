import errno
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from choicescope import save_figure, write_result
from choicescope.errors import OutputError, SettingsError
from choicescope.reporting.files import replacing
from choicescope.reporting.ledger import LEDGER, read_ledger
from choicescope.reporting.tables import inert_text
from choicescope.results import Column, Finding, Result, Table
from choicescope.settings import Settings
from reporting.parts import AWKWARD, MARKS, METHODS, Options, figure


@pytest.fixture
def result():
    frame = pd.DataFrame(
        {
            "subject": ["007", "=SUM(A1)", "北京,<i>"],
            "cost": [0.1 + 0.2, np.nan, -1e-300],
            "fits": [True, False, True],
            "maybe": pd.array([True, None, False], dtype="boolean"),
        }
    )
    return Result(
        title="Costs",
        data_name=AWKWARD,
        settings=Options(),
        seed=4321,
        findings=(Finding("All is well."), Finding("Or is it?", doubt=True)),
        figures=(figure(*MARKS),),
        tables=(Table("costs", "Costs", frame, {"cost": Column("Cost", "DKK")}, ("A note.",)),),
    )


def test_tables(result, tmp_path):
    [path] = write_result(result, tmp_path / "new" / "folder", tables_only=True)
    assert sorted(path.parent.iterdir()) == [path.with_name(LEDGER), path]
    assert path.read_bytes().decode() == (
        "subject,cost,fits,maybe\n"
        "007,0.30000000000000004,true,true\n"
        "'=SUM(A1),,false,\n"
        '"北京,<i>",-1e-300,true,false\n'
    )


def test_only_formulas_are_guarded():
    for text in ("=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "-A1"):
        assert inert_text(text) == "'" + text
    for text in ("007", "-3", "-1.5e-3", "+45", "a=b", "-", "", "S-1"):
        assert inert_text(text) == text


def test_the_report(result, tmp_path):
    paths = write_result(result, tmp_path)
    assert sorted(tmp_path.iterdir()) == sorted([*paths, tmp_path / LEDGER])
    assert [path.name for path in paths] == ["costs.csv", "marks.png", "marks.pdf", "report.html"]
    assert paths[2].read_bytes().startswith(b"%PDF")
    html = paths[3].read_text(encoding="utf-8")
    assert "&lt;b&gt;50% &amp;" in html and "<b>" not in html and "<i>" not in html
    assert "Take care:</strong> Or is it?" in html and "Take care:</strong> All" not in html
    for text in ("A caption.", "s doubt", "A note.", "Cost (DKK)", "Expected utility", ">4321<"):
        assert text in html
    assert "Bend" not in html
    assert html.count("src=") == html.count('src="data:image/png') == 1


def test_bad_places(result, tmp_path):
    (tmp_path / "costs.csv").mkdir()
    with pytest.raises(OutputError, match=r"costs\.csv cannot be written"):
        write_result(result, tmp_path)
    with pytest.raises(OutputError, match="must end in"):
        save_figure(figure(), tmp_path / "figure.bmp")
    assert [path.name for path in tmp_path.iterdir()] == ["costs.csv"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OutputError, match="No space"), replacing(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def names(folder):
    return {path.name for path in folder.iterdir()} - {LEDGER}


def test_further_formats_and_the_methods(result, tmp_path):
    result = replace(result, methods=METHODS)
    how = {"formats": "XLSX, .tex", "figure_formats": ["svg", "csv"], "pdf_report": True}
    paths = write_result(result, tmp_path, **how)
    assert (
        {path.name for path in paths}
        == names(tmp_path)
        == {
            *("costs.csv", "costs.xlsx", "costs.tex", "marks.svg", "marks-data.csv"),
            *("methods.txt", "methods.bib", "report.html", "report.pdf"),
        }
    )
    text = (tmp_path / "methods.txt").read_text("utf-8")
    assert text.startswith(METHODS.text) and "Holt, C. A. and Laury, S. K. (2002)" in text
    assert (tmp_path / "methods.bib").read_text("utf-8").startswith("@article{holt2002,")
    with pytest.raises(SettingsError, match="'xls' is not a format for tables"):
        write_result(result, tmp_path / "never", formats=["xls"])
    assert not (tmp_path / "never").exists()


def test_a_rerun_removes_only_its_own_stale_files(result, tmp_path):
    table = result.tables[0]
    extra = [replace(table, name=name) for name in ("old", "edited", "read")]
    first = replace(result, figures=(), tables=(table, *extra))
    write_result(first, tmp_path, formats=["tex"])
    (tmp_path / "paper.tex").write_text("The user's own")
    everything = names(tmp_path)
    write_result(first, tmp_path, tables_only=True)  # the same result, so nothing is stale
    assert names(tmp_path) == everything

    (tmp_path / "edited.csv").write_text("The user's own")
    write_result(replace(result, seed=2), tmp_path, True, source=tmp_path / "read.csv")
    assert names(tmp_path) == {"costs.csv", "edited.csv", "read.csv", "paper.tex"}


def test_another_analysis_in_the_same_folder_removes_nothing(result, tmp_path):
    write_result(result, tmp_path, tables_only=True)
    other = replace(result, settings=Settings(), tables=(replace(result.tables[0], name="b"),))
    write_result(other, tmp_path, tables_only=True)
    assert names(tmp_path) == {"costs.csv", "b.csv"}


@pytest.mark.parametrize("damage", ["", "[1]", "7", '{"costs.csv": 1}', '["costs.csv"]', "outside"])
def test_a_damaged_ledger_removes_nothing(result, tmp_path, damage):
    folder = tmp_path / "out"
    [path] = write_result(result, folder, tables_only=True)
    (tmp_path / path.name).write_bytes(path.read_bytes())
    entry = json.loads((folder / LEDGER).read_text())[path.name]
    outside = json.dumps({"../costs.csv": entry, str(tmp_path / path.name): entry})
    (folder / LEDGER).write_text(outside if damage == "outside" else damage)
    write_result(replace(result, tables=()), folder, tables_only=True)
    assert path.exists() and (tmp_path / path.name).exists()


def test_the_users_work_on_a_file_is_kept_when_it_is_replaced(result, tmp_path):
    result = replace(result, figures=(), methods=METHODS)
    (tmp_path / "methods.bib").write_text("The user's own")
    (tmp_path / "costs.csv").write_text("From a release that kept no ledger")
    written = {path.name for path in write_result(result, tmp_path)}
    for words in ("First edit", "Second edit", "Second edit"):
        (tmp_path / "methods.txt").write_text(words)
        write_result(result, tmp_path)
    write_result(replace(result, seed=2), tmp_path)
    assert {name: (tmp_path / name).read_text() for name in names(tmp_path) - written} == {
        "methods.bib.bak": "The user's own",
        "methods.txt.bak": "First edit",
        "methods.txt.2.bak": "Second edit",
    }
    assert (tmp_path / "methods.txt").read_text("utf-8").startswith(METHODS.text)


def test_a_ledger_cannot_claim_what_no_analysis_writes(result, tmp_path):
    [path] = write_result(result, tmp_path, tables_only=True)
    entry = json.loads((tmp_path / LEDGER).read_text())[path.name]
    theirs = {"study.choicescope", "analysis.do", "notes.txt"}
    for name in theirs:
        (tmp_path / name).write_bytes(path.read_bytes())
    (tmp_path / "folder.csv").mkdir()
    listed = dict.fromkeys([*theirs, "folder.csv"], entry) | {path.name: [[], [], []]}
    (tmp_path / LEDGER).write_text(json.dumps(listed))
    assert len(set(read_ledger(tmp_path).values())) == 1
    write_result(replace(result, tables=()), tmp_path, tables_only=True)
    assert names(tmp_path) == {*theirs, "folder.csv", path.name}
    (tmp_path / LEDGER).write_text("[" * 100_000)
    assert read_ledger(tmp_path) == {}
