import subprocess
import sys

import pytest

from choicescope.analyses.catalogue import CATALOGUE
from choicescope.project import Inputs, Project
from choicescope_desktop.live import Live
from desktop import toy


@pytest.fixture
def live(monkeypatch):
    monkeypatch.setitem(CATALOGUE, "toy", toy.ENTRY)
    project = Project()
    return Live(project.add_analysis("toy", project.add_data(toy.choices())))


def deliver(live, run, result, complete=True):
    live.receive(run, run.order.outcome(result), complete)


def test_a_late_result_is_never_current_for_other_settings(live):
    run, before = live.begin(), live.item.inputs
    live.item.inputs = Inputs(toy.ToySettings(scale=2))
    deliver(live, run, "late")
    assert live.state == "out of date" and not live.current
    live.item.inputs = before
    assert live.current


def test_a_late_result_never_displaces_a_current_one(live):
    deliver(live, live.begin(), "first")
    before, live.item.inputs = live.item.inputs, Inputs(toy.ToySettings(scale=2))
    run, live.item.inputs = live.begin(), before
    deliver(live, run, "late")
    assert live.current and live.outcome.result == "first"


def test_a_replaced_run_is_cancelled_and_ignored(live):
    first, second = live.begin(), live.begin()
    deliver(live, first, "first")
    live.fail(first, "Cancelled.")
    assert (live.run, live.outcome, live.problem) == (second, None, "")
    with pytest.raises(Exception, match="Cancelled"):
        first.job.check()


def test_cancelling_a_repeat_keeps_the_finished_result(live):
    deliver(live, live.begin(), "finished")
    deliver(live, live.begin(), "early", complete=False)
    live.cancel()
    assert live.outcome.result == "finished"


def test_a_setting_that_does_not_apply_cannot_block_a_run(live):
    live.typed |= {"levels": "many", "seed": "7"}
    assert "Levels" in live.settings_problem()
    live.typed["ending"] = "refusal"
    assert not live.settings_problem()
    assert live.inputs() == Inputs(toy.ToySettings(ending="refusal"), 7)


def test_a_setting_that_is_not_typed_in_keeps_every_digit(live):
    live.item.inputs = Inputs(toy.ToySettings(scale=0.1 + 0.2), seed=-5)
    live.typed["nodes"] = "20"
    assert live.inputs() == live.item.inputs


@pytest.mark.parametrize(
    ("module", "absent"),
    [("live", "PySide6"), ("app", "pandas pyqtgraph numba scipy matplotlib")],
)
def test_imports_stay_light(module, absent):
    code = f"import sys, choicescope_desktop.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(absent.split()) & set(loaded)
