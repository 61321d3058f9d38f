import subprocess
import sys

import pytest

from choicescope.jobs import Job
from choicescope_desktop.workspace import Inputs, Workspace
from desktop import toy


@pytest.fixture
def workspace():
    workspace = Workspace()
    source = workspace.add_data(toy.ANALYSIS.examples["toy"].data())
    workspace.add_analysis(toy.ENTRY, toy.ANALYSIS, source)
    return workspace


def test_a_late_result_is_never_current_for_other_settings(workspace):
    (item,) = workspace.analyses
    run = item.begin(Job(), item.inputs())
    item.typed["scale"] = "2"
    item.receive(run, "late", complete=True)
    assert item.out_of_date and not item.exportable
    item.typed["scale"] = "1.0"
    assert not item.out_of_date and item.exportable


def test_a_replaced_run_is_cancelled_and_ignored(workspace):
    (item,) = workspace.analyses
    first = item.begin(Job(), item.inputs())
    second = item.begin(Job(), item.inputs())
    item.receive(first, "first", complete=True)
    item.fail(first, "Cancelled.")
    assert (item.run, item.outcome, item.problem) == (second, None, "")
    with pytest.raises(Exception, match="Cancelled"):
        first.job.check()


def test_cancelling_a_repeat_keeps_the_finished_result(workspace):
    (item,) = workspace.analyses
    item.receive(item.begin(Job(), item.inputs()), "finished", complete=True)
    item.receive(item.begin(Job(), item.inputs()), "early", complete=False)
    item.cancel()
    assert item.outcome.result == "finished"


def test_a_setting_that_does_not_apply_cannot_block_a_run(workspace):
    (item,) = workspace.analyses
    item.typed |= {"levels": "many", "seed": "7"}
    assert "Levels" in item.settings_problem()
    item.typed["ending"] = "refusal"
    assert item.inputs() == Inputs(toy.ToySettings(ending="refusal"), 7)


def test_names_stay_apart_and_a_data_set_takes_its_analyses(workspace):
    (source,) = workspace.data_sets
    assert workspace.add_analysis(toy.ENTRY, toy.ANALYSIS, source).name == "Toy (2)"
    assert workspace.add_data(source.data).name == "Toy data (2)"
    workspace.remove(source)
    assert (len(workspace.data_sets), workspace.analyses) == (1, [])


@pytest.mark.parametrize(
    ("module", "absent"),
    [("workspace", "PySide6"), ("app", "pandas pyqtgraph numba scipy matplotlib")],
)
def test_imports_stay_light(module, absent):
    code = f"import sys, choicescope_desktop.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(absent.split()) & set(loaded)
