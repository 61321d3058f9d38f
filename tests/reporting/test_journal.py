from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choicescope.reporting.journal import Cell, set_table, starred
from choicescope.results import Column, Table
from reporting.table_samples import models, texts


def cell(estimate, error=np.nan, p=np.nan):
    frame = pd.DataFrame({"b": [estimate], "se": [error], "p": [p]}, dtype=float)
    table = Table("t", "T", frame, {"b": Column("B", error="se", p_value="p")})
    return set_table(table).rows[0][0]


def test_errors_go_beneath_and_p_values_become_stars():
    printed = set_table(models())
    assert printed.headings == ("", "Model 1", "Model 2")
    assert printed.numeric == printed.estimates == (False, True, True)
    assert [row[2] for row in printed.rows] == [
        Cell("0.457", "***", "(0.030)"),
        Cell("−0.012", "", "(0.040)"),
        Cell("12.35", "*", "(6.90)"),
        Cell("7,928"),
        Cell("−4,512.3"),
    ]
    key = "Standard errors in parentheses. * p < 0.1, ** p < 0.05, *** p < 0.01."
    assert printed.notes == ("Clustered.", key)


def test_a_star_needs_a_p_value_below_its_level():
    stars = [cell(1, 1, p).stars for p in (0.1, 0.0999, 0.05, 0.0499, 0.01, 0.0099, np.nan)]
    assert stars == ["", "*", "*", "**", "**", "***", ""]


@pytest.mark.parametrize(
    ("estimate", "error", "text", "beneath"),
    [
        (0.5, 0.00123, "0.5000", "(0.0012)"),
        (-1e-5, 0.5, "0.000", "(0.500)"),
        (2e-7, 1e-7, "2.00e-07", "(1.00e-07)"),
        (0.5, 1e-12, "0.500", "(1.0e-12)"),
        (2e-4, 1e-12, "0.000200", "(1.0e-12)"),
        (2e-4, 1e-9, "0.0002000000", "(0.0000000010)"),
        (1.23456e-5, 3e-9, "1.23456e-05", "(3.00e-09)"),
        (0.62, 1500, "0.62", "(1,500)"),
        (0.5, np.inf, "0.500", "(∞)"),
        (-np.inf, np.nan, "−∞", ""),
        (np.nan, 1, "", ""),
    ],
)
def test_awkward_estimates(estimate, error, text, beneath):
    assert cell(estimate, error) == Cell(text, "", beneath)


@given(st.floats(-1e12, 1e12), st.floats(1e-3, 1e12))
def test_what_is_printed_is_the_estimate_to_a_twentieth_of_its_error(estimate, error):
    printed = cell(estimate, error)
    b, se = (float(x.strip("()").replace(",", "").replace("−", "-")) for x in printed[::2])
    assert abs(b - estimate) <= max(error / 20, abs(estimate) / 190)
    assert se == pytest.approx(error, rel=0.051)


@given(st.floats(-20, 20), st.floats(-20, 0))
def test_an_estimate_above_its_error_keeps_two_digits_at_any_size(power, smaller):
    estimate, error = -(10**power), 10 ** (power + smaller)
    printed = cell(estimate, error)
    b, se = (float(x.strip("()").replace(",", "").replace("−", "-")) for x in printed[::2])
    assert (b / estimate, se / error) == pytest.approx((1, 1), rel=0.051)


def test_without_stars_p_values_keep_their_columns():
    printed = set_table(starred(models(1), False))
    assert printed.rows[2][1:] == (Cell("12.35", "", "(6.90)"), Cell("0.074"))
    assert printed.notes == ("Clustered.", "Standard errors in parentheses.")


def test_users_own_numbers_read_as_typed():
    printed = set_table(Table("t", "T", pd.DataFrame({"x": [123456789012.0, -0.0, -0.1]})))
    assert [row[0].text for row in printed.rows] == ["123456789012", "0", "−0.1"]


def test_a_part_of_a_table_folds_only_what_it_has():
    table = models()
    printed = set_table(replace(table, frame=table.frame[["se_1", "estimate_2", "se_2"]]))
    assert printed.headings == ("se_1", "Model 2")
    assert printed.notes[-1] == "Standard errors in parentheses."


def test_control_characters_are_spelt_out():
    printed = set_table(texts(["a\x07\0b\r\nc", "-1"], title="\x1b"))
    assert [row[0].text for row in printed.rows] == ["a\\x07\\x00b\nc", "-1"]
    assert printed.title == r"\x1b"
