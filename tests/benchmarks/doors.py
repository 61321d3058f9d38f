"""Run one case through the library or the window, and print what it took as JSON.

python doors.py library|window COMMAND FILE SETTINGS
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import choicescope as cs
from choicescope.analyses.catalogue import CATALOGUE
from choicescope.selftest.cases import smaller_counts


def library(command, path, changes):
    """The call alone, as in a notebook that has its libraries and kernels loaded."""
    analysis = CATALOGUE[command].load()
    data, settings = cs.read_data(path) if path else None, analysis.settings(**changes)
    few = data and data.only(data.subject < 40)
    analysis.start(few, smaller_counts(settings), cs.Job())
    started = time.perf_counter()
    analysis.start(data, settings, cs.Job())
    return {"seconds": time.perf_counter() - started}


def window(command, path, changes):
    """From Run until the final result is drawn, and the longest stall on the way."""
    from PySide6.QtWidgets import QApplication
    from window import Clock

    from choicescope_desktop.app import launch

    shown = launch(QApplication([]))
    shown.resize(1366, 768)
    controller, clock = shown.controller, Clock()
    clock.until(lambda: "pyqtgraph" in sys.modules and not controller.tasks.busy)
    source = controller.project.add_data(path) if path else None
    settings = CATALOGUE[command].load().settings(**changes)
    item = controller.project.add_analysis(command, source, settings)
    controller.restructure(item)
    clock.restart()
    controller.run(shown.live)
    page = shown.pages[item]
    seconds = clock.until(lambda: not controller.tasks.busy and page.tabs.currentWidget().settled)
    assert item.up_to_date
    controller.close()
    controller.tasks.join()
    return {"seconds": seconds, "stall": clock.stall}


if __name__ == "__main__":
    door, command, file, changes = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home:
        os.environ["CHOICESCOPE_HOME"] = home
        print(json.dumps(globals()[door](command, file and Path(file), json.loads(changes))))
