import json

import pytest
from PySide6.QtWidgets import QFileDialog

from choicescope import read_data, read_recipe
from choicescope.project import open_project
from choicescope_resources import resource
from desktop.test_wizard import User, lejarraga
from raw_samples import assert_same, invented
from test_cli_import import CLEAN, RECIPE, SAVED


def wizard_of(app):
    app.until(lambda: app.window.files.importer.wizards)
    return User(app.qtbot, app.window.files.importer.wizards[0])


def test_from_dropped_files_to_tomorrows(empty, tmp_path, monkeypatch):
    files, tidy = invented("lejarraga", tmp_path)
    empty.window.files.open(files)
    user = wizard_of(empty)
    lejarraga(user)
    user.wizard.go(4)
    user.wizard.next.click()
    empty.settle()
    assert_same(empty.item.data, read_data(tidy))
    assert not empty.window.files.importer.wizards

    # Only the project has the lotteries' files by now.
    project = open_project(empty.controller.project.save(tmp_path / "p"))
    for file in files:
        file.unlink()
    empty.controller.take(project)
    (later := tmp_path / "Mouse_Trial2.txt").write_text("0\t1\n1\t1\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(later)], ""))
    empty.page.again.click()
    empty.settle()
    assert empty.item.name == later.name and empty.item.data.right.tolist() == [0, 1, 1, 1]

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "r.json"), ""))
    empty.page.save.click()
    empty.settle()
    assert read_recipe(tmp_path / "r.json").file == "Mouse_Trial1.txt"


def test_files_as_people_save_them_with_a_dropped_recipe(empty, tmp_path):
    (recipe := tmp_path / "r.json").write_text(json.dumps(RECIPE))
    for content in SAVED.values():
        (tmp_path / "own.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        empty.window.files.open([recipe, tmp_path / "own.csv"])
        empty.settle()
        rows = empty.item.data.to_frame().sort_values("subject")
        assert rows[["La1", "town"]].to_numpy().tolist() == [[4.5, "Køge"], [5.25, "Århus"]]
    assert len(empty.controller.project.data_sets) == len(SAVED)


def test_an_import_is_changed_from_the_projects_own_copies(empty, tmp_path):
    files, tidy = invented("lejarraga", tmp_path)
    empty.window.files.open([*files, resource("recipes", "lejarraga.recipe.json")])
    empty.settle()
    for file in files:
        file.unlink()
    empty.page.revise.click()
    (wizard,) = empty.window.files.importer.wizards
    wizard.form.currency.setEditText("EUR")
    for _ in range(2):
        empty.until(lambda: wizard.settled)
        wizard.next.click()
    empty.settle()
    assert [item.data.currency for item in empty.project.data_sets] == ["", "EUR"]
    assert_same(empty.item.data, read_data(tidy))


def test_a_recipe_that_does_not_fit_shows_its_problems(empty, tmp_path):
    (tmp_path / "own.csv").write_text(CLEAN, encoding="utf-8")
    empty.window.files.open([tmp_path / "own.csv", resource("recipes", "andersen.recipe.json")])
    assert "no column ra" in wizard_of(empty).wizard.preview.listed[0].text
    assert not empty.controller.project.data_sets


@pytest.fixture
def pasted(empty, qapp):
    rows = [
        f"{who}\t{x}\t1\t5\t1\tL\t{age}" for who, x, age in ((1, 4, 20), (2, 6, 40), (3, 7, 60))
    ]
    qapp.clipboard().setText("\n".join(["subject\tLa1\tLp1\tRa1\tRp1\tchoice\tage", *rows]))
    empty.window.menus.paste.trigger()
    empty.settle()
    return empty


def test_a_tidy_file_in_the_wizard_takes_one_click(pasted):
    pasted.window.menus.wizard.trigger()
    user = wizard_of(pasted)
    user.wizard.files.paste()
    user.settle()
    assert user.wizard.next.text() == "Import"
    user.wizard.next.click()
    pasted.settle()
    assert_same(*(item.data for item in pasted.controller.project.data_sets))


def test_exclusions_are_added_counted_removed_and_undone(pasted):
    analysis = pasted.item
    pasted.window.tree.choose(item := analysis.source)
    pasted.settle()
    panel = pasted.page.exclusions
    panel.condition.column.setEditText("dominated choices")
    panel.condition.test.setCurrentText("is at least")
    panel.condition.values.setEditText("0")
    panel.add.click()
    pasted.settle()
    assert "leave nothing" in panel.problem.text() and not item.exclusions
    panel.condition.values.setEditText("1")
    panel.name.setText("Careless")
    panel.add.click()
    pasted.settle()
    assert item.data.subjects == ("2", "3") and analysis.out_of_date and len(panel.rules) == 1
    pasted.controller.run_due()
    pasted.settle()
    assert any("Careless" in x.text and "1 of 3" in x.text for x in analysis.result.findings)

    panel.rules[0].findChild(type(panel.add)).click()
    pasted.settle()
    assert item.data is item.whole and not panel.rules
    pasted.controller.undo()
    pasted.settle()
    assert item.data.subjects == ("2", "3") and len(panel.rules) == 1
