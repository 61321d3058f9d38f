"""Users' names among the window's own words."""

import numpy as np
import pytest
from PySide6.QtGui import QTextDocument

from choicescope.results import figures as f
from choicescope_desktop.plots.figure import FigureView, Legend
from choicescope_desktop.widgets import Paragraphs, tip

NAME, OTHER, X = "مرحبا", "שלום", np.arange(3.0)


def from_left(document, *parts):
    document.size()  # which lays it out
    text, line = document.toPlainText(), document.firstBlock().layout().lineAt(0)
    return tuple(sorted(parts, key=lambda part: line.cursorToX(text.index(part) + 1)[0]))


@pytest.mark.parametrize(
    "parts",
    [
        ("It is 0.1 for ", NAME, "; ", "0.2", " for others."),
        (NAME, " costs ", "0.2", " more."),
        ("Subjects ", NAME, ", ", OTHER, " (", "12", ")."),
        ("For “", NAME, "”, ", "0.2"),
        (NAME, " × ", "12"),
    ],
)
def test_findings_and_tips_keep_their_order(qtbot, parts):
    qtbot.addWidget(findings := Paragraphs())
    findings.set([("".join(parts), False)])
    hovering, words = QTextDocument(), tuple(part for part in parts if len(part.strip("”, ")) > 1)
    hovering.setHtml(tip("".join(parts)))
    for document in (QTextDocument(findings.layout().itemAt(0).widget().text()), hovering):
        assert from_left(document, *words) == words


def test_a_legends_keys_stay_before_their_labels(qapp):
    document = QTextDocument()
    document.setHtml(Legend.words([f.Line(X, X, label=NAME), f.Band(X, X, X, label=OTHER)]))
    assert from_left(document, "━━", NAME, "██", OTHER) == ("━━", NAME, "██", OTHER)


def test_many_long_names_all_show_and_leave_room_for_the_plot(qtbot):
    ticks = tuple((-float(n), f"{'Household income ' * 5}{n}") for n in range(30))
    panel = f.Panel("", f.Axis(), f.Axis("", (-29.6, 0.6), ticks), (f.Line(X, X),))
    qtbot.addWidget(view := FigureView())
    view.prepare(f.Figure("a", "A", (panel, panel)))
    view.setFixedWidth(770)
    view.show()
    view.panels[0].draw({})
    plot = view.panels[0].plot
    qtbot.waitUntil(lambda: 100 < plot.box.width() < plot.width() < 400)
    assert [text.split() for _, text in plot.left._tickLevels[0]] == [t.split() for _, t in ticks]
