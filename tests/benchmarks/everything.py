"""Time every feature through the library, the command and the window, as a Markdown table.

    python tests/benchmarks/everything.py [WORD ...]

Words keep the cases whose name has them all; `files` and `floor` name the last two parts.
Each run is a process of its own, and its ratio is to a plain script timed just before it.
Needs Linux or macOS, for peak memory.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial as of
from pathlib import Path

import plain_scripts as plain
import shapes
from floor import floor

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
RDU = of(shapes.danish, 218, model="rdu")
CASES = [
    *lotteries("welfare", plain.welfare),
    Case("welfare", "5,000 × 20", of(shapes.danish, 5000, 20), plain.welfare),
    Case("welfare", "218, own pairs", OWN, plain.welfare),
    Case("welfare", "218, own pairs", OWN, plain.welfare, {"bootstrap": 0}),
    Case("welfare", "100 × 500", of(shapes.random_pairs, 100, 500, 2), plain.welfare),
    Case("welfare", "218 × 60, 8 outcomes", of(shapes.random_pairs, 218, 60, 8), plain.welfare),
    Case("welfare", "50 × 25 budgets", of(shapes.risky_budgets, 50), plain.welfare_on_budgets),
    Case("welfare", "218 × 60", USUAL, plain.welfare, {"model": "rdu"}),
    Case("welfare-covariates", "218 × 60", USUAL, plain.welfare),
    Case("compare-models", "218 × 60", USUAL, plain.compare_models),
    *(
        Case(
            "pooled",
            f"{count:,} × 60",
            of(shapes.random_pairs, count, 60, 2),
            plain.pooled,
            {"covariates": "age"},
        )
        for count in (20, 218, 2180)
    ),
    *lotteries("hierarchical", plain.hierarchical),
    Case("hierarchical", "218 × 60", RDU, plain.hierarchical, {"model": "rdu"}),
    Case("hierarchical", "218 × 60 who are all EUT", USUAL, plain.hierarchical, {"model": "rdu"}),
    Case("hierarchical", "218, own pairs", OWN),
    Case("plan", "its defaults"),
    Case("plan-orum", "its defaults"),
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


# A child's peak memory starts from its parent's size, so a small process stands between.
WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments):
    """Seconds, peak megabytes and what it printed."""
    command = [sys.executable, "-c", WATCHER, *map(str, arguments)]
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    seconds, peak = map(float, done.stdout.split()[-2:])
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout


def times_as_fast(ratio):
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def measure(case, folder):
    path, script = "", None
    if case.frame:
        case.frame().to_csv(path := folder / "data.csv", index=False)
    if case.script:
        settings = CATALOGUE[case.command].load().settings(**case.changes)
        script = case.script(cs.read_data(path) if path else None, settings)
    flags = [part for key, value in case.changes.items() for part in (f"--{key}", value)]
    flags.append("--tables-only")  # as the scripts draw nothing
    inputs = (case.command, path, json.dumps(case.changes))
    runs = [
        process(sys.executable, DOORS, "library", *inputs),
        process(COMMAND, case.command, *filter(None, [path]), *flags, "--out", folder / "out"),
        process(sys.executable, DOORS, "window", *inputs),
    ]
    library, window = (json.loads(re.search("{.*}", run[2])[0]) for run in runs[::2])
    times = (library["seconds"], runs[1][0], window["seconds"])
    cells = [
        f"{took:.2f}" + (f" ({times_as_fast(script / took)}×)" if script else "") for took in times
    ]
    stall, memory = 1000 * window["stall"], max(run[1] for run in runs)
    return [case.name, f"{script:,.1f}" if script else "", *cells, f"{stall:.0f}", f"{memory:.0f}"]


def row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def chores(subjects, folder):
    """All but the analysis, for a welfare study: whole commands, with their start."""
    data, project = folder / "data.csv", folder / "study.choicescope"
    shapes.danish(subjects).to_csv(data, index=False)
    commands = {
        "import": ["import", data, "--out", folder / "tidy.csv"],
        "analyse, with figures, both reports and a project": [
            *("welfare", data, "--out", folder / "out", "--pdf-report", "--save", project)
        ],
        "HTML report": ["report", project, "--out", folder / "report.html"],
        "PDF report": ["report", project, "--out", folder / "report.pdf"],
        "package, which analyses again": [
            *("package", project, "--out", folder / "package.zip", "--formats", "xlsx,tex")
        ],
    }
    for name, arguments in commands.items():
        seconds, megabytes, _ = process(COMMAND, *arguments)
        row([f"{name}, {subjects:,} × 60", f"{seconds:.1f}", f"{megabytes:.0f}"])


def heading(*cells):
    print()
    row(cells)
    row(["---"] * len(cells))


def wanted(name):
    return all(word in name for word in sys.argv[1:])


if __name__ == "__main__":
    print(f"--help: {min(process(COMMAND, '--help')[0] for _ in range(3)):.2f} s")
    heading("case", "script", "library", "command", "window", "pause, ms", "MB")
    for case in CASES:
        if wanted(case.name):
            with tempfile.TemporaryDirectory() as folder:
                row(measure(case, Path(folder)))
    if wanted("files"):
        heading("command", "seconds", "MB")
        for subjects in (20, 218, 2180):
            with tempfile.TemporaryDirectory() as folder:
                chores(subjects, Path(folder))
    if wanted("floor"):
        for model in ("eut", "rdu"):
            print(f"\n{model}: {floor(model):.0%} of the time is exponentials and logarithms")
