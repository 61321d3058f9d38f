"""Kill a process of our own while it saves, and see what it leaves."""

import random
import subprocess
import sys
import time
from collections import Counter

from choicescope import open_project

SAVER = """
import itertools, sys
from choicescope import open_project

project = open_project(sys.argv[1])
(item,) = project.analyses
for turn in itertools.count(int(item.note) + 1):
    project.change_note(item, str(turn))
    print(turn, flush=True)
    project.save()
"""


def kill_during_saves(project, path, times, seed=1):
    """How often the old and the new project were left. Anything else fails."""
    (item,) = project.analyses
    project.change_note(item, "0")
    start = time.perf_counter()
    project.save(path)
    span, chance, left = 3 * (time.perf_counter() - start), random.Random(seed), Counter()
    for _ in range(times):
        with subprocess.Popen([sys.executable, "-c", SAVER, path], stdout=subprocess.PIPE) as child:
            try:
                first = child.stdout.readline()
                time.sleep(chance.uniform(0, span))
                assert child.poll() is None
            finally:
                child.kill()
            begun = int((first + child.stdout.read()).split()[-1])
        opened = open_project(path)
        (found,) = opened.analyses
        assert not opened.problems
        assert found.result.table("welfare").equals(item.result.table("welfare"))
        left[{begun - 1: "old", begun: "new"}[int(found.note)]] += 1
    left["cut short"] = len(list(path.parent.glob(".*.part")))
    return left
