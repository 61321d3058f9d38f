"""How soon the window answers. Run it on a screen: python tests/benchmarks/window.py

It uses the application as it ships, and a timer that should fire every millisecond: the longest
gap between two firings is the longest stall of the event loop. The most CPU time that the UI
thread used in one gap is printed too, as other programs hardly change that. Unlike the other
benchmarks it prints times, not ratios, since its limits are those of human patience.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

STARTED = time.perf_counter()

from PySide6.QtCore import QEventLoop, Qt, QTimer  # noqa: E402
from PySide6.QtWidgets import QApplication, QFileDialog  # noqa: E402

from choicescope.analyses.catalogue import CATALOGUE  # noqa: E402
from choicescope_desktop.app import launch  # noqa: E402


class Clock:
    def __init__(self):
        self.timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()
        self.loop, self.condition = QEventLoop(), None
        self.restart()

    def restart(self):
        self.start = self.last = time.perf_counter()
        self.stall = self.most_cpu = 0.0
        self.cpu = time.thread_time()

    def tick(self):
        now, cpu = time.perf_counter(), time.thread_time()
        self.most_cpu, self.cpu = max(self.most_cpu, cpu - self.cpu), cpu
        self.stall, self.last = max(self.stall, now - self.last), now
        if self.condition and self.condition():
            self.loop.quit()

    def until(self, condition):
        """Seconds since the restart at which the condition held and the screen was painted."""
        self.condition = condition
        self.loop.exec()
        self.condition = None
        QApplication.processEvents()
        self.tick()
        return self.last - self.start

    def report(self, what, seconds):
        stall = f"longest stall {1000 * self.stall:4.0f} ms, of CPU {1000 * self.most_cpu:4.0f} ms"
        print(f"{what:<52}{1000 * seconds:7.0f} ms   {stall}")


def main(home):
    os.environ["CHOICESCOPE_HOME"] = str(home)
    application = QApplication([])
    window = launch(application)
    window.resize(1366, 768)
    controller, clock = window.controller, Clock()
    clock.until(lambda: window.windowHandle().isExposed())
    clock.report("Start page, from the first import", time.perf_counter() - STARTED)

    def page():
        return window.pages[window.item]

    def idle():
        return not controller.tasks.busy and page().tabs.currentWidget().settled

    def watch(what, draws=None):
        before = window.item
        clock.restart()
        shown = clock.until(lambda: window.item is not before and page().overview.ready)
        clock.report(f"{what}: first result in sight", shown)
        if draws:
            controller.edit(window.live, "bootstrap", str(draws))
            controller.run(window.live)
        clock.report(f"{what}: final result drawn", clock.until(idle))

    def move(tab, box, value):
        before = tab.page.page
        box.moved.emit(value)
        return clock.until(lambda: tab.page.page is not before and tab.page.ready)

    def move_controls(what):
        for tab in page().views:
            if not tab.view.offered(window.live.outcome.result):
                continue
            clock.restart()
            page().tabs.setCurrentWidget(tab)
            clock.report(f"{what}: open {tab.view.title}", clock.until(idle))
            for key, box in tab.controls.items():
                times, stall, cpu = [], 0, 0
                for value in box.control.values[1:21]:
                    clock.restart()
                    times.append(move(tab, box, value))
                    stall = clock.stall = max(stall, clock.stall)
                    cpu = clock.most_cpu = max(cpu, clock.most_cpu)
                clock.report(f"    move {key} (median)", statistics.median(times))

    def browse(what, view):
        def each(doing, act, values):
            clock.restart()
            for value in values:
                act(value)
                clock.until(lambda: True)
            clock.report(f"{what}: {doing} (mean)", (clock.last - clock.start) / len(values))

        bar = view.verticalScrollBar()
        each("scroll", bar.setValue, range(0, bar.maximum(), 120))
        table = max(view.tables.values(), key=lambda table: table.model.rowCount())
        view.ensureWidgetVisible(table)
        each("sort", table.model.sort, range(table.model.columnCount()))

    clock.restart()
    clock.until(lambda: "pyqtgraph" in sys.modules)
    clock.report("Warming up", clock.until(lambda: not controller.tasks.busy))
    controller.open_example(CATALOGUE["welfare"], "welfare")
    watch("Example")
    move_controls("Example")

    with tempfile.TemporaryDirectory() as folder:
        clock.restart()
        with mock.patch.object(QFileDialog, "getExistingDirectory", return_value=folder):
            window.menus.export.trigger()
        clock.report("Export", clock.until(idle))

    controller.edit(window.live, "bootstrap", "10000")
    controller.run(window.live)
    clock.until(lambda: window.live.early and window.live.run.share > 0.05)
    clock.restart()
    window.menus.cancel.trigger()
    clock.report("Cancel, until the threads stop", clock.until(lambda: not controller.tasks.busy))

    controller.add_analysis(CATALOGUE["simulate"], None)
    clock.until(idle)
    controller.edit(window.live, "subjects", "5000")
    controller.run(window.live)
    clock.until(idle)
    page().use.click()
    watch("5,000 subjects", draws=20)
    browse("5,000 subjects", page().overview)
    move_controls("5,000 subjects")
    analysis = window.item
    clock.restart()
    window.tree.choose(analysis.source)
    shown = clock.until(lambda: not controller.tasks.busy and page().page.settled)
    clock.report("5,000 subjects: the data's page", shown)
    browse("Their 300,000 rows", page().page)
    window.tree.choose(analysis)

    autosave, path = window.files.autosave, controller.project.save(home / "study")
    controller.edited.emit()
    clock.until(lambda: not controller.tasks.busy)
    clock.restart()
    controller.edit_note(window.live, "Unsaved")
    copied = clock.until(lambda: autosave.copy.path.exists() and idle())
    clock.report("All that: recovery copy, after its delay", copied)
    clock.restart()
    window.menus.save.trigger()
    clock.report("All that: save", clock.until(idle))
    window.files.open_project(path)
    watch("All that: open")
    clock.restart()
    window.compare(controller.project.analyses[-1])
    pages = window.comparison.pages
    clock.report("Compare", clock.until(lambda: all(each.settled for each in pages)))
    window.tree.choose(controller.project.analyses[0])

    controller.open_example(CATALOGUE["orum"], "risk")
    watch("ORUM example")
    move_controls("ORUM example")

    # A graph with far more edges than any analysis draws.
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from desktop import toy

    CATALOGUE["toy"] = toy.ENTRY
    toy.may_finish.set()
    controller.open_example(toy.ENTRY, "toy")
    clock.until(idle)
    controller.edit(window.live, "nodes", "81")
    controller.run(window.live)
    clock.until(idle)
    move_controls("81 nodes, about 3,200 edges")
    controller.close()
    controller.tasks.join()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
