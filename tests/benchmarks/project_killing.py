"""Kill 200 saves of the paper's study: python tests/benchmarks/project_killing.py"""

import sys
import tempfile
from pathlib import Path

from choicescope import Project
from choicescope.analyses.catalogue import CATALOGUE

sys.path.insert(0, str(Path(__file__).parents[1]))
from project.killing import kill_during_saves

if __name__ == "__main__":
    project = Project()
    data = project.add_data(CATALOGUE["welfare"].load().examples["welfare"].data())
    project.run(project.add_analysis("welfare", data))
    with tempfile.TemporaryDirectory() as folder:
        print(dict(kill_during_saves(project, Path(folder, "study.choicescope"), times=200)))
