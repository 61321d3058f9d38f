"""Figures and words that the tests of figures, reports and folders share."""

import shutil
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

from choicescope.results import figures as f
from choicescope.results.methods import Methods, Reference
from choicescope.settings import Settings, setting

HOSTILE = (
    "=SUM(A1)",
    "<b>bold</b>",
    "50% & $_",
    "#let x = 1",
    '#read("a") @b *c* // d',
    "北京的受试者",
)
HOLT = Reference("holt2002", ("Holt, Charles A.", "Laury, Susan K."), 2002, "Risk Aversion", "AER")
METHODS = Methods("We followed Holt and Laury (2002).", (HOLT,))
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


def poppler(program, path, *flags):
    """What another program than the one that wrote a PDF finds in it."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    after = ["-"] if program == "pdftotext" else []
    done = subprocess.run([program, *flags, path, *after], capture_output=True, check=True)
    return done.stdout.decode()
