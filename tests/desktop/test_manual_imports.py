"""The wizard, answered as each how-to page says, gives what that page's recipe gives."""

import pandas as pd
import pytest

from choicescope import import_data
from desktop.test_wizard import start  # noqa: F401
from manual.blocks import PAGES, blocks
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


def write_files(page, folder):
    shown = [block for block in blocks(PAGES[f"docs/import-{page}.md"]) if block.file]
    for block in shown:
        (folder / block.file).write_text(block.text, "utf-8")
    return [folder / block.file for block in shown]


@pytest.mark.parametrize(
    ("page", "answer"),
    [("ztree", ztree), ("otree", otree), ("surveys", survey), ("price-lists", switch_points)],
)
def test_the_answers_come_to_the_recipe(page, answer, start, tmp_path):  # noqa: F811
    file, recipe, *_ = write_files(page, tmp_path)
    user = start(file)
    answer(user)
    assert_same(user.finish().data, import_data(file, recipe))


def test_one_of_several_gambles(start, tmp_path):  # noqa: F811
    user = start(write_files("price-lists", tmp_path)[-1])
    user.task("pick")
    user.design("Eckel")
    user.columns()
    frame = user.finish().data.to_frame()
    assert frame[frame.chosen == 1].alternative.tolist() == ["2", "5", "3"]


def test_another_otree_apps_questionnaire(start, tmp_path):  # noqa: F811
    file, _ = write_files("otree", tmp_path)
    pd.read_csv(file).assign(**{"survey.1.player.age": [31, 45]}).to_csv(file, index=False)
    user = start(file)
    files = user.wizard.files
    user.give(files.part, "risk")
    user.click(files.again)
    user.give(files.part, "survey")
    files.list.setCurrentRow(0)
    otree(user)
    assert user.finish().data.covariates["player.age"].tolist() == [31, 45]
