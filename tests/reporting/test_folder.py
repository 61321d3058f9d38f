import errno
from dataclasses import dataclass, replace

import matplotlib.image
import numpy as np
import pandas as pd
import pytest

from choicescope import save_figure, write_result
from choicescope.errors import OutputError
from choicescope.reporting.files import replacing
from choicescope.reporting.ledger import LEDGER
from choicescope.reporting.tables import inert_text
from choicescope.results import Column, Finding, Result, Table
from choicescope.results import figures as f
from choicescope.settings import Settings, setting

AWKWARD = r"<b>50% & $\oops_$"
X = np.array([0.0, 1.0, 2.0])
MARKS = (
    f.Surface(X, X, np.array([[0, 1, np.nan], [1, 2, 3], [2, 3, 4]]), label="Height"),
    f.Points(X, X, texts=("a", "b", AWKWARD), size=24, label="_nodes"),
    f.Line(X, np.array([1, np.nan, 2]), steps=True, dashed=True, label=AWKWARD, colour=f.INK),
    f.Band(X, X - 1, X + 1, label="Band", colour=1),
    f.Bars(X, X[1:], label="Bars", colour=f.MUTED),
    f.Segments(X, X, X + 1, X, arrows=True, label="Edges"),
    f.Rule("x", 1.0, label="Rule"),
)


@dataclass(frozen=True)
class Options(Settings):
    model: str = setting("eut", "Model", options={"eut": "Expected utility", "rdu": "Ranks"})
    bend: float = setting(1.0, "Bend", when=("model", ("rdu",)))


def figure(*marks):
    panel = f.Panel(AWKWARD, f.Axis("Cost ($)", ticks=((1, "$1 or $2"),)), f.Axis(), marks)
    return f.Figure("marks", AWKWARD, (panel,), caption="A caption.", doubts=("A figure's doubt",))


@pytest.fixture
def result():
    frame = pd.DataFrame(
        {
            "subject": ["007", "=SUM(A1)", "北京,<i>"],
            "cost": [0.1 + 0.2, np.nan, -1e-300],
            "fits": [True, False, True],
            "maybe": pd.array([True, None, False], dtype="boolean"),
        }
    )
    return Result(
        title="Costs",
        data_name=AWKWARD,
        settings=Options(),
        seed=4321,
        findings=(Finding("All is well."), Finding("Or is it?", doubt=True)),
        figures=(figure(*MARKS),),
        tables=(Table("costs", "Costs", frame, {"cost": Column("Cost", "DKK")}, ("A note.",)),),
    )


def test_tables(result, tmp_path):
    [path] = write_result(result, tmp_path / "new" / "folder", tables_only=True)
    assert sorted(path.parent.iterdir()) == [path.with_name(LEDGER), path]
    assert path.read_bytes().decode() == (
        "subject,cost,fits,maybe\n"
        "007,0.30000000000000004,true,true\n"
        "'=SUM(A1),,false,\n"
        '"北京,<i>",-1e-300,true,false\n'
    )


def test_only_formulas_are_guarded():
    for text in ("=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "-A1"):
        assert inert_text(text) == "'" + text
    for text in ("007", "-3", "-1.5e-3", "+45", "a=b", "-", "", "S-1"):
        assert inert_text(text) == text


def test_the_report(result, tmp_path):
    paths = write_result(result, tmp_path)
    assert sorted(tmp_path.iterdir()) == sorted([*paths, tmp_path / LEDGER])
    assert [path.name for path in paths] == ["costs.csv", "marks.png", "marks.pdf", "report.html"]
    assert paths[2].read_bytes().startswith(b"%PDF")
    html = paths[3].read_text(encoding="utf-8")
    assert "&lt;b&gt;50% &amp;" in html and "<b>" not in html and "<i>" not in html
    assert "Take care:</strong> Or is it?" in html and "Take care:</strong> All" not in html
    for text in ("A caption.", "s doubt", "A note.", "Cost (DKK)", "Expected utility", ">4321<"):
        assert text in html
    assert "Bend" not in html
    assert html.count("src=") == html.count('src="data:image/png') == 1


def test_text_in_figures_stays_text_and_reruns_are_identical(tmp_path):
    for name in ("a.SVG", "b.svg"):
        save_figure(figure(*MARKS), tmp_path / name)
    svg = (tmp_path / "a.SVG").read_text(encoding="utf-8")
    assert svg.count(r"&lt;b&gt;50% &amp; $\oops_$") == 3
    assert ">$1 or $2<" in svg and ">_nodes<" in svg and ">Height<" in svg
    assert svg == (tmp_path / "b.svg").read_text(encoding="utf-8")


def test_every_kind_of_mark_leaves_its_colour(tmp_path):
    assert {type(mark) for mark in MARKS} == set(f.Mark.__subclasses__())
    for mark in (*MARKS, f.Segments(X, X, X + 1, X), f.Segments(X, X, X + np.inf, X)):
        if isinstance(mark, f.Line):
            mark = replace(mark, y=X)
        save_figure(figure(replace(mark, label="", colour=0)), tmp_path / "mark.png")
        pixels = matplotlib.image.imread(tmp_path / "mark.png")
        assert (pixels[..., 2] - pixels[..., 0] > 0.1).sum() > 100, mark


def test_empty_marks_draw(tmp_path):
    none = np.array([])
    marks = f.Points(none, none), f.Segments(none, none, none, none), f.Bars(X[:1], none)
    save_figure(figure(*marks, f.Surface(X, X, np.full((3, 3), np.nan))), tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_bad_places(result, tmp_path):
    (tmp_path / "costs.csv").mkdir()
    with pytest.raises(OutputError, match=r"costs\.csv cannot be written"):
        write_result(result, tmp_path)
    with pytest.raises(OutputError, match="must end in"):
        save_figure(figure(), tmp_path / "figure.bmp")
    assert [path.name for path in tmp_path.iterdir()] == ["costs.csv"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OutputError, match="No space"), replacing(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
