import io

import numpy as np
import pandas as pd
import pytest

from choicescope import SimulationSettings, read_data, read_lotteries, simulate_lotteries
from choicescope.errors import DataError

TIDY = """subject,problem,La1,Lp1,La2,Lp2,La3,Lp3,Ra1,Rp1,choice,age
10,01,1,0.33333,2,0.33333,-3,0.33333,2,1,left,30
2,01,5,1,,,0,0,4,1,r,41
2,02,5,0.25,0,0.75,9,0,1.125,1,Indifferent,41
2,03,5,1,0,,,0,4,1,,41
"""


def frame(**changes):
    cells = pd.read_csv(io.StringIO(TIDY), dtype=str)
    for column, value in changes.items():
        cells.loc[2, column] = value
    return cells


def test_a_worked_example():
    data = read_lotteries(frame(), name="pilot")
    assert (data.name, data.subjects, data.notes) == ("pilot", ("2", "10"), ())
    assert data.subject.tolist() == [1, 0, 0, 0]
    assert data.prizes[:, 0].tolist() == [[1, 2, -3], [5, 0, 0], [5, 0, 0], [5, 0, 0]]
    assert data.prizes[2, 1].tolist() == [1.125, 0, 0]
    np.testing.assert_allclose(data.probabilities[0], [[1 / 3] * 3, [1, 0, 0]], rtol=1e-14)
    np.testing.assert_equal(data.right, [0, 1, 0.5, np.nan])
    assert data.labels["problem"].tolist() == ["01", "01", "02", "03"]
    assert data.covariates.to_dict("list") == {"age": [41, 30]}


def test_round_trips_in_any_column_order_and_case(tmp_path):
    tidy = read_data(frame()).to_frame()
    tidy.to_csv(tmp_path / "tidy.csv", index=False)
    for source in (tidy, tmp_path / "tidy.csv", tidy.iloc[:, ::-1].rename(columns=str.upper)):
        pd.testing.assert_frame_equal(read_data(source).to_frame(), tidy, check_exact=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Lp1": "0.05"}, "Left probabilities sum to 0.8, not 1.* Check columns Lp1 to Lp3"),
        ({"Lp1": "0.25002"}, "sum to 1.00002"),
        ({"Rp1": "0.5"}, "Right probabilities sum to 0.5.* Check column Rp1"),
        ({"Lp1": "25"}, "Lp1 holds 25, which is not a probability"),
        ({"Lp1": "-0.25"}, "Lp1 holds -0.25, which is not a probability"),
        ({"Lp3": ""}, "an amount in La3 but nothing in Lp3"),
        ({"La2": ""}, "a probability in Lp2 but nothing in La2"),
        ({"Ra1": "five"}, "Ra1 holds 'five'"),
        ({"choice": "1"}, "unknown code, '1'"),
        ({"choice": "A"}, "unknown code, 'A'"),
    ],
)
def test_bad_rows_are_placed(changes, message):
    with pytest.raises(DataError, match=message) as caught:
        read_lotteries(frame(**changes))
    assert "1 row (first: row 3, subject 2)" in str(caught.value)


@pytest.mark.parametrize("column", ["subject", "La2", "Lp3", "Ra1", "choice"])
def test_a_missing_column_is_named(column):
    with pytest.raises(DataError, match=f"has no column {column}\\."):
        read_data(frame().drop(columns=column))


def test_other_tables_are_told_what_is_needed():
    with pytest.raises(DataError, match=r"subject, La1, .* Its columns are id and answer"):
        read_data(pd.DataFrame({"id": [1], "answer": [2]}), kind="lotteries")


def test_too_many_outcomes():
    with pytest.raises(DataError, match="101 outcomes"):
        read_lotteries(pd.DataFrame({f"La{slot}": [1] for slot in range(1, 102)}))


def test_real_lotteries_agree_with_pandas(shared_data):
    path = shared_data / "tidy" / "zhou-hey-lotteries.csv"
    expected = pd.read_csv(path, dtype={"subject": str, "problem": str})
    for slot in ("L.1", "L.2", "R.1", "R.2"):
        expected.loc[expected[slot.replace(".", "p")] == 0, slot.replace(".", "a")] = 0
    pd.testing.assert_frame_equal(read_data(path).to_frame(), expected, check_dtype=False)


def test_a_treatment_within_subjects_is_kept_for_each_choice():
    frame = simulate_lotteries(SimulationSettings(subjects=3)).table("choices")
    frame = frame.assign(load=["high", "low"] * 90, round=list(range(60)) * 3, clock=range(180))
    choices = read_lotteries(frame)
    assert choices.varying.to_dict("list") == frame[["load", "round"]].to_dict("list")
    assert "pooled estimation: load and round" in choices.notes[0]
    assert choices.notes[1].endswith("vary within a subject: clock.")
    part = choices.only(choices.subject == 1)
    assert read_lotteries(part.to_frame()).varying.equals(part.varying)
