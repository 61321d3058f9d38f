"""Columns of varied decimals are parsed whole. Nothing about them may read differently for it."""

import numpy as np
import pytest

from choicescope.errors import DataError
from choicescope.importing import splitting
from choicescope.importing.columns import Parsed
from choicescope.importing.formats import Pasted, Reading
from choicescope.importing.tables import read_table

ROWS = 601
X = np.random.default_rng(1).uniform(0, 100, ROWS).tolist()
# In the first rows, at the start of a chunk, within one, and alone in the last.
PLACES = [5, 199, 398, 450, 598]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(splitting, "CHUNK", 1)
    monkeypatch.setattr(splitting, "BLOCK", 2000)


def read(changes=None, mark=".", title="", rows=ROWS, decimal=""):
    lines = [f"{at // 10};{x!r};L".replace(".", mark) for at, x in enumerate(X[:rows])]
    for at, line in (changes or {}).items():
        lines[at] = line
    text = title + "subject;x;a long heading\n" + "\n".join(lines)
    return read_table(Pasted(text), reading=Reading(decimal=decimal))


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("title", ["", "Session one\n\n"])
def test_floats_read_back_exactly_with_no_text_made(mark, title):
    table = read(mark=mark, title=title)
    assert table.numbers("x").tolist() == X
    assert "Columns not used" in table.common_fields([])["notes"][-1]
    assert table["x"].text(500) == repr(X[500]).replace(".", mark)
    assert isinstance(table["x"].body, Parsed) and "spelled" not in vars(table["x"].body)


@pytest.mark.parametrize("at", PLACES)
@pytest.mark.parametrize(
    ("cell", "number"),
    [("007", 7), ("1.500", 1.5), ("1.10", 1.1), ("12%", 0.12), ("2,5", 2.5), ("1 000", 1000)]
    + [(text, np.nan) for text in ("", "NA", "Na", ".a")],
)
def test_an_unusual_cell_keeps_its_text_and_its_number(at, cell, number):
    table = read({at: f"1;{cell};L"}, rows=599)
    numbers = table.numbers("x", optional=True)
    np.testing.assert_array_equal(numbers, [*X[:at], number, *X[at + 1 : 599]])
    assert table["x"].text(at) == table["x"].rows()[at] == cell
    assert table["x"].values[table["x"].codes].tolist() == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize("at", PLACES)
@pytest.mark.parametrize("cell", ["x", "TRUE", "inf", "1e999", "5 kr"])
def test_a_word_among_numbers_is_refused_with_its_row(at, cell):
    with pytest.raises(DataError, match=f"holds '{cell}', which is not a number.*row {at + 2},"):
        read({at: f"1;{cell};L"}, rows=599).numbers("x", optional=True)


@pytest.mark.parametrize("at", PLACES)
@pytest.mark.parametrize(("line", "cells"), [("1", 1), ("1;2.5", 2), ("1;2.5;L;4;5", 5)])
def test_a_ragged_row_is_refused_wherever_it_lies(at, line, cells):
    with pytest.raises(DataError, match=f"row {at + 2}, which has {cells}"):
        read({at: line})


@pytest.mark.parametrize("at", PLACES)
def test_long_texts_empty_rows_and_line_breaks_further_down(at):
    ids = {at: "12345678a;1.5;L", at + 1: "12345678b;1.5;Ærøskøbing"}
    table = read(ids)
    assert [table["subject"].text(row) for row in ids] == ["12345678a", "12345678b"]
    assert table["a long heading"].text(at + 1) == "Ærøskøbing"
    table = read({at: "", at + 1: ";;"})
    assert table.numbers("x").tolist() == X[:at] + X[at + 2 :]
    assert len(read({at: ";NA;"})) == ROWS
    for table in read({at: f'1;{X[at]!r};"a\nb"'}), read(title='"Session\none"\n'):
        assert table.numbers("x").tolist() == X
        assert table["x"].text(600) == repr(X[600])


def test_a_stated_decimal_mark_outranks_the_columns_own():
    assert read({400: "1;1.500;L"}, decimal=",").numbers("x")[400] == 1500
