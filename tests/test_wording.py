import pytest

from choicescope.wording import listed, number


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (58.56, "58.6"),
        (0.99996, "1.00"),
        (12345.6, "12,346"),
        (-0.00123, "-0.00123"),
        (1e-7, "1.00e-07"),
    ],
)
def test_numbers_keep_three_digits(value, text):
    assert number(value) == text


def test_long_lists_are_cut_and_counted():
    found = [listed("abcde"[:n], most=3) for n in (1, 2, 4, 5)]
    assert found == ["a", "a and b", "a, b, c and d", "a, b, c and 2 more"]
