import numpy as np
import pandas as pd
import pytest

from choicescope import read_budgets, read_data
from choicescope.errors import DataError

GOOD = {
    "subject": ["a", "a", "b"],
    "price1": [1, 2, 1],
    "price2": [2, 1, 2],
    "income": [10, 10, 10],
    "prob1": [0.5, 0.4, 0.5],
    "x1": [4, 3, 10],
    "x2": [3, 4, 0],
}


def read(**changes):
    return read_budgets(pd.DataFrame(GOOD | changes).dropna(axis=1, how="all"))


def test_common_menus_are_found_without_names():
    choices = read()
    assert choices.menu[0] == choices.menu[2] != choices.menu[1]
    assert choices.summary() == "2 subjects, 3 choices, 2 menus"


def test_names_keep_menus_apart_but_never_join_different_budgets():
    twins = pd.concat([pd.DataFrame(GOOD).assign(subject=name, menu=[1, 2, 3]) for name in "ab"])
    assert len(set(read_budgets(twins).menu)) == 3
    assert len(set(read(menu=[1, 1, 1]).menu)) == 2


def test_a_forgotten_number_of_tokens_is_refused_but_a_stated_0_reads_back():
    with pytest.raises(DataError, match=r"tokens is empty .*row 3"):
        read(tokens=[10, 10, None])
    assert read_budgets(read(tokens=[10, None, 0]).to_frame()).tokens.tolist() == [10, 0, 0]


@pytest.mark.parametrize("labels", [[1, 2, 2], [1, 2, 3]])
def test_shuffled_rounds_and_row_ids_name_no_menus(labels):
    choices = read(menu=labels)
    assert not choices.menus_named
    assert choices.menu[0] == choices.menu[2] != choices.menu[1]


def test_intercepts_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "budgets.csv"
    path.write_text("My pilot\nSubject;MAX1;Max2;X1;X2;Age\n\n1;10;5;4,5;2,75;30\n")
    choices = read_data(path)
    assert (choices.kind, choices.probabilities) == ("budgets", None)
    assert choices.prices.tolist() == [[0.1, 0.2]]
    assert choices.bundles.tolist() == [[4.5, 2.75]]
    assert choices.covariates["age"].tolist() == [30]


def test_three_goods_with_a_missing_choice_read_back():
    choices = read(
        price3=[1, 1, 1],
        prob2=[0.2] * 3,
        x1=[4, None, 9],
        x2=[3, None, 0],
        x3=[0, None, 1],
        tokens=[10, None, 10],
    )
    assert choices.summary() == "2 subjects, 2 choices, 2 menus, 3 goods, 1 missing choice"
    again = read_budgets(choices.to_frame())
    for name in ("prices", "income", "bundles", "probabilities", "tokens"):
        np.testing.assert_array_equal(getattr(again, name), getattr(choices, name))


def test_two_per_cent_off_the_line_is_on_it():
    assert read(x1=[4.2, 2.9, 10]).bundles[0, 0] == 4.2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x1": [4, 3.2, 10]}, r"off its budget line .*row 2, subject a.*104\.0%"),
        ({"income": [None] * 3}, "With no column income"),
        ({"price2": [2, 1, 0]}, r"price2 holds 0 .*row 3, subject b.*positive"),
        ({"prob1": [0.5, 1, 0.5]}, r"prob1 holds 1 .*row 2"),
        ({"prob1": [0.5, None, 0.5]}, r"prob1 has no number .*row 2"),
        ({"prob2": [0.5, 0.5, 0.5]}, r"do not sum to 1 .*row 2"),
        ({"x1": [12, 3, 10], "x2": [-1, 4, 0]}, r"x2 holds -1 .*row 1.*negative"),
        ({"x2": [3, None, 0]}, r"x2 is empty .*row 2"),
        ({"tokens": [10, 2.5, 10]}, r"tokens holds 2\.5 .*row 2"),
        ({"x2": [None] * 3}, "no column x2"),
    ],
)
def test_bad_input_is_refused_with_its_row(changes, message):
    with pytest.raises(DataError, match=message):
        read(**changes)
