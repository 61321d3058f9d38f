import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QTextDocumentFragment

from choicescope.reporting.scales import round_ticks
from choicescope.results import figures
from choicescope.results.figures import Axis, Panel
from choicescope_desktop import theme
from choicescope_desktop.plots.plot import Plot
from choicescope_desktop.widgets import tip

LOW, HIGH, MIDDLE = np.array([0.0]), np.array([4.0]), np.array([2.0])
ENDS = np.array([0.0, 4.0])


@pytest.fixture
def draw(qtbot, qapp):
    theme.apply(qapp, theme.LIGHT)

    def draw(*marks, limits=(0, 4), square=False):
        plot = Plot()
        qtbot.addWidget(plot)
        plot.resize(420, 300)
        plot.draw(Panel("", Axis("x", limits), Axis("y", limits), marks, square))
        plot.show()
        qtbot.waitExposed(plot)
        return plot

    return draw


def at(plot, x, y):
    return plot.transform_of_data().map(QPointF(x, y))


def inked(plot, x, y):
    image, place = plot.grab().toImage(), at(plot, x, y).toPoint()
    near = [(place.x() + dx, place.y() + dy) for dx in range(-2, 3) for dy in range(-2, 3)]
    return any(image.pixelColor(*pixel) != QColor("white") for pixel in near)


@pytest.mark.parametrize(
    ("mark", "on", "off"),
    [
        (figures.Points(np.array([1, np.nan]), np.array([3, np.inf])), (1, 3), (3, 1)),
        (figures.Line(ENDS, ENDS), (3, 3), (3, 1)),
        (figures.Line(ENDS, np.array([1, 3]), steps=True), (3, 1), (3, 3)),
        (figures.Line(np.arange(5.0), np.array([1, 1, np.nan, 1, 1])), (3.5, 1), (2, 1)),
        (figures.Band(ENDS, ENDS * 0 + 1, ENDS * 0 + 2), (2, 1.5), (2, 3)),
        (figures.Bars(np.array([0, 2, 4]), np.array([1, 3])), (3, 2), (1, 2)),
        (figures.Segments(LOW, HIGH, HIGH, LOW, arrows=True), (1, 3), (1, 1)),
        (figures.Segments(MIDDLE, MIDDLE, MIDDLE, HIGH * np.inf), (2, 3.8), (2, 1)),
        (figures.Rule("y", 3), (2, 3), (3, 2)),
        (
            figures.Surface(ENDS / 2 + 1, ENDS / 2 + 1, np.array([[0, 1], [np.nan, 2]])),
            (3, 1),
            (1, 3),
        ),
    ],
)
def test_each_mark_is_drawn_where_it_belongs(draw, mark, on, off):
    plot = draw(mark)
    assert inked(plot, *on)
    assert not inked(plot, *off)


def test_marks_with_nothing_to_draw_are_harmless(draw):
    for values in (np.array([]), np.array([np.nan, np.inf])):
        marks = (
            figures.Points(values, values, texts=("a",) * len(values), tips=("a",) * len(values)),
            figures.Line(values, values),
            figures.Band(values, values, values),
            figures.Segments(values, values, values, values, True, ("a",) * len(values)),
        )
        plot = draw(*marks, limits=None)
        assert not inked(plot, 0.5, 0.5)
        assert plot.under(at(plot, 0.5, 0.5)) is None


def test_a_redrawn_plot_looks_like_a_new_one(draw):
    fixed = figures.Line(ENDS, ENDS)
    plot = draw(figures.Points(LOW, HIGH), fixed, figures.Rule("x", 1), limits=None)
    after = (figures.Points(HIGH * 9, LOW), fixed)
    plot.draw(Panel("", Axis("x"), Axis("y"), after))
    assert plot.grab().toImage() == draw(*after, limits=None).grab().toImage()


def test_hover_prefers_a_node_and_then_the_arrow_whose_head_is_near(draw):
    edges = figures.Segments(ENDS, ENDS, ENDS[::-1], ENDS[::-1], True, ("up", "down"))
    plot = draw(edges, figures.Points(MIDDLE, MIDDLE, tips=("node",)), square=True)
    found = [plot.under(at(plot, place, place)) for place in (1, 2, 3)]
    assert [mark.tips[place] for mark, place in found] == ["down", "node", "up"]
    assert plot.under(at(plot, 1, 3)) is None
    transform = plot.transform_of_data()
    assert transform.m11() == pytest.approx(-transform.m22(), rel=0.01)


def test_ticks_are_written_in_full():
    assert [text for _, text in round_ticks((0, 2.1e6), 3)] == ["0", "1,000,000", "2,000,000"]
    assert [text for _, text in round_ticks((-1e-3, 1e-3), 2)] == ["−0.001", "0.000", "0.001"]


def test_markup_stays_text(app):
    panel = app.page.overview.figures["all"].panels[0]
    assert panel.title.textFormat() == Qt.TextFormat.PlainText
    assert "<i>Cost</i>" in QTextDocumentFragment.fromHtml(panel.legend.text()).toPlainText()
    assert QTextDocumentFragment.fromHtml(tip("<b>a & b")).toPlainText() == "<b>a & b"


def test_plots_follow_a_change_of_scheme(app, qapp, qtbot):
    plot = app.page.overview.figures["all"].panels[0].plot
    for scheme, expected in (
        (Qt.ColorScheme.Dark, theme.DARK),
        (Qt.ColorScheme.Light, theme.LIGHT),
    ):
        qapp.styleHints().colorSchemeChanged.emit(scheme)
        qtbot.wait(10)
        assert plot.grab().toImage().pixelColor(1, 1) == QColor(expected.paper)
