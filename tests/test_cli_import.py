import json
import re
from pathlib import Path

import pandas as pd
import pytest

from choicescope import Recipe, import_data, read_data
from choicescope.cli import main
from choicescope.project import open_project
from choicescope_resources import resource
from raw_samples import assert_same, invented

CLEAN = "id,sure,chance,answer,town\n007,4.5,25,safe,Køge\n7,5.25,12.5,risky,Århus\n"
RECIPE = {
    "choicescope_recipe": 1,
    "kind": "lotteries",
    "columns": {
        **{"subject": "id", "La1": "sure", "Lp1": 1, "Ra1": 20, "Ra2": 0},
        "Rp1": {"product": {"times": ["chance"], "over": [100]}},
        "Rp2": {"rest": {"of": ["Rp1"]}},
        "choice": {"codes": {"column": "answer", "codes": {"safe": "L", "risky": "R"}}},
    },
}
HEADER, FIRST, SECOND = CLEAN.splitlines()
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "title": "Pilot, lab A\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "letter case": CLEAN.replace(HEADER, HEADER.upper()).replace("safe", "Safe"),
    "spaces": CLEAN.replace(",", " , "),
    "row order": f"{HEADER}\n{SECOND}\n{FIRST}\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.json").write_text(json.dumps(RECIPE))
    Path("own.csv").write_text(CLEAN, encoding="utf-8")


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(content):
    Path("own.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert main(["import", "own.csv", "--recipe", "r.json"]) == 0
    rows = pd.read_csv("results/own-tidy.csv", dtype={"subject": str}).sort_values("subject")
    assert rows[["subject", "La1", "Rp2", "choice", "town"]].to_numpy().tolist() == [
        ["007", 4.5, 0.75, "L", "Køge"],
        ["7", 5.25, 0.875, "R", "Århus"],
    ]


def test_results_never_replace_a_table_that_the_recipe_joined(capsys):
    rows = [
        f"7,{sure},50,{answer},Køge\n" for sure, answer in enumerate(["risky", "safe"] * 4, start=4)
    ]
    Path("own.csv").write_text(CLEAN + "".join(rows), encoding="utf-8")
    joined = "id,age\n007,31\n7,45\n"
    Path("subjects.csv").write_text(joined)
    join = {"name": "people", "on": {"id": "id"}, "file": "subjects.csv"}
    Path("r.json").write_text(json.dumps(RECIPE | {"steps": [{"join": join}]}))
    flags = ["--recipe", "r.json", "--out", ".", "--bootstrap", "0", "--tables-only"]
    status = main(["welfare", "own.csv", *flags])
    assert Path("subjects.csv").read_text() == joined
    assert status == 1 and "subjects.csv is the data file" in capsys.readouterr().err


def test_a_project_keeps_the_recipe_and_the_files(tmp_path):
    files, tidy = invented("lejarraga", tmp_path)
    recipe = resource("recipes", "lejarraga.recipe.json")
    assert main(["import", str(files[0]), "--recipe", str(recipe), "--save", "p"]) == 0
    item = open_project("p.choicescope").data_sets[0]
    assert_same(item.data, read_data(tidy))
    assert [source.name for source in item.sources] == [file.name for file in files]
    assert item.recipe == json.loads(recipe.read_text())


def test_exclusions_are_counted_by_every_result_and_by_run(capsys):
    rows = [
        f"{who},{p},{6 - p},{x / p},{(1 - x) / (6 - p)}"
        for who, x in enumerate((0.2, 0.5, 0.7))
        for p in (1, 2, 4)
    ]
    Path("b.csv").write_text("\n".join(["subject,price1,price2,x1,x2", *rows]))
    counted = "Excluded by the rule Late (subject is 0): 1 of 3 subjects, 3 of 9 rows."
    for command, more in (("consistency", []), ("orum", ["--domain", "altruism", "--draws", "9"])):
        flags = ["--exclude", "Late: subject is 0", "--save", command, "--tables-only"]
        assert main([command, "b.csv", *more, *flags]) == 0
        assert main(["run", f"{command}.choicescope", "--tables-only"]) == 0
        assert capsys.readouterr().out.count(counted) == 2
        project = open_project(f"{command}.choicescope")
        assert counted in [finding.text for finding in project.analyses[0].result.findings]
        project.exclude(project.data_sets[0], [])
        assert project.data_sets[0].data.subjects == ("0", "1", "2")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("own.csv --recipe r.json --out own.csv", "one of the files that were read"),
        ("own.csv --recipe own.csv", "is not a recipe"),
        ("own.csv --recipe none.json", "cannot be read"),
        ("own.csv own.csv", "need a --recipe"),
        ("own.csv", "import wizard"),
        ("own.csv --recipe r.json --exclude age>3", "needs a column, a test and a value"),
    ],
)
def test_refusals(arguments, message, capsys):
    assert main(["import", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert Path("own.csv").read_text(encoding="utf-8") == CLEAN


def test_the_manuals_recipe():
    page = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text(encoding="utf-8")
    recipe = Recipe.from_text(re.search(r"```json[^\n]*\n(.*?)```", page, re.S)[1])
    wide = pd.DataFrame(
        {"id": [1, 2], "finished": [1, 0], "stake": 10, "choice1": "A", "choice2": "="}
    )
    data = import_data(wide, recipe)
    assert data.right.tolist() == [0, 0.5] and data.prizes[0].tolist() == [[20, 16], [38.5, 1]]
