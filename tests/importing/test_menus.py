"""The tidy layouts of choices on a line and from discrete menus."""

import numpy as np
import pandas as pd
import pytest

from choicescope import Exclusion, Project, check_data, exclude, open_project, read_data
from choicescope.errors import DataError

LINE = "Subject;Low;High;Choice;age\n1;0;10;2,5;30\n1;0;5;5;30\n2;0;10;;41\n"
RANKED = """subject,menu,alternative,chosen,rank
1,A,z,0,3
2,A,z,,3
1,A,x,1,1
1,B,z,1,2
1,A,y,0,2
1,B,x,0,1
2,A,x,,1
2,A,y,,2
"""
CUTS = "subject,menu,alternative,chosen,threshold\n1,A,y,yes,0.5\n1,A,x,,\n"
GAMBLES = "subject,menu,alternative,chosen,a1,p1,a2,p2\n1,A,2,1,6,0.5,3,0.5\n1,A,1,0,4,1,,\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "data.csv").write_text(text)
        return read_data(tmp_path / "data.csv")

    return read


def test_a_line(read):
    data = read(LINE)
    assert data.summary() == "2 subjects, 2 choices, 2 menus, 1 missing choice"
    assert data.choice[:2].tolist() == [2.5, 5] and data.covariates["age"].tolist() == [30, 41]


def test_rows_in_any_order_become_choices_from_ordered_menus(read):
    data = read(RANKED)
    assert data.offered.tolist() == [[0, 1, 2], [0, 1, 2], [0, 2, -1]]
    assert data.chosen.tolist() == [0, -1, 1]
    assert check_data(data).table("subjects")["choices"].tolist() == [2, 0]
    assert exclude(data, [Exclusion("menu", "is", ("A",))]).chosen.tolist() == [1]


def test_thresholds_and_lotteries_are_kept(read):
    np.testing.assert_array_equal(read(CUTS).thresholds, [[np.nan, 0.5]])
    data = read(GAMBLES)
    assert data.prizes.tolist() == [[[4, 0], [6, 3]]] and data.chosen.tolist() == [1]
    assert data.probabilities.tolist() == [[[1, 0], [0.5, 0.5]]]


@pytest.mark.parametrize("text", [LINE, RANKED, CUTS, GAMBLES])
def test_data_read_back_from_their_frame_and_from_a_project(read, text, tmp_path):
    data, project = read(text), Project()
    project.add_data(data)
    project.save(tmp_path / "p.choicescope")
    for again in (
        read_data(data.to_frame()),
        open_project(tmp_path / "p.choicescope").data_sets[0].data,
    ):
        pd.testing.assert_frame_equal(again.to_frame(), data.to_frame())


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (LINE, "5;5", "5;6", "'6' is not in its menu, from 0 to 5, in 1 row .first: row 3"),
        (LINE, "0;5;5", "5;5;5", "not above low"),
        (RANKED, "x,1,1", "x,0,1", "not in its menu.*row 2, subject 1"),
        (RANKED, "y,0,2", "y,1,2", "More than one"),
        (RANKED, "y,0,2", "y,2,2", "Write 1 for"),
        (RANKED, "y,0,2", "x,0,2", "in its menu twice.*trial"),
        (RANKED, "1,B,x,0,1\n", "", "alone in its menu"),
        (RANKED, "y,0,2", "y,0,3", "contradicts itself.*same rank"),
        (RANKED, "B,x,0,1", "B,x,0,5", "contradicts itself.*y < z < x < y"),
        (RANKED, "rank", "place", "how its alternatives are ordered"),
        (CUTS, "x,,", "x,,0.5", "same threshold"),
        (GAMBLES, "3,0.5", "3,0.3", "sum to 0.8"),
    ],
)
def test_faults_are_named(read, text, old, new, message):
    with pytest.raises(DataError, match=message):
        read(text.replace(old, new))
