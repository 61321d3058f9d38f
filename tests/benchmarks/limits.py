"""Each stated limit, just inside and just past: python tests/benchmarks/limits.py [WORDS...]

Each try is a child process with 4 GB and a cap on CPU time. Past a limit, the input must be
refused in time. Inside it, the work may outlast the cap, but not the memory. Linux only.
"""

import itertools
import os
import re
import resource
import signal
import string
import sys
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

import choicescope as cs
from choicescope.importing.formats import Pasted
from choicescope.project import SourceFile

MEMORY, SECONDS = 4 << 30, int(os.environ.get("SECONDS_EACH", "15"))
JOB = cs.Job(threads=1)
random = np.random.default_rng(1)
HEAD, ROW = "subject,La1,Lp1,Ra1,Rp1,choice", "1,3,1,4,1,L"


def reading(text):
    Path("file.csv").write_text(text)
    return partial(cs.read_data, "file.csv")


def wide(rows, columns):
    names = "".join(f",c{at}" for at in range(columns - 6))
    return reading(f"{HEAD}{names}\n" + f"{ROW}{',1' * (columns - 6)}\n" * rows)


def file_bytes(size):
    line = f"{ROW},{'x' * 987}\n"
    text = f"{HEAD},note\n" + line * (size // 1000 - 1)
    return reading(text + "\n" * (size - len(text)))


def ztree(rows):
    start = "170516_1052\t1\tsubjects\t"
    return partial(cs.open_table, Pasted(f"{start}Period\tSubject\n" + f"{start}1\t1\n" * rows))


def outcomes(count):
    left = {f"L{x}{at + 1}": [at, 1 / count][x == "p"] for at in range(count) for x in "ap"}
    frame = pd.DataFrame({"subject": 1, **left, "Ra1": np.arange(20, 80), "Rp1": 1})
    frame["choice"] = random.choice(["L", "R"], len(frame))
    return partial(cs.analyse_welfare, frame, cs.WelfareSettings(bootstrap=0), JOB)


def budgets(subjects, menus, goods=2, **more):
    prices = np.tile(random.uniform(0.01, 0.03, (menus, goods)), (subjects, 1))
    bundles = random.dirichlet(np.ones(goods), len(prices)) / prices
    parts = (("price", prices), ("x", bundles))
    columns = {f"{stem}{at + 1}": x[:, at] for stem, x in parts for at in range(goods)}
    return pd.DataFrame({"subject": np.repeat(np.arange(subjects), menus), **columns, **more})


def consistency(frame, draws=0):
    return partial(cs.analyse_consistency, frame, cs.ConsistencySettings(draws=draws), JOB)


def menus(count, size, subjects=1):
    subject, menu, place = np.indices((subjects, count, size)).reshape(3, -1)
    chosen = (place == (subject + menu) % size).astype(int)
    return pd.DataFrame({"subject": subject, "menu": menu, "alternative": place, "chosen": chosen})


def lottery_menus(count, size, subjects=1):
    frame = menus(count, size, subjects)
    step, base = frame["alternative"] / size, 10 + frame["menu"] / count
    return frame.assign(a1=base + 20 * step, p1=0.5, a2=base - 9 * step, p2=0.5)


def pairs(count, subjects=1, **more):
    size = count * subjects
    frame = pd.DataFrame({"subject": np.repeat(np.arange(subjects), count), "Lp1": 1, "Ra2": 1})
    frame["La1"] = np.tile(random.uniform(5, 25, count), subjects)
    frame["choice"] = np.where(frame["La1"] + random.logistic(0, 3, size) > 13, "L", "R")
    return frame.assign(Ra1=30, Rp1=0.5, Rp2=0.5, **more)


def welfare(frame, draws=0):
    return lambda: cs.analyse_welfare(frame, cs.WelfareSettings(bootstrap=draws), JOB)


def orum(frame, draws=0):
    return lambda: cs.analyse_orum(frame, cs.OrumSettings(draws=draws), JOB)


def simulating(simulate, settings, **more):
    return lambda subjects: lambda: simulate(settings(subjects=subjects, **more), JOB)


def tokens(count):
    frame = budgets(30, 10, prob1=0.5, tokens=count)
    share = np.round(frame["x1"] * frame["price1"] * count) / count
    return orum(frame.assign(x1=share / frame["price1"], x2=(1 - share) / frame["price2"]))


def categories(count):
    frame = pairs(20, 600, village=lambda frame: "v" + (frame["subject"] % count).astype(str))
    settings = cs.CovariateSettings(covariates="village")
    return partial(cs.analyse_covariates, frame, settings, JOB)


def recipe(size):
    start = '{"choicescope_recipe": 1, "kind": "line", "steps": ['
    steps = ",".join(['{"keep": {"column": "a", "values": [1]}}'] * (size // 41 - 3))
    return partial(cs.Recipe.from_text, f"{start}{steps}]}}".ljust(size))


def project(fill):
    path = cs.Project().save("limit.choicescope", overwrite=True)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        fill(archive)
    return partial(cs.open_project, path)


def members(count):
    return project(lambda archive: [archive.writestr(str(at), "") for at in range(count - 1)])


def json_bytes(size):
    """Padded with what takes most room in a real one: a result's names and tips."""
    start = '{"format": "choicescope-project", "format_version": 1, "analyses": [], "data_sets": []'
    tips = '     "Subject 1234",\n' * (size // 21 - 10)
    with zipfile.ZipFile("limit.choicescope", "w") as archive:
        archive.writestr("project.json", f'{start}, "tips": [{tips} 0]}}'.ljust(size))
    return partial(cs.open_project, "limit.choicescope")


def project_bytes(size):
    """Source files of up to 200 MB, the largest that can be imported."""
    own, line = cs.Project(), f"{ROW}\n".encode()
    content = line * (200_000_000 // len(line))
    sources = tuple(SourceFile(f"{at}.csv", b"") for at in range(size // len(content) + 1))
    own.add_data(pairs(20)).sources = sources
    with (
        zipfile.ZipFile(own.save("small.choicescope", overwrite=True)) as small,
        zipfile.ZipFile("limit.choicescope", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        left = size - sum(member.file_size for member in small.infolist())
        for name in small.namelist():
            filling = content[:left] if "/sources/" in name else b""
            archive.writestr(name, small.read(name) + filling)
            left -= len(filling)
    return partial(cs.open_project, "limit.choicescope")


def workbook_bytes(size):
    """A sheet of numbers in 100 columns, with the cells' addresses that Excel writes."""
    cs.save_table(pd.DataFrame({f"c{at}": [1] for at in range(100)}), "small.xlsx")
    letters = [a + b for a in ("", *"ABC") for b in string.ascii_uppercase][:100]
    cells = "".join(f'<c r="{x}#"><v>{at % 7}</v></c>' for at, x in enumerate(letters))
    with (
        zipfile.ZipFile("small.xlsx") as small,
        zipfile.ZipFile("limit.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        sheet = "xl/worksheets/sheet1.xml"
        for name in set(small.namelist()) - {sheet}:
            archive.writestr(name, small.read(name))
        head, end, tail = re.split("(</sheetData>)", small.read(sheet).decode())
        head = re.sub("<dimension .*?>", "", head)
        left = size - sum(x.file_size for x in archive.infolist()) - len(head + end + tail)
        with archive.open(sheet, "w") as file:
            file.write(head.encode())
            for number in itertools.count(3):
                row = f'<row r="#">{cells}</row>'.replace("#", str(number))
                if len(row) > left:
                    break
                left -= file.write(row.encode())
            file.write(f"{' ' * left}{end}{tail}".encode())
    return partial(cs.open_table, "limit.xlsx")


def claims(count):
    """Menus of six in a ring. Acyclicity sets each of their cumulative shares against each."""
    frame = menus(count, 6, 200).eval(f"alternative = (5 * menu + alternative) % {5 * count}")
    run = orum(frame.eval("rank = alternative"), draws=999)

    def work():
        if dropped := [x for x in run().table("properties")["witness"] if "comparisons" in x]:
            raise cs.ChoicescopeError(f"one test only. {dropped[0]}")

    return work


# What is limited, the limit, and a function from a size to the work.
LIMITS = (
    ("bytes in a file", 200_000_000, file_bytes),
    ("rows", 2_000_000, lambda rows: wide(rows, 6)),
    ("rows from z-Tree", 2_000_000, ztree),
    ("columns", 10_000, lambda columns: wide(10, columns)),
    ("cells, in rows of 100", 600_000, lambda rows: wide(rows, 100)),
    ("outcomes", 100, outcomes),
    ("goods", 200, lambda goods: consistency(budgets(3, 25, goods))),
    ("alternatives", 2_000, lambda size: orum(menus(1, size, 20).eval("rank = alternative"))),
    ("bytes in a recipe", 5_000_000, recipe),
    ("members of a project", 200_000, members),
    ("pairs of a subject", 5_000, lambda count: welfare(pairs(count))),
    ("a subject's alternatives, in 100s", 500, lambda count: welfare(lottery_menus(count, 100))),
    ("pairs of lotteries, in a menu of", 1_000, lambda size: orum(lottery_menus(1, size, 20))),
    ("budgets of a subject", 10_000, lambda count: consistency(budgets(1, count))),
    ("random choosers, in 10,000s", 500, lambda count: consistency(budgets(count, 3), 10_000)),
    ("ORUM's menus, past which it drops tests", 200, lambda n: orum(budgets(10, n, prob1=0.5))),
    ("categories", 100, categories),
    ("bytes in a project's JSON", 256 << 20, json_bytes),
    ("bytes in a project, unpacked", 4 << 30, project_bytes),
    ("bytes in a workbook, unpacked", 1_000_000_000, workbook_bytes),
    ("tokens", 1_000_000, tokens),
    (
        "ORUM's alternatives, in 100s",
        30,
        lambda n: orum(menus(n, 100, 50).eval("rank=alternative")),
    ),
    ("ORUM's claims, as (5 × menus)²", 100, claims),
    ("draws, for 2,000 subjects", 100_000, lambda draws: welfare(pairs(30, 2000), draws)),
    ("draws of ORUM", 1_000_000, lambda draws: orum(budgets(100, 20, prob1=0.5), draws)),
    (
        "simulated lotteries",
        10_000,
        simulating(cs.simulate_lotteries, cs.SimulationSettings, pairs=100),
    ),
    ("simulated budgets", 50_000, simulating(cs.simulate_budgets, cs.BudgetSimulationSettings)),
    ("simulated menus", 100_000, simulating(cs.simulate_menus, cs.MenuSimulationSettings)),
)


def out_of_time(*_):
    raise TimeoutError


def attempt(prepare, size):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    work, start = prepare(size), time.process_time()
    signal.signal(signal.SIGPROF, out_of_time)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        work()
        outcome = "done"
    except TimeoutError:
        JOB.cancel()
        outcome = "still at work"
    except cs.ChoicescopeError as error:
        outcome = f"refused: {error}"
    except Exception as error:
        outcome = f"FAULT: {error!r}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{size:>13,} {time.process_time() - start:5.1f} s {peak:5,} MB  {outcome[:110]}")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    welfare(pairs(20))()  # so that no child is timed loading libraries
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, limit, prepare in LIMITS:
            if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                continue
            print(name)
            for size in (limit, limit + 1):
                if not os.fork():
                    attempt(prepare, size)
                    os._exit(0)
                if status := os.wait()[1]:
                    print(f"{size:>13,} FAULT: the process ended with status {status}")
