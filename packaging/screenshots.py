"""Make the manual's pictures from the real window, on simulated data.

python packaging/screenshots.py [FOLDER]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

import choicescope as cs
from choicescope.analyses.catalogue import CATALOGUE
from choicescope_desktop import app, theme
from choicescope_desktop.window import Window
from choicescope_desktop.wizard.answers import COLUMNS
from choicescope_desktop.wizard.dialog import ImportWizard

SIZE = 1280, 760
PATIENCE = 300  # seconds, as a clone's first run compiles


def wait(until: Callable[[], object]) -> None:
    """Until it has held twice running, so that layouts have caught up."""
    end, held = time.monotonic() + PATIENCE, 0
    while held < 2:
        if time.monotonic() > end:
            sys.exit("The window did not settle.")
        loop = QEventLoop()
        QTimer.singleShot(150, loop.quit)
        loop.exec()
        held = held + 1 if until() else 0


def save(widget: QWidget, path: Path) -> None:
    widget.grab().save(str(path))
    with Image.open(path) as image:
        framed = ImageOps.expand(image.convert("RGB"), 1, theme.LIGHT.muted)
        small = framed.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    small.save(path, optimize=True)
    print(f"{path}: {path.stat().st_size // 1000} kB")


def example(window: Window, command: str, name: str) -> Any:
    before = window.item
    window.controller.open_example(CATALOGUE[command], name)
    wait(lambda: window.item is not before and window.live and window.live.finished)
    page: Any = window.item and window.pages[window.item]
    wait(lambda: page.overview.settled)
    return page


def show_tab(page: Any, title: str) -> None:
    tab = next(tab for tab in page.views if tab.view.title == title)
    page.tabs.setCurrentWidget(tab)
    wait(lambda: tab.settled)


def wizard(window: Window, scratch: Path) -> ImportWizard:
    """On a file as an experimenter might keep it, with its codes still to be explained."""
    frame = cs.simulate_lotteries(cs.SimulationSettings(subjects=20)).table("choices")
    frame = frame.rename(columns={"subject": "id", "choice": "decision"})
    frame["decision"] = frame["decision"].map({"L": 0, "R": 1})
    frame.to_csv(path := scratch / "simulated-session.csv", index=False)
    dialog = ImportWizard(window, window.controller.tasks, [path])
    dialog.show()
    dialog.resize(*SIZE)
    wait(lambda: dialog.settled)
    dialog.go(COLUMNS)
    wait(lambda: dialog.settled)
    return dialog


def main(folder: Path, scratch: Path) -> None:
    os.environ["CHOICESCOPE_HOME"] = str(scratch)  # so that nobody's recent projects show
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    window = app.launch(application)
    theme.apply(application, theme.LIGHT)
    window.resize(*SIZE)
    wait(lambda: not window.controller.tasks.busy)
    save(window, folder / "start.png")

    page = example(window, "welfare", "welfare")
    save(window, folder / "window.png")
    page.select("subject", "12")
    show_tab(page, "Subject")
    save(window, folder / "welfare-subject.png")

    window.controller.undo()
    page = example(window, "orum", "risk")
    save(window, folder / "orum.png")
    show_tab(page, "Graph by quantile")
    save(window, folder / "orum-graph.png")

    save(wizard(window, scratch), folder / "wizard.png")
    window.controller.close()
    window.controller.tasks.join()


if __name__ == "__main__":
    images = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        main(images, Path(temporary))
