import io
import json
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import choicescope as cs
from choicescope.analyses.catalogue import ENTRIES
from choicescope.cli import main
from choicescope.errors import Cancelled, ChoicescopeError
from choicescope.replication.documents import markdown
from choicescope_resources import resource

QUICK = cs.WelfareSettings(bootstrap=8, alphas=(0.95,))
NAMES = [f"zq{letter}x" for letter in "abcdefghijkl"]


@pytest.fixture(scope="module")
def frame():
    """Twelve subjects, with covariates."""
    made = cs.simulate_lotteries(cs.SimulationSettings(subjects=12, pairs=20)).table("choices")
    who = pd.factorize(made["subject"])[0]
    own = made.filter(regex=r"^(problem|[LR][ap]\d|choice)$")
    return own.assign(subject=np.array(NAMES)[who], age=20 + who % 5, secret=who % 4 // 3)


def project_of(frame, *rules, command="welfare", settings=QUICK, name="Study"):
    project = cs.Project()
    item = project.add_data(frame, name)
    project.exclude(item, [cs.Exclusion.from_text(rule) for rule in rules])
    project.add_analysis(command, item, settings, seed=7)
    return project


def packed(project, folder, **options):
    options = {"tables_only": True, "overwrite": True} | options
    package = cs.save_package(project, folder / "pack.zip", **options)
    with zipfile.ZipFile(package.path) as archive:
        files = {name.removeprefix("pack/"): archive.read(name) for name in archive.namelist()}
    return package, files


def unpacked(package, folder):
    with zipfile.ZipFile(package.path) as archive:
        archive.extractall(folder / "elsewhere")
    return folder / "elsewhere" / "pack"


def replicate(package, folder):
    """Run the script, and compare for ourselves what it made."""
    root = unpacked(package, folder)
    runpy.run_path(str(root / "replicate.py"))
    made, again = (
        {path.relative_to(root / top): path.read_bytes() for path in (root / top).rglob("*.csv")}
        for top in ("outputs", "reproduced")
    )
    assert made
    assert made == again


def words_in(files):
    """Every name and all text, also within workbooks and the project, in lower case.

    Pictures are left out, as four letters turn up by chance in a megabyte of base64.
    """
    found = []
    for name, content in files.items():
        found.append(name)
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as inner:
                found.append(words_in({part: inner.read(part) for part in inner.namelist()}))
        elif not name.endswith((".png", ".pdf")):
            text = content.replace(b"\0", b"").decode(errors="replace")
            found.append(re.sub(r"base64,[\w+/=]+", "", text))
    return "\n".join(found).lower()


def table(files, name):
    (content,) = (content for path, content in files.items() if path.endswith(name))
    return pd.read_csv(io.BytesIO(content))


def test_a_package_run_in_another_process_gives_the_projects_own_tables(frame, tmp_path):
    frame.to_csv(tmp_path / "choices.csv", index=False)
    project = project_of(tmp_path / "choices.csv", "Old: age is above 23", "subject is zqax")
    project.add_analysis("simulate", None, cs.SimulationSettings(subjects=3), seed=2)
    project.change_note(project.analyses[0], "Table 2 of the paper")
    for item in project.analyses:
        project.run(item)
    package, files = packed(project, tmp_path, formats="tex", sources=True)
    assert package.cautions == ()
    assert files["sources/Study/choices.csv"] == (tmp_path / "choices.csv").read_bytes()
    assert table(files, "data/Study.csv")["subject"].nunique() == 12
    assert json.loads(files["settings/Welfare-costs-of-noise.json"])["settings"]["bootstrap"] == 8
    readme = files["README.md"].decode()
    for words in ("age, secret.", "Table 2 of the paper", "Old (age is above 23)", "welfare.tex"):
        assert words in readme
    assert markdown(project.analyses[0].result.methods.text) in readme

    root = unpacked(package, tmp_path)
    run = subprocess.run([sys.executable, root / "replicate.py"], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    saved = cs.save_table(project.analyses[0].result, tmp_path / "own.csv", "welfare")
    again = root / "reproduced" / "Welfare-costs-of-noise"
    assert (again / "welfare.csv").read_bytes() == saved.read_bytes()
    assert (again / "welfare.tex").is_file()


def test_the_script_notices_changed_data(frame, tmp_path):
    root = unpacked(packed(project_of(frame), tmp_path)[0], tmp_path)
    data = root / "data" / "Study.csv"
    data.write_text(data.read_text().replace(",L,", ",R,", 1))
    with pytest.raises(SystemExit, match=r"noise/subjects\.csv"):
        runpy.run_path(str(root / "replicate.py"))


def test_the_script_claims_no_match_with_outputs_that_were_deleted(frame, tmp_path):
    root = unpacked(packed(project_of(frame), tmp_path)[0], tmp_path)
    shutil.rmtree(root / "outputs")
    with pytest.raises(SystemExit, match="outputs lacks it"):
        runpy.run_path(str(root / "replicate.py"))


def test_the_readmes_command_replicates_with_no_python(frame, tmp_path, monkeypatch, capsys):
    project = project_of(frame, "subject is zqax")
    project.add_analysis("simulate", None, cs.SimulationSettings(subjects=3), seed=2)
    package, files = packed(project, tmp_path, replace_ids=True)
    monkeypatch.chdir(unpacked(package, tmp_path))
    assert main(re.search("    choicescope (.*)", files["README.md"].decode())[1].split()) == 0
    assert capsys.readouterr().out.count("The tables equal the saved ones exactly.") == 2
    (again,) = Path("reproduced").rglob("welfare.csv")
    assert again.read_bytes() == files["outputs/Welfare-costs-of-noise/welfare.csv"]


def test_source_files_and_what_looks_like_names_go_in_only_if_asked_for(frame, tmp_path):
    emails = [f"{chr(97 + at)}@lab.org" for at in pd.factorize(frame["subject"])[0]]
    frame.assign(email=emails).to_csv(tmp_path / "choices.csv", index=False)
    project = project_of(tmp_path / "choices.csv", "email is a@lab.org")
    project.run(project.analyses[0])
    package, files = packed(project, tmp_path)
    assert "lab.org" not in words_in(files)
    assert package.cautions == ()
    assert "email (differs for each subject, as a name does)" in package.contents["Study"][1]
    assert "email" in table(packed(project, tmp_path, keep="Email")[1], "data/Study.csv")
    assert "lab.org" not in words_in(packed(project, tmp_path, keep="email", replace_ids=True)[1])


def test_a_plans_design_brings_nothing_else_of_the_data_that_it_came_from(frame, tmp_path):
    project = project_of(frame)
    pasted = frame.assign(problem=frame["subject"] + "-" + frame["problem"].astype(str))
    small = {"choices": (10,), "subjects": (10,), "pool": 200, "replications": 20}
    settings = cs.PlanSettings(pairs=pasted.to_csv(index=False), hierarchical=0, **small)
    project.add_analysis("plan", None, settings)
    _, files = packed(project, tmp_path, replace_ids=True, leave_out="secret")
    assert not [x for x in [*NAMES, "secret"] if x in words_in(files)]
    assert b"La1,Lp1" in files["replicate.py"]


def test_a_setting_cannot_tell_of_a_column_that_is_left_out(tmp_path):
    data = cs.simulate_menus(cs.MenuSimulationSettings("gambles", 60)).table("choices")
    settings = cs.OrumSettings(draws=0, categories="treatment=treated")
    project = project_of(data, command="orum", settings=settings)
    with pytest.raises(ChoicescopeError, match="cannot be run on the package's data"):
        packed(project, tmp_path, leave_out="treatment")


def test_stars_can_be_left_out_of_a_package_and_of_what_its_script_makes(frame, tmp_path):
    package, files = packed(project_of(frame), tmp_path, formats="tex", stars=False)
    replicate(package, tmp_path)
    (again,) = tmp_path.glob("**/reproduced/*/relations.tex")
    assert again.read_bytes() == files["outputs/Welfare-costs-of-noise/relations.tex"]
    assert b"*" not in again.read_bytes()


def test_the_script_starts_from_the_sources_where_there_is_a_recipe(frame, tmp_path):
    files = [tmp_path / "monday.csv", tmp_path / "tuesday.csv"]
    for path, part in zip(files, (frame[:120], frame[120:]), strict=True):
        part.rename(columns={"subject": "who"}).to_csv(path, index=False)
    columns = {name: name for name in frame.filter(regex=r"^([LR][ap]\d|choice)$")}
    project = cs.Project()
    item = project.import_data(files, cs.Recipe("lotteries", {"subject": "who", **columns}), "Lab")
    project.add_analysis("welfare", item, QUICK)
    package, whole = packed(project, tmp_path, sources=True)
    assert b"cs.import_data" in whole["replicate.py"]
    replicate(package, tmp_path)

    _, bare = packed(project, tmp_path)
    assert b"cs.read_data" in bare["replicate.py"]
    assert set(whole) - set(bare) == {"sources/Lab/monday.csv", "sources/Lab/tuesday.csv"}
    assert all(bare[name] == whole[name] for name in bare if name.startswith("outputs"))
    _, less = packed(project, tmp_path, leave_out="age")
    assert set(bare) - set(less) == {"recipes/Lab.recipe.json"}


def test_no_original_id_is_anywhere_in_a_package_with_new_ids(frame, tmp_path):
    who = frame["subject"]
    frame.assign(
        problem=who + "-" + frame["problem"].astype(str),
        email=who + "@lab.org",
        partner=np.roll(who, 20),
        remark=np.where(frame.index == 3, "like ZQBX", "none"),
        zqcx_only=(who == "zqcx").astype(int),
    ).to_csv(source := tmp_path / "zqdx.csv", index=False)
    rules = (
        "Asleep: subject is zqax; zqzx",
        "Like zqex: age is 24",
        "email is zqfx@lab.org",
    )
    project = project_of(source, *rules, name="After zqgx left")
    project.rename(project.analyses[0], "Without zqhx")
    project.change_note(project.analyses[0], "zqix was ill")
    project.run(project.analyses[0])
    package, files = packed(project, tmp_path, replace_ids=True, tables_only=False)
    assert any(name.endswith("report.html") for name in files)
    text = words_in(files)
    assert not [x for x in [*NAMES, "zqzx", tmp_path.name, "/choicescope-"] if x in text]
    assert "outputs were made again from the replaced data" in files["README.md"].decode()
    assert b"Asleep" in files["replicate.py"]
    new, old = table(files, "subjects.csv"), project.analyses[0].result.table("subjects")
    assert sorted(new["loglik"]) == pytest.approx(sorted(old["loglik"]))
    assert list(new["loglik"]) != pytest.approx(list(old["loglik"]))
    assert "Quote the package's" in package.cautions[0]


def test_a_package_with_new_ids_is_the_same_whatever_the_old_ones_and_their_order(frame, tmp_path):
    """So it cannot hold any trace of either."""
    made = []
    for numbers in (np.arange(1, 13), np.random.default_rng(1).permutation(12) * 7 + 100):
        who = frame["subject"].map(dict(zip(NAMES, numbers, strict=True)))
        study = frame.assign(subject=who, copy=who).sort_values("subject", kind="stable")
        study["problem"] = np.arange(len(study))  # which runs through the file
        project = project_of(study, f"subject is {numbers[4]}")
        package, files = packed(project, tmp_path, replace_ids=True)
        made.append(files)
    assert made[0] == made[1]
    replicate(package, tmp_path)


def test_a_column_left_out_is_nowhere_and_its_rule_still_excludes(frame, tmp_path):
    project = project_of(frame, "Has a secret: secret is 1", "Old: age is 24")
    project.rename(project.analyses[0], "With no secret")
    project.change_note(project.analyses[0], "Those with a secret are out")
    project.run(project.analyses[0])
    package, files = packed(project, tmp_path, leave_out=["Secret"], formats="xlsx")
    assert "secret" not in words_in(files)
    # To list those whom the rule excluded would be to publish the column.
    assert not [x for x in frame.query("secret == 1")["subject"].unique() if x in words_in(files)]
    assert "Old (age is 24)" in files["README.md"].decode()
    assert package.cautions == ()
    assert "Columns left out: secret." in package.contents["Study"]
    replicate(package, tmp_path)


def test_rows_that_no_rule_can_name_any_longer_are_excluded_beforehand(frame, tmp_path):
    project = project_of(frame.assign(problem=np.arange(len(frame))), "problem is 5")
    package, files = packed(project, tmp_path, replace_ids=True)
    assert len(table(files, "data/Study.csv")) == len(frame) - 1
    assert "240 choices before exclusions" in files["README.md"].decode()
    replicate(package, tmp_path)


def test_a_column_that_varies_within_a_subject_can_be_left_out_too(frame, tmp_path):
    project = project_of(frame.assign(practice=(frame.index % 20 < 2) * 1), "practice is 1")
    package, files = packed(project, tmp_path, leave_out="practice")
    assert not any(b"practice" in content for content in files.values())
    assert len(table(files, "data/Study.csv")) == 12 * 18
    replicate(package, tmp_path)


def test_a_lost_covariate_is_told_of_or_refused(frame, tmp_path):
    settings = cs.CovariateSettings()
    project = project_of(frame, command="welfare-covariates", settings=settings)
    project.run(item := project.analyses[0])
    for replace_ids in (False, True):
        package, _ = packed(project, tmp_path, leave_out="age", replace_ids=replace_ids)
        assert "probably as columns are left out" in package.cautions[-1]
    project.change_settings(item, replace(settings, covariates="age"))
    with pytest.raises(ChoicescopeError, match=r"Study: Welfare costs by covariate cannot .*age"):
        packed(project, tmp_path, leave_out="age")


def test_an_analysis_that_is_out_of_date_is_run_as_it_is_now_set(frame, tmp_path):
    project = project_of(frame)
    project.run(item := project.analyses[0])
    project.change_settings(item, replace(QUICK, alphas=(0.8,)))
    package, files = packed(project, tmp_path)
    assert set(table(files, "welfare.csv")["alpha"]) == {0.8}
    assert "Not run, or out of date" in package.cautions[0]
    assert item.out_of_date


def test_users_text_stays_text(frame, tmp_path):
    odd = ["=SUM(A1)", "<b>", "50% & $_", "مرحبا", "你好", "007", "'\"\\", "a\nb", *NAMES[8:]]
    name = '../"""\'); raise SystemExit(1) # <b>|你好'
    study = frame.assign(subject=frame["subject"].map(dict(zip(NAMES, odd, strict=True))))
    project = project_of(study, name=name, settings=replace(QUICK, currency=name))
    project.exclude(project.data_sets[0], [cs.Exclusion("subject", "is", odd[6:8], name)])
    project.rename(project.analyses[0], name)
    project.rename(project.duplicate(project.analyses[0]), name.upper())
    project.run(project.analyses[0])
    package, files = packed(project, tmp_path)
    assert not any("differ" in caution for caution in package.cautions)
    assert len({path.casefold() for path in files}) == len(files)
    assert not any(set(path) & set('"<|\\') or ".." in path for path in files)
    assert r"\<b\>\|你好" in files["README.md"].decode()
    replicate(package, tmp_path)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.command)
def test_the_script_can_name_every_analysis(entry):
    analysis = entry.load()
    assert getattr(cs, analysis.run.__name__) is analysis.run
    assert getattr(cs, analysis.settings.__name__) is analysis.settings


@pytest.mark.parametrize("example", ["risk", "line", "menus", "price-list", "treatment"])
def test_every_kind_of_data_reads_back_exactly(example, tmp_path):
    given = next(x for x in ENTRIES if x.command == "orum").load().examples[example]
    project = project_of(given.data(), command="orum", settings=replace(given.settings, draws=9))
    project.run(project.analyses[0])
    assert packed(project, tmp_path)[0].cautions == ()
    replicate(packed(project, tmp_path, replace_ids=True)[0], tmp_path)


def test_a_failure_leaves_the_old_file_and_nothing_else(frame, tmp_path):
    project, path = project_of(frame), tmp_path / "pack.zip"
    path.write_text("old")
    job = cs.Job()
    job.on_progress = lambda stage, share: job.cancel()
    with pytest.raises(Cancelled):
        packed(project, tmp_path, job=job)
    for options, cause in (
        ({"overwrite": False}, "already exists"),
        ({"leave_out": "agee"}, "no data set has it. These can be: age and secret"),
        ({"leave_out": "choice"}, "the analyses need it"),
        ({"formats": "xls"}, "not a format"),
    ):
        with pytest.raises(ChoicescopeError, match=cause):
            packed(project, tmp_path, **options)
    with pytest.raises(ChoicescopeError, match="no analyses"):
        packed(cs.Project(), tmp_path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_command_shows_the_columns_and_makes_the_package(frame, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    project_of(frame.assign(email=frame["subject"] + "@lab.org")).save("study")
    command = ["package", "study.choicescope", "--replace-ids", "--leave-out", "secret"]
    assert main([*command, "--list"]) == 0
    assert "choice, age.\n  Columns left out: secret, email (holds ids)." in capsys.readouterr().out
    assert not (tmp_path / "results").exists()
    assert main([*command, "--tables-only"]) == 0
    assert zipfile.is_zipfile(tmp_path / "results" / "study-replication.zip")
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_real_data_replicate_from_their_own_files(shared_data, tmp_path):
    project = cs.Project()
    files = sorted((shared_data / "raw" / "andreoni-miller-2002").iterdir())
    item = project.import_data(files, resource("recipes", "andreoni-miller.recipe.json"))
    project.run(project.add_analysis("consistency", item))
    package, files = packed(project, tmp_path, sources=True)
    assert package.cautions == ()
    assert b"cs.import_data" in files["replicate.py"]
    replicate(package, tmp_path)
