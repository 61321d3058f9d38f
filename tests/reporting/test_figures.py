import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
import typst
from PIL import Image

from choicescope import save_figure
from choicescope.errors import ChoicescopeError
from choicescope.reporting.drawing import draw
from choicescope.reporting.style import FigureStyle
from choicescope.reporting.typesetting import picture
from choicescope.results import figures as f
from reporting.parts import HOSTILE, MARKS, X, figure, poppler


def plain(*marks, title="", x=""):
    axis = f.Axis(x, limits=(-1, 3))
    return f.Figure("plain", "Plain", (f.Panel(title, axis, replace(axis, label=""), marks),))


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


def test_each_format_has_the_size_asked_for(tmp_path):
    for suffix in ("png", "svg", "pdf"):
        save_figure(figure(*MARKS), tmp_path / f"a.{suffix}", width=4, height=3.5, dpi=300)
    with Image.open(tmp_path / "a.png") as image:
        image.load()
        assert image.size == (1200, 1050) and round(image.info["dpi"][0]) == 300
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert (root.get("width"), root.get("height")) == ("288pt", "252pt")
    assert re.search(rb"/MediaBox ?\[0 0 288 252\]", (tmp_path / "a.pdf").read_bytes())


@pytest.mark.parametrize("width", [3.3, 7])
def test_long_words_stay_within_the_figure(tmp_path, width):
    words = "A title that goes on and on, as the name of a covariate may " + "北京" * 20
    ticks = f.Axis(words[:60], ticks=((0, words[:45]), (2, "b")))
    panel = f.Panel(words, f.Axis(words), ticks, (f.Line(X, X, label=words),))
    save_figure(f.Figure("a", "A", (panel, panel)), tmp_path / "a.png", width=width)
    pixels = matplotlib.image.imread(tmp_path / "a.png")
    for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]):
        assert (edge == 1).all()


def test_words_are_set_where_matplotlib_put_them(tmp_path):
    """Against matplotlib's own SVG, drawn whole: upright, centred, wrapped and white words."""
    nodes = f.Points(X, X, texts=("a", "bb", "ccc"), size=30, label="Nodes")
    panel = f.Panel("Title " * 20, f.Axis("Across " * 20), f.Axis("Up " * 40), (nodes,))
    shown = f.Figure("a", "A", (panel, replace(panel, x=f.Axis("Across"), y=f.Axis("Up"))))
    save_figure(shown, tmp_path / "ours.png")
    drawing = draw(shown, FigureStyle())
    assert {word["angle"] for word in picture(drawing)["words"]} == {0, -90}
    source = b"#set page(width: 7in, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg))"
    fonts = typst.Fonts(False, font_paths=[matplotlib.get_data_path()])
    how = {"font_paths": fonts, "ppi": 200, "sys_inputs": {"svg": drawing.svg}}
    typst.compile(source, tmp_path / "whole.png", **how)
    ours, whole = (
        matplotlib.image.imread(tmp_path / f"{n}.png")[..., 0] for n in ("ours", "whole")
    )
    assert (abs(ours - whole) > 0.6).sum() < 0.05 * (whole < 0.4).sum()


def test_a_pdf_has_the_users_words_as_text(tmp_path):
    lines = [f.Line(X, X, label=text) for text in (*HOSTILE[:-1], "bell\x07")]
    for name in ("a.pdf", "b.pdf", "a.svg"):
        save_figure(plain(*lines), tmp_path / name)
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    for text in (
        "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext()),
        poppler("pdftotext", tmp_path / "a.pdf"),
    ):
        assert all(words in text for words in (*HOSTILE[:-1], r"bell\x07"))
    assert "Type 3" not in poppler("pdffonts", tmp_path / "a.pdf")


def test_chinese_and_arabic_are_set_in_fonts_that_have_them(tmp_path):
    save_figure(plain(title="北京 office", x="مرحبا"), tmp_path / "a.pdf")
    text = poppler("pdftotext", tmp_path / "a.pdf")
    assert "北京" in text and "مرحبا" in text
    if not re.search("CJK SC|YaHei|Hiragino Sans GB", " ".join(typst.Fonts().families())):
        pytest.skip("no Chinese font is installed")
    assert re.search("CJK|YaHei|Hiragino", poppler("pdffonts", tmp_path / "a.pdf"))


@pytest.mark.parametrize(
    "make",
    [
        lambda colour, y: f.Line(X, 0 * X + y, colour=colour, label="a"),
        lambda colour, y: f.Line(X, 0 * X + y, colour=colour, label="a", dashed=True),
        lambda colour, y: f.Points(X, 0 * X + y, colour=colour, label="a", size=12),
        lambda colour, y: f.Band(X, 0 * X + y - 0.2, 0 * X + y + 0.2, colour=colour, label="a"),
    ],
)
def test_greyscale_has_no_colour_and_no_two_series_alike(tmp_path, make):
    marks = [make(colour, colour / 2) for colour in range(len(f.PALETTE))]
    panel = f.Panel(
        "", f.Axis(hidden=True), f.Axis(limits=(-0.25, 2.75), hidden=True), tuple(marks)
    )
    save_figure(f.Figure("a", "A", (panel,)), tmp_path / "a.png", greyscale=True)
    pixels = matplotlib.image.imread(tmp_path / "a.png")[..., :3]
    assert np.ptp(pixels, axis=2).max() == 0
    # Each series is a stripe of rows, and the last stripe is the legend.
    inked = np.flatnonzero((pixels[..., 0] < 0.98).any(axis=1))
    stripes = np.split(inked, np.flatnonzero(np.diff(inked) > 10) + 1)[:-1]
    assert len(stripes) == len(marks)
    looks = [pixels[int(rows.mean()) + np.arange(-8, 9), :, 0] for rows in stripes]
    assert all((abs(a - b) > 0.1).sum() > 30 for a, b in combinations(looks, 2))


def test_a_grey_surface(tmp_path):
    save_figure(figure(*MARKS), tmp_path / "a.png", greyscale=True)
    assert np.ptp(matplotlib.image.imread(tmp_path / "a.png")[..., :3], axis=2).max() == 0


def test_the_data_of_every_kind_of_mark(tmp_path):
    save_figure(figure(*MARKS), tmp_path / "data.csv")
    series = dict(list(pd.read_csv(tmp_path / "data.csv").groupby("mark")))
    assert len(series) == len(MARKS)
    grid = series["surface"].pivot(index="y", columns="x", values="value")
    np.testing.assert_array_equal(grid, MARKS[0].values)
    assert list(series["points"]["name"]) == list(MARKS[1].texts)
    assert series["points"]["x_tick"].fillna("").tolist() == ["", "$1 or $2", ""]
    np.testing.assert_array_equal(series["steps"]["y"], MARKS[2].y)
    assert series["band"][["x", "y", "y_end"]].iloc[2].tolist() == [2, 1, 3]
    assert series["bars"][["x", "x_end", "y"]].to_numpy().tolist() == [[0, 1, 1], [1, 2, 2]]
    assert series["segments"][["x", "y", "x_end", "y_end"]].iloc[1].tolist() == [1, 1, 2, 1]
    assert series["rule"]["x"].item() == 1 and series["rule"]["y"].isna().all()


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"width": 84}, "width must be from 1.5 to 20 inches"),
        ({"height": float("nan")}, "height must be"),
        ({"dpi": "high"}, "dpi must be"),
        ({"width": 20, "height": 20, "dpi": 1200}, "too large"),
        ({"width": 1.5, "height": 1.5}, "leave no room"),
    ],
)
def test_a_size_that_cannot_be_drawn(tmp_path, how, message):
    shown = figure(*MARKS[1:])
    with pytest.raises(ChoicescopeError, match=message):
        save_figure(replace(shown, panels=shown.panels * 2), tmp_path / "a.png", **how)
    assert not list(tmp_path.iterdir())
