import numpy as np
import pandas as pd
import pytest

from choicescope.replication.ids import Ids, fresh_ids, identifying

N = np.arange(60)


def found(subjects, rows=1, **columns):
    subjects = tuple(map(str, subjects))
    given = [(key, pd.Series(x), np.repeat(N, rows)) for key, x in columns.items()]
    return set(identifying(subjects, given, Ids(subjects)))


def test_ordinary_covariates_stay_though_their_values_are_also_ids():
    random = np.random.default_rng(1)
    assert not found(
        N + 1,
        age=random.integers(18, 60, 60),
        female=N % 2,
        income=random.integers(10_000, 90_000, 60),
        score=random.normal(size=60),
        region=random.choice(["North", "South 2"], 60),
    )
    assert not found(N + 1, rows=60, round=np.tile(N + 1, 60))


def test_copies_partners_and_names_go():
    columns = {
        "copy": N + 1.0,
        "code": [f"P-{at + 1:03}" for at in N],
        "partner": (N ^ 1) + 1,
        "name": [f"{chr(97 + at % 26)}{chr(97 + at // 26)}" for at in N],
    }
    assert found(N + 1, **columns) == set(columns)
    assert found(N + 1, rows=2, rival=(np.repeat(N, 2) + np.tile([1, 2], 60)) % 60 + 1)
    assert found(N + 70_001, leader=N // 10 * 10 + 70_001)


@pytest.mark.parametrize(("size", "gone"), [(10, "seat"), (3, "session")])
def test_an_id_cannot_be_put_together_from_its_parts(size, gone):
    session, seat = N // size + 101, N % size + 1
    ids = [f"{x}-{y}" for x, y in zip(session, seat, strict=True)]
    assert found(ids, session=session, seat=seat) == {gone}


def test_ids_are_found_in_text_however_they_are_written():
    ids = Ids(["P017", "7", "张三"])
    assert all(map(ids.are_in, ["without p-17", "P_017.csv", "排除张三"]))
    assert not ids.are_in("P170, or subject 7")
    assert ids.may_be_in("subject 7")


def test_a_new_id_is_never_an_old_one():
    assert fresh_ids(10, Ids(["1"]))[::9] == ["S01", "S10"]
    assert fresh_ids(2, Ids(["s2"])) == ["NS1", "NS2"]
