"""What figures and reports cost, beside the analysis that they show, in CPU seconds.

python tests/benchmarks/report_speed.py [SUBJECTS]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import choicescope as cs


def main(subjects, folder):
    drawn = cs.simulate_lotteries(cs.SimulationSettings(subjects=subjects))
    start = time.process_time()
    result = cs.analyse_welfare(drawn.table("choices"))
    analysis = time.process_time() - start
    print(f"{subjects} subjects. The analysis: {analysis:.1f} s")
    for name, write in {
        "write_result, with imports": lambda: cs.write_result(result, folder),
        "report.html": lambda: cs.save_report(result, folder / "report.html"),
        "report.pdf": lambda: cs.save_report(result, folder / "report.pdf"),
    }.items():
        start = time.process_time()
        write()
        spent = time.process_time() - start
        print(f"{name}: {spent:.1f} s, {spent / analysis:.2f} times the analysis")
    print(f"Peak memory (Linux): {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 218, Path(scratch))
