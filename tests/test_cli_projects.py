import pytest

from choicescope import WelfareSettings, open_project
from choicescope.cli import main
from project import samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pilot.csv").write_bytes(samples.TIDY.encode())
    return tmp_path


def command(line):
    return main([*line.split(), "--tables-only"])


def tables(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("threads", [1, 3])
def test_run_reproduces_the_files_with_the_source_gone(folder, capsys, threads):
    assert command("simulate --subjects 9 --out drawn --save new/drawn") == 0
    assert command("welfare drawn/choices.csv --bootstrap 30 --seed 4 --out a --save study") == 0
    (folder / "drawn" / "choices.csv").unlink()
    saved = (folder / "study.choicescope").read_bytes()
    assert command(f"run study.choicescope --threads {threads}") == 0
    assert tables(folder / "results/study/choices-csv-Welfare-costs-of-noise") == tables(
        folder / "a"
    )
    assert command("run new/drawn.choicescope") == 0
    assert capsys.readouterr().out.count("equal the saved ones exactly") == 2
    assert (folder / "study.choicescope").read_bytes() == saved


def test_an_example_is_saved():
    assert command("example --save shown.choicescope") == 0
    (item,) = open_project("shown.choicescope").analyses
    assert item.up_to_date and item.data.simulated


def test_nothing_is_replaced_unasked_and_that_is_said_before_the_work(folder, capsys):
    path = samples.pilot(folder).save("study")
    before = path.read_bytes()
    for line in ("welfare pilot.csv", "example", "run study.choicescope"):
        assert command(f"{line} --save study") == 1
        assert "--overwrite" in capsys.readouterr().err
    assert path.read_bytes() == before and not (folder / "results").exists()
    assert command("run study.choicescope --seed 8 --save study --overwrite") == 0
    assert "made with other settings" in capsys.readouterr().out
    assert open_project(path).analyses[0].result.seed == 8

    (folder / "pilot.csv").rename(folder / "data.choicescope")
    assert command("welfare data.choicescope --save data.choicescope --overwrite") == 1
    assert "is the data file" in capsys.readouterr().err


def test_any_names_give_folders_of_their_own_inside_the_output(folder):
    project = samples.pilot(folder)
    project.remove(project.data_sets[0])
    for name in ("../up", "UP", "con", "???", "北京" * 99):
        item = project.add_analysis("simulate", name=name)
        project.change_settings(item, type(item.inputs.settings)(subjects=1))
    project.save("names")
    assert command("run names.choicescope --out out") == 0
    names = {path.name for path in (folder / "out").iterdir()}
    assert names == {"up", "UP-2", "con-result", "result", "北京" * 20}


def test_a_failure_stops_no_other_analysis_and_a_difference_is_told(folder, capsys):
    project = samples.pilot(folder)
    project.analyses[0].outcome.result.table("subjects").loc[0, "gamma"] = 99
    project.add_analysis("welfare", project.data_sets[0], WelfareSettings(bootstrap=0), name="B")
    big = project.add_analysis("simulate", name="Too big")
    project.change_settings(big, type(big.inputs.settings)(subjects=50_000))
    project.analyses.reverse()
    project.save("study")
    assert command("run study.choicescope --out out") == 1
    out, err = capsys.readouterr()
    assert "1 of 3 failed: Too big" in err and len(list((folder / "out").iterdir())) == 2
    assert "not exactly the saved ones: subjects." in out


def test_run_explains_a_file_that_is_no_project(capsys):
    assert command("run pilot.csv") == 1
    assert "not a Choicescope project" in capsys.readouterr().err


def test_a_project_runs_by_the_name_it_was_saved_under_and_is_not_taken_for_data(capsys):
    assert command("simulate --subjects 3 --out study --save study") == 0
    assert command("run study") == 0
    assert command("welfare study.choicescope") == 1
    assert "is a project, not data" in capsys.readouterr().err


def test_an_earlier_runs_report_does_not_pass_for_this_ones(folder, capsys):
    assert command("simulate --subjects 3 --out drawn") == 0
    assert "earlier run" not in capsys.readouterr().out
    (folder / "drawn" / "report.html").write_text("Of other settings")
    assert command("simulate --subjects 4 --out drawn") == 0
    assert "report.html and the figures in that folder are from" in capsys.readouterr().out


def test_a_rerun_says_what_it_removed_and_what_it_left(folder, capsys):
    assert main(["simulate", "--subjects", "1", "--out", "out", "--formats", "tex"]) == 0
    assert "choices.csv" in capsys.readouterr().out
    (folder / "out" / "choices.tex").write_text("Edited")
    assert command("simulate --subjects 2 --out out") == 0
    removed, left = capsys.readouterr().out.splitlines()[-2:]
    assert removed.startswith("Removed") and "report.html" in removed
    assert left == "Take care: that folder also has files of an earlier run: choices.tex."
    assert not (folder / "out" / "report.html").exists()


def test_flags_for_print(folder, capsys):
    flags = "--bootstrap 0 --formats dta --figure-formats svg,csv --pdf-report --greyscale --out a"
    assert main(["welfare", "pilot.csv", *flags.split()]) == 0
    assert "(and as -data.csv)" in capsys.readouterr().out
    written = tables(folder / "a")
    assert {"welfare.dta", "ranked-data.csv", "report.pdf", "methods.bib"} <= written.keys()
    assert b"#0072b2" not in written["ranked.svg"] and "ranked.png" not in written


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--formats xls", "Use any of: csv, xlsx"), ("--pdf-report", "only without --tables-only")],
)
def test_wrong_flags_for_print_are_found_before_the_work(folder, capsys, flags, message):
    assert command(f"welfare pilot.csv {flags}") == 1
    assert message in capsys.readouterr().err and not (folder / "results").exists()


def test_the_report_of_a_project(folder, capsys):
    assert command("simulate --subjects 1 --save study") == 0
    project = open_project("study")
    project.add_analysis("simulate", name="Later")
    project.save()
    assert main(["report", "study"]) == 0
    assert "Later has no result" in capsys.readouterr().out
    assert "Later has no result" in (folder / "results" / "study.html").read_text("utf-8")
    assert main(["report", "study", "--analysis", "1", "--out", "new/one.PDF"]) == 0
    assert (folder / "new" / "one.PDF").read_bytes().startswith(b"%PDF")
    for flags, message in (
        (["--analysis", "later"], "no result yet"),
        (["--analysis", "other"], "2 = Later"),
        (["--out", "study.choicescope"], "must end in .html or .pdf"),
    ):
        assert main(["report", "study", *flags]) == 1
        assert message in capsys.readouterr().err
