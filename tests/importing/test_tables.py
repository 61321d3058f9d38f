import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choicescope.errors import DataError
from choicescope.importing import grids, tables
from choicescope.importing.tables import read_table

CLEAN = "subject,prize,chance,town\n007,1500,0.125,Århus\n7,-2.5,0.5,Køge\nNA,3,1,São Paulo\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path)

    return read


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces between cells": CLEAN.replace(",", "  ").replace("São Paulo", '"São Paulo"'),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": CLEAN.replace("0.125", '"0,125"').replace("-2.5", '"-2,5"'),
    "thousands points": EUROPEAN.replace("1500", "1.500"),
    "thousands commas": CLEAN.replace("1500", '"1,500"'),
    "thousands spaces": EUROPEAN.replace("1500", "1\u202f500,00"),
    "per cent": CLEAN.replace("0.125", "12.5%"),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": "Session 1, lab A, by subject, all rounds, final, checked\n\n" + CLEAN,
    "padded title": "Subject;;;\n;;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n  \n"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces round quotes": CLEAN.replace("Køge", ' "Køge" '),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "letter case": CLEAN.replace("subject,prize", "SUBJECT,Prize"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_files_as_people_save_them(read, content):
    table = read(content)
    fields = table.common_fields(["prize", "chance"])
    assert table.numbers("prize").tolist() == [1500, -2.5, 3]
    assert table.numbers("chance").tolist() == [0.125, 0.5, 1]
    assert fields["subjects"] == ("007", "7", "NA")
    assert fields["covariates"].to_dict("list") == {"town": ["Århus", "Køge", "São Paulo"]}


@pytest.mark.parametrize("town", ["北京", "القاهرة", "€±§¶", "Ã©", "é€", "€µ"])
def test_utf8_is_never_taken_for_another_encoding(read, town):
    assert read(f"subject,x,town\n1,2,{town}\n")["town"].texts == (town,)


@pytest.mark.parametrize(
    "content",
    [
        "subject;x;y\n1;1,500;1\n",
        "subject;x;y\n1;1.500;1\n",
        'subject,x,y\n1,"1,500",1\n',
        "subject;x;y\n1.1;1,500;1\n",
        "subject;x;y;z\n1;1,500;0.5;0,5\n",
    ],
)
def test_decimals_or_thousands_is_not_guessed(read, content):
    with pytest.raises(DataError, match=r"Column x .* row 2.* 1500 for thousands, or 1.5000 for"):
        read(content).numbers("x")


def test_three_decimals_between_commas_are_decimals(read):
    assert read("subject,x,y\n1,1.125,1\n").numbers("x").tolist() == [1.125]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_read_back_exactly(values):
    frame = pd.DataFrame({"typed": values, "text": list(map(repr, values))})
    table = read_table(frame)
    assert table.numbers("typed").tolist() == table.numbers("text").tolist() == values


@pytest.mark.parametrize("text", ["ten", "$5", "inf", "1e999", "1_0", "1.2.3", "-", "%", "5%%"])
def test_a_bad_number_is_placed(read, text):
    with pytest.raises(DataError) as caught:
        read(f"Title\nsubject,x,y\n1,2,3\n\n9,{text},3\n").numbers("X")
    assert f"Column X holds {text!r}" in str(caught.value)
    assert "1 row (first: row 5, subject 9)" in str(caught.value)


def test_missing_numbers(read):
    table = read("subject,x,y\n1,,0\n1,NA,0\n1,.,0\n1,2,0\n")
    np.testing.assert_equal(table.numbers("x", optional=True), [np.nan, np.nan, np.nan, 2])
    with pytest.raises(DataError, match="no number in 3 rows"):
        table.numbers("x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"\xef\xbb\xbf \n\n", "is empty"),
        ("subject,x,y\n", "no rows of data"),
        ("1,1,2,L\n4,5,6,R\n", "no header"),
        ("1,2,3\nsubject,x,y\n4,5,6\n", "Row 1 .* looks like data"),
        ("subject,x,X\n1,2,3\n", "more than one column named x"),
        ("subject,x,y\n1,2,3\n1,2,3\n1,2", "row 4, which has 2.* cut off"),
        ("subject,x,y\n1,2,3\n1,2,5,3\n1,2,3\n", "row 3, which has 4"),
        ("subject,x,y\n1,2,5,3\n", "4 cells, but its header has 3"),
        ('subject,x,y\n1,2,"a\n1,2,b\n', "Row 2 .* quotation mark"),
        ('subject,x,y\n1,2,"a\n1,2,"b\n1,2,c\n', "Row 2 .* quotation mark"),
        ("subject,x,y\n" + "1,2,3\n" * 300 + "1,2,3,4,5\n", "row 302, which has 5"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "save it as CSV"),
        (bytes(range(256)), "Save the table as CSV"),
    ],
)
def test_broken_files(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(DataError, match="There is no file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(grids, limit, 2)
    with pytest.raises(DataError, match="which is the limit"):
        read(CLEAN)


def test_covariates_and_notes(read):
    fields = read(
        "A title\n"
        ",subject,Age,site,sex,seconds,blank\n"
        "1,s10,30,007,f,1.5,\n"
        "2,s2,NA,7,,2,\n"
        "3,s10,30.0,007,,2.5,\n"
    ).common_fields([])
    expected = pd.DataFrame({"age": [np.nan, 30], "site": ["7", "007"], "sex": [np.nan, "f"]})
    pd.testing.assert_frame_equal(fields["covariates"], expected)
    assert fields["subjects"] == ("s2", "s10")
    assert fields["subject"].tolist() == [1, 0, 1]
    assert fields["row_number"].tolist() == [3, 4, 5]
    title, unnamed, unused = fields["notes"]
    assert "1 row above" in title and "number 1" in unnamed and "seconds and blank" in unused


def test_a_row_without_a_subject(read):
    with pytest.raises(DataError, match=r"subject is empty in 1 row \(first: row 3\)"):
        read("subject,x,y\n1,2,3\n,2,3\n").common_fields([])


def test_data_frames_of_any_type():
    frame = pd.DataFrame(
        {
            "Subject": [10.0, np.nan, 2.0],
            "x": np.array([0.1, np.nan, 1.125], dtype=np.float32),
            "y": pd.array([1, None, None], dtype="Int64"),
            "z": pd.Categorical(["a", None, "b"]),
        }
    )
    table = read_table(frame.set_index("Subject"))
    fields = table.common_fields(["x", "y"])
    assert fields["subjects"] == ("2", "10")
    assert fields["row_number"].tolist() == [1, 3]
    assert fields["covariates"]["z"].tolist() == ["b", "a"]
    assert table.numbers("x").tolist() == [0.1, 1.125]
    np.testing.assert_equal(table.numbers("y", optional=True), [1, np.nan])


def test_numbers_among_text_keep_their_value():
    frame = pd.DataFrame({"x": pd.Series([1.125, "0,5", "1.500"], dtype=object)})
    assert read_table(frame).numbers("x").tolist() == [1.125, 0.5, 1500]


def test_natural_order():
    ids = ["0", "2", "007", "7", "10", "100", "a2", "A10", "b"]
    assert sorted(ids[4:] + ids[3::-1], key=tables.natural_order) == ids
