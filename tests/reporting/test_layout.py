"""Where a printed figure's words and marks fall."""

from itertools import combinations
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest

from choicescope import save_figure
from choicescope.errors import OutputError
from choicescope.reporting.drawing import draw
from choicescope.reporting.marks import POINTS_PER_PIXEL
from choicescope.reporting.pens import pens
from choicescope.reporting.style import FigureStyle
from choicescope.reporting.typesetting import picture
from choicescope.reporting.wrapping import inches
from choicescope.results import figures as f
from reporting.parts import X

LONG = "Household income before taxes and transfers in the previous calendar year"
PLAIN, HIDDEN = f.Axis("x"), f.Axis(limits=(0, 2), hidden=True)


def figure(*marks, x=PLAIN, y=PLAIN, title="Title", across=1):
    return f.Figure("a", "A", (f.Panel(title, x, y, marks),) * across, columns=across)


def rows(names):
    ticks = tuple((-float(at), name) for at, name in enumerate(names))
    return figure(f.Line(X, X), y=f.Axis("", (0.4 - len(names), 0.6), ticks), across=2)


def words(shown, **size):
    """Each word's box, in points, having checked that it is on the page and clear of the others."""
    drawing, boxes = draw(shown, FigureStyle(**size)), []
    for word in picture(drawing)["words"]:
        length = 72 * inches(word["text"], word["size"])
        start = -length * {"start": 0, "middle": 0.5, "end": 1}[word["anchor"]]
        corners = np.array([start - 0.7j * word["size"], start + length])
        corners = corners * np.exp(1j * np.radians(word["angle"])) + word["x"] + 1j * word["y"]
        x, y = sorted(corners.real), sorted(corners.imag)
        assert min(*x, *y) > 0 and x[1] < 72 * drawing.width and y[1] < 72 * drawing.height, word
        boxes.append((word["text"], x, y))
    for one, other in combinations(boxes, 2):
        apart = (a[1] < b[0] or b[1] < a[0] for a, b in zip(one[1:], other[1:], strict=True))
        assert any(apart), (one, other)
    return {text: (x[0], y[0]) for text, x, y in boxes}


@pytest.mark.parametrize(
    ("scale", "tick"), [(3.5e6, "5,000,000"), (3e11, "5e+11"), (1.7e-5, "0.00002"), (1e-8, "2e−08")]
)
def test_ticks_are_whole_numbers_that_do_not_meet(scale, tick):
    assert tick in words(figure(f.Line(X * scale, X * scale), across=3))


def test_a_scales_own_ticks_are_thinned():
    values = [size * 10.0**power for power in range(-3, 2) for size in (1, 2, 5)]
    x = f.Axis("x", ticks=tuple((np.log(value), f"{value:g}") for value in values))
    assert "0.001" in words(figure(f.Line(np.log(values), np.log(values)), x=x), width=3.3)


@pytest.mark.parametrize(
    "names", [[f"{LONG} n{n}" for n in range(6)], [*map(str, range(101, 171))]]
)
def test_every_row_keeps_its_name_or_the_size_is_refused(names):
    shown = " ".join(words(rows(names))).split()
    assert all(name.split()[-1] in shown for name in names)
    with pytest.raises(OutputError, match="leave no room"):
        draw(rows(names), FigureStyle(height=2.5))


def test_a_colour_bars_name_and_words_with_no_spaces_are_wrapped():
    words(figure(f.Surface(X, X, np.eye(3), label=LONG), title="W" * 70, across=2))


def test_an_upright_name_is_wrapped_to_a_low_panel():
    line = f.Line(X, X, label="A label that takes two lines here")
    words(figure(line, y=f.Axis("Cumulative share of choices"), title=""), width=2)


def test_a_size_at_which_nodes_hide_each_other_is_refused():
    turn = np.exp(2j * np.pi * np.arange(30) / 30)
    shown = figure(f.Points(turn.real, turn.imag, texts=tuple(map(str, range(30))), size=24))
    assert "29" in words(shown, width=3.3, height=3.3)
    with pytest.raises(OutputError, match="leave no room"):
        draw(shown, FigureStyle(width=1.6, height=1.6))


def test_a_legend_reads_along_its_rows():
    names = [f"The series number {n}" for n in range(5)]
    places = words(figure(*(f.Line(X, X, label=name) for name in names)), width=4.5)
    assert len({places[name][1] for name in names}) in (2, 3)
    assert sorted(names, key=lambda name: (round(places[name][1]), places[name][0])) == names


def test_a_point_on_a_limit_is_whole(tmp_path):
    def ink(at):
        point = f.Points(np.array([at]), np.array([at]), size=20)
        path = save_figure(figure(point, x=HIDDEN, y=HIDDEN, title=""), tmp_path / "a.png")
        return (1 - matplotlib.image.imread(path)[..., 0]).sum()

    disc = np.pi * (10 * POINTS_PER_PIXEL * 200 / 72) ** 2
    assert [ink(0.0), ink(2.0)] == pytest.approx([disc] * 2, rel=0.03)


def test_infinite_heights_take_the_colours_at_the_ends_of_the_scale():
    def drawn(low, high):
        values = np.array([[0, 1, 2], [low, 1, high], [0, 1, 2]])
        return draw(figure(f.Surface(X, X, values)), FigureStyle()).svg

    assert drawn(-np.inf, np.inf) == drawn(0, 2)


def test_a_control_character_on_a_node_leaves_the_svg_valid():
    svg = draw(figure(f.Points(X, X, texts=("a\x07", "b", "c"))), FigureStyle()).svg
    assert r"a\x07" in "".join(ElementTree.fromstring(svg).itertext())


def test_in_greyscale_a_rule_has_its_curves_pattern():
    curves = [f.Line(X, X, colour=n, label=str(n)) for n in range(3)]
    rules = [f.Rule("x", n, colour=n) for n in range(3)]
    chosen = pens(figure(*curves, *rules), greyscale=True)
    assert len({chosen[rule].dashes for rule in rules} - {()}) == 3
    assert [chosen[rule].dashes for rule in rules[1:]] == [chosen[c].dashes for c in curves[1:]]
