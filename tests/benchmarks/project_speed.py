"""Saving and opening, beside reading the CSV: python tests/benchmarks/project_speed.py"""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import choicescope as cs


def seconds(call):
    return median(repeat(call, number=1, repeat=5))


def measure(folder, subjects):
    source = folder / f"{subjects}.csv"
    drawn = cs.simulate_lotteries(cs.SimulationSettings(subjects=subjects))
    drawn.table("choices").to_csv(source, index=False)
    project = cs.Project()
    project.run(project.add_analysis("welfare", project.add_data(source)))
    path = project.save(source)
    reading = seconds(partial(cs.read_data, source))
    print(f"{subjects:,} subjects, 1,000 draws: {path.stat().st_size / 1e6:.1f} MB")
    for name, call in (("save", project.save), ("open", partial(cs.open_project, path))):
        taken = seconds(call)
        print(f"  {name}: {taken:.3f} s, {taken / reading:.2f} times reading its CSV")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for subjects in (218, 2180):
            measure(Path(folder), subjects)
