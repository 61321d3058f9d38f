"""Time every feature through the library, the command and the window, as a Markdown table.

    python tests/benchmarks/everything.py [WORD ...]

Words keep the cases whose name has them all. Each run is a process of its own, and the ratio is
to a plain script timed just before it. Needs Linux or macOS, for peak memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial as of
from pathlib import Path

import plain_scripts as plain
import shapes

import choicescope as cs
from choicescope.analyses.catalogue import CATALOGUE

COMMAND = Path(sys.executable).with_name("choicescope")
DOORS = Path(__file__).with_name("doors.py")


@dataclass(frozen=True)
class Case:
    command: str
    shape: str
    frame: Callable | None = None
    script: Callable | None = None
    changes: dict = field(default_factory=dict)

    @property
    def name(self):
        flags = "".join(f" --{key} {value}" for key, value in self.changes.items())
        return f"`{self.command}{flags}`, {self.shape}"


def lotteries(command, script, **changes):
    return [
        Case(command, f"{count:,} × 60", of(shapes.danish, count), script, changes)
        for count in (20, 218, 2180)
    ]


USUAL, OWN = of(shapes.danish, 218), of(shapes.own_pairs, 218)
CASES = [
    *lotteries("welfare", plain.welfare),
    Case("welfare", "5,000 × 20", of(shapes.danish, 5000, 20), plain.welfare),
    Case("welfare", "218, own pairs", OWN, plain.welfare),
    Case("welfare", "218, own pairs", OWN, plain.welfare, {"bootstrap": 0}),
    Case("welfare", "100 × 500", of(shapes.random_pairs, 100, 500, 2), plain.welfare),
    Case("welfare", "218 × 60, 8 outcomes", of(shapes.random_pairs, 218, 60, 8), plain.welfare),
    Case("welfare", "218 × 60", USUAL, plain.welfare, {"model": "rdu"}),
    Case("welfare-covariates", "218 × 60", USUAL, plain.welfare),
    Case("compare-models", "218 × 60", USUAL, plain.compare_models),
    *(
        Case("orum", f"20 menus × {count:,}", of(shapes.risk_menus, count), plain.orum)
        for count in (48, 480, 4800)
    ),
    Case("orum", "200 menus × 100", of(shapes.risk_menus, 100, 200), plain.orum),
    Case("orum", "20 menus × 48 to 480", of(shapes.risk_menus, 480, unequal=True)),
    Case("orum", "2,000 price lists", of(shapes.price_lists, 2000)),
    *(
        Case("consistency", f"{count:,} × 25", of(shapes.own_budgets, count), plain.consistency)
        for count in (40, 400, 4000)
    ),
    Case("consistency", "50 × 200, 3 goods", of(shapes.own_budgets, 50, 200, 3), plain.consistency),
    Case("simulate", "5,000 × 60", changes={"subjects": 5000}),
]


def process(*arguments):
    """Seconds, peak megabytes and the last line printed."""
    started, environment = time.perf_counter(), {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    child = subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, env=environment)
    printed = child.stdout.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, megabytes, printed.splitlines()[-1]


def measure(case, folder):
    path, script = "", None
    if case.frame:
        case.frame().to_csv(path := folder / "data.csv", index=False)
    if case.script:
        settings = CATALOGUE[case.command].load().settings(**case.changes)
        script = case.script(cs.read_data(path) if path else None, settings)
    flags = [part for key, value in case.changes.items() for part in (f"--{key}", value)]
    inputs = (case.command, path, json.dumps(case.changes))
    runs = [
        process(sys.executable, DOORS, "library", *inputs),
        process(COMMAND, case.command, *filter(None, [path]), *flags, "--out", folder / "out"),
        process(sys.executable, DOORS, "window", *inputs),
    ]
    library, window = json.loads(runs[0][2]), json.loads(runs[2][2])
    times = (library["seconds"], runs[1][0], window["seconds"])
    cells = [f"{took:.2f}" + (f" ({script / took:,.0f}×)" if script else "") for took in times]
    stall, memory = 1000 * window["stall"], max(run[1] for run in runs)
    return [case.name, f"{script:,.1f}" if script else "", *cells, f"{stall:.0f}", f"{memory:.0f}"]


def row(cells):
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    print(f"--help: {min(process(COMMAND, '--help')[0] for _ in range(3)):.2f} s\n")
    row(heads := ["case", "script, s", "library, s", "command", "window", "stall, ms", "MB"])
    row(["---"] * len(heads))
    for case in CASES:
        if all(word in case.name for word in sys.argv[1:]):
            with tempfile.TemporaryDirectory() as folder:
                row(measure(case, Path(folder)))
