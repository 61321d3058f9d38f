import pandas as pd
import pytest

from choicescope import open_table
from choicescope.importing.guesses import guess_column

NAMES = ["StartDate", "ResponseId", "Q1_1", "Q1_2", "Q2"]
QUESTIONS = ["Start Date", "Response ID", "Pick one - 1", "Pick one,\nagain", "Your age?"]
IDS = [f'{{"ImportId":"{name}"}}' for name in NAMES]
ANSWERS = [["2026-01-02", "R_a", "1", "2", "31"], ["2026-01-03", "R_b", "2", "2", "40.5"]]


@pytest.mark.parametrize(
    ("name", "under", "options"),
    [
        ("survey.csv", [QUESTIONS, IDS], {}),
        ("survey.tsv", [QUESTIONS, IDS], {"sep": "\t", "encoding": "utf-16"}),
        ("survey.xlsx", [QUESTIONS], {}),
        ("cleaned.csv", [], {}),
    ],
)
def test_the_further_header_rows_are_no_respondents(tmp_path, name, under, options):
    frame = pd.DataFrame([*under, *ANSWERS], columns=NAMES)
    write = frame.to_excel if name.endswith("xlsx") else frame.to_csv
    write(tmp_path / name, index=False, **options)
    table = open_table(tmp_path / name).table
    assert table.names == NAMES and table.to_frame().to_numpy().tolist() == ANSWERS
    assert table.numbers("Q2").tolist() == [31, 40.5]
    assert table.row_number.tolist() == [2 + len(under), 3 + len(under)]
    assert table["Q2"].about == "Your age?" * bool(under)
    assert any("Qualtrics" in note for note in table.notes) == bool(under)
    assert guess_column(table.names, "subject") == "ResponseId"
