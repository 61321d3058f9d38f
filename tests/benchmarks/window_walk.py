"""The long random walk, with every analysis: python tests/benchmarks/window_walk.py [SEED [LAPS]]

A lap is 250 steps. After each the project is closed, and what is still in memory is counted. The
window itself may be closed only in the last quarter, since a new one would hide a leak.
Linux only.
"""

import ctypes
import faulthandler
import os
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from choicescope.analyses.catalogue import CATALOGUE, ENTRIES, Entry
from choicescope.project import Project
from choicescope.selftest.cases import smaller_counts
from choicescope_desktop import theme
from desktop import toy
from desktop.walk import Walk

STEPS = 250
load, reset_settings = Entry.load, Project.reset_settings


def few_subjects(example):
    data = example.data()
    return data.only(np.isin(data.subject, np.arange(16) * len(data.subjects) // 16))


def load_small(entry):
    analysis = load(entry)
    examples = {k: replace(x, data=partial(few_subjects, x)) for k, x in analysis.examples.items()}
    return replace(analysis, examples=examples)


def reset_to_small(project, item, settings=None, **more):
    settings = smaller_counts(settings or type(item.inputs.settings)())
    lists = [x.name for x in settings.declared() if x.is_sequence and not x.is_range]
    cut = {name: getattr(settings, name)[:1] for name in lists if item.entry.plans}
    reset_settings(project, item, replace(settings, **cut), **more)


class Heap(ctypes.Structure):
    """glibc's mallinfo2, in which 4 and 7 count the bytes in use."""

    _fields_ = (("counts", ctypes.c_size_t * 10),)


def megabytes():
    """On Linux. What is resident includes what has been freed, and is kept for use again."""
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * 4096
    ask = ctypes.CDLL(None).mallinfo2
    ask.restype = Heap
    counts = ask().counts
    return f"{counts[4] + counts[7] >> 20} MB allocated, {resident >> 20} MB resident"


def main(folder, seed=1, laps=16):
    faulthandler.enable()
    os.environ["CHOICESCOPE_HOME"] = str(folder / "home")
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(folder))
    theme.follow_system(QApplication([]))
    CATALOGUE["toy"] = toy.ENTRY
    files, failures = [], 0
    for entry in ENTRIES:
        for name, example in load_small(entry).examples.items():
            files.append(folder / f"{name}.csv")
            example.data().to_frame().to_csv(files[-1], index=False)
    with (
        mock.patch.object(Entry, "load", load_small),
        mock.patch.object(Project, "reset_settings", reset_to_small),
        Walk(seed, folder, files, writing=0.1) as walk,
    ):
        for lap in range(1, laps + 1):
            walk.may_close = lap > laps * 3 / 4
            try:
                walk.go(STEPS)
            except Exception:
                traceback.print_exc()
                failures += 1
            counts = ", ".join(f"{count:,} {what}" for what, count in walk.clear().items())
            print(f"lap {lap}: {counts}, {megabytes()}, {time.process_time():.0f} s", flush=True)
        print(dict(walk.done.most_common()), f"\n{failures} laps ended in a fault")
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), *map(int, sys.argv[1:])))
