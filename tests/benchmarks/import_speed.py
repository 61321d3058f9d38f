"""Importing a million rows, against bare `pandas.read_csv`."""

import sys
import tempfile
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

import choicescope
from choicescope.errors import Cancelled
from choicescope.importing.recipes import Recipe
from choicescope.importing.values import Codes, Product, Rest
from choicescope_resources import resource

RECIPE = Recipe(
    "lotteries",
    {
        "subject": "id",
        "problem": "round",
        **{"La1": "a1", "Lp1": Product(("pa",), (100,)), "La2": "a2", "Lp2": Rest(("Lp1",))},
        **{"Ra1": "b1", "Rp1": Product(("pb",), (100,)), "Ra2": "b2", "Rp2": Rest(("Rp1",))},
        "choice": Codes("answer", {"0": "L", "1": "R"}),
    },
)


def tables(rows):
    random = np.random.default_rng(1)
    who, pair = np.divmod(np.arange(rows), 60)
    design = pd.read_csv(resource("designs", "danish-battery.csv")).rename(
        columns={"ID": "problem"}
    )
    tidy = design.iloc[pair].assign(subject=who, choice=random.choice(["L", "R"], rows))
    yield "tidy lotteries", tidy, None
    own = pd.DataFrame(
        random.integers(1, 99, (60, 6)), columns=["a1", "pa", "a2", "b1", "pb", "b2"]
    )
    own = own.iloc[pair].assign(id=who, round=pair, answer=random.integers(0, 2, rows))
    yield "lotteries by recipe", own.assign(age=20 + who % 50), RECIPE
    ends, share = random.uniform(10, 100, (2, rows)), random.uniform(size=rows)
    budgets = pd.DataFrame({"subject": who, "max1": ends[0], "max2": ends[1]})
    budgets = budgets.assign(x1=ends[0] * share, x2=ends[1] * (1 - share))
    yield "random budgets, 2 decimals", budgets.round(2), None
    yield "random budgets, 17 digits", budgets, None
    yield "random budgets, 17 digits, CRLF", budgets, None


def seconds(work):
    times = []
    for _ in range(7):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(name, path, recipe):
    def whole(job=None):
        if recipe:
            return choicescope.import_data(path, recipe, job=job)
        return choicescope.read_data(path, job=job)

    bare, ours = seconds(lambda: pd.read_csv(path)), seconds(whole)
    preview = seconds(lambda: choicescope.open_table(path, most_rows=500))
    size = pd.read_csv(path).memory_usage(deep=True).sum()
    tracemalloc.start()
    whole()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    job = choicescope.Job()
    threading.Timer(ours / 4, job.cancel).start()
    start = time.perf_counter()
    try:
        whole(job)
    except Cancelled:
        stopped = time.perf_counter() - start - ours / 4
        print(
            f"{name}: read_csv {bare:.2f} s, import {ours:.2f} s ({ours / bare:.1f}x), memory "
            f"{peak / size:.1f}x, preview {preview:.2f} s, stops {stopped:.2f} s after cancelling"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, table, recipe in tables(1_000_000):
            if all(word in name for word in sys.argv[1:]):
                ending = "\r\n" if "CRLF" in name else "\n"
                table.to_csv(Path(folder, "rows.csv"), index=False, lineterminator=ending)
                measure(name, Path(folder, "rows.csv"), recipe)
