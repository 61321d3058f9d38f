"""The short random walk, with the toy analysis. tests/benchmarks/window_walk.py is the long one."""

from desktop.walk import Walk


def test_nothing_that_a_user_does_breaks_the_window_or_stays_in_memory(empty, tmp_path):
    empty.close()
    with Walk(1, tmp_path, writing=0.02) as walk:
        walk.go(150)
        before = walk.clear()
        walk.go(150)
        after = walk.clear()
        walk.may_close = True
        walk.go(60)
    assert walk.done["during a job"] > 20 and walk.done["fresh runs"], walk.done
    assert after["widgets"] <= before["widgets"]
