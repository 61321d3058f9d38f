import itertools

import numpy as np
import pytest

from choicescope import Exclusion, check_data, exclude, read_data
from choicescope.data.checks import run_checks
from choicescope.errors import DataError
from raw_samples import PAIR, frame


def price_lists(**answers):
    """Four rows, shuffled, of which the last has a dominant right lottery."""
    rows = [
        (who, k + 1, "a", 2, p, 1, 1 - p, 4, p, 0, 1 - p, choices[k].strip(), 20 + 10 * at)
        for at, (who, choices) in enumerate(answers.items())
        for k, p in ((2, 0.75), (0, 0.25), (3, 1), (1, 0.5))
    ]
    return frame(f"subject problem list {PAIR} choice age", *rows)


@pytest.fixture
def data():
    rows = price_lists(ann="LIRR", bo="LLLL", cy="LRLR", di="L RR")
    return read_data(rows.iloc[[*range(16), 0]])


def test_counts_by_subject_and_menu(data):
    page = check_data(data)
    assert page.table("subjects").to_dict("list") == {
        "subject": ["ann", "bo", "cy", "di"],
        "choices": [5, 4, 4, 3],
        "missing choices": [0, 0, 0, 1],
        "duplicate rows": [1, 0, 0, 0],
        "dominated choices": [0, 1, 0, 0],
        "always one side": [False, True, False, False],
        "multiple switching": [0, 0, 1, 0],
    }
    menus = page.table("menus")[["problem", "choices", "dominated choices"]].to_numpy().tolist()
    assert menus == [["3", 5, 0], ["1", 4, 0], ["4", 4, 1], ["2", 3, 0]]
    assert not any("reversed" in finding.text for finding in page.findings)


def test_reversed_coding():
    finding = check_data(read_data(price_lists(a="RRLL", b="RLLL", c="RRRR"))).findings[1]
    assert finding.doubt and "reversed: of the 3 choices where dominance applies, 2" in finding.text


def test_dominance_against_its_definition():
    lotteries = [
        (a, p, b, 1 - p) for a, b in itertools.product((-1, 0, 2), repeat=2) for p in (0, 0.3, 0.7)
    ]
    pairs = list(itertools.product(lotteries, repeat=2))
    data = read_data(frame(f"subject {PAIR} choice", *[(1, *x, *y, "L") for x, y in pairs]))

    def tail(x):
        return np.array([(x[0] >= t) * x[1] + (x[2] >= t) * x[3] for t in (-1, 0, 2)])

    leads = np.array([tail(right) - tail(left) for left, right in pairs]).round(9)
    expected = (leads >= 0).all(axis=1) & (leads > 0).any(axis=1)
    assert run_checks(data).against.tolist() == expected.tolist() and expected.sum() > 100


def test_budgets():
    rows = [
        (1, 1, 2, 0.5, 2, 4),  # more of the dearer state
        (1, 1, 2, 0.5, 3.33, 3.335),  # equal but for rounding
        (1, 1, 2, 0.2, 2, 4),  # the dearer state is likelier
        (2, 1, 2, 0.5, 10, 0),
        (2, 1, 1, 0.2, 10, 0),  # all on the less likely state, at the same price
    ]
    data = read_data(frame("subject price1 price2 prob1 x1 x2", *rows).assign(income=10))
    assert run_checks(data).against.tolist() == [True, False, False, False, True]
    assert check_data(data).table("subjects")["always one side"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("rule", "subjects", "rows"),
    [
        (Exclusion("subject", "is", ("ann", "cy")), "bo di", 8),
        (Exclusion("Age", "is at least", 40), "ann bo", 9),
        (Exclusion("age", "is not", "30.0"), "bo", 4),
        (Exclusion("dominated choices", "is above", 0), "ann cy di", 13),
        (Exclusion("always one side", "is", "yes"), "ann cy di", 13),
        (Exclusion("multiple switching", "is at least", 1), "ann bo di", 13),
        (Exclusion("duplicate row", "is", "yes"), "ann bo cy di", 16),
        (Exclusion("problem", "is", 3), "ann bo cy di", 12),
    ],
)
def test_an_exclusion_equals_deleting_the_rows(data, rule, subjects, rows):
    kept = exclude(data, [rule])
    assert kept.subjects == tuple(subjects.split()) and len(kept.subject) == rows
    whole = data.to_frame()
    assert kept.to_frame().equals(whole.iloc[kept.row_number - 1].reset_index(drop=True))


def test_exclusions_are_counted(data):
    rules = [Exclusion("age", "is above", 35, "Older"), Exclusion("subject", "is", "di", "Left")]
    assert exclude(data, rules).notes == (
        "Excluded by the rule Older (age is above 35): 2 of 4 subjects, 8 of 17 rows.",
        "Excluded by the rule Left (subject is di): 1 of 4 subjects, 4 of 17 rows.",
        "Excluded in all: 2 of 4 subjects, 8 of 17 rows.",
    )


def test_a_rule_never_misses_in_silence(data):
    assert exclude(data, [Exclusion("always one side", "is", "TRUE")]).subjects == (
        "ann",
        "cy",
        "di",
    )
    kept = exclude(data, [Exclusion.from_text("subject is Bo; cy, di")])
    assert kept.subjects == ("ann", "cy", "di")
    assert kept.notes[0].endswith("No subject has the id 'cy, di'.")


def test_ids_that_look_alike_stay_apart():
    data = read_data(price_lists(**dict.fromkeys(["007", "7", "7.0", "a", "A"], "LLRR")))
    assert exclude(data, [Exclusion("subject", "is", ("7", "a"))]).subjects == ("007", "7.0", "A")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Exclusion("age", "is above", 0), "leave nothing"),
        (Exclusion("height", "is empty"), "does not have"),
        (Exclusion("list", "is above", 1), "needs numbers"),
        (Exclusion("dominated choices", "is", "yes"), "is a number"),
        (Exclusion("age", "is", "20, 30"), "semicolon"),
        (Exclusion("always one side", "is", "left"), "yes or no"),
    ],
)
def test_rules_that_cannot_apply(data, rule, message):
    with pytest.raises(DataError, match=message):
        exclude(data, [rule])


def test_lines_and_discrete_menus():
    line = read_data(frame("subject low high choice", (1, 0, 5, 2), (1, 0, 5, 2), (2, 0, 9, None)))
    assert check_data(line).table("menus").to_numpy().tolist() == [[2, 0, 0, 5], [0, 1, 0, 9]]
    assert len(exclude(line, [Exclusion("duplicate row", "is", "yes")]).choice) == 2
    rows = [(who, "m", x, int(x == who), x) for who in (1, 2) for x in (1, 2, 3)]
    discrete = read_data(frame("subject menu alternative chosen rank", *rows))
    assert check_data(discrete).table("menus").to_numpy().tolist() == [[2, 0, "m", 3]]
    kept = exclude(discrete, [Exclusion("subject", "is", 1)])
    assert kept.to_frame()["chosen"].tolist() == [0, 1, 0]


def test_rows_are_excluded_by_a_column_that_varies_within_a_subject():
    rows = price_lists(a="LLRR", b="LRRR")
    data = read_data(rows.assign(practice=[1] + [0] * 7))
    kept = exclude(data, [Exclusion("practice", "is", 1)])
    assert kept.to_frame()["choice"].tolist() == rows["choice"].tolist()[1:]


@pytest.mark.parametrize(
    ("lists", "told"),
    [
        ("ab", "Every price list has one row"),
        ("aa", "Switching more than once in a price list: nobody"),
    ],
)
def test_lists_of_one_row_are_not_said_to_be_free_of_switching(lists, told):
    rows = [(1, name, sure, 1, 5, 1, "R") for sure, name in enumerate(lists)]
    data = read_data(frame("subject list La1 Lp1 Ra1 Rp1 choice", *rows))
    assert check_data(data).findings[-1].text.startswith(told)
