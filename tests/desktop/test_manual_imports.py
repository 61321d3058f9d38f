"""The wizard, answered as each worked example says, gives what a written recipe gives."""

import pandas as pd
import pytest

from choicescope import import_data
from desktop.test_wizard import start  # noqa: F401
from manual.blocks import PAGES, ROOT, blocks
from raw_samples import assert_same


def ztree(user):
    user.task("budgets")
    user.columns()
    user.give(user.wizard.form.units, "tokens")


def otree(user):
    user.give(user.wizard.files.part, "risk")
    user.task("pairs")
    user.columns(La1="player.sure", Lp1="1", La2="", Ra1="player.win", Rp1="0.5", Ra2="0")
    user.codes(left="0", right="1")


def survey(user):
    user.task("pairs")
    user.give(user.wizard.rows.shape, "a subject")
    user.design("Holt")
    user.keep("Finished", "1")
    user.columns(subject="ResponseId")
    user.codes(left="1", right="2")


def switch_points(user):
    user.task("switch")
    user.design("Holt")
    user.columns()
    form = user.wizard.form
    user.give(form.means, "the number of rows before", form.first, "the left")


def write_file(name, folder):
    (block,) = [x for x in blocks(PAGES["docs/import-examples.md"]) if x.file == name]
    (folder / name).write_text(block.text, "utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "recipe", "answer"),
    [
        ("260302_0900.xls", "ztree", ztree),
        ("all_apps_wide.csv", "otree", otree),
        ("survey.csv", "survey", survey),
        ("holt-laury.csv", "switch", switch_points),
    ],
)
def test_the_answers_come_to_the_recipe(name, recipe, answer, start, tmp_path):  # noqa: F811
    file = write_file(name, tmp_path)
    recipe = ROOT / "tests" / "manual" / "recipes" / f"{recipe}.recipe.json"
    user = start(file)
    answer(user)
    assert_same(user.finish().data, import_data(file, recipe))


def test_one_of_several_gambles(start, tmp_path):  # noqa: F811
    user = start(write_file("gambles.csv", tmp_path))
    user.task("pick")
    user.design("Eckel")
    user.columns()
    frame = user.finish().data.to_frame()
    assert frame[frame.chosen == 1].alternative.tolist() == ["2", "5", "3"]


def test_another_otree_apps_questionnaire(start, tmp_path):  # noqa: F811
    file = write_file("all_apps_wide.csv", tmp_path)
    pd.read_csv(file).assign(**{"survey.1.player.age": [31, 45]}).to_csv(file, index=False)
    user = start(file)
    files = user.wizard.files
    user.give(files.part, "risk")
    user.click(files.again)
    user.give(files.part, "survey")
    files.list.setCurrentRow(0)
    otree(user)
    assert user.finish().data.covariates["player.age"].tolist() == [31, 45]
