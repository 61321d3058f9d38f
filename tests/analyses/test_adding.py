"""The one file that docs/architecture.md shows is a whole analysis."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from choicescope import analyses
from choicescope.analyses import catalogue
from lottery_samples import simulated

PAGE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
(SOURCE,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
# A fresh process, in which the working folder counts as part of analyses/.
SCRIPT = """
import os, sys
from choicescope import analyses
analyses.__path__.append(os.getcwd())

from choicescope.analyses.catalogue import ENTRIES, ORDER
from choicescope.cli import main
assert [entry.command for entry in ENTRIES][len(ORDER):].count("left-share") == 1
try:
    main(["--help"])
except SystemExit:
    assert "numpy" not in sys.modules

flags = ["--most", "0", "--out", "out", "--formats", "tex", "--save", "study.choicescope"]
assert main(["left-share", "pilot.csv", *flags]) == 0

from choicescope import open_project
assert open_project("study.choicescope").analyses[0].result.settings.most == 0
"""


def test_one_file_adds_an_analysis(tmp_path):
    (tmp_path / "left_share.py").write_text(SOURCE, "utf-8")
    frame = simulated(subjects=4).table("choices")
    frame.to_csv(tmp_path / "pilot.csv", index=False)
    run = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr
    assert b"Find who mostly chose the left." in run.stdout

    out = tmp_path / "out"
    expected = (frame["choice"] == "L").groupby(frame["subject"]).mean().round(9).tolist()
    assert pd.read_csv(out / "subjects.csv")["left"].round(9).tolist() == expected
    assert "4 subjects mostly chose the left" in (out / "report.html").read_text("utf-8")
    assert "Share on the left" in (out / "subjects.tex").read_text("utf-8")


def test_each_entry_is_read_as_python_would_run_it():
    assert tuple(catalogue.CATALOGUE)[: len(catalogue.ORDER)] == catalogue.ORDER
    for entry in catalogue.ENTRIES:
        entry.load()
        module = sys.modules[f"choicescope.analyses.{entry.command.replace('-', '_')}"]
        assert entry == module.ENTRY
        assert {entry.needs, entry.first_for} <= {"", *catalogue.CONDITIONS}


def test_an_entry_that_would_have_to_be_run_is_refused(tmp_path, monkeypatch):
    (tmp_path / "left_share.py").write_text(SOURCE.replace('"Side bias"', "TITLE"), "utf-8")
    monkeypatch.setattr(analyses, "__path__", [str(tmp_path)])
    with pytest.raises(ValueError, match=r"left_share\.py can hold only literals"):
        list(catalogue._entries())
