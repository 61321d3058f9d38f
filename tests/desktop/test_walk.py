"""The short random walk, with the toy analysis. tests/benchmarks/window_walk.py is the long one."""

from desktop.walk import Walk
from desktop.walk.user import pump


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


def test_nothing_that_a_user_does_breaks_the_wizard(empty, tmp_path):
    empty.close()
    with Walk(1, tmp_path, writing=0) as walk:
        importer, pick = walk.window.files.importer, walk.random.choice
        files = [
            tmp_path / "given" / f"{name}.csv" for name in ("raw", "tidy", "faulty", "missing")
        ]
        for _ in range(260):
            if not importer.wizards:
                given = walk.random.sample(files, pick([0, 1, 1, 2]))
                importer._wizard(given, faulty=walk.random.random() < 0.4)
            walk.answer(importer.wizards[-1])
            pump(pick([0, 0, 10, 90]))
        assert not walk.faults
