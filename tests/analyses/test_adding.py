"""The analysis that docs/architecture.md shows is whole."""

import re
import sys
from pathlib import Path

import pandas as pd

import choicescope as cs
from choicescope import analyses
from choicescope.analyses.catalogue import CATALOGUE, Entry
from choicescope.cli import analyses as commands
from choicescope.cli import main
from lottery_samples import simulated


def test_one_file_and_its_entry_add_an_analysis(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
    source, line = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "left_share.py").write_text(source, "utf-8")
    entry = eval(line, {"Entry": Entry})
    monkeypatch.setattr(analyses, "__path__", [*analyses.__path__, str(tmp_path)])
    monkeypatch.setitem(CATALOGUE, entry.command, entry)
    monkeypatch.setattr(commands, "ENTRIES", (entry,))
    monkeypatch.chdir(tmp_path)
    frame = simulated(subjects=4).table("choices")
    frame.to_csv("pilot.csv", index=False)

    flags = ["--most", "0", "--out", "out", "--formats", "tex", "--save", "study.choicescope"]
    assert main(["left-share", "pilot.csv", *flags]) == 0
    expected = (frame["choice"] == "L").groupby(frame["subject"]).mean().round(9).tolist()
    assert pd.read_csv("out/subjects.csv")["left"].round(9).tolist() == expected
    assert "4 subjects mostly chose the left" in Path("out/report.html").read_text("utf-8")
    assert "Share on the left" in Path("out/subjects.tex").read_text("utf-8")
    assert cs.open_project("study.choicescope").analyses[0].result.settings.most == 0
    del sys.modules["choicescope.analyses.left_share"]
